//! Runs a forge's command-line client, and says what it means when no answer comes.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use plan_to_git_engine::process::{self, RunError};
use plan_to_git_engine::{Context, Error, Failure};

use super::Pace;
use super::response::{RETRY, Response, shortened, unsure};

/// These would point git, or a client's own calls of git, at another repository.
const GIT_VARIABLES: [&str; 4] = ["GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];
/// A partial clone would fetch the objects that it lacks. Old git knows only the second variable.
const OFFLINE_GIT: [(&str, &str); 2] = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")];
const NOT_LOGGED_IN: [&str; 4] = ["auth login", "gh_token", "unauthenticated", "login name"];
const NO_CONNECTION: [&str; 4] = ["error connecting to", "dial tcp", "dial unix", "x509: "];
const TOO_OLD: [&str; 4] =
    ["unknown command", "unknown flag", "no help topic", "flag provided but not defined"];

/// The fixed facts of a forge and its client.
pub struct Profile {
    /// The sink's name in `plugins.toml`.
    pub sink: &'static str,
    pub summary: &'static str,
    pub forge: &'static str,
    /// What the forge calls a pull request.
    pub noun: &'static str,
    /// What stands between a repository's address and a pull request's number.
    pub pull_path: &'static str,
    pub pace: Pace,
    pub program: &'static str,
    /// Where to get the client, and which version will do.
    pub download: &'static str,
    /// The command that logs in, given a host.
    pub login: fn(&str) -> String,
    /// The command that lists the open pull requests.
    pub list: &'static str,
    /// Variables that would put colour, traces or warnings into the output.
    pub unset: &'static [&'static str],
    pub set: &'static [(&'static str, &'static str)],
}

#[derive(Clone)]
pub struct Client {
    profile: &'static Profile,
    vars: BTreeMap<String, String>,
    dir: PathBuf,
    limit: Duration,
}

impl Client {
    pub fn new(profile: &'static Profile, context: &Context, limit: Duration) -> Self {
        let dir = context.root.as_ref().unwrap_or(&context.env.cwd).clone();
        let client = Self { profile, vars: context.env.vars.clone(), dir, limit };
        let client = client.without(&GIT_VARIABLES).without(profile.unset);
        let set = [("NO_COLOR", "1")].iter().chain(&OFFLINE_GIT).chain(profile.set);
        set.fold(client, |client, (name, value)| client.with(name, value))
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.vars.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.vars.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    /// What a program printed in answer to a question that needs no network. A program that is
    /// missing or fails has no answer, so that is an empty text.
    pub fn ask(&self, program: &str, args: &[&str]) -> Result<String, Error> {
        match self.run(program, args, "") {
            Ok(output) if output.status.success() => Ok(text(&output.stdout).trim().to_owned()),
            Ok(output) if output.status.code().is_some() => Ok(String::new()),
            Ok(killed) => {
                Err(Error::new(format!("{program} failed: {}", killed.status)).hint(RETRY))
            }
            Err(RunError::NotStarted(cause)) if cause.kind() == ErrorKind::NotFound => {
                Ok(String::new())
            }
            Err(run_error) => Err(Error::new(format!("{program} {run_error}")).hint(RETRY)),
        }
    }

    /// What git printed.
    pub fn git(&self, args: &[&str], input: &str) -> Result<String, Error> {
        let output = self.run("git", args, input);
        let output = output.map_err(|error| Error::new(format!("git {error}")).hint(RETRY))?;
        if !output.status.success() {
            let said = shortened(text(&output.stderr).trim());
            return Err(Error::new(format!("git {} failed: {said}", args[0])).hint(RETRY));
        }
        Ok(text(&output.stdout))
    }

    /// The first line of `--version`.
    pub fn version(&self) -> Result<String, Error> {
        let output = self.run(self.profile.program, &["--version"], "");
        let output = output.map_err(|run_error| self.failure_of(run_error).error)?;
        Ok(text(&output.stdout).lines().next().unwrap_or_default().to_owned())
    }

    /// Makes a request that changes nothing, so however it ends, nothing has been published.
    pub fn read(&self, site: &str, args: &[&str], input: &str) -> Result<Response, Failure> {
        let response = self.write(site, args, input).and_then(Response::unless_broken);
        response.map_err(|failure| Failure { unsure: false, ..failure })
    }

    /// Makes a request through `api --include`. A body goes in `input`, since the clients expand
    /// placeholders in an argument. Any HTTP status is an answer.
    pub fn write(&self, site: &str, args: &[&str], input: &str) -> Result<Response, Failure> {
        let args = [&["api", "--include"], args].concat();
        let output = self.run(self.profile.program, &args, input);
        let output = output.map_err(|run_error| self.failure_of(run_error))?;
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Response::parse(self.profile, site, &stdout, &stderr).ok_or_else(|| {
            let said = if stderr.trim().is_empty() { output.status.to_string() } else { stderr };
            unanswered(self.profile, site, &said)
        })
    }

    /// Why no request can be made to `site`.
    pub fn no_login(&self, site: &str) -> Error {
        self.version().err().unwrap_or_else(|| not_logged_in(self.profile, site))
    }

    fn run(&self, program: &str, args: &[&str], input: &str) -> Result<Output, RunError> {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.dir).env_clear().envs(&self.vars);
        process::run(&mut command, input.into(), self.limit)
    }

