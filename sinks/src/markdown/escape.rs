//! Keeps text from acting: no HTML, image, link definition, mention or bot command survives.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::references::break_false_references;
use super::{
    BREAK, Flavor, closed, is_bidi_control, is_in_margin, is_listed, mask, parse, printable,
};

/// Bots read the raw body, so these names are broken in code too.
const BOTS: &str = "amazon-q bors claude codex coderabbit coderabbitai copilot cursor dependabot \
    devin gemini gemini-cli gemini-code-assist greptile greptileai jules mergify mergifyio \
    openhands renovate renovatebot rustbot sourcery-ai";

/// Slash commands that are broken wherever they stand in prose, and at a line's start in code.
const COMMANDS: &str = "approve assign azp backport cc cherry-pick cherrypick close deploy \
    describe gemini hold improve label lgtm lock merge milestone oc ok-to-test opencode override \
    publish q rebase release reopen rerun retest retitle revert review test unassign unhold";

/// What a byte is to the parser.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    /// Marks, and the addresses of links.
    Syntax,
    Prose,
    CodeSpan,
    CodeBlock,
    /// The last byte of an entity that stands for `@`.
    AtSign,
    /// The `<` of a `<br>` in a table, which has no other way to break a line.
    LineBreak,
}

impl Zone {
    fn is_code(self) -> bool {
        matches!(self, Self::CodeSpan | Self::CodeBlock)
    }
}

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
    let mut seen = Seen { blank_line: true, previous: '\n', ..Seen::default() };
    for (at, c) in text.char_indices() {
        let zone = zones[at];
        let rest = &text[at + c.len_utf8()..];
        let hazard = zone != Zone::CodeBlock && masked.as_bytes()[at] != text.as_bytes()[at];
        // GitHub's bare URLs run on through backticks and brackets, and would undo what they open.
        if seen.url.is_some() && zone != Zone::Prose && matches!(c, '`' | '[') {
            out.push(' ');
            seen.url = None;
        }
        // GitHub sees a table in a few places where the parser does not, and its cells cut code.
        if seen.blank_line && matches!(zone, Zone::Prose | Zone::CodeSpan) && is_rule(&text[at..]) {
            out.push(BREAK);
        }
        match c {
            _ if zone == Zone::LineBreak => out.push(c),
            // Blocks are found before code spans, and can tear one apart.
            _ if hazard && zone == Zone::CodeSpan => match c {
                '<' if seen.blank_line => out.extend([c, BREAK]),
                ':' => out.extend([BREAK, c]),
                _ => out.push(c),
            },
            // An entity would become part of the URL, and show.
            '<' if hazard && seen.url.is_some() => out.extend([c, BREAK]),
            '<' if hazard => {
                out.truncate(out.len() - usize::from(seen.escaped));
                out += "&lt;";
            }
            _ if hazard => out.extend(['\\', c]),
            // Parsers pair backticks differently once one is left over.
            '`' if zone == Zone::Prose && !seen.escaped => out += "\\`",
            '&' if !zone.is_code() && !seen.escaped && is_bidi_entity(rest) => out += "&amp;",
            '@' if seen.mentions(zone, rest, flavor) => out.extend([c, BREAK]),
            _ if zone == Zone::AtSign => out.extend([c, BREAK]),
            '/' if seen.commands(zone, rest) || seen.is_quick_action(zone, rest, flavor) => {
                if zone.is_code() {
                    out.extend([c, BREAK]);
                } else {
                    out += "&#47;";
                }
            }
            _ => out.push(c),
        }
        seen.advance(c, zone, rest);
    }
    out
}

fn zones(text: &str, masked: &str) -> Vec<Zone> {
    let mut zones = vec![Zone::Syntax; masked.len()];
    let mut verbatim = false;
    for (event, range) in parse(masked) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                zones[range].fill(Zone::CodeBlock);
                verbatim = true;
            }
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                verbatim = true;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Link) => verbatim = false,
            Event::Code(_) => zones[range].fill(Zone::CodeSpan),
            // A row of nothing but `<br>` would start a block of HTML.
            Event::End(TagEnd::TableHead | TagEnd::TableRow)
                if text[range.clone()].contains('|') =>
            {
                for at in line_breaks(&text[range.clone()]).map(|at| range.start + at) {
                    if zones[at] == Zone::Prose {
                        zones[at] = Zone::LineBreak;
                    }
                }
            }
            Event::Text(shown) if !verbatim => {
                let is_entity = &*shown == "@" && range.len() > 1;
                zones[range.clone()].fill(Zone::Prose);
                if is_entity {
                    zones[range.end - 1] = Zone::AtSign;
                }
            }
            _ => {}
        }
    }
    zones
}

