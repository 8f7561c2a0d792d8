//! Brings our hook in an agent's files to what a scope wants, in memory.

use plan_to_git_engine::{Change, Edit, Result, Scope, Value};

use super::records::EnabledRepositories;
use super::settings::NewHook;
use super::{Handler, Hooks, Invocation, Layout, Place, Settings, Setup, invocation};

impl Setup {
    /// Brings the hook in these files up to date, and adds to the first file what they lack.
    pub(super) fn add_to(&self, files: &[Settings], scope: Scope) -> Result<Vec<Edit>> {
        let mut updated = self.updated_each(files, scope)?;
        let Some(first) = updated.first() else { return Ok(Vec::new()) };
        let invocation = self.invocation(scope, first);
        let mut extended = first.clone();
        match &self.agent.layout {
            Layout::OwnFile(_) if first.text().is_some() => {}
            Layout::OwnFile(text) => extended = first.with_text(Some(text(&invocation))),
            Layout::Settings(hooks) => {
                let handler = hooks.fields(&invocation);
                for (event, tools) in hooks.missing(&self.handlers(&updated)) {
                    let matcher = if tools.is_empty() { None } else { Some(tools.join("|")) };
                    extended =
                        extended.with(&NewHook { event, matcher, handler: &handler, hooks })?;
                }
            }
        }
        updated[0] = extended;
        Ok(self.edits(files, updated))
    }

    /// Brings the hook in these files up to date, and adds nothing.
    pub(super) fn update(&self, files: &[Settings], scope: Scope) -> Result<Vec<Edit>> {
        Ok(self.edits(files, self.updated_each(files, scope)?))
    }

    /// Limits a hook in the user's settings to the repositories where `init` ran.
    pub(super) fn limit(&self, files: &[Settings]) -> Result<Vec<Edit>> {
        let limited = files.iter().map(|file| self.rewritten(file, |_| Some(Scope::Repository)));
        Ok(self.edits(files, limited.collect::<Result<_>>()?))
    }

    /// Takes out of these files each hook that is there for one of `scopes`.
    pub(super) fn take_from(&self, files: &[Settings], scopes: &[Scope]) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for before in files {
            let mut after = before.clone();
            match &self.agent.layout {
                Layout::OwnFile(_) => {
                    if self.scopes_in(before).iter().any(|scope| scopes.contains(scope)) {
                        after = before.with_text(None);
                    }
                }
                Layout::Settings(hooks) => loop {
                    let mut handlers = after.handlers(self.agent.source).into_iter();
                    let Some(last) = handlers.rfind(|it| scopes.contains(&it.scope())) else {
                        break;
                    };
                    after = after.without(&last, hooks)?;
                },
            }
            edits.extend(before.edit_to(after, Change::Remove));
        }
        Ok(edits)
    }

    fn updated_each(&self, files: &[Settings], wanted: Scope) -> Result<Vec<Settings>> {
        // A plain `init` neither limits what `--user` set up, nor touches the team's hooks.
        let new_scope = |present| match (wanted, present) {
            (Scope::Repository, Scope::User) => Some(Scope::User),
            (Scope::Repository, Scope::Team) => None,
            _ => Some(wanted),
        };
        files.iter().map(|file| self.rewritten(file, new_scope)).collect()
    }

    /// Rewrites each command that `init` wrote, for the scope that `new_scope` gives it.
    /// The entry keeps its position, to which Codex ties the approvals of those behind it.
    fn rewritten(
        &self,
        file: &Settings,
        new_scope: impl Fn(Scope) -> Option<Scope>,
    ) -> Result<Settings> {
        let source = self.agent.source;
        let mut after = file.clone();
        match &self.agent.layout {
            Layout::OwnFile(text) => {
                if let Some(scope) = self.scopes_in(file).pop().and_then(new_scope) {
                    after = file.with_text(Some(text(&self.invocation(scope, file))));
                }
            }
            Layout::Settings(hooks) => {
                for handler in file.handlers(source) {
                    if invocation::is_generated(handler.command, source)
                        && let Some(scope) = new_scope(handler.scope())
                    {
                        let fields = hooks.fields(&self.invocation(scope, file));
                        after = after.with_command(&handler, &fields)?;
                    }
                }
            }
        }
        Ok(after)
    }

    fn invocation(&self, scope: Scope, file: &Settings) -> Invocation {
        Invocation::new(self.agent, scope, file.place, self.is_shared(file))
    }

    /// Whether other machines rely on the hook in this file. A hook for some repositories is
    /// another machine's if `init` has run in none on this one.
    pub(super) fn is_shared(&self, file: &Settings) -> bool {
        if file.text().is_some_and(|text| text.contains(invocation::SHARED)) {
            return true;
        }
        file.place == Place::User
            && self.scopes_in(file).contains(&Scope::Repository)
            && EnabledRepositories::load(self).is_ok_and(|enabled| enabled.is_empty())
            // No machine can take the hook out of such a file.
            && !Edit::is_read_only(&file.path)
    }

    fn edits(&self, before: &[Settings], after: Vec<Settings>) -> Vec<Edit> {
        let edit = |(before, after): (&Settings, Settings)| {
            let change =
                if self.is_rewritten(before, &after) { Change::Update } else { Change::Add };
            before.edit_to(after, change)
        };
        before.iter().zip(after).filter_map(edit).collect()
    }

    /// Whether a hook that was there has changed, as opposed to new ones having joined it.
    fn is_rewritten(&self, before: &Settings, after: &Settings) -> bool {
        if let Layout::OwnFile(_) = self.agent.layout {
            return before.text().is_some();
        }
        let now = after.handlers(self.agent.source);
        let is_kept = |old: &Handler| {
            now.iter().any(|new| new.event == old.event && new.command == old.command)
        };
        !before.handlers(self.agent.source).iter().all(is_kept)
    }
}

impl Hooks {
    fn fields(&self, hook: &Invocation) -> Vec<(&'static str, Value)> {
        let mut fields = (self.handler)(hook);
        fields.extend(hook.description().map(|text| ("description", text.into())));
        fields
    }

    /// The events, each with its tools, that `handlers` leave out.
    pub(super) fn missing(&self, handlers: &[Handler]) -> Vec<(&'static str, Vec<&'static str>)> {
        let mut missing = Vec::new();
        for &(event, tools) in self.events {
            let present: Vec<_> = handlers.iter().filter(|it| it.event == event).collect();
            let is_unseen = |tool: &&str| !present.iter().any(|handler| handler.sees(tool));
            let unseen: Vec<_> = tools.iter().copied().filter(is_unseen).collect();
            if present.is_empty() || !unseen.is_empty() {
                missing.push((event, unseen));
            }
        }
        missing
    }
}
