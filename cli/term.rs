//! Everything that is printed goes through here, so that users' text stays text.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use plan_to_git_sinks::is_bidi_control;
use serde::Serialize;

use crate::engine::{Cause, Error, Result};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Whether a character could steer a terminal, reorder what it shows, or give an agent a line or a
/// text that a person does not see.
fn is_unsafe(c: char) -> bool {
    let is_hidden = matches!(c, '\u{2028}' | '\u{2029}' | '\u{e0000}'..='\u{e007f}');
    (c.is_control() && c != '\n' && c != '\t') || is_bidi_control(c) || is_hidden
}

/// Text from outside, made harmless.
pub fn safe(text: impl Display) -> String {
    text.to_string().replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}")
}

/// Harmless text in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", safe(text))
}

/// `1 plan`, `2 plans`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints a line. Colour is dropped on a pipe, and under `NO_COLOR`.
pub fn line(text: fmt::Arguments) -> Result<()> {
    written(anstream::stdout().write_all(styled_line(text).as_bytes()))
}

/// A line may hold our own styles, so only [`safe`] can take escapes out. Bidi controls go here.
fn styled_line(text: impl Display) -> String {
    format!("{text}\n").replace(is_bidi_control, "\u{fffd}")
}

macro_rules! say {
    ($($text:tt)*) => { $crate::term::line(format_args!($($text)*)) };
}
pub(crate) use say;

pub fn raw(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    written(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_string_pretty(value).cause("cannot encode the output")?;
    // JSON escapes only some of these.
    while let Some(c) = json.chars().find(|&c| is_unsafe(c)) {
        let units =
            c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")).collect::<String>();
        json = json.replace(c, &units);
    }
    json.push('\n');
    raw(json.as_bytes())
}

/// The one line that a hook may print, for its agent to show.
pub fn notice(message: &str) -> Result<()> {
    raw(format!("{}\n", serde_json::json!({"systemMessage": safe(message)})).as_bytes())
}

/// A reader who has seen enough, as in `render | head`, is no failure.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.cause("cannot write to stdout"),
    }
}

/// Prints a line on stderr. If that fails, there is nowhere to say so.
pub fn aside(text: impl Display) {
    let _ = anstream::stderr().write_all(styled_line(text).as_bytes());
}

/// Overwrites the terminal's last line, on stderr.
pub fn status(text: impl Display) {
    let _ = io::stderr().write_all(format!("\r{:60}\r", text.to_string()).as_bytes());
}

pub fn error(error: &Error) {
    aside(format_args!("{} {}", paint(BAD.bold(), "error:"), explained(error, 2)));
}

pub fn warning(error: &Error) {
    aside(format_args!("{} {}", paint(NOTE.bold(), "warning:"), explained(error, 2)));
}

/// The cause, and below it the remedy.
pub fn explained(error: &Error, indent: usize) -> String {
    let hint = error
        .hint
        .as_ref()
        .map(|hint| format!("\n{:indent$}{} {}", "", paint(DIM, "hint:"), safe(hint)));
    safe(&error.message) + &hint.unwrap_or_default()
}

pub fn branch_name(branch: Option<&str>) -> String {
    paint(BOLD, branch.unwrap_or("a detached HEAD"))
}
