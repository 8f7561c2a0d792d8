//! Finds a repository's `.env` files. Git cannot list them cheaply, since it ignores them.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Context, file};

/// How many entries a hook lists in subfolders, which takes a few milliseconds.
const NEARBY_ENTRIES: usize = 10_000;
/// The limit in a larger repository, where a hook also has the list from the last whole walk.
const NEARBY_ENTRIES_WITH_LIST: usize = 500;
/// Opening a folder costs about as much as listing this many entries.
const ENTRIES_PER_FOLDER: usize = 10;
/// Reading a `.env` file costs about as much as listing this many entries.
const ENTRIES_PER_FILE: usize = 40;

/// Folders of other people's code, and of version control.
const NOT_OURS: [&str; 6] = ["node_modules", "site-packages", "__pycache__", ".git", ".hg", ".jj"];
/// Folders that are large and seldom hold a package. A hook lists them last.
const UNLIKELY: [&str; 11] = [
    "src", "test", "tests", "docs", "assets", "target", "vendor", "dist", "build", "venv", ".venv",
];
const EXAMPLES: [&str; 6] = ["example", "sample", "template", "dist", "tpl", "schema"];

/// What a walk has found.
pub struct EnvFiles {
    pub files: BTreeSet<PathBuf>,
    /// Whether every folder was listed.
    pub is_complete: bool,
    entries: usize,
}

/// The files that can be found while the agent waits, nearest to the root first.
pub fn nearby(context: &Context) -> EnvFiles {
    let list = list_path(context).and_then(|path| fs::read_to_string(path).ok());
    let Some(list) = list else { return walk(context, NEARBY_ENTRIES) };
    let mut found = walk(context, NEARBY_ENTRIES_WITH_LIST);
    found.files.extend(list.split_terminator('\0').map(PathBuf::from));
    found
}

/// The files of all work trees, at any depth. In a large repository, their paths are kept for hooks.
pub fn everywhere(context: &Context) -> EnvFiles {
    let found = walk(context, usize::MAX);
    let Some(path) = list_path(context) else { return found };
    // Without the list, a hook only takes longer.
    if found.entries > NEARBY_ENTRIES {
        let files = found.files.iter().take(NEARBY_ENTRIES / ENTRIES_PER_FILE);
        let list: String = files.map(|file| format!("{}\0", file.display())).collect();
        let _ = file::replace(&path, list.as_bytes());
    } else {
        let _ = fs::remove_file(path);
    }
    found
}

fn list_path(context: &Context) -> Option<PathBuf> {
    Some(context.cache_dir()?.join("env-files"))
}

fn walk(context: &Context, max_entries: usize) -> EnvFiles {
    let mut walk = Walk { max_entries, ..Walk::default() };
    let cwd = &context.env.cwd;
    let Some(root) = &context.root else {
        walk.list(cwd);
        return EnvFiles {
            files: walk.files,
            is_complete: !walk.has_cut_a_folder,
            entries: walk.entries,
        };
    };
    // These are listed whatever the limit: the roots, and the way down to the current folder.
    let in_root = walk.list(root);
    let way_down = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    let below_cwd: Vec<_> = way_down.flat_map(|folder| walk.list(folder)).collect();
    let in_other_trees: Vec<_> = context.work_trees.iter().map(|tree| walk.list(tree)).collect();
    walk.entries = 0;

    let mut trees = vec![Queue::of([in_root, below_cwd].concat())];
    trees.extend(in_other_trees.into_iter().map(Queue::of));
    for take in [Queue::next_likely, Queue::next] {
        for queue in &mut trees {
            while walk.entries < max_entries
                && let Some(folder) = take(queue)
            {
                queue.extend(walk.list(&folder));
            }
        }
    }
    let has_folders_left = trees.iter_mut().any(|queue| queue.next().is_some());
    EnvFiles {
        files: walk.files,
        is_complete: !has_folders_left && !walk.has_cut_a_folder,
        entries: walk.entries,
    }
}

/// The folders of one work tree that are still to be listed.
#[derive(Default)]
struct Queue {
    likely: VecDeque<PathBuf>,
    unlikely: VecDeque<PathBuf>,
}

impl Queue {
    fn of(folders: Vec<PathBuf>) -> Self {
        let mut queue = Self::default();
        queue.extend(folders);
        queue
    }

    fn extend(&mut self, folders: Vec<PathBuf>) {
        for folder in folders {
            if UNLIKELY.iter().any(|name| folder.ends_with(name)) {
                self.unlikely.push_back(folder);
            } else {
                self.likely.push_back(folder);
            }
        }
    }

    fn next_likely(&mut self) -> Option<PathBuf> {
        self.likely.pop_front()
    }

    fn next(&mut self) -> Option<PathBuf> {
        self.next_likely().or_else(|| self.unlikely.pop_front())
    }
}

#[derive(Default)]
struct Walk {
    files: BTreeSet<PathBuf>,
    listed: HashSet<PathBuf>,
    entries: usize,
    /// Also the most that are listed of any one folder.
    max_entries: usize,
    has_cut_a_folder: bool,
}

impl Walk {
    /// Notes a folder's `.env` files, and returns its subfolders. Links to folders are skipped.
    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut subfolders = Vec::new();
        if !self.listed.insert(folder.to_owned()) {
            return subfolders;
        }
        self.entries += ENTRIES_PER_FOLDER;
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.by_ref().take(self.max_entries) {
            self.entries += 1;
            let mut name = entry.file_name();
            name.make_ascii_lowercase();
            let name = name.to_string_lossy();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !NOT_OURS.contains(&&*name) {
                    subfolders.push(entry.path());
                }
            } else if is_dotenv(&name) {
                self.entries += ENTRIES_PER_FILE;
                self.files.insert(entry.path());
            }
        }
        if entries.next().is_some() {
            self.has_cut_a_folder = true;
            self.files.extend(Some(folder.join(".env")).filter(|usual| usual.is_file()));
        }
        subfolders.sort();
        subfolders
    }
}

fn is_dotenv(name: &str) -> bool {
    (name.starts_with(".env") || name.ends_with(".env") || name == ".dev.vars")
        && !name.split(['.', '-', '_']).any(|part| EXAMPLES.contains(&part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_past_the_limit_is_cut_short_but_gives_its_usual_file() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_owned();
        for name in (0..50).map(|n| format!("{n}.env")).chain([".env".to_owned()]) {
            fs::write(root.join(name), "").unwrap();
        }
        let context = Context { root: Some(root.clone()), ..Context::default() };
        let quick = walk(&context, 5);
        assert!(!quick.is_complete && quick.files.len() <= 6);
        assert!(quick.files.contains(&root.join(".env")));
        let thorough = everywhere(&context);
        assert!(thorough.is_complete);
        assert_eq!(thorough.files.len(), 51);
    }
}
