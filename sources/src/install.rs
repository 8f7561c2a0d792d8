//! Adds our hooks to an agent's settings, takes them out again, and says whether they will run.
//!
//! The agents share one shape, `hooks.<event>[group].hooks[handler]`, in JSON or TOML. Edits only
//! ever insert text, so that cutting it out again gives back the very same bytes.

mod command;
mod json;
mod list;
mod settings;
mod toml;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Check, Context, Edit, Env, Error, Installer, Result, Scope};

pub use settings::{Handler, Settings};

/// What sets one agent's settings apart from another's.
pub struct Agent {
    /// The source that reads its payloads. The agent's own program has the same name.
    pub source: &'static str,
    pub name: &'static str,
    /// Each event that we need, with the tools that it is limited to.
    pub hooks: &'static [(&'static str, &'static [&'static str])],
    /// The keys and values of our handler. They never change: agents tie approvals to them.
    pub handler: &'static [(&'static str, &'static str)],
    /// The folder of the user's settings.
    pub home: fn(&Env) -> Option<PathBuf>,
    /// The files that the agent takes hooks from, given its home. Ours go in the first.
    pub user_files: fn(&Path) -> Vec<PathBuf>,
    /// The same for a repository, given its main work tree and the current one.
    pub repository_files: fn(&Path, &Path) -> Vec<PathBuf>,
    pub next_step: fn(&Context) -> &'static str,
    /// Why the agent would not run the hooks that its settings hold.
    pub obstacles: fn(&Survey) -> Vec<Error>,
}

/// All that an agent's settings hold, for [`Agent::obstacles`].
pub struct Survey<'a> {
    pub context: &'a Context,
    pub home: Option<PathBuf>,
    /// Later files overrule earlier ones.
    pub files: &'a [Settings],
    pub handlers: &'a [Handler<'a>],
}

impl Survey<'_> {
    /// The file that has the last word on a switch, if that word is `value`.
    pub fn sets(&self, pointer: &str, value: bool) -> Option<&Path> {
        let mut files = self.files.iter().rev();
        let (file, set) = files.find_map(|f| Some((f, f.value.pointer(pointer)?.as_bool()?)))?;
        (set == value).then_some(&file.path)
    }

    /// A problem for each file with our hooks in which the agent would trip over a `flaw`.
    pub fn ignored(&self, flaw: fn(&Settings) -> Option<&str>) -> impl Iterator<Item = Error> {
        self.handlers.iter().filter_map(move |Handler { file, .. }| {
            let (path, flaw) = (file.path.display(), flaw(file)?);
            let problem = Error::new(format!("the agent ignores {path}, because it has {flaw}"));
            Some(problem.hint("take that out of the file"))
        })
    }
}

/// One agent's settings, as seen from here.
pub struct Setup {
    agent: &'static Agent,
    pub context: Context,
}

impl Setup {
    pub fn new(agent: &'static Agent, context: &Context) -> Self {
        Self { agent, context: context.clone() }
    }

    /// The agent's lines in `doctor`. Only an installed hook gives an `Ok`.
    pub fn check(&self) -> Vec<Check> {
        let Agent { name, source, .. } = self.agent;
        let (files, mut checks) = self.load_all();
        let handlers = self.handlers(&files);
        let Some(last) = handlers.last() else {
            if self.agent_found() {
                let idle = Error::new(format!("{name} is here, but does not run our hook"));
                checks.push(Check::note(idle.hint(format!("plan-to-git init --agent {source}"))));
            }
            return checks;
        };
        let paths = distinct(handlers.iter().map(|h| h.file.path.display().to_string()));
        let paths = paths.join(" and ");
        checks.push(Check::ok(format!("{name} has our hook in {paths}")));

        let missing: Vec<_> = self.missing(&handlers).map(|(event, _)| event).collect();
        if !missing.is_empty() {
            let user = if last.file.scope == Scope::User { " --user" } else { "" };
            let gap = Error::new(format!("{name} does not run our hook on {}", missing.join(", ")));
            checks
                .push(Check::failed(gap.hint(format!("plan-to-git init --agent {source}{user}"))));
        }
        let mut plain_events = self.agent.hooks.iter().filter(|(_, tools)| tools.is_empty());
        if plain_events.any(|(event, _)| handlers.iter().filter(|h| h.event == *event).count() > 1)
        {
            let twice = Error::new(format!("{name} has our hook twice; nothing is posted twice"));
            checks.push(Check::note(twice.hint(format!("keep one of the entries in {paths}"))));
        }
        let home = (self.agent.home)(&self.context.env);
        let survey = Survey { context: &self.context, home, files: &files, handlers: &handlers };
        let programs = distinct(handlers.iter().map(|handler| handler.program));
        let lost = programs.iter().filter_map(|p| command::locate(p, &self.context.env).err());
        let problems = (self.agent.obstacles)(&survey).into_iter().chain(lost);
        checks.extend(distinct(problems).into_iter().map(Check::failed));
        checks
    }

