//! What tells a plan's work from other work, besides the files that the plan names.

use std::collections::{BTreeSet, HashSet};

use super::mentions::Mentions;
use super::paths::{file_name, is_commonly_changed, tails};
use super::words::{terms, title};

/// A plan's identifiers, and the words of its title.
pub struct Keywords<'a> {
    identifiers: HashSet<&'a str>,
    title: BTreeSet<String>,
    likelihood: Likelihood,
}

/// How likely some changes are to be a plan's work, before their words are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likelihood {
    /// One sign of the plan is enough.
    Likely,
    /// It takes two.
    Unknown,
}

impl<'a> Keywords<'a> {
    pub fn of(plan: &'a str, likelihood: Likelihood) -> Self {
        let code = plan.split('`').skip(1).step_by(2).filter(|span| !span.contains('/'));
        let mut identifiers: HashSet<_> = code.flat_map(names).collect();
        identifiers.extend(names(plan).filter(|name| is_compound(name)));
        identifiers.retain(|name| !terms(name).is_empty());
        Self { identifiers, title: terms(&title(plan)), likelihood }
    }

    /// Whether these texts have two of the identifiers, or at least two of the title's words and half
    /// of them all. For likely changes, any one keyword will do.
    pub fn are_in<'t>(&self, texts: impl Iterator<Item = &'t str>) -> bool {
        let text = Vec::from_iter(texts).join("\n");
        let identifiers: HashSet<_> =
            names(&text).filter(|it| self.identifiers.contains(it)).collect();
        let title_words = terms(&text).intersection(&self.title).count();
        if self.likelihood == Likelihood::Likely {
            return !identifiers.is_empty() || title_words > 0;
        }
        let has_enough = |found: usize, all: usize| found > 0 && found >= all.min(2);
        has_enough(identifiers.len(), self.identifiers.len())
            || (has_enough(title_words, self.title.len()) && 2 * title_words >= self.title.len())
    }
}

/// How many of the files that a plan names are none of these.
pub fn count_files_left<'a>(mentions: &Mentions, changed: impl Iterator<Item = &'a str>) -> usize {
    let changed: HashSet<_> = changed.map(|path| file_name(path).to_lowercase()).collect();
    let files: Vec<_> = mentions
        .paths()
        .filter(|(path, mention)| mention.is_certain && file_name(path).contains('.'))
        .map(|(path, _)| path)
        .collect();
    let short_forms: HashSet<_> = files.iter().flat_map(|path| tails(path).skip(1)).collect();
    let is_left = |path: &&&str| {
        !is_commonly_changed(path)
            && !short_forms.contains(**path)
            && !changed.contains(file_name(path))
    };
    files.iter().filter(is_left).count()
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    const MIN_BYTES: usize = 4;
    let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    names.map(|name| name.trim_matches('_')).filter(|name| name.len() >= MIN_BYTES)
}

/// `price_cache` or `PriceCache`.
fn is_compound(name: &str) -> bool {
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.contains('_') || name.as_bytes().windows(2).any(is_hump)
}
