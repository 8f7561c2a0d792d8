//! Reads the JSON that an agent writes to a hook.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use crate::{Cause, Error, Result, Value, json};

const MAX_PAYLOAD_MIB: usize = 64;
/// A value of a few bytes takes up to 700 once it is parsed, so their number needs a limit too.
const MAX_VALUES: usize = 500_000;
/// The parser's own limit.
const MAX_DEPTH: usize = 128;
/// What a source finds in place of a list or an object with more than [`MAX_VALUES`] in it.
const LEFT_OUT: &str = r#""[left out: more than 500,000 values]""#;

/// Parses what an agent writes to a hook. It returns as soon as the JSON is whole, since the agent
/// may leave the stream open, and passes over stray bytes before and after it.
///
/// A list or an object with over 500,000 values in it is replaced by a string that says so. The
/// fields beside it are kept.
pub fn read_payload(input: impl Read) -> Result<Value> {
    let hint = "the hook takes the JSON that an agent writes to its stdin";
    let text = read_json(input).map_err(|e| e.within("the payload").hint(hint))?;
    json::parse(text.as_bytes()).cause("the payload is not JSON").map_err(|e| e.hint(hint))
}

/// The first object or list in the stream. If none begins, all that there is.
fn read_json(input: impl Read) -> Result<String> {
    let mut input = BufReader::new(input);
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut text = String::new();
    let mut scanner = Scanner::default();
    loop {
        let bytes = input.fill_buf().cause("cannot read it")?;
        if bytes.is_empty() {
            // A parser would build all of an unfinished object before it came to the fault.
            if !scanner.open.is_empty() {
                return Err(Error::new("not JSON, as it ends before its last bracket"));
            }
            return Ok(text);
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
        if let Some(end) = scanner.find_end(&text, scanned)? {
            text.truncate(end);
            for bulk in scanner.too_large.into_iter().rev() {
                text.replace_range(bulk, LEFT_OUT);
            }
            return Ok(text.split_off(scanner.start));
        }
    }
}

/// Follows the brackets of JSON that arrives piece by piece.
#[derive(Default)]
struct Scanner {
    /// Where the outermost bracket is.
    start: usize,
    /// The lists and objects that have begun and not ended, the outermost first.
    open: Vec<Open>,
    /// The ones to leave out, in order. None lies within another.
    too_large: Vec<Range<usize>>,
    in_string: bool,
    after_backslash: bool,
    /// Something stray has come first. A `[` may be part of it, as in a terminal's colour codes.
    after_noise: bool,
}

struct Open {
    start: usize,
    /// Its members so far, and theirs.
    values: usize,
}

impl Scanner {
    /// Goes on at `from`, and returns the offset just past the closing bracket.
    fn find_end(&mut self, text: &str, from: usize) -> Result<Option<usize>> {
        for (at, &byte) in (from..).zip(&text.as_bytes()[from..]) {
            let Some(innermost) = self.open.last_mut() else {
                self.look_for_start(at, byte);
                continue;
            };
            if self.in_string {
                self.in_string = byte != b'"' || self.after_backslash;
                self.after_backslash = byte == b'\\' && !self.after_backslash;
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b',' => innermost.values += 1,
                b'{' | b'[' if self.open.len() == MAX_DEPTH => {
                    return Err(Error::new(format!("nested more than {MAX_DEPTH} levels deep")));
                }
                b'{' | b'[' => self.open.push(Open { start: at, values: 1 }),
                b'}' | b']' => {
                    self.close(at + 1)?;
                    if self.open.is_empty() {
                        return Ok(Some(at + 1));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn look_for_start(&mut self, at: usize, byte: u8) {
        if byte == b'{' || (byte == b'[' && !self.after_noise) {
            self.start = at;
            self.open.push(Open { start: at, values: 1 });
        } else if !byte.is_ascii_whitespace() {
            self.after_noise = true;
        }
    }

    fn close(&mut self, end: usize) -> Result<()> {
        let Some(Open { start, values }) = self.open.pop() else { return Ok(()) };
        match self.open.last_mut() {
            Some(outer) if values <= MAX_VALUES => outer.values += values,
            Some(_) => {
                self.too_large.retain(|earlier| earlier.start < start);
                self.too_large.push(start..end);
            }
            None if values <= MAX_VALUES => {}
            None => return Err(Error::new(format!("more than the limit of {MAX_VALUES} values"))),
        }
        Ok(())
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
    struct StaysOpen;

    impl Read for StaysOpen {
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

    #[test]
    fn only_the_innermost_list_with_too_many_values_is_left_out() {
        let read = |text: String| read_payload(text.as_bytes());
        let zeros = |count: usize| format!("[{}0]", "0,".repeat(count - 1));
        let (bulk, half) = (zeros(MAX_VALUES + 1), zeros(MAX_VALUES / 2));
        let left_out: Value = serde_json::from_str(LEFT_OUT).unwrap();
        assert_eq!(
            read(format!(
                r#"{{"a": {{"b": {bulk}, "plan": "1,2"}}, "c": [{bulk}, {half}, {half}]}}"#
            )),
            Ok(json!({"a": {"b": left_out, "plan": "1,2"}, "c": left_out}))
        );
        assert!(read(zeros(MAX_VALUES)).is_ok());
        assert!(read(bulk).unwrap_err().message.contains("limit of 500000 values"));
        assert!(read("[".repeat(1000)).unwrap_err().message.contains("128 levels"));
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
            prop_assert_eq!(read_payload(first.chain(second).chain(StaysOpen)), Ok(payload));
        }

        #[test]
        fn no_bytes_cause_a_panic(bytes in prop::collection::vec(prop::sample::select(&b"{}[]\"\\ud8:,\xff\xfe\xef"[..]), 0..24)) {
            if let Err(error) = read_payload(&bytes[..]) {
                prop_assert!(error.message.contains("not JSON"));
            }
        }
    }
}
