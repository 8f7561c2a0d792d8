//! Keeps our files the repository owner's, though root has written them, as in a container.

use super::Store;

impl Store {
    /// Hands each of our files that root has made to the owner of the git directory, who could
    /// otherwise no longer read the state.
    #[cfg(unix)]
    pub fn hand_to_owner(&self) {
        use std::os::unix::fs::{MetadataExt, lchown};

        if !rustix::process::geteuid().is_root() {
            return;
        }
        let Some(owner) = self.repo.common_dir.metadata().ok().filter(|it| it.uid() != 0) else {
            return;
        };
        let roots = [self.path.clone(), self.archive_path(), self.side_dir.clone()];
        let walks = roots.iter().map(|root| walkdir::WalkDir::new(root).follow_root_links(false));
        for entry in walks.flatten().flatten() {
            // A second hard link could be to any file of root's.
            let is_roots =
                |it: std::fs::Metadata| it.uid() == 0 && (it.is_dir() || it.nlink() == 1);
            if entry.path().symlink_metadata().is_ok_and(is_roots) {
                let _ = lchown(entry.path(), Some(owner.uid()), Some(owner.gid()));
            }
        }
    }

    #[cfg(not(unix))]
    pub fn hand_to_owner(&self) {}
}
