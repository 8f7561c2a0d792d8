//! The `gh` of the ordinary tests: it hands its call to the hub, and prints what comes back.
//! `gh.rs` compiles it by itself, so it uses only the standard library.

use std::env;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, exit};

fn main() -> io::Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let config = PathBuf::from(env::var_os("GH_CONFIG_DIR").unwrap());
    if args == ["--version"] {
        end(0, "gh version 0.0.0\n", "");
    }
    if !config.join("hosts.yml").exists() {
        end(4, "", "To get started with GitHub CLI, please run:  gh auth login\n");
    }
    if ["CLICOLOR_FORCE", "GH_FORCE_TTY"].iter().any(|name| env::var_os(name).is_some()) {
        print!("\x1b[1;37m");
    }
    let Ok(mut hub) = UnixStream::connect(config.join("socket")) else {
        end(1, "", "dial unix socket: connect: no such file or directory\n");
    };
    let (input, remotes) = match args[0].as_str() {
        "api" => (io::read_to_string(io::stdin())?, Vec::new()),
        _ => (String::new(), Command::new("git").args(["remote", "-v"]).output()?.stdout),
    };
    let (remotes, repo) = (String::from_utf8_lossy(&remotes), env::var("GH_REPO"));
    write!(hub, "gh\n{}\0{input}\0{remotes}\0{}", args.join(" "), repo.unwrap_or_default())?;
    hub.shutdown(Shutdown::Write)?;
    let answer = io::read_to_string(hub)?;
    let (stdout, stderr) = answer.split_once('\0').unwrap_or(("", "EOF"));
    end(i32::from(!stderr.is_empty()), stdout, stderr)
}

fn end(code: i32, stdout: &str, stderr: &str) -> ! {
    print!("{stdout}");
    eprint!("{stderr}");
    exit(code)
}
