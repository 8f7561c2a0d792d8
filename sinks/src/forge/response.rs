//! An HTTP response as a client prints it, and what a bad one means.

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::{Error, Failure, Value};
use serde::de::DeserializeOwned;

use super::Profile;

/// The forges' advice for a rate limit that names no time, and the longest that one lasts.
const DEFAULT_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(1);
const MAX_MESSAGE_CHARS: usize = 300;
const MAX_STRAY_LINES: usize = 20;
pub const RETRY: &str = "nothing is lost: it is tried again, also by `plan-to-git sync`";

pub struct Response {
    profile: &'static Profile,
    site: String,
    pub status: u16,
    head: String,
    body: String,
}

/// Why a read gave no answer.
#[derive(Debug)]
pub enum ReadError {
    /// The account may not see this, and asking again will not change that.
    Refused(Error),
    Failed(Failure),
}

impl From<Failure> for ReadError {
    fn from(failure: Failure) -> Self {
        Self::Failed(Failure { unsure: false, ..failure })
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Refused(error) => error.into(),
            ReadError::Failed(failure) => failure,
        }
    }
}

impl Response {
    /// gh and glab print the head before the body, and tea prints it on stderr.
    pub fn parse(profile: &'static Profile, site: &str, out: &str, err: &str) -> Option<Self> {
        let (head, body) = if profile.prints_head_on_stderr {
            (from_status_line(err)?, out)
        } else {
            let response = from_status_line(out)?;
            response.split_once("\n\r\n").unwrap_or((response, ""))
        };
        let status = head.split_whitespace().nth(1)?.parse().ok()?;
        Some(Self { profile, site: site.into(), status, head: head.into(), body: body.into() })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    /// Lets a success and a 404 pass.
    pub fn unless_broken(self) -> Result<Self, ReadError> {
        match self.status {
            200 | 404 => Ok(self),
            403 if !self.is_rate_limit() => Err(ReadError::Refused(self.failure().error)),
            _ => Err(self.failure().into()),
        }
    }

    /// The body of the answer to a read, or `None` if there is no such thing.
    pub fn found<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        if self.status == 404 { Ok(None) } else { self.json().map(Some) }
    }

    /// The body of the answer to a read of something that must be there.
    pub fn required<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        self.found()?.ok_or_else(|| self.failure())
    }

    /// The body of the answer to a POST. Any other success than 201 has made no comment.
    pub fn created<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        if self.status == 201 { self.json().map_err(unsure) } else { Err(self.failure()) }
    }

    /// The outcome of a DELETE: false if there was nothing to delete.
    pub fn deleted(&self) -> Result<bool, Failure> {
        match self.status {
            204 => Ok(true),
            404 => Ok(false),
            _ => Err(self.failure()),
        }
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        json_in(&self.body).map_err(|error| {
            Error::new(format!("cannot read {}'s answer: {error}", self.profile.forge)).hint(RETRY)
        })
    }

    /// What went wrong. Only a 4xx or a rate limit proves that a write did not land.
    pub fn failure(&self) -> Failure {
        let Profile { forge, program, noun, login, .. } = self.profile;
        let said = self.message();
        let error = |cause: String, hint: &str| Error::new(format!("{cause}: {said}")).hint(hint);
        let says_locked = said.split(|c: char| !c.is_alphabetic()).any(|word| word == "locked");
        match self.status {
            // GitHub allows a request without a token no queries at all.
            ..500 if self.header("x-ratelimit-limit") == Some("0") => {
                let hint = format!("unlock your keychain, or run `{}`", login(&self.site));
                Error::new(format!("{program} sent no token to {}", self.site)).hint(hint).into()
            }
            ..500 if self.is_rate_limit() => {
                let hint = "it is tried again once the rate limit has passed";
                let error = error(format!("{forge} limits our requests"), hint);
                Failure { retry_at: Some(self.retry_at()), ..error.into() }
            }
            401 => {
                let hint = format!("run `{}`", login(&self.site));
                error(format!("{forge} refused {program}'s token"), &hint).into()
            }
            400..500 if says_locked => {
                error(format!("the {noun} is locked"), "unlock it, then run `plan-to-git sync`")
                    .into()
            }
            400..500 => self.refusal(&said).into(),
            _ => unsure(error(format!("{forge} failed"), RETRY)),
        }
    }

    /// The error for something that the account may not do, in the server's words.
    pub fn refusal(&self, said: &str) -> Error {
        let Profile { forge, program, noun, .. } = self.profile;
        // The link's query is a secret that lasts an hour, and errors are stored.
        let sign_on =
            self.header("x-github-sso").and_then(|it| it.split_once("url=")?.1.split('?').next());
        let hint = match sign_on {
            Some(url) => format!(
                "sign on at {} and run `{program} auth refresh`, or authorize your token for that organization",
                shortened(url)
            ),
            None => format!(
                "check that {program}'s account has access, and that the {noun} is not locked"
            ),
        };
        Error::new(format!("{forge} refused: {}", shortened(said))).hint(hint)
    }

    fn is_rate_limit(&self) -> bool {
        let said = self.message().to_lowercase();
        self.status == 429 || said.contains("rate limit") || said.contains("submitted too quickly")
    }

    /// The server's own words. GitHub gives the reason for a 422 only under `errors`.
    fn message(&self) -> String {
        let body: Value = json_in(&self.body).unwrap_or_default();
        let places = ["/message", "/message/error", "/error", "/errors/0/message"];
        let words: Vec<_> = places.iter().filter_map(|at| body.pointer(at)?.as_str()).collect();
        if words.is_empty() {
            return format!("HTTP {}", self.status);
        }
        format!("{} (HTTP {})", shortened(&words.join(": ")), self.status)
    }

    fn retry_at(&self) -> Timestamp {
        let now = Timestamp::now();
        let number = |name: &str| self.header(name)?.parse::<i64>().ok();
        let until_reset = || match number("x-ratelimit-remaining")? {
            0 => Some(number("x-ratelimit-reset")?.saturating_sub(now.as_second())),
            _ => None,
        };
        let seconds = number("retry-after").or_else(until_reset);
        let pause = seconds.map_or(DEFAULT_PAUSE, SignedDuration::from_secs);
        now + pause.clamp(SignedDuration::from_secs(1), MAX_PAUSE)
    }
}

