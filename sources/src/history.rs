//! What the imports share. A session can change folder, and a fork repeats its original's records.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use plan_to_git_engine::{Context, Event, EventKind, Import, Result, Session};
use rayon::prelude::*;

use crate::privacy::{self, TypedTextReader, typed_text};
use crate::transcript;

/// Most transcripts are dismissed by their first records, so the first read goes no further.
pub const USUAL_START: usize = 4 << 10;

/// Registers `$name` as a source that reads only the history of the source `$agent`.
macro_rules! register_sessions {
    ($agent:ty, $name:literal, $summary:literal) => {
        const _: () = {
            use plan_to_git_engine::{
                Context, Error, Import, NoSettings, Plugin, Result, Session, Source, Value,
            };

            struct Sessions($agent);

    plan_to_git_engine::register!(source Sessions);

            impl Plugin for Sessions {
                const NAME: &str = $name;
                const SUMMARY: &str = $summary;
                type Settings = NoSettings;

                fn new(settings: NoSettings, context: &Context) -> Result<Self> {
                    <$agent>::new(settings, context).map(Self)
                }
            }

            impl Source for Sessions {
                fn read(&self, _payload: &Value) -> Result<Option<Session>> {
                    let remedy = format!("use `plan-to-git hook --source {}`", <$agent>::NAME);
                    Err(Error::new("it reads no hooks").hint(remedy))
                }

                fn history(&self, import: &dyn Import) -> Result<()> {
                    self.0.history(import)
                }
            }
        };
    };
}
pub(crate) use register_sessions;

/// An event, with the id of the record that it came from.
pub struct RecordedEvent {
    pub record: Option<String>,
    pub event: Event,
}

/// What was read from one transcript.
#[derive(Default)]
pub struct PastSession {
    pub id: String,
    pub entries: Vec<RecordedEvent>,
    /// In a fork, the time of the last record that is marked as a copy.
    pub copied_until: Option<Timestamp>,
    /// Where an agent marks no copies, a fork is known by being younger than its original.
    pub created_at: Option<Timestamp>,
    /// The other transcripts whose requests for privacy cover this session, such as those of the
    /// sessions that it continues.
    pub related: Vec<PathBuf>,
    /// A line was too long to read, and the user may have typed something in it.
    pub has_gap: bool,
}

/// Imports what `read` finds in these transcripts. `read` gives `None` for a session of another
/// repository.
pub fn import<T: TypedTextReader>(
    agent: &str,
    files: &[PathBuf],
    folders: &Folders,
    read: impl Fn(&Path) -> Result<Option<PastSession>> + Sync,
) {
    let import = folders.import;
    let found = Mutex::new(Vec::new());
    transcript::read_all(files, import, |path| {
        let Some(mut past) = read(path)? else { return Ok(()) };
        past.entries.retain(|entry| is_needed(&entry.event, import));
        if past.has_gap {
            let requests = remarks(privacy::requests::<T>(path, import));
            past.entries.extend(requests.map(|event| RecordedEvent { record: None, event }));
        }
        found.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), past));
        Ok(())
    });

    // A fork repeats its original's records under its own branch, so originals go first.
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_by_key(|(_, past)| (past.copied_until, past.created_at));
    let inherited = inherited_requests::<T>(&found, import);
    let mut seen = HashSet::new();
    let sessions = found.into_iter().zip(inherited).filter_map(|((_, past), inherited)| {
        let mut events = Vec::from_iter(remarks(inherited));
        events.extend(own_events(past.entries, &mut seen, folders));
        let cwd = events.iter().find_map(|event| event.cwd.clone())?;
        Some(Session { id: past.id, agent: agent.to_owned(), cwd: Some(cwd), events })
    });
    sessions.par_bridge().for_each(|session| import.add(session));
}

/// Whether an import needs this event. What the user typed may keep the session's plans back.
pub fn is_needed(event: &Event, import: &dyn Import) -> bool {
    match (&event.kind, typed_text(&event.kind)) {
        (EventKind::Question { .. } | EventKind::Answer { .. }, _) if import.wants_answers() => {
            true
        }
        (_, Some(text)) => !text.is_empty() && import.wants_prompt(text.as_bytes()),
        (EventKind::Question { .. } | EventKind::Edit { .. }, _) => false,
        _ => true,
    }
}

pub fn remarks(texts: Vec<String>) -> impl Iterator<Item = Event> {
    texts.into_iter().map(|text| EventKind::Remark { text }.into())
}

/// For each session, what the user typed in its related transcripts.
fn inherited_requests<T: TypedTextReader>(
    found: &[(PathBuf, PastSession)],
    import: &dyn Import,
) -> Vec<Vec<String>> {
    let by_path: HashMap<_, _> = found.iter().map(|(path, past)| (path, past)).collect();
    let inherited_by = |(path, past): &(PathBuf, PastSession)| {
        let mut texts = Vec::new();
        let mut seen = HashSet::from([path]);
        let mut left = Vec::from_iter(&past.related);
        while let Some(path) = left.pop() {
            match by_path.get(path) {
                _ if !seen.insert(path) => {}
                Some(earlier) => {
                    let typed = earlier.entries.iter().filter_map(|it| typed_text(&it.event.kind));
                    texts.extend(typed.map(str::to_owned));
                    left.extend(&earlier.related);
                }
                // A subagent's transcript, or a session that began in another folder.
                None => texts.extend(privacy::requests::<T>(path, import)),
            }
        }
        texts
    };
    found.iter().map(inherited_by).collect()
}

/// What happened in this repository, and in no session that has been `seen` before. What the user
/// typed anywhere else stays as a remark, since a request for privacy covers the whole session.
fn own_events(
    entries: Vec<RecordedEvent>,
    seen: &mut HashSet<String>,
    folders: &Folders,
) -> Vec<Event> {
    let mut events = Vec::new();
    let mut kept_records = Vec::new();
    for RecordedEvent { record, event } in entries {
        let is_new = record.as_ref().is_none_or(|id| !seen.contains(id));
        // What was rewound here may live on in a fork.
        if !event.undone {
            kept_records.extend(record);
        }
        if is_new && event.cwd.as_ref().is_some_and(|cwd| folders.is_ours(cwd)) {
            events.push(event);
        } else if let Some(text) = typed_text(&event.kind) {
            events.push(Event { at: event.at, ..EventKind::Remark { text: text.into() }.into() });
        }
    }
    seen.extend(kept_records);
    events
}

/// Remembers which folders are the repository's, since many sessions share one.
pub struct Folders<'a> {
    context: &'a Context,
    import: &'a dyn Import,
    /// By their bytes, which are quicker to compare than paths.
    known: Mutex<HashMap<OsString, bool>>,
}

impl<'a> Folders<'a> {
    pub fn new(context: &'a Context, import: &'a dyn Import) -> Self {
        Self { context, import, known: Mutex::default() }
    }

    /// From a folder above the repository, the agent may go on into it.
    pub fn may_start_in(&self, folder: &Path) -> bool {
        self.is_ours(folder) || self.context.work_trees.iter().any(|tree| tree.starts_with(folder))
    }

    fn is_ours(&self, folder: &Path) -> bool {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        match known.get(folder.as_os_str()) {
            Some(&is_ours) => is_ours,
            None => *known.entry(folder.into()).or_insert(self.import.owns(folder, None)),
        }
    }
}
