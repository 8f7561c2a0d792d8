use std::io::Cursor;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each line that is not empty: its bytes, and whether it is overlong and unfinished.
type Lines = Vec<(Vec<u8>, bool, bool)>;

fn keep(lines: &mut Lines, line: Line) {
    if !line.bytes.is_empty() {
        lines.push((line.bytes.to_vec(), line.overlong, line.unfinished));
    }
}

/// The lines of a text, on which both directions must agree.
fn lines(text: &str) -> Lines {
    let (mut forwards, mut backwards) = (Lines::new(), Lines::new());
    let mut reader = Forward::new(text.as_bytes());
    while let Some(line) = reader.next_line().unwrap() {
        keep(&mut forwards, line);
    }
    let mut reader = Backward::new(Cursor::new(text)).unwrap();
    while let Some(line) = reader.next_line().unwrap() {
        keep(&mut backwards, line);
    }
    backwards.reverse();
    assert!(forwards == backwards);
    forwards
}

#[test]
fn a_byte_order_mark_and_crlf_are_no_part_of_a_line() {
    let expected = [(b"1".to_vec(), false, false), (b"2".to_vec(), false, true)];
    assert_eq!(lines("\u{feff}1\r\n\r\n2"), expected);
}

#[test]
fn only_the_start_of_a_line_past_the_limit_is_kept() {
    let lines = lines(&format!("{}\nb{}\nc\n", "a".repeat(LINE_LIMIT), "x".repeat(LINE_LIMIT)));
    let shapes: Vec<_> =
        lines.iter().map(|(bytes, long, _)| (bytes[0], bytes.len(), *long)).collect();
    assert_eq!(shapes, [(b'a', LINE_LIMIT, false), (b'b', CHUNK, true), (b'c', 1, false)]);
}

#[test]
fn a_line_that_cannot_be_parsed_says_why_without_quoting_itself() {
    let problem = |line: Line| line.parse::<u8>().unwrap_err().message;
    assert_eq!(problem(Line::new(b"1", true, false)), "longer than the limit of 8 MiB");
    assert_eq!(problem(Line::new(b"\"private\"", false, false)), "damaged at column 9");
}

#[test]
fn only_a_regular_file_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    assert!(open(&folder.path().join("missing")).unwrap().is_none());
    assert_eq!(open(folder.path()).unwrap_err().message, "not a regular file");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn lines_come_out_whole_wherever_a_read_ends(
        lengths in prop::collection::vec(
            prop_oneof![0..3usize, CHUNK / 4 - 3..CHUNK / 4 + 3, CHUNK - 3..CHUNK + 3, 0..3 * CHUNK],
            0..6,
        ),
    ) {
        let mut written: Vec<_> =
            lengths.iter().zip('a'..).map(|(&n, letter)| letter.to_string().repeat(n)).collect();
        let read = lines(&written.join("\n"));
        written.retain(|line| !line.is_empty());
        prop_assert!(read.iter().map(|line| &line.0).eq(written.iter().map(String::as_bytes)));
    }
}
