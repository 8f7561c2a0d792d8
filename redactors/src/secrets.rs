//! Finds credentials by their format, their place, or the words around them.
//!
//! One scan finds the needles that wake the detectors. A second judges the odd words that no
//! detector has claimed. No regex is compiled, so there is nothing to wait for at start-up.
//!
//! To stay linear, a detector either looks a bounded way around its needle, or claims what it
//! has read, so that the needles in there are skipped.

mod assigned;
mod blocks;
mod calls;
mod code;
mod commands;
mod deployment;
mod formats;
mod link;
mod loose;
pub(crate) mod names;
mod needles;
mod phrases;
pub(crate) mod randomness;
mod recovery;
mod samples;
pub(crate) mod shape;
mod stock;
mod tables;
mod text;
pub(crate) mod urls;
mod value;
mod verdict;
mod vocabulary;
mod wallets;

use std::ops::Range;
use std::sync::LazyLock;

use plan_to_git_engine::{Context, NoSettings, Plugin, Redactor, Result, Span, register};

use self::names::{Kind, Name, Stem};
use self::needles::Needles;
use self::text::{head, range_in};

/// What the engine leaves in place of a secret.
const MARK: &str = "[REDACTED:";

struct Secrets;

register!(redactor Secrets);

impl Plugin for Secrets {
    const NAME: &str = "secrets";
    const SUMMARY: &str = "Tokens, keys and passwords, by their format or their context";
    type Settings = NoSettings;

