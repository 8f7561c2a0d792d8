//! What stands between a name and its value: a sign, a word, a tag or a field.

use super::names::Name;
use super::text::{
    BLANKS, QUOTES, Words, first_line, head, is_among, last_line, range_in, split_run, tail,
};
use super::{shape, value};

/// How firmly the syntax says that a literal value follows a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// Anything may follow, as in a sentence or a call.
    Loose,
    /// A value follows, or a type, an expression or a remark: `name: …`.
    Label,
    /// Even a plain word is the value: `NAME=…`.
    Literal,
}

/// Words that join a name to its value, in several languages.
pub static IS: Words = Words::new(
    "is was are be to as now still remains stays becomes equals ist lautet est es é è er är jest \
     je adalah là это 是 为 為 は 는 은",
);

/// Whether plain prose goes on after the name. That is the usual case, and must be quick.
pub fn is_in_a_sentence(name: &Name) -> bool {
    let after = name.after.strip_prefix('`').unwrap_or(name.after);
    let Some(rest) = after.strip_prefix(' ') else {
        return matches!(after.as_bytes(), [b'.' | b',' | b';' | b'/' | b')', ..]);
    };
    let (word, rest) = split_run(head(rest, 14), |c| c.is_ascii_lowercase());
    !word.is_empty()
        && matches!(rest.as_bytes(), [b' ' | b'\n', ..] | [b'.' | b',', b' ' | b'\n', ..])
        && !matches!(word, "or" | "value")
        && !starts_remark(word)
        && !name.is_flag()
        && !IS.has(word)
}

/// The link after a name, and the text from its value on.
pub fn read<'a>(name: &Name<'a>) -> Option<(Link, &'a str)> {
    let after = ["</b>", "</strong>"].iter().find_map(|tag| name.after.strip_prefix(tag));
    let (closers, rest) = split_run(after.unwrap_or(name.after), |c| is_among(c, "*`'\"]\\"));
    let is_quoted = closers.contains(['"', '\'']);
    if let Some(rest) = value_field(rest).or_else(|| variable_default(name)) {
        return Some((Link::Label, rest));
    }
    if let Some(rest) = element_text(name, is_quoted) {
        return Some((Link::Literal, rest));
    }
    if let Some(rest) = typed_text(rest) {
        return Some((Link::Label, rest));
    }
    let (gap, rest) = split_run(rest, |c| BLANKS.contains(&c) || is_quoted && c == ')');
    let rest = if gap.is_empty() { rest } else { past_remark(rest) };
    let past = |signs: &[&str]| signs.iter().find_map(|sign| rest.strip_prefix(sign));
    let string = |rest: &'a str| Some(rest.trim_start()).filter(|it| it.starts_with(['"', '\'']));
    let label_if = |is_firm| if is_firm { Link::Label } else { Link::Loose };

    if let Some(rest) = past(&["===", "==", "!=", "||", "??", "or "]) {
        Some((Link::Label, string(rest)?))
    } else if name.before.ends_with("${")
        && let Some(rest) = past(&[":-"])
    {
        Some((Link::Literal, rest))
    } else if let Some(rest) = past(&[":=", "=>", "?=", "="]) {
        after_equals(name, rest, gap.is_empty())
    } else if let Some(rest) = past(&[":", "："]).filter(|rest| !rest.starts_with([':', '/'])) {
        Some((Link::Label, after_colon(rest)))
    } else if is_quoted && let Some(rest) = past(&[","]) {
        let is_first_argument = name.before.trim_end_matches(QUOTES).ends_with('(');
        is_first_argument.then_some((label_if(name.is_upper_case()), string(rest)?))
    } else if gap.is_empty()
        && let Some(rest) = past(&["("])
    {
        let is_setter = name.text.contains("set") || name.text.contains("with");
        Some((label_if(is_setter), string(rest)?))
    } else if let Some(rest) = past(&["| ", "|`", "→", "->", "—", "– ", "- "]) {
        Some((Link::Loose, rest.trim_start_matches(BLANKS)))
    } else if !gap.ends_with(BLANKS) {
        None
    } else if let Some(rest) = past_is(rest) {
        Some((label_if(rest.starts_with(['"', '\'', '“'])), rest))
    } else {
        let is_keyword = name.is_upper_case() && rest.starts_with(['\'', '"']);
        let is_firm = closers.is_empty() && (name.is_flag() || is_keyword);
        (!rest.starts_with('-')).then_some((label_if(is_firm), rest))
    }
}

/// What a browser test types into a field, given what follows the field's name.
fn typed_text(rest: &str) -> Option<&str> {
    let call = rest.strip_prefix(").")?;
    ["fill(", "type(", "sendKeys(", "send_keys("].iter().find_map(|name| call.strip_prefix(name))
}

