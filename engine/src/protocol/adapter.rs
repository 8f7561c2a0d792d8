//! Makes a command or a library look like a compiled-in plugin.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use super::sink::ExternalSink;
use super::{Call, Extent, Request, Response, VERSION, library, unknown};
use crate::config::External;
use crate::plugin::Instance;
use crate::{
    Cause, Context, Error, Event, Extractor, Finding, Import, Redactor, Remotes, Result, Role,
    Session, Source, Span, Value, process,
};

/// An import may take this many times as long as a hook's call.
const HISTORY_PATIENCE: u32 = 100;

pub struct Adapter {
    role: Role,
    name: String,
    argv: Vec<PathBuf>,
    is_library: bool,
    folder: PathBuf,
    is_in_repository: bool,
    timeout: Duration,
    settings: Value,
    root: Option<PathBuf>,
    remotes: Remotes,
    /// A redactor is called for every text, but one that hangs is waited for only once.
    failure: OnceLock<Error>,
}

impl Adapter {
    pub fn new(
        (role, name): (Role, &str),
        (external, file): (External, PathBuf),
        settings: Value,
        context: &Context,
    ) -> Result<Self> {
        let folder = file.parent().unwrap_or(Path::new(".")).to_owned();
        let mut argv: Vec<_> = external.command.into_iter().flatten().map(PathBuf::from).collect();
        if let Some(library) = &external.library {
            argv = vec![
                context.env.program.clone(),
                library::HOST_COMMAND.into(),
                folder.join(library),
            ];
        } else if let Some(program) = argv.first_mut().filter(|it| it.components().count() > 1) {
            *program = folder.join(&program);
        }
        let seconds =
            external.timeout_seconds.unwrap_or(if role == Role::Sink { 30.0 } else { 5.0 });
        let timeout = Duration::try_from_secs_f64(seconds).cause("bad `timeout_seconds`")?;
        Ok(Self {
            role,
            name: name.to_owned(),
            argv,
            is_library: external.library.is_some(),
            is_in_repository: !context.env.is_config_dir(&folder),
            folder,
            timeout,
            settings,
            root: context.root.clone(),
            remotes: context.remotes.clone(),
            failure: OnceLock::new(),
        })
    }

    pub fn into_instance(self) -> Instance {
        match self.role {
            Role::Source => Instance::Source(Box::new(self)),
            Role::Extractor => Instance::Extractor(Box::new(self)),
            Role::Redactor => Instance::Redactor(Box::new(self)),
            Role::Sink => Instance::Sink(Box::new(ExternalSink::new(self))),
        }
    }

    /// The plugin's summary.
    pub fn describe(&self) -> Result<String> {
        Ok(self.description()?.summary.unwrap_or_default())
    }

    /// The answer to `describe`, provided that the plugin plays the role it is configured for.
    pub(super) fn description(&self) -> Result<Response> {
        let response = self.call(Call::Describe)?;
        let role = required(response.role, "role")?;
        if role != self.role {
            let hint = format!("configure it as [{}.{}]", role.table(), self.name);
            return Err(Error::new(format!("it describes itself as a {role}")).hint(hint));
        }
        Ok(response)
    }

    fn call(&self, call: Call) -> Result<Response> {
        let response = self.exchange(call).map_err(|error| self.with_hint(error))?;
        match response.error {
            Some(message) => Err(self.with_hint(Error { message, hint: response.hint })),
            None => Ok(response),
        }
    }

    pub(super) fn with_hint(&self, error: Error) -> Error {
        match error.hint {
            Some(_) => error,
            None => error.hint(format!("try it with `plan-to-git plugins check {}`", self.name)),
        }
    }

    /// Runs the plugin once. An `error` that it reports is an answer like any other.
    pub(super) fn exchange(&self, call: Call) -> Result<Response> {
        let (program, args) = self.argv.split_first().ok_or(Error::new("`command` is empty"))?;
        let patience = if matches!(call, Call::History) { HISTORY_PATIENCE } else { 1 };
        let remotes =
            if self.role == Role::Sink { self.remotes.get().unwrap_or_default() } else { &[] };
        let request = Request {
            protocol: VERSION,
            call,
            settings: self.settings.clone(),
            root: self.root.clone(),
            remotes: remotes.to_vec(),
        };
        let mut input = serde_json::to_vec(&request).cause("cannot encode the request")?;
        input.push(b'\n');

        let mut command = Command::new(program);
        process::in_own_group(command.args(args).current_dir(&self.folder));
        if self.is_in_repository {
            // Or a pull request could put a `json.py` beside an approved script, and have it run.
            command.env("PYTHONSAFEPATH", "1");
        }
        let shown = if self.is_library { args.last().unwrap_or(program) } else { program };
        let output = process::run(&mut command, input, self.timeout.saturating_mul(patience));
        let output = output.cause(shown.display())?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let last_words = said.lines().rfind(|line| !line.trim().is_empty());
            // A line that is cut short could no longer be redacted, so a long one is left out.
            let last_words = last_words.filter(|line| line.len() < 1000);
            let last_words = last_words.map(|line| format!(": {line}")).unwrap_or_default();
            return Err(Error::new(format!("it failed ({}){last_words}", output.status)));
        }
        parse(if self.is_library { library::unframe(&output.stdout) } else { &output.stdout })
    }
}

fn parse(bytes: &[u8]) -> Result<Response> {
    let mut json: Value =
        serde_json::from_slice(bytes).cause("its answer is not one JSON object")?;
    match json.get("protocol") {
        Some(version) if *version == VERSION => {}
        Some(Value::Number(version)) => {
            let message =
                format!("it speaks protocol version {version}, and this release {VERSION}");
            return Err(Error::new(message).hint("upgrade whichever is older"));
        }
        _ => return Err(Error::new(format!("its answer lacks `\"protocol\": {VERSION}`"))),
    }
    unknown::drop_from_response(&mut json);
    serde_path_to_error::deserialize(json).cause("its answer does not fit")
}

pub(super) fn required<T>(field: Option<T>, name: &str) -> Result<T> {
    field.ok_or_else(|| Error::new(format!("its answer lacks `{name}`")))
}

impl Source for Adapter {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        Ok(self.call(Call::Read { payload: payload.clone() })?.session)
    }

    fn history(&self, import: &dyn Import) -> Result<()> {
        for session in required(self.call(Call::History)?.sessions, "sessions")? {
            if session.cwd.as_ref().is_some_and(|cwd| import.owns(cwd, None)) {
                import.add(session);
            }
        }
        Ok(())
    }
}

impl Extractor for Adapter {
    fn extract(&self, events: &[Event]) -> Result<Vec<Finding>> {
        required(self.call(Call::Extract { events: events.to_vec() })?.findings, "findings")
    }
}

impl Redactor for Adapter {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
        }
        let response = self.call(Call::Redact { text: text.to_owned() });
        let found = response.and_then(|response| required(response.spans, "spans"));
        for span in found.map_err(|error| self.failure.get_or_init(|| error).clone())? {
            let rule = span.rule.unwrap_or_else(|| self.name.clone());
            let at =
                |range| Span { range, rule: rule.clone(), replacement: span.replacement.clone() };
            match span.extent {
                Extent::Bytes { start, end } => spans.push(at(start..end)),
                Extent::Text { text: hit } => {
                    spans.extend(text.match_indices(&hit).map(|(n, _)| at(n..n + hit.len())));
                }
            }
        }
        Ok(())
    }
}
