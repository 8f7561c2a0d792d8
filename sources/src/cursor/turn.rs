//! Reads turns from the end of a transcript. Only there is a plan's text to be found.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{fs, iter};

use jiff::Timestamp;
use plan_to_git_engine::{Event, EventKind, Status};

use super::record::{Block, Record};
use crate::{events, transcript};

/// What the editor's Build button sends, as a rule under the plan's name.
const BUILD: &str = "Implement the plan as specified, it is attached for your reference.";

/// A prompt, and what the agent did upon it.
#[derive(Default)]
struct Exchange {
    /// Cursor's command line starts to build a plan without a prompt.
    prompt: Option<String>,
    blocks: Vec<Block>,
}

impl Exchange {
    /// The name and text of its last plan.
    fn plan(&self) -> Option<(&str, &str)> {
        self.blocks.iter().rev().find_map(|block| match block {
            Block::Plan { name, text } => Some((name.as_str(), text.as_str())),
            _ => None,
        })
    }

    fn edited(&self) -> impl Iterator<Item = &PathBuf> {
        self.blocks.iter().flat_map(Block::edited)
    }

    fn edits_the_project(&self) -> bool {
        self.edited().any(|path| !path.to_string_lossy().ends_with(".plan.md"))
    }
}

/// Latest first.
fn exchanges(path: &Path) -> impl Iterator<Item = Exchange> + use<> {
    let mut records = transcript::latest_first(path, Record::read);
    iter::from_fn(move || {
        let mut exchange = Exchange::default();
        for record in records.by_ref() {
            match record {
                Record::Blocks(blocks) => exchange.blocks.extend(blocks.into_iter().rev()),
                Record::Prompt(text) => {
                    exchange.prompt = Some(text);
                    break;
                }
                Record::TurnEnded if !exchange.blocks.is_empty() => break,
                Record::TurnEnded | Record::Other => {}
            }
        }
        exchange.blocks.reverse();
        (exchange.prompt.is_some() || !exchange.blocks.is_empty()).then_some(exchange)
    })
}

/// The last turn of a transcript, and the one before it.
pub struct LastTurns<'a> {
    path: &'a Path,
    last: Exchange,
    previous: Exchange,
}

impl<'a> LastTurns<'a> {
    pub fn read(path: &'a Path) -> Self {
        let mut exchanges = exchanges(path);
        let last = exchanges.next().unwrap_or_default();
        let previous = exchanges.next().unwrap_or_default();
        Self { path, last, previous }
    }

    /// A reply as its own hook reports it: the transcript may be late, or switched off.
    pub fn reply(&self, text: &str, plan_mode: Option<bool>) -> Vec<Event> {
        let reply = EventKind::Reply { text: text.to_owned() };
        let dialog = self.last.plan().map(|_| EventKind::Presented);
        let plan_mode = plan_mode.unwrap_or_else(|| self.seems_to_plan());
        events::in_mode([reply].into_iter().chain(dialog), plan_mode)
    }

    pub fn events_at_stop(&self, plan_mode: Option<bool>) -> Vec<Event> {
        let plan_mode = plan_mode.unwrap_or_else(|| self.seems_to_plan());
        let blocks = &self.last.blocks;
        let mut kinds = Vec::new();
        for block in blocks {
            if let Block::Text(text) = block {
                kinds.push(EventKind::Reply { text: text.clone() });
            }
            kinds.extend(block.edited().iter().cloned().map(edit));
        }
        kinds.extend(self.edits_of_subagents());

        let mut events = Vec::from_iter(self.accepted_plan());
        events.extend(events::in_mode(kinds, plan_mode));
        // The plan is put to the user only once the turn is over.
        events.extend(events::plan(self.last.plan().map(|(_, text)| text), Status::Pending));
        let used_tools = blocks.iter().any(|block| !matches!(block, Block::Text(_)));
        events.push(Event { plan_mode, ..EventKind::TurnEnd { used_tools }.into() });
        events
    }

    /// Nothing ties a subagent's transcript to its call, so the turn's are the newest.
    fn edits_of_subagents(&self) -> Vec<EventKind> {
        let count = self.last.blocks.iter().filter(|it| matches!(it, Block::Subagent)).count();
        if count == 0 {
            return Vec::new();
        }
        let entries = fs::read_dir(self.path.with_file_name("subagents")).into_iter().flatten();
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.sort_by_cached_key(|path| Reverse(transcript::modified(path)));
        let newest = files.iter().take(count).filter_map(|path| exchanges(path).next());
        newest.flat_map(|exchange| Vec::from_iter(exchange.edited().cloned().map(edit))).collect()
    }

    /// The plan that the last turn was started to build. No prompt hook need have fired.
    fn accepted_plan(&self) -> Option<Event> {
        let accepted = match &self.last.prompt {
            Some(prompt) => Build::read(prompt)?.accepted_plan(self.path)?,
            None if self.last.edits_the_project() => {
                events::plan(self.previous.plan().map(|(_, text)| text), Status::Accepted)?
            }
            None => return None,
        };
        // Records have no times, so the work may be anything since the conversation began.
        let began = fs::metadata(self.path).and_then(|file| file.created()).ok();
        Some(Event { at: began.and_then(|time| Timestamp::try_from(time).ok()), ..accepted })
    }

    /// Only the editor's prompt hook is known to name the mode.
    fn seems_to_plan(&self) -> bool {
        let is_built = self.last.prompt.as_deref().and_then(Build::read).is_some();
        let has_plan = self.last.plan().is_some() || (self.previous.plan().is_some() && !is_built);
        has_plan && !self.last.edits_the_project()
    }
}

fn edit(path: PathBuf) -> EventKind {
    EventKind::Edit { path }
}

/// The prompt of the Build button.
pub struct Build<'a> {
    /// Empty if the prompt names no plan.
    name: &'a str,
    /// Cursor's further orders, and what the user has added.
    pub rest: &'a str,
}

impl<'a> Build<'a> {
    pub fn read(prompt: &'a str) -> Option<Self> {
        let (before, rest) = prompt.split_once(BUILD)?;
        let name = before.trim();
        let starts_a_line = name.is_empty() || before.ends_with('\n');
        (starts_a_line && !name.contains('\n')).then_some(Self { name, rest })
    }

    /// The conversation's last plan of that name. One from another conversation is not accepted.
    pub fn accepted_plan(&self, transcript: &Path) -> Option<Event> {
        exchanges(transcript).find_map(|exchange| {
            let (name, text) = exchange.plan()?;
            let is_meant = self.name.is_empty() || name == self.name;
            events::plan(is_meant.then_some(text), Status::Accepted)
        })
    }
}
