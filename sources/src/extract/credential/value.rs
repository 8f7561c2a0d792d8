//! What a credential looks like in an answer, and what only resembles one.

use super::request::ASPECTS;
use crate::text::phrase::{self, among};

/// Names that go on in digits: `postgres16`, `ChaCha20Poly1305`.
const TECHNICAL: &str = "aes alpine amazonlinux android angular argon base bcrypt blake centos \
    chacha chrome claude cluster curve debian django dotnet ecdsa ed elasticsearch es fedora \
    gemini gpt hs http ipv iso issue java jdk llama log macos manylinux mariadb md migration mongo \
    mongodb mysql net netstandard node nodejs oauth openjdk option oracle pbkdf phase php pkcs \
    postgres postgresql prime python react redis release resnet rfc rhel rs rsa ruby salsa secp \
    server sha sprint sqlite sqlserver ticket tls tomcat ubuntu utf uuid uuidv v varchar version \
    windows x xchacha";
const STOCK_PASSWORDS: &str =
    "hunter2 changeme letmein passw0rd password1 qwerty s3cret s3cr3t toor";
const ACCOUNTS: &str = "admin administrator root deploy user test guest demo postgres sa ubuntu pi";

const PASSWORD_LABELS: &str = "password passwd passphrase passcode pwd pw pass passwort пароль";
const OTHER_LABELS: &str = "token secret key apikey pin otp code login creds credentials bearer";
/// What may follow "the password is" in a statement about it.
const PREDICATES: &str = "a an the in on at not no never always only also still too just for from \
    what whatever fine ok okay enough good bad wrong weak empty blank same set sent kept read \
    mandatory optional necessary unique random better simpler bcrypt scrypt argon2 argon2id yes \
    none min minimum max at plus and or login logins sign";

/// The words of an answer as they were typed, without the quotes and stops around them.
pub fn tokens(answer: &str) -> impl Iterator<Item = &str> {
    let tokens =
        answer.split_whitespace().map(|it| it.trim_matches(|c| "\"'`“”()[]<>.,;:?—".contains(c)));
    tokens.filter(|token| !token.is_empty())
}

/// "The password is swordfish", `token=abc123`, "as bob with password swordfish".
pub fn is_labelled(answer: &str) -> bool {
    let spaced = answer.replace(": ", " is ").replace('=', " is ").replace("'s ", " is ");
    phrase::sentences(&spaced).flat_map(|sentence| sentence.split(", ")).any(|clause| {
        let tokens: Vec<_> = tokens(clause).collect();
        (0..tokens.len()).any(|at| labels_value(&tokens[..at], tokens[at], &tokens[at + 1..]))
    })
}

fn labels_value(before: &[&str], label: &str, after: &[&str]) -> bool {
    let label = label.rsplit(['_', '-']).next().unwrap_or(label).to_lowercase();
    let (value, is_stated) = match after {
        ["is" | "ist" | "to", value, ..] => (*value, true),
        [value] => (*value, before.last().is_some_and(|word| among("with and", word))),
        [value, ..] => (*value, false),
        [] => return false,
    };
    if among(PASSWORD_LABELS, &label) {
        let word = value.to_lowercase();
        let describes = among(PREDICATES, &word) || among(ASPECTS, &word) || word.ends_with("ed");
        let is_verb = label == "pass" && after[0] != "is";
        let is_count = value.len() < 4;
        could_be_secret(value) || (is_stated && !describes && !is_verb && !is_count)
    } else {
        let is_long_word = value.len() >= 16 && is_one_run(value);
        among(OTHER_LABELS, &label)
            && (could_be_secret(value) || (label == "bearer" && is_long_word))
    }
}

/// `admin / admin`, `deploy:otter7`, or a URL with a password.
pub fn is_login(answer: &str, is_about_access: bool) -> bool {
    tokens(&answer.replace(" / ", "/")).any(|token| {
        if let Some((_, address)) = token.split_once("://") {
            let login = address.split_once('@').map_or("", |(login, _)| login);
            return login.contains(':') && !login.contains(['/', '$', '<', '{']);
        }
        token.split_once(['/', ':']).is_some_and(|(name, password)| {
            let is_weak = name == password || (could_be_secret(password) && is_one_run(password));
            let is_spaced = answer.contains(" / ");
            let is_pair =
                is_spaced || (token.contains(':') && is_one_run(password) && password.len() >= 6);
            let is_account = among(ACCOUNTS, &name.to_lowercase());
            (is_account && is_weak)
                || (is_spaced && looks_secret(password))
                || (is_about_access && is_pair)
        })
    })
}

