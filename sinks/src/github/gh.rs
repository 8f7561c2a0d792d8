//! Runs `gh` and `git`, and says what a failure of `gh` means.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::process::{self, Halt};
use plan_to_git_engine::{Context, Error, Failure, Value};
use serde::de::DeserializeOwned;

/// These put colour or traces into the output, or point git at another repository.
const UNSET: [&str; 8] = [
    "CLICOLOR_FORCE",
    "DEBUG",
    "GH_DEBUG",
    "GH_FORCE_TTY",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
];
const SET: [&str; 3] = ["GH_NO_UPDATE_NOTIFIER", "GH_PROMPT_DISABLED", "NO_COLOR"];
/// GitHub's advice for a rate limit that names no time, and the longest that one lasts.
const DEFAULT_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(1);
const MAX_MESSAGE_CHARS: usize = 300;
pub const NO_SUCH_PULL: &str = "there is no such pull request";
const RETRY: &str = "nothing is lost: the next turn tries again, and so does `plan-to-git sync`";

#[derive(Clone)]
pub struct Gh {
    vars: BTreeMap<String, String>,
    dir: PathBuf,
    limit: Duration,
}

impl Gh {
    pub fn new(context: &Context, limit: Duration) -> Self {
        let mut vars = context.env.vars.clone();
        vars.retain(|name, _| !UNSET.contains(&name.as_str()));
        vars.extend(SET.map(|name| (name.to_owned(), "1".to_owned())));
        Self { vars, dir: context.root.as_ref().unwrap_or(&context.env.cwd).clone(), limit }
    }

    /// The same, but going by the remotes. `None` unless `GH_REPO` overrides them.
    pub fn without_override(&self) -> Option<Self> {
        let mut plain = self.clone();
        plain.vars.remove("GH_REPO").filter(|repo| !repo.is_empty()).map(|_| plain)
    }

