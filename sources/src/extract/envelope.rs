//! Recognises text that a client has put into a prompt, whatever the client.
//!
//! A source strips the wrappers that it knows. In any other, there is no telling which part the
//! user typed.

use crate::text::phrase::{self, among};

/// A label with one of these words introduces what a program has added: "Active file:".
const LABELS: &str = "context selection selected tabs active attached attachment attachments \
    contents request message sender from automation scheduled reminder notification system user \
    users assistant human clipboard pasted terminal output referenced files diagnostics cursor \
    editor workspace current open";

/// Whether the text has the markup with which programs set off what they add.
pub fn has_markup(text: &str) -> bool {
    let is_several_lines = text.lines().nth(1).is_some();
    let sets_off = |line: &str| {
        is_divider(line) || is_heading(line) || is_label(line) || line.starts_with("{\"")
    };
    has_tag(text) || (is_several_lines && text.lines().map(str::trim).any(sets_off))
}

/// Whether a prompt is a command to the client, or has been relayed by it.
pub fn is_command_or_relayed(prompt: &str) -> bool {
    let first_word = prompt.split_whitespace().next().unwrap_or_default();
    let command = first_word.strip_prefix(['/', '!', '$']).unwrap_or_default();
    let is_command = command.starts_with(|c: char| c.is_ascii_alphabetic())
        && (first_word.starts_with('!') || !command.contains(['/', '.']))
        && !command.contains(char::is_uppercase);
    let label = prompt.split_once(':').map_or("", |(label, _)| label).to_lowercase();
    let is_relayed = phrase::has_any(
        &phrase::words(&label),
        &[
            "^ new|relayed|forwarded? message|notification from",
            "^ system|automation|reminder|scheduled task|prompt|message|run? $",
            "sent a message",
        ],
    );
    let opens_with_bracket = |line: &str| is_bracketed(line.trim_start());
    is_command || is_relayed || prompt.starts_with("{\"") || prompt.lines().any(opens_with_bracket)
}

/// `</selection>` or `<file path="a">`, unless it is quoted as code. `Vec<String>` is neither.
fn has_tag(text: &str) -> bool {
    let is_markup = |tag: &str| match tag.strip_prefix('/') {
        Some(name) => starts_with_tag_name(name),
        None => starts_with_tag_name(tag) && tag.contains("=\""),
    };
    // A backtick without a partner quotes nothing.
    let step = if text.matches('`').count().is_multiple_of(2) { 2 } else { 1 };
    text.split('`').step_by(step).any(|prose| prose.split('<').skip(1).any(is_markup))
}

fn starts_with_tag_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.contains('>')
}

/// A line that opens with `<context>`, `[Scheduled task]` or `[[PLAN]]`. `[1, 2]` and `[x]` are typed.
fn is_bracketed(line: &str) -> bool {
    let is_tag = line.strip_prefix('<').is_some_and(|rest| {
        starts_with_tag_name(rest) || rest.starts_with("!--") || rest.starts_with(['<', '|'])
    });
    let inside = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let is_note = inside.is_some_and(|(inside, after)| {
        let letters = inside.trim_start_matches('[').chars().take_while(|c| c.is_alphabetic());
        letters.count() > 2 && !after.starts_with('(')
    });
    is_tag || is_note
}

/// `--- Files ---`, a rule, or a fence.
fn is_divider(line: &str) -> bool {
    ["---", "===", "***", "```", "~~~", ">>>", "───", "___"].iter().any(|it| line.starts_with(it))
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn is_label(line: &str) -> bool {
    let Some((label, value)) = line.split_once(':') else { return false };
    let label = label.to_lowercase();
    let words = phrase::words(&label);
    let names_file = words.contains(&"file") && value.contains('.');
    words.len() <= 12 && (names_file || words.iter().any(|word| among(LABELS, word)))
}
