//! Keeps text from acting: no HTML, image, link definition, mention or bot command survives.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{closed, mask, parse, printable};

/// Invisible, and enough to spoil a name for GitHub and for bots.
const BREAK: char = '\u{200b}';

/// Bots read the raw body, so these names are broken in code too.
const BOTS: &str = "amazon-q bors claude codex coderabbit coderabbitai copilot cursor dependabot \
    devin gemini gemini-cli gemini-code-assist greptile greptileai jules mergify mergifyio \
    openhands renovate renovatebot rustbot sourcery-ai";

/// Slash commands that are broken wherever they stand in prose, and at a line's start in code.
const COMMANDS: &str = "approve assign azp backport cc cherry-pick cherrypick close deploy \
    describe gemini hold improve label lgtm lock merge milestone oc ok-to-test opencode override \
    publish q rebase release reopen rerun retest retitle revert review test unassign unhold";

/// Whose Markdown a text is made safe for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    GitHub,
    GitLab,
    Gitea,
}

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
}

/// Markdown that shows what `markdown` says, does nothing else, and leaves nothing open.
pub fn escape(markdown: &str) -> String {
    let text = closed(&printable(markdown));
    let masked = mask(&text);
    let zones = zones(&masked);
    let mut out = String::with_capacity(text.len());
    let mut seen = Seen { blank_line: true, previous: '\n', ..Seen::default() };
    for (at, c) in text.char_indices() {
        let (zone, rest) = (zones[at], &text[at + c.len_utf8()..]);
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
            '@' if seen.mentions(zone, rest) => out.extend([c, BREAK]),
            _ if zone == Zone::AtSign => out.extend([c, BREAK]),
            '/' if seen.commands(zone, rest) => match zone {
                Zone::CodeSpan | Zone::CodeBlock => out.extend([c, BREAK]),
                _ => out += "&#47;",
            },
            _ => out.push(c),
        }
        seen.advance(c, zone, rest);
    }
    out
}

fn zones(masked: &str) -> Vec<Zone> {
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
            Event::Text(text) if !verbatim => {
                let is_entity = &*text == "@" && range.len() > 1;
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
            (self.url, self.word_has_at_sign) = (None, false);
        }
        self.word_has_at_sign |= zone == Zone::AtSign;
        self.blank_line = c == '\n' || self.blank_line && (c.is_whitespace() || c == '>');
        self.escaped = c == '\\' && !self.escaped;
        self.previous = c;
    }

    /// Whether an `@` before `rest` calls somebody. In an e-mail address or a URL it does not.
    fn mentions(&self, zone: Zone, rest: &str) -> bool {
        let in_word = self.previous.is_ascii_alphanumeric();
        if zone == Zone::Prose {
            let in_address = in_word && !self.word_has_at_sign || self.url == Some(true);
            !in_address && rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '&')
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
        !name.is_empty()
            && !rest[name.len()..].starts_with('/')
            && match zone {
                Zone::CodeSpan | Zone::CodeBlock => self.blank_line && known(),
                _ => self.blank_line || known(),
            }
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
    let starts = |with: &str| rest.get(..with.len()).is_some_and(|s| s.eq_ignore_ascii_case(with));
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

fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    &text[..end.unwrap_or(text.len())]
}

fn is_listed(list: &str, name: &str) -> bool {
    !name.is_empty() && list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}
