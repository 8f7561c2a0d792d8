//! What the text before a character says about it: whether it would mention or command.

use super::zones::Zone;
use super::{Flavor, is_listed, starts_in_any_case};

/// Bots read the raw body, so these names are broken in code too.
const BOTS: &str = "amazon-q bors claude codex coderabbit coderabbitai copilot cursor dependabot \
    devin gemini gemini-cli gemini-code-assist greptile greptileai jules mergify mergifyio \
    openhands renovate renovatebot rustbot sourcery-ai";

/// Slash commands that are broken wherever they stand in prose, and at a line's start in code.
const COMMANDS: &str = "approve assign azp backport cc cherry-pick cherrypick close deploy \
    describe gemini hold improve label lgtm lock merge milestone oc ok-to-test opencode override \
    publish q rebase release reopen rerun retest retitle revert review test unassign unhold";

/// Whether the current word is a web address without brackets around it.
#[derive(Clone, Copy, PartialEq)]
enum BareUrl {
    No,
    /// A forge might link it.
    Possibly,
    /// GitHub is sure to link it, so nothing in it is a mention.
    Certainly,
}

/// What has been read of a text so far.
pub struct Preceding {
    previous: char,
    /// A backslash escapes the next character.
    pub escaped: bool,
    /// The line has had only spaces and quote marks so far.
    pub blank_line: bool,
    open_brackets: usize,
    word_has_at_sign: bool,
    url: BareUrl,
}

impl Preceding {
    pub fn nothing() -> Self {
        Self {
            previous: '\n',
            escaped: false,
            blank_line: true,
            open_brackets: 0,
            word_has_at_sign: false,
            url: BareUrl::No,
        }
    }

    pub fn may_be_in_url(&self) -> bool {
        self.url != BareUrl::No
    }

    pub fn end_url(&mut self) {
        self.url = BareUrl::No;
    }

    /// Takes in the character `c`, which `rest` follows.
    pub fn advance(&mut self, c: char, zone: Zone, rest: &str) {
        let is_prose = zone == Zone::Prose;
        if !is_prose && self.url == BareUrl::Certainly {
            self.url = BareUrl::Possibly;
        }
        match c {
            '\n' if self.previous == '\n' => self.open_brackets = 0,
            '[' if is_prose => self.open_brackets += 1,
            ']' if is_prose && !self.escaped => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            ']' if !is_prose => self.end_url(),
            'h' | 'H' | 'f' | 'F' | 'w' if is_prose && !self.may_be_in_url() => {
                self.url = self.url_from(c, rest);
            }
            _ => {}
        }
        let ends_cell = c == '|' && !is_prose;
        if c.is_ascii_whitespace() || c == '<' || ends_cell {
            self.end_url();
            self.word_has_at_sign = false;
        }
        if c == '@' || zone == Zone::AtSign {
            self.word_has_at_sign = true;
        }
        self.blank_line = c == '\n' || self.blank_line && (c.is_whitespace() || c == '>');
        self.escaped = c == '\\' && !self.escaped;
        self.previous = c;
    }

    fn url_from(&self, first: char, rest: &str) -> BareUrl {
        let stands_apart = self.previous.is_ascii_whitespace() || "(*".contains(self.previous);
        if !starts_url(first, rest) {
            BareUrl::No
        } else if stands_apart && self.open_brackets == 0 && has_plain_host(rest) {
            BareUrl::Certainly
        } else {
            BareUrl::Possibly
        }
    }

    /// Whether an `@` before `rest` calls somebody. In an e-mail address or a URL it does not.
    pub fn mentions(&self, zone: Zone, rest: &str, flavor: Flavor) -> bool {
        let in_word = self.previous.is_ascii_alphanumeric();
        if zone == Zone::Prose {
            // GitLab and Gitea do not link every address that GitHub does, and allow more in a name.
            let is_github = flavor == Flavor::GitHub;
            let in_url = self.url == BareUrl::Certainly && (is_github || self.previous == '/');
            let in_address = in_word && !self.word_has_at_sign || in_url;
            let signs = if is_github { "&" } else { "&\\_." };
            !in_address
                && rest.starts_with(|c: char| c.is_ascii_alphanumeric() || signs.contains(c))
        } else {
            !in_word && self.previous != '/' && is_listed(BOTS, word(rest))
        }
    }

    /// Whether a `/` before `rest` gives an order. One that starts a longer path does not.
    pub fn commands(&self, zone: Zone, rest: &str) -> bool {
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
    pub fn is_quick_action(&self, zone: Zone, rest: &str, flavor: Flavor) -> bool {
        let starts_line = self.previous == '\n' && rest.starts_with(char::is_alphabetic);
        // A path in code is left as it can be copied. No command is followed by a slash.
        flavor == Flavor::GitLab && starts_line && !(zone.is_code() && starts_path(rest))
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

/// Whether the word after a `/` is followed by another `/`.
fn starts_path(rest: &str) -> bool {
    rest[word(rest).len()..].starts_with('/')
}

/// The name at the start of `text`.
pub fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    &text[..end.unwrap_or(text.len())]
}
