//! The outside world, passed in so that no library code has to look for it.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// The variables and folders of the running process.
#[derive(Clone, Debug, Default)]
pub struct Env {
    /// The environment variables that are valid Unicode.
    pub vars: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// Our folder in the user's config folder. It holds `plugins.toml` and the approvals.
    pub config_dir: Option<PathBuf>,
    /// The running binary, which is started again to deliver and to host libraries.
    pub program: PathBuf,
}

impl Env {
    /// A variable's value, unless it is unset or empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}
