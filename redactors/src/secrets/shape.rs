//! What a value looks like on its own: a password, a placeholder or a path.

use super::MARK;
use super::randomness::{TECHNICAL, is_jumbled};
use super::text::{Words, is_among, last_run, split_run, words};
use super::vocabulary::{EVERYDAY, GRAMMAR};

/// Signs that passwords have, and names do not.
const SIGNS: [char; 10] = ['!', '#', '%', '*', '^', '$', '@', '&', '?', '~'];

/// One of these makes a value a stand-in.
static STAND_INS: Words = Words::new(
    "your yours example dummy fake mock placeholder changeme changeit replaceme todo tbd fixme \
     redacted masked foo xxx yourpassword mypassword mysecret mysecretpassword mypass mytoken \
     testpass testpassword",
);

/// The starts of values that look random and are no secret: identifiers, public keys, images.
#[rustfmt::skip]
const PUBLIC_STARTS: &[&str] = &[
    "pk_", "pk.", "pk-", "phc_", "cus_", "price_", "prod_", "sub_", "pi_", "ch_", "cs_", "evt_",
    "acct_", "in_", "pm_", "si_", "txn_", "req_", "msg_", "toolu_", "call_", "resp_", "run_",
    "thread_", "asst_", "file-", "file_", "org-", "org_", "proj_", "user_", "chatcmpl-", "dpl_",
    "prj_", "ses_", "session_", "team_", "sha1-", "sha256-", "sha384-", "sha512-", "nonce-", "age1", "bafy", "bafk",
    "bc1q", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw",
    "MCowBQ", "iVBORw0", "/9j/", "R0lGOD", "UklGR", "JVBER", "PHN2Zy", "H4sI", "ssh-", "_ZN",
    "_RN",
];

pub fn is_hex(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
}

pub fn is_uuid(value: &str) -> bool {
    value.len() == 36 && value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(value)
}

/// Whether it could as well be a commit, a digest or a UUID.
pub fn is_like_a_hash(value: &str) -> bool {
    is_hex(value) && matches!(value.len(), 0..=16 | 24 | 36 | 40 | 42 | 64 | 66 | 128)
}

pub fn is_public(value: &str) -> bool {
    PUBLIC_STARTS.iter().any(|start| value.starts_with(start))
        || value.len() == 46 && value.starts_with("Qm")
        || value.len() == 42 && value.starts_with("0x")
        || value.len() == 34 && value.strip_prefix("AC").is_some_and(is_hex)
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|b| b.is_ascii_digit())
}

/// Whether it ends as people end passwords: `…42`, `…2024!`.
pub fn ends_in_number(value: &str) -> bool {
    last_run(value.trim_end_matches(SIGNS), |c| c.is_ascii_digit()).len() >= 2
}

/// Whether it ends in a number of bits, as in `kmsKey256`.
pub fn ends_in_size(value: &str) -> bool {
    let number = last_run(value, |c| c.is_ascii_digit());
    ["128", "192", "256", "384", "512", "1024", "2048", "3072", "4096"].contains(&number)
}

pub fn has_sign(value: &str) -> bool {
    value.contains(SIGNS)
}

pub fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_uppercase) && value.contains(char::is_lowercase)
}

/// Whether it mixes letters with digits or signs, as no word or technical term does.
pub fn is_like_a_password(value: &str) -> bool {
    let has_inner_sign = has_sign(value.trim_matches(|c: char| !c.is_alphanumeric()));
    let letters = value.chars().filter(|c| c.is_alphabetic()).count();
    value.len() >= 6 && letters >= 3 && (has_digit(value) || has_inner_sign) && !is_technical(value)
}

/// Whether it is built on a term such as `sha256` or `16bytes`.
fn is_technical(value: &str) -> bool {
    let mut numbered = value
        .split(|c: char| c.is_ascii_digit())
        .rev()
        .skip(1)
        .filter_map(|part| words(part).last());
    words(value).all(|word| TECHNICAL.has(word))
        || !has_sign(value) && numbered.any(|word| TECHNICAL.has(word)) && !is_jumbled(value)
}

/// Whether it looks like a password even with no name right before it.
pub fn is_strong_password(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let mixed = has_both_cases(value) && (digits >= 2 || is_jumbled(value));
    value.len() >= 8 && digits > 0 && (has_sign(value) || mixed) && is_like_a_password(value)
}

/// Whether it has all that a password policy asks for.
pub fn is_unmistakable_password(value: &str) -> bool {
    has_sign(value) && has_both_cases(value) && is_strong_password(value)
}

