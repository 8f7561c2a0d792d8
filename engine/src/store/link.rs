//! The link at the main work tree's root, which keeps `cat .agent-plan.json` working.
//!
//! Nothing is ever read or written through it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::{FILE, Store};
use crate::git::Repo;
use crate::ledger::Ledger;

impl Store {
    /// Makes the link with the first plan. If the user removes it, it stays away.
    pub(super) fn link_once(&self, ledger: &Ledger) {
        let note = self.side_dir.join("linked");
        if note.exists() || ledger.plans().is_empty() {
            return;
        }
        // The link is a courtesy. Windows allows one only to developers and administrators.
        let _ = self.link();
        let _ = File::create(note);
    }

    fn link(&self) -> io::Result<()> {
        let Some(main) = self.repo.work_tree(None) else { return Ok(()) };
        self.exclude()?;
        if !is_ignored(&main) {
            return Ok(());
        }
        let target = self.path.strip_prefix(&main.root).unwrap_or(&self.path);
        symlink(target, &main.root.join(FILE))
    }

    pub(super) fn is_excluded(&self) -> bool {
        let excluded = fs::read(self.repo.common_dir.join("info/exclude")).unwrap_or_default();
        String::from_utf8_lossy(&excluded).lines().any(|line| line == format!("/{FILE}*"))
    }

    fn exclude(&self) -> io::Result<()> {
        if self.is_excluded() {
            return Ok(());
        }
        let path = self.repo.common_dir.join("info/exclude");
        let old = fs::read(&path).unwrap_or_default();
        let gap = if old.last().is_some_and(|&byte| byte != b'\n') { "\n" } else { "" };
        fs::create_dir_all(self.repo.common_dir.join("info"))?;
        let mut file = File::options().append(true).create(true).open(path)?;
        file.write_all(format!("{gap}/{FILE}*\n").as_bytes())
    }
}

/// Only a `!` pattern in the root's `.gitignore` can overrule `info/exclude`.
fn is_ignored(main: &Repo) -> bool {
    let patterns = fs::read(main.root.join(".gitignore")).unwrap_or_default();
    !patterns.contains(&b'!') || main.git(&["check-ignore", "--quiet", FILE]).is_ok()
}

fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, link);
}
