//! The prefilter: finds hundreds of fixed strings in one scan, ignoring ASCII case.
//!
//! An Aho-Corasick automaton would do, but takes longer to build than a plan takes to redact.

use std::ops::Range;

const SLOT_BITS: u32 = 14;

/// Needles, filed under a hash of their first three bytes.
pub struct Needles<T> {
    /// For each hash, the number of its first entry. Entries count from 1.
    slots: Box<[u16; 1 << SLOT_BITS]>,
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    needle: &'static str,
    tag: T,
    next: u16,
}

impl<T: Copy> Needles<T> {
    /// A needle of two bytes is found only before a space or a sign.
    pub fn new(needles: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut this = Self { slots: Box::new([0; _]), entries: Vec::new() };
        for (needle, tag) in needles {
            let bytes = needle.as_bytes();
            for &third in bytes.get(2..3).unwrap_or(b" :=\"'`*_") {
                let slot = &mut this.slots[slot([bytes[0], bytes[1], third, 0])];
                this.entries.push(Entry { needle, tag, next: *slot });
                *slot = this.entries.len() as u16;
            }
        }
        this
    }

    /// Reports every occurrence, in the order of their starts.
    pub fn find(&self, text: &str, mut found: impl FnMut(Range<usize>, T)) {
        let bytes = text.as_bytes();
        let mut confirm = |start: usize, mut number: u16| {
            while let Some(entry) = self.entries.get(usize::from(number).wrapping_sub(1)) {
                let range = start..start + entry.needle.len();
                let there = bytes.get(range.clone()).unwrap_or_default();
                if there.eq_ignore_ascii_case(entry.needle.as_bytes()) {
                    found(range, entry.tag);
                }
                number = entry.next;
            }
        };
        for (start, &window) in bytes.array_windows().enumerate() {
            let number = self.slots[slot(window)];
            if number != 0 {
                confirm(start, number);
            }
        }
        if let Some(&[a, b, c]) = bytes.last_chunk() {
            confirm(bytes.len() - 3, self.slots[slot([a, b, c, 0])]);
        }
    }
}

/// Hashes the first three of four bytes, without the bit that tells the cases apart.
fn slot(bytes: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (folded.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}
