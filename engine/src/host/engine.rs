//! One repository with its configuration, and the plugins that this selects.

use std::path::Path;
use std::sync::OnceLock;

use crate::config::{Config, PostPlans, trust};
use crate::git::Repo;
use crate::ledger::{Policy, Urge};
use crate::plugin::Instance;
use crate::protocol::adapter::Adapter;
use crate::redact::NamedRedactor;
use crate::store::Store;
use crate::store::journal::Journal;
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
        self.repo.as_ref().ok_or_else(|| {
            Error::new(format!("{} is not in a git work tree", self.env.cwd.display()))
                .hint("run this inside your repository")
        })
    }

    pub(crate) fn store(&self) -> Result<Store> {
        Ok(Store::new(self.repo()?))
    }

    pub(crate) fn journal(&self) -> Result<Journal> {
        Ok(Journal(self.repo()?.side_dir()))
    }

    /// What the config asks of the plans.
    pub(crate) fn policy(&self, urge: Urge) -> Policy {
        Policy { posts_drafts: self.config.pipeline.post_plans == PostPlans::Proposed, urge }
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
