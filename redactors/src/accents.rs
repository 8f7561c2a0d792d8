//! An accented letter is one character, or a letter and a mark as in macOS's file names.
//! The two look alike, so a secret that was saved one way must be found written the other.

use unicode_normalization::UnicodeNormalization;

/// The text as it is, and with its accents written in each way.
pub fn in_each_form(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned()];
    if !text.is_ascii() {
        forms.extend([text.nfc().collect(), text.nfd().collect()]);
        forms.sort();
        forms.dedup();
    }
    forms
}
