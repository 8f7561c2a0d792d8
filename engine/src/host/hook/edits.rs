//! Tells where in this repository the files lie that a session reports having edited.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::ledger::EditedFile;
use crate::reading::plan_files::is_markdown_extension;
use crate::{Engine, EventKind, Session};

pub struct ReportedEdit {
    /// The index of its event.
    pub event: usize,
    pub file: EditedFile,
}

/// The edits of plan files. A turn without a Markdown file costs no look at the disk.
pub fn of_plan_files(engine: &Engine, session: &Session) -> Vec<ReportedEdit> {
    let is_markdown = |path: &Path| {
        path.extension().and_then(|it| it.to_str()).is_some_and(is_markdown_extension)
    };
    let mut edits = located(engine, session, is_markdown);
    if !edits.is_empty() {
        let patterns = engine.plan_files();
        // In plan mode the agent presents its file itself, and the user's verdict counts.
        edits.retain(|it| patterns.matches(&it.file.path) && !session.events[it.event].plan_mode);
    }
    edits
}

/// The edits that may be a plan's work.
pub fn of_other_files(engine: &Engine, session: &Session) -> Vec<ReportedEdit> {
    let mut edits = located(engine, session, |_| true);
    let work = engine.plan_files().work_among(edits.iter().map(|edit| &edit.file.path));
    let work: HashSet<_> = work.into_iter().map(str::to_owned).collect();
    edits.retain(|edit| work.contains(&edit.file.path));
    edits
}

fn located(
    engine: &Engine,
    session: &Session,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<ReportedEdit> {
    let Some(repo) = &engine.repo else { return Vec::new() };
    let mut folders: HashMap<PathBuf, Option<EditedFile>> = HashMap::new();
    let mut locate = |path: &Path| {
        let path = engine.env.cwd.join(path);
        let folder =
            folders.entry(path.parent()?.to_owned()).or_insert_with_key(|it| locate(repo, it));
        let EditedFile { work_tree, path: folder } = folder.as_ref()?;
        let name = path.file_name()?.to_str()?;
        let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        Some(EditedFile { work_tree: work_tree.clone(), path })
    };
    let mut edits = Vec::new();
    for (event, reported) in session.events.iter().enumerate().filter(|(_, it)| !it.undone) {
        if let EventKind::Edit { path } = &reported.kind
            && is_wanted(path)
        {
            edits.extend(locate(path).map(|file| ReportedEdit { event, file }));
        }
    }
    edits
}

/// The work tree of this repository that holds a folder, perhaps by way of a submodule.
fn locate(repo: &Repo, folder: &Path) -> Option<EditedFile> {
    let nearest = Repo::around(folder.ancestors().find(|it| it.is_dir())?, &[])?;
    let outwards = |inner: &Repo| Repo::around(inner.root.parent()?, &[]);
    let tree = std::iter::successors(Some(nearest), outwards)
        .find(|it| it.common_dir == repo.common_dir)?;
    Some(EditedFile { work_tree: tree.work_tree_id(), path: tree.relative(folder)? })
}
