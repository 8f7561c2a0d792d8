//! What tells the three forges apart.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forge {
    #[default]
    GitHub,
    GitLab,
    Gitea,
}

impl Forge {
    pub fn sink(self) -> &'static str {
        self.choose("github", "gitlab", "gitea")
    }

    pub fn program(self) -> &'static str {
        self.choose("gh", "glab", "tea")
    }

    /// The command that logs in, without its options.
    pub fn login(self) -> &'static str {
        self.choose("gh auth login", "glab auth login", "tea login add")
    }

    pub fn noun(self) -> &'static str {
        self.choose("pull request", "merge request", "pull request")
    }

    pub fn public_host(self) -> &'static str {
        self.choose("github.com", "gitlab.com", "codeberg.org")
    }

    /// Where the hub stands by default. tea cannot be made to take it for Codeberg.
    pub fn usual_host(self) -> &'static str {
        self.choose("github.com", "gitlab.com", "gitea.example.test")
    }

    pub(super) fn pull_path(self) -> &'static str {
        self.choose("pull", "-/merge_requests", "pulls")
    }

    pub(super) fn api_root(self) -> &'static str {
        self.choose("", "/api/v4", "/api/v1")
    }

    /// The variable that names the real client's config folder.
    pub(super) fn config_variable(self) -> &'static str {
        self.choose("GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "XDG_CONFIG_HOME")
    }

    fn choose<T>(self, github: T, gitlab: T, gitea: T) -> T {
        match self {
            Self::GitHub => github,
            Self::GitLab => gitlab,
            Self::Gitea => gitea,
        }
    }
}