    fn failure_of(&self, run_error: RunError) -> Failure {
        let Profile { program, forge, download, .. } = self.profile;
        let error = Error::new(format!("{program} {run_error}")).hint(RETRY);
        match run_error {
            RunError::NotStarted(cause) if cause.kind() == ErrorKind::NotFound => {
                Error::new(format!("`{program}`, the {forge} CLI, is not installed or not on PATH"))
                    .hint(format!("install {download}, then log in with it"))
                    .into()
            }
            RunError::NotStarted(_) => error.into(),
            _ => unsure(error),
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn not_logged_in(profile: &Profile, site: &str) -> Error {
    Error::new(format!("{} is not logged in to {site}", profile.program))
        .hint(format!("run `{}`", (profile.login)(site)))
}

/// Without a response, only a request that never left is sure not to have landed.
fn unanswered(profile: &Profile, site: &str, stderr: &str) -> Failure {
    let Profile { program, forge, download, .. } = profile;
    // glab pads and wraps its errors under a banner.
    let said = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower_case = said.to_lowercase();
    let says = |phrases: [&str; 4]| phrases.iter().any(|phrase| lower_case.contains(phrase));
    let said = shortened(said.trim_start_matches("ERROR "));
    if says(NO_CONNECTION) {
        let error = Error::new(format!("cannot reach {forge}: {said}"));
        error.hint(format!("check the network; {RETRY}")).into()
    } else if says(NOT_LOGGED_IN) {
        not_logged_in(profile, site).into()
    } else if says(TOO_OLD) {
        Error::new(format!("this {program} is too old")).hint(format!("install {download}")).into()
    } else {
        unsure(Error::new(format!("{program} failed: {said}")).hint(RETRY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::Forge;
    use crate::github::GitHub;

    #[test]
    fn only_a_request_that_never_left_is_sure_not_to_have_landed() {
        for (stderr, is_unsure, cause) in [
            ("error connecting to api.github.com\ncheck your connection", false, "cannot reach"),
            (
                "  ERROR  \n\n  Post \"https://a.test/\": dial\n  tcp: refused",
                false,
                "cannot reach",
            ),
            ("  ERROR  \n\n  Unauthenticated.  ", false, "not logged in to a.test"),
            ("No help topic for 'api'", false, "too old"),
            ("Post \"https://a.test/\": read tcp: connection reset by peer", true, "reset"),
            ("Post \"https://a.test/\": local error: tls: bad record MAC", true, "record"),
            ("signal: 9 (SIGKILL)", true, "SIGKILL"),
        ] {
            let failure = unanswered(GitHub::PROFILE, "a.test", stderr);
            assert_eq!(failure.unsure, is_unsure, "{stderr}");
            assert!(failure.error.message.contains(cause), "{}", failure.error);
        }
    }
}
