//! Runs a forge's command-line client, and says what it means when no answer comes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use plan_to_git_engine::process::{self, RunError};
use plan_to_git_engine::{Context, Error, Failure};

use super::response::{RETRY, ReadError, Response, shortened, unsure};
use super::{Git, Pace};

const API: [&str; 2] = ["api", "--include"];
const NOT_LOGGED_IN: [&str; 4] = ["auth login", "gh_token", "unauthenticated", "login name"];
/// How Go begins the error of a request that it has tried to make.
const REQUESTS: [&str; 3] = ["get \"", "post \"", "delete \""];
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
    pub prints_head_on_stderr: bool,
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
    /// The client may start git itself, so both get the same variables.
    pub git: Git,
    limit: Duration,
    /// Where a body lies while the client reads it. The file has no name, so no text stays there.
    scratch_dir: PathBuf,
}

impl Client {
    pub fn new(profile: &'static Profile, context: &Context, limit: Duration) -> Self {
        let scratch_dir = context.cache_dir().unwrap_or_else(std::env::temp_dir);
        let client = Self { profile, git: Git::new(context), limit, scratch_dir };
        let client = client.without(profile.unset).with("NO_COLOR", "1");
        profile.set.iter().fold(client, |client, (name, value)| client.with(name, value))
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.git.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.git.vars.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.git.vars.retain(|name, _| !names.contains(&name.as_str()));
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

    /// The value that `config get` gives with these arguments, or an empty text.
    pub fn setting(&self, args: &[&str]) -> Result<String, Error> {
        let printed = self.ask(self.profile.program, &[&["config", "get"], args].concat())?;
        Ok(single_word_in(&printed).to_owned())
    }

    /// The client's name and version.
    pub fn version(&self) -> Result<String, Error> {
        let program = self.profile.program;
        let output = self.run(program, &["--version"], "");
        let output = output.map_err(|run_error| self.failure_of(run_error).error)?;
        let printed = text(&output.stdout);
        let line = printed.lines().rfind(|line| line.starts_with(&format!("{program} ")));
        Ok(line.map_or_else(|| format!("{program} is installed"), shortened))
    }

    /// Makes a request that changes nothing, so however it ends, nothing has been published.
    pub fn read(&self, site: &str, args: &[&str], input: &str) -> Result<Response, ReadError> {
        self.write(site, args, input)?.unless_broken()
    }

    /// Makes a request through `api --include`. A body goes in `input`, since the clients expand
    /// placeholders in an argument. Any HTTP status is an answer.
    pub fn write(&self, site: &str, args: &[&str], input: &str) -> Result<Response, Failure> {
        let output = self.run(self.profile.program, &[&API, args].concat(), input);
        self.response_in(output, site)
    }

    /// Like `write`, for a body of plain text. If we were killed while we filled a pipe, the client
    /// would post the part that it got, which it cannot do with JSON. So it reads from a file.
    pub fn write_text(&self, site: &str, args: &[&str], body: &str) -> Result<Response, Failure> {
        let input = unnamed_file(&self.scratch_dir, body).map_err(|cause| {
            Error::new(format!("cannot write in {}: {cause}", self.scratch_dir.display()))
                .hint("check the disk's free space and the folder's permissions")
        })?;
        let mut command = self.git.command(self.profile.program);
        let output = process::run_on_file(command.args(API).args(args), input, self.limit);
        self.response_in(output, site)
    }

    fn response_in(
        &self,
        output: Result<Output, RunError>,
        site: &str,
    ) -> Result<Response, Failure> {
        let output = output.map_err(|run_error| self.failure_of(run_error))?;
        let stdout = text(&output.stdout);
        let stderr = text(&output.stderr);
        Response::parse(self.profile, site, &stdout, &stderr).ok_or_else(|| {
            let has_spoken = output.status.code().is_some() && !stderr.trim().is_empty();
            let said = if has_spoken { stderr } else { output.status.to_string() };
            unanswered(self.profile, site, &said)
        })
    }

    /// Why no request can be made to `site`, for which the client lists no login.
    pub fn no_login(&self, site: &str) -> Error {
        match self.run(self.profile.program, &["api", "--help"], "") {
            Ok(help) if help.status.success() => not_logged_in(self.profile, site),
            Ok(_) => too_old(self.profile),
            Err(run_error) => self.failure_of(run_error).error,
        }
    }

    fn run(&self, program: &str, args: &[&str], input: &str) -> Result<Output, RunError> {
        process::run(self.git.command(program).args(args), input.into(), self.limit)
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

/// A file that is gone once it is closed, ready to be read.
fn unnamed_file(folder: &Path, content: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::tempfile_in(folder)?;
    file.write_all(content.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn not_logged_in(profile: &Profile, site: &str) -> Error {
    Error::new(format!("{} is not logged in to {site}", profile.program))
        .hint(format!("run `{}`", (profile.login)(site)))
}

fn too_old(Profile { program, download, .. }: &Profile) -> Error {
    Error::new(format!("this {program} is too old")).hint(format!("install {download}"))
}

/// The settings that we ask for are single words, unlike the lines that a wrapper prints.
fn single_word_in(printed: &str) -> &str {
    let mut lines = printed.lines().map(str::trim);
    lines.rfind(|line| line.split_whitespace().count() == 1).unwrap_or_default()
}

/// Without a response, only a request that never left is sure not to have landed.
fn unanswered(profile: &Profile, site: &str, stderr: &str) -> Failure {
    let Profile { program, forge, .. } = profile;
    // glab pads and wraps its errors under a banner.
    let said = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower_case = said.to_ascii_lowercase();
    // Once a request has been tried, the words before it are a wrapper's, and prove nothing.
    let request = REQUESTS.iter().filter_map(|start| lower_case.rfind(start)).max();
    let start = request.unwrap_or(0);
    let says = |phrases: [&str; 4]| phrases.iter().any(|it| lower_case[start..].contains(it));
    let said = shortened(said[start..].trim_start_matches("ERROR "));
    if says(NO_CONNECTION) {
        let error = Error::new(format!("cannot reach {forge}: {said}"));
        error.hint(format!("check the network; {RETRY}")).into()
    } else if says(NOT_LOGGED_IN) {
        not_logged_in(profile, site).into()
    } else if says(TOO_OLD) {
        too_old(profile).into()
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
    fn a_wrappers_line_is_no_setting() {
        assert_eq!(single_word_in("toolbox: using gh\r\nalice\r\ntoolbox: all done"), "alice");
        assert_eq!(single_word_in("toolbox: using gh\n\n"), "");
    }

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
            ("vault: exported GH_TOKEN\nPost \"https://a.test/\": EOF", true, "EOF"),
            ("signal: 9 (SIGKILL)", true, "SIGKILL"),
        ] {
            let failure = unanswered(GitHub::PROFILE, "a.test", stderr);
            assert_eq!(failure.unsure, is_unsure, "{stderr}");
            assert!(failure.error.message.contains(cause), "{}", failure.error);
        }
    }
}
