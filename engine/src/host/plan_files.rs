//! Reads the plans that an agent writes as files: from the work tree when a turn ends, and from the
//! pull request when they are posted.

use std::collections::BTreeSet;
use std::fs;

use super::hook::edits::Edit;
use super::steps::{StepMaker, tidy};
use crate::git::Repo;
use crate::hash::hash;
use crate::ledger::{
    Document, GitLocation, Ledger, MAX_PLAN_MIB, Plan, Proposal, Signal, StepKind,
};
use crate::reading::PlanFilePatterns;
use crate::reading::plan_files::{are_stages, is_mostly_new, sort_stages, unticked, with_title};
use crate::store::Store;
use crate::{Engine, Error, Result, file};

pub struct PlanFileReader<'a> {
    repo: &'a Repo,
    patterns: PlanFilePatterns,
    ledger: Ledger,
    session: &'a str,
    turn_start: GitLocation,
}

/// The plan files of one plan that a turn has edited.
struct Edited<'a> {
    first: &'a Edit,
    paths: BTreeSet<&'a str>,
}

impl<'a> PlanFileReader<'a> {
    pub fn new(
        engine: &'a Engine,
        store: &Store,
        session: &'a str,
        here: &GitLocation,
    ) -> Result<Self> {
        let repo = engine.repo()?;
        let mut turn_start = here.clone();
        if let Some((since, commit)) = store.activity().start_of_turn(session) {
            let before = format!("--before={}", since.as_second() - 1);
            let by_time = || repo.git(&["rev-list", "-1", "--first-parent", &before, "HEAD"]).ok();
            turn_start.commit = commit.or_else(by_time).filter(|commit| !commit.is_empty());
            turn_start.since = since.min(here.since);
        }
        Ok(Self { repo, patterns: engine.plan_files(), ledger: store.read()?, session, turn_start })
    }

    /// A step for each plan whose files were edited, with the index of its first edit's event.
    pub fn steps(
        &self,
        edits: &[Edit],
        maker: &mut StepMaker,
        warnings: &mut Vec<Error>,
    ) -> Vec<(usize, StepKind)> {
        let mut steps = Vec::new();
        for edited in self.by_plan(edits) {
            match self.step(&edited, maker) {
                Ok(step) => steps.extend(step.map(|step| (edited.first.event, step))),
                Err(error) => {
                    warnings.push(error.hint("`plan-to-git add FILE` takes a plan by hand"))
                }
            }
        }
        steps
    }

