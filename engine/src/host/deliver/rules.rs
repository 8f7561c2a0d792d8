//! The redaction rules under which a branch is posted.
//!
//! They are read after the look-up, which may have been long, and from the branch's own work tree.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::sink::SinkDelivery;
use crate::config::{Delivery, is_same_on};
use crate::ledger::{Insistence, Ledger};
use crate::store::Store;
use crate::{Engine, Error, Redacted, Result, Role};

const OTHER_SETTINGS: &str = "its plugins.toml differs from this one";
const SYNC_ON_ITS_BRANCH: &str =
    "check the branch out and run `plan-to-git sync`, so that its own rules apply";

/// The rules of each work tree, read at most once in a delivery.
pub struct RuleBook<'a> {
    engine: &'a Engine,
    by_root: Mutex<HashMap<PathBuf, Arc<Rules>>>,
}

/// One work tree's config and redactors. Each text goes through them once.
pub struct Rules {
    pub engine: Engine,
    redacted: Mutex<HashMap<String, Redacted>>,
    /// By branch: whether its committed plugins.toml is the same as this work tree's.
    is_same_on: Mutex<HashMap<String, bool>>,
}

impl<'a> RuleBook<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, by_root: Mutex::default() }
    }

    /// The rules of the work tree that has a branch checked out, or else of the current one.
    pub fn for_branch(&self, branch: Option<&str>) -> Result<Arc<Rules>> {
        let own = self.engine.repo()?;
        let mut trees =
            [own.clone()].into_iter().chain(own.work_trees()).filter(|it| !it.is_bare_top());
        let tree =
            branch.and_then(|branch| trees.find(|tree| tree.branch().as_deref() == Some(branch)));
        let root = tree.map_or_else(|| own.root.clone(), |tree| tree.root);
        let read = |root: &PathBuf| {
            let engine =
                if *root == own.root { self.engine.reopen() } else { self.engine.reopen_in(root) };
            Arc::new(Rules { engine, redacted: Mutex::default(), is_same_on: Mutex::default() })
        };
        let rules = lock(&self.by_root).entry(root).or_insert_with_key(read).clone();
        rules.engine.config.ensure_posting_allowed()?;
        Ok(rules)
    }

    /// Runs today's rules over what waits on the current branch, and stores the result. Other
    /// branches are left alone, so that a stranger's rule cannot wipe their plans.
    pub fn scrub(&self, store: &Store, ledger: &Ledger) -> Result<()> {
        let here = self.engine.here()?;
        let waiting = ledger.items().filter(|(plan, item)| plan.is_at(&here) && !item.is_posted());
        let waiting: Vec<_> = waiting.map(|(_, item)| item).collect();
        let questions = ledger.open_questions(here.branch.as_deref()).map(|text| &**text);
        let texts: Vec<_> = waiting
            .iter()
            .flat_map(|item| item.texts().chain(item.options()))
            .chain(questions)
            .collect();
        if texts.is_empty() {
            return Ok(());
        }
        let rules = self.for_branch(None)?;
        let mut has_changes = waiting.iter().any(|item| item.is_unchecked());
        for text in texts {
            has_changes |= rules.redact(text)? != *text;
        }
        if !has_changes || rules.engine.repo()?.branch() != here.branch {
            return Ok(());
        }
        let ids: HashSet<_> = waiting.iter().map(|item| item.id()).collect();
        store.update(|ledger| {
            ledger.scrub(&ids, here.branch.as_deref(), |text| rules.redacted(text));
            Ok(())
        })?;
        self.engine.discard_traces(store)
    }
}

impl Rules {
    pub fn redact(&self, text: &str) -> Result<Redacted> {
        if let Some(redacted) = self.redacted(text) {
            return Ok(redacted);
        }
        let redacted = self.engine.redaction().redact(text)?;
        let mut known = lock(&self.redacted);
        known.insert(redacted.to_string(), redacted.clone());
        known.insert(text.to_owned(), redacted.clone());
        Ok(redacted)
    }

    /// What a text has become, if it has been through these rules.
    pub fn redacted(&self, text: &str) -> Option<Redacted> {
        lock(&self.redacted).get(text).cloned()
    }

    /// Why a branch may not be posted under these rules. `is_unchecked` says that a text was
    /// stored while redaction was impaired.
    pub fn objection(
        &self,
        delivery: &SinkDelivery,
        branch: Option<&str>,
        is_unchecked: bool,
    ) -> Result<Option<Error>> {
        let config = &self.engine.config;
        if !config.active(Role::Sink).contains(&delivery.name) {
            return Ok(Some(Error::new(format!(
                "its branch's plugins.toml leaves `{}` out",
                delivery.name
            ))));
        }
        if !delivery.request.is_attended() {
            if config.pipeline.delivery == Delivery::Manual {
                let hint = "`plan-to-git sync` posts it now";
                return Ok(Some(Error::new("delivery is manual").hint(hint)));
            }
            if let Some(off) = self.engine.switched_off() {
                return Ok(Some(off));
            }
            // A delivery takes its policy from the work tree in which it was started.
            if delivery.policy.publishes_more_than(self.engine.policy(Insistence::None)) {
                return Ok(Some(Error::new(OTHER_SETTINGS).hint(SYNC_ON_ITS_BRANCH)));
            }
        }
        let repo = self.engine.repo()?;
        let is_checked_out =
            |branch: &&str| !repo.is_bare_top() && repo.branch().as_deref() == Some(branch);
        let Some(branch) = branch.filter(|branch| !is_checked_out(branch)) else {
            return Ok(None);
        };
        let why = if is_unchecked {
            "it was stored while redaction was impaired"
        } else if !*lock(&self.is_same_on)
            .entry(branch.to_owned())
            .or_insert_with(|| is_same_on(repo, branch))
        {
            OTHER_SETTINGS
        } else {
            return Ok(None);
        };
        Ok(Some(Error::new(why).hint(SYNC_ON_ITS_BRANCH)))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
