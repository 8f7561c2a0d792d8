//! Checks the whole way from agent to pull request. Each plugin brings its own checks.

use serde::Serialize;

use crate::thread::Standing;
use crate::{Check, Descriptor, Engine, Error, Health, Result, Role};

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
        if let Some(off) = self.config.blocker().filter(|_| self.config.disabled_by.is_some()) {
            add("config", vec![Check::failed(off)]);
            return all;
        }
        add("config", self.check_config());
        let mut is_wired = false;
        for name in self.config.active(Role::Source) {
            let checks = self.check_plugin(Role::Source, name);
            is_wired |= checks.iter().any(|check| check.health != Health::Note);
            add(name, checks);
        }
        add("hook", self.check_hook(is_wired).unwrap_or_else(|error| vec![Check::failed(error)]));
        for role in [Role::Extractor, Role::Redactor, Role::Sink] {
            for name in self.config.active(role) {
                add(name, self.check_plugin(role, name));
            }
        }
        add("forge", Vec::from_iter(self.unserved().map(Check::failed)));
        if self.repo.is_some() {
            add("state", self.check_state().unwrap_or_else(|error| vec![Check::failed(error)]));
        }
        for Diagnosis { check, .. } in &mut all {
            let said =
                Error { message: std::mem::take(&mut check.message), hint: check.remedy.take() };
            Error { message: check.message, hint: check.remedy } =
                self.redaction().redact_error(said);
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
            let hint = "add one to `sinks` under [pipeline]";
            checks.push(Check::failed(Error::new("the pipeline has no sink").hint(hint)));
        }
        checks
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
        let journal = self.journal()?;
        let last_run = journal.last_hook_run();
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
        if let Some(failure) = journal.last_hook_failure() {
            let error = failure.error.within(format_args!("failed at {:.0}", failure.at));
            let has_recovered = last_run.is_some_and(|at| at > failure.at);
            checks.push(if has_recovered { Check::note(error) } else { Check::failed(error) });
        }
        Ok(checks)
    }

    fn check_state(&self) -> Result<Vec<Check>> {
        let (store, listing) = (self.store()?, self.show(false, false)?);
        let count = |standing| listing.items.iter().filter(|item| item.state == standing).count();
        let (posted, queued) = (count(Standing::Posted), count(Standing::Queued));
        let mut checks = vec![match store.fault()? {
            Some(fault) => Check::failed(fault),
            None if store.is_unused() => Check::ok("nothing is stored yet"),
            None => Check::ok(format!(
                "{posted} posted and {queued} queued on this branch, in {}",
                store.path.display()
            )),
        }];
        let is_stuck =
            |state| matches!(state, Standing::Queued | Standing::Held | Standing::Pending);
        for item in
            listing.items.iter().chain(&listing.elsewhere).filter(|item| is_stuck(item.state))
        {
            let message = format!(
                "{} is not posted: {}",
                item.id,
                item.reason.as_deref().unwrap_or_default()
            );
            checks.push(Check::note(Error { message, hint: item.remedy.clone() }));
        }
        let journal = self.journal()?;
        for sink in self.sinks(false).iter().filter(|_| queued > 0) {
            let mishap = listing.branch.as_ref().and_then(|it| journal.sink(sink).remove(it));
            let failure = mishap.filter(|mishap| mishap.is_failure);
            checks.extend(failure.map(|it| {
                Check::failed(it.error.within(format_args!("delivery failed at {:.0}", it.at)))
            }));
        }
        Ok(checks)
    }
}
