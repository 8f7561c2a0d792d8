//! Reads the JSON that an agent writes to a hook.

use std::io::{BufRead, BufReader, Read};

use crate::{Cause, Error, Result, Value, json};

const MAX_PAYLOAD_MIB: usize = 64;

/// Parses what an agent writes to a hook. It returns as soon as the JSON is whole, since the agent
/// may leave the stream open, and passes over stray bytes before and after it.
pub fn read_payload(input: impl Read) -> Result<Value> {
    let hint = "the hook takes the JSON that an agent writes to its stdin";
    let text = read_json(input).map_err(|e| e.within("the payload").hint(hint))?;
    json::parse(text.as_bytes()).cause("the payload is not JSON").map_err(|e| e.hint(hint))
}

/// The first object or list in the stream. If none ends, all that there is.
fn read_json(input: impl Read) -> Result<String> {
    let mut input = BufReader::new(input);
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut text = String::new();
    let mut scanner = Scanner::default();
    loop {
        let bytes = input.fill_buf().cause("cannot read it")?;
        if bytes.is_empty() {
            return Ok(text.split_off(scanner.start));
        }
        let scanned = text.len();
        // The decoder writes only into spare room, and touches every page of it.
        let mut piece = String::with_capacity(3 * bytes.len() + 16);
        let (_, used, _) = decoder.decode_to_string(bytes, &mut piece, false);
        input.consume(used);
        text += &piece;
        if text.len() > MAX_PAYLOAD_MIB << 20 {
            return Err(Error::new(format!("larger than the limit of {MAX_PAYLOAD_MIB} MiB")));
        }
        if let Some(end) = scanner.find_end(&text, scanned) {
            text.truncate(end);
            return Ok(text.split_off(scanner.start));
        }
    }
}

/// Follows the brackets of JSON that arrives piece by piece.
#[derive(Default)]
struct Scanner {
    /// Where the outermost bracket is.
    start: usize,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// Something stray has come first. A `[` may be part of it, as in a terminal's colour codes.
    after_noise: bool,
}

impl Scanner {
    /// Goes on at `from`, and returns the offset just past the closing bracket.
    fn find_end(&mut self, text: &str, from: usize) -> Option<usize> {
        for (at, &byte) in (from..).zip(&text.as_bytes()[from..]) {
            if self.depth == 0 {
                self.look_for_start(at, byte);
            } else if self.in_string {
                self.in_string = byte != b'"' || self.after_backslash;
                self.after_backslash = byte == b'\\' && !self.after_backslash;
            } else {
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' if self.depth == 1 => return Some(at + 1),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
            }
        }
        None
    }

    fn look_for_start(&mut self, at: usize, byte: u8) {
        if byte == b'{' || (byte == b'[' && !self.after_noise) {
            self.start = at;
            self.depth = 1;
        } else if !byte.is_ascii_whitespace() {
            self.after_noise = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    /// Stands for a stream that stays open, on which a read would never return.
    struct Open;

    impl Read for Open {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("read past the payload"))
        }
    }

    #[test]
    fn a_list_or_a_scalar_reaches_its_source() {
        for payload in [json!([{"a": 1}, 2]), json!("text"), json!(null)] {
            assert_eq!(read_payload(payload.to_string().as_bytes()), Ok(payload));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_payload_is_read_to_its_end_and_no_further(
            before in "(\u{feff}|\0|\r\n|\x1b\\[0m|ï»¿){0,3}",
            text in r#"[a"\\{}\[\]é😀]{0,8}"#,
            after in "[\0\x1a\n}a]{0,3}",
            is_utf16: bool,
            cut: prop::sample::Index,
        ) {
            let payload = json!({"a": [text, {}]});
            let written = format!("{before}{payload:#}{after}");
            let bytes: Vec<u8> = match is_utf16 {
                true => format!("\u{feff}{written}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                false => written.into_bytes(),
            };
            let (first, second) = bytes.split_at(cut.index(bytes.len()));
            prop_assert_eq!(read_payload(first.chain(second).chain(Open)), Ok(payload));
        }

        #[test]
        fn no_bytes_cause_a_panic(bytes in prop::collection::vec(prop::sample::select(&b"{}[]\"\\ud8:,\xff\xfe\xef"[..]), 0..24)) {
            if let Err(error) = read_payload(&bytes[..]) {
                prop_assert!(error.message.contains("not JSON"));
            }
        }
    }
}
