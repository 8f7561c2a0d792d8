//! Whether the user wants a session's plans kept back.

/// Whether the text has `#private` as a word of its own, in any letter case. The end of a link and
/// `this.#private` do not count.
pub fn is_marked_private(text: &str) -> bool {
    const WORD: &str = "private";
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices('#').any(|(at, _)| {
        let Some((word, after)) = text[at + 1..].split_at_checked(WORD.len()) else { return false };
        let after_hyphen = after.strip_prefix('-').unwrap_or(after);
        if !word.eq_ignore_ascii_case(WORD) || after_hyphen.starts_with(is_in_name) {
            return false;
        }
        let before = text[..at].rsplit(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
        let ends_a_link = before.contains("://") && !before.ends_with([')', '>', ',']);
        !(before.ends_with(is_in_name) || before.ends_with("this.") || ends_a_link)
    })
}
