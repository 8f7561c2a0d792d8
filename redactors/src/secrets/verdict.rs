//! Whether the value under a secret's name is one, or a type, an expression or a placeholder.

use super::names::Kind;
use super::randomness;
use super::shape;
use super::text::{first_line, head, range_in, split_run};
use super::value::{self, Value};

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

pub fn is_secret(kind: Kind, link: Link, value: Value) -> bool {
    let link = if link == Link::Label && value.is_string() { Link::Literal } else { link };
    if value.text.len() < 4 || kind == Kind::Login {
        false
    } else if value.is_overlong() {
        kind > Kind::Key || randomness::is_random(value.text) && !shape::is_public(value.text)
    } else if value.text.contains(' ') {
        suits_with_spaces(kind, link, value) && !shape::is_placeholder(value.text)
    } else {
        suits(kind, link, value) && !is_something_else(link, value)
    }
}

/// Whether a value without spaces is odd enough for its kind of name.
fn suits(kind: Kind, link: Link, value: Value) -> bool {
    let text = value.text;
    if text.bytes().all(|b| b.is_ascii_digit() || b == b'-' && text.len() > 24) {
        return match kind {
            Kind::Pin => true,
            Kind::Password | Kind::Phrase => link == Link::Literal || text.len() >= 6,
            _ => kind > Kind::Key && text.len() >= 16 && !randomness::is_counting(text),
        };
    }
    if randomness::is_random(text) {
        let is_in_doubt = kind == Kind::Vague && link == Link::Loose && shape::is_like_a_hash(text);
        return !is_in_doubt && (kind > Kind::Token || !shape::is_public(text));
    }

    let is_nearly_random =
        text.len() >= 16 && !shape::is_slug(text) && randomness::is_token_body(text);
    match kind {
        Kind::Login | Kind::Pin => false,
        _ if kind >= Kind::Token && is_nearly_random => true,
        Kind::Vague | Kind::Key => link > Link::Loose && shape::is_unmistakable_password(text),
        Kind::Secret if link == Link::Loose && value.is_string() && shape::ends_in_number(text) => {
            !shape::has_everyday_word(text) || shape::is_strong_password(text)
        }
        Kind::Token | Kind::Secret if link == Link::Loose => shape::is_strong_password(text),
        Kind::Secret if link == Link::Literal => {
            text.len() >= 8 && !(shape::is_slug(text) && shape::has_everyday_word(text))
        }
        Kind::Token | Kind::Secret => is_short_token(link, text),
        Kind::Password | Kind::Phrase => {
            let is_noise =
                text.len() >= 8 && shape::has_both_cases(text) && randomness::is_jumbled(text);
            link == Link::Literal
                || shape::is_like_a_password(text)
                || is_noise
                || is_lone_word(link, value)
        }
    }
}

/// A token too short to be seen as random, as against a name such as `JwtPayloadV2`.
fn is_short_token(link: Link, text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_no_name = link == Link::Literal || digits > 1 || shape::has_sign(text);
    let is_made_up = is_no_name && shape::is_like_a_password(text) && !shape::is_slug(text);
    text.len() >= 8
        && (is_made_up || randomness::is_jumbled(text))
        && !randomness::is_counting(text)
}

fn is_something_else(link: Link, value: Value) -> bool {
    let text = value.text;
    let may_be_code =
        !value.is_string() && (link < Link::Literal || text.contains(['(', '[', '.']));
    let is_abridged =
        text.len() < 24 && (value.rest.starts_with("...") || value.rest.starts_with('…'));
    is_abridged
        || shape::is_placeholder(text)
        || shape::is_location(text)
        || shape::is_everyday(text)
        || may_be_code && shape::is_code(text)
}

/// A password of several words, as against a message about one.
fn suits_with_spaces(kind: Kind, link: Link, value: Value) -> bool {
    let text = value.text;
    let is_sentence = shape::has_everyday_word(text)
        || !text.is_ascii()
        || text.starts_with(char::is_uppercase) && !shape::has_digit(text);
    let is_phrase =
        kind == Kind::Phrase && text.split(' ').count() >= 4 && !text.contains("phrase");
    let is_noise = text.split(' ').count() <= 3
        && text.split(' ').any(|word| {
            word.len() >= 12 && shape::is_strong_password(word) && !shape::is_code(word)
        });
    value.is_string()
        && (is_phrase
            || link == Link::Literal && (is_noise || kind >= Kind::Secret && !is_sentence))
}

/// A plain password, as in `password: swordfish`: nothing follows it, and it describes nothing.
fn is_lone_word(link: Link, value: Value) -> bool {
    const ADJECTIVES: [&str; 13] =
        ["ed", "ing", "ion", "able", "ible", "ly", "al", "ive", "ent", "ant", "ry", "ous", "ic"];
    let text = value.text;
    let rest = first_line(head(value.rest, 8)).trim_matches([' ', '`', '|']);
    let is_last = rest.is_empty() || link == Link::Loose && rest == ".";
    let describes = ADJECTIVES.iter().any(|ending| text.ends_with(ending));
    let is_long = match text.split('-').filter(|word| word.len() >= 3).count() {
        4.. => true,
        3 if link == Link::Label => is_last,
        _ if link == Link::Label => is_last && !describes && text.len() >= 6,
        _ => is_last && !describes && text.len() >= 14 && !text.contains('-'),
    };
    let is_plain = text
        .split('-')
        .all(|word| word.bytes().skip(usize::from(word != text)).all(|b| b.is_ascii_lowercase()));
    is_long && is_plain && !shape::has_everyday_word(text)
}

/// A secret of several parts without quotes, at the start of a text.
pub fn spaced(kind: Kind, text: &str) -> Option<&str> {
    let line = || first_line(head(text, value::LIMIT));
    let last = match kind {
        Kind::Phrase => last_group(line(), 4).or_else(|| last_word_of_phrase(line())),
        Kind::Pin => last_group(line(), 2),
        Kind::Token | Kind::Secret | Kind::Password => last_group(line(), 4),
        Kind::Login | Kind::Vague | Kind::Key => None,
    };
    Some(&text[..range_in(text, last?).end])
}

/// The last of some random groups of one length: `abcd efgh ijkl mnop`, or a list of codes.
fn last_group(line: &str, fewest: usize) -> Option<&str> {
    let mut groups =
        line.split(' ').map(|group| group.trim_end_matches([',', '.', '`'])).peekable();
    let length =
        groups.peek().map(|first| first.len()).filter(|length| (4..=12).contains(length))?;
    let is_alike = |group: &&str| {
        group.len() == length && group.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
    };
    let (index, last) = groups.take_while(is_alike).enumerate().last()?;
    let all = &line[..range_in(line, last).end];
    let is_random = || randomness::is_jumbled(all) || shape::has_digit(all);
    (index + 1 >= fewest && is_random()).then_some(last)
}

/// The last of four or more plain words that are no sentence, or of a wallet's twelve.
fn last_word_of_phrase(line: &str) -> Option<&str> {
    let run = split_run(line, |c| c.is_ascii_lowercase() || c == ' ').0.trim_end();
    let is_seed_word = |word: &&str| {
        (3..=8).contains(&word.len()) && !["the", "and", "for", "with"].contains(word)
    };
    let is_plain = |word: &&str| word.len() >= 3 && !shape::has_everyday_word(word);
    let seed = run.split(' ').take_while(is_seed_word).skip(11).last();
    seed.or_else(|| run.split(' ').take_while(is_plain).skip(3).last())
}
