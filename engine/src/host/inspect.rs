//! Looks at the pipeline itself: which plugins there are, and what one of them does.

use serde::Serialize;
use serde_json::json;

use super::payload::read_payload;
use super::steps::{Extractors, extract};
use crate::hash::hash;
use crate::plugin::Instance;
use crate::{
    Descriptor, Engine, Entry, EventKind, Found, Plan, Query, Redaction, Result, Role, Target,
    Update, Value, file,
};

const SAMPLE: &str = "# A sample plan\n\n1. Check that the plugin works.";

#[derive(Debug, Serialize)]
pub struct PluginInfo {
    pub role: Role,
    pub name: String,
    /// `built in`, or the file that defines it.
    pub origin: String,
    pub summary: String,
    pub active: bool,
}

impl Engine {
    /// Every plugin. External ones are asked for their summary, unless they await trust.
    pub fn plugins(&self) -> Vec<PluginInfo> {
        let mut plugins = Vec::new();
        for role in Role::ALL {
            let active = self.config.active(role);
            for name in self.config.known(role) {
                let external = self.config.external(role, name);
                let origin =
                    external.map_or("built in".into(), |(_, file)| file.display().to_string());
                let summary =
                    self.summary(role, name).unwrap_or_else(|error| format!("fails: {error}"));
                let active = active.contains(&name) && self.config.disabled_by.is_none();
                plugins.push(PluginInfo { role, name: name.to_owned(), origin, summary, active });
            }
            plugins.extend(self.awaiting_trust(role));
        }
        plugins
    }

    /// The commands and libraries that the repository's file names, unless they are approved.
    fn awaiting_trust(&self, role: Role) -> Vec<PluginInfo> {
        let mut plugins = Vec::new();
        if self.config.trust.is_approved {
            return plugins;
        }
        for privilege in &self.config.trust.privileges {
            if let [table, name, key] = &privilege.path[..]
                && table == role.table()
                && (key == "command" || key == "library")
            {
                plugins.push(PluginInfo {
                    role,
                    name: name.clone(),
                    origin: privilege.origin.clone(),
                    summary: "awaits `plan-to-git trust`".into(),
                    active: false,
                });
            }
        }
        plugins
    }

    pub(crate) fn summary(&self, role: Role, name: &str) -> Result<String> {
        match self.adapter(role, name) {
            Some(_) if self.config.disabled_by.is_some() => Ok("not started".into()),
            Some(adapter) => {
                adapter?.describe().map_err(|error| self.redaction().redact_error(error))
            }
            None => Ok(Descriptor::find(role, name).map_or("", |plugin| plugin.summary).to_owned()),
        }
    }

    /// Runs one plugin, and stores nothing. Returns what the pipeline would get from it.
    ///
    /// `input` is a payload for a source, and a text for the other roles.
    pub fn try_plugin(&self, name: &str, input: Option<&[u8]>) -> Result<Value> {
        let all: Vec<_> = Role::ALL.into_iter().flat_map(|role| self.config.known(role)).collect();
        let (table, name) = match name.split_once('.') {
            Some((table, rest)) if !all.contains(&name) => (Some(table), rest),
            _ => (None, name),
        };
        let has_it = |role: &Role| {
            table.is_none_or(|it| it == role.table()) && self.config.known(*role).contains(&name)
        };
        let role = Role::ALL.into_iter().find(has_it);
        let role = role.ok_or_else(|| self.config.unknown("plugin", name, &all))?;
        let summary = self.summary(role, name).map_err(role.blame(name))?;
        let mut result = json!({"name": name, "role": role, "summary": summary});
        let text = input.map_or(SAMPLE.into(), file::decode);
        match self.build(role, name)? {
            Instance::Source(source) => {
                let Some(input) = input else { return Ok(result) };
                let mut session = source.read(&read_payload(input)?).map_err(role.blame(name))?;
                for event in session.iter_mut().flat_map(|session| &mut session.events) {
                    if let EventKind::Answer { answer, secret: true, .. } = &mut event.kind {
                        answer.clear();
                    }
                }
                let events = session.as_ref().map_or(&[][..], |session| &session.events);
                let (findings, failure) = Extractors::of(self).run(events);
                failure.map_or(Ok(()), Err)?;
                let kept = findings
                    .iter()
                    .map(|it| &it.found)
                    .filter(|it| !matches!(it, Found::Answer { .. }));
                result["found"] = json!(kept.collect::<Vec<_>>());
                result["session"] = json!(session);
            }
            Instance::Extractor(extractor) => {
                let events = [
                    EventKind::Reply { text: text.into() },
                    EventKind::TurnEnd { used_tools: false },
                ];
                result["found"] = json!(
                    extract(extractor.as_ref(), &events.map(Into::into))
                        .map_err(role.blame(name))?
                );
            }
            Instance::Redactor(_) => {
                result["text"] = json!(Redaction::new(vec![self.redactor(name)]).redact(&text)?);
                return Ok(result);
            }
            Instance::Sink(sink) => {
                // A check must not publish by accident, so only a sink of the user's own is
                // sent anything, and only what the user has given.
                if input.is_some() && self.config.external(role, name).is_some() {
                    self.config.ensure_posting_allowed()?;
                    let receipt = sink.send(&self.sample_update(&text)?);
                    result["receipt"] = json!(receipt.map_err(|it| role.blame(name)(it.error))?);
                } else {
                    let branch = self.context(role, name).branch;
                    let query =
                        Query { branch: branch.as_deref(), number: None, unattended: false };
                    result["target"] =
                        match sink.target(&query).map_err(|it| role.blame(name)(it.error))? {
                            Target::Ready(target) => json!(target),
                            Target::PullRequest(pull) => json!(pull.url),
                            Target::Absent(why) | Target::Held(why) => json!({"none": why.message}),
                        };
                }
            }
        }
        self.redact_strings(&mut result);
        Ok(result)
    }

    fn sample_update(&self, text: &str) -> Result<Update> {
        let text = self.redaction().redact(text)?;
        let entry = Entry {
            key: hash(["plan", &text]),
            earlier_keys: Vec::new(),
            agent: self.redaction().redact("plugins check")?,
            branch: None,
            commit: None,
            decisions: Vec::new(),
            plan: Some(Plan { title: text.title(), text, revision: 1, accepted: false }),
            previous: None,
            returns_to: None,
            work: None,
            link: None,
            files: Vec::new(),
        };
        Ok(Update { target: String::new(), entries: vec![entry] })
    }

    fn redact_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redaction().best_effort(text).0.to_string(),
            Value::Array(list) => list.iter_mut().for_each(|value| self.redact_strings(value)),
            Value::Object(map) => map.values_mut().for_each(|value| self.redact_strings(value)),
            _ => {}
        }
    }
}
