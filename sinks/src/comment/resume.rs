//! A place in a text that can be found again after new rules have redacted parts of it.

use std::fmt;

/// How many bytes before the place are hashed. The wide window tells similar passages apart,
/// and the narrow one survives a change close by.
const WINDOWS: [usize; 2] = [512, 32];
const BASE: u64 = 0x0100_0000_01b3;

/// Where a part ended. It stands in the part's marker, so it hashes only text that was posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ResumePoint {
    line: usize,
    column: usize,
    /// How many lines the whole text had.
    lines: usize,
    hashes: [u64; 2],
}

impl ResumePoint {
    pub fn new(text: &str, at: usize) -> Self {
        let before = &text[..at];
        let hash = |window: usize| hashes(&before.as_bytes()[at.saturating_sub(window)..], window);
        Self {
            line: before.matches('\n').count(),
            column: at - before.rfind('\n').map_or(0, |end| end + 1),
            lines: text.matches('\n').count(),
            hashes: WINDOWS.map(|window| hash(window).last().unwrap_or(0)),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let numbers: Option<Vec<_>> =
            text.split('.').map(|number| u64::from_str_radix(number, 16).ok()).collect();
        let &[line, column, lines, wide, narrow] = numbers?.as_slice() else { return None };
        Some(Self {
            line: line.try_into().ok()?,
            column: column.try_into().ok()?,
            lines: lines.try_into().ok()?,
            hashes: [wide, narrow],
        })
    }

    pub fn is_mid_line(&self) -> bool {
        self.column > 0
    }

    /// The offset in `text`. In doubt it errs towards the start: a repeat is better than a gap.
    pub fn find(&self, text: &str) -> usize {
        let line_start = |line| text.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
        let lines = text.matches('\n').count();
        if self.column == 0 && (self.line == 0 || self.lines == lines) {
            return line_start(self.line);
        }
        // Redaction may have changed the number of lines before the place, or after it.
        let moved = self.line.saturating_add(lines).saturating_sub(self.lines);
        let first = line_start(self.line.min(moved));
        let last = line_start(self.line.max(moved).saturating_add(1));
        // Where passages repeat, take the one nearest to the earlier guess, so as to skip no text.
        let expected = first.saturating_add(self.column);
        let nearest = |(window, wanted)| {
            let ends = (1..).zip(hashes(text.as_bytes(), window));
            ends.filter(|&(at, hash)| hash == wanted && (first..=last).contains(&at))
                .map(|(at, _)| text.floor_char_boundary(at))
                .min_by_key(|at| at.abs_diff(expected))
        };
        // Many lines end alike, so the narrow window serves only within a line.
        let windows = if self.column == 0 { &WINDOWS[..1] } else { &WINDOWS[..] };
        windows.iter().copied().zip(self.hashes).find_map(nearest).unwrap_or(first)
    }
}

impl fmt::Display for ResumePoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, lines, hashes: [wide, narrow] } = self;
        write!(f, "{line:x}.{column:x}.{lines:x}.{wide:x}.{narrow:x}")
    }
}

/// For each byte, a rolling hash of the `window` bytes that end with it.
fn hashes(bytes: &[u8], window: usize) -> impl Iterator<Item = u64> {
    let weight = BASE.wrapping_pow(window as u32);
    bytes.iter().enumerate().scan(0u64, move |hash, (at, &byte)| {
        let gone = at.checked_sub(window).map_or(0, |start| u64::from(bytes[start]));
        *hash = hash.wrapping_mul(BASE).wrapping_add(byte.into());
        *hash = hash.wrapping_sub(gone.wrapping_mul(weight));
        Some(*hash)
    })
}
