//! The fields that some agents write before a plan's text.
//!
//! Models often write YAML that no parser accepts, such as `title: feat: add a cache`. So the
//! block is known by its shape, and only single fields are read from it.

use super::Redacted;

/// A plan that opens with a block of fields, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrontMatter<'a> {
    /// `yaml` or `toml`.
    pub language: &'static str,
    /// The lines between the two delimiters.
    pub fields: &'a str,
    /// All that follows the closing delimiter's line.
    pub body: &'a str,
}

impl Redacted {
    /// The block of fields at the start, between `---` or `+++` lines.
    pub fn front_matter(&self) -> Option<FrontMatter<'_>> {
        FrontMatter::of(self)
    }
}

impl<'a> FrontMatter<'a> {
    pub(crate) fn of(plan: &'a str) -> Option<Self> {
        let (opening, rest) = plan.trim_start_matches('\u{feff}').trim_start().split_once('\n')?;
        let (language, closings) = match opening.trim_end() {
            "---" => ("yaml", &["---", "..."][..]),
            "+++" => ("toml", &["+++"][..]),
            _ => return None,
        };
        let mut end = 0;
        let mut has_key = false;
        for line in rest.split_inclusive('\n') {
            if closings.contains(&line.trim_end()) {
                let (fields, body) = (&rest[..end], &rest[end + line.len()..]);
                return has_key.then_some(FrontMatter { language, fields, body });
            }
            // Before the first key, a heading with a blank line after it is Markdown under a rule.
            let is_markdown = !has_key && end > 0 && line.trim().is_empty();
            let is_key = key_and_value(line).is_some();
            let continues = line.starts_with([' ', '\t', '\r', '\n', '#', '-', '[', ']', '}']);
            if is_markdown || !(is_key || continues) {
                return None;
            }
            has_key |= is_key;
            end += line.len();
        }
        None
    }

    /// A top-level field's text on one line, without its quotes.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        let mut lines = self.fields.lines();
        let mut pairs = lines.by_ref().filter_map(key_and_value);
        let (_, value) = pairs.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        let opens_block = value.len() <= 2 && value.starts_with(['>', '|']);
        let mut pieces = if opens_block { Vec::new() } else { vec![value] };
        pieces.extend(lines.take_while(|line| line.starts_with([' ', '\t'])).map(str::trim));
        let text = unquoted(pieces.join(" ").trim());
        text.contains(char::is_alphanumeric).then_some(text)
    }
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '='])?;
    let is_in_key = |c: char| c.is_alphanumeric() || " _-.\"'$".contains(c);
    let is_key = key.chars().all(is_in_key) && !key.is_empty() && !key.starts_with([' ', '-']);
    is_key.then(|| (key.trim_matches([' ', '"', '\'']), value.trim()))
}

fn unquoted(value: &str) -> String {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('"'), inside('\'')) {
        (Some(text), _) => text.replace("\\\"", "\""),
        (_, Some(text)) => text.replace("''", "'"),
        _ => value.to_owned(),
    }
}
