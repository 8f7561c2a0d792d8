//! Keys that span lines, however they were quoted, indented, escaped or cut off.

use super::randomness;

use super::text::{first_line, head, is_among, range_in, split_run};

/// Key material is wrapped at this width or more.
const FULL_LINE: usize = 40;
const HEADERS: [&str; 5] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:"];

/// The body of a PEM or PGP block and whether it is private, given what follows `BEGIN`.
pub fn armored(after: &str) -> Option<(&str, bool)> {
    let (label, _) = split_run(head(after, 48), |c| c.is_ascii_alphanumeric() || c == ' ');
    let mut rest = after[label.len()..].strip_prefix('-')?.trim_start_matches('-');
    for _ in HEADERS {
        let line = past_line_break(rest);
        if HEADERS.iter().any(|header| line.starts_with(header)) {
            let header = first_line(head(line, 120)).split("\\n").next().unwrap_or_default();
            rest = &line[header.len()..];
        }
    }
    let is_private = ["PRIVATE", "SECRET", "Static key"].iter().any(|word| label.contains(word));
    Some((body(rest, 0)?, is_private))
}

/// The private part of a PuTTY key, given what follows `Private-Lines:`.
pub fn putty(after: &str) -> Option<&str> {
    body(after.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()), 0)
}

/// A value together with the lines that it was wrapped onto.
pub fn with_wrapped_lines<'a>(text: &'a str, value: &'a str) -> &'a str {
    let range = range_in(text, value);
    let rest = &text[range.end..];
    let is_full_line =
        value.len() >= FULL_LINE && rest.starts_with(['\r', '\n']) && value.chars().all(is_base64);
    // A shorter line is more of the value only if it is all that the line holds.
    let goes_on = || {
        let line = first_line(head(past_line_break(rest), 4 * FULL_LINE)).trim_end_matches('=');
        line.chars().all(is_base64) && randomness::is_jumbled(line)
    };
    let more = (is_full_line && goes_on()).then(|| body(rest, value.len())).flatten();
    more.map_or(value, |more| &text[range.start..range_in(text, more).end])
}

/// The lines of base64 at the start of a text, of which `earlier` bytes came before it.
fn body(text: &str, earlier: usize) -> Option<&str> {
    let start = past_line_break(text);
    let mut rest = start;
    let mut length = 0;
    loop {
        let (data, after) = split_run(rest, is_base64);
        let padding = split_run(after, |c| c == '=').0;
        let (line, after) = rest.split_at(data.len() + padding.len());
        let next = past_line_break(after.trim_start_matches(['.', '…']));
        let is_last = length > 0
            && (next.starts_with("--") && head(next, 10).contains("END")
                || next.starts_with('=')
                || line.ends_with('=') && !after.starts_with(is_base64)
                || rest.starts_with('='));
        let is_material =
            line.len() >= 8 && randomness::is_jumbled(line) && !after.starts_with(['_', '-', ':'])
                || line.len() >= FULL_LINE;
        if line.is_empty() || !is_material && !is_last {
            return (length > 0 && earlier + length >= 16).then(|| &start[..length]);
        }
        length = start.len() - after.len();
        rest = next;
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '+' || c == '/'
}

/// Skips what may stand between two lines of a key: indentation, quotes, comment marks, `\n`.
fn past_line_break(text: &str) -> &str {
    const SEPARATORS: [&str; 7] = ["\\n", "\\r", "+ ", "+\n", "+\r", "// ", "<br>"];
    let mut rest = text;
    while text.len() - rest.len() < 120 {
        let separator = SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator));
        let sign = || rest.strip_prefix(|c: char| c.is_whitespace() || is_among(c, "\"',>#*\\"));
        let Some(shorter) = separator.or_else(sign) else { break };
        rest = shorter;
    }
    rest
}
