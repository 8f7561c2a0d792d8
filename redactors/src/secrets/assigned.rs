//! A secret's name and then its value, in any syntax: `name=value`, `"name": "value"`,
//! `--name value`, `<name>value</name>`, `setName("value")`, `the name is value`.

use super::names::{Kind, Name};
use super::text::{BLANKS, QUOTES, Words, first_line, head, last_line, range_in, split_run, tail};
use super::value::{self, Value};
use super::{Hit, blocks, shape};

/// How firmly the syntax says that a literal value follows.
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

static SCHEMES: Words =
    Words::new("bearer basic token bot apikey api-key key oauth ssws splunk negotiate ntlm");

pub fn find<'a>(name: &Name<'a>) -> Option<Hit<'a>> {
    let (link, rest) = link(name)?;
    let mut value = Value::read(rest);
    // Most names are followed by a plain word of a sentence.
    let is_plain = value.quote.is_none() && value.text.bytes().all(|b| b.is_ascii_lowercase());
    if value.text.is_empty()
        || is_plain
            && link == Link::Loose
            && value.text.len() < 16
            && !name.text.ends_with(['e', 'c', 's', 'd'])
    {
        return None;
    }
    let mut kind = name.kind()?;
    let start = &name.after[range_in(name.after, value.text).start..];
    if let Some((scheme, credentials)) = head(start, 12).split_once(' ')
        && SCHEMES.has(scheme)
        && kind <= Kind::Token
    {
        value = Value::read(&start[range_in(start, credentials).start..]);
        kind = Kind::Token;
    }
    let phrase = (kind == Kind::Phrase && value.quote.is_none()).then(|| phrase(start)).flatten();
    let secret = phrase.or_else(|| is_secret(kind, link, value).then_some(value.text))?;
    Some((blocks::with_wrapped_lines(name.after, secret), kind.rule()))
}

/// Reads what stands between a name and its value.
fn link<'a>(name: &Name<'a>) -> Option<(Link, &'a str)> {
    let (closers, rest) = split_run(name.after, |c| "*`'\"]\\".contains(c));
    let is_quoted = closers.contains(['"', '\'']);
    if let Some(rest) = value_field(rest) {
        return Some((Link::Label, rest));
    }
    let (gap, rest) = split_run(rest, |c| BLANKS.contains(&c) || is_quoted && c == ')');
    let past = |signs: &[&str]| signs.iter().find_map(|sign| rest.strip_prefix(sign));
    let string =
        |rest: &'a str| Some(rest.trim_start()).filter(|rest| rest.starts_with(['"', '\'']));

    if let Some(rest) = past(&["===", "==", "!=", "||", "??", "or "]) {
        Some((Link::Label, string(rest)?))
    } else if let Some(rest) = past(&[":-"]).filter(|_| name.before.ends_with("${")) {
        Some((Link::Literal, rest))
    } else if let Some(rest) = past(&[":=", "=>", "?=", "="]) {
        let is_tight = gap.is_empty() && !rest.starts_with(BLANKS);
        let is_setting = name.is_upper_case()
            || name.is_flag()
            || name.text.contains('.') && !name.text.starts_with("self.")
            || name.before.ends_with([';', '?', '&']);
        let ends_code = is_tight
            && rest.starts_with('`')
            && !name.before.is_empty()
            && last_line(tail(name.before, 200)).matches('`').count() % 2 == 1;
        let link = if is_tight && is_setting { Link::Literal } else { Link::Label };
        (!ends_code).then(|| (link, rest.trim_start_matches(BLANKS)))
    } else if let Some(rest) = past(&[":", "："]).filter(|rest| !rest.starts_with([':', '/'])) {
        Some(after_colon(rest))
    } else if let Some(rest) =
        past(&[">"]).filter(|_| gap.is_empty() && opens_element(name, is_quoted))
    {
        Some((Link::Literal, rest.trim_start()))
    } else if let Some(rest) = past(&[","]).filter(|_| is_quoted) {
        let is_first_argument = name.before.trim_end_matches(QUOTES).ends_with('(');
        let link = if name.is_upper_case() { Link::Label } else { Link::Loose };
        Some((link, string(rest).filter(|_| is_first_argument)?))
    } else if let Some(rest) = past(&["("]).filter(|_| gap.is_empty()) {
        let sets = ["set", "with"].iter().any(|verb| name.text.contains(verb));
        Some((if sets { Link::Label } else { Link::Loose }, string(rest)?))
    } else if let Some(rest) = past(&["|", "→", "->", "—", "– ", "- "]) {
        Some((Link::Loose, rest.trim_start_matches(BLANKS)))
    } else if name.is_flag() && closers.is_empty() && !gap.is_empty() {
        (!rest.starts_with('-')).then_some((Link::Label, rest))
    } else if name.is_upper_case() && closers.is_empty() && rest.starts_with(['\'', '"']) {
        Some((Link::Label, rest))
    } else {
        let (word, more) = split_run(head(rest, 10), char::is_alphabetic);
        if !more.starts_with([' ', ':']) || word.len() > 7 || !IS.has(word) {
            return (!gap.is_empty()).then_some((Link::Loose, rest));
        }
        let rest = rest[word.len()..].trim_start_matches([' ', ':']);
        Some((if rest.starts_with(['"', '\'', '“']) { Link::Label } else { Link::Loose }, rest))
    }
}

