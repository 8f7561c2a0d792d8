//! How a plugin describes itself, and the registry that collects the descriptions.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cause, Env, Error, Extractor, Redactor, Remotes, Result, Sink, Source};

/// What every plugin has, whatever its role.
pub trait Plugin: Sized + 'static {
    /// Its name in `plugins.toml` and on the command line.
    const NAME: &str;
    /// One line for `plan-to-git plugins`.
    const SUMMARY: &str;
    /// A sink that only prints. Hooks skip it.
    const PRINTS: bool = false;
    /// A sink that sends nothing off this machine. A repository's file needs no trust to add it, and
    /// `why` asks it even if it is not in the pipeline.
    const STAYS_LOCAL: bool = Self::PRINTS;

    /// The table `[<role>s.<name>]` of `plugins.toml`.
    type Settings: DeserializeOwned + JsonSchema;

    /// Called when the role is first needed. Keep it cheap: the agent may be waiting.
    fn new(settings: Self::Settings, context: &Context) -> Result<Self>;

    /// Whether a repository's file needs the user's trust to set `key` to `value`.
    fn needs_trust(_key: &str, _value: &Value) -> bool {
        true
    }

    /// The plugin's lines in `doctor`.
    fn check(&self) -> Vec<Check> {
        Vec::new()
    }
}

/// The settings of a plugin that has none.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

/// Where a plugin finds itself.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The process's variables and folders.
    pub env: Env,
    /// The root of the current work tree, or `None` outside a repository.
    pub root: Option<PathBuf>,
    /// The roots of all the repository's work trees, the current one included.
    pub work_trees: Vec<PathBuf>,
    /// The current branch.
    pub branch: Option<String>,
    /// The repository's remotes, read on first use.
    pub remotes: Remotes,
    /// `file:line` of each of the plugin's settings, by a path such as `rules/0/pattern`.
    pub origins: BTreeMap<String, String>,
}

impl Context {
    /// A folder in the git directory for files that save a plugin time. Keep no plan's text there.
    /// `None` until a hook has run in this repository.
    pub fn cache_dir(&self) -> Option<PathBuf> {
        let side_dir = self.remotes.repo()?.side_dir();
        side_dir.is_dir().then(|| side_dir.join("cache"))
    }

    /// Whether a repository's file gave this setting, named as in `origins`.
    pub fn is_from_repository(&self, setting: &str) -> bool {
        let origin = self.origins.get(setting).and_then(|origin| origin.rsplit_once(':'));
        let folder = origin.and_then(|(file, _line)| Path::new(file).parent());
        folder.is_some_and(|folder| !self.env.is_config_dir(folder))
    }
}

/// One line of `doctor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// Whether all is well.
    pub health: Health,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

/// How a check has turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// All is well.
    Ok,
    /// Worth knowing, though nothing is broken.
    Note,
    /// Something keeps plans from their pull request.
    Failed,
}

impl Check {
    /// A check that has passed.
    pub fn ok(message: impl Into<String>) -> Self {
        Self { health: Health::Ok, message: message.into(), remedy: None }
    }

    /// Something worth knowing that is no failure.
    pub fn note(error: Error) -> Self {
        Self { health: Health::Note, message: error.message, remedy: error.hint }
    }

    /// A check that has failed, with its remedy.
    pub fn failed(error: Error) -> Self {
        Self { health: Health::Failed, ..Self::note(error) }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
/// The four parts that a plugin can play.
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Turns an agent's payloads and history into events.
    Source,
    /// Finds plans and decisions in events.
    Extractor,
    /// Finds what must not be stored or posted.
    Redactor,
    /// Publishes updates.
    Sink,
}

impl Role {
    /// In the order of the pipeline.
    pub const ALL: [Self; 4] = [Self::Source, Self::Extractor, Self::Redactor, Self::Sink];

    /// The role's table, and its list under `[pipeline]`, in `plugins.toml`.
    pub fn table(self) -> &'static str {
        match self {
            Self::Source => "sources",
            Self::Extractor => "extractors",
            Self::Redactor => "redactors",
            Self::Sink => "sinks",
        }
    }

