//! Which of a pull request's plans are behind a piece of its code.

use std::collections::BTreeSet;

use super::answer::PlanSource;
use super::code::Piece;
use crate::PostedPlan;
use crate::reading::{Mentions, terms};

/// Words alone must be this many to tie a plan to a file that it does not name.
const MIN_WORDS_WITHOUT_FILE: usize = 3;

/// A plan, with what it speaks of.
pub struct PlanTopics {
    mentions: Mentions,
    terms: BTreeSet<String>,
    planned_at: Option<String>,
    /// The files with its work, if this clone has seen that work.
    pub paths_of_work: Vec<String>,
    /// It is decisions that led to no plan.
    is_only_decisions: bool,
    /// It is a plan file that names its code. It may have come along for later work.
    must_name_the_file: bool,
}

/// When a plan was made, seen from a commit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Planned {
    /// This many commits earlier.
    Before(usize),
    After,
    /// A squash or a rebase has cut the tie.
    Unknown,
}

impl PlanTopics {
    pub fn new(plan: &PostedPlan, source: PlanSource) -> Self {
        let mut text = format!("{}\n{}", plan.title, plan.text.as_deref().unwrap_or_default());
        for decision in &plan.decisions {
            text.extend(["\n", &decision.question, "\n", &decision.answer]);
        }
        text.extend(plan.files.iter().flat_map(|file| ["\n", file]));
        let names_code = || plan.text.as_deref().is_some_and(|it| Mentions::of(it).is_telling());
        Self {
            mentions: Mentions::of(&text),
            terms: terms(&text),
            planned_at: plan.commit.clone(),
            paths_of_work: Vec::new(),
            is_only_decisions: plan.text.is_none() && plan.link.is_none() && plan.files.is_empty(),
            must_name_the_file: source == PlanSource::File && names_code(),
        }
    }

    /// Whether it names a file, or has work in it.
    pub fn has_file(&self, path: &str) -> bool {
        self.mentions.names(path) || self.paths_of_work.iter().any(|it| it == path)
    }
}

/// The indices of the plans behind a piece. `planned` places a plan's commit.
///
/// Decisions without a plan do not compete with the plans. They count if they name the file, or if
/// there is no plan.
pub fn behind(
    piece: &Piece,
    plans: &[&PlanTopics],
    planned: &mut dyn FnMut(&str) -> Planned,
) -> Vec<usize> {
    let (mut decisions, mut whole): (Vec<_>, Vec<_>) =
        (0..plans.len()).partition(|&it| plans[it].is_only_decisions);
    whole.retain(|&it| !plans[it].must_name_the_file || plans[it].mentions.names(&piece.path));
    // A plan can be revised or written down after its work, so only other files are ruled out.
    whole.retain(|&it| {
        let plan = plans[it];
        let is_about_other_files = plan.mentions.is_telling() && !plan.has_file(&piece.path);
        !is_about_other_files
            || plan.planned_at.as_deref().map(&mut *planned) != Some(Planned::After)
    });
    decisions.retain(|&it| whole.is_empty() || plans[it].mentions.names(&piece.path));
    [choose(piece, plans, whole, planned), decisions].concat()
}

/// A pull request's only plan is behind all of it. Of several, those count that name the file, and
/// the order of the commits and the words of the lines narrow them down.
fn choose(
    piece: &Piece,
    plans: &[&PlanTopics],
    mut left: Vec<usize>,
    planned: &mut dyn FnMut(&str) -> Planned,
) -> Vec<usize> {
    if left.len() < 2 {
        return left;
    }
    let is_named = narrow(&mut left, |it| plans[it].has_file(&piece.path));
    if left.len() == 1 {
        return left;
    }
    let mut times = vec![Planned::Unknown; plans.len()];
    for &index in &left {
        times[index] = plans[index].planned_at.as_deref().map_or(Planned::Unknown, &mut *planned);
    }
    narrow(&mut left, |it| times[it] != Planned::After);
    let least = if is_named { 1 } else { MIN_WORDS_WITHOUT_FILE };
    let texts = [&piece.text, &piece.context].map(|text| format!("{}\n{text}", piece.path));
    if let Some(leader) = texts.iter().find_map(|text| leader(text, plans, &left, least)) {
        return vec![leader];
    }
    let distances: Option<Vec<_>> = left.iter().map(|&it| times[it].distance()).collect();
    if let Some(nearest) = distances.and_then(|it| it.into_iter().min()) {
        narrow(&mut left, |it| times[it] == Planned::Before(nearest));
    }
    if !is_named && left.len() > 1 {
        left.retain(|&it| !plans[it].mentions.is_telling());
        if left.len() > 1 {
            left.clear();
        }
    }
    left
}

/// Keeps those that pass a test, unless none does. Returns whether any does.
fn narrow(left: &mut Vec<usize>, passes: impl Fn(usize) -> bool) -> bool {
    let has_any = left.iter().any(|&it| passes(it));
    if has_any {
        left.retain(|&it| passes(it));
    }
    has_any
}