    /// What git printed. It fails when it has no answer, so that is an empty text.
    pub fn git(&self, args: &[&str]) -> Result<String, Error> {
        let output = self.run("git", args, Vec::new());
        let output = output.map_err(|halt| Error::new(format!("git {halt}")).hint(RETRY))?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs a command that only reads.
    pub fn text(&self, args: &[&str]) -> Result<String, Failure> {
        let output = self.run("gh", args, Vec::new()).map_err(halted).map_err(of_a_read)?;
        if !output.status.success() {
            return Err(of_a_read(refusal(&output, &Response::default())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn json<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T, Failure> {
        parse(&self.text(args)?).map_err(of_a_read)
    }

    pub fn query<T: DeserializeOwned>(&self, host: &str, query: &Value) -> Result<T, Failure> {
        self.post(host, "graphql", query).map_err(of_a_read)
    }

    /// The body goes through stdin: gh expands placeholders in an argument.
    pub fn post<T: DeserializeOwned>(
        &self,
        host: &str,
        path: &str,
        body: &Value,
    ) -> Result<T, Failure> {
        let args = ["api", "--include", "--hostname", host, "-X", "POST", path, "--input", "-"];
        let output = self.run("gh", &args, body.to_string().into_bytes()).map_err(halted)?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let response = Response::parse(&stdout);
        if output.status.success() {
            parse(response.body)
        } else {
            Err(refusal(&output, &response))
        }
    }

    fn run(&self, program: &str, args: &[&str], input: Vec<u8>) -> Result<Output, Halt> {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.dir).env_clear().envs(&self.vars);
        process::run(&mut command, input, self.limit)
    }
}

/// What `gh api --include` prints.
#[derive(Default)]
struct Response<'a> {
    head: &'a str,
    body: &'a str,
}

impl<'a> Response<'a> {
    fn parse(stdout: &'a str) -> Self {
        let (head, body) = stdout.split_once("\n\r\n").unwrap_or((stdout, ""));
        Self { head, body }
    }

    fn status(&self) -> Option<u16> {
        self.head.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()
    }

    fn number(&self, header: &str) -> Option<i64> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(header))?.1.trim().parse().ok()
    }

    fn retry_at(&self) -> Timestamp {
        let now = Timestamp::now();
        let is_used_up = self.number("x-ratelimit-remaining") == Some(0);
        let reset = self.number("x-ratelimit-reset").filter(|_| is_used_up);
        let seconds = self.number("retry-after");
        let seconds = seconds.or(reset.map(|reset| reset.saturating_sub(now.as_second())));
        let pause = seconds.map_or(DEFAULT_PAUSE, SignedDuration::from_secs);
        now + pause.clamp(SignedDuration::from_secs(1), MAX_PAUSE)
    }

    /// A 422 gives its reason only here.
    fn detail(&self) -> Option<String> {
        let body: Value = serde_json::from_str(self.body).ok()?;
        Some(body.pointer("/errors/0/message")?.as_str()?.to_owned())
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    serde_json::from_str(json).map_err(|error| {
        unsure(Error::new(format!("cannot read gh's answer: {error}")).hint(RETRY))
    })
}

fn unsure(error: Error) -> Failure {
    Failure { unsure: true, ..error.into() }
}

/// However a read ends, it has published nothing.
fn of_a_read(failure: Failure) -> Failure {
    Failure { unsure: false, ..failure }
}

fn halted(halt: Halt) -> Failure {
    let error = Error::new(format!("gh {halt}")).hint(RETRY);
    match halt {
        Halt::NotStarted(cause) if cause.kind() == ErrorKind::NotFound => {
            Error::new("`gh`, the GitHub CLI, is not installed or not on PATH")
                .hint("install it from https://cli.github.com, then run `gh auth login`")
                .into()
        }
        Halt::NotStarted(_) => error.into(),
        _ => unsure(error),
    }
}

/// Only a 4xx, or a failure to connect, proves that a write did not land.
fn refusal(output: &Output, response: &Response) -> Failure {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let said = gist(&stderr, response).unwrap_or_else(|| output.status.to_string());
    let says = |words: &[&str]| words.iter().any(|words| stderr.to_lowercase().contains(words));
    let sure = |cause: &str, hint: &str| Error::new(format!("{cause}: {said}")).hint(hint).into();
    let status = response.status().unwrap_or(0);
    if status >= 500 {
        unsure(Error::new(format!("GitHub failed: {said}")).hint(RETRY))
    } else if status == 429 || says(&["rate limit", "http 429", "submitted too quickly"]) {
        let hint = "it is tried again once the limit has passed";
        Failure { retry_at: Some(response.retry_at()), ..sure("GitHub limits our requests", hint) }
    } else if output.status.code() == Some(4) {
        Error::new("gh is not logged in").hint("run `gh auth login`, or set GH_TOKEN").into()
    } else if says(&["http 401"]) {
        sure("GitHub refused gh's token", "run `gh auth login`, or set a valid GH_TOKEN")
    } else if says(&["no git remotes found"]) {
        let hint = "add one with `git remote add origin URL`";
        Error::new("the repository has no remote").hint(hint).into()
    } else if says(&["none of the git remotes"]) {
        Error::new("no remote is on a GitHub host that gh is logged in to")
            .hint("run `gh auth login --hostname HOST`, or choose another sink in plugins.toml")
            .into()
    } else if says(&["error connecting to", "dial tcp", "dial unix"]) {
        sure("cannot reach GitHub", &format!("check the network; {RETRY}"))
    } else if says(&["is locked"]) {
        sure("the pull request is locked", "unlock it, then run `plan-to-git sync`")
    } else if says(&["could not resolve to a pullrequest"]) {
        sure(NO_SUCH_PULL, "`gh pr list` shows the open ones")
    } else if (400..500).contains(&status) || says(&["could not resolve to a repository"]) {
        sure("GitHub refused", "check that `gh auth status` shows an account with access")
    } else {
        unsure(Error::new(format!("gh failed: {said}")).hint(RETRY))
    }
}

fn gist(stderr: &str, response: &Response) -> Option<String> {
    let line = stderr.lines().map(str::trim).find(|line| !line.is_empty())?;
    let mut gist = line.strip_prefix("gh: ").unwrap_or(line).to_owned();
    if let Some(detail) = response.detail().filter(|detail| !gist.contains(detail)) {
        gist += &format!(": {detail}");
    }
    Some(gist.chars().filter(|c| !c.is_control()).take(MAX_MESSAGE_CHARS).collect())
}

#[cfg(test)]
mod tests;