    /// Makes an error name the plugin that it came from.
    pub(crate) fn blame(self, name: &str) -> impl Fn(Error) -> Error {
        move |error| match Descriptor::find(self, name) {
            // People know our own by the names of their agents and forges.
            Some(_) => error.within(name),
            None => error.within(format_args!("{self} `{name}`")),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.table().trim_end_matches('s'))
    }
}

/// A plugin that is ready to work.
pub(crate) enum Instance {
    Source(Box<dyn Source>),
    Extractor(Box<dyn Extractor>),
    Redactor(Box<dyn Redactor>),
    Sink(Box<dyn Sink>),
}

/// A setting of the wrong type or shape.
pub(crate) type SettingsError = serde_path_to_error::Error<serde_json::Error>;

/// A compiled-in plugin with its type erased. [`register!`](crate::register) makes one.
pub struct Descriptor {
    /// The part that it plays.
    pub role: Role,
    /// Its [`Plugin::NAME`].
    pub name: &'static str,
    /// Its [`Plugin::SUMMARY`].
    pub summary: &'static str,
    pub(crate) prints: bool,
    pub(crate) stays_local: bool,
    pub(crate) build: fn(&Value, &Context) -> Result<Instance>,
    pub(crate) check: fn(&Value, &Context) -> Result<Vec<Check>>,
    pub(crate) validate: fn(&Value) -> Result<(), SettingsError>,
    pub(crate) schema: fn() -> Schema,
    pub(crate) needs_trust: fn(&str, &Value) -> bool,
}

inventory::collect!(Descriptor);

impl Descriptor {
    /// Describes a source.
    pub const fn source<P: Plugin + Source>() -> Self {
        Self::new::<P>(Role::Source, |s, c| Ok(Instance::Source(build::<P>(s, c)?)))
    }

    /// Describes an extractor.
    pub const fn extractor<P: Plugin + Extractor>() -> Self {
        Self::new::<P>(Role::Extractor, |s, c| Ok(Instance::Extractor(build::<P>(s, c)?)))
    }

    /// Describes a redactor.
    pub const fn redactor<P: Plugin + Redactor>() -> Self {
        Self::new::<P>(Role::Redactor, |s, c| Ok(Instance::Redactor(build::<P>(s, c)?)))
    }

    /// Describes a sink.
    pub const fn sink<P: Plugin + Sink>() -> Self {
        Self::new::<P>(Role::Sink, |s, c| Ok(Instance::Sink(build::<P>(s, c)?)))
    }

    const fn new<P: Plugin>(role: Role, make: fn(&Value, &Context) -> Result<Instance>) -> Self {
        Self {
            role,
            name: P::NAME,
            summary: P::SUMMARY,
            prints: P::PRINTS,
            stays_local: P::STAYS_LOCAL,
            build: make,
            check: |settings, context| Ok(build::<P>(settings, context)?.check()),
            validate: validate::<P::Settings>,
            schema: schema::<P::Settings>,
            needs_trust: P::needs_trust,
        }
    }

    /// Every compiled-in plugin of a role, by name.
    pub fn all(role: Role) -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>().filter(|d| d.role == role).collect();
        all.sort_by_key(|descriptor| descriptor.name);
        all
    }

    pub(crate) fn find(role: Role, name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>().find(|d| d.role == role && d.name == name)
    }
}

fn build<P: Plugin>(settings: &Value, context: &Context) -> Result<Box<P>> {
    let settings = serde_path_to_error::deserialize(settings).cause("bad settings")?;
    P::new(settings, context).map(Box::new)
}

pub(crate) fn validate<T: DeserializeOwned>(value: &Value) -> Result<(), SettingsError> {
    serde_path_to_error::deserialize::<_, T>(value).map(drop)
}

/// A type's schema with nothing left to look up, so that it can be nested and walked.
pub(crate) fn schema<T: JsonSchema>() -> Schema {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.into_generator().subschema_for::<T>()
}

/// Compiles a plugin in: `register!(source MyAgent);`, or `extractor`, `redactor` or `sink`.
#[macro_export]
macro_rules! register {
    ($role:ident $plugin:ty) => {
        $crate::inventory::submit!($crate::Descriptor::$role::<$plugin>());
    };
}