/// The text from each of its lines on. A client's wrapper may print lines of its own first.
fn from_each_line(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.match_indices('\n').map(|(at, _)| &text[at + 1..]))
}

fn from_status_line(text: &str) -> Option<&str> {
    from_each_line(text).find(|rest| rest.starts_with("HTTP/"))
}

/// Reads the JSON in what a client has printed, past any lines around it.
pub fn json_in<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let first_value = |rest| serde_json::Deserializer::from_str(rest).into_iter::<Value>().next();
    let starts = from_each_line(text).filter(|rest| rest.starts_with(['{', '[']));
    match starts.take(MAX_STRAY_LINES).find_map(|rest| first_value(rest)?.ok()) {
        Some(value) => serde_json::from_value(value),
        None => serde_json::from_str(text),
    }
}

pub fn unsure(error: Error) -> Failure {
    Failure { unsure: true, ..error.into() }
}

/// Somebody else's words, fit for one line of a terminal.
pub fn shortened(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.chars().filter(|c| !c.is_control()).take(MAX_MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::Forge;
    use crate::gitea::Gitea;
    use crate::github::GitHub;

    fn response(status: u16, headers: &str, body: &str) -> Response {
        let stdout = format!("HTTP/2.0 {status} Status\n{headers}\r\n{body}");
        Response::parse(GitHub::PROFILE, "github.com", &stdout, "").unwrap()
    }

    fn pause(headers: &str) -> i64 {
        let until = response(429, headers, "").failure().retry_at.unwrap();
        until.as_second() - Timestamp::now().as_second()
    }

    #[test]
    fn a_rate_limit_lasts_as_long_as_its_headers_say() {
        let reset = format!("X-Ratelimit-Reset: {}\r\n", Timestamp::now().as_second() + 900);
        assert!((290..=300).contains(&pause(&format!("Retry-After: 300\r\n{reset}"))));
        assert!((890..=900).contains(&pause(&format!("X-Ratelimit-Remaining: 0\r\n{reset}"))));
        assert!((50..=60).contains(&pause(&format!("X-Ratelimit-Remaining: 9\r\n{reset}"))));
        assert!((3_590..=3_600).contains(&pause(&format!("Retry-After: {}\r\n", i64::MAX))));
    }

    #[test]
    fn only_a_refusal_proves_that_nothing_landed() {
        for (status, body, is_unsure) in [
            (422, "{}", false),
            (404, "<h1>Not Found</h1>", false),
            (503, r#"{"message": "the rate limit service is down"}"#, true),
            (201, r#"{"id": "#, true),
            (200, "[]", true),
        ] {
            let failure = response(status, "", body).created::<Value>().unwrap_err();
            assert_eq!((failure.unsure, failure.retry_at), (is_unsure, None), "{status}");
        }
    }

    #[test]
    fn a_validation_error_gives_its_reason() {
        let body = r#"{"message": "Validation Failed", "errors": [{"message": "Too long"}]}"#;
        assert_eq!(response(422, "", body).message(), "Validation Failed: Too long (HTTP 422)");
    }

    #[test]
    fn a_wrappers_lines_are_passed_over_on_either_stream() {
        let noise = "[mise] using a client\n";
        let head = "HTTP/1.1 200 OK\nLink: <a>\r\n";
        for (profile, stdout, stderr) in [
            (GitHub::PROFILE, format!("{noise}{head}\r\n[7]\n{noise}"), noise.to_owned()),
            (Gitea::PROFILE, format!("{noise}[7]\n{noise}"), format!("{noise}{head}")),
        ] {
            let response = Response::parse(profile, "", &stdout, &stderr).unwrap();
            assert_eq!((response.header("link"), response.found()), (Some("<a>"), Ok(Some([7]))));
        }
    }

    #[test]
    fn a_request_without_a_token_meets_no_rate_limit() {
        let headers = "X-Ratelimit-Limit: 0\r\nX-Ratelimit-Remaining: 0\r\n";
        let failure = response(403, headers, r#"{"message": "API rate limit exceeded"}"#).failure();
        assert_eq!((failure.retry_at, failure.unsure), (None, false));
        assert!(failure.error.hint.unwrap().contains("keychain"));
    }

    #[test]
    fn a_blocked_user_is_not_told_of_a_lock() {
        let cause = |message: &str| {
            response(403, "", &format!(r#"{{"message": "{message}"}}"#)).failure().error.message
        };
        assert!(cause("User is blocked").starts_with("GitHub refused"));
        assert!(cause("The issue is locked.").starts_with("the pull request is locked"));
    }
}
