//! Checks the whole way from agent to pull request. Each plugin brings its own checks.

use serde::Serialize;

use super::status::{Note, NoteKind};
use super::view::{Detail, Extent, Label, Lister};
use super::watch::Wait;
use crate::ledger::{Item, Plan};
use crate::{Check, Descriptor, Engine, Error, Health, Result, Role};

/// At most this many waiting items get a line of their own.
const MAX_LISTED: usize = 10;
/// The oldest release that has passed our tests. Git 2.20 lacks an option of `blame` that `why` needs.
const OLDEST_GIT: [u32; 2] = [2, 24];

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// A plugin's name, or a part of the engine.
    pub part: String,
    #[serde(flatten)]
    pub check: Check,
}

impl Engine {
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        let mut all = Vec::new();
        let mut add = |part: &str, checks: Vec<Check>| {
            all.extend(checks.into_iter().map(|check| Diagnosis { part: part.to_owned(), check }));
        };
        if self.config.disabled_by.is_some()
            && let Some(off) = self.config.blocker()
        {
            add("config", vec![Check::failed(off)]);
            return all;
        }
        add("config", self.check_config());
        add("git", Vec::from_iter(self.check_git()));
        add("hook", Vec::from_iter(self.switched_off().map(Check::failed)));
        let mut is_wired = false;
        for name in self.config.active(Role::Source) {
            let checks = self.check_plugin(Role::Source, name);
            is_wired |= checks.iter().any(|check| check.health != Health::Note);
            add(name, checks);
        }
        add("hook", self.check_hook(is_wired).unwrap_or_else(|error| vec![Check::failed(error)]));
        for role in [Role::Extractor, Role::Redactor, Role::Sink] {
            for name in self.config.active(role) {
                // The names of our own redactors mean nothing to somebody who has set up none.
                let is_own_redactor =
                    role == Role::Redactor && Descriptor::find(role, name).is_some();
                add(
                    if is_own_redactor { "redaction" } else { name },
                    self.check_plugin(role, name),
                );
            }
        }
        add("forge", Vec::from_iter(self.unserved().map(Check::failed)));
        if self.repo.is_some() {
            add("plans", self.check_plans().unwrap_or_else(|error| vec![Check::failed(error)]));
            add("watcher", Vec::from_iter(self.check_watcher()));
        }
        for Diagnosis { check, .. } in &mut all {
            let said = Error { message: check.message.clone(), hint: check.remedy.clone() };
            let redacted = self.redaction().redact_error(said);
            check.message = redacted.message;
            check.remedy = redacted.hint;
        }
        all
    }

    fn check_config(&self) -> Vec<Check> {
        let config = &self.config;
        let faults = config.problems.iter().cloned().chain(config.awaited_trust());
        let mut checks: Vec<_> = faults.map(Check::failed).collect();
        if checks.is_empty() {
            let files: Vec<_> =
                config.files.iter().map(|file| file.display().to_string()).collect();
            let files =
                if files.is_empty() { "the built-in defaults".into() } else { files.join(" and ") };
            checks.push(Check::ok(format!("using {files}")));
        }
        for role in [Role::Extractor, Role::Redactor, Role::Sink] {
            let active = config.active(role);
            let is_idle =
                |name: &&str| config.external(role, name).is_some() && !active.contains(name);
            checks.extend(config.known(role).into_iter().filter(is_idle).map(|name| {
                let hint = format!("add it to `{}` under [pipeline]", role.table());
                Check::note(
                    Error::new(format!("{role} `{name}` is defined but not used")).hint(hint),
                )
            }));
        }
        let redactors = config.active(Role::Redactor);
        for idle in
            Descriptor::all(Role::Redactor).iter().filter(|it| !redactors.contains(&it.name))
        {
            let error = Error::new(format!("redactor `{}` is not used", idle.name));
            checks.push(Check::note(error.hint("add it to `redactors` under [pipeline]")));
        }
        if config.active(Role::Sink).is_empty() {
            let hint = "add a forge to `sinks` under [pipeline]";
            checks.push(Check::failed(
                Error::new("plugins.toml names no place to post to").hint(hint),
            ));
        }
        checks
    }

    /// `None` unless git is missing or too old.
    fn check_git(&self) -> Option<Check> {
        let remedy = format!("install git {}.{} or later", OLDEST_GIT[0], OLDEST_GIT[1]);
        let said = match self.repo.as_ref()?.git(&["version"]) {
            Ok(said) => said,
            Err(error) => return Some(Check::failed(error.hint(remedy))),
        };
        let mut numbers = said.strip_prefix("git version ")?.split('.').map(|it| it.parse().ok());
        let release = [numbers.next()??, numbers.next()??];
        let too_old = Error::new(format!("{said} is too old")).hint(remedy);
        (release < OLDEST_GIT).then(|| Check::failed(too_old))
    }

    /// One plugin's own checks.
    pub fn check_plugin(&self, role: Role, name: &str) -> Vec<Check> {
        let checks = match Descriptor::find(role, name) {
            Some(plugin) => {
                (plugin.check)(&self.config.settings(role, name), &self.context(role, name))
            }
            None => {
                self.summary(role, name).map(|_| vec![Check::ok(format!("answers as a {role}"))])
            }
        };
        checks.unwrap_or_else(|error| vec![Check::failed(error)])
    }

    fn check_hook(&self, is_wired: bool) -> Result<Vec<Check>> {
        let last_run = self.store()?.activity().last_hook_run();
        let mut checks = vec![match last_run {
            Some(at) => Check::ok(format!("last ran here at {at:.0}")),
            None => Check::note(
                Error::new("has not run here yet")
                    .hint("give your agent a prompt in this repository"),
            ),
        }];
        if !is_wired {
            checks.push(Check::failed(
                Error::new("is installed for no agent").hint("run `plan-to-git init`"),
            ));
        }
        if let Some(failure) = self.status()?.read().hook_failure {
            let error = failure.error.within(format_args!("failed at {:.0}", failure.at));
            let has_recovered = last_run.is_some_and(|at| at > failure.at);
            checks.push(if has_recovered { Check::note(error) } else { Check::failed(error) });
        }
        Ok(checks)
    }

    fn check_plans(&self) -> Result<Vec<Check>> {
        let store = self.store()?;
        let snapshot = self.snapshot()?;
        let listing = self.listing(&snapshot, Extent::ThisBranch, Detail::Titles)?;
        let mut checks = vec![match store.fault()? {
            Some(fault) => Check::failed(fault),
            None if snapshot.ledger.is_blank() => Check::ok("none is stored yet"),
            None => Check::ok(format!("are stored in {}", store.path.display())),
        }];
        checks.extend(snapshot.problems.iter().cloned().map(Check::failed));

        let is_posted_elsewhere =
            |(plan, item): &(&Plan, &Item)| item.is_posted() && !plan.is_at(&snapshot.here);
        let posted_elsewhere = Lister::new(self)
            .list(snapshot.ledger.items().filter(is_posted_elsewhere), Detail::Titles);
        for item in listing.items.iter().chain(&posted_elsewhere).filter(|item| item.exposed) {
            let message = format!("{}: {}", item.id, item.reason.as_deref().unwrap_or_default());
            checks.push(Check::failed(Error { message, hint: item.remedy.clone() }));
        }

        let branch = listing.branch.clone();
        let waiting = listing.into_waiting_plans();
        let status = self.status()?.read();
        let is_waiting_here = waiting.iter().any(|plan| plan.branch == branch);
        for sink in self.config.active(Role::Sink) {
            let note = branch.as_ref().and_then(|branch| status.note_on(sink, branch));
            if let Some(Note { at, error, kind: NoteKind::Failed }) = note
                && is_waiting_here
            {
                checks.push(Check::failed(
                    error.clone().within(format_args!("delivery failed at {at:.0}")),
                ));
            }
        }
        for plan in waiting.iter().take(MAX_LISTED) {
            let title = plan.title.as_deref().unwrap_or_default();
            let reason = plan.reason.as_deref().unwrap_or_default();
            let message = format!("{} \"{title}\" ({}): {reason}", plan.id, plan.label);
            checks.push(match plan.label {
                Label::NeedsYou => Check::note(Error { message, hint: plan.remedy.clone() }),
                _ => Check::ok(message),
            });
        }
        if waiting.len() > MAX_LISTED {
            let more = Error::new(format!("{} more are not posted", waiting.len() - MAX_LISTED));
            checks.push(Check::note(more.hint("`plan-to-git show --all` lists them")));
        }
        Ok(checks)
    }

    fn check_watcher(&self) -> Option<Check> {
        let schedule = self.status().ok()?.read().schedule;
        let awaited = match schedule.wait {
            Wait::Nothing => None,
            Wait::Git => Some("a commit, a push or a branch"),
            Wait::Forge => Some("a pull request"),
        };
        let branches =
            Vec::from_iter(schedule.branches.iter().map(|it| format!("`{it}`"))).join(", ");
        Some(match (self.is_watching(), awaited) {
            (true, Some(awaited)) => {
                Check::ok(format!("runs, and waits for {awaited}, for the plans on {branches}"))
            }
            (true, None) => Check::ok("runs, and is about to end"),
            (false, _) if !self.may_watch() => Check::ok("is switched off"),
            (false, None) => {
                Check::ok("does not run, since no plan waits for a push or a pull request")
            }
            (false, Some(awaited)) => {
                let why = Error::new(format!("does not run, though a plan waits for {awaited}"));
                Check::note(
                    why.hint("your agent's next turn starts it, and so does `plan-to-git sync`"),
                )
            }
        })
    }
}
