//! Decides which files each scope of `init` edits.

use std::path::PathBuf;

use plan_to_git_engine::{Change, Checkout, Edit, Error, Installer, Result, Scope};

use super::records::{self, EnabledRepositories};
use super::{Personal, Place, Settings, Setup, command, distinct, main_work_tree};

const ANY_SCOPE: &[Scope] = &[Scope::Repository, Scope::User, Scope::Team];
/// Where most agents look for skills, in a work tree and in the home folder.
const COMMON_SKILLS: &str = ".agents/skills";

impl Installer for Setup {
    fn agent_found(&self) -> bool {
        self.home().is_some_and(|home| home.is_dir())
            || command::locate(self.agent.source, &self.context.env).is_ok()
    }

    fn install(&self, scope: Scope) -> Result<Vec<Edit>> {
        let edits = match scope {
            Scope::Repository => self.install_personal()?,
            Scope::User => self.add_to(&self.load(Place::User)?, scope)?,
            Scope::Team => self.install_for_team()?,
        };
        let deletions: Vec<_> = edits.iter().filter_map(make_room).collect();
        Ok([deletions, edits].concat())
    }

    fn remove(&self, scope: Scope) -> Result<Vec<Edit>> {
        match scope {
            Scope::Repository => self.remove_personal(),
            Scope::User => self.remove_for_user(),
            Scope::Team => self.take_from(&self.team_files()?, &[Scope::Team]),
        }
    }

    fn next_step(&self) -> Option<&str> {
        Some(self.agent.next_step)
    }

    fn step_after_update(&self) -> Option<&str> {
        self.agent.after_update.or(self.next_step())
    }

    fn caution(&self) -> Option<&str> {
        self.agent.caution
    }

    fn skills_folder(&self, scope: Scope) -> Option<PathBuf> {
        let own = self.agent.own_skills;
        match scope {
            Scope::User if own.is_some() => Some(self.home()?.join("skills")),
            Scope::User => Some(self.context.env.home.as_ref()?.join(COMMON_SKILLS)),
            Scope::Repository | Scope::Team => Some(own.unwrap_or(COMMON_SKILLS).into()),
        }
    }

    fn active_scopes(&self) -> Vec<Scope> {
        distinct(self.load_all().0.iter().flat_map(|file| self.active_scopes_in(file)))
    }

    fn remaining(&self) -> Vec<Error> {
        let mut remaining = Vec::new();
        for file in self.load_all().0 {
            for scope in self.scopes_in(&file) {
                let (whose, remove_with) = match (scope, file.place) {
                    (Scope::Team, _) => ("the team's hook", scope),
                    (Scope::User, _) => ("the hook for all your repositories", scope),
                    (Scope::Repository, Place::User) if self.is_shared(&file) => {
                        ("the hook that your other machines also use", Scope::User)
                    }
                    (Scope::Repository, Place::User) => {
                        ("the hook for the repositories where `init` ran", Scope::User)
                    }
                    (Scope::Repository, _) => ("your hook for this repository", scope),
                };
                let hook = Error::new(format!("{whose} remains in {}", file.path.display()));
                remaining.push(hook.hint(format!("{} --remove", self.init_command(remove_with))));
            }
        }
        remaining
    }
}

impl Setup {
    fn install_personal(&self) -> Result<Vec<Edit>> {
        let mut files = self.load(Place::Repository)?;
        let is_first_personal = files.first().is_some_and(|file| {
            file.place == Place::Repository && Checkout::ignores(&file.path) != Some(false)
        });
        let in_repository = match self.agent.personal {
            Personal::UserFile => false,
            Personal::LocalSettings => is_first_personal && self.shares_local_settings(),
            Personal::SharedFile if is_first_personal => true,
            Personal::SharedFile => return self.leave_to_team(&files),
        };
        files.retain(|file| file.place == Place::Repository);
        let mut edits = if in_repository {
            self.add_to(&files, Scope::Repository)?
        } else {
            self.update(&files, Scope::Repository)?
        };
        let is_personal = |file: &&Settings| {
            self.scopes_in(file).contains(&Scope::Repository)
                || edits.iter().any(|edit| edit.path == file.path)
        };
        let personal: Vec<_> = files.iter().filter(is_personal).collect();
        edits.extend(records::hide(self, &personal)?);
        if !in_repository {
            edits.extend(self.add_to(&self.load(Place::User)?, Scope::Repository)?);
            edits.extend(EnabledRepositories::load(self)?.add(&self.checkout()?)?);
        }
        Ok(edits)
    }

