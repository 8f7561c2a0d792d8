//! A scratch repository in which whole processes are timed against a baseline.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Result;
use crate::inputs::REMOTE;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plan-to-git");

pub struct Scene {
    folder: tempfile::TempDir,
    pub repo: PathBuf,
}

impl Scene {
    /// On a feature branch, with a `gh` that fails at once, so that no network is timed.
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let scene = Self { repo: folder.path().join("shop"), folder };
        fs::create_dir(&scene.repo)?;
        fs::copy("/usr/bin/false", scene.home().join("gh"))?;
        fs::write(scene.home().join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com")?;
        let commit = "commit --allow-empty -m first";
        for args in
            ["init -b main", commit, "checkout -b feature", &format!("remote add origin {REMOTE}")]
        {
            scene.git(args)?;
        }
        Ok(scene)
    }

    pub fn git(&self, args: &str) -> Result {
        time(self.command("git").args(args.split(' '))).map(drop)
    }

    /// Commits so many empty files, a hundred to a folder.
    pub fn add_files(&self, count: usize) -> Result {
        for number in 0..count {
            let path = self.repo.join(file_name(number));
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, "")?;
        }
        self.git("add -A")?;
        self.git("commit -m files")
    }

    pub fn home(&self) -> &Path {
        self.folder.path()
    }

    pub fn configure(&self, toml: &str) -> Result {
        let folder = self.home().join(".config/plan-to-git");
        fs::create_dir_all(&folder)?;
        Ok(fs::write(folder.join("plugins.toml"), toml)?)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let path =
            format!("{}:{}", self.home().display(), std::env::var("PATH").unwrap_or_default());
        command.current_dir(&self.repo).env_clear().env("HOME", self.home()).env("PATH", path);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn ours(&self, args: &str, input: impl AsRef<[u8]>) -> Result<Command> {
        let path = self.home().join("input");
        fs::write(&path, input)?;
        let mut command = self.command(BINARY);
        command.args(args.split(' ')).stdin(File::open(path)?);
        Ok(command)
    }

    pub fn git_rev_parse(&self) -> Result<Command> {
        let mut git = self.command(on_path("git")?);
        git.args(["rev-parse", "HEAD"]);
        Ok(git)
    }

    pub fn ripgrep(&self, folder: &str) -> Result<Command> {
        let mut rg = self.command(on_path("rg")?);
        // On /dev/null, rg would stop at the first match.
        rg.args(["--no-ignore", "-c", "proposed_plan"]).arg(self.home().join(folder));
        rg.stdout(File::create(self.home().join("counts"))?);
        Ok(rg)
    }

    pub fn run(&self, args: &str) -> Result {
        time(&mut self.ours(args, "")?).map(drop)
    }

    /// Waits for the delivery that the last hook has started, which would share the processor.
    pub fn settle(&self) -> Result {
        sleep(Duration::from_millis(30));
        time(self.ours("deliver", "")?.env("CI", "1")).map(drop)
    }

    /// The ids of all stored plans, oldest first.
    pub fn ids(&self) -> Result<Vec<String>> {
        let shown = self.ours("show --all --json", "")?.stdout(Stdio::piped()).output()?;
        let shown: Value = serde_json::from_slice(&shown.stdout)?;
        let items = shown["items"].as_array().into_iter().flatten();
        Ok(items.filter_map(|item| Some(item["id"].as_str()?.to_owned())).collect())
    }

    /// The number of stored plans, to show that a case did its work.
    pub fn stored(&self) -> Result<usize> {
        Ok(self.ids()?.len())
    }

    pub fn state_file(&self) -> PathBuf {
        self.repo.join(".git/.agent-plan.json")
    }

    pub fn archive_file(&self) -> PathBuf {
        self.state_file().with_extension("archive.jsonl")
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(self.state_file());
        let _ = fs::remove_file(self.archive_file());
        let _ = fs::remove_dir_all(self.repo.join(".git/plan-to-git"));
    }

    /// In MB, as GNU time reports it.
    pub fn peak_memory(&self, args: &str) -> Result<f64> {
        let mut command = self.command("/usr/bin/time");
        let output = command
            .args(["-f", "%M", BINARY])
            .args(args.split(' '))
            .stderr(Stdio::piped())
            .output()?;
        let kilobytes: f64 =
            String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse()?;
        Ok(kilobytes / 1000.0)
    }
}

pub fn file_name(number: usize) -> String {
    format!("src/package{}/file{number}.rs", number / 100)
}

/// A bare name would make the baseline start more slowly than our binary does.
fn on_path(name: &str) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|dir| dir.join(name)).find(|it| it.is_file());
    Ok(found.ok_or(format!("the benchmark needs `{name}`"))?)
}

pub fn time(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    let status = command.status()?;
    if status.success() {
        Ok(started.elapsed())
    } else {
        Err(format!("{command:?}: {status}").into())
    }
}

/// Runs ours and the baseline by turns, and prints a row with the medians.
pub fn compare(
    case: &str,
    runs: usize,
    mut ours: impl FnMut() -> Result<Command>,
    baseline: impl Fn() -> Result<Command>,
) -> Result {
    let mut our_times = Vec::new();
    let mut base_times = Vec::new();
    for _ in 0..runs {
        let mut command = ours()?;
        base_times.push(time(&mut baseline()?)?);
        our_times.push(time(&mut command)?);
    }
    let [ours, base] = [our_times, base_times].map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    });
    let program = PathBuf::from(baseline()?.get_program());
    let name = program.file_name().unwrap_or_default().display();
    println!("| {case} | {ours:.1} | {base:.1} | {:.2} × `{name}` |", ours / base);
    Ok(())
}
