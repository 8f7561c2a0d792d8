//! Whether a value is for a system that others can reach. `admin123` gives nothing away on
//! localhost, and does beside `PROD` or a remote host.

use std::net::Ipv4Addr;

use super::text::{Words, first_line, head, is_among, last_line, split_run, tail};

static DEPLOYED: Words = Words::new("prod production prd live staging stage uat preprod");

/// These say that a value is for trying things out.
static TRIAL: Words = Words::new(
    "localhost local locally dev development test tests testing example demo sample seed fixture \
     mock compose expect assert",
);

/// With these, a line warns against a value.
static WARNINGS: Words = Words::new("never reject rejects avoid");

/// With these, a line that names a deployed system only gives advice about it.
static ADVICE: Words = Words::new("change replace override before non");

/// In a host's name, these show that it is made up.
static MADE_UP: Words = Words::new(
    "example test invalid local localhost your yourdomain yourhost myhost host hostname domain \
     xxx xxxx xxxxx docker",
);

static TOP_LEVEL: Words =
    Words::new("com net org io co cloud internal corp tech ai de uk fr nl eu ru cn jp br us ca au");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A test, an example or a developer's own machine.
    Trial,
    Unknown,
    Deployed,
}

/// Judges by the host of the value's URL, or else by its line, or else by its paragraph.
pub fn purpose(before: &str, after: &str) -> Purpose {
    let (before, after) = (tail(before, 240), head(after, 160));
    if let Some(address) = after.strip_prefix('@') {
        let (host, rest) = split_run(address, is_in_host);
        let is_template = rest.starts_with(['<', '{', '$', '[']);
        let is_named = host.contains('.') && !host.ends_with(|c: char| c.is_ascii_digit());
        return if is_template || MADE_UP.any_in(host) || host == "127.0.0.1" {
            Purpose::Trial
        } else if is_named || is_remote(host) || DEPLOYED.any_in(host) {
            Purpose::Deployed
        } else {
            Purpose::Unknown
        };
    }
    let is_blank = |line: &&str| line.trim().is_empty();
    let above = before.rsplit('\n').skip(1).take_while(|line| !is_blank(line));
    let below = after.split('\n').skip(1).take_while(|line| !is_blank(line));
    let around = above.chain(below);
    // On the value's own line a deployed system counts most, and on the lines around it a trial.
    let own_line = [last_line(before), first_line(after)];
    if own_line.into_iter().any(is_advice) {
        Purpose::Trial
    } else if own_line.into_iter().any(names_a_deployment) {
        Purpose::Deployed
    } else if own_line.into_iter().chain(around.clone()).any(names_a_trial) {
        Purpose::Trial
    } else if around.clone().any(|line| names_a_deployment(line) && !is_advice(line)) {
        Purpose::Deployed
    } else {
        Purpose::Unknown
    }
}

/// As in "change it in production".
fn is_advice(line: &str) -> bool {
    ADVICE.any_in(line) && DEPLOYED.any_in(line) || WARNINGS.any_in(line)
}

fn names_a_trial(line: &str) -> bool {
    TRIAL.any_in(line) || line.contains("127.0.0.1")
}

fn names_a_deployment(line: &str) -> bool {
    DEPLOYED.any_in(line) || !line.contains("image") && hosts(line).any(is_remote)
}

/// What may be hosts. The domain of an e-mail address is none, but an `ssh` target is.
fn hosts(line: &str) -> impl Iterator<Item = &str> {
    let addresses = line.split(|c| !is_in_host(c) && c != '@');
    addresses.filter_map(move |address| match address.split_once('@') {
        Some((_, host)) => line.contains("ssh").then_some(host),
        None => Some(address),
    })
}

fn is_in_host(c: char) -> bool {
    c.is_ascii_alphanumeric() || is_among(c, ".-_")
}

fn is_remote(host: &str) -> bool {
    let host = host.trim_end_matches('.');
    if let Ok(address) = host.parse::<Ipv4Addr>() {
        return !address.is_loopback() && !address.is_unspecified();
    }
    host.rsplit_once('.').is_some_and(|(_, last)| TOP_LEVEL.has(last)) && !MADE_UP.any_in(host)
}