    fn by_plan<'e>(&self, edits: &'e [Edit]) -> Vec<Edited<'e>> {
        let mut plans: Vec<Edited> = Vec::new();
        for edit in edits {
            let path = edit.file.path.as_str();
            match plans
                .iter_mut()
                .find(|plan| plan.paths.iter().any(|it| self.belong_together(it, path)))
            {
                Some(plan) => _ = plan.paths.insert(path),
                None => plans.push(Edited { first: edit, paths: [path].into() }),
            }
        }
        plans
    }

    fn belong_together(&self, a: &str, b: &str) -> bool {
        match (self.patterns.feature_folder(a), self.patterns.feature_folder(b)) {
            (None, None) => a == b || are_stages(a, b),
            (a, b) => a == b,
        }
    }

    /// `None` if the turn has made no plan, as when it mends a typo in an old one or moves it.
    fn step(&self, edited: &Edited, maker: &mut StepMaker) -> Result<Option<StepKind>> {
        let Some(tree) = self.repo.work_tree(edited.first.file.work_tree.as_deref()) else {
            return Ok(None);
        };
        let known = self.known_plan(edited);
        let mut paths = self.paths_of(&tree, edited, known);
        paths
            .retain(|path| fs::symlink_metadata(tree.root.join(path)).is_ok_and(|it| it.is_file()));
        let read = |path: &String| {
            Ok(file::read_text(&tree.root.join(path), MAX_PLAN_MIB)?.unwrap_or_default())
        };
        let texts = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
        let text = joined(&paths, &texts);
        let identity = hash([unticked(&text)]);

        let take_up = |version: &str| StepKind::TakeUp {
            version: version.to_owned(),
            turn_start: self.turn_start.clone(),
        };
        let latest = known.and_then(Plan::latest);
        if let Some(same) = self.ledger.item_with_hash(&identity)
            && latest.is_none_or(|latest| latest.is_same_as(same))
        {
            return Ok(Some(take_up(same.id())));
        }
        let is_new = match known.zip(latest) {
            Some((plan, latest)) => {
                !latest.is_posted() || self.is_own(plan) || is_mostly_new(&text, plan.text())
            }
            None => {
                let mut files = paths.iter().zip(&texts);
                files.any(|(path, text)| {
                    edited.paths.contains(&**path) && self.is_written(&tree, path, text)
                })
            }
        };
        if !is_new {
            return Ok(latest.map(|latest| take_up(latest.id())));
        }
        let Some(mut input) = maker.input(&text) else { return Ok(None) };
        input.hash = identity;
        Ok(Some(StepKind::Plan(Proposal {
            document: Some(Document::Written(paths)),
            turn_start: Some(self.turn_start.clone()),
            ..Proposal::new(input, Signal::Drafted)
        })))
    }

    /// The stored plan that has one of these files, or of which they are the next stage.
    fn known_plan(&self, edited: &Edited) -> Option<&Plan> {
        let has_them = |plan: &&Plan| {
            let is_draft = plan.latest().is_some_and(|latest| !latest.is_approved());
            let is_same_plan = |old: &str, new: &str| match self.patterns.feature_folder(new) {
                Some(_) => self.belong_together(old, new),
                None => old == new || (is_draft && self.belong_together(old, new)),
            };
            plan.files().iter().any(|old| edited.paths.iter().any(|new| is_same_plan(old, new)))
        };
        // A session may give its design and its steps unlike names, in folders side by side.
        let is_earlier_stage = |plan: &&Plan| {
            let [old] = plan.files() else { return false };
            let old = folder(old).filter(|_| self.patterns.feature_folder(old).is_none());
            let new = folder(&edited.first.file.path);
            self.is_own(plan)
                && plan.lines().is_empty()
                && old.zip(new).is_some_and(|(old, new)| {
                    old != new && folder(old).is_some() && folder(old) == folder(new)
                })
        };
        let plans = || self.ledger.plans().iter().filter(|plan| plan.is_plan_file());
        plans().rfind(has_them).or_else(|| plans().rfind(is_earlier_stage))
    }

    fn is_own(&self, plan: &Plan) -> bool {
        self.ledger.proposed_by(self.session).is_some_and(|version| plan.contains(version.id()))
    }

    /// All the files of the plan, in the order in which they are read.
    fn paths_of(&self, tree: &Repo, edited: &Edited, known: Option<&Plan>) -> Vec<String> {
        let mut paths: BTreeSet<_> = edited.paths.iter().map(|path| (*path).to_owned()).collect();
        paths.extend(known.into_iter().flat_map(Plan::files).cloned());
        if let Some(folder) = self.patterns.feature_folder(&edited.first.file.path) {
            let entries = fs::read_dir(tree.root.join(folder)).into_iter().flatten().flatten();
            let siblings =
                entries.filter_map(|it| Some(format!("{folder}/{}", it.file_name().to_str()?)));
            paths.extend(siblings.filter(|path| self.patterns.matches(path)));
        }
        let mut paths = Vec::from_iter(paths);
        sort_stages(&mut paths);
        paths
    }

    /// Whether the turn has created or mostly rewritten a file, rather than mended or moved it.
    fn is_written(&self, tree: &Repo, path: &str, text: &str) -> bool {
        let Some(start) = &self.turn_start.commit else { return true };
        if let Some(old) = tree.file_at(start, path) {
            return is_mostly_new(text, &old);
        }
        let top_folder = path.split_once('/').map_or("", |(top, _)| top);
        let mut files = tree.files_at(start, top_folder).unwrap_or_default();
        files.extend(tree.files_at(start, "").unwrap_or_default());
        let mut gone =
            files.iter().filter(|it| self.patterns.matches(it) && !tree.root.join(it).exists());
        !gone.any(|old| tree.file_at(start, old).is_some_and(|old| !is_mostly_new(text, &old)))
    }
}

/// A plan's files as a commit has them.
pub struct CommittedFiles {
    pub commit: String,
    pub paths: Vec<String>,
    pub text: String,
}

impl CommittedFiles {
    /// `None` if the commit has none of the files.
    pub fn find(repo: &Repo, commit: &str, files: &[String]) -> Option<Self> {
        let read = |path: &String| {
            let in_place = repo.file_at(commit, path).map(|text| (path.clone(), text));
            in_place.or_else(|| {
                let moved = archived_path(repo, commit, path)?;
                repo.file_at(commit, &moved).map(|text| (moved, text))
            })
        };
        let (paths, texts): (Vec<_>, Vec<_>) = files.iter().filter_map(read).unzip();
        let text = joined(&paths, &texts);
        (!text.is_empty()).then(|| Self { commit: commit.to_owned(), paths, text })
    }
}

/// Where a finished plan's file has gone: into a folder such as `completed/`, perhaps with its own
/// folder, which may have got a date.
fn archived_path(repo: &Repo, commit: &str, path: &str) -> Option<String> {
    let (folder, name) = path.rsplit_once('/')?;
    let find = |under: &str, ending: &str| {
        repo.files_at(commit, under).ok()?.into_iter().find(|file| file.ends_with(ending))
    };
    find(folder, &format!("/{name}")).or_else(|| {
        let (parent, own) = folder.rsplit_once('/')?;
        let with_folder = format!("{own}/{name}");
        find(&format!("{parent}/archive"), &with_folder)
    })
}

/// One text for a plan's files.
fn joined(paths: &[String], texts: &[String]) -> String {
    let texts: Vec<_> =
        texts.iter().map(|text| tidy(text)).filter(|text| !text.is_empty()).collect();
    match paths.first() {
        Some(path) if !texts.is_empty() => with_title(&texts.join("\n\n"), path),
        _ => String::new(),
    }
}

fn folder(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}
