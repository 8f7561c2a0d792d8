//! `why`: from lines of code to their commits, and from those to the plans behind them.

mod answer;
mod brought;
mod choice;
mod code;
mod passages;
mod sources;
mod stored;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

pub use self::answer::{
    CommitSummary, CommitWithoutPlan, Explanation, FoundPlan, LineNumbers, PlanSource, WithheldPlan,
};
use self::choice::Planned;
use self::code::{Code, Piece};
use self::sources::{Knowledge, KnownCommit, KnownPlan, Withheld};
use crate::git::Repo;
use crate::{Engine, Error, Result};

impl Engine {
    /// The plans behind a commit.
    pub fn why_commit(&self, revision: &str) -> Result<Explanation> {
        self.explain(Code::of_commit(self.repo()?, revision)?)
    }

    /// The plans behind some lines of a file, or behind all of them.
    pub fn why_file(
        &self,
        file: &Path,
        lines: Option<RangeInclusive<usize>>,
    ) -> Result<Explanation> {
        let file = resolved(&self.env.cwd.join(file));
        // The file may lie in a submodule, or in another repository altogether.
        let folder = file.ancestors().skip(1).find(|folder| folder.is_dir());
        let repo = folder.and_then(|folder| Repo::around(folder, &[]));
        if let Some(repo) = repo.filter(|repo| self.repo.as_ref() != Some(repo) && !file.is_dir()) {
            return self.reopen_in(&repo.root).why_own_file(&file, lines);
        }
        self.why_own_file(&file, lines)
    }

    fn why_own_file(
        &self,
        file: &Path,
        lines: Option<RangeInclusive<usize>>,
    ) -> Result<Explanation> {
        let repo = self.repo()?;
        let Ok(path) = file.strip_prefix(&repo.root) else {
            return Err(Error::new(format!("{} is not in a git work tree", file.display())));
        };
        let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
        self.explain(Code::of_file(repo, &names.join("/"), lines)?)
    }

    fn explain(&self, code: Code) -> Result<Explanation> {
        let repo = self.repo()?;
        let mut commits: Vec<_> = code.pieces.iter().map(|piece| piece.commit.clone()).collect();
        commits.sort();
        commits.dedup();
        let stored = self.stored_plans_behind(repo, &code, &commits);
        let problem = stored.as_ref().err().cloned();
        let mut knowledge = Knowledge::gather(self, repo, &commits, stored.unwrap_or_default());
        knowledge.problems.extend(problem);
        let mut builder = ExplanationBuilder::new(repo, &code, &knowledge);
        code.pieces.iter().for_each(|piece| builder.add(piece));
        let mut answer = builder.into_answer();
        let lacks_a_comment = answer.withheld.iter().any(|it| it.url.is_some());
        let has_gap = lacks_a_comment || !answer.without_plan.is_empty();
        answer.is_complete = knowledge.problems.is_empty() || !has_gap;
        answer.problems =
            knowledge.problems.into_iter().map(|it| self.redaction().redact_error(it)).collect();
        if code.is_cut_off {
            let error = Error::new("this shallow clone lacks the history of some of the lines");
            answer.problems.push(error.hint("run `git fetch --unshallow`"));
            answer.is_complete = false;
        }
        Ok(answer)
    }
}

/// Sorts the pieces of the code by the plans behind them.
struct ExplanationBuilder<'a> {
    repo: &'a Repo,
    code: &'a Code,
    knowledge: &'a Knowledge,
    /// By their indices in the knowledge.
    plans: BTreeMap<usize, FoundPlan>,
    withheld: BTreeMap<&'a str, WithheldPlan>,
    without_plan: BTreeMap<&'a str, CommitWithoutPlan>,
    /// By a plan's commit and a piece's.
    planned: HashMap<(String, &'a str), Planned>,
}

impl<'a> ExplanationBuilder<'a> {
    fn new(repo: &'a Repo, code: &'a Code, knowledge: &'a Knowledge) -> Self {
        Self {
            repo,
            code,
            knowledge,
            plans: BTreeMap::new(),
            withheld: BTreeMap::new(),
            without_plan: BTreeMap::new(),
            planned: HashMap::new(),
        }
    }

    fn add(&mut self, piece: &'a Piece) {
        let commit = self.code.commits.get(&piece.commit).cloned().unwrap_or_default();
        let known = self.knowledge.commits.get(&piece.commit);
        let chosen = known.map(|known| self.plans_behind(piece, known)).unwrap_or_default();
        let pull_request = known.and_then(|known| known.pull_request.as_ref());
        let withheld = known.map(|it| self.withheld_behind(piece, it, &chosen)).unwrap_or_default();
        for Withheld { id, url, .. } in &withheld {
            let new =
                || WithheldPlan { id: id.clone(), url: url.clone(), lines: LineNumbers::default() };
            self.withheld.entry(id).or_insert_with(new).lines.extend(&piece.lines);
        }
        for &index in &chosen {
            let found =
                self.plans.entry(index).or_insert_with(|| found(&self.knowledge.plans[index]));
            found.lines.extend(&piece.lines);
            add_once(&mut found.commits, Some(&commit));
            add_once(&mut found.pull_requests, pull_request);
            add_once(&mut found.paths, Some(&piece.path));
        }
        if chosen.is_empty() && withheld.is_empty() {
            let new = || CommitWithoutPlan {
                commit,
                pull_request: pull_request.cloned(),
                other_plans: known.map_or(0, |known| known.plans.len()),
                lines: LineNumbers::default(),
            };
            self.without_plan.entry(&piece.commit).or_insert_with(new).lines.extend(&piece.lines);
        }
    }