    /// The files of both scopes, the weakest first, and a failure for each that cannot be read.
    fn load_all(&self) -> (Vec<Settings>, Vec<Check>) {
        let (mut files, mut failures, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        for scope in [Scope::User, Scope::Repository] {
            for path in self.paths(scope).unwrap_or_default().into_iter().rev() {
                // A home folder may be a repository too.
                if !seen.contains(&path) {
                    match Settings::load(&path, scope) {
                        Ok(file) => files.push(file),
                        Err(error) => failures.push(Check::failed(error)),
                    }
                    seen.push(path);
                }
            }
        }
        (files, failures)
    }

    fn load(&self, scope: Scope) -> Result<Vec<Settings>> {
        self.paths(scope)?.iter().map(|path| Settings::load(path, scope)).collect()
    }

    fn paths(&self, scope: Scope) -> Result<Vec<PathBuf>> {
        let paths = match scope {
            Scope::User => (self.agent.home)(&self.context.env)
                .map(|home| (self.agent.user_files)(&home))
                .ok_or_else(|| Error::new("there is no home folder").hint("set HOME")),
            Scope::Repository => main_work_tree(&self.context)
                .zip(self.context.root.as_deref())
                .map(|(main, root)| (self.agent.repository_files)(main, root))
                .ok_or_else(|| Error::new("this is no git repository").hint("add `--user`")),
        };
        paths.map(distinct)
    }

    fn handlers<'a>(&self, files: &'a [Settings]) -> Vec<Handler<'a>> {
        files.iter().flat_map(|file| file.handlers(self.agent.source)).collect()
    }

    /// The hooks that `handlers` leave out.
    fn missing(&self, handlers: &[Handler]) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.agent.hooks.iter().filter_map(|&(event, tools)| {
            let present: Vec<_> = handlers.iter().filter(|h| h.event == event).collect();
            let unseen = |tool: &&str| !present.iter().any(|handler| handler.sees(tool));
            let tools: Vec<_> = tools.iter().copied().filter(unseen).collect();
            (present.is_empty() || !tools.is_empty()).then_some((event, tools))
        })
    }
}

impl Installer for Setup {
    fn agent_found(&self) -> bool {
        let env = &self.context.env;
        (self.agent.home)(env).is_some_and(|home| home.is_dir())
            || command::locate(self.agent.source, env).is_ok()
    }

    fn install(&self, scope: Scope) -> Result<Vec<Edit>> {
        let files = self.load(scope)?;
        let Some(before) = files.first() else { return Ok(Vec::new()) };
        let mut after = before.clone();
        for (event, tools) in self.missing(&self.handlers(&files)) {
            let matcher = (!tools.is_empty()).then(|| tools.join("|"));
            after = after.with(&Group { event, matcher, handler: self.agent.handler })?;
        }
        Ok(before.edit_to(after).into_iter().collect())
    }

    fn remove(&self, scope: Scope) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for before in self.load(scope)? {
            let mut after = before.clone();
            while let Some(handler) = after.handlers(self.agent.source).pop() {
                after = after.without(&handler)?;
            }
            edits.extend(before.edit_to(after));
        }
        Ok(edits)
    }

    fn next_step(&self) -> Option<&str> {
        Some((self.agent.next_step)(&self.context))
    }
}

/// A new entry in an event's list: our handler, behind a matcher or not.
struct Group<'a> {
    event: &'a str,
    matcher: Option<String>,
    handler: &'a [(&'a str, &'a str)],
}

/// The work tree that holds `.git` itself. In a bare repository, the current one.
pub fn main_work_tree(context: &Context) -> Option<&Path> {
    let main = context.work_trees.iter().find(|tree| tree.join(".git").is_dir());
    main.or(context.root.as_ref()).map(PathBuf::as_path)
}

/// Whether two spellings name one file or folder.
pub fn same_path(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests;
