//! Pins format 3 with files that the binary has written.
//!
//! If one of these tests fails, users' files would lose something or be taken for damaged. A new
//! field that has a default is safe: run them with `UPDATE_FORMAT=1` to add it to the files, and
//! check that the diff only adds.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::*;
use crate::ledger::item::{Occasion, UserEdit};
use crate::ledger::outbox::PublicationState;
use crate::ledger::verdict::Verdict;
use crate::ledger::{Binding, Clue, Hold, Progress, Signal, TurnRole};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/upgrade/format-3").join(name)
}

/// Asserts that a file is written again as it was read.
#[track_caller]
fn assert_round_trip(name: &str, read_and_write: impl Fn(&str) -> Vec<u8>) {
    let stored = fs::read_to_string(path(name)).unwrap();
    let written = String::from_utf8(read_and_write(&stored)).unwrap();
    if std::env::var_os("UPDATE_FORMAT").is_some() {
        return fs::write(path(name), written).unwrap();
    }
    for (number, (stored, written)) in (1..).zip(stored.lines().zip(written.lines())) {
        assert_eq!(stored, written, "{name}:{number}");
    }
    assert_eq!(stored.lines().count(), written.lines().count());
}

fn encode_lines(entries: impl Iterator<Item = impl Serialize>) -> Vec<u8> {
    entries.flat_map(|entry| [encode_entry(&entry).unwrap(), b"\n".into()].concat()).collect()
}

#[test]
fn the_state_file_opens_whole() {
    assert_round_trip("state.json", |json| match parse(json.as_bytes(), Timestamp::now()) {
        Parsed::Current(ledger) => encode(&ledger).unwrap(),
        _ => panic!("{:?}", serde_json::from_str::<StateFile<Ledger>>(json).err()),
    });
}

#[test]
fn the_archive_and_the_inbox_open_whole() {
    assert_round_trip("archive.jsonl", |text| {
        encode_lines(text.lines().map(|line| parse_archived(line).unwrap()))
    });
    assert_round_trip("inbox.jsonl", |text| {
        encode_lines(text.lines().map(|line| parse_inbox(line.as_bytes()).unwrap()))
    });
}

/// No one clone has every state at once.
#[test]
fn the_states_that_those_files_lack_keep_their_names_too() {
    #[track_caller]
    fn assert_reads<T: Serialize + DeserializeOwned>(names: &str) {
        let names = Value::from_iter(names.split(' '));
        let read: Vec<T> = serde_json::from_value(names.clone()).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), names);
    }
    assert_reads::<Hold>("imported work_unknown other_pull_request restored oversized editing");
    assert_reads::<Hold>("ignored_folder file_not_committed follows_retracted");
    assert_reads::<Verdict>("unreported carried_out withdrawn");
    assert_reads::<Signal>("shown drafted accepted refused");
    assert_reads::<Occasion>("aside work_going_on work_done alone");
    assert_reads::<UserEdit>("added removed_on_forge");
    assert_reads::<PublicationState>("displaced replacing owed");
    assert_reads::<TurnRole>("accepting first unrelated upgraded");
    assert_reads::<Clue>("user commits session");
    assert_reads::<Progress>("committed pushed");
    assert_reads::<Binding>("branch_reset");
}

#[test]
fn a_hold_of_a_later_release_still_holds() {
    assert_eq!(serde_json::from_str::<Hold>(r#""not_yet_invented""#).unwrap(), Hold::Unknown);
}
