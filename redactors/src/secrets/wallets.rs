//! The keys and seed phrases of cryptocurrency wallets, which look like hashes and like prose.

use super::shape;
use super::text::{Words, head, is_among, last_line, range_in, split_run, tail};
use super::vocabulary::WordCount;

/// A seed phrase or a key's bytes may follow one of these.
#[rustfmt::skip]
pub const NEEDLES: [&str; 14] = [
    "wallet", "seed:", "seed=", "seed is", "seed words", "mnemonic", "phrase", "12 words",
    "24 words", "metamask", "ledger backup", "trezor", "keypair", "id.json",
];

/// Before 64 hex digits, these make them a key.
static KEY_HOLDERS: Words =
    Words::new("wallet accounts signer deployer keypair pk priv metamask wif relayer broadcast");

/// Before 64 hex digits, these make them a fact of the chain.
static PUBLIC_FACTS: Words = Words::new(
    "tx txid txn transaction hash block address id public pub pubkey signature sig salt role root \
     topic slot sha digest checksum commit sent keccak",
);

/// Whether a random string is a wallet's private key, given the text before it.
pub fn is_key(token: &str, before: &str) -> bool {
    let is_base58 = token.chars().all(|c| c.is_ascii_alphanumeric() && !is_among(c, "0OIl"));
    let is_bitcoin = is_base58
        && matches!((token.len(), token.as_bytes()), (51, [b'5', ..]) | (52, [b'K' | b'L', ..]));
    let is_stellar = token.len() == 56
        && token.starts_with('S')
        && token.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'2'..=b'7'));
    let is_ethereum = token.trim_start_matches("0x").len() == 64 && shape::is_hex(token);
    let is_solana = is_base58 && matches!(token.len(), 87 | 88);
    let is_held = || {
        let lead = tail(before, 80).trim_end_matches(|c: char| !c.is_alphanumeric());
        let lead = last_line(lead);
        KEY_HOLDERS.any_in(lead) && !PUBLIC_FACTS.any_in(lead)
    };
    is_bitcoin || is_stellar || (is_ethereum || is_solana) && is_held()
}

/// The seed phrase or the key's bytes that start soon after one of the [`NEEDLES`].
pub fn announced(after: &str) -> Option<&str> {
    let near = head(after, 64);
    let starts = near.char_indices().filter_map(|(at, c)| {
        let end = at + c.len_utf8();
        let is_link = c == ' ' && (near[..at].ends_with(" is") || near[..at].ends_with(" are"));
        (is_link || is_among(c, ":=\"'`\n[-") || c == '—').then_some(end)
    });
    let mut texts = [0].into_iter().chain(starts).map(|start| &after[start..]);
    texts.find_map(|text| seed_phrase(text).or_else(|| key_bytes(text)))
}

/// The twelve or more words at the start of a text, also if they are numbered or on several lines.
pub fn seed_phrase(text: &str) -> Option<&str> {
    /// Common in prose, and on no wallet's list of words.
    static PROSE: Words = Words::new("the and for with from are was its has not but");
    let is_gap = |c: char| c.is_ascii_whitespace() || c.is_ascii_digit() || is_among(c, ",.)>");
    let text = head(text, 400).trim_start_matches(is_gap);
    let mut rest = text;
    let mut ends = Vec::new();
    loop {
        let (word, after) = split_run(rest, |c| c.is_ascii_lowercase());
        if !(3..=10).contains(&word.len()) || PROSE.has(word) || after.starts_with(['_', '-', '('])
        {
            break;
        }
        ends.push(range_in(text, word).end);
        rest = after.trim_start_matches(is_gap);
    }
    // A phrase has a multiple of three words. What is left over belongs to the sentence.
    let length = if ends.len() == 25 { 25 } else { ends.len() / 3 * 3 };
    let phrase = &text[..*ends[..length].get(11..)?.last()?];
    (WordCount::of(phrase).chosen >= length / 3).then_some(phrase)
}

/// The 32 or more numbers of `[12, 250, …]`, given what follows the bracket.
pub fn key_bytes(text: &str) -> Option<&str> {
    let in_list = |c: char| c.is_ascii_digit() || c.is_ascii_whitespace() || c == ',';
    let (list, rest) = split_run(head(text, 800), in_list);
    let bytes = list.split(',').filter_map(|number| number.trim().parse::<u8>().ok());
    let is_random = || bytes.clone().filter(|&byte| byte >= 128).count() >= 6;
    (rest.starts_with(']') && bytes.clone().count() >= 32 && is_random()).then(|| list.trim())
}