/// The offset of each `<br>` that no backslash escapes.
fn line_breaks(row: &str) -> impl Iterator<Item = usize> {
    row.match_indices('<').map(|(at, _)| at).filter(|&at| {
        let is_tag =
            ["<br>", "<br/>", "<br />"].iter().any(|tag| starts_in_any_case(&row[at..], tag));
        is_tag && !row[..at].ends_with('\\')
    })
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

/// What the text before a character says about it.
#[derive(Default)]
struct Seen {
    previous: char,
    escaped: bool,
    /// The line has had only spaces and quote marks so far.
    blank_line: bool,
    open_brackets: usize,
    word_has_at_sign: bool,
    /// Inside what may be a bare URL, and whether GitHub is sure to link it.
    url: Option<bool>,
}

impl Seen {
    fn advance(&mut self, c: char, zone: Zone, rest: &str) {
        let prose = zone == Zone::Prose;
        self.url = self.url.map(|is_sure| is_sure && prose);
        match c {
            '\n' if self.previous == '\n' => self.open_brackets = 0,
            '[' if prose => self.open_brackets += 1,
            ']' if prose && !self.escaped => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            ']' if !prose => self.url = None,
            '@' => self.word_has_at_sign = true,
            'h' | 'H' | 'f' | 'F' | 'w' if prose && self.url.is_none() && starts_url(c, rest) => {
                let apart = self.previous.is_ascii_whitespace() || "(*".contains(self.previous);
                self.url = Some(apart && self.open_brackets == 0 && has_plain_host(rest));
            }
            _ => {}
        }
        if c.is_ascii_whitespace() || c == '<' || c == '|' && !prose {
            self.url = None;
            self.word_has_at_sign = false;
        }
        self.word_has_at_sign |= zone == Zone::AtSign;
        self.blank_line = c == '\n' || self.blank_line && (c.is_whitespace() || c == '>');
        self.escaped = c == '\\' && !self.escaped;
        self.previous = c;
    }

    /// Whether an `@` before `rest` calls somebody. In an e-mail address or a URL it does not.
    fn mentions(&self, zone: Zone, rest: &str, flavor: Flavor) -> bool {
        let in_word = self.previous.is_ascii_alphanumeric();
        if zone == Zone::Prose {
            // The others do not link every address that GitHub does, and allow more in a name.
            let is_github = flavor == Flavor::GitHub;
            let in_url = self.url == Some(true) && (is_github || self.previous == '/');
            let in_address = in_word && !self.word_has_at_sign || in_url;
            let signs = if is_github { "&" } else { "&\\_." };
            !in_address
                && rest.starts_with(|c: char| c.is_ascii_alphanumeric() || signs.contains(c))
        } else {
            !in_word && self.previous != '/' && is_listed(BOTS, word(rest))
        }
    }

    /// Whether a `/` before `rest` gives an order. One that starts a longer path does not.
    fn commands(&self, zone: Zone, rest: &str) -> bool {
        if !self.previous.is_whitespace() {
            return false;
        }
        let name = word(rest);
        let known = || is_listed(COMMANDS, name.strip_prefix("remove-").unwrap_or(name));
        if name.is_empty() || starts_path(rest) {
            return false;
        }
        if zone.is_code() { self.blank_line && known() } else { self.blank_line || known() }
    }

    /// Whether GitLab might run a `/` before `rest`. Its commands change with each release, and it
    /// pairs backticks in a way of its own, so any word counts, in code too.
    fn is_quick_action(&self, zone: Zone, rest: &str, flavor: Flavor) -> bool {
        let starts_line = self.previous == '\n' && rest.starts_with(char::is_alphabetic);
        // A path in code is left as it can be copied. No command is followed by a slash.
        flavor == Flavor::GitLab && starts_line && !(zone.is_code() && starts_path(rest))
    }
}

/// Whether a line could be the one under a table's head.
fn is_rule(line: &str) -> bool {
    line.starts_with(['|', ':', '-']) && {
        let line = line.lines().next().unwrap_or(line);
        line.contains('-') && line.chars().all(|c| "|:- \t".contains(c))
    }
}

fn starts_url(first: char, rest: &str) -> bool {
    let starts = |with| starts_in_any_case(rest, with);
    match first.to_ascii_lowercase() {
        'h' => starts("ttp://") || starts("ttps://"),
        'f' => starts("tp://"),
        _ => starts("ww."),
    }
}

fn has_plain_host(url: &str) -> bool {
    let host = ["ttps://", "ttp://", "ww."].iter().find_map(|start| url.strip_prefix(start));
    host.is_some_and(|host| {
        let path =
            host.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-:".contains(c));
        host.starts_with(|c: char| c.is_ascii_alphanumeric()) && path.starts_with('/')
    })
}

fn starts_in_any_case(text: &str, with: &str) -> bool {
    text.get(..with.len()).is_some_and(|start| start.eq_ignore_ascii_case(with))
}

/// Whether the word after a `/` is followed by another `/`.
fn starts_path(rest: &str) -> bool {
    rest[word(rest).len()..].starts_with('/')
}

fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    &text[..end.unwrap_or(text.len())]
}
