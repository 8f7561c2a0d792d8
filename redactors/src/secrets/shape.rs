//! What a value looks like on its own: a password, a placeholder, a path or code.

use super::MARK;
use super::randomness::{TECHNICAL, is_jumbled};
use super::text::{Words, is_among, last_run, split_run, words};

/// Signs that passwords have, and names do not.
const SIGNS: [char; 10] = ['!', '#', '%', '*', '^', '$', '@', '&', '?', '~'];

/// One of these makes a value a stand-in.
static STAND_INS: Words = Words::new(
    "your yours example dummy fake mock placeholder changeme changeit replaceme todo tbd fixme \
     redacted masked foo xxx yourpassword mypassword mysecret mysecretpassword mypass mytoken \
     testpass testpassword",
);

/// The words of types, settings and well-known defaults.
pub static EVERYDAY: Words = Words::new(
    "password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api \
     auth access refresh client credential credentials user username admin root guest db database \
     postgres postgresql mysql redis mongo rabbitmq minio minioadmin app dev development local \
     prod production staging default new old current plain plaintext raw value name text string \
     str bytes bool boolean int integer number char varchar object any unknown undefined null nil \
     none true false yes no on off empty blank unset optional required mandatory include omit \
     inherit auto random secure strong weak super long short valid correct incorrect same env \
     environment variable vault keychain keyring file stdin prompt input field form hash bcrypt \
     scrypt argon jwt bearer basic oauth session cookie private public read write email login \
     reset confirm manager characters chars minimum maximum min max length id option options flag \
     my me test testing sample change replace insert here hidden some wrong invalid bar baz xyz",
);

/// Words that show a run of words to be a sentence.
pub static GRAMMAR: Words = Words::new(
    "a an the is are was be been must should will can cannot not no of to for from in on at by \
     with and or if when that this it its as via per only do does has have enter please your",
);

/// The starts of values that look random and are no secret: identifiers, public keys, images.
#[rustfmt::skip]
const PUBLIC_STARTS: &[&str] = &[
    "pk_", "pk.", "pk-", "phc_", "cus_", "price_", "prod_", "sub_", "pi_", "ch_", "cs_", "evt_",
    "acct_", "in_", "pm_", "si_", "txn_", "req_", "msg_", "toolu_", "call_", "resp_", "run_",
    "thread_", "asst_", "file-", "file_", "org-", "org_", "proj_", "user_", "chatcmpl-", "dpl_",
    "prj_", "team_", "sha1-", "sha256-", "sha384-", "sha512-", "nonce-", "age1", "bafy", "bafk",
    "bc1q", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw",
    "MCowBQ", "iVBORw0", "/9j/", "R0lGOD", "UklGR", "JVBER", "PHN2Zy", "H4sI", "ssh-", "_ZN",
    "_RN",
];

pub fn is_hex(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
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
fn has_idle_digits(value: &str) -> bool {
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
    let variable = split_run(value.strip_prefix('$').unwrap_or_default(), |c| {
        c.is_ascii_uppercase() || c == '_'
    })
    .0;
    variable.len() >= 5 || ["${", "{{", "<%", "ENC["].iter().any(|open| value.starts_with(open))
}

/// Whether its characters have been blanked out.
pub fn has_filler(value: &str) -> bool {
    ["***", "•••", "xxxxx", "XXXXX", "EXAMPLE", "0000000000"].iter().any(|it| value.contains(it))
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
        version.starts_with("sha256:")
            || version.contains('.')
                && version.starts_with(|c: char| c.is_ascii_digit() || is_among(c, "v^~"))
                && !has_both_cases(version)
    });
    is_versioned
        || value.contains("://")
        || value.starts_with("arn:")
        || is_file
        || is_path
        || is_variable
}

/// Whether it is an expression or a flag, which only a value without quotes can be.
pub fn is_code(value: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| value.contains(part));
    let is_hex_literal = value.starts_with("0x") && value.len() < 26;
    if is_hex_literal
        || has(&["(\"", r"\s*", r"\u00", r"\x0"])
        || has(&["::", "()", "('"]) && !has_sign(value)
    {
        return true;
    }
    if is_jumbled(value) && value.len() >= if has_digit(value) { 10 } else { 20 } {
        return false;
    }
    let value = value.trim_start_matches(['&', '*', '!', '@', '#']);
    let (path, rest) = split_run(value, |c| c.is_ascii_alphanumeric() || is_among(c, "_.:?!$-"));

    let has_inner_number = value
        .as_bytes()
        .array_windows()
        .any(|three| matches!(three, [b'0'..=b'9', b'0'..=b'9', b'a'..=b'z']));
    let is_leet = has_both_cases(value)
        && (has_inner_number || value.starts_with(char::is_uppercase) && has_digit(path));
    let is_call = rest.starts_with(['(', '[', '<', '{', '>', '='])
        && !rest.ends_with(|c: char| c.is_ascii_digit());
    let is_member = rest.is_empty() && path.contains(['.', '_']);
    (is_call || is_member) && !ends_in_number(value) && !is_leet || value.starts_with("--")
}
