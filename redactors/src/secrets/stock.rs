//! The values that everybody makes up for tests, examples and compose files.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::text::{Words, is_among, words};
use super::vocabulary::{self, EVERYDAY, GRAMMAR, WordCount};
use super::{randomness, shape};

/// These say that a value is no real one, or only name what it stands for.
static TELLING: Words = Words::new("password passwd pass pwd secret test dev local demo");

/// What people spell sample values from, besides the everyday words.
static FILLERS: Words = Words::new(
    "demo hashed encoded encrypted stored updated changed another other good bad very top unit \
     tests expired fake mock dummy example your foo abc def tok one right \
     choose whatever irrelevant anything something",
);

/// One of these marks a made-up key as one for trying things out.
static TRIAL: Words = Words::new(
    "test tests testing dev development local demo example sample mock fake dummy your change \
     changeme replace ci insecure unsafe fallback default placeholder generate invalid expired valid",
);

/// The passwords that products come with.
static DEFAULTS: Words = Words::new(
    "admin root postgres mysql redis mongo guest rabbitmq minioadmin mariadb wordpress airflow keycloak \
 grafana elastic superset odoo sonar nextcloud gitea laravel django symfony",
);

/// Whether it is a stock value that people also really set, such as `admin123`. Not so
/// `password` and `your_password`, which only stand for one.
pub fn is_weak(value: &str) -> bool {
    const STAND_INS: [&str; 5] = ["my", "user", "db", "test", "change"];
    if value.len() > 24
        || ["your", "Your", "not", "Not"].iter().any(|start| value.starts_with(start))
    {
        return false;
    }
    let is_counted = value.len() >= 6 && "1234567890".starts_with(value);
    let is_compound = || {
        let lower_case = value.to_lowercase();
        value.chars().all(char::is_alphabetic)
            && !is_stock_word(value)
            && !STAND_INS.iter().any(|start| lower_case.starts_with(start))
    };
    DEFAULTS.has(value)
        || is_counted
        || (shape::has_digit(value) || is_compound()) && is_stock(value)
}

/// Whether a value that is easy to guess may be in use all the same: `admin123`, `shop_secret`.
pub fn may_be_in_use(value: &str) -> bool {
    is_weak(value) || WordCount::of(value).chosen > 0 && !TRIAL.any_in(value)
}

/// Whether it is base64 for stock values, as in examples of manifests and of basic authentication.
pub fn is_encoded_stock(value: &str) -> bool {
    let decoded =
        BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let is_harmless = |part: &str| is_stock(part) || is_jargon_only(part) || is_trial_key(part);
    decoded.is_some_and(|text| text.trim_end().split(':').all(is_harmless))
}

/// As in `test-signing-key-2026` and `dev-only-change-me`.
pub fn is_trial_key(value: &str) -> bool {
    let value = value.trim_end_matches('!').replace("e2e", "test");
    let is_spelled_out = value.contains(['-', '_', ' ']) && !shape::has_sign(&value);
    let is_word = |part: &str| part.len() <= 12 && !randomness::is_jumbled(part);
    is_spelled_out && TRIAL.any_in(&value) && value.split(['-', '_', ' ']).all(is_word)
}

/// Two or more words that only say what the value is for: `expired_user_token`, `clientSecret`.
pub fn is_jargon_only(value: &str) -> bool {
    let value = value.trim_end_matches("abc123");
    let count = WordCount::of(value);
    value.chars().all(|c| c.is_ascii_alphanumeric() || is_among(c, "-_"))
        && shape::has_idle_digits(value)
        && count.chosen == 0
        && count.jargon >= 2
        && EVERYDAY.any_in(value)
        && vocabulary::is_mostly_jargon(value)
}

/// What was dressed up with digits and signs to pass a password policy.
pub enum Disguise {
    /// Only tests and examples have these: `Str0ngP@ss1!`.
    OfASample,
    /// People also really choose these: `P@ssw0rd`, `Admin123!`.
    OfAWeakPassword,
}

pub fn disguise(value: &str) -> Option<Disguise> {
    /// Tests name a password by the case that it tries.
    static CASES: Words = Words::new(
        "test testing new old current short long weak strong secure secret valid invalid wrong correct \
         another other some my your temp",
    );
    let value = value.replace("E2e", "Test").replace("e2e", "test");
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
    let is_known = |word| is_spelled(word) || vocabulary::is_jargon(word);
    let is_disguised = plain != value
        && plain.chars().all(|c| c.is_ascii_alphabetic())
        && words(&plain).all(is_known)
        && words(&plain).any(|word| word.len() >= 4);
    // A year or another number of its own shows that somebody chose it.
    let ending = &value[core.len()..];
    let has_own_number = !ending.split(|c: char| !c.is_ascii_digit()).all(is_counted);
    if !is_disguised || has_own_number && !plain.to_lowercase().starts_with("test") {
        return None;
    }
    let rest = ["Password", "password", "Pass", "pass"]
        .iter()
        .fold(plain, |rest, it| rest.replace(it, " "));
    // An `@` between two words has been read as an `a`.
    let is_case = |word: &str| CASES.has(word.trim_end_matches('a'));
    let is_a_case = words(&rest).next().is_some() && words(&rest).all(is_case);
    Some(if is_a_case { Disguise::OfASample } else { Disguise::OfAWeakPassword })
}

/// Whether a number is a digit, or a run such as `123` or `456`.
fn is_counted(number: &str) -> bool {
    number.len() < 2 || "1234567890".contains(number)
}

/// As in `rootpassword`, `newPassword456` and `SecurePass123!`.
pub fn is_stock(value: &str) -> bool {
    // A provider's prefix may come first: `gho_testtoken123`.
    let value = value.find("_test").filter(|&at| at <= 4).map_or(value, |at| &value[at + 1..]);
    let plain = value.strip_suffix('!').unwrap_or(value);
    // `Admin123!` is what people really choose when a policy asks for a sign.
    let may_have_sign =
        ["pass", "test", "change"].iter().any(|it| value.to_lowercase().contains(it));
    let is_spelled = plain.contains(char::is_alphabetic)
        && plain.split(|c: char| !c.is_ascii_digit()).all(is_counted)
        && plain.split(|c: char| c.is_ascii_digit() || c == '-' || c == '_').all(is_spelled);
    // Short words and single digits can spell anything.
    is_spelled && (plain == value || may_have_sign) && words(plain).any(|word| word.len() >= 3)
}

/// One word of its own among words that say what it is: `shop_dev`, `app-specific-password`.
pub fn is_description(value: &str) -> bool {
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