/// Lower-case words and numbers joined by signs, as resources are named: `ingress-tls-2026`.
pub fn is_slug(value: &str) -> bool {
    let is_code_in_capitals = value.contains(char::is_uppercase) && is_jumbled(value);
    let is_odd = has_both_cases(value) || has_sign(value) || is_code_in_capitals;
    value.contains(['-', '_', '.', ':', '/']) && !is_odd
}

/// Whether it is a type, a setting or a well-known default.
pub fn is_everyday(value: &str) -> bool {
    let is_listed = |word| EVERYDAY.has(word) || GRAMMAR.has(word);
    !has_sign(value) && has_idle_digits(value) && words(value).all(is_listed)
}

pub fn has_everyday_word(value: &str) -> bool {
    EVERYDAY.any_in(value) || GRAMMAR.any_in(value)
}

/// No digits, or only such as in `password2` and `test123`.
pub fn has_idle_digits(value: &str) -> bool {
    let mut numbers = value.split(|c: char| !c.is_ascii_digit());
    numbers.all(|number| number.len() < 2 || "1234567890".starts_with(number))
}

/// Whether it stands for a secret that is somewhere else, or yet to be filled in.
pub fn is_placeholder(value: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| value.contains(part));
    if has_filler(value) || has(&[MARK, "...", "…", "[a-z", "[A-Z", "0-9]"]) || is_template(value)
    {
        return true;
    }
    if is_jumbled(value) && has_digit(value) {
        return false;
    }
    let is_name = |name: &str| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || is_among(c, "_:."))
            && (has_idle_digits(name) || !has_both_cases(name))
    };
    let is_variable = value
        .strip_prefix(['$', '%', '@', ':'])
        .is_some_and(|name| is_name(name.trim_end_matches('%')));
    let is_bracketed = value.starts_with(['<', '{', '[', '('])
        || value.starts_with("__")
        || [('{', '}'), ('<', '>')]
            .iter()
            .any(|&(open, close)| value.contains(open) && value.ends_with(close));
    is_variable
        || has(&["${", "$(", "{{", "#{", "%(", "%s:", "{}"])
        || is_bracketed
            && (has_idle_digits(value) && !is_unmistakable_password(value) || value.contains(' '))
        || !has_sign(value)
            && has_idle_digits(value)
            && (STAND_INS.any_in(value) || is_described(value))
}

/// As in `my-smtp-password` and `test_stripe_key`.
fn is_described(value: &str) -> bool {
    let is_sample = words(value).next().is_some_and(|word| ["my", "test", "some"].contains(&word));
    is_sample && words(value).skip(1).last().is_some_and(|word| EVERYDAY.has(word))
}

fn is_template(value: &str) -> bool {
    let variable =
        split_run(value.strip_prefix('$').unwrap_or_default().trim_start_matches('$'), |c| {
            c.is_ascii_uppercase() || c == '_'
        })
        .0;
    variable.len() >= 5 || ["${", "{{", "<%", "ENC["].iter().any(|open| value.starts_with(open))
}

/// Whether its characters have been blanked out.
pub fn has_filler(value: &str) -> bool {
    ["***", "•••", "_xxx", "-xxx", "xxxxx", "XXXXX", "EXAMPLE", "0000000000"]
        .iter()
        .any(|it| value.contains(it))
}

/// Whether it says where something is: a URL, a path, a package or a variable.
pub fn is_location(value: &str) -> bool {
    let is_lower = |part: &str| {
        part.len() >= 2 && part.bytes().all(|b| matches!(b, b'a'..=b'z' | b'-' | b'_'))
    };
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let (file, line) = extension.split_once([':', '#']).unwrap_or((extension, ""));
    let is_file = file.len() <= 5
        && is_lower(file)
        && line.len() < 10
        && !value.contains(['!', '%', '^', '&', ')', '}', ';', '?']);
    let is_path = value.contains(['/', '\\'])
        && (value.split(['/', '\\']).filter(|part| is_lower(part) && !is_jumbled(part)).count()
            >= 2
            || value.starts_with(['/', '~', '.']) && !is_jumbled(value));
    let is_variable = value.contains('_')
        && value.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && !is_jumbled(value);
    let is_versioned = value.rsplit_once('@').is_some_and(|(_, version)| {
        let is_tag = version.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        version.starts_with("sha256:")
            || is_tag && !has_both_cases(value)
            || version.contains('.')
                && version.starts_with(|c: char| c.is_ascii_digit() || is_among(c, "v^~"))
                && !has_both_cases(version)
    });
    // An issue, as in `acme/api#868`, or a commit.
    let is_reference = value.starts_with("HEAD")
        || value.contains('/') && value.trim_end_matches(char::is_numeric).ends_with('#');
    is_versioned
        || is_reference
        || value.contains("://")
        || value.starts_with("arn:")
        || is_file
        || is_path
        || is_variable
}
