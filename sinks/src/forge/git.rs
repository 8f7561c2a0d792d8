//! Runs git in the repository, and never lets it use the network.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use plan_to_git_engine::{Cause, Context, Error, Result, process};

use super::response::shortened;

const PATIENCE: Duration = Duration::from_secs(60);
/// These would point git at another repository.
const REDIRECTIONS: [&str; 4] = ["GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];
/// A partial clone would fetch the objects that it lacks. Old git knows only the second variable.
const OFFLINE: [(&str, &str); 2] = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")];

/// The folder and the variables of git, and of a client that may start git itself.
#[derive(Clone, Default)]
pub struct Git {
    pub(super) vars: BTreeMap<String, String>,
    dir: PathBuf,
}

impl Git {
    pub fn new(context: &Context) -> Self {
        let mut vars = context.env.vars.clone();
        vars.retain(|name, _| !REDIRECTIONS.contains(&name.as_str()));
        vars.extend(OFFLINE.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Self { vars, dir: context.root.as_ref().unwrap_or(&context.env.cwd).clone() }
    }

    /// What git printed.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        self.feed(args, "")
    }

    /// What git printed, given this input.
    pub fn feed(&self, args: &[&str], input: &str) -> Result<String> {
        let output = process::run(self.command("git").args(args), input.into(), PATIENCE);
        let Output { status, stdout, stderr } = output.cause("git")?;
        if status.success() {
            return Ok(String::from_utf8_lossy(&stdout).into_owned());
        }
        let said = shortened(&String::from_utf8_lossy(&stderr));
        Err(Error::new(format!("git {} failed: {said}", args.first().unwrap_or(&""))))
    }

    pub(super) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().envs(&self.vars);
        command
    }
}
