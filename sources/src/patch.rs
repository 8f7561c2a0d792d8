//! The format of the tool `apply_patch`, which several agents share.

const UPDATE: &str = "*** Update File: ";
const HEADERS: [&str; 3] = ["*** Add File: ", UPDATE, "*** Delete File: "];
const MOVE: &str = "*** Move to: ";

/// The files that a patch adds, changes or deletes, and both names of a file that it moves.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| named_file(line).or(line.strip_prefix(MOVE).map(str::trim)))
}

fn named_file(line: &str) -> Option<&str> {
    HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
}

/// What a patch does to one file.
pub struct Change<'a> {
    pub path: &'a str,
    /// Otherwise its one hunk has the file's whole new text.
    pub is_update: bool,
    pub hunks: Vec<Hunk>,
}

/// A piece of text, and what takes its place.
#[derive(Default)]
pub struct Hunk {
    pub old: String,
    pub new: String,
}

pub fn changes(patch: &str) -> Vec<Change<'_>> {
    let mut changes: Vec<Change> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = named_file(line) {
            let is_update = line.starts_with(UPDATE);
            changes.push(Change { path, is_update, hunks: vec![Hunk::default()] });
        } else if let Some(change) = changes.last_mut() {
            change.add(line);
        }
    }
    changes
}

impl Change<'_> {
    fn add(&mut self, line: &str) {
        let Some(hunk) = self.hunks.last_mut() else { return };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        if matches!(sign, " " | "-") {
            hunk.old.extend([text, "\n"]);
        }
        if matches!(sign, " " | "+") {
            hunk.new.extend([text, "\n"]);
        }
        if sign == "@" && hunk.old != hunk.new {
            self.hunks.push(Hunk::default());
        }
    }
}
