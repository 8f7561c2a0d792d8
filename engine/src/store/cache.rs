//! A few lines about the state, which let most hook calls return without reading it.
//!
//! The cache names the file that it describes, and is ignored for any other.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::activity::short_hash;
use super::{Store, disk};
use crate::ledger::{Attention, Ledger};
use crate::{file, reading};

/// This many of the newest open sessions are described. Of the others, only a hash is kept.
const MAX_SESSIONS: usize = 32;
/// This many of the newest waiting plans are known when their text is pasted into a prompt.
const MAX_QUOTABLE: usize = 20;
/// A pasted plan is known by phrases from its start up to here.
const QUOTABLE_BYTES: usize = 32 << 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HookCache {
    stamp: String,
    open_sessions: BTreeMap<String, Attention>,
    older_sessions: String,
    /// The ids of waiting versions with some phrases of each, oldest first.
    quotable: Vec<(String, Vec<String>)>,
    /// The paths of the same versions' plan files, each with the version's id.
    plan_files: Vec<(String, String)>,
}

impl HookCache {
    pub fn attention(&self, session: &str) -> Option<&Attention> {
        let is_older = || {
            !self.older_sessions.is_empty() && self.older_sessions.contains(&short_hash(session))
        };
        self.open_sessions.get(session).or_else(|| is_older().then_some(&Attention::Everything))
    }

    pub fn has_open_sessions(&self) -> bool {
        !self.open_sessions.is_empty()
    }

    /// The id of the waiting version whose text a prompt holds, or whose file it names.
    pub fn quoted_by(&self, prompt: &str) -> Option<&str> {
        if let Some((_, id)) = self.plan_files.iter().rfind(|(path, _)| prompt.contains(path)) {
            return Some(id);
        }
        if self.quotable.is_empty() {
            return None;
        }
        let phrases: Vec<_> = self.quotable.iter().map(|(_, phrases)| &phrases[..]).collect();
        reading::quotes(prompt, &phrases).map(|index| self.quotable[index].0.as_str())
    }

    fn of(ledger: &Ledger, stamp: String) -> Self {
        let mut sessions = ledger.open_sessions().into_iter();
        let open_sessions = sessions.by_ref().take(MAX_SESSIONS).collect();
        let mut waiting: Vec<_> = ledger
            .plans()
            .iter()
            .filter_map(|plan| Some((plan, plan.movable_version()?)))
            .collect();
        waiting.sort_by_key(|(_, version)| version.at());
        let newest = &waiting[waiting.len().saturating_sub(MAX_QUOTABLE)..];
        let plan_files = newest.iter().flat_map(|(plan, version)| {
            plan.files().iter().map(|path| (path.clone(), version.id().to_owned()))
        });
        let quotable = newest.iter().filter_map(|(_, version)| {
            let text = version.text()?;
            let phrases = reading::phrases(&text[..text.floor_char_boundary(QUOTABLE_BYTES)]);
            Some((version.id().to_owned(), phrases))
        });
        Self {
            stamp,
            open_sessions,
            older_sessions: sessions.map(|(session, _)| short_hash(&session)).collect(),
            quotable: quotable.collect(),
            plan_files: plan_files.collect(),
        }
    }
}

impl Store {
    /// `None` if it does not describe the state file as that is now.
    pub fn cache(&self) -> Option<HookCache> {
        let cache: HookCache = serde_json::from_slice(&fs::read(self.cache_path()).ok()?).ok()?;
        (Some(&cache.stamp) == self.stamp().as_ref()).then_some(cache)
    }

    /// What the cache would say, from the state file itself.
    pub fn cache_made_afresh(&self) -> Option<HookCache> {
        Some(HookCache::of(&self.read().ok()?, String::new()))
    }

    /// Changes with every write of the state file.
    pub fn stamp(&self) -> Option<String> {
        file::stamp(&self.path)
    }

    pub(super) fn save_cache(&self, ledger: &Ledger) {
        let cache = HookCache::of(ledger, self.stamp().unwrap_or_default());
        // Without it, hooks are slower but no less right.
        let json = serde_json::to_vec(&cache).unwrap_or_default();
        let _ = disk::overwrite_or_remove(&self.cache_path(), &json);
    }

    fn cache_path(&self) -> PathBuf {
        self.side_dir.join("sessions.json")
    }
}