/// Steps over `(staging)` or `for the replica`, if a value is announced after it.
fn past_remark(rest: &str) -> &str {
    let line = first_line(head(rest, 48));
    let end = if line.starts_with('(') {
        line.find("):").map(|at| at + 1)
    } else if line.split_once(' ').is_some_and(|(word, _)| starts_remark(word)) {
        let (remark, more) = split_run(line, |c| c.is_alphanumeric() || is_among(c, " -_`"));
        let is = [" is ", " es ", " est ", " ist ", " é "].iter().find_map(|is| remark.find(is));
        is.map(|at| at + 1).or(more.starts_with(": ").then_some(remark.len()))
    } else {
        None
    };
    &rest[end.unwrap_or(0)..]
}

fn starts_remark(word: &str) -> bool {
    matches!(word, "for" | "of" | "de" | "del" | "du" | "des" | "da" | "para" | "pour")
}

fn past_is(rest: &str) -> Option<&str> {
    let (word, more) = split_run(head(rest, 10), char::is_alphabetic);
    let is_link = more.starts_with([' ', ':']) && IS.has(word);
    is_link.then(|| rest[word.len()..].trim_start_matches([' ', ':']))
}

fn after_equals<'a>(name: &Name, rest: &'a str, is_tight: bool) -> Option<(Link, &'a str)> {
    let is_tight = is_tight && !rest.starts_with(BLANKS);
    // In "search for `password=` and …", the quote closes something.
    let is_closer = |quote| {
        rest.starts_with(quote) && last_line(tail(name.before, 200)).matches(quote).count() % 2 == 1
    };
    if is_tight
        && QUOTES.into_iter().any(is_closer)
        && !rest[1..].starts_with(char::is_alphanumeric)
    {
        return None;
    }
    let is_property = name.text.contains('.') && !name.text.starts_with("self.");
    let is_setting = name.is_upper_case()
        || name.is_flag()
        || is_property
        || name.before.ends_with([';', '?', '&']);
    let link = if is_tight && is_setting { Link::Literal } else { Link::Label };
    Some((link, rest.trim_start_matches(BLANKS)))
}

/// Steps over the end of a bold label, a type, or the line break before a YAML block.
fn after_colon(rest: &str) -> &str {
    let rest = rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches(BLANKS);
    let line = first_line(head(rest, 48));
    if let Some((annotation, _)) = line.split_once(" = ")
        && !annotation.trim_start_matches("&'static ").contains([' ', ',', '"', '`'])
        && !shape::is_strong_password(annotation)
    {
        return &rest[annotation.len() + " = ".len()..];
    }
    match line.trim_end() {
        "|" | "|-" | ">" | ">-" => rest[line.len()..].trim_start(),
        _ => rest,
    }
}

/// The text of an XML element that has the name, as its own or in an attribute.
fn element_text<'a>(name: &Name<'a>, is_attribute: bool) -> Option<&'a str> {
    let tag = tail(name.before, 16).trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ':');
    let is_in_tag = tag.ends_with('<') || is_attribute && name.before.ends_with("=\"");
    if !is_in_tag {
        return None;
    }
    let (attributes, rest) = head(name.after, 2 * value::LIMIT).split_once('>')?;
    let has_text =
        !attributes.contains(['<', '/']) && !attributes.contains("value") && rest.contains("</");
    has_text.then(|| name.after[attributes.len() + 1..].trim_start())
}

/// The value in `name: X, value: …`, `key="X" value="…"` or `<key>X</key><string>…`.
fn value_field(rest: &str) -> Option<&str> {
    const FIELDS: [&str; 6] =
        ["value", "Value", "ParameterValue", "android:value", "default", "string"];
    let rest = ["</key>", "</name>"].iter().find_map(|tag| rest.strip_prefix(tag)).unwrap_or(rest);
    let gap = split_run(head(rest, 80), |c| c.is_ascii_whitespace() || is_among(c, ",:{\"<-+")).0;
    let field = FIELDS.iter().find_map(|field| rest[gap.len()..].strip_prefix(field))?;
    let value = field.trim_start_matches(['"', ' ']).strip_prefix([':', '=', '>']);
    Some(value.or(gap.ends_with("--").then_some(field))?.trim_start_matches(BLANKS))
}

/// The default of a Terraform variable.
fn variable_default<'a>(name: &Name<'a>) -> Option<&'a str> {
    let block = name.before.ends_with("variable \"").then(|| head(name.after, 300))?;
    let (_, default) = block.split('}').next()?.split_once(" default ")?;
    Some(name.after[range_in(name.after, default).start..].trim_start_matches([' ', '=']))
}
