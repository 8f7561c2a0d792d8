//! An HTTP response as a client prints it, and what a bad one means.

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::{Error, Failure, Value};
use serde::de::DeserializeOwned;

use super::Profile;

/// The forges' advice for a rate limit that names no time, and the longest that one lasts.
const DEFAULT_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(1);
const MAX_MESSAGE_CHARS: usize = 300;
pub const RETRY: &str = "nothing is lost: it is tried again, also by `plan-to-git sync`";

pub struct Response {
    profile: &'static Profile,
    site: String,
    pub status: u16,
    head: String,
    body: String,
}

impl Response {
    /// gh and glab print the head before the body, and tea prints it on stderr.
    pub fn parse(profile: &'static Profile, site: &str, out: &str, err: &str) -> Option<Self> {
        let (head, body) = match out.find("HTTP/") {
            Some(0) => out.split_once("\n\r\n").unwrap_or((out, "")),
            _ => (from_status_line(err)?, out),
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
    pub fn unless_broken(self) -> Result<Self, Failure> {
        if matches!(self.status, 200 | 404) { Ok(self) } else { Err(self.failure()) }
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
        serde_json::from_str(&self.body).map_err(|error| {
            Error::new(format!("cannot read {}'s answer: {error}", self.profile.forge)).hint(RETRY)
        })
    }

    /// What went wrong. Only a 4xx or a rate limit proves that a write did not land.
    pub fn failure(&self) -> Failure {
        let Profile { forge, program, noun, login, .. } = self.profile;
        let said = self.message();
        let says = |phrase: &str| said.to_lowercase().contains(phrase);
        let error = |cause: String, hint: &str| Error::new(format!("{cause}: {said}")).hint(hint);
        let is_limit = self.status == 429 || says("rate limit") || says("submitted too quickly");
        match self.status {
            ..500 if is_limit => {
                let hint = "it is tried again once the rate limit has passed";
                let error = error(format!("{forge} limits our requests"), hint);
                Failure { retry_at: Some(self.retry_at()), ..error.into() }
            }
            401 => {
                let hint = format!("run `{}`", login(&self.site));
                error(format!("{forge} refused {program}'s token"), &hint).into()
            }
            400..500 if says("locked") => {
                error(format!("the {noun} is locked"), "unlock it, then run `plan-to-git sync`")
                    .into()
            }
            400..500 => {
                let hint = format!(
                    "check that {program}'s account has access, and that the {noun} is not locked"
                );
                error(format!("{forge} refused"), &hint).into()
            }
            _ => unsure(error(format!("{forge} failed"), RETRY)),
        }
    }

    /// The server's own words. GitHub gives the reason for a 422 only under `errors`.
    fn message(&self) -> String {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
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

/// Skips the warnings that may come before the head.
fn from_status_line(text: &str) -> Option<&str> {
    let start = if text.starts_with("HTTP/") { 0 } else { text.find("\nHTTP/")? + 1 };
    Some(&text[start..])
}

pub fn unsure(error: Error) -> Failure {
    Failure { unsure: true, ..error.into() }
}

/// Somebody else's words, fit for one line of a terminal.
pub fn shortened(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(MAX_MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::Forge;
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
    fn a_head_on_stderr_is_read_past_a_warning() {
        let stderr = "NOTE: an update is out\nHTTP/1.1 404 Not Found\nLink: <a>\n\n";
        let response = Response::parse(GitHub::PROFILE, "", "{}", stderr).unwrap();
        assert_eq!((response.status, response.header("link")), (404, Some("<a>")));
    }
}
