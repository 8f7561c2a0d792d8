//! Hits that give nothing away: the stock values of tests and compose files, abridged tokens,
//! translations and ids. Plans are full of them. Only hits are judged, so the scan pays nothing.

use super::deployment::{self, Purpose};
use super::names::{self, Kind};
use super::text::{QUOTES, Words, is_among, last_run, range_in, split_run, tail, words};
use super::vocabulary::{self, EVERYDAY, GRAMMAR, WordCount};
use super::{Hit, randomness, shape};

/// Longer values are not taken apart.
const LONGEST: usize = 64;

/// These say that a value is no real one, or only name what it stands for.
static TELLING: Words = Words::new("password passwd pass pwd secret test dev local demo");

/// What people spell sample values from, besides the everyday words.
static FILLERS: Words = Words::new(
    "demo hashed encoded encrypted stored updated changed another other good bad very top unit \
     tests expired fake mock dummy example your foo abc def tok one right choose whatever irrelevant anything something",
);

/// One of these marks a made-up key as one for trying things out.
static TRIAL: Words = Words::new(
    "test tests testing dev development local demo example sample mock fake dummy your my change \
     changeme replace ci insecure unsafe fallback default placeholder generate invalid expired valid",
);

/// The passwords that products come with.
static DEFAULTS: Words =
    Words::new("admin root postgres mysql redis mongo guest rabbitmq minioadmin");

pub fn is_sample(text: &str, (value, rule): Hit) -> bool {
    let range = range_in(text, value);
    let (before, after) = (&text[..range.start], &text[range.end..]);
    if is_abridged(value, after) {
        return true;
    }
    if value.len() > LONGEST {
        return false;
    }
    let near = tail(before, 120);
    let is_key = rule == "secret";
    if is_key && (is_id(value, near) || is_trial_key(value)) {
        return true;
    }
    let is_guessable = is_stock(value)
        || is_weak(value)
        || is_translation(value)
        || is_jargon_only(value)
        || shape::is_slug(value) && value.ends_with("abc123")
        || !is_key && is_description(value)
        || is_a_name_nearby(value, near, after);
    let may_be_in_use =
        || is_weak(value) || WordCount::of(value).chosen > 0 && !TRIAL.any_in(value);
    let purpose = || deployment::purpose(before, after);
    if is_guessable {
        !may_be_in_use() || purpose() != Purpose::Deployed
    } else if let Some(plain) = disguised_stock(value) {
        // On its own, `P@ssw0rd` is what people really choose. `SecureP@ss123` is what they test with.
        let has = |word| plain.to_lowercase().contains(word);
        match purpose() {
            Purpose::Trial => has("pass") || has("test") || shape::has_idle_digits(value),
            Purpose::Unknown => has("test") || has("pass") && words(&plain).count() >= 2,
            Purpose::Deployed => false,
        }
    } else {
        false
    }
}

/// Two or more words that only say what the value is for: `expired_user_token`, `clientSecret`.
fn is_jargon_only(value: &str) -> bool {
    let count = WordCount::of(value);
    value.chars().all(|c| c.is_ascii_alphanumeric() || is_among(c, "-_"))
        && shape::has_idle_digits(value)
        && count.chosen == 0
        && count.jargon >= 2
        && vocabulary::is_mostly_jargon(value)
}

/// The letters of a stock value that was dressed up for a password policy: `Str0ngP@ss99!`.
fn disguised_stock(value: &str) -> Option<String> {
    let core = value.trim_end_matches(|c: char| !c.is_alphabetic());
    let unmask = |c| match c {
        '@' | '4' => Some('a'),
        '3' => Some('e'),
        '1' => Some('i'),
        '0' => Some('o'),
        '$' | '5' => Some('s'),
        '!' | '#' | '-' | '_' => None,
        c => Some(c),
    };
    let plain: String = core.chars().filter_map(unmask).collect();
    let is_short_ending = value[core.len()..].len() <= 7;
    let is_known = |word| is_spelled(word) || vocabulary::is_jargon(word);
    let is_stock = plain.len() >= 4
        && plain.chars().all(|c| c.is_ascii_alphabetic())
        && words(&plain).all(is_known)
        && words(&plain).any(|word| word.len() >= 4);
    (is_stock && is_short_ending && plain != value).then_some(plain)
}

/// Whether it is a stock value that people also really set, such as `admin123`. Not so
/// `password` and `your_password`, which only stand for one.
pub fn is_weak(value: &str) -> bool {
    let is_compound = || {
        value.chars().all(char::is_alphabetic)
            && !is_stock_word(value)
            && !["my", "your", "user", "db", "test", "change"]
                .iter()
                .any(|start| value.to_lowercase().starts_with(start))
    };
    value.len() <= 24
        && (DEFAULTS.has(value)
            || value.len() >= 6 && "1234567890".starts_with(value)
            || is_stock(value)
                && !value.starts_with("your")
                && (shape::has_digit(value) || is_compound()))
}

