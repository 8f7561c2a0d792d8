//! The list of files that the work changed and the plan does not name.

use plan_to_git_engine::{ChangedFile, FileLink};

use super::wording::UNPLANNED;
use super::writer::Writer;
use super::{MAX_NAME, code, short_commit};

const MAX_FILES: usize = 10;

/// The folded list, or nothing if it would be empty.
pub fn unplanned(writer: &Writer) -> String {
    let Some(work) = writer.work.as_ref().filter(|work| !work.unplanned.is_empty()) else {
        return String::new();
    };
    let mut list = format!("As of {}, largest change first:\n\n", short_commit(&work.commit));
    list.extend(work.unplanned.iter().take(MAX_FILES).map(|file| item(file, writer)));
    let count = work.unplanned.len();
    if count > MAX_FILES {
        list += &format!("- and {} more\n", count - MAX_FILES);
    }
    let files = if count == 1 { "file" } else { "files" };
    writer.folded(&format!("{UNPLANNED}: {count} {files}"), &list)
}

fn item(file: &ChangedFile, writer: &Writer) -> String {
    let mut name = code(&file.path);
    // A file that gained no line may have been deleted, and a link to it would be dead.
    if file.added > 0
        && file.path.len() <= MAX_NAME
        && let Some(address) =
            writer.address(&FileLink { path: file.path.to_string(), lines: None })
    {
        name = format!("[{name}]({address})");
    }
    match (file.added, file.removed) {
        (0, 0) => format!("- {name}\n"),
        (added, 0) => format!("- {name} +{added}\n"),
        (0, removed) => format!("- {name} −{removed}\n"),
        (added, removed) => format!("- {name} +{added} −{removed}\n"),
    }
}
