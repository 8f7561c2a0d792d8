//! One repository with its configuration, and the plugins that this selects.

use std::path::Path;
use std::sync::OnceLock;

use jiff::Timestamp;

use super::status::StatusFile;
use crate::config::{Config, PostAnswers, PostPlanFiles, PostPlans, trust};
use crate::git::Repo;
use crate::ledger::{GitLocation, Insistence, Policy, SinkKind};
use crate::plugin::Instance;
use crate::protocol::adapter::Adapter;
use crate::reading::PlanFilePatterns;
use crate::redact::NamedRedactor;
use crate::routing::{self, Routed};
use crate::store::Store;
use crate::{
    Context, Descriptor, Env, Error, Extractor, Redaction, Redactor, Result, Role, Sink, Source,
};

/// What every command starts from. Plugins are built when they are first needed.
pub struct Engine {
    pub(crate) env: Env,
    pub(crate) repo: Option<Repo>,
    pub(crate) config: Config,
    defaults: &'static str,
    context: OnceLock<Context>,
    redaction: OnceLock<Redaction>,
}

impl Engine {
    /// Looks around `env.cwd`. `defaults` is the built-in `plugins.toml`.
    pub fn open(env: Env, defaults: &'static str) -> Self {
        let repo = Repo::discover(&env);
        let config = Config::load(defaults, &env, repo.as_ref());
        Self { env, repo, config, defaults, context: OnceLock::new(), redaction: OnceLock::new() }
    }

    pub(crate) fn reopen_in(&self, dir: &Path) -> Self {
        Self::open(Env { cwd: self.env.cwd.join(dir), ..self.env.clone() }, self.defaults)
    }

    /// Reads the config, the rules and the work tree's branch anew.
    pub(crate) fn reopen(&self) -> Self {
        Self::open(self.env.clone(), self.defaults)
    }

    /// The process's variables and folders.
    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The root of the current work tree.
    pub fn root(&self) -> Result<&Path> {
        Ok(&self.repo()?.root)
    }

    pub(crate) fn repo(&self) -> Result<&Repo> {
        let cwd = &self.env.cwd;
        self.repo.as_ref().ok_or_else(|| {
            match cwd.ancestors().find(|it| it.join(".git").exists()) {
                Some(root) => {
                    Error::new(format!("git refuses the repository in {}", root.display()))
                        .hint("`git status` says why; another user's needs git's `safe.directory`")
                }
                None => Error::new(format!("{} is not in a git work tree", cwd.display()))
                    .hint("run this inside your repository"),
            }
        })
    }

    pub(crate) fn store(&self) -> Result<Store> {
        Ok(Store::new(self.repo()?))
    }

    pub(crate) fn status(&self) -> Result<StatusFile> {
        Ok(StatusFile::of(self.repo()?))
    }

    /// What the config asks of the plans.
    pub(crate) fn policy(&self, insistence: Insistence) -> Policy {
        let pipeline = &self.config.pipeline;
        Policy {
            posts_drafts: pipeline.post_plans == PostPlans::Proposed,
            posts_whole_answers: pipeline.post_answers == PostAnswers::Full,
            posts_any_plan_file: pipeline.post_plan_files == PostPlanFiles::All,
            insistence,
            sink_kind: SinkKind::Branches,
        }
    }

    pub(crate) fn plan_files(&self) -> PlanFilePatterns {
        PlanFilePatterns::new(&self.config.pipeline.plan_files)
    }

    /// Brings every plan's work, place and privacy up to date.
    pub(crate) fn route(&self, store: &Store) -> Result<Routed> {
        let mut routed = routing::route(self.repo()?, store, &self.plan_files(), Timestamp::now())?;
        let unsearched = routed.ledger.plans().iter().filter(|it| it.has_unsearched_session());
        match self.search_transcripts(store, &routed.ledger, unsearched) {
            Ok(Some(ledger)) => routed.ledger = ledger,
            Ok(None) => {}
            // Each post searches again, and fails for the plans that this concerns.
            Err(error) => routed.problems.push(error),
        }
        Ok(routed)
    }

    /// The current work tree as it is now.
    pub(crate) fn here(&self) -> Result<GitLocation> {
        Ok(routing::here(self.repo()?, Timestamp::now()))
    }

    /// Hands what root has written for this repository to its owner. Every command ends with this.
    pub fn hand_files_to_owner(&self) {
        self.store().iter().for_each(Store::hand_to_owner);
    }

    /// Approves what the repository's file asks for.
    pub fn approve(&self) -> Result<()> {
        self.config.trust.approve(self.repo()?, &self.env)
    }

    /// False if nothing had been approved.
    pub fn revoke(&self) -> Result<bool> {
        trust::revoke(self.repo()?, &self.env)
    }

    pub(crate) fn context(&self, role: Role, name: &str) -> Context {
        let shared = self.context.get_or_init(|| {
            let repo = self.repo.as_ref();
            let work_trees = repo.into_iter().flat_map(Repo::work_trees).map(|tree| tree.root);
            Context {
                env: self.env.clone(),
                root: repo.map(|repo| repo.root.clone()),
                work_trees: work_trees.collect(),
                branch: repo.and_then(Repo::branch),
                remotes: crate::Remotes::of(repo.cloned()),
                origins: Default::default(),
            }
        });
        Context { origins: self.config.origins(role, name), ..shared.clone() }
    }

    /// The adapter of an external plugin. `None` for any other name.
    pub(crate) fn adapter(&self, role: Role, name: &str) -> Option<Result<Adapter>> {
        let external = self.config.external(role, name)?;
        let settings = self.config.settings(role, name);
        Some(Adapter::new((role, name), external, settings, &self.context(role, name)))
    }

    pub(crate) fn build(&self, role: Role, name: &str) -> Result<Instance> {
        let built = match Descriptor::find(role, name) {
            Some(plugin) => {
                (plugin.build)(&self.config.settings(role, name), &self.context(role, name))
            }
            None => {
                let unknown =
                    || self.config.unknown(&role.to_string(), name, &self.config.known(role));
                self.adapter(role, name).ok_or_else(unknown)?.map(Adapter::into_instance)
            }
        };
        built.map_err(role.blame(name))
    }

    /// Builds a source.
    pub fn source(&self, name: &str) -> Result<Box<dyn Source>> {
        let Instance::Source(source) = self.build(Role::Source, name)? else { unreachable!() };
        Ok(source)
    }

    pub(crate) fn extractor(&self, name: &str) -> Result<Box<dyn Extractor>> {
        let Instance::Extractor(it) = self.build(Role::Extractor, name)? else { unreachable!() };
        Ok(it)
    }

    /// Builds a sink.
    pub fn sink(&self, name: &str) -> Result<Box<dyn Sink>> {
        let Instance::Sink(sink) = self.build(Role::Sink, name)? else { unreachable!() };
        Ok(sink)
    }

    pub(crate) fn redactor(&self, name: &str) -> Box<dyn Redactor> {
        let redactor = self.build(Role::Redactor, name).map(|instance| match instance {
            Instance::Redactor(redactor) => redactor,
            _ => unreachable!(),
        });
        Box::new(NamedRedactor { name: name.to_owned(), redactor })
    }

    /// The pipeline's redactors.
    pub fn redaction(&self) -> &Redaction {
        self.redaction.get_or_init(|| {
            let names = self.config.active(Role::Redactor);
            Redaction::new(names.into_iter().map(|name| self.redactor(name)).collect())
                .with_users_problem(self.config.users_problem.clone())
        })
    }
}