    /// Their indices in the knowledge.
    fn plans_behind(&mut self, piece: &'a Piece, known: &KnownCommit) -> Vec<usize> {
        let plans = &self.knowledge.plans;
        let mut candidates = known.plans.clone();
        // A plan that is withheld still competes for its own files.
        if known.withheld.iter().any(|it| it.paths.contains(&piece.path)) {
            candidates.retain(|&it| plans[it].topics.has_file(&piece.path));
        }
        // A squash is later than all its plans, whichever of them came last.
        let merge_commit = known.pull_request.as_ref().and_then(|it| it.merge_commit.as_ref());
        let mut planned = |at: &str| {
            if merge_commit == Some(&piece.commit) {
                return Planned::Unknown;
            }
            let key = (at.to_owned(), piece.commit.as_str());
            *self.planned.entry(key).or_insert_with(|| planned(self.repo, at, &piece.commit))
        };
        let topics = candidates.iter().map(|&it| &plans[it].topics);
        let chosen = choice::behind(piece, &Vec::from_iter(topics), &mut planned);
        chosen.into_iter().map(|it| candidates[it]).collect()
    }

    /// Those with work in the piece's file. If no plan is known to have any there, it may be any.
    fn withheld_behind(
        &self,
        piece: &Piece,
        known: &'a KnownCommit,
        chosen: &[usize],
    ) -> Vec<&'a Withheld> {
        let own: Vec<_> =
            known.withheld.iter().filter(|it| it.paths.contains(&piece.path)).collect();
        let has_file =
            |&it: &usize| self.knowledge.plans[it].topics.paths_of_work.contains(&piece.path);
        if own.is_empty() && !chosen.iter().any(has_file) {
            known.withheld.iter().collect()
        } else {
            own
        }
    }

    fn into_answer(self) -> Explanation {
        let mut answer = Explanation { file: self.code.path.clone(), ..Explanation::default() };
        answer.uncommitted.extend(&self.code.uncommitted);
        for mut found in self.plans.into_values() {
            found.pull_requests.sort_by_key(|pull| (pull.merged_at.is_none(), pull.merged_at));
            found.commits.sort_by_key(|commit| commit.date);
            let merged_at = found.pull_requests.first().and_then(|pull| pull.merged_at);
            found.date = merged_at.or(found.commits.first().and_then(|commit| commit.date));
            let paths: Vec<_> =
                found.paths.iter().chain(&answer.file).map(String::as_str).collect();
            found.passages =
                passages::passages(found.plan.text.as_deref().unwrap_or_default(), &paths);
            answer.plans.push(found);
        }
        answer
            .plans
            .sort_by_key(|found| Reverse((found.lines.count(), found.paths.len(), found.date)));
        answer.withheld = self.withheld.into_values().collect();
        // Of a whole commit, it is enough that some of its files have a plan.
        if answer.file.is_some() || answer.plans.is_empty() {
            answer.without_plan = self.without_plan.into_values().collect();
        }
        answer.without_plan.sort_by_key(|it| Reverse((it.lines.count(), it.commit.date)));
        answer
    }
}

fn found(known: &KnownPlan) -> FoundPlan {
    FoundPlan {
        plan: known.plan.clone(),
        source: known.source,
        id: known.id.clone(),
        date: None,
        pull_requests: Vec::new(),
        commits: Vec::new(),
        lines: LineNumbers::default(),
        passages: Vec::new(),
        paths: Vec::new(),
    }
}

fn add_once<T: Clone + PartialEq>(list: &mut Vec<T>, item: Option<&T>) {
    list.extend(item.filter(|item| !list.contains(item)).cloned());
}

/// Whether a plan was made before or after a commit. `planned_at` comes from a comment, so it is
/// checked before git sees it.
fn planned(repo: &Repo, planned_at: &str, commit: &str) -> Planned {
    if planned_at.is_empty() || !planned_at.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Planned::Unknown;
    }
    let range = format!("{planned_at}...{commit}");
    let counts =
        repo.git(&["rev-list", "--left-right", "--count", &range, "--"]).unwrap_or_default();
    match counts.split_once('\t') {
        Some((_, "0")) => Planned::After,
        Some(("0", commits)) => commits.parse().map_or(Planned::Unknown, Planned::Before),
        _ => Planned::Unknown,
    }
}

/// A path without links and dots, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    match (path.parent(), path.components().next_back()) {
        (Some(folder), Some(Component::Normal(name))) => resolved(folder).join(name),
        _ => path.to_owned(),
    }
}
