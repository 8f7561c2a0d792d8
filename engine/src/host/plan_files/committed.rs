//! Finds a plan's files in a commit.

use super::{PlanFiles, may_be_text_of};
use crate::git::Repo;
use crate::ledger::Plan;

/// A plan's files as a commit has them.
pub struct CommittedFiles {
    pub commit: String,
    pub paths: Vec<String>,
    pub text: String,
}

impl CommittedFiles {
    /// `None` if the commit has none of the files, or if the only one holds another plan there.
    pub fn find(repo: &Repo, commit: &str, plan: &Plan) -> Option<Self> {
        let found = Self::read(repo, commit, plan.files())?;
        (plan.files().len() > 1 || may_be_text_of(plan, &found.text)).then_some(found)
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