fn opens_element(name: &Name, is_quoted: bool) -> bool {
    let tag = name.before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ':');
    is_quoted || tag.ends_with('<')
}

/// The value of a pair such as `name: X, value: …`, `key="X" value="…"` or `<key>X</key><string>…`.
fn value_field(rest: &str) -> Option<&str> {
    let rest = ["</key>", "</name>"].iter().find_map(|tag| rest.strip_prefix(tag)).unwrap_or(rest);
    let skipped = split_run(head(rest, 80), |c| c.is_ascii_whitespace() || ",{\"<-".contains(c)).0;
    let rest = &rest[skipped.len()..];
    let field =
        ["value", "Value", "default", "string"].iter().find_map(|it| rest.strip_prefix(it))?;
    let value = field.trim_start_matches(['"', ' ']).strip_prefix([':', '=', '>'])?;
    Some(value.trim_start_matches(BLANKS))
}

/// Steps over the end of a bold label, a type, or the line break before a YAML block.
fn after_colon(rest: &str) -> (Link, &str) {
    let rest = rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches(BLANKS);
    let line = first_line(head(rest, 48));
    if let Some((annotation, _)) = line.split_once(" = ")
        && !annotation.trim_start_matches("&'static ").contains([' ', ',', '"', '`'])
        && !shape::is_strong_password(annotation)
    {
        return (Link::Label, &rest[annotation.len() + 3..]);
    }
    match line.trim_end() {
        "|" | "|-" | ">" | ">-" => (Link::Label, rest[line.len()..].trim_start()),
        _ => (Link::Label, rest),
    }
}

/// Whether this value, under a name of this kind, is a secret.
pub fn is_secret(kind: Kind, link: Link, value: Value) -> bool {
    let text = value.text;
    let is_literal = link == Link::Literal || link == Link::Label && value.is_string();
    let is_spaced = text.contains(' ');
    let is_number = text.bytes().all(|b| b.is_ascii_digit());
    let is_random = !is_spaced && shape::is_random(text);
    let fits_kind = match kind {
        _ if text.len() < 4 => false,
        Kind::Login => false,
        Kind::Pin => text.bytes().all(|b| b.is_ascii_digit() || b == b'-') || is_random,
        Kind::Password | Kind::Phrase if is_number => is_literal || text.len() >= 6,
        Kind::Password | Kind::Phrase if is_spaced => is_words(kind, link, value),
        _ if is_spaced => kind == Kind::Secret && is_literal && is_words(kind, link, value),
        _ if is_random && link == Link::Loose && shape::is_like_a_hash(text) => kind > Kind::Vague,
        _ if is_random => kind > Kind::Token || !shape::is_public(text),
        Kind::Vague => {
            link > Link::Loose && shape::has_sign(text) && shape::is_strong_password(text)
        }
        Kind::Secret if is_literal && text.len() >= 8 => {
            !shape::has_everyday_word(text) || !shape::is_slug(text)
        }
        Kind::Token | Kind::Secret if link == Link::Loose => shape::is_strong_password(text),
        Kind::Token | Kind::Secret => {
            let is_made_up =
                shape::is_like_a_password(text) && !shape::is_slug(text) || shape::is_jumbled(text);
            text.len() >= 8 && is_made_up && !shape::is_counting(text)
                || is_number && text.len() >= 16
        }
        Kind::Password | Kind::Phrase => {
            is_literal || shape::is_like_a_password(text) || is_lone_word(link, value)
        }
    };
    fits_kind
        && (text.len() >= value::LIMIT - 8
            || !shape::is_placeholder(text)
                && !shape::is_location(text)
                && (is_number || shape::has_sign(text) || !shape::is_everyday(text))
                && (value.is_string()
                    || link == Link::Literal && !text.contains(['(', '[', '.'])
                    || !shape::is_code(text)))
}

