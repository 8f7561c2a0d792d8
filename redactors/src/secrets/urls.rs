//! Secrets that have a place in a URL. Those in a query have a name, and are found by that.

use super::randomness;
use super::text::{head, is_among, range_in, split_run};
use super::{shape, value};

/// Parts of the URLs whose path is all that it takes to use them.
const SECRET_PATHS: &str = "hook /bot hc-ping. heartbeat infura.io alchemy.com quiknode.pro \
    /trigger/ /with/key/ /reset /invite /magic /token/ /key/ /private- /receiver/ /ingest \
    /integration/ twitch.tv/app/ youtube.com/live2/";

/// The rest of a URL after `://`, up to the next one.
fn url(after: &str) -> &str {
    let url =
        split_run(head(after, 2 * value::LIMIT), |c| value::fits(c) && c != '"' && c != '`').0;
    url.split("://").next().unwrap_or(url)
}

/// The password in `user:password@host`, or the token in `token@host`, given what follows `://`.
pub fn password(after: &str) -> Option<&str> {
    let url = url(after);
    let login = &url[..end_of_login(url)?];
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (port, path) = split_run(password, |c| c.is_ascii_digit());
    if user.contains(['/', '?', '#'])
        || port.len() >= 2
            && path.starts_with(['/', '?', ';', ','])
            && !randomness::is_jumbled(path)
    {
        return None;
    }
    let is_set = password.len() >= 3
        && password != user
        && !shape::is_placeholder(password)
        && !shape::is_everyday(password)
        && password != "x-oauth-basic";
    match (user.len() >= 20 && randomness::is_random(user) && !shape::is_placeholder(user), is_set)
    {
        (true, true) => Some(login),
        (true, false) => Some(user),
        (false, is_set) => is_set.then_some(password),
    }
}

/// People leave `@` and `/` in passwords unescaped, so the login ends at the last `@` that is
/// not a scope's, a version's or in a query.
fn end_of_login(url: &str) -> Option<usize> {
    let first = url.find('@')?;
    let host = split_run(&url[first..], |c| c != '/' && c != '?').0;
    let last = url.rfind('@')?;
    let (between, after) = (&url[first..last], &url[last + 1..]);
    let is_version = after.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        && !after.contains([':', '/']);
    let is_ref = between.ends_with(".git") || !after.contains(['.', ':', '/']);
    let is_in_query = between.split_once('?').is_some_and(|(_, query)| query.contains('='));
    let is_in_path = between.ends_with('/') || is_version || is_ref || is_in_query;
    if is_in_path && host.contains(['.', ':']) {
        Some(first + host.rfind('@')?)
    } else {
        Some(last)
    }
}

/// A webhook's path from its first random part to its last, given what follows `://`.
pub fn secret_path(after: &str) -> Option<&str> {
    let url = split_run(url(after), |c| c.is_ascii_alphanumeric() || is_among(c, "/.-_:@%~=+"))
        .0
        .trim_end_matches(['.', ':']);
    let is_secret = |part: &&str| {
        randomness::is_random(part)
            && !shape::is_placeholder(part)
            && !shape::is_location(part)
            && !shape::is_public(part)
    };
    let mut parts = url.split('/').skip(1).filter(is_secret);
    let first = range_in(url, parts.next()?);
    let end = parts.last().map_or(first.end, |last| range_in(url, last).end);
    let public = head(url, first.start + "private-".len());
    let is_source =
        ["/commit/", "/blob/", "/tree/", "/compare/"].iter().any(|part| public.contains(part));
    let is_an_id =
        url[..first.start].ends_with("/webhooks/") && shape::is_like_a_hash(&url[first.start..end]);
    let is_hook = SECRET_PATHS.split(' ').any(|part| public.contains(part));
    (is_hook && !is_source && !is_an_id).then(|| &url[first.start..end])
}
