//! Keeps a forge from reading a reference, or an order to close an issue, into ordinary words.

use super::prose::{Prose, pieces};
use super::{BREAK, Flavor, is_listed, replace};

/// Things that plans count. A number after one of them is no issue's.
const COUNTED: &str = "action alternative answer approach assumption attempt background batch \
    build bullet candidate case change check checkpoint choice color colour column comment concern \
    constraint criteria criterion day decision entry example failure figure finding gap goal \
    hypothesis idea invariant item iteration job line milestone no note number objective option \
    order part pass phase point principle priority problem question rank recommendation \
    requirement retry risk round row rule run scenario section slice solution sprint stage step \
    suggestion task test todo unit version wave week worker";

/// Words that lead to an issue or a pull request. So does any verb in -s, -ed or -ing.
const REFERRING: &str = "about address after against also and at before bug but by cf close \
    despite epic fix for from gh github gitlab if implement in into issue land like merge mr of on \
    once or over per pr re ref reopen request resolve revert see since than that ticket to under \
    unlike until upstream via what when where while with without";

/// Words that join two numbers of one kind, as in "steps #2 and #3".
const JOINING: &str = "and or then through to vs & + - – / →";

/// Gitea acts on the issue after one of these when the pull request is merged.
const GITEA_KEYWORDS: &str =
    "close closes closed fix fixes fixed resolve resolves resolved reopen reopens reopened";

/// Puts an invisible character into each false reference. `markdown` has been escaped.
pub fn break_false_references(markdown: &str, flavor: Flavor) -> String {
    if flavor == Flavor::GitHub && !markdown.contains('#') {
        return markdown.to_owned();
    }
    let prose = Prose::new(markdown);
    let mut breaks = Vec::new();
    for (start, line) in prose.lines() {
        let words: Vec<_> = pieces(line, char::is_whitespace).collect();
        let mut found = ordinals(&words);
        match flavor {
            Flavor::GitHub => {}
            Flavor::GitLab => found.extend(wiki_links(line).chain(gitlab_signs(&words))),
            Flavor::Gitea => found.extend(wiki_links(line).chain(gitea_keywords(&words))),
        }
        let outside_links = found.iter().map(|at| start + at).filter(|&at| !prose.is_in_link(at));
        breaks.extend(outside_links.filter_map(|at| prose.source_after(at)));
    }
    breaks.sort_unstable();
    replace(markdown, breaks.into_iter().map(|at| (at..at, BREAK.to_string())))
}

/// A word, and its offset in its line.
type Word<'a> = (usize, &'a str);

/// The `#` of each number that counts something, as in "step #2".
fn ordinals(words: &[Word]) -> Vec<usize> {
    let mut found = Vec::new();
    let mut previous = "";
    // Whether the numbers that are being listed are ordinals.
    let mut list = None;
    for &(start, word) in words {
        let signs: Vec<_> = number_signs(word).collect();
        if let Some(&first) = signs.first() {
            let is_ordinal = list.unwrap_or_else(|| first == 0 && counts(previous, &word[1..]));
            if is_ordinal {
                found.extend(signs.iter().map(|at| start + at));
            }
            let goes_on = word.ends_with(|c: char| c.is_ascii_digit() || c == ',');
            list = goes_on.then_some(is_ordinal);
        } else if !is_listed(JOINING, word) {
            list = None;
        }
        previous = word;
    }
    found
}

/// Each `#` before a digit, but for those in `acme/shop#1` or an address.
fn number_signs(word: &str) -> impl Iterator<Item = usize> {
    let before_address = before_address(word);
    before_address.match_indices('#').map(|(at, _)| at).filter(|&at| {
        !word[..at].ends_with(char::is_alphanumeric) && starts_with_digit(&word[at + 1..])
    })
}

/// Whether the word before `#number` makes it an ordinal.
fn counts(previous: &str, number: &str) -> bool {
    let noun = previous.trim_end_matches(':').rsplit(|c: char| !c.is_alphabetic()).next();
    let noun = noun.unwrap_or_default().to_lowercase();
    if is_listed(COUNTED, &noun) || is_listed(COUNTED, noun.trim_end_matches('s')) {
        return true;
    }
    // No list has every noun, but only small numbers count things.
    let is_small = !number.get(1..).is_some_and(starts_with_digit);
    let is_verb = ["s", "ed", "ing"].iter().any(|ending| noun.ends_with(ending));
    is_small && noun.is_ascii() && !noun.is_empty() && !is_verb && !is_listed(REFERRING, &noun)
}

/// The first bracket of `[[Page]]`. On Gitea, `[[a.png]]` would even load an image.
fn wiki_links(line: &str) -> impl Iterator<Item = usize> {
    line.match_indices('[').map(|(at, _)| at).filter(|&at| line[at + 1..].starts_with('['))
}

/// The sign of a label (`~50`), a milestone (`%1`), a snippet (`$1`) or an epic (`&1`).
fn gitlab_signs(words: &[Word]) -> impl Iterator<Item = usize> {
    words.iter().flat_map(|&(start, word)| {
        let signs = before_address(word).match_indices(['~', '%', '$', '&']);
        signs.filter_map(move |(at, sign)| {
            let name = &word[at + 1..];
            let refers = match sign {
                "~" | "%" => name.starts_with(|c: char| c.is_alphanumeric() || "\"_".contains(c)),
                _ => starts_with_digit(name),
            };
            refers.then_some(start + at)
        })
    })
}

/// The last letter of the keyword in "Fixes #1". Breaking the keyword leaves the number a link.
fn gitea_keywords(words: &[Word]) -> impl Iterator<Item = usize> {
    words.array_windows().filter_map(|&[(start, word), (_, next)]| {
        let keyword = word.trim_end_matches(':');
        let lower_case = keyword.to_ascii_lowercase();
        let is_keyword = GITEA_KEYWORDS.split(' ').any(|listed| lower_case.ends_with(listed));
        let is_reference = next.contains(['#', '!']) || next.contains("://");
        (is_keyword && is_reference).then(|| start + keyword.len() - 1)
    })
}

/// The part of a word that is no web address.
fn before_address(word: &str) -> &str {
    let start = word.find("://").or_else(|| word.find("www."));
    &word[..start.unwrap_or(word.len())]
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
