//! Reads the plan files that a turn has edited, and tells what they are to the stored plans.

mod committed;

use std::collections::BTreeSet;
use std::fs;

pub use self::committed::CommittedFiles;
use super::hook::edits::ReportedEdit;
use super::hook::turn_start::turn_start;
use super::steps::{StepMaker, tidy};
use crate::git::Repo;
use crate::hash::hash;
use crate::ledger::{
    Document, GitLocation, Item, Ledger, MAX_PLAN_MIB, Plan, Progress, Proposal, Signal, StepKind,
    TurnEnd, TurnRole,
};
use crate::reading::PlanFilePatterns;
use crate::reading::paths::file_name;
use crate::reading::plan_files::{
    are_side_by_side, have_same_telling_title, is_mostly_new, sort_stages, unticked, with_title,
};
use crate::redact::title_of;
use crate::store::Store;
use crate::{Engine, Error, EventKind, Result, Session, file};

pub struct PlanFileReader<'a> {
    repo: &'a Repo,
    patterns: PlanFilePatterns,
    ledger: Ledger,
    session: &'a Session,
    turn_start: GitLocation,
}

/// The plan files of one plan that a turn has edited.
struct EditedPlanFiles<'a> {
    first: &'a ReportedEdit,
    paths: Vec<String>,
}

/// Some plan files as a work tree has them, in the order in which they are read.
struct PlanFiles {
    paths: Vec<String>,
    /// One text for them all.
    text: String,
}

impl<'a> PlanFileReader<'a> {
    pub fn new(
        engine: &'a Engine,
        store: &Store,
        session: &'a Session,
        here: &GitLocation,
    ) -> Result<Self> {
        let repo = engine.repo()?;
        let turn_start = turn_start(repo, store, session, here);
        Ok(Self { repo, patterns: engine.plan_files(), ledger: store.read()?, session, turn_start })
    }

    /// The steps for these edits, each with the index of the event at which it takes place.
    pub fn steps(
        &self,
        edits: &[ReportedEdit],
        maker: &mut StepMaker,
        warnings: &mut Vec<Error>,
    ) -> Vec<(usize, StepKind)> {
        let mut steps = Vec::new();
        for edited in self.by_plan(edits) {
            match self.steps_for(&edited, maker) {
                Ok(more) => steps.extend(more),
                Err(error) => {
                    let hint = "it counts once the agent saves it as text, without logs or data";
                    warnings.push(error.within("a plan file was not stored").hint(hint));
                }
            }
        }
        steps
    }

