//! JSON as agents write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

/// Parses JSON after [`mend`] has been over it.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&mend(bytes))
}

/// Puts U+FFFD in place of each broken character, which a parser would refuse.
///
/// JavaScript writes half an emoji, such as `\ud83d`, wherever it cuts a string between the halves.
pub fn mend(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    for at in lone_halves(text.as_bytes()) {
        text.to_mut().replace_range(at..at + ESCAPE_LENGTH, r"\ufffd");
    }
    text
}

const ESCAPE_LENGTH: usize = r"\ud83d".len();
static ESCAPE_START: LazyLock<Finder> = LazyLock::new(|| Finder::new(br"\u"));

/// Where each escape starts that is one half of a surrogate pair, and lacks the other.
fn lone_halves(json: &[u8]) -> Vec<usize> {
    let code_at = |at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut lone = Vec::new();
    let mut pair_end = 0;
    for at in ESCAPE_START.find_iter(json) {
        let backslashes = json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        if at < pair_end || backslashes % 2 == 1 {
            continue;
        }
        match (code_at(at), code_at(at + ESCAPE_LENGTH)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => pair_end = at + 2 * ESCAPE_LENGTH,
            (Some(0xd800..=0xdfff), _) => lone.push(at),
            _ => {}
        }
    }
    lone
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_byte_that_is_no_utf8_costs_one_character() {
        assert_eq!(parse::<String>(b"\"caf\xe9!\"").unwrap(), "caf\u{fffd}!");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_javascript_string_is_read_and_only_lone_halves_change(
            pieces in prop::collection::vec(r"\\ud83d|\\uDE00|\\u00e9|\\\\|ud83d", 0..8),
        ) {
            let code_units = |piece: &String| match piece.strip_prefix(r"\u") {
                Some(digits) => vec![u16::from_str_radix(digits, 16).unwrap()],
                None => piece.replace(r"\\", r"\").encode_utf16().collect(),
            };
            let written: Vec<_> = pieces.iter().flat_map(code_units).collect();
            let read: String = parse(format!("\"{}\"", pieces.concat()).as_bytes()).unwrap();
            prop_assert_eq!(read, String::from_utf16_lossy(&written));
        }
    }
}
