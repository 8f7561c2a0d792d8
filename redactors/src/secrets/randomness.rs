//! Tells random strings from words and identifiers, by the characters that follow each other.
//! Entropy cannot: a long identifier has as much of it as a key.

use std::sync::LazyLock;

use super::shape::{has_both_cases, has_digit, is_uuid};
use super::text::{Words, words};
use super::vocabulary::is_jargon;

/// For each letter, the letters that often follow it in words and identifiers.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdeilorsuy", "abcdefgilmnpqrstvwxy",
    "aefilortuy", "aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adefilostuy",
    "abeilmopsu", "acdefgiklnopstuvy", "abcdfgiklmnoprstuvw", "aehiloprstu", "lu",
    "acdegiklmnoprstuvy", "acehiklopqstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors",
    "aceipt", "elmnpst", "aeio",
];

static FOLLOWER_BITS: LazyLock<[u32; 26]> =
    LazyLock::new(|| FOLLOWERS.map(|letters| letters.bytes().map(|it| 1 << (it - b'a')).sum()));

/// Terms with a digit in them, without it.
pub static TECHNICAL: Words = Words::new(
    "sha md argon pbkdf hkdf aes rsa ed hs rs es ps ecdsa hmac blake chacha crc base utf latin \
     iso rfc cve oauth auth tls ssl http ipv pkcs fido wpa ntlm saml ec int uint float sqlite \
     psycopg boto python py node apache win x v h f fa bit bits byte bytes char chars character \
     characters digit digits ms min mins minute minutes hour hours day days step phase line lines",
);

/// Of a hundred pairs of neighbours, about 75 are odd in random letters and digits, about 60 in
/// random letters of one case, and about 15 in identifiers.
const JUMBLED_PERCENT: usize = 42;
/// Enough after a provider's prefix, which is evidence too.
const UNEVEN_PERCENT: usize = 28;

/// Whether a machine drew the value, or a long part of it.
pub fn is_random(value: &str) -> bool {
    if value.len() < 12 {
        return false;
    }
    let mut count = 0;
    let mut length = 0;
    let mut longest = 0;
    for piece in pieces(value) {
        count += 1;
        length += piece.len();
        longest = longest.max(piece.len());
    }
    // In one case, short pieces are a name such as `web-7d9f8b-x2k4j`, unless they are even groups.
    let is_grouped = count >= 3 && longest * count <= length + count;
    let is_one_draw = length >= 4 * count && (longest >= 12 || is_grouped || has_both_cases(value));
    let is_drawn = |piece: &str| {
        piece.len() >= 20 && is_jumbled(piece) || piece.len() >= 16 && is_hex_number(piece)
    };
    length >= 12
        && (is_uuid(value) || is_one_draw && is_jumbled(value) || pieces(value).any(is_drawn))
        && !is_counting(value)
}

/// Whether what follows a provider's prefix is a token's body rather than more words.
pub fn is_token_body(body: &str) -> bool {
    let has_long_piece = pieces(body).any(|piece| piece.len() >= 8);
    let is_uneven =
        has_long_piece && is_odd(body, UNEVEN_PERCENT) || has_both_cases(body) && is_jumbled(body);
    is_uneven && !is_counting(body) || is_random(body)
}

/// Whether the characters follow each other as in no word.
pub fn is_jumbled(value: &str) -> bool {
    is_odd(value, JUMBLED_PERCENT)
}

/// Whether somebody ran a finger along the keyboard to make an example.
pub fn is_counting(value: &str) -> bool {
    const RUNS: [&str; 8] = [
        "12345678",
        "abcdefg",
        "ABCDEFG",
        "a1b2c3d4",
        "deadbeef",
        "550e8400-e29b",
        "123e4567-e89b",
        "abc123def",
    ];
    RUNS.iter().any(|run| value.contains(run))
        || value.len() < 24 && ["abc123", "ABC123", "123456"].iter().any(|run| value.contains(run))
}

fn is_odd(value: &str, percent: usize) -> bool {
    let mut pairs = 0;
    let mut odd = 0;
    for is_odd in value.as_bytes().array_windows().filter_map(|&[a, b]| is_odd_pair(a, b)) {
        pairs += 1;
        odd += usize::from(is_odd);
    }
    odd >= 4 && odd * 100 >= pairs * percent && (odd >= 20 || !is_identifier(value))
}

/// `None` for a pair that says nothing, such as two digits.
fn is_odd_pair(a: u8, b: u8) -> Option<bool> {
    match (a.is_ascii_alphabetic(), b.is_ascii_alphabetic()) {
        (true, true) => {
            let number = |letter: u8| letter.to_ascii_lowercase() - b'a';
            let is_usual = FOLLOWER_BITS[usize::from(number(a))] >> number(b) & 1 == 1;
            Some(!is_usual || a.is_ascii_lowercase() && b.is_ascii_uppercase())
        }
        (true, false) => b.is_ascii_digit().then_some(true),
        (false, true) => a.is_ascii_digit().then_some(true),
        (false, false) => None,
    }
}

/// Whether its odd pairs come from abbreviations: `usedPkgJson`, `PBKDF2-HMAC-SHA256`.
fn is_identifier(value: &str) -> bool {
    let is_word = |word: &&str| {
        (3..=10).contains(&word.len()) && word.bytes().skip(1).all(|b| b.is_ascii_lowercase())
    };
    let (all, whole) = (words(value).count(), words(value).filter(is_word).count());
    let is_camel_case = whole >= 2
        && all - whole <= 1
        && value.bytes().filter(u8::is_ascii_digit).count() <= 1
        && value.bytes().all(|b| b.is_ascii_alphanumeric());
    let terms = words(value).filter(|word| word.len() >= 3 && TECHNICAL.has(word));
    let has_known_word = || words(value).filter(is_word).any(is_jargon);
    is_camel_case && all >= 3 && has_known_word() || terms.map(str::len).sum::<usize>() >= 4
}

fn is_hex_number(piece: &str) -> bool {
    piece.bytes().all(|b| b.is_ascii_hexdigit())
        && has_digit(piece)
        && piece.contains(char::is_alphabetic)
}

fn pieces(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}
