//! Finds the processes that a test has left behind, by their home folder.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The id and the command line of each running process that has this home.
pub fn with_home(home: &Path) -> Vec<(u32, String)> {
    let variable = format!(" HOME={} ", home.display());
    if cfg!(target_os = "linux") { in_proc(&variable) } else { in_ps(&variable) }
}

fn in_proc(variable: &str) -> Vec<(u32, String)> {
    let describe = |process: fs::DirEntry| {
        let id = process.file_name().to_str()?.parse().ok()?;
        let words = |file| {
            let bytes = fs::read(process.path().join(file)).ok()?;
            Some(format!(" {}", String::from_utf8_lossy(&bytes).replace('\0', " ")))
        };
        if words("environ")?.contains(variable) { Some((id, words("cmdline")?)) } else { None }
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

/// With `e`, the environment follows each command line.
fn in_ps(variable: &str) -> Vec<(u32, String)> {
    let listed =
        Command::new("ps").args(["axeww", "-o", "pid=", "-o", "command="]).output().unwrap();
    let describe = |line: &str| {
        let (id, command) = line.trim_start().split_once(' ')?;
        let command = format!("{command} ");
        if command.contains(variable) { Some((id.parse().ok()?, command)) } else { None }
    };
    String::from_utf8_lossy(&listed.stdout).lines().filter_map(describe).collect()
}