/// As in `test-signing-key-2026` and `dev-only-change-me`.
fn is_trial_key(value: &str) -> bool {
    let value = value.trim_end_matches('!').replace("e2e", "test");
    let is_spelled_out = value.contains(['-', '_', ' ']) && !shape::has_sign(&value);
    let is_word = |part: &str| part.len() <= 12 && !randomness::is_jumbled(part);
    is_spelled_out && TRIAL.any_in(&value) && value.split(['-', '_', ' ']).all(is_word)
}

/// A JWT without its signature, or the first few characters of a string.
fn is_abridged(value: &str, after: &str) -> bool {
    let rest = after.strip_prefix("...").or_else(|| after.strip_prefix('…'));
    if value.starts_with("eyJhbGci") || value.starts_with("eyJ0eXAi") {
        let signature = value.splitn(3, '.').nth(2);
        return signature.map_or(rest.is_some(), |it| it.len() < 16);
    }
    value.len() <= 24 && rest.is_some_and(|rest| rest.starts_with(QUOTES))
}

/// As in `rootpassword`, `newPassword456` and `SecurePass123!`.
fn is_stock(value: &str) -> bool {
    let plain = value.strip_suffix('!').unwrap_or(value);
    // `Admin123!` is what people really choose when a policy asks for a sign.
    let may_have_sign = ["pass", "test"].iter().any(|it| value.to_lowercase().contains(it));
    let is_counted = |number: &str| number.len() < 2 || "1234567890".contains(number);
    let is_spelled = plain.contains(char::is_alphabetic)
        && plain.split(|c: char| !c.is_ascii_digit()).all(is_counted)
        && plain.split(|c: char| c.is_ascii_digit() || c == '-' || c == '_').all(is_spelled);
    // Short words and single digits can spell anything.
    is_spelled && (plain == value || may_have_sign) && words(plain).any(|word| word.len() >= 3)
}

/// One word of its own among words that say what it is: `shop_dev`, `app-specific-password`.
fn is_description(value: &str) -> bool {
    let value = value.trim_start_matches('#').replace("e2e", "test");
    let is_own = |word: &&str| !TELLING.has(word) && !is_stock_word(word);
    let mut own = words(&value).filter(is_own);
    value.chars().all(|c| c.is_ascii_alphabetic() || is_among(c, "-_."))
        && (value.contains(['-', '_', '.']) || value.ends_with("Password"))
        && TELLING.any_in(&value)
        && own.next().is_none_or(|word| word.len() <= 10 && !randomness::is_jumbled(word))
        && own.next().is_none()
}

fn is_stock_word(word: &str) -> bool {
    EVERYDAY.has(word) || GRAMMAR.has(word) || FILLERS.has(word)
}

/// Whether the letters are stock words run together.
fn is_spelled(letters: &str) -> bool {
    let mut ends = vec![0];
    for end in 1..=letters.len() {
        if ends.iter().any(|&start| letters.get(start..end).is_some_and(is_stock_word)) {
            ends.push(end);
        }
    }
    ends.last() == Some(&letters.len())
}

/// The word for a password in some language, or a message with it in another script.
fn is_translation(value: &str) -> bool {
    let is_other_script = !value.contains(|c: char| c.is_ascii());
    names::stems().any(|(word, stem)| {
        stem.kind >= Kind::Secret
            && (value.eq_ignore_ascii_case(word) || is_other_script && value.contains(word))
    })
}

/// A plain password that repeats its service, user or database, as in a compose file.
fn is_a_name_nearby(value: &str, before: &str, after: &str) -> bool {
    let word =
        value.strip_suffix("123").filter(|_| after.starts_with("@localhost")).unwrap_or(value);
    let in_word = |c: char| c.is_ascii_lowercase() || c == '_';
    let is_named_by = |label: &str| {
        let settings = before.split(label).skip(1);
        let mut values = settings.map(|rest| rest.trim_start_matches([':', '=', ' ', '"']));
        values.any(|rest| split_run(rest, in_word).0 == word)
    };
    let variable = before.trim_end_matches([':', '=', ' ', '"', '\'']);
    let variable = last_run(variable, |c| c.is_ascii_uppercase() || c == '_');
    word.chars().all(in_word)
        && (variable.starts_with(&word.to_uppercase())
            || ["_USER", "_USERNAME", "_DB", "_DATABASE", "://"].into_iter().any(is_named_by))
}

/// The commit in `action@…`, or the UUID of a session that is no cookie's.
fn is_id(value: &str, before: &str) -> bool {
    let is_uuid = value.len() == 36 && value.contains('-') && shape::is_hex(value);
    let name = before.trim_end_matches(['=', '"', '\'']).to_ascii_lowercase();
    let is_session = ["session", "sessionid"].iter().any(|end| name.ends_with(end));
    is_uuid && is_session && !names::is_in_a_cookie(before)
        || before.ends_with('@') && value.len() == 40 && shape::is_hex(value)
}
