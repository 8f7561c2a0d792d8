//! Finds a plan's files in a commit.

use super::{PlanFiles, may_be_text_of};
use crate::git::Repo;
use crate::ledger::Plan;
use crate::reading::paths::file_name;
use crate::reading::plan_files::is_markdown;

/// How many Markdown files are read in search of a renamed plan. Each takes a call of git.
const MAX_CANDIDATES: usize = 30;

/// A plan's files as a commit has them.
pub struct CommittedFiles {
    pub commit: String,
    pub paths: Vec<String>,
    pub text: String,
}

impl CommittedFiles {
    /// `None` if the commit does not have the plan, under its own names or under others.
    pub fn find(repo: &Repo, commit: &str, plan: &Plan) -> Option<Self> {
        let is_the_plan = |it: &Self| plan.files().len() > 1 || may_be_text_of(plan, &it.text);
        let in_place = Self::read(repo, commit, plan.files()).filter(is_the_plan);
        in_place.or_else(|| Self::find_renamed(repo, commit, plan))
    }

    /// Looks for the plan's text in the Markdown files that were written since the plan was made.
    /// Several files are found only under their own names, in another folder.
    fn find_renamed(repo: &Repo, commit: &str, plan: &Plan) -> Option<Self> {
        let planned_at = plan.origin().commit.as_deref()?;
        let diff = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", planned_at, commit];
        let mut written = repo.paths(&diff).ok()?;
        written.retain(|path| is_markdown(path));
        written.sort_by_key(|path| !path.to_lowercase().contains("plan"));
        let paths_with = |path: String| match plan.files() {
            [_] => Some(vec![path]),
            files => {
                let folder = path.strip_suffix(file_name(files.first()?))?;
                Some(files.iter().map(|file| format!("{folder}{}", file_name(file))).collect())
            }
        };
        let candidates = written.into_iter().filter_map(paths_with).take(MAX_CANDIDATES);
        let mut found = candidates.filter_map(|paths| Self::read(repo, commit, &paths));
        found.find(|files| plan.fingerprint().is_near_copy(&files.text))
    }

    /// `None` if the commit has none of these files, in their place or in an archive folder.
    pub fn read(repo: &Repo, commit: &str, paths: &[String]) -> Option<Self> {
        let read = |path: String| repo.file_at(commit, &path).map(|text| (path, text));
        let find =
            |path: &String| read(path.clone()).or_else(|| read(archived_path(repo, commit, path)?));
        let PlanFiles { paths, text } = PlanFiles::of(paths.iter().filter_map(find).collect());
        (!paths.is_empty()).then(|| Self { commit: commit.to_owned(), paths, text })
    }
}

/// Where a finished plan's file has gone: into a folder such as `completed/`, or with its own
/// folder into `archive/`. That folder then gets a date, of which the latest is taken.
fn archived_path(repo: &Repo, commit: &str, path: &str) -> Option<String> {
    let (folder, name) = path.rsplit_once('/')?;
    let find = |under: &str, ending: &str| {
        repo.files_at(commit, under).ok()?.into_iter().rfind(|file| file.ends_with(ending))
    };
    let with_its_folder = || {
        let (parent, own) = folder.rsplit_once('/')?;
        find(&format!("{parent}/archive"), &format!("{own}/{name}"))
    };
    with_its_folder().or_else(|| find(folder, &format!("/{name}")))
}
