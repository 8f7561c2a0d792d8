//! Splits text into words, and picks those that tell one piece of work from another.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::FrontMatter;
use crate::redact::title_of;

/// Words that any plan, prompt or commit might hold, whatever its topic.
const COMMON: &str = "\
    a about after again all also an and any are as at be been before both but by can could did do \
    does dont each for from has have how if in instead into is it its just let lets may me more \
    must my no not now of off on one only or our out over per please should so some than that the \
    their them then there these they this those to too under up us via was we were what when \
    where which while who why will with without would you your \
    add allow bug bugfix change chore code create doc ensure feat feature file fix get handle \
    hotfix implement implementation improve initial introduce issue main make master minor misc \
    new plan pr refactor remove set src step support task test tweak update use wip work \
    das dem den der die ein eine für im mit und von zu con de del el en la las los para por un una \
    des du et le les pour une com da em os um uma в для и из на по";

/// Names that have a capital in the middle, and that commits and branches spell without it.
const PRODUCTS: [&str; 12] = [
    "GitHub",
    "GitLab",
    "GraphQL",
    "iOS",
    "JavaScript",
    "macOS",
    "MongoDB",
    "MySQL",
    "OpenAPI",
    "PostgreSQL",
    "TypeScript",
    "WebSocket",
];

/// Cutting a stem short joins `config` and `configurable`, and the forms of other languages' words.
const MAX_STEM_CHARS: usize = 6;

const TITLE_WITHIN_LINES: usize = 50;
const MAX_TITLE_BYTES: usize = 300;

static COMMON_STEMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| COMMON.split(' ').map(stem).collect());

/// Whether a character is of a script that is written without spaces.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

/// Runs of letters and digits. In scripts that are written without spaces, each character.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    runs(text).flat_map(|run| split_between(run, |a, b| is_unspaced(a) || is_unspaced(b)))
}

/// Runs of letters and digits, parted where a script without spaces begins or ends.
pub fn runs_of_one_script(text: &str) -> impl Iterator<Item = &str> {
    // Thai's tone marks are no letters to Unicode.
    let runs = text.split(|c: char| !c.is_alphanumeric() && !is_unspaced(c));
    runs.flat_map(|run| split_between(run, |a, b| is_unspaced(a) != is_unspaced(b)))
}

/// The words between two marks of punctuation, in lower case and without apostrophes.
pub struct Clause(String);

impl Clause {
    pub fn new(text: &str) -> Self {
        Self(text.to_lowercase().replace(['\'', '’'], ""))
    }

    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        text.split(ends_a_clause).map(Self::new)
    }

    pub fn words(&self) -> Vec<&str> {
        split(&self.0).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether these words, which are in lower case, stand in it in a row.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        let is_inside_a_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        self.0.match_indices(phrase).any(|(start, _)| {
            let has_word_before = self.0[..start].ends_with(is_inside_a_word);
            let has_word_after = self.0[start + phrase.len()..].starts_with(is_inside_a_word);
            phrase.starts_with(is_unspaced) || !(has_word_before || has_word_after)
        })
    }
}

pub fn ends_a_clause(c: char) -> bool {
    ".,;:!?()\n…—–。，、；：！？（）،؛؟।".contains(c)
}

/// Whether a list of words with spaces between them has this one, in any letter case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The stems of a text's telling words. `PriceCache` and `price_cache` are two words each, and
/// in a script without spaces every two neighbouring characters stand for a word.
pub fn terms(text: &str) -> BTreeSet<String> {
    let distinct_runs: HashSet<_> = runs(text).collect();
    let mut terms = BTreeSet::new();
    for word in distinct_runs.into_iter().flat_map(words_of_run) {
        if word.starts_with(is_unspaced) {
            let characters: Vec<_> = word.chars().collect();
            terms.extend(characters.windows(2).map(String::from_iter));
        } else if word.chars().count() > 1 && word.contains(char::is_alphabetic) {
            terms.insert(stem(&word.to_lowercase()));
        }
    }
    terms.retain(|term| !COMMON_STEMS.contains(term));
    terms
}

/// What a plan is about: its title or, where that is `# Plan` or `## Summary`, the first line that
/// says more.
pub fn title(plan: &str) -> String {
    let lines = body(plan).lines().take(TITLE_WITHIN_LINES);
    let lines = lines.map(|line| line[..line.floor_char_boundary(MAX_TITLE_BYTES)].to_owned());
    let labels = terms("accepted context goal objective overview proposed revised summary");
    let mut candidates = [title_of(plan)].into_iter().chain(lines);
    candidates.find(|line| !terms(line).is_subset(&labels)).unwrap_or_default()
}

/// A plan without its front matter.
pub fn body(plan: &str) -> &str {
    FrontMatter::of(plan).map_or(plan, |front_matter| front_matter.body)
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

fn words_of_run(run: &str) -> impl Iterator<Item = &str> {
    let is_one_word = PRODUCTS.contains(&run);
    split_between(run, move |a, b| {
        let is_hump = a.is_lowercase() && b.is_uppercase() && !is_one_word;
        is_hump || is_unspaced(a) != is_unspaced(b)
    })
}

fn split_between(
    mut text: &str,
    is_boundary: impl Fn(char, char) -> bool,
) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut neighbours = text.chars().zip(text.char_indices().skip(1));
        let boundary = neighbours.find(|&(a, (_, b))| is_boundary(a, b));
        let end = boundary.map_or(text.len(), |(_, (at, _))| at);
        let piece = &text[..end];
        text = &text[end..];
        (!piece.is_empty()).then_some(piece)
    })
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).chars().take(MAX_STEM_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::{terms, title};

    #[test]
    fn the_forms_of_a_word_are_one_term() {
        assert_eq!(terms("Add caching for the prices (#12)"), terms("feat: PriceCache"));
        assert_eq!(terms("price_cache").len(), 2);
        assert!(terms("Fixed it, and updated the tests").is_empty());
    }

    #[test]
    fn the_title_is_the_first_line_with_a_topic() {
        assert_eq!(title("\u{feff}# Plan\r\n\r\n## Summary\r\nCache prices.\r\n"), "Cache prices.");
        assert_eq!(title("---\n# Cache prices\n\nSteps\n---"), "Cache prices");
        assert_eq!(title("---\nowner: web\n---\n# Cache prices"), "Cache prices");
        assert_eq!(title("---\nowner: web\ntitle: Cache prices\n---\nSteps"), "Cache prices");
    }
}
