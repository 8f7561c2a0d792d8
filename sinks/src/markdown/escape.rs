//! Keeps text from acting: no HTML, image, link definition, mention or bot command survives.

use super::preceding::{Preceding, word};
use super::references::break_false_references;
use super::zones::{Zone, zones};
use super::{BREAK, Flavor, closed, is_bidi_control, is_in_margin, mask, printable};

/// Markdown that shows what `markdown` says, does nothing else, and leaves nothing open.
pub fn escape(markdown: &str, flavor: Flavor) -> String {
    let mut text = printable(markdown);
    if flavor == Flavor::GitLab {
        text = break_quote_fences(&text);
    }
    break_false_references(&escape_characters(&closed(&text), flavor), flavor)
}

/// One line of plain text for an HTML element, where Markdown's escapes and code spans do not work.
pub fn html_text(line: &str) -> String {
    let line = printable(line);
    let mut html = String::new();
    for (at, c) in line.char_indices() {
        match c {
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '\n' => html.push(' '),
            _ => html.push(c),
        }
        let starts_word = !line[..at].ends_with(char::is_alphanumeric);
        let is_sign = "@#!%~$[".contains(c) || starts_word && "&/".contains(c);
        if is_sign && line[at + 1..].starts_with(|next: char| !next.is_whitespace()) {
            html.push(BREAK);
        }
    }
    html
}

/// On GitLab a bare `>>>` opens a quote, and the next one ends it even inside a code block,
/// whose remainder would then act as prose.
fn break_quote_fences(text: &str) -> String {
    let broken = |line: &str| {
        let Some((margin, rest)) = line.split_once(">>>") else { return line.to_owned() };
        let words = rest.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
        let is_bare = words.is_empty() || words.starts_with("[!");
        if is_bare && margin.chars().all(is_in_margin) {
            format!("{margin}{BREAK}>>>{rest}")
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(broken).collect()
}

fn escape_characters(text: &str, flavor: Flavor) -> String {
    let masked = mask(text);
    let zones = zones(text, &masked);
    let mut out = String::with_capacity(text.len());
    let mut before = Preceding::nothing();
    for (at, c) in text.char_indices() {
        let zone = zones[at];
        let rest = &text[at + c.len_utf8()..];
        let is_masked = zone != Zone::CodeBlock && masked.as_bytes()[at] != text.as_bytes()[at];
        // GitHub's bare URLs run on through backticks and brackets, and would undo what they open.
        if before.may_be_in_url() && zone != Zone::Prose && matches!(c, '`' | '[') {
            out.push(' ');
            before.end_url();
        }
        // GitHub sees a table in a few places where the parser does not, and its cells cut code.
        if before.blank_line && matches!(zone, Zone::Prose | Zone::CodeSpan) && is_rule(&text[at..])
        {
            out.push(BREAK);
        }
        match c {
            _ if zone == Zone::LineBreak => out.push(c),
            // Blocks are found before code spans, and can tear one apart.
            _ if is_masked && zone == Zone::CodeSpan => match c {
                '<' if before.blank_line => out.extend([c, BREAK]),
                ':' => out.extend([BREAK, c]),
                _ => out.push(c),
            },
            // An entity would become part of the URL, and show.
            '<' if is_masked && before.may_be_in_url() => out.extend([c, BREAK]),
            '<' if is_masked => {
                if before.escaped {
                    out.pop();
                }
                out += "&lt;";
            }
            _ if is_masked => out.extend(['\\', c]),
            // Parsers pair backticks differently once one is left over.
            '`' if zone == Zone::Prose && !before.escaped => out += "\\`",
            '&' if !zone.is_code() && !before.escaped && is_bidi_entity(rest) => out += "&amp;",
            '@' if before.mentions(zone, rest, flavor) => out.extend([c, BREAK]),
            _ if zone == Zone::AtSign => out.extend([c, BREAK]),
            '/' if before.commands(zone, rest) || before.is_quick_action(zone, rest, flavor) => {
                if zone.is_code() {
                    out.extend([c, BREAK]);
                } else {
                    out += "&#47;";
                }
            }
            _ => out.push(c),
        }
        before.advance(c, zone, rest);
    }
    out
}

/// Whether an `&` before `rest` would be shown as a bidi control.
fn is_bidi_entity(rest: &str) -> bool {
    let name = word(rest.strip_prefix('#').unwrap_or(rest));
    let number = match name.strip_prefix(['x', 'X']) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => name.parse(),
    };
    match number {
        Ok(number) => rest.starts_with('#') && char::from_u32(number).is_some_and(is_bidi_control),
        Err(_) => rest.starts_with("lrm;") || rest.starts_with("rlm;"),
    }
}

/// Whether a line could be the one under a table's head.
fn is_rule(line: &str) -> bool {
    line.starts_with(['|', ':', '-']) && {
        let line = line.lines().next().unwrap_or(line);
        line.contains('-') && line.chars().all(|c| "|:- \t".contains(c))
    }
}