    fn by_plan<'e>(&self, edits: &'e [ReportedEdit]) -> Vec<EditedPlanFiles<'e>> {
        let mut plans: Vec<EditedPlanFiles> = Vec::new();
        for edit in edits {
            let path = &edit.file.path;
            let has_it = |plan: &&mut EditedPlanFiles| {
                plan.first.file.work_tree == edit.file.work_tree
                    && (plan.paths.contains(path) || self.patterns.may_join(&plan.paths, path))
            };
            match plans.iter_mut().find(has_it) {
                Some(plan) => plan.paths.push(path.clone()),
                None => plans.push(EditedPlanFiles { first: edit, paths: vec![path.clone()] }),
            }
        }
        plans
    }

    fn steps_for(
        &self,
        edited: &EditedPlanFiles,
        maker: &mut StepMaker,
    ) -> Result<Vec<(usize, StepKind)>> {
        let mut steps = Vec::new();
        let Some(tree) = self.repo.work_tree(edited.first.file.work_tree.as_deref()) else {
            return Ok(steps);
        };
        let mut files = self.read(&tree, &edited.paths)?;
        if files.paths.is_empty() {
            return Ok(steps);
        }
        let known = self.known_plan(&tree, &files);
        let is_news = match known {
            Some(plan) => {
                files = self.read(&tree, &[plan.files(), &files.paths].concat())?;
                plan.is_plan_file() && self.revises(plan, &files)
            }
            None => files.paths.iter().any(|path| self.is_written(&tree, edited, path)),
        };
        if let Some(version) = known.filter(|plan| self.may_turn_to(plan)).and_then(Plan::latest) {
            let version = version.id().to_owned();
            let step = StepKind::TakeUp { version, turn_start: self.turn_start.clone() };
            // An agent ticks a box after the work, which is the plan's all the same.
            steps.push((self.first_event_of_turn(edited.first.event), step));
        }
        if is_news && let Some(mut input) = maker.input(&files.text) {
            input.hash = files.identity();
            let proposal = Proposal {
                document: Some(Document::Written(files.paths)),
                revises: known.and_then(Plan::latest).map(|version| version.id().to_owned()),
                turn_start: Some(self.turn_start.clone()),
                ..Proposal::new(input, Signal::Drafted)
            };
            steps.push((edited.first.event, StepKind::Plan(proposal)));
        }
        Ok(steps)
    }

    /// Reads those of these files that are there, with the others in their feature's folder.
    fn read(&self, tree: &Repo, paths: &[String]) -> Result<PlanFiles> {
        let mut paths = BTreeSet::from_iter(paths.iter().cloned());
        if let Some(folder) = paths.first().and_then(|it| self.patterns.feature_folder(it)) {
            let entries = fs::read_dir(tree.root.join(folder)).into_iter().flatten().flatten();
            let siblings =
                entries.filter_map(|it| Some(format!("{folder}/{}", it.file_name().to_str()?)));
            paths.extend(Vec::from_iter(siblings.filter(|path| self.patterns.matches(path))));
        }
        let mut paths = Vec::from_iter(paths);
        sort_stages(&mut paths);
        let mut files = Vec::new();
        for path in paths {
            files.extend(read_plan_file(tree, &path)?.map(|text| (path, text)));
        }
        Ok(PlanFiles::of(files))
    }

    /// The stored plan that these files hold, or of which they are the next stage.
    fn known_plan(&self, tree: &Repo, files: &PlanFiles) -> Option<&Plan> {
        let path = files.paths.first()?;
        let own = self.own_plan();
        let is_own = |plan: &Plan| own.is_some_and(|own| std::ptr::eq(own, plan));
        let is_in_feature_folder = self.patterns.feature_folder(path).is_some();
        let is_in_place = |plan: &Plan| {
            if is_in_feature_folder && plan.is_plan_file() {
                return self.patterns.may_join(plan.files(), path);
            }
            let is_rewritten = is_own(plan) && is_draft(plan) && has_title_of(plan, &files.text);
            files.paths.iter().any(|path| plan.files().contains(path))
                && (plan.files().len() > 1 || is_rewritten || may_be_text_of(plan, &files.text))
        };
        let was_moved = |plan: &Plan| {
            plan.files().iter().all(|old| !tree.root.join(old).exists())
                && (plan.fingerprint().is_near_copy(&files.text)
                    || has_title_of(plan, &files.text) && plan.fingerprint().overlaps(&files.text))
        };
        // A session may give its design and its steps unlike names.
        let is_earlier_stage = |plan: &Plan| {
            let has_design = matches!(plan.files(), [design] if are_side_by_side(design, path));
            let follows =
                self.patterns.may_join(plan.files(), path) || (is_own(plan) && has_design);
            follows && is_draft(plan) && !is_in_feature_folder
        };
        let is_saved_copy =
            |plan: &&Plan| !plan.is_plan_file() && !is_mostly_new(&files.text, plan.text());
        let same_text = self.ledger.item_with_hash(&files.identity());
        let plans = || self.ledger.plans().iter().rev().filter(|plan| !plan.files().is_empty());
        (plans().find(|plan| is_in_place(plan)))
            .or_else(|| Some(self.ledger.item(same_text?.id())?.0))
            .or_else(|| plans().find(|plan| was_moved(plan) || is_earlier_stage(plan)))
            .or(own.filter(is_saved_copy))
    }

    /// Whether these files are a new version of their plan. Once a plan is over, that takes more
    /// than a typo or a move.
    fn revises(&self, plan: &Plan, files: &PlanFiles) -> bool {
        let is_new_name =
            |new: &String| plan.files().iter().all(|old| file_name(old) != file_name(new));
        let has_new_name = files.paths.iter().any(is_new_name);
        let same_text = self.ledger.item_with_hash(&files.identity());
        let is_unchanged = same_text.zip(plan.latest()).is_some_and(|(a, b)| a.is_same_as(b));
        if !is_over(plan) {
            return !is_unchanged || has_new_name;
        }
        let has_new_stage = files.paths.len() > plan.files().len();
        let is_own = plan.latest().is_some_and(|it| it.session() == self.session.key());
        !is_unchanged && (has_new_stage || is_own || is_mostly_new(&files.text, plan.text()))
    }

    /// Whether the session leaves its own plan for one whose file it has touched. It does not while
    /// it builds one that the user has just accepted, nor for a plan that is over.
    fn may_turn_to(&self, plan: &Plan) -> bool {
        let Some(own) = self.own_plan().filter(|own| !is_over(own)) else { return true };
        let mut turns = own.turns().iter().filter(|turn| turn.session == self.session.key());
        !is_over(plan) && !turns.any(|it| it.role == TurnRole::Accepting && it.end == TurnEnd::Open)
    }

    fn own_plan(&self) -> Option<&Plan> {
        Some(self.ledger.item(self.ledger.proposed_by(&self.session.key())?.id())?.0)
    }

    fn first_event_of_turn(&self, event: usize) -> usize {
        let mut before = self.session.events[..event].iter().map(|event| &event.kind);
        let is_border = |it| matches!(it, &EventKind::Prompt { .. } | EventKind::TurnEnd { .. });
        before.rposition(is_border).unwrap_or(0)
    }

    /// Whether the turn has created or mostly rewritten a file, rather than mended or moved it.
    fn is_written(&self, tree: &Repo, edited: &EditedPlanFiles, path: &String) -> bool {
        if !edited.paths.contains(path) {
            return false;
        }
        let Some(start) = &self.turn_start.commit else { return true };
        let Ok(Some(text)) = read_plan_file(tree, path) else { return false };
        if let Some(old) = tree.file_at(start, path) {
            return is_mostly_new(&text, &old);
        }
        let top_folder = path.split_once('/').map_or("", |(top, _)| top);
        let mut files = tree.files_at(start, top_folder).unwrap_or_default();
        files.extend(tree.files_at(start, "").unwrap_or_default());
        files.retain(|old| self.patterns.matches(old) && !tree.root.join(old).exists());
        // Each takes a call of git, and a moved file mostly keeps its name.
        files.sort_by_key(|old| file_name(old) != file_name(path));
        !files
            .iter()
            .filter_map(|old| tree.file_at(start, old))
            .any(|old| !is_mostly_new(&text, &old))
    }
}

