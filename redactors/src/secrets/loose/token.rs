//! Random strings, and when one is a token.

use super::context::{Around, Closeness};
use super::{SHORTEST_TOKEN, is_something_else};
use crate::secrets::names::Kind;
use crate::secrets::text::{Words, head, is_among, split_run};
use crate::secrets::vocabulary::is_mostly_jargon;
use crate::secrets::{randomness, shape, value};

/// A random string of this length, in both cases, needs no name.
const TELLS_ON_ITSELF: usize = 32;

/// Providers put these in their tokens' prefixes.
static PREFIX_WORDS: Words = Words::new("live sk key apikey api tok token pat secret sec");

/// The long runs of a token's characters in a word. Only padding keeps its `=`.
pub fn runs(mut word: &str) -> impl Iterator<Item = &str> {
    let in_token = |c: char| c.is_ascii_alphanumeric() || is_among(c, "_-+/.~%");
    let runs = std::iter::from_fn(move || {
        word = word.trim_start_matches(|c| !in_token(c));
        let (run, rest) = split_run(word, in_token);
        let (padding, more) = split_run(rest, |c| c == '=');
        let token = &word[..run.len() + if more.starts_with(in_token) { 0 } else { padding.len() }];
        word = more;
        (!run.is_empty()).then(|| token.trim_end_matches('.'))
    });
    runs.filter(|token| token.len() >= SHORTEST_TOKEN)
}

pub fn is_secret(text: &str, token: &str) -> bool {
    let sample = head(token, value::LIMIT);
    if !randomness::is_random(sample) || is_something_else(sample) || is_mostly_jargon(sample) {
        return false;
    }
    let is_mixed =
        shape::has_both_cases(sample) && !shape::is_hex(sample) && randomness::is_jumbled(sample);
    let is_hash = ends_like_a_hash(sample);
    let around = Around::new(text, token);
    if around.is_called() {
        return false;
    }
    let tells = |kind, closeness| match closeness {
        Closeness::Stated if is_hash => kind >= Kind::Key,
        Closeness::Subject if is_hash => kind >= Kind::Token,
        _ if is_hash => false,
        Closeness::Paragraph => {
            token.len() >= 20 && kind >= if is_mixed { Kind::Vague } else { Kind::Token }
        }
        _ => kind >= Kind::Vague || around.follows_user(),
    };
    // Any JSON in base64 starts with `eyJ`.
    let is_long = token.len() >= TELLS_ON_ITSELF && !token.starts_with("eyJ");
    let is_placed = token.len() >= 20 && (around.is_alone() || around.follows_user());
    let tells_on_itself = is_mixed && (is_long || is_placed) && !is_a_name_with_an_id(sample)
        || has_telling_affix(sample);
    tells_on_itself && !around.is_explained()
        || around.is_wallet_key(token)
        || around.has_name(tells)
}

/// As in `BuildQueue-alarm-…`, which a cloud has made unique.
fn is_a_name_with_an_id(token: &str) -> bool {
    let parts = token.split(['-', '_', '/', '.']).filter(|part| part.len() >= 5);
    let names = parts.filter(|part| is_mostly_jargon(part));
    names.map(str::len).sum::<usize>() >= 10
}

/// Whether it could be a commit, a digest or a UUID, or a name that ends in one.
fn ends_like_a_hash(token: &str) -> bool {
    let last = token.rsplit(['-', '_', '/']).next().unwrap_or(token);
    shape::is_like_a_hash(token) || last.len() >= 12 && shape::is_like_a_hash(last)
}

/// Whether it is built like a provider's token: `acme_live_…`, Twilio's `SK…`, Mailchimp's `…-us6`.
fn has_telling_affix(token: &str) -> bool {
    let is_hex_32 = |part: &str| part.len() == 32 && shape::is_hex(part);
    let (prefix, body) = token.rsplit_once(['_', '-']).unwrap_or_default();
    body.len() >= 20 && prefix.len() <= 20 && PREFIX_WORDS.any_in(prefix)
        || token.strip_prefix("SK").is_some_and(is_hex_32)
        || is_hex_32(prefix) && body.starts_with("us")
}