/// Whether a token is a credential by its looks alone.
pub fn looks_secret(token: &str) -> bool {
    let word = token.trim_end_matches('!');
    let is_random = |run: &str| run.len() >= 14 && switches(run) >= 4 && !is_hex(run);
    let has_random_run =
        phrase::words(token).into_iter().any(|it| is_random(it) && !is_technical(it));
    has_random_run
        || among(STOCK_PASSWORDS, &word.to_lowercase())
        || ((is_chosen_password(word) || has_password_signs(word)) && !is_technical(word))
}

/// Whether a token would pass for a credential where one is expected.
pub fn could_be_secret(token: &str) -> bool {
    let is_code = token.parse::<u64>().is_ok() && token.len() >= 4 && !token.ends_with("00");
    let is_quantity = token.starts_with(|c: char| c.is_ascii_digit()) && switches(token) == 1;
    let is_mixed = token.len() >= 6 && switches(token) > 0 && !is_quantity && !token.contains('/');
    (is_code && !is_width(token)) || (is_mixed && !is_technical(token))
}

/// `Sunflower9`, but not `oauth2` or `15min`.
pub fn is_word_with_digits(token: &str) -> bool {
    let word = token.trim_end_matches('!');
    let is_word = word.len() >= 7 && is_one_run(word) && word.starts_with(char::is_alphabetic);
    is_word && switches(word) > 0 && !is_hex(word) && !is_technical(word)
}

/// A key in hex or a UUID. A commit's name looks the same.
pub fn is_long_hex(token: &str) -> bool {
    let runs = phrase::words(token);
    let is_uuid = |runs: &[&str]| runs.iter().map(|run| run.len()).eq([8, 4, 4, 4, 12]);
    runs.iter().any(|run| run.len() >= 16 && is_hex(run) && switches(run) > 0)
        || runs.windows(5).any(is_uuid)
}

/// `otterwalnut47`, `Summer2024` or `Tr0ub4dor`, but not `float32` or `worker01`.
fn is_chosen_password(word: &str) -> bool {
    if !is_one_run(word) || is_hex(word) || word.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (letters, number) =
        word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let is_numbered = letters.len() >= 5 && number.len() >= 2 && !number.starts_with('0');
    (is_numbered && !is_width(number)) || (word.len() >= 8 && switches(word) >= 3)
}

/// `P@ssw0rd` or `k9#Lm2$x`, but not `react@18` or `issue#12`.
fn has_password_signs(word: &str) -> bool {
    let is_reference = word.split_once(['@', '#']).is_some_and(|(_, after)| {
        after.trim_start_matches(['v', '^', '~']).starts_with(|c: char| c.is_ascii_digit())
            && !word.starts_with(char::is_uppercase)
    });
    let is_code =
        word.contains(['/', '(', '{', '=', '.', '_']) || word.starts_with(['$', '@', '#']);
    let has_letters = word.matches(char::is_alphabetic).count() >= 4;
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let has_sign = word.contains(['!', '@', '#', '$', '%', '&', '*', '^']);
    has_sign && has_letters && has_digit && word.is_ascii() && !is_reference && !is_code
}

/// A known name with a version or a size, and no sign that a password would have.
fn is_technical(word: &str) -> bool {
    let name = word.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_short_name = name.len() <= 3 && switches(word) > 3;
    among(TECHNICAL, &name.to_lowercase()) && !is_short_name && !word.contains(['!', '$', '%', '&'])
}

fn is_width(number: &str) -> bool {
    number.parse::<u32>().is_ok_and(u32::is_power_of_two)
}

fn is_one_run(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric())
}

fn is_hex(run: &str) -> bool {
    run.chars().all(|c| c.is_ascii_hexdigit())
}

/// How often a word changes between letters and digits.
fn switches(word: &str) -> usize {
    let kinds = word.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.is_ascii_digit());
    kinds.collect::<Vec<_>>().chunk_by(|a, b| a == b).count().saturating_sub(1)
}