    fn new(_: NoSettings, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Redactor for Secrets {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        let mut scan =
            Scan { text, hits: Vec::new(), claimed: Vec::new(), table_end: 0, codes_end: 0 };
        scan.add(wallets::seed_phrase(text), "wallet-key");
        NEEDLES.find(text, |needle, detector| scan.wake(detector, needle));
        scan.claimed.sort_by_key(|range| range.start);
        loose::find(text, &scan.claimed, &mut scan.hits);
        scan.hits.retain(|&hit| !samples::is_sample(text, hit));
        spans.extend(scan.hits.iter().map(|&(hit, rule)| Span::new(range_in(text, hit), rule)));
        Ok(())
    }
}

/// A part of the text, and the rule that found it.
type Hit<'a> = (&'a str, &'static str);

#[derive(Clone, Copy)]
enum Detector {
    Mark,
    Format(&'static formats::Format),
    Name(Stem),
    Command(&'static commands::Command),
    Call(&'static calls::Call),
    RecoveryCodes,
    Wallet,
    StockUser,
    Echo,
    Url,
    Cookies,
    KeyBlock,
    PuttyKey,
    Manifest,
}

static NEEDLES: LazyLock<Needles<Detector>> = LazyLock::new(|| {
    let fixed = [
        (MARK, Detector::Mark),
        ("echo ", Detector::Echo),
        ("printf ", Detector::Echo),
        ("admin / ", Detector::StockUser),
        (" admin/", Detector::StockUser),
        ("`admin/", Detector::StockUser),
        ("root / ", Detector::StockUser),
        ("guest / ", Detector::StockUser),
        ("://", Detector::Url),
        ("cookie", Detector::Cookies),
        ("-BEGIN ", Detector::KeyBlock),
        ("- BEGIN ", Detector::KeyBlock),
        ("Private-Lines:", Detector::PuttyKey),
        ("kind: Secret", Detector::Manifest),
    ];
    let stems = names::stems().filter(|(_, stem)| stem.kind != Kind::Login);
    let stems = stems.map(|(needle, stem)| (needle, Detector::Name(stem)));
    let formats = formats::prefixes().map(|(needle, format)| (needle, Detector::Format(format)));
    let commands = commands::programs().map(|(needle, it)| (needle, Detector::Command(it)));
    let calls = calls::functions().map(|(needle, call)| (needle, Detector::Call(call)));
    let codes = recovery::NEEDLES.map(|needle| (needle, Detector::RecoveryCodes));
    let wallets = wallets::NEEDLES.map(|needle| (needle, Detector::Wallet));
    let listed = fixed.into_iter().chain(codes).chain(wallets);
    Needles::new(listed.chain(stems).chain(formats).chain(commands).chain(calls))
});

struct Scan<'a> {
    text: &'a str,
    hits: Vec<Hit<'a>>,
    /// The hits, and what is known to be harmless.
    claimed: Vec<Range<usize>>,
    /// Where the last table or manifest ended. Each is read once.
    table_end: usize,
    /// The same for the last list of recovery codes.
    codes_end: usize,
}

impl<'a> Scan<'a> {
    fn wake(&mut self, detector: Detector, needle: Range<usize>) {
        if self.claimed.last().is_some_and(|last| last.contains(&needle.start)) {
            return;
        }
        let text = self.text;
        let (from, after) = (&text[needle.start..], &text[needle.end..]);
        match detector {
            Detector::Mark => self.claim(head(from, 64).split_inclusive(']').next()),
            Detector::Format(format) => self.add(format.find(text, needle), format.rule),
            Detector::Name(stem) => self.named(Name::around(text, needle, stem)),
            Detector::Command(command) => self.add(command.find(text, needle), "password"),
            Detector::Call(call) => self.add_hits(call.find(after)),
            Detector::RecoveryCodes if needle.start < self.codes_end => {}
            Detector::RecoveryCodes => self.recovery_codes(recovery::codes(after)),
            Detector::Wallet => self.add(wallets::announced(after), "wallet-key"),
            Detector::StockUser => {
                self.add(Some(value::bare(after)).filter(|it| stock::is_weak(it)), "password");
            }
            Detector::Echo => self.add(commands::piped(after), "password"),
            Detector::Url => {
                self.add(urls::password(after), "url-password");
                self.add(urls::secret_parameters(after), "secret-url");
                self.add(urls::secret_path(after), "secret-url");
            }
            Detector::Cookies => self.add(assigned::cookies(after), "cookie"),
            Detector::KeyBlock => match blocks::armored(after) {
                Some((body, true)) => self.add(Some(body), "private-key"),
                public => self.claim(public.map(|(body, _)| body)),
            },
            Detector::PuttyKey => self.add(blocks::putty(after), "private-key"),
            Detector::Manifest if needle.start < self.table_end => {}
            Detector::Manifest => self.table(tables::manifest(after)),
        }
    }

    fn named(&mut self, name: Option<Name<'a>>) {
        let Some(name) = name else { return };
        if let Some(hit) = assigned::find(&name) {
            self.add_hits([hit]);
        } else if name.before.len() >= self.table_end {
            self.table(tables::columns(self.text, name.before.len()));
        }
    }

    fn table(&mut self, table: Option<tables::Table<'a>>) {
        let Some(table) = table else { return };
        self.table_end = range_in(self.text, table.rest).start;
        self.add_hits(table.hits);
    }

    fn recovery_codes(&mut self, codes: Vec<&'a str>) {
        let Some(last) = codes.last() else { return };
        self.codes_end = range_in(self.text, last).end;
        self.add(codes, "recovery-code");
    }

    fn add_hits(&mut self, hits: impl IntoIterator<Item = Hit<'a>>) {
        for (hit, rule) in hits {
            self.add([hit], rule);
        }
    }

    fn add(&mut self, hits: impl IntoIterator<Item = &'a str>, rule: &'static str) {
        for hit in hits {
            let hit = value::to_its_end(self.text, hit);
            self.hits.push((hit, formats::rule_of(hit).unwrap_or(rule)));
            self.claim(Some(hit));
        }
    }

    fn claim(&mut self, part: Option<&str>) {
        self.claimed.extend(part.map(|part| range_in(self.text, part)));
    }
}

#[cfg(test)]
mod tests;
