# /// script
# requires-python = ">=3.11.4"
# dependencies = ["uv==0.13.8"]
# ///
"""Installs a release's archive and wheel outside the checkout, and runs the main job from each.

Run it with `uv run packaging/check.py` or `pipx run packaging/check.py`, after build.py.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = "plan-to-git.exe" if sys.platform == "win32" else "plan-to-git"
IN_ARCHIVE = [BINARY, "LICENSE", "man/man1/plan-to-git.1", "completions/plan-to-git.bash"]
PLAN = "<proposed_plan>\n# Cache prices\n\n- Log in with marmalade.\n</proposed_plan>"
PATIENCE_SECONDS = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / "dist")
    folder = parser.parse_args().folder.resolve()

    wheel = verified(folder, "*.whl")
    archive = verified(folder, "*.zip" if sys.platform == "win32" else "*.tar.gz")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        unpacked = unpack(archive, scratch / "archive")
        installed = install(wheel, scratch / "wheel")
        is_native = installed.read_bytes() == unpacked.read_bytes()
        require(is_native, f"{wheel.name} installs something else than the archive's binary")
        for package, binary in ((archive, unpacked), (wheel, installed)):
            run_main_job(binary, home=Path(tempfile.mkdtemp(dir=scratch)))
            print(f"ok  {package.name}")


def verified(folder: Path, pattern: str) -> Path:
    """The one file that matches, if its checksum is right."""
    found = list(folder.glob(pattern))
    require(len(found) == 1, f"{folder} must hold one {pattern}; empty it and run build.py")
    path = found[0]
    recorded = path.with_name(f"{path.name}.sha256").read_text().split()
    actual = [hashlib.sha256(path.read_bytes()).hexdigest(), path.name]
    require(recorded == actual, f"{path.name} has the wrong checksum")
    return path


def unpack(archive: Path, folder: Path) -> Path:
    shutil.unpack_archive(archive, folder)
    [content] = folder.iterdir()
    for name in IN_ARCHIVE:
        require((content / name).stat().st_size > 0, f"the archive's {name} is empty")
    return content / BINARY


def install(wheel: Path, folder: Path) -> Path:
    env = {**os.environ, "UV_TOOL_DIR": str(folder), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    uv = [sys.executable, "-m", "uv", "--quiet", "--offline", "--no-cache"]
    subprocess.run([*uv, "tool", "install", "--python", sys.executable, wheel], env=env, check=True)
    return folder / "bin" / BINARY


def run_main_job(binary: Path, home: Path) -> None:
    """Sets up an agent, captures a plan, and waits for its delivery in the background."""
    env = {
        "PATH": os.pathsep.join([str(binary.parent), os.environ["PATH"]]),
        "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
        "HOME": str(home),
        "USERPROFILE": str(home),
    }
    repo = home / "shop"
    repo.mkdir()

    def run(*command: str | Path, stdin: str = "") -> str:
        done = subprocess.run(
            command,
            input=stdin.encode(),
            cwd=repo,
            env=env,
            stdout=subprocess.PIPE,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        require(done.returncode == 0, f"{command} failed:\n{done.stdout.decode()}")
        return done.stdout.decode()

    settings = home / ".config" / "plan-to-git" / "plugins.toml"
    settings.parent.mkdir(parents=True)
    sink = json.dumps([sys.executable, str(ROOT / "packaging" / "sink.py"), str(home)])
    settings.write_text(f"pipeline.sinks = ['file']\nsinks.file.command = {sink}\n")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    (repo / ".env").write_text("SMTP_PASSWORD=marmalade\n")
    run("git", "init", "--initial-branch", "feature")
    run("git", "commit", "--allow-empty", "--message", "Start")

    run(binary, "init", "--agent", "codex")
    payload = {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": PLAN}
    run(binary, "hook", "--source", "codex", stdin=json.dumps(payload))

    # The hook has ended and its pipe has closed, as an agent demands. Only now may the sink go on.
    (home / "go").touch()
    delivered = home / "delivered"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not delivered.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    require(delivered.exists(), f"nothing was delivered:\n{run(binary, 'show')}")
    update = delivered.read_text()
    require("Log in with [REDACTED:known-value]" in update, f"this was delivered:\n{update}")


def require(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(f"error: {complaint}")


if __name__ == "__main__":
    main()
