//! Where a value ends. Leaving half of a password behind is a leak too, so a sign ends a value
//! only if what follows reads as syntax.

use super::text::{first_line, head, range_in, split_run};

/// How much of a value is read to judge it.
pub const LIMIT: usize = 256;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub text: &'a str,
    /// The quote around it.
    pub quote: Option<char>,
    /// What follows it, and its quote.
    pub rest: &'a str,
}

impl<'a> Value<'a> {
    /// The value at the start of a text, in quotes or not.
    pub fn read(text: &'a str) -> Self {
        quoted(text).unwrap_or_else(|| {
            let text = text.trim_start_matches(['"', '\'', '`']);
            let value = bare(text);
            Self { text: value, quote: None, rest: &text[value.len()..] }
        })
    }

    /// Whether it is in a programming language's quotes, rather than in Markdown's.
    pub fn is_string(&self) -> bool {
        self.quote.is_some_and(|quote| !matches!(quote, '`' | '*'))
    }
}

const PAIRS: [(&str, &str); 16] = [
    ("\"\"\"", "\"\"\""),
    ("\\\\\\\"", "\\\\\\\""),
    ("\\\"", "\\\""),
    ("\\'", "\\'"),
    ("&quot;", "&quot;"),
    ("\"", "\""),
    ("'", "'"),
    ("``", "``"),
    ("`", "`"),
    ("**", "**"),
    ("“", "”"),
    ("‘", "’"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
    ("<![CDATA[", "]]>"),
];

fn quoted(text: &str) -> Option<Value<'_>> {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        // A string's prefix, as in `b"…"`, `N'…'` and `r#"…"#`.
        let string = text.strip_prefix(['b', 'r', 'u', 'f', 'N'])?.trim_start_matches('#');
        return string.starts_with(['"', '\'']).then(|| quoted(string))?;
    }
    let (open, close) = PAIRS.iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..];
    let line = first_line(head(inside, LIMIT));
    let closes = |&(at, _): &(usize, &str)| {
        let (before, after) = (&line[..at], &line[at + close.len()..]);
        let is_escaped =
            before.ends_with('\\') && !before.ends_with("\\\\") && after.contains(close);
        let is_doubled = at > 0 && after.starts_with(close) && after[close.len()..].contains(close);
        !is_escaped && !is_doubled && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    let (end, _) = line.match_indices(close).find(closes)?;
    let value = Value {
        text: line[..end].trim(),
        quote: open.chars().last(),
        rest: &inside[end + close.len()..],
    };
    // Markdown's quotes may hold a language's.
    let inner = quoted(value.text).filter(|inner| !value.is_string() && inner.rest.is_empty());
    Some(inner.map_or(value, |inner| Value { rest: value.rest, ..inner }))
}

/// Whether a character can be part of a value without quotes. The scripts that are written
/// without spaces cannot, nor can typographic signs.
pub fn fits(c: char) -> bool {
    c.is_ascii_graphic() || ('À'..'\u{530}').contains(&c) || "§£€".contains(c)
}

/// The value without quotes at the start of a text.
pub fn bare(text: &str) -> &str {
    let word = split_run(head(text, LIMIT), fits).0;
    let end = word
        .bytes()
        .enumerate()
        .position(|(at, b)| b.is_ascii_punctuation() && is_syntax(b, &text[at + 1..]));
    let mut word = &word[..end.unwrap_or(word.len())];
    loop {
        let shorter = word.trim_end_matches(['.', ',', ';', ':', '"', '\'', '`', '\\', '|']);
        let unopened = [('(', ")"), ('[', "]"), ('{', "}"), ('<', ">"), ('<', "/>")]
            .iter()
            .filter(|(open, _)| !shorter.contains(*open));
        let shorter = unopened.fold(shorter, |word, (_, close)| word.trim_end_matches(close));
        let shorter =
            shorter.strip_suffix("**").filter(|rest| !rest.ends_with('*')).unwrap_or(shorter);
        if shorter.len() == word.len() {
            return word;
        }
        word = shorter;
    }
}

fn is_syntax(sign: u8, after: &str) -> bool {
    match sign {
        b'&' | b';' | b',' => {
            starts_with_setting(after)
                || sign == b',' && after.starts_with(['"', '\''])
                || after.starts_with("& ")
        }
        b'"' | b'\'' | b'`' => after.starts_with([',', ')', ']', '}', '>', '/', '|']),
        b'<' => after.starts_with('/') || after.starts_with("br"),
        b'\\' => after.starts_with('"') || after.strip_prefix('n').is_some_and(starts_with_setting),
        b']' => after.starts_with("(http"),
        _ => false,
    }
}

/// Whether the next `name=` of a query or a connection string starts here.
fn starts_with_setting(text: &str) -> bool {
    let text = text.strip_prefix("amp;").unwrap_or(text);
    let (name, rest) = split_run(head(text, 40), |c| c.is_ascii_alphabetic() || "_-. ".contains(c));
    rest.starts_with('=') && !name.is_empty() && !super::shape::is_jumbled(name)
}

/// Gives a hit the rest of its value, if that was too long to read.
pub fn to_its_end<'a>(text: &'a str, hit: &'a str) -> &'a str {
    if hit.len() < LIMIT - 8 {
        return hit;
    }
    let range = range_in(text, hit);
    let more = split_run(&text[range.end..], |c| fits(c) && !"\"'`<>()[]{},;&|\\".contains(c)).0;
    &text[range.start..range.end + more.trim_end_matches('.').len()]
}
