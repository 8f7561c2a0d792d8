//! Reads a `.env` file.
//!
//! The loaders of `.env` files disagree on quotes, comments and `$`, and libraries stop at a bad
//! line or expand variables from this process. So this gives each reading that a value may have.

use std::mem;

pub const LIMIT_MIB: usize = 4;

/// Each variable, once for each reading of its value. One that is commented out counts.
pub fn parse(text: &str) -> Vec<(String, String)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut variables = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (line, next) = rest.split_once('\n').unwrap_or((rest, ""));
        variables.extend(assignment(line, rest));
        for part in shell_assignments(line).filter(|part| part.len() < line.len()) {
            variables.extend(assignment(part, part));
        }
        rest = next;
    }
    variables
}

/// The readings of `NAME: value`, or of `NAME=value` after any words such as `declare -x`.
fn assignment(line: &str, onward: &str) -> Vec<(String, String)> {
    let Some((left, value)) = line.split_once(['=', ':']) else { return Vec::new() };
    let mut words = left.trim_start_matches(['#', ' ', '\t']).split_whitespace();
    let name = words.next_back().unwrap_or_default();
    if words.next().is_some() && line[left.len()..].starts_with(':') {
        return Vec::new();
    }
    let value = value.trim_start();
    let readings = readings(value, &onward[line.len() - value.len()..]);
    readings.into_iter().map(|value| (name.to_owned(), value)).collect()
}

/// The parts of a line such as `A=1 B=2; export A B`.
fn shell_assignments(line: &str) -> impl Iterator<Item = &str> {
    line.split(';').flat_map(|command| command.split(" && ")).flat_map(|command| {
        let in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let is_start = move |&at: &usize| {
            let name = command[at + 1..].trim_start_matches(in_name);
            name.starts_with('=') && name.len() < command.len() - at - 1
        };
        let starts = command.match_indices([' ', '\t']).map(|(at, _)| at).filter(is_start);
        let mut start = 0;
        starts.chain([command.len()]).map(move |end| &command[mem::replace(&mut start, end)..end])
    })
}

/// `line` is the value to the end of its line, and `onward` to the end of the file.
fn readings(line: &str, onward: &str) -> Vec<String> {
    let quoted = line.chars().next().filter(|&c| "\"'`".contains(c)).and_then(|quote| {
        let inside = &onward[1..];
        let mut ends = inside.match_indices(quote).map(|(at, _)| &inside[..at]);
        ends.find(|value| quote != '"' || !value.ends_with('\\') || value.ends_with(r"\\"))
    });
    // Only a key or JSON spans lines. Any other open quote is a slip.
    let may_span = |value: &str| value.starts_with(['-', '{', '\n']);
    if let Some(value) = quoted.filter(|value| value.len() < line.len() || may_span(value)) {
        let escapes = [(r"\n", "\n"), ("\\\"", "\""), (r"\$", "$"), (r"\\", r"\")];
        let unescaped =
            escapes.iter().fold(value.to_owned(), |it, (from, to)| it.replace(from, to));
        return vec![value.to_owned(), unescaped];
    }
    let line = line.trim_start_matches(['"', '\'']);
    let value =
        line.split(" #").next().and_then(|it| it.split("\t#").next()).unwrap_or(line).trim();
    // Node's loader starts a comment at any `#`, and Compose writes a dollar sign twice.
    let before_comment = value.split('#').next().unwrap_or(value);
    vec![value.to_owned(), before_comment.to_owned(), value.replace("$$", "$")]
}