/// Scores each plan by the text's words that no other plan has, and returns the one with twice the
/// score of any other.
fn leader(text: &str, plans: &[&PlanTopics], left: &[usize], least: usize) -> Option<usize> {
    let mut scores = vec![0; plans.len()];
    for term in terms(text) {
        let having: Vec<_> = left.iter().filter(|&&it| plans[it].terms.contains(&term)).collect();
        if let [&only] = having[..] {
            scores[only] += 1;
        }
    }
    let &best = left.iter().max_by_key(|&&it| scores[it])?;
    let is_clear = left.iter().all(|&it| it == best || scores[best] >= 2 * scores[it]);
    (is_clear && scores[best] >= least).then_some(best)
}

impl Planned {
    fn distance(self) -> Option<usize> {
        match self {
            Self::Before(commits) => Some(commits),
            Self::After | Self::Unknown => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CACHE: &str =
        "Cache prices in `src/cache.rs` with an LRU map. Wire it up in `src/app.rs`.";
    const AUDIT: &str =
        "Audit logins: a row per attempt in `src/audit.rs`, called from `src/app.rs`.";
    const VAGUE: &str = "Speed up the catalogue.";
    const UNKNOWN: [Planned; 2] = [Planned::Unknown; 2];

    fn chosen(
        plans: &[&str],
        times: [Planned; 2],
        path: &str,
        [text, context]: [&str; 2],
    ) -> Vec<usize> {
        let topics = |(index, text): (usize, &&str)| {
            let text = (!text.is_empty()).then(|| text.to_string());
            let commit = Some(index.to_string());
            PlanTopics::new(&PostedPlan { text, commit, ..PostedPlan::default() }, PlanSource::Note)
        };
        let plans: Vec<_> = plans.iter().enumerate().map(topics).collect();
        let piece = Piece {
            path: path.into(),
            text: text.into(),
            context: context.into(),
            ..Piece::default()
        };
        behind(&piece, &Vec::from_iter(&plans), &mut |index| times[index.parse::<usize>().unwrap()])
    }

    #[test]
    fn the_plan_that_names_the_file_is_behind_it_and_an_only_plan_behind_all() {
        assert_eq!(chosen(&[CACHE, AUDIT], UNKNOWN, "src/audit.rs", ["cache.prices()", ""]), [1]);
        assert_eq!(chosen(&[CACHE], UNKNOWN, "src/mail.rs", ["send()", ""]), [0]);
    }

    #[test]
    fn an_only_plan_is_not_behind_older_work_in_a_file_that_it_does_not_name() {
        let older = |path| chosen(&[CACHE], [Planned::After; 2], path, ["send()", ""]);
        assert_eq!([older("src/mail.rs"), older("src/cache.rs")], [vec![], vec![0]]);
    }

    #[test]
    fn decisions_without_a_plan_take_no_lines_from_one() {
        assert_eq!(chosen(&[CACHE, ""], UNKNOWN, "src/mail.rs", ["send()", ""]), [0]);
        assert_eq!(chosen(&[""], UNKNOWN, "src/mail.rs", ["send()", ""]), [0]);
    }

    #[test]
    fn in_a_file_that_both_name_the_words_of_the_line_and_then_of_its_neighbours_decide() {
        let in_app = |texts| chosen(&[CACHE, AUDIT], UNKNOWN, "src/app.rs", texts);
        assert_eq!(in_app(["let prices = PriceCache::new();", "audit_login(attempt)"]), [0]);
        assert_eq!(in_app(["}", "fn audit_login() {\n}"]), [1]);
        assert_eq!(in_app(["}", "}"]), [0, 1]);
    }

    #[test]
    fn a_commit_belongs_to_the_last_plan_that_was_made_before_it() {
        let with = |times| chosen(&[CACHE, AUDIT], times, "src/app.rs", ["}", ""]);
        assert_eq!(with([Planned::Before(1), Planned::After]), [0]);
        assert_eq!(with([Planned::Before(3), Planned::Before(1)]), [1]);
        assert_eq!(with([Planned::Before(1), Planned::Unknown]), [0, 1]);
    }

    #[test]
    fn a_file_that_no_plan_names_takes_many_words_or_a_plan_that_names_none() {
        let in_mail = |plans: &[&str], text| chosen(plans, UNKNOWN, "src/mail.rs", [text, ""]);
        assert_eq!(in_mail(&[CACHE, AUDIT], "send(prices)"), [0; 0]);
        assert_eq!(in_mail(&[CACHE, AUDIT], "send(audit_row(login_attempt))"), [1]);
        assert_eq!(in_mail(&[CACHE, VAGUE], "send(prices)"), [1]);
        assert_eq!(in_mail(&[VAGUE, "Tidy up."], "send(prices)"), [0; 0]);
    }
}
