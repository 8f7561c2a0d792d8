//! Which branches others start from and return to.

const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];
const USUAL_OTHERS: [&str; 5] = ["dev", "devel", "develop", "development", "staging"];

/// A repository's trunks: its default branch, and the branches with the usual names for one.
#[derive(Clone, Debug, Default)]
pub struct Trunks {
    named_by_remotes: Vec<String>,
}

impl Trunks {
    /// `named_by_remotes` are the branches that the remotes' `HEAD`s name.
    pub fn new(named_by_remotes: Vec<String>) -> Self {
        Self { named_by_remotes }
    }

    /// Whether a branch is a trunk.
    pub fn contains(&self, branch: &str) -> bool {
        self.is_default(branch)
            || USUAL_DEFAULTS.contains(&branch)
            || USUAL_OTHERS.contains(&branch)
    }

    /// Whether a branch is the default branch.
    pub fn is_default(&self, branch: &str) -> bool {
        self.defaults().contains(&branch)
    }

    /// The names of the default branch. If no remote names one, the usual names count.
    pub fn defaults(&self) -> Vec<&str> {
        if self.named_by_remotes.is_empty() {
            return USUAL_DEFAULTS.to_vec();
        }
        self.named_by_remotes.iter().map(String::as_str).collect()
    }
}
