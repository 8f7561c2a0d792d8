//! Secrets that have a place in a URL. Those in a query with a telling name are found by that.

use super::text::{Words, first_line, head, is_among, range_in, split_run, words};
use super::vocabulary::is_mostly_jargon;
use super::{randomness, samples, shape, value};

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
    let is_set = password.len() >= 3 && (!is_stand_in || samples::is_weak(password));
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

/// A webhook's path or a service's key, from its first random part to its last, given what follows `://`.
pub fn secret_path(after: &str) -> Option<&str> {
    let url = split_run(url(after), |c| c.is_ascii_alphanumeric() || is_among(c, "/.-_:@%~=+"))
        .0
        .trim_end_matches(['.', ':']);
    let is_secret = |part: &&str| {
        let stem = part.trim_end_matches(".ics");
        let is_noise = stem.len() >= 20
            && shape::has_both_cases(stem)
            && !stem.contains(['-', '_'])
            && randomness::is_token_body(stem)
            && !is_mostly_jargon(stem);
        (is_noise || randomness::is_random(stem))
            && !shape::is_placeholder(stem)
            && !shape::is_location(stem)
            && !shape::is_public(part)
    };
    let mut parts = url.split('/').skip(1).filter(is_secret);
    let first = range_in(url, parts.next()?);
    let end = parts.last().map_or(first.end, |last| range_in(url, last).end);
    let public = head(url, first.start + "private-".len());
    let is_source = ["/commit/", "/blob/", "/tree/", "/compare/", "githubusercontent"]
        .iter()
        .any(|part| public.contains(part));
    let is_an_id =
        url[..first.start].ends_with("/webhooks/") && shape::is_like_a_hash(&url[first.start..end]);
    let is_hook = SECRET_PATHS.split(' ').any(|part| public.contains(part));
    let is_secret = is_hook && !is_an_id || is_a_key(&url[..first.start], &url[first.clone()]);
    (is_secret && !is_source).then(|| &url[first.start..end])
}

/// Whether a random part of a path is a key, given the URL before it. An id follows the name of
/// what it identifies, as in `/orders/…`. A key follows the service's own root, as in `/v2/…`.
fn is_a_key(before: &str, part: &str) -> bool {
    static ROOTS: Words = Words::new("v api ws rpc push ping feed send notify p k auth inputs");
    static RESOURCES: Words = Words::new(
        "user order tx block address account customer project item file doc document job task \
         session commit object id product post message event page track image record invoice",
    );
    /// The hosts whose pages are named by an id alone.
    static PAGES: Words = Words::new(
        "www app dash docs cdn static assets images img media files gist notion hackmd pastebin \
         share ipfs s microsoft microsoftonline windows localhost",
    );
    let (host, path) = before.trim_end_matches('/').split_once('/').unwrap_or((before, ""));
    let parent = path.rsplit('/').next().unwrap_or_default();
    let is_uuid = part.len() == 36 && shape::is_hex(part);
    if part.len() < 20 || part.contains(['%', ':', '@']) || is_uuid && PAGES.any_in(host) {
        false
    } else if path.is_empty() {
        is_a_service(host) || part.len() >= 32 && !is_uuid && !PAGES.any_in(host)
    } else if parent.contains(char::is_alphabetic) && words(parent).all(|word| ROOTS.has(word)) {
        true
    } else {
        let names_a_resource =
            parent.ends_with('s') || parent.contains(char::is_numeric) || RESOURCES.any_in(parent);
        (is_a_service(host) || is_a_service(path) && part.len() >= 32)
            && !names_a_resource
            && !is_uuid
    }
}

/// Whether a URL is for programs to call, rather than a page.
fn is_a_service(url: &str) -> bool {
    static SERVICES: Words =
        Words::new("rpc ws mainnet testnet sepolia notify gateway ingest feeds push");
    words(url).any(|word| word.ends_with("api") || SERVICES.has(word))
}

/// The random values of a query under names that mean a key only there, given what follows `://`.
pub fn secret_parameters(after: &str) -> impl Iterator<Item = &str> {
    static KEYS: Words = Words::new("k ak tk appid access code license");
    let has_query = first_line(head(after, 2 * value::LIMIT)).contains('?');
    let query = if has_query { url(after).split_once('?').unwrap_or_default().1 } else { "" };
    let parameters = query.split('&').filter_map(|parameter| parameter.split_once('='));
    parameters.filter_map(|(name, value)| {
        let value = value::bare(value);
        (KEYS.has(name)
            && value.len() >= 16
            && randomness::is_random(value)
            && !shape::is_placeholder(value))
        .then_some(value)
    })
}