impl PlanFiles {
    /// Takes each file's path and text.
    fn of(files: Vec<(String, String)>) -> Self {
        let files = files.into_iter().map(|(path, text)| (path, tidy(&text).replace('\r', "\n")));
        let (paths, texts): (Vec<_>, Vec<_>) = files.filter(|(_, text)| !text.is_empty()).unzip();
        let text = paths.first().map(|path| with_title(&texts.join("\n\n"), path));
        Self { text: text.unwrap_or_default(), paths }
    }

    fn identity(&self) -> String {
        hash([unticked(&self.text)])
    }
}

/// `None` unless it is a regular file. A link could lead to anything private.
fn read_plan_file(tree: &Repo, path: &str) -> Result<Option<String>> {
    let path = tree.root.join(path);
    if !fs::symlink_metadata(&path).is_ok_and(|it| it.is_file()) {
        return Ok(None);
    }
    let text = file::read_text(&path, MAX_PLAN_MIB)?;
    if text.as_ref().is_some_and(|text| text.contains('\0')) {
        return Err(Error::new("it is binary").within(path.display()));
    }
    Ok(text)
}

/// Whether the text of a plan's file is still that plan. A `PLAN.md` is used again for the next
/// task.
pub fn may_be_text_of(plan: &Plan, text: &str) -> bool {
    have_same_telling_title(text, plan.text()) || plan.fingerprint().overlaps(text)
}

fn has_title_of(plan: &Plan, text: &str) -> bool {
    title_of(plan.text()) == title_of(text)
}

fn is_draft(plan: &Plan) -> bool {
    plan.latest().is_some_and(|version| !version.is_approved())
}

fn is_over(plan: &Plan) -> bool {
    plan.latest().is_none_or(Item::is_posted) || plan.progress() == Progress::Landed
}
