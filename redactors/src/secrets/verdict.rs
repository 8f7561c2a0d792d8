//! Whether the value under a secret's name is one, or a type, an expression or a placeholder.

use super::link::Link;
use super::names::Kind;
use super::text::{first_line, head};
use super::value::Value;
use super::vocabulary::{self, WordCount};
use super::{code, phrases, randomness, shape, stock};

pub fn is_secret(kind: Kind, link: Link, value: Value) -> bool {
    let link = if link == Link::Label && value.is_string() { Link::Literal } else { link };
    if value.text.len() < 4 || kind == Kind::Login {
        false
    } else if value.is_overlong() {
        kind > Kind::Key || randomness::is_random(value.text) && !shape::is_public(value.text)
    } else if value.text.contains(' ') {
        suits_with_spaces(kind, link, value) && !shape::is_placeholder(value.text)
    } else if kind >= Kind::Signing && stock::is_weak(value.text) {
        // Whether it matters is decided later, by what it is for.
        link == Link::Literal
            || link == Link::Label && !shape::has_both_cases(value.text)
            || shape::has_digit(value.text)
    } else {
        suits(kind, link, value) && !is_something_else(link, value)
    }
}

/// The password in `admin / …`, given the user.
pub fn after_user<'a>(user: Value<'a>) -> Option<&'a str> {
    let password = Value::read(user.rest.strip_prefix(" / ")?);
    let is_set = stock::is_weak(password.text)
        || shape::ends_in_number(password.text)
            && is_secret(Kind::Password, Link::Loose, password)
            && !vocabulary::is_mostly_jargon(password.text);
    is_set.then_some(password.text)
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
        Kind::Signing if is_chosen_key(link, value) => true,
        Kind::Token if link > Link::Loose && is_chosen_token(text) => true,
        Kind::Secret if value.is_string() && is_chosen_token(text) => true,
        Kind::Secret | Kind::Signing
            if link == Link::Loose && value.is_string() && shape::ends_in_number(text) =>
        {
            !shape::has_everyday_word(text) || shape::is_strong_password(text)
        }
        Kind::Token | Kind::Secret | Kind::Signing if link == Link::Loose => {
            shape::is_strong_password(text)
        }
        Kind::Secret | Kind::Signing if link == Link::Literal => {
            text.len() >= 8 && !(shape::is_slug(text) && shape::has_everyday_word(text))
        }
        Kind::Token | Kind::Secret | Kind::Signing => is_short_token(link, text),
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

/// A key that a person made up from words, as in `JWT_SECRET=acme-jwt-secret-2026`.
fn is_chosen_key(link: Link, value: Value) -> bool {
    let text = value.text;
    let chosen = WordCount::of(text).chosen;
    let is_odd = match link {
        Link::Literal => chosen >= 1 || is_numbered(text),
        _ if is_numbered(text) => chosen >= 1 || link == Link::Label && text.len() >= 16,
        Link::Label => chosen >= 2 || chosen == 1 && text.matches('-').count() >= 2,
        Link::Loose => chosen >= 2 && value.quote.is_some(),
    };
    text.len() >= 8 && is_odd && !text.contains('/')
}

/// Whether it has a number that tells it from others, such as a year. A version or a size is none.
fn is_numbered(text: &str) -> bool {
    let is_own = |part: &str| {
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        let is_mixed = digits >= 2
            && part.len() <= 6
            && part.split(char::is_numeric).filter(|letters| !letters.is_empty()).count() >= 2;
        is_mixed || digits >= 3 && !shape::ends_in_size(part) && !shape::has_idle_digits(part)
    };
    text.split(['-', '_']).any(is_own) && !randomness::is_counting(text)
}

/// A token that a person made up, as against the name of a header or of an entry in a store.
fn is_chosen_token(text: &str) -> bool {
    let count = WordCount::of(text);
    let is_own = count.chosen >= 1 && is_numbered(text) || count.chosen >= 3 && count.jargon == 0;
    text.len() >= 10 && shape::is_slug(text) && !text.contains([':', '/', '.']) && is_own
}

/// A token too short to be seen as random, as against a name such as `JwtPayloadV2`.
fn is_short_token(link: Link, text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_no_name = link == Link::Literal || digits > 1 || shape::has_sign(text);
    let is_made_up = is_no_name && shape::is_like_a_password(text) && !shape::is_slug(text);
    text.len() >= 8
        && (is_made_up || randomness::is_jumbled(text))
        && !randomness::is_counting(text)
        && (link == Link::Literal || !vocabulary::is_mostly_jargon(text))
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
        || may_be_code && code::is_code(text)
}

/// A password of several words, as against a message about one.
fn suits_with_spaces(kind: Kind, link: Link, value: Value) -> bool {
    let text = value.text;
    let is_sentence = shape::has_everyday_word(text)
        || !text.is_ascii()
        || WordCount::of(text).chosen == 0
        || text.starts_with(char::is_uppercase) && !shape::has_digit(text);
    let is_phrase =
        kind == Kind::Phrase && text.split(' ').count() >= 4 && !text.contains("phrase");
    let is_noise = text.split(' ').count() <= 3
        && text.split(' ').any(|word| {
            word.len() >= 12 && shape::is_strong_password(word) && !code::is_code(word)
        });
    let is_literal = link == Link::Literal && value.is_string();
    value.is_string() && is_phrase
        || is_literal && (is_noise || kind >= Kind::Secret && !is_sentence)
        || kind >= Kind::Secret && phrases::is_chosen(link, text)
}

/// A plain password, as in `password: swordfish`: nothing follows it, and it describes nothing.
fn is_lone_word(link: Link, value: Value) -> bool {
    const ADJECTIVES: [&str; 13] =
        ["ed", "ing", "ion", "able", "ible", "ly", "al", "ive", "ent", "ant", "ry", "ous", "ic"];
    let text = value.text;
    let rest = first_line(head(value.rest, 8)).trim_start_matches([' ', '`']);
    let ends_clause = rest.starts_with(['.', ',', ';', ')', '('])
        || ["and ", "but "].iter().any(|word| rest.starts_with(word));
    let is_last = rest.is_empty()
        || rest.starts_with(['|', '#'])
        || link == Link::Loose && (ends_clause || value.quote.is_some());
    let describes = ADJECTIVES.iter().any(|ending| text.ends_with(ending))
        || vocabulary::is_jargon(text)
        || text.starts_with("pass");
    let count = WordCount::of(text);
    let is_long = match text.split('-').filter(|word| word.len() >= 3).count() {
        4.. => count.chosen >= count.jargon,
        3 => is_last && count.chosen > count.jargon,
        _ if link == Link::Label => {
            is_last && !describes && text.len() >= 6 && count.is_all_chosen()
        }
        _ => is_last && !describes && text.len() >= 10 && !text.contains('-'),
    };
    // One word with a capital starts a remark. Joined words may each have one.
    let capitals = usize::from(text.contains('-'));
    let is_plain =
        text.split('-').all(|word| word.bytes().skip(capitals).all(|b| b.is_ascii_lowercase()));
    is_long && is_plain && !shape::has_everyday_word(text)
}
