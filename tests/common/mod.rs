//! A sealed home and a scratch repository for the real binary to run in.

pub mod hub;
pub mod processes;
pub mod rollout;
pub mod workshop;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plan-to-git");
pub const REMOTE: &str = "https://github.com/acme/shop.git";

#[derive(Clone)]
pub struct Sandbox {
    _folder: Rc<TempDir>,
    pub home: PathBuf,
    /// First on `PATH`. It holds `git` and `plan-to-git`, and a `gh` that only fails.
    pub bin: PathBuf,
    /// Where commands run: at first, the root of the repository.
    pub dir: PathBuf,
    vars: Vec<(String, String)>,
}

impl Sandbox {
    /// A repository with one commit on `main`, checked out on the new branch `feature`.
    pub fn new() -> Self {
        let sandbox = Self::on_main();
        sandbox.git("checkout -b feature");
        sandbox
    }

    /// Like [`Self::new`], with hooks that only store, and a `sync` that prints.
    pub fn offline() -> Self {
        Self::new().printing()
    }

    pub fn on_main() -> Self {
        let sandbox = Self::unborn();
        sandbox.commit();
        sandbox
    }

    pub fn unborn() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (bin, dir) = (home.join("bin"), home.join("my shop"));
        fs::create_dir(&bin).unwrap();
        fs::create_dir(&dir).unwrap();
        let path = std::env::var_os("PATH").unwrap();
        let git = std::env::split_paths(&path).map(|d| d.join("git")).find(|git| git.exists());
        for (target, name) in [(git.unwrap(), "git"), (BINARY.into(), "plan-to-git")] {
            std::os::unix::fs::symlink(target, bin.join(name)).unwrap();
        }
        std::os::unix::fs::symlink("/usr/bin/false", bin.join("gh")).unwrap();
        let identity = "[user]\nname = Test\nemail = test@example.com\n";
        fs::write(home.join(".gitconfig"), identity).unwrap();
        let sandbox = Self { _folder: Rc::new(folder), home, bin, dir, vars: Vec::new() };
        sandbox.git("init -b main");
        sandbox.git(&format!("remote add origin {REMOTE}"));
        sandbox
    }

    pub fn printing(self) -> Self {
        self.user_config("[pipeline]\nsinks = ['stdout']\ndelivery = 'manual'\n");
        self
    }

    /// The same sandbox, with commands run in another folder.
    pub fn at(&self, dir: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(dir).canonicalize().unwrap(), ..self.clone() }
    }

    /// The same sandbox, with one more environment variable.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut sandbox = self.clone();
        sandbox.vars.push((name.to_owned(), value.to_string()));
        sandbox
    }

    /// Writes a file, relative to the current folder, and returns its path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Puts a shell script on `PATH`. A shell writes it, since a file that this process has open
    /// while another test forks could not be executed.
    pub fn script(&self, name: &str, body: &str) {
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"";
        let shell =
            self.command("sh").args(["-c", write]).arg(self.bin.join(name)).arg(body).spawn();
        Run::finish(shell.unwrap()).ok();
    }

    /// Puts a script before a program on `PATH`.
    pub fn wrap(&self, program: &str, script: &str) {
        let real = self.home.join(program);
        fs::rename(self.bin.join(program), &real).unwrap();
        self.script(program, &format!("{script}\nexec {} \"$@\"", real.display()));
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    /// The text of the state file.
    pub fn state(&self) -> String {
        self.read(".git/.agent-plan.json")
    }

    pub fn user_config(&self, toml: &str) {
        self.write(self.home.join(".config/plan-to-git/plugins.toml"), toml);
    }

    /// Any program, with nothing but the sandbox's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.dir).env_clear();
        command.env("PATH", format!("{}:/usr/bin:/bin", self.bin.display()));
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        // Only the watcher's own tests want a process that stays.
        command.env("PLAN_TO_GIT_WATCH", "0");
        command.envs(self.vars.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs git with arguments split at spaces, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: &str) -> String {
        let child = self.command("git").args(args.split(' ')).spawn().unwrap();
        Run::finish(child).ok().trim().to_owned()
    }

    pub fn commit(&self) {
        self.git("commit --allow-empty -m work");
    }

    /// Starts the binary with arguments split at spaces, and gives it `input`.
    pub fn start(&self, args: &str, input: impl AsRef<[u8]>) -> Child {
        let mut child = self.command(BINARY).args(args.split_whitespace()).spawn().unwrap();
        // A command that refuses its input may close the pipe early.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child
    }

    pub fn pipe(&self, args: &str, input: impl AsRef<[u8]>) -> Run {
        Run::finish(self.start(args, input))
    }

    pub fn run(&self, args: &str) -> Run {
        self.pipe(args, "")
    }

    /// Runs a hook, which must succeed and keep stdout empty.
    #[track_caller]
    pub fn hook(&self, source: &str, payload: &Value) {
        assert_eq!(self.pipe(&format!("hook --source {source}"), payload.to_string()).ok(), "");
    }

    /// Codex ends a turn with this reply, and no transcript.
    #[track_caller]
    pub fn reply(&self, session: &str, text: &str) {
        self.hook("codex", &stop(session, text));
    }

    #[track_caller]
    pub fn propose(&self, session: &str, plan: &str) {
        self.reply(session, &tagged(plan));
    }

    #[track_caller]
    pub fn prompt(&self, session: &str, text: &str) {
        let event = "UserPromptSubmit";
        let payload = json!({"hook_event_name": event, "session_id": session, "prompt": text});
        self.hook("codex", &payload);
    }

    #[track_caller]
    pub fn accept(&self, session: &str) {
        self.prompt(session, "Implement the plan.");
    }

    /// The items that `show --json` lists for the current branch.
    #[track_caller]
    pub fn items(&self) -> Vec<Value> {
        let shown: Value = serde_json::from_str(&self.run("show --json").ok()).unwrap();
        shown["items"].as_array().unwrap().clone()
    }

    /// The ids of the running processes that have this home.
    pub fn processes(&self) -> Vec<u32> {
        processes::with_home(&self.home).into_iter().map(|(id, _)| id).collect()
    }

    /// Waits until every process that a hook has left behind has ended.
    #[track_caller]
    pub fn wait_for_processes(&self) {
        // A process that is just being replaced by another shows no environment for a moment.
        eventually("a process lingers", || (0..2).all(|_| self.processes().is_empty()));
    }

    /// Gives the background the moment that it needs to note a turn's lines. No person commits and
    /// switches branches before then.
    pub fn wait_for_look(&self) {
        let is_looking =
            || processes::with_home(&self.home).iter().any(|(_, it)| it.contains(" deliver "));
        eventually("a delivery lingers", || (0..2).all(|_| !is_looking()));
    }

    /// Where each of those items stands, such as `queued`.
    #[track_caller]
    pub fn states(&self) -> Vec<String> {
        self.items().iter().map(|item| item["state"].as_str().unwrap().to_owned()).collect()
    }
}

/// Waits for something that a process in the background brings about.
#[track_caller]
pub fn eventually(failure: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "{failure}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn tagged(plan: &str) -> String {
    format!("<proposed_plan>\n{plan}\n</proposed_plan>")
}

/// A bare Stop payload, as Codex sends it outside Plan mode.
pub fn stop(session: &str, reply: &str) -> Value {
    json!({"hook_event_name": "Stop", "session_id": session, "last_assistant_message": reply})
}

/// A credential in GitHub's format. It is put together here so that no file holds one.
pub fn fake_token() -> String {
    ["gh", "p_", "R7dK2mQ9", "xV4bN8cT", "1zL6wH3j", "F5sY0pA2", "uE9g"].concat()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn finish(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Stdout, of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// Stderr, of a run that must have exited 1.
    #[track_caller]
    pub fn failed(self) -> String {
        assert_eq!(self.code, Some(1), "{self:#?}");
        self.stderr
    }
}
