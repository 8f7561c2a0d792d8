# /// script
# requires-python = ">=3.11"
# dependencies = ["maturin==1.16.0", "ziglang==0.15.2; sys_platform == 'linux'"]
# ///
"""Builds this machine's release: a wheel, an archive, and a checksum for each.

Run it with `uv run packaging/build.py` or `pipx run packaging/build.py`.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = "plan-to-git.exe" if sys.platform == "win32" else "plan-to-git"
# The name under which each shell looks for its script.
COMPLETIONS = {
    "bash": "plan-to-git.bash",
    "elvish": "plan-to-git.elv",
    "fish": "plan-to-git.fish",
    "powershell": "_plan-to-git.ps1",
    "zsh": "_plan-to-git",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="by default, dist/")
    parser.add_argument("--debug", action="store_true", help="a quick build, not for users")
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(Path(scratch), debug=args.debug)
        archive = build_archive(wheel, Path(scratch))
        for built in (wheel, archive):
            path = Path(shutil.copy(built, args.out))
            write_checksum(path)
            print(path)


def build_wheel(folder: Path, *, debug: bool) -> Path:
    # Zig is installed beside maturin, which finds it through the first Python on PATH.
    tools = sysconfig.get_path("scripts")
    env = {**os.environ, "PATH": os.pathsep.join([tools, os.environ["PATH"]])}
    command = [sys.executable, "-m", "maturin", "build", "--out", str(folder)]
    if not debug:
        command.append("--release")
    if sys.platform == "linux" and not debug:
        # Link against glibc 2.17, so that the binary starts on older systems than this one.
        command += ["--zig", "--compatibility", "manylinux2014"]
    if sys.platform == "win32":
        # Otherwise users would need the Visual C++ runtime.
        env["RUSTFLAGS"] = "-C target-feature=+crt-static"
    subprocess.run(command, cwd=ROOT, env=env, check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def build_archive(wheel: Path, folder: Path) -> Path:
    """Packs the wheel's own binary with the manual, the completions and the licence."""
    version = wheel.name.split("-")[1]
    target = output("rustc", "--print", "host-tuple").decode().strip()
    content = folder / f"plan-to-git-{version}-{target}"
    (content / "completions").mkdir(parents=True)

    binary = content / BINARY
    with zipfile.ZipFile(wheel) as files:
        binary.write_bytes(files.read(f"plan_to_git-{version}.data/scripts/{BINARY}"))
    binary.chmod(0o755)

    output(binary, "man", content / "man" / "man1")
    for shell, name in COMPLETIONS.items():
        (content / "completions" / name).write_bytes(output(binary, "completions", shell))
    for name in ("CHANGELOG.md", "LICENSE", "README.md", "plugins.toml"):
        shutil.copy(ROOT / name, content)
    shutil.copytree(ROOT / "docs", content / "docs")

    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(content), kind, root_dir=folder, base_dir=content.name))


def write_checksum(path: Path) -> None:
    """Writes the line that `sha256sum --check` reads."""
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    path.with_name(f"{path.name}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())


def output(*command: str | Path) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    main()
