//! Tells an expression from a password with signs in it. Only a value without quotes can be one.

use super::randomness::is_jumbled;
use super::shape::{ends_in_number, ends_in_size, has_both_cases, has_digit, has_sign};
use super::text::{is_among, split_run};
use super::vocabulary::is_mostly_jargon;

/// Whether it is an expression, an identifier or a flag.
pub fn is_code(value: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| value.contains(part));
    let is_hex_literal = value.starts_with("0x") && value.len() < 26;
    if is_hex_literal
        || has(&["(\"", "](#", r"\s*", r"\u00", r"\u{", r"\x0", "a-zA-Z", "%M:%S"])
        || has(&["::", "()", "('"]) && !has_sign(value)
        || value.ends_with("_*")
        || is_attribute(value)
        || is_call(value)
        || is_built_from_jargon(value)
    {
        return true;
    }
    let shortest_random = if has_digit(value) { 10 } else { 20 };
    if value.len() >= shortest_random && is_jumbled(value) {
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
    let opens = rest.starts_with(['(', '[', '<', '{', '>', '='])
        && !rest.ends_with(|c: char| c.is_ascii_digit());
    let is_member = rest.is_empty() && path.contains(['.', '_']) && !has_year(path);
    (opens || is_member) && !ends_in_number(value) && !is_leet || value.starts_with("--")
}

/// Whether it is a call, a member or a variable whose name is jargon. Such a name may hold so many
/// digits and capitals that it looks random.
fn is_built_from_jargon(value: &str) -> bool {
    let name = value.trim_start_matches(['&', '*', '$']);
    let (path, rest) = split_run(name, |c| c.is_ascii_alphanumeric() || is_among(c, "_.:?->"));
    let is_member = path.contains(['.', ':', '>']);
    let opens = rest.starts_with(['(', '[', '<']) && (is_member || !ends_in_number(rest));
    let is_reference = value.starts_with('&') && name.starts_with(char::is_uppercase);
    let is_variable = rest.is_empty()
        && !path.contains('-')
        && !has_year(path)
        && (is_reference || ends_in_size(path) || !path.ends_with(|c: char| c.is_ascii_digit()));
    (opens || is_variable) && is_mostly_jargon(path)
}

/// As in `svc.signRS256(payload)` and `ERC20(address)`, whatever its names are.
fn is_call(value: &str) -> bool {
    let (path, rest) = split_run(value, |c| c.is_ascii_alphanumeric() || is_among(c, "_."));
    let is_name = |name: &str| name.starts_with(|c: char| c.is_ascii_alphabetic());
    let Some(arguments) = rest.strip_prefix('(') else { return false };
    path.split('.').all(is_name)
        && (path.contains('.') || is_name(arguments) || arguments.starts_with("0x"))
        && rest.ends_with([')', '('])
        && !has_sign(rest)
}

/// As in `class="text-red-500`, which is the next attribute of a tag.
fn is_attribute(value: &str) -> bool {
    value.split_once("=\"").is_some_and(|(name, _)| name.bytes().all(|b| b.is_ascii_alphabetic()))
}

/// People put years in secrets, and not in the names of variables.
fn has_year(path: &str) -> bool {
    path.split('_').any(|part| part.len() == 4 && part.starts_with("20") && part != "2048")
}