/// A password of several words, as against a message about one.
fn is_words(kind: Kind, link: Link, value: Value) -> bool {
    let text = value.text;
    let is_quoted = value.is_string() || kind == Kind::Phrase && value.quote.is_some();
    let is_sentence = shape::has_everyday_word(text)
        || !text.is_ascii()
        || text.starts_with(char::is_uppercase) && !shape::has_digit(text);
    is_quoted
        && (kind == Kind::Phrase && text.split(' ').count() >= 4 && !text.contains("phrase")
            || link > Link::Loose && !is_sentence)
        || value.quote.is_some() && phrase(text) == Some(text)
}

/// A plain password, as in `password: swordfish`: nothing follows it, and it describes nothing.
fn is_lone_word(link: Link, value: Value) -> bool {
    let text = value.text;
    let ends_line = first_line(head(value.rest, 8)).trim_matches([' ', '`', '|']).is_empty();
    let describes =
        ["ed", "ing", "ion", "ble", "ly", "al", "ive", "ent"].iter().any(|end| text.ends_with(end));
    let is_phrase = text.split('-').filter(|word| word.len() >= 3).count() >= 4
        || text.split('-').count() == 3 && link == Link::Label && ends_line;
    text.len() >= 6
        && text
            .bytes()
            .all(|b| b.is_ascii_lowercase() || b == b'-' || is_phrase && b.is_ascii_uppercase())
        && (is_phrase || link == Link::Label && ends_line && !describes)
        && !shape::has_everyday_word(text)
}

/// Four or more plain words that are no sentence: a passphrase or a wallet's seed.
fn phrase(text: &str) -> Option<&str> {
    let run =
        split_run(head(text, value::LIMIT), |c| c.is_ascii_lowercase() || c == ' ').0.trim_end();
    let is_seed_word = |word: &&str| {
        (3..=8).contains(&word.len()) && !["the", "and", "for", "with"].contains(word)
    };
    let seed: Vec<_> = run.split(' ').take_while(is_seed_word).collect();
    let plain: Vec<_> = run
        .split(' ')
        .take_while(|word| word.len() >= 3 && !shape::has_everyday_word(word))
        .collect();
    let is_whole =
        plain.len() == run.split(' ').count() || plain.iter().all(|word| word.len() == 4);
    let last = if seed.len() >= 12 {
        seed.last()
    } else {
        plain.last().filter(|_| plain.len() >= 4 && is_whole)
    };
    Some(&text[..range_in(text, last?).end])
}

/// The random values in a `Cookie` or `Set-Cookie` header, given what follows that name.
pub fn cookies(after: &str) -> impl Iterator<Item = &str> {
    let header = after.trim_start_matches(QUOTES).strip_prefix([':', ' ']).unwrap_or_default();
    let header = header.trim_start_matches(BLANKS).trim_start_matches(QUOTES);
    let pairs = first_line(head(header, 1024)).split(';').map_while(|pair| pair.split_once('='));
    let pairs = pairs.take_while(|(name, _)| name.len() < 64 && !name.trim().contains(' '));
    pairs
        .map(|(_, value)| Value::read(value).text)
        .filter(|value| shape::is_random(value) && !shape::is_placeholder(value))
}
