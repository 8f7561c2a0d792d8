//! A fresh Windows, played by Wine, in which `git` and `gh` lead to the sandbox's own.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use crate::common::{Run, Sandbox};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/wine");

pub struct Wine {
    sandbox: Sandbox,
    relay: PathBuf,
    /// The Windows user's home folder.
    pub profile: PathBuf,
}

/// A Windows program that has been started. Its output goes to files, since Wine's own
/// processes would keep a pipe open.
pub struct Started {
    child: Child,
    stdout: File,
    stderr: File,
}

impl Wine {
    /// Installs the Windows build that `LIVE_WINDOWS` names.
    pub fn new(sandbox: &Sandbox) -> Self {
        let programs = sandbox.home.join("programs");
        let relay = sandbox.home.join("relay");
        let prefix = sandbox.home.join("wine");
        fs::create_dir(&programs).unwrap();
        fs::create_dir(&relay).unwrap();

        let binary = std::env::var_os("LIVE_WINDOWS").expect("set LIVE_WINDOWS");
        fs::copy(binary, programs.join("plan-to-git.exe")).unwrap();
        compile("agent.c", &programs.join("agent.exe"), &[]);
        compile("random.c", &programs.join("bcryptprimitives.dll"), &["-shared", "-ladvapi32"]);
        compile("relay.c", &programs.join("git.exe"), &[]);
        fs::copy(programs.join("git.exe"), programs.join("gh.exe")).unwrap();
        fs::copy(Path::new(SOURCES).join("relay.sh"), relay.join("relay.sh")).unwrap();

        let sandbox = sandbox
            .with("WINEPREFIX", prefix.display())
            .with("WINEPATH", windows_path(&programs))
            .with("WINEDEBUG", "-all")
            // Without these, Wine offers to download .NET and a browser engine.
            .with("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=")
            .with("LC_ALL", "C.UTF-8")
            .with("USER", "dev")
            .with("RELAY", relay.display());
        let wine = Self { sandbox, relay, profile: prefix.join("drive_c/users/dev") };
        // The first program sets Windows up.
        wine.run("--version").ok();
        wine
    }

    /// Runs plan-to-git with arguments split at spaces.
    pub fn run(&self, args: &str) -> Run {
        let mut wine = self.sandbox.command("wine");
        Started::new(wine.arg("plan-to-git.exe").args(args.split(' ')), "").finish()
    }

    /// Starts an agent, which runs `hook` and ends once the hook's pipe has closed. For its
    /// first second it keeps the file `held` open.
    pub fn start_agent(&self, hook: &str, payload: &str, held: Option<&Path>) -> Started {
        let mut wine = self.sandbox.command("wine");
        wine.arg("agent.exe").env("HOOK", hook);
        wine.envs(held.map(|path| ("HOLD", windows_path(path))));
        Started::new(&mut wine, payload)
    }

    /// Every call of `git` and `gh` so far, one on each line.
    pub fn calls(&self) -> String {
        fs::read_to_string(self.relay.join("calls")).unwrap_or_default()
    }
}

impl Drop for Wine {
    /// Ends the processes of this Windows and of no other, after describing a failure.
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}\n{}", self.calls(), self.run("doctor").stdout);
        }
        let _ = self.sandbox.command("wineserver").arg("--kill").status();
    }
}

impl Started {
    fn new(command: &mut Command, input: &str) -> Self {
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(input.as_bytes()).unwrap();
        stdin.rewind().unwrap();
        command.stdin(stdin);
        command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        Self { child: command.spawn().expect("install wine"), stdout, stderr }
    }

    pub fn finish(mut self) -> Run {
        let code = self.child.wait().unwrap().code();
        let read = |mut file: File| {
            let mut text = String::new();
            file.rewind().unwrap();
            file.read_to_string(&mut text).unwrap();
            text
        };
        Run { code, stdout: read(self.stdout), stderr: read(self.stderr) }
    }
}

pub fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

fn compile(source: &str, program: &Path, flags: &[&str]) {
    let mut gcc = Command::new("x86_64-w64-mingw32-gcc");
    gcc.arg(Path::new(SOURCES).join(source)).arg("-o").arg(program).args(flags);
    assert!(gcc.status().expect("install MinGW").success(), "{source}");
}
