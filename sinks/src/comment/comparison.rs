//! What a comment says of the work: where its files differ from the plan's, or that none was
//! found to.

use plan_to_git_engine::{Agreement, ChangedFile};

use super::wording::{UNCHANGED, UNPLANNED};
use super::writer::Writer;
use super::{blocks, code, list, short_commit};

/// The most files that a list names.
const MAX_FILES: usize = 10;
/// A list of no more files than this stands open.
const MAX_OPEN_FILES: usize = 3;

/// Nothing, if the work has not been compared.
pub fn comparison(writer: &Writer) -> String {
    let Some(work) = &writer.work else { return String::new() };
    let commit = short_commit(&work.commit);
    let remark = match work.agreement {
        // It claims no agreement: the plan may name a changed file only as one to read.
        Agreement::Full => {
            format!(
                "<em>As of {commit}, a check of file names found no large unplanned change to source files.</em>"
            )
        }
        Agreement::None => {
            format!("<em>As of {commit}, none of the files that the plan names has changed.</em>")
        }
        _ => String::new(),
    };
    let fold = |label: &str, items: Vec<String>| {
        let count = items.len();
        let files = if count == 1 { "file" } else { "files" };
        let label = format!("{label}: {count} {files}, as of {commit}");
        let list = list(&items, MAX_FILES);
        if count <= MAX_OPEN_FILES {
            writer.opened(&label, &list)
        } else {
            writer.folded(&label, &list)
        }
    };
    blocks([
        remark,
        fold(UNPLANNED, work.unplanned.iter().map(|file| changed(file, writer)).collect()),
        fold(UNCHANGED, work.unchanged.iter().map(|path| code(path)).collect()),
    ])
}

fn changed(file: &ChangedFile, writer: &Writer) -> String {
    // A file that gained no line may have been deleted, and a link to it would be dead.
    match (file.added, file.removed) {
        (0, removed) => format!("{} −{removed}", code(&file.path)),
        (added, 0) => format!("{} +{added}", writer.file(&file.path)),
        (added, removed) => format!("{} +{added} −{removed}", writer.file(&file.path)),
    }
}
