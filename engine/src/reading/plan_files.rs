//! Which files are plans, which of them belong together, and what text they make.

use std::collections::{BTreeSet, HashSet};

use fast_glob::glob_match;

use super::paths::{file_name, split_extension};
use super::words::{is_listed, split, terms};
use crate::redact::title_of;

/// Words that name a kind of document or its first section, and say nothing of its subject. Files
/// with these names are read in this order.
const KINDS: &str = "why proposal context requirements spec specification design plan \
    implementation tasks document overview summary introduction goal readme index";
/// Files that explain a folder of plans, or that its plans are made from.
const NO_PLANS: &str = "readme template index agents claude";

/// The globs of `pipeline.plan_files`. Letter case makes no difference.
#[derive(Clone, Debug, Default)]
pub struct PlanFilePatterns(Vec<String>);

impl PlanFilePatterns {
    pub fn new(patterns: &[String]) -> Self {
        let plain = |pattern: &String| {
            let pattern = pattern.to_lowercase().replace('\\', "/");
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            if pattern.ends_with('/') { format!("{pattern}**/*.md") } else { pattern.to_owned() }
        };
        Self(patterns.iter().map(plain).collect())
    }

    /// Whether a path from the repository's root is that of a plan file.
    pub fn matches(&self, path: &str) -> bool {
        self.pattern_of(path).is_some()
    }

    /// The folder whose plan files are one plan with this one, if there is such a folder.
    pub fn feature_folder<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (folders, _) = self.pattern_of(path)?.rsplit_once('/')?;
        (file_name(folders) == "*").then_some(path.rsplit_once('/')?.0)
    }

    fn pattern_of(&self, path: &str) -> Option<&str> {
        let (stem, extension) = split_extension(file_name(path));
        if !is_markdown_extension(extension) || is_listed(NO_PLANS, stem) {
            return None;
        }
        let path = path.to_lowercase();
        self.0.iter().map(String::as_str).find(|pattern| glob_match(pattern, &path))
    }
}

pub fn is_markdown_extension(extension: &str) -> bool {
    is_listed("md markdown mdx", extension)
}

/// Whether two plan files are stages of one plan, such as a design and its steps: their names have
/// a subject in common and are for different kinds of document.
pub fn are_stages(a: &str, b: &str) -> bool {
    let folder = |path| str::rsplit_once(path, '/').map(|(folder, _)| folder);
    let is_other_kind = folder(a) != folder(b) || kind_of(a) != kind_of(b);
    is_other_kind && !subject_terms(a).is_disjoint(&subject_terms(b))
}

/// Puts the files of one plan in the order in which they are read.
pub fn sort_stages(paths: &mut [String]) {
    paths.sort_by_key(|path| (kind_of(path).unwrap_or(usize::MAX), path.clone()));
}

/// A plan's text under a heading from its file's path, unless it has a title that says something.
pub fn with_title(text: &str, path: &str) -> String {
    let title = title_of(text);
    let subject = subject_words(path).join(" ");
    let mut letters = subject.chars();
    match letters.next() {
        Some(first) if split(&title).all(|word| is_listed(KINDS, word)) => {
            format!("# {}{}\n\n{text}", first.to_uppercase(), letters.as_str())
        }
        _ => text.to_owned(),
    }
}

/// The same text with no box ticked.
pub fn unticked(text: &str) -> String {
    text.replace("[x]", "[ ]").replace("[X]", "[ ]")
}

/// Whether over half of a text's lines are not in an older one.
pub fn is_mostly_new(text: &str, older: &str) -> bool {
    let lines = |text: &str| -> HashSet<String> {
        unticked(text)
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let new = lines(text);
    2 * new.difference(&lines(older)).count() > new.len()
}

/// The place of a file's name in [`KINDS`].
fn kind_of(path: &str) -> Option<usize> {
    let (stem, _) = split_extension(file_name(path));
    KINDS.split(' ').position(|kind| split(stem).any(|word| word.eq_ignore_ascii_case(kind)))
}

/// What a file is about, by its name or else by its folder's: no dates, numbers or kinds.
fn subject_words(path: &str) -> Vec<&str> {
    let is_telling = |word: &&str| word.contains(char::is_alphabetic) && !is_listed(KINDS, word);
    let (stem, _) = split_extension(path);
    let mut names =
        stem.rsplit('/').take(2).map(|name| Vec::from_iter(split(name).filter(is_telling)));
    names.find(|words| !words.is_empty()).unwrap_or_default()
}

fn subject_terms(path: &str) -> BTreeSet<String> {
    terms(&subject_words(path).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns() -> PlanFilePatterns {
        let patterns = ["specs/*/{spec,plan}.md", "docs/plans/**/*.md", "./PLAN.md", "notes\\"];
        PlanFilePatterns::new(&patterns.map(str::to_owned))
    }

    #[test]
    fn a_pattern_matches_from_the_root_in_any_letter_case() {
        for path in ["plan.md", "Docs/Plans/2027/cache.MD", "specs/7-cache/plan.md", "notes/a.md"] {
            assert!(patterns().matches(path), "{path}");
        }
        for path in ["src/PLAN.md", "docs/plans/README.md", "docs/plans/a.png", "specs/plan.md"] {
            assert!(!patterns().matches(path), "{path}");
        }
    }

    #[test]
    fn only_a_star_makes_a_folder_one_plan() {
        assert_eq!(patterns().feature_folder("specs/7-cache/spec.md"), Some("specs/7-cache"));
        assert_eq!(patterns().feature_folder("docs/plans/2027/cache.md"), None);
    }

    #[test]
    fn a_design_and_its_steps_are_stages_but_two_plans_are_not() {
        assert!(are_stages("specs/2027-01-04-cache-design.md", "plans/2027-01-05-price-cache.md"));
        assert!(are_stages("plans/cache-design.md", "plans/cache.md"));
        assert!(!are_stages("plans/cache-prices.md", "plans/cache-stock.md"));
        assert!(!are_stages("specs/2027-01-04-cache-design.md", "plans/2027-01-04-audit.md"));
    }

    #[test]
    fn a_text_without_a_telling_title_is_named_after_its_path() {
        let titled = |text, path| title_of(&with_title(text, path));
        assert_eq!(titled("## Why\n\nSlow.", "changes/cache-prices/proposal.md"), "Cache prices");
        assert_eq!(titled("# Requirements Document", "specs/007-audit/requirements.md"), "Audit");
        assert_eq!(titled("# Keep prices", "changes/cache/proposal.md"), "Keep prices");
        assert_eq!(titled("# Plan", "PLAN.md"), "Plan");
    }
}
