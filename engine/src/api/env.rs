//! The outside world, passed in so that no library code has to look for it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// The variables and folders of the running process.
#[derive(Clone, Debug, Default)]
pub struct Env {
    /// The environment variables that are valid Unicode.
    pub vars: BTreeMap<String, String>,
    /// The current folder.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// Our folder in the user's config folder. It holds `plugins.toml` and the approvals.
    pub config_dir: Option<PathBuf>,
    /// The running binary, which is started again to deliver and to host libraries.
    pub program: PathBuf,
}

impl Env {
    /// For the two places where a process begins: the command line, and a plugin library.
    pub fn of_process() -> Self {
        let unicode = |(name, value): (OsString, OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let folders = etcetera::choose_base_strategy().ok();
        Self {
            vars: std::env::vars_os().filter_map(unicode).collect(),
            cwd: std::env::current_dir().unwrap_or_default(),
            home: folders.as_ref().map(|folders| folders.home_dir().to_owned()),
            config_dir: folders.map(|folders| folders.config_dir().join("plan-to-git")),
            program: std::env::current_exe().unwrap_or_else(|_| "plan-to-git".into()),
        }
    }

    /// The folders of the user's own `plugins.toml`, the one that wins last. Windows has two:
    /// its own, and the one that all other systems use.
    pub(crate) fn config_dirs(&self) -> Vec<PathBuf> {
        let mut folders = Vec::from_iter(self.config_dir.clone());
        if cfg!(windows) {
            let chosen = self.var("XDG_CONFIG_HOME").map(PathBuf::from);
            let usual = self.home.as_ref().map(|home| home.join(".config"));
            let base = chosen.filter(|base| base.is_absolute()).or(usual);
            folders.extend(base.map(|base| base.join("plan-to-git")));
            folders.dedup();
        }
        folders
    }

    pub(crate) fn is_config_dir(&self, folder: &Path) -> bool {
        self.config_dirs().iter().any(|it| it == folder)
    }

    /// A variable's value, unless it is unset or empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}
