//! The prefilter: finds hundreds of fixed strings in one scan, ignoring ASCII case.
//!
//! An Aho-Corasick automaton would do, but takes longer to build than a plan takes to redact.

use std::ops::Range;

const SLOTS: usize = 1 << 13;

/// Needles, filed under a hash of their first three bytes.
pub struct Needles<T> {
    /// For each hash, a bit for each fourth byte that a needle has. Most text stops here.
    fourths: Box<[u32; SLOTS]>,
    /// For each hash, the number of its newest entry. Entries count from 1.
    newest: Box<[u16; SLOTS]>,
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    needle: &'static str,
    tag: T,
    older: u16,
}

impl<T: Copy> Needles<T> {
    /// A needle of two bytes is found only before a space or a sign.
    pub fn new(needles: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut fourths = Box::new([0; SLOTS]);
        let mut newest = Box::new([0; SLOTS]);
        let mut entries = Vec::new();
        for (needle, tag) in needles {
            let bytes = needle.as_bytes();
            for &third in bytes.get(2..3).unwrap_or(b" :=\"'`*_") {
                let slot = slot([bytes[0], bytes[1], third, 0]);
                entries.push(Entry { needle, tag, older: newest[slot] });
                newest[slot] = entries.len() as u16;
                fourths[slot] |= bytes.get(3).map_or(u32::MAX, |&fourth| bit(fourth));
            }
        }
        Self { fourths, newest, entries }
    }

    /// Reports every occurrence, in the order of their starts.
    pub fn find(&self, text: &str, mut found: impl FnMut(Range<usize>, T)) {
        let bytes = text.as_bytes();
        let mut start = 0;
        while let Some(skipped) = self.skip(&bytes[start..]) {
            start += skipped;
            self.confirm(bytes, start, &mut found);
            start += 1;
        }
        self.confirm(bytes, bytes.len().saturating_sub(3), &mut found);
    }

    /// The hot loop: how far it is to where a needle may start.
    #[inline(never)]
    fn skip(&self, bytes: &[u8]) -> Option<usize> {
        let fourths = &*self.fourths;
        bytes.array_windows().position(|&four| fourths[slot(four)] & bit(four[3]) != 0)
    }

    fn confirm(&self, bytes: &[u8], start: usize, found: &mut impl FnMut(Range<usize>, T)) {
        let Some(&[a, b, c]) = bytes[start..].first_chunk() else { return };
        let mut number = self.newest[slot([a, b, c, 0])];
        while let Some(entry) = self.entries.get(usize::from(number).wrapping_sub(1)) {
            let range = start..start + entry.needle.len();
            if bytes.get(range.clone()).is_some_and(|it| matches(it, entry.needle.as_bytes())) {
                found(range, entry.tag);
            }
            number = entry.older;
        }
    }
}

/// The starts are known to be alike, so the last byte rules most texts out.
fn matches(text: &[u8], needle: &[u8]) -> bool {
    let last = |bytes: &[u8]| bytes.last().map(|byte| byte | 0x20);
    last(text) == last(needle) && text.eq_ignore_ascii_case(needle)
}

/// Hashes the first three of four bytes, without the bit that tells the cases apart.
fn slot(bytes: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (folded.wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize
}

fn bit(byte: u8) -> u32 {
    1 << (byte % 32)
}
