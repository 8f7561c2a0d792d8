//! Recovery codes, which come as a list under one name.

use super::text::{head, is_among};
use super::vocabulary::is_mostly_jargon;
use super::{randomness, shape};

/// Case is ignored only in ASCII, so other names go without their first letter.
#[rustfmt::skip]
pub const NEEDLES: [&str; 23] = [
    "recovery code", "recovery_code", "recovery-code", "recoverycode", "backup code", "backup_code",
    "backup-code", "backupcode", "scratch code", "2fa code", "mfa code", "emergency code", "one-time codes",
    "mfa backup", "2fa backup",
    "wiederherstellungscode", "de recuperaci", "de recuperaç", "de secours", "de récupération",
    "езервные коды", "恢复码", "リカバリーコード",
];

/// How many other words may stand before the first code, and between two codes.
const LEAD_IN: usize = 10;
const BETWEEN: usize = 2;

/// The codes that follow one of the [`NEEDLES`].
pub fn codes(after: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || is_among(c, "-_/#");
    let words = head(after, 1024).split(|c| !in_word(c));
    let mut words = words.filter(|word| word.len() > 2).peekable();
    let mut codes = Vec::new();
    let mut patience = LEAD_IN;
    while let Some(word) = words.next() {
        if is_code(word) {
            codes.push(word);
            patience = BETWEEN;
        } else if let Some(half) = words.next_if(|next| is_half(word) && is_half(next)) {
            codes.extend([word, half]);
            patience = BETWEEN;
        } else if patience == 0 || ["commit", "issue", "ticket", "migration"].contains(&word) {
            break;
        } else {
            patience -= 1;
        }
    }
    codes
}

/// Digits, or letters and digits at random, perhaps in groups of one length.
fn is_code(word: &str) -> bool {
    let first = word.split('-').next().unwrap_or_default();
    let is_even = word.split('-').all(|group| group.len() == first.len());
    let is_number = word.bytes().all(|b| b.is_ascii_digit());
    let is_drawn =
        shape::has_digit(word) && !shape::has_both_cases(word) || randomness::is_jumbled(word);
    let shortest = if is_number { 6 } else { 8 };
    let is_sample = randomness::is_counting(&word.replace('-', ""))
        || word.to_ascii_lowercase().starts_with("abcd")
        || word.ends_with("000");
    let is_date = is_number && word.len() == 8 && word.starts_with("202");
    (shortest..=64).contains(&word.len())
        && first.len() >= 4
        && first.bytes().all(|b| b.is_ascii_alphanumeric())
        && is_even
        && is_drawn
        && !is_sample
        && !is_date
        && !word.contains("XXXX")
        && !is_mostly_jargon(word)
}

/// One half of `4821 9930`.
fn is_half(word: &str) -> bool {
    matches!(word.len(), 4 | 5) && word.bytes().all(|b| b.is_ascii_digit()) && word != "1234"
}
