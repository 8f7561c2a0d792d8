//! Knows a plan's file again after a formatter, a redaction, `edit` or `clear`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::plan_files::unticked;
use super::words::split;

const WORDS_PER_PHRASE: usize = 3;
const SAMPLE_SIZE: usize = 32;
/// Fewer phrases than this can be the same by chance.
const MIN_PHRASES: usize = 4;

/// The lowest hashes of a text's phrases, in rising order. They are a fair sample of them all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(Vec<u32>);

/// How two texts compare within a sample's range of hashes.
struct Overlap {
    shared: usize,
    old: usize,
    new: usize,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self(phrases(text).into_iter().take(SAMPLE_SIZE).collect())
    }

    /// Whether one of the two texts has most of the other.
    pub fn overlaps(&self, text: &str) -> bool {
        let Overlap { shared, old, new } = self.compare(text);
        2 * shared > new.max(MIN_PHRASES).min(old)
    }

    /// Whether each of the two texts has over three quarters of the other.
    pub fn is_near_copy(&self, text: &str) -> bool {
        let Overlap { shared, old, new } = self.compare(text);
        4 * shared > 3 * new.max(old)
    }

    fn compare(&self, text: &str) -> Overlap {
        let highest = self.0.get(SAMPLE_SIZE - 1).copied().unwrap_or(u32::MAX);
        let phrases = phrases(text);
        Overlap {
            shared: self.0.iter().filter(|hash| phrases.contains(hash)).count(),
            old: self.0.len(),
            new: phrases.range(..=highest).count(),
        }
    }
}

/// Markup, line breaks and the numbers of steps make no difference.
fn phrases(text: &str) -> BTreeSet<u32> {
    let text = unticked(text).to_lowercase();
    let words: Vec<_> = split(&text).filter(|word| word.contains(char::is_alphabetic)).collect();
    words.windows(words.len().clamp(1, WORDS_PER_PHRASE)).map(hash).collect()
}

/// FNV-1a. The hashes are stored, so the recipe must not change.
fn hash(words: &[&str]) -> u32 {
    let bytes = words.iter().flat_map(|word| word.bytes().chain([b' ']));
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(subject: &str, count: usize) -> String {
        let step = |n| format!("* Move {subject}{n} behind the new {subject}{n} module.\n");
        (0..count).map(step).collect()
    }

    #[test]
    fn a_formatted_text_is_a_copy_and_a_longer_or_shorter_one_only_overlaps() {
        let fingerprint = Fingerprint::of(&steps("cache", 60));
        let formatted = steps("cache", 60).replace('*', "1. [x]").replace(" new ", "\n   _new_ ");
        assert!(fingerprint.is_near_copy(&formatted));
        for text in [steps("cache", 200), steps("cache", 20)] {
            assert!(fingerprint.overlaps(&text) && !fingerprint.is_near_copy(&text));
        }
    }

    #[test]
    fn another_text_or_none_does_not_overlap() {
        for text in [&*steps("audit", 60), "Behind the new one.", ""] {
            assert!(!Fingerprint::of(&steps("cache", 60)).overlaps(text), "{text}");
            assert!(!Fingerprint::default().overlaps(text), "{text}");
        }
    }
}
