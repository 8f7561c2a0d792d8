//! Which files are plans, which of them belong together, and what text they make.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use fast_glob::glob_match;

use super::Fingerprint;
use super::paths::{file_name, split_extension};
use super::words::{body, is_listed, split, terms};
use crate::redact::title_of;

/// Words that name a kind of document or its first section, and say nothing of its subject. Files
/// with these names are read in this order.
const KINDS: &str = "why proposal context requirements spec specification design plan \
    implementation tasks document overview summary introduction goal objective readme index plans";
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

    /// Whether a file belongs with a plan's files: it is in their folder, or is their next stage.
    pub fn may_join(&self, files: &[String], path: &str) -> bool {
        let folder = self.feature_folder(path);
        files.iter().all(|file| {
            self.feature_folder(file) == folder && (folder.is_some() || are_stages(file, path))
        })
    }

    /// Whether a file is a note that a tool keeps beside a plan file in a feature's folder: anything
    /// in that folder, or Markdown under the tool's top folder, such as `.planning/STATE.md`.
    pub fn is_note_on(&self, plan_file: &str, path: &str) -> bool {
        let Some(folder) = self.feature_folder(plan_file) else { return false };
        // The tool's folder is the first that its pattern names, and may lie in a package.
        let pattern = self.pattern_of(plan_file).unwrap_or_default();
        let depth = pattern.trim_start_matches("**/").matches('/').count();
        let top_folder = Path::new(plan_file).ancestors().nth(depth).filter(|_| is_markdown(path));
        Path::new(path).starts_with(top_folder.unwrap_or(Path::new(folder)))
    }

    /// Those of some changed files that are work, and neither plan files nor notes on them.
    pub fn work_among<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
        let (plan_files, mut work): (Vec<_>, Vec<_>) =
            paths.into_iter().map(String::as_str).partition(|path| self.matches(path));
        for plan_file in plan_files {
            if self.feature_folder(plan_file).is_some() {
                work.retain(|path| !self.is_note_on(plan_file, path));
            }
        }
        work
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

pub fn is_markdown(path: &str) -> bool {
    is_markdown_extension(split_extension(file_name(path)).1)
}

pub fn is_markdown_extension(extension: &str) -> bool {
    is_listed("md markdown mdx", extension)
}

/// Whether two plan files are stages of one plan, such as a design and its steps: their names have
/// most of their subject in common, and are for different kinds of document.
fn are_stages(a: &str, b: &str) -> bool {
    let is_other_kind = folder(a) != folder(b) || kind_of(a) != kind_of(b);
    let a = subject_terms(a);
    let b = subject_terms(b);
    is_other_kind && 2 * a.intersection(&b).count() > a.len().min(b.len())
}

/// Whether two files lie in neighbouring folders, as in `docs/specs/` and `docs/plans/`.
pub fn are_side_by_side(a: &str, b: &str) -> bool {
    let parent = |path| folder(folder(path)?);
    folder(a) != folder(b) && parent(a).is_some() && parent(a) == parent(b)
}

/// Whether a file's new text is still the same plan: it keeps a title that says something, or one
/// text has most of the other.
pub fn is_same_plan(new: &str, old: &str) -> bool {
    have_same_telling_title(new, old) || Fingerprint::of(old).overlaps(new)
}

pub fn have_same_telling_title(a: &str, b: &str) -> bool {
    let title = title_of(a);
    is_telling(&title) && title == title_of(b)
}

/// Puts the files of one plan in the order in which they are read.
pub fn sort_stages(paths: &mut [String]) {
    paths.sort_by_key(|path| (kind_of(path).unwrap_or(usize::MAX), path.clone()));
}

/// A plan's text under a heading from its file's path, unless it has a title that says something.
pub fn with_title(text: &str, path: &str) -> String {
    let subject = subject_words(path).join(" ");
    let mut letters = subject.chars();
    let Some(first) = letters.next().filter(|_| !is_telling(&title_of(text))) else {
        return text.to_owned();
    };
    let body = body(text);
    let fields = text.strip_suffix(body).unwrap_or_default();
    format!("{fields}# {}{}\n\n{body}", first.to_uppercase(), letters.as_str())
}

/// The same text with no box ticked.
pub fn unticked(text: &str) -> String {
    text.replace("[x]", "[ ]").replace("[X]", "[ ]")
}

/// Whether over half of a text is in lines that an older one lacks.
pub fn is_mostly_new(text: &str, older: &str) -> bool {
    let older = unticked(older);
    let old_lines: HashSet<_> = older.lines().map(str::trim).collect();
    let text = unticked(text);
    let lines = text.lines().map(str::trim);
    let new_bytes: usize = lines.clone().filter(|it| !old_lines.contains(it)).map(str::len).sum();
    2 * new_bytes > lines.map(str::len).sum()
}

fn is_telling(title: &str) -> bool {
    split(title).any(|word| !is_listed(KINDS, word))
}

fn folder(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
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
    fn what_lies_beside_a_features_plan_is_work_only_without_that_plan() {
        let work = |paths: &str| {
            let paths: Vec<_> = paths.split(' ').map(str::to_owned).collect();
            patterns().work_among(&paths).join(" ")
        };
        let notes = "specs/7-cache/contracts/api.yaml specs/STATE.md";
        let code = "specs/models/price_spec.rb docs/cache.md";
        assert_eq!(work(&format!("specs/7-cache/plan.md {notes} {code}")), code);
        assert_eq!(work(&format!("docs/plans/cache.md {notes} {code}")), format!("{notes} {code}"));
    }

    #[test]
    fn in_a_package_only_the_tools_own_folder_holds_notes() {
        let patterns = PlanFilePatterns::new(&["**/.planning/phases/*/*PLAN.md".to_owned()]);
        let is_note = |path| patterns.is_note_on("apps/web/.planning/phases/1-cache/PLAN.md", path);
        assert!(is_note("apps/web/.planning/STATE.md") && !is_note("apps/web/docs/cache.md"));
    }

    #[test]
    fn a_plan_stays_itself_by_its_title_or_its_lines_but_not_by_its_headings() {
        let plan =
            |title: &str, steps: &str| format!("# {title}\n\n## Steps\n\n{steps}\n\n## Tests");
        let cache = "- [ ] Keep the prices in a map.";
        let audit = "- [ ] Write a row for each login.";
        assert!(is_same_plan(&plan("Cache", audit), &plan("Cache", cache)));
        assert!(is_same_plan(&plan("Faster", &cache.replace("[ ]", "[x]")), &plan("Plan", cache)));
        assert!(!is_same_plan(&plan("Plan", audit), &plan("Plan", cache)));
    }

    #[test]
    fn a_design_and_its_steps_are_stages_but_two_plans_are_not() {
        assert!(are_stages("specs/2027-01-04-cache-design.md", "plans/2027-01-05-price-cache.md"));
        assert!(are_stages("plans/cache-design.md", "plans/cache.md"));
        assert!(!are_stages("specs/user-login-design.md", "plans/user-export.md"));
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
        let phase = with_title("---\nwave: 1\n---\n<objective>", "phases/03-cache/03-01-PLAN.md");
        assert_eq!(phase, "---\nwave: 1\n---\n# Cache\n\n<objective>");
    }
}
