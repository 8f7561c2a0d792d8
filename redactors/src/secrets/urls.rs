//! Secrets that have a place in a URL. Those in a query with a telling name are found by that.

mod keys;

pub use self::keys::{secret_parameters, secret_path};
use super::text::{first_line, head, split_run};
use super::{randomness, shape, stock, value};

/// The rest of a URL after `://`, up to the next one.
fn url(after: &str) -> &str {
    let url =
        split_run(head(after, 2 * value::LIMIT), |c| value::fits(c) && c != '"' && c != '`').0;
    url.split("://").next().unwrap_or(url)
}

/// The password in `user:password@host`, or the token in `token@host`, given what follows `://`.
pub fn password(after: &str) -> Option<&str> {
    if !first_line(head(after, 2 * value::LIMIT)).contains('@') {
        return None;
    }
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
    let is_stand_in = password == user
        || password == "x-oauth-basic"
        || shape::is_placeholder(password)
        || shape::is_everyday(password);
    let is_set = password.len() >= 3 && (!is_stand_in || stock::is_weak(password));
    let is_token = user.len() >= 20 && randomness::is_random(user) && !shape::is_placeholder(user);
    match (is_token, is_set) {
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