    /// Whether the agent reads the main work tree's personal file from the other work trees.
    /// It first checks that the user owns that work tree, which it cannot do on Windows.
    fn shares_local_settings(&self) -> bool {
        let home = self.context.env.home.as_deref();
        cfg!(unix) && main_work_tree(&self.context).is_some_and(|main| Some(main) != home)
    }

    /// Succeeds, with nothing to do, only if the committed file already has the hook.
    fn leave_to_team(&self, files: &[Settings]) -> Result<Vec<Edit>> {
        let Some(needed) = self.add_to(files, Scope::Repository)?.pop() else {
            return Ok(Vec::new());
        };
        let path = needed.path.display();
        Err(Error::new(format!(
            "git shares {path} with the team, so a hook in it would be everyone's"
        ))
        .hint("add `--team` if you want that, or `--user` for all your repositories"))
    }

    fn install_for_team(&self) -> Result<Vec<Edit>> {
        if self.checkout()?.is_bare_top() {
            let problem = Error::new("no file can be committed from the top of a bare repository");
            return Err(problem.hint("run this in one of its work trees"));
        }
        let files = self.team_files()?;
        let mut edits = self.add_to(&files, Scope::Team)?;
        edits.extend(records::reveal(self, files.iter())?);
        Ok(edits)
    }

    fn team_files(&self) -> Result<Vec<Settings>> {
        self.load_each(&self.team_paths()?, Place::Repository)
    }

    fn remove_personal(&self) -> Result<Vec<Edit>> {
        let files = self.load(Place::Repository)?;
        let mut edits = self.take_from(&files, &[Scope::Repository])?;
        // A file that we made stays ignored if it stays: what the agent added to it is private.
        let is_deleted =
            |file: &Settings| edits.iter().any(|it| it.path == file.path && it.after.is_none());
        let stays = |file: &Settings| file.text().is_some() && !is_deleted(file);
        let visible = files.iter().filter(|file| !(stays(file) && records::was_made(self, file)));
        edits.extend(records::reveal(self, visible)?);
        if self.is_enabled_here() {
            let enabled = EnabledRepositories::load(self)?;
            let checkout = self.checkout()?;
            if enabled.is_only(&checkout) {
                let mut files = self.load(Place::User)?;
                files.retain(|file| !self.is_shared(file) && !Edit::is_read_only(&file.path));
                edits.extend(self.take_from(&files, &[Scope::Repository])?);
            }
            edits.extend(enabled.remove(&checkout)?);
        }
        Ok(edits)
    }

    /// Undoes `init --user`, and leaves the hook to the repositories where a plain `init` ran.
    /// If there is no `init --user` to undo, their hook is taken out too.
    fn remove_for_user(&self) -> Result<Vec<Edit>> {
        let files = self.load(Place::User)?;
        let enabled = EnabledRepositories::load(self)?;
        if !enabled.is_empty() || files.iter().any(|file| self.is_shared(file)) {
            let edits = self.limit(&files)?;
            if files.iter().any(|file| self.scopes_in(file).contains(&Scope::User))
                && !edits.is_empty()
            {
                return Ok(edits);
            }
        }
        let mut edits = self.take_from(&files, ANY_SCOPE)?;
        edits.extend(enabled.clear()?);
        Ok(edits)
    }
}

/// Deletes an empty file that stands where an edit needs a folder. Some releases of Codex leave
/// one named `.codex`.
fn make_room(edit: &Edit) -> Option<Edit> {
    let folder = edit.path.parent()?;
    let found = folder.symlink_metadata().ok()?;
    if !found.is_file() || found.len() > 0 {
        return None;
    }
    let before = Some(String::new());
    Some(Edit { path: folder.to_owned(), before, after: None, change: Change::Bookkeeping })
}
