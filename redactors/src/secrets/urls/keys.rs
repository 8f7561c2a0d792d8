//! Keys in a URL's path or query, as against the ids that stand in the same places.

use std::ops::Range;

use super::url;
use crate::secrets::text::{Words, first_line, head, is_among, range_in, split_run, words};
use crate::secrets::{randomness, shape, value};

/// Parts of the URLs whose path is all that it takes to use them.
const SECRET_PATHS: &str = "hook /bot hc-ping. heartbeat infura.io alchemy.com quiknode.pro \
    /trigger/ /with/key/ /reset /invite /magic /token/ /key/ /private- /receiver/ /ingest \
    /integration/ twitch.tv/app/ youtube.com/live2/";

/// Parts of the URLs that name a commit.
const SOURCE_PATHS: [&str; 5] = ["/commit/", "/blob/", "/tree/", "/compare/", "githubusercontent"];

/// In a host or a path, these show that a URL is for programs to call.
static SERVICES: Words =
    Words::new("rpc ws mainnet testnet sepolia notify gateway ingest feeds push");

/// A key follows the root of a service, as in `/v2/…`.
static ROOTS: Words = Words::new("v api ws rpc push ping feed send notify p k t auth inputs json");

/// An id follows the name of what it identifies, as in `/order/…`. Any plural is such a name too.
static RESOURCES: Words = Words::new(
    "user order tx block address account customer project item file doc document job task \
     session commit object id product post message event page track image record invoice",
);

/// The hosts whose pages are named by an id alone.
static PAGES: Words = Words::new(
    "www app dash docs cdn static assets images img media files gist notion hackmd pastebin \
     share ipfs arweave s microsoft microsoftonline windows localhost",
);

/// A path from its first random part to its last, if that is a webhook's or holds a key, given
/// what follows `://`.
pub fn secret_path(after: &str) -> Option<&str> {
    let in_path = |c: char| c.is_ascii_alphanumeric() || is_among(c, "/.-_:@%~=+");
    let url = split_run(head(after, 2 * value::LIMIT), in_path).0;
    let url = url.find("://").map_or(url, |next| &url[..next]).trim_end_matches(['.', ':']);
    let mut parts = url.split('/').skip(1).filter(|part| is_random_part(part));
    let first = range_in(url, parts.next()?);
    let end = parts.last().map_or(first.end, |last| range_in(url, last).end);
    let (before, secret) = (&url[..first.start], &url[first.start..end]);

    let public = head(url, first.start + "private-".len());
    if SOURCE_PATHS.iter().any(|part| public.contains(part)) {
        return None;
    }
    let is_an_id = before.ends_with("/webhooks/") && shape::is_like_a_hash(secret);
    let is_hook = SECRET_PATHS.split(' ').any(|part| public.contains(part)) && !is_an_id;
    (is_hook || is_a_key(url, first)).then_some(secret)
}

fn is_random_part(part: &str) -> bool {
    let part = part.strip_suffix(".ics").unwrap_or(part);
    randomness::is_random(part)
        && !shape::is_location(part)
        && !shape::is_placeholder(part)
        && !shape::is_public(part)
}

/// Whether a random part of a path is an unknown service's key.
fn is_a_key(url: &str, at: Range<usize>) -> bool {
    let (before, part, after) = (&url[..at.start], &url[at.clone()], &url[at.end..]);
    let (host, path) = before.trim_end_matches('/').split_once('/').unwrap_or((before, ""));
    let parent = path.rsplit('/').next().unwrap_or_default();
    let is_uuid = shape::is_uuid(part);
    let is_long = part.len() >= 32;
    if part.len() < 20 || part.contains(['%', ':', '@']) || is_uuid && PAGES.any_in(host) {
        false
    } else if path.is_empty() {
        is_a_service(host) || is_a_service(after) || is_long && !is_uuid && !PAGES.any_in(host)
    } else if parent.contains(char::is_alphabetic) && words(parent).all(|word| ROOTS.has(word)) {
        true
    } else {
        let names_a_resource =
            parent.ends_with('s') || shape::has_digit(parent) || RESOURCES.any_in(parent);
        let is_called = is_a_service(host) || is_a_service(path) && is_long;
        is_called && !names_a_resource && !is_uuid
    }
}

fn is_a_service(url: &str) -> bool {
    words(url).any(|word| word.ends_with("api") || SERVICES.has(word))
}

/// The random values of a query under names that mean a key only there, given what follows `://`.
pub fn secret_parameters(after: &str) -> impl Iterator<Item = &str> {
    static KEYS: Words = Words::new("k ak tk appid access code license");
    let has_query = first_line(head(after, 2 * value::LIMIT)).contains('?');
    let query = if has_query { url(after).split_once('?').unwrap_or_default().1 } else { "" };
    let parameters = query.split('&').filter_map(|parameter| parameter.split_once('='));
    let values = parameters.filter(|(name, _)| KEYS.has(name)).map(|(_, it)| value::bare(it));
    values.filter(|it| it.len() >= 16 && randomness::is_random(it) && !shape::is_placeholder(it))
}
