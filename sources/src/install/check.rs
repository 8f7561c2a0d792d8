//! Says, for `doctor`, whether the agent will run our hook.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Check, Context, Error, Installer, Scope};

use super::{Agent, Handler, Layout, Place, Release, Settings, Setup, distinct, invocation};

/// All that an agent's settings hold, for [`Agent::obstacles`].
pub struct LoadedSettings<'a> {
    pub context: &'a Context,
    pub home: Option<PathBuf>,
    /// The release on this machine, if its program tells.
    pub release: Option<Release>,
    /// Later files overrule earlier ones.
    pub files: &'a [Settings],
    /// The handlers that run our hook here. A file that is all ours has none.
    pub handlers: &'a [Handler<'a>],
}

impl LoadedSettings<'_> {
    /// The strongest file that has the switch at a JSON `pointer`, if it sets that to `value`.
    pub fn sets(&self, pointer: &str, value: bool) -> Option<&Path> {
        let file = self.files.iter().rfind(|file| file.flag(pointer).is_some())?;
        (file.flag(pointer) == Some(value)).then_some(&file.path)
    }

    /// A problem if an administrator's `setting` admits only the administrator's own hooks, and
    /// ours is not among them. The setting is `true`, or a list that names `hooks`.
    pub fn only_managed_hooks(&self, setting: &str) -> Option<Error> {
        let mut managed = self.files.iter().filter(|file| file.place == Place::Managed);
        let file = managed.rfind(|file| file.value.get(setting).is_some())?;
        let value = &file.value[setting];
        let is_set =
            *value == true || value.as_array().is_some_and(|it| it.contains(&"hooks".into()));
        if !is_set || self.handlers.iter().any(|handler| handler.file.place == Place::Managed) {
            return None;
        }
        let path = file.path.display();
        let problem = Error::new(format!("`{setting}` in {path} allows only managed hooks"));
        Some(problem.hint("ask your administrator to add our hook to that file"))
    }

    /// A problem for each file with our hooks in which the agent would trip over a `flaw`.
    pub fn ignored(&self, flaw: fn(&Settings) -> Option<&str>) -> impl Iterator<Item = Error> {
        self.handlers.iter().filter_map(move |Handler { file, .. }| {
            let flaw = flaw(file)?;
            let path = file.path.display();
            let problem = Error::new(format!("the agent ignores {path}, because it has {flaw}"));
            Some(problem.hint("take that out of the file"))
        })
    }
}

/// The problem that a `setting` in a file switches all of an agent's hooks off.
pub fn hooks_are_off(agent: &Agent, setting: &str, file: &Path) -> Error {
    Error::new(format!("{} has all hooks switched off", agent.name))
        .hint(format!("take `{setting}` out of {}", file.display()))
}

impl Setup {
    /// The agent's lines in `doctor`. Only an installed hook gives an `Ok`.
    pub fn check(&self) -> Vec<Check> {
        let name = self.agent.name;
        let (mut files, mut checks) = self.load_all();
        files.extend(self.load_managed());
        let has_hook = |file: &&Settings| !self.active_scopes_in(file).is_empty();
        let paths: Vec<_> =
            files.iter().filter(has_hook).map(|file| file.path.display().to_string()).collect();
        if paths.is_empty() {
            if self.agent_found() {
                let idle = Error::new(format!("{name} is here, but does not run our hook"));
                checks.push(Check::note(idle.hint(self.init_command(Scope::Repository))));
            }
            return checks;
        }
        checks.push(Check::ok(format!("{name} has our hook in {}", paths.join(" and "))));

        let mut handlers = self.handlers(&files);
        handlers.retain(|handler| self.active_scopes_in(handler.file).contains(&handler.scope()));
        checks.extend(self.check_events(&handlers));
        checks.extend(files.iter().filter(has_hook).filter_map(|file| self.check_own_file(file)));
        let loaded = LoadedSettings {
            context: &self.context,
            home: self.home(),
            release: self.release(),
            files: &files,
            handlers: &handlers,
        };
        let mut problems = Vec::from_iter(loaded.release.and_then(|it| self.too_old(it)));
        problems.extend((self.agent.obstacles)(&loaded));
        problems.extend(self.missing_programs(&handlers));
        checks.extend(distinct(problems).into_iter().map(Check::failed));
        checks
    }

    /// The user's and the repository's files, the weakest first, and a failure for each that
    /// cannot be read.
    pub(super) fn load_all(&self) -> (Vec<Settings>, Vec<Check>) {
        let mut files = Vec::new();
        let mut failures = Vec::new();
        for place in [Place::User, Place::Repository] {
            for path in self.paths(place).unwrap_or_default().iter().rev() {
                match self.load_file(path, place) {
                    Ok(file) => files.push(file),
                    Err(error) => failures.push(Check::failed(error)),
                }
            }
        }
        (files, failures)
    }

    /// A file that cannot be read is left out, as it is not the user's to mend.
    fn load_managed(&self) -> Vec<Settings> {
        let paths = (self.agent.managed_files)(&self.context.env);
        let load = |path: &PathBuf| match &self.agent.layout {
            Layout::Settings(_) => self.load_file(path, Place::Managed),
            Layout::OwnFile(_) => Settings::load(path, Place::Managed),
        };
        paths.iter().rev().flat_map(load).collect()
    }

    /// Finds a file of ours that was edited, or written by another release or for another folder.
    fn check_own_file(&self, file: &Settings) -> Option<Check> {
        let Layout::OwnFile(_) = self.agent.layout else { return None };
        let scope = self.scopes_in(file).pop()?;
        let edit = self.update(std::slice::from_ref(file), scope).ok()?.pop()?;
        let stale = Error::new(format!("{} is not what `init` writes now", edit.path.display()));
        Some(Check::note(stale.hint(self.init_command(scope))))
    }

    /// Finds events that have no handler, or more than they need.
    fn check_events(&self, handlers: &[Handler]) -> Vec<Check> {
        let (Layout::Settings(hooks), Some(last)) = (&self.agent.layout, handlers.last()) else {
            return Vec::new();
        };
        let name = self.agent.name;
        let mut checks = Vec::new();
        let mut missing: Vec<_> =
            hooks.missing(handlers).into_iter().map(|(event, _)| event).collect();
        missing.retain(|event| !hooks.optional.contains(event));
        if !missing.is_empty() {
            let gap = Error::new(format!("{name} does not run our hook on {}", missing.join(", ")));
            checks.push(Check::failed(gap.hint(self.init_command(last.scope()))));
        }
        // The team's hook is not the user's to remove, and one with `--if-enabled` also serves
        // other repositories.
        let is_removable = |handler: &&Handler| {
            handler.scope() != Scope::Team && !handler.command.contains(invocation::IF_ENABLED)
        };
        let count =
            |event| handlers.iter().filter(is_removable).filter(|it| it.event == event).count();
        if hooks.events.iter().any(|&(event, tools)| tools.is_empty() && count(event) > 1) {
            let twice = Error::new(format!("{name} has our hook twice; nothing is posted twice"));
            checks.push(Check::note(twice.hint("keep one of the entries")));
        }
        checks
    }

    fn missing_programs(&self, handlers: &[Handler]) -> Vec<Error> {
        let env = &self.context.env;
        let programs = distinct(handlers.iter().map(|handler| handler.program));
        programs.iter().filter_map(|program| program.locate(env).err()).collect()
    }
}
