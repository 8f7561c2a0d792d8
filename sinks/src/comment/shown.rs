//! Takes posted comments apart into their entries, and joins the parts of each.
//!
//! People may have edited a comment, so whatever is not known as ours counts as the plan's text.

mod block;
mod entry;
mod lead;

use std::collections::BTreeMap;

use self::block::{Block, BlockKind};
pub use self::entry::ShownEntry;
pub use self::lead::{Lead, Relation};
use super::Marker;
use crate::markdown::printable;

/// The entries of some comments, each given by its address and body. Both are oldest first.
pub fn entries<'a>(comments: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<ShownEntry> {
    let mut all: Vec<Parts> = Vec::new();
    for entry in comments.into_iter().flat_map(|(url, body)| entries_in(url, body)) {
        let own = all.iter().rposition(|parts| parts.shares_key_with(&entry));
        // New redaction rules give the remaining parts of an entry another key.
        match own.or_else(|| all.iter().rposition(|parts| parts.goes_on_with(&entry))) {
            Some(at) => all[at].add(entry),
            None => all.push(Parts(BTreeMap::from([(entry.byline.part, entry)]))),
        }
    }
    all.into_iter().filter_map(Parts::joined).collect()
}

fn entries_in(url: &str, body: &str) -> Vec<ShownEntry> {
    let body = printable(body);
    let markers = Marker::all_in(&body);
    if markers.is_empty() {
        return Vec::new();
    }
    let head: usize = body.split_inclusive('\n').take(1 + markers.len()).map(str::len).sum();
    let text = &body[head..];
    let blocks = Block::all_in(text);
    let groups = if markers.len() == 1 { vec![&blocks[..]] } else { split_entries(&blocks) };
    // After an edit that took out a title, any entry may be that of any marker.
    let is_paired = groups.len() == markers.len();
    let entry = |(index, blocks)| {
        let markers = if is_paired { &markers[index..=index] } else { &markers[..] };
        ShownEntry::new(url, markers, text, blocks)
    };
    groups.into_iter().enumerate().map(entry).collect()
}

/// The blocks of each entry, without the rules between the entries.
fn split_entries<'a>(mut blocks: &'a [Block<'a>]) -> Vec<&'a [Block<'a>]> {
    let mut groups = Vec::new();
    while let Some(next) =
        (1..blocks.len()).find(|&at| starts_entry(&blocks[at - 1], &blocks[at..]))
    {
        let ends_with_rule = blocks[next - 1].kind == BlockKind::Rule;
        groups.push(&blocks[..next - usize::from(ends_with_rule)]);
        blocks = &blocks[next..];
    }
    groups.push(blocks);
    groups
}

/// Either the rule before a title or the byline after it may be gone after an edit.
fn starts_entry(previous: &Block, blocks: &[Block]) -> bool {
    let mut kinds = blocks.iter().map(|block| &block.kind);
    match (&previous.kind, kinds.next(), kinds.next()) {
        (BlockKind::Title(_), ..) => false,
        (BlockKind::Rule, Some(BlockKind::Title(_) | BlockKind::LinkToPlan { .. }), _) => true,
        (_, Some(BlockKind::Title(_)), Some(BlockKind::Byline(_))) => true,
        _ => false,
    }
}

/// The parts of one entry, by their numbers. An entry that was not split has no number.
struct Parts(BTreeMap<Option<usize>, ShownEntry>);

impl Parts {
    fn shares_key_with(&self, other: &ShownEntry) -> bool {
        let is_sibling = |part: &ShownEntry| part.byline.part.is_some() && part.keys == other.keys;
        let starts_a_copy = other.byline.part == Some(1) && self.0.contains_key(&Some(1));
        other.byline.part.is_some() && !starts_a_copy && self.0.values().any(is_sibling)
    }

    fn goes_on_with(&self, other: &ShownEntry) -> bool {
        let last = self.0.values().next_back().filter(|last| last.is_incomplete);
        last.and_then(|last| last.byline.part?.checked_add(1))
            .is_some_and(|next| other.byline.part == Some(next))
    }

    fn add(&mut self, part: ShownEntry) {
        self.0.insert(part.byline.part, part);
    }

    fn joined(self) -> Option<ShownEntry> {
        let last_number = self.0.keys().next_back()?.unwrap_or(1);
        let has_gap = self.0.len() < last_number;
        let mut whole = self.0.into_values().reduce(ShownEntry::followed_by)?;
        whole.is_incomplete |= has_gap;
        Some(whole)
    }
}
