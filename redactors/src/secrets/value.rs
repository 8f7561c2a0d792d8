//! Where a value ends. Leaving half of a password behind is a leak too, so a sign ends a value
//! only if what follows reads as syntax.

use super::text::{Words, first_line, head, is_among, range_in, split_run, words};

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
        let item = text.strip_prefix(['[', '(']).and_then(quoted);
        item.or_else(|| quoted(text)).unwrap_or_else(|| {
            let text = text.trim_start_matches(['"', '\'', '`']);
            let value = bare(text);
            Self { text: value, quote: None, rest: &text[value.len()..] }
        })
    }

    /// Whether it goes on past what was read.
    pub fn is_overlong(&self) -> bool {
        is_overlong(self.text)
    }

    /// Whether it is in a programming language's quotes, rather than in Markdown's.
    pub fn is_string(&self) -> bool {
        self.quote.is_some_and(|quote| !matches!(quote, '`' | '*' | '_'))
    }
}

const PAIRS: &[(&str, &str)] = &[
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
    ("_", "_"),
    ("“", "”"),
    ("‘", "’"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
    ("<code>", "</code>"),
    ("<![CDATA[", "]]>"),
];

fn quoted(text: &str) -> Option<Value<'_>> {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        // A string's prefix, as in `b"…"`, `N'…'` and `r#"…"#`.
        let string = text.strip_prefix(['b', 'r', 'u', 'f', 'N'])?;
        let string = string.strip_prefix('#').unwrap_or(string);
        return string.starts_with(['"', '\'']).then(|| quoted(string))?;
    }
    let (open, close) = PAIRS.iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..];
    let line = first_line(head(inside, LIMIT));
    let mut ends = line.match_indices(close).map(|(at, _)| at);
    let end = ends.find(|&at| closes(&line[..at], close, &line[at + close.len()..]))?;
    let (quote, rest) = (open.chars().last(), &inside[end + close.len()..]);
    let value = Value { text: line[..end].trim(), quote, rest };
    // Markdown's quotes may hold a language's.
    let inner = quoted(value.text).filter(|inner| !value.is_string() && inner.rest.is_empty());
    Some(inner.map_or(value, |inner| Value { rest, ..inner }))
}

/// Whether a quote ends a value, rather than being a part of it.
fn closes(before: &str, quote: &str, after: &str) -> bool {
    if quote == "_" {
        return !before.contains(' ') && (after.is_empty() || after.starts_with([' ', '.', ',']));
    }
    let is_escaped = before.ends_with('\\') && !before.ends_with(r"\\") && after.contains(quote);
    let is_doubled =
        !before.is_empty() && after.strip_prefix(quote).is_some_and(|it| it.contains(quote));
    !is_escaped && !is_doubled && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Whether a character can be part of a value without quotes. The scripts that are written
/// without spaces cannot, nor can typographic signs.
pub fn fits(c: char) -> bool {
    matches!(c, '!'..='~' | 'À'..'\u{530}' | '§' | '£' | '€')
}

/// The value without quotes at the start of a text.
pub fn bare(text: &str) -> &str {
    let word = split_run(head(text, LIMIT), fits).0;
    let end = word.bytes().enumerate().position(|(at, b)| is_syntax(b, text, at + 1));
    let mut word = &word[..end.unwrap_or(word.len())];
    loop {
        let trailing = match word.as_bytes() {
            [.., b'.' | b',' | b';' | b':' | b'"' | b'\'' | b'`' | b'\\' | b'|'] => 1,
            [.., b')'] if !word.contains('(') => 1,
            [.., b']'] if !word.contains('[') => 1,
            [.., b'}'] if !word.contains('{') => 1,
            [.., b'/', b'>'] | [.., b'~', b'~'] => 2,
            [.., b'>'] if !word.contains('<') => 1,
            [.., last, b'*', b'*'] if *last != b'*' => 2,
            _ => return word,
        };
        word = &word[..word.len() - trailing];
    }
}

/// Whether a sign ends a value, given where the text goes on after it.
fn is_syntax(sign: u8, text: &str, next: usize) -> bool {
    let after = || &text[next..];
    match sign {
        b'&' => starts_with_setting(after()) || after().starts_with("& "),
        b';' => starts_with_setting(after()),
        b',' => starts_with_setting(after()) || after().starts_with(['"', '\'']),
        b'"' | b'\'' | b'`' => after().starts_with([',', ')', ']', '}', '>', '/', '|']),
        b'<' => {
            after().starts_with("br")
                || after().strip_prefix('/').is_some_and(|tag| head(tag, 40).contains('>'))
        }
        b'\\' => {
            after().starts_with('"') || after().strip_prefix('n').is_some_and(starts_with_setting)
        }
        b']' => after().starts_with("(http"),
        _ => false,
    }
}

/// Whether the next `name=` of a query or a connection string starts here.
fn starts_with_setting(text: &str) -> bool {
    let text = text.strip_prefix("amp;").unwrap_or(text);
    let (name, rest) =
        split_run(head(text, 40), |c| c.is_ascii_alphabetic() || is_among(c, "_-. "));
    rest.starts_with('=')
        && name.len() >= if name.starts_with(char::is_uppercase) { 3 } else { 1 }
        && !super::randomness::is_jumbled(name)
}

/// A little may have been trimmed from the end of what was read.
fn is_overlong(value: &str) -> bool {
    value.len() >= LIMIT - 8
}

/// Gives a hit the rest of its value, if that was too long to read.
pub fn to_its_end<'a>(text: &'a str, hit: &'a str) -> &'a str {
    if !is_overlong(hit) {
        return hit;
    }
    let range = range_in(text, hit);
    let more = split_run(&text[range.end..], |c| fits(c) && !is_among(c, "\"'`<>()[]{},;&|\\")).0;
    &text[range.start..range.end + more.trim_end_matches('.').len()]
}

/// Steps into a call that only converts a string, such as `Some("…")` or `[]byte("…")`.
pub fn past_conversion(text: &str) -> &str {
    static CONVERTING: Words = Words::new(
        "byte bytes buffer string str secret secure some from new of fromhex encoding utf ascii get",
    );
    let (call, rest) =
        split_run(head(text, 32), |c| c.is_ascii_alphabetic() || is_among(c, "[]:.8"));
    let converts = (rest.starts_with("(\"") || rest.starts_with("('"))
        && words(call).all(|word| CONVERTING.has(word));
    // `secret("name")` and `get("name")` look one up.
    let looks_up = || call.eq_ignore_ascii_case("secret") || call.ends_with("get");
    if converts && !looks_up() { &text[call.len() + 1..] } else { text }
}
