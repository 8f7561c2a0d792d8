//! Tells what a line of Codex's transcript is, without parsing it.

use jiff::Timestamp;
use memchr::memmem;
use plan_to_git_engine::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::transcript::{Line, Peek};

/// What a line is, as far as we care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Header,
    TurnStart,
    TurnContext,
    TurnEnd,
    Prompt,
    /// Older releases note each prompt that was typed, and count turns by it.
    PromptTyped,
    Reply,
    /// A plan as Codex cut it from the reply that comes next.
    PlanItem,
    Call,
    Output,
    /// The files that a patch has changed, or failed to.
    Patched,
    VerifiedAnswer,
    Compacted,
    RolledBack,
    Other,
    Damaged,
}

/// A line of which only the kind is known so far.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: Kind,
    pub payload: Peek<'a>,
    pub line: Line<'a>,
}

impl<'a> Record<'a> {
    pub fn new(line: Line<'a>) -> Self {
        let [name, payload] = Peek(line.bytes).get_each(["type", "payload"]);
        let kind = match name.word() {
            _ if line.bytes.is_empty() => Kind::Other,
            _ if !line.overlong && !line.bytes.ends_with(b"}") => Kind::Damaged,
            b"" => Kind::Damaged,
            b"session_meta" => Kind::Header,
            b"turn_context" => Kind::TurnContext,
            b"compacted" => Kind::Compacted,
            b"retained_context" if payload.get("type").word() == b"verified_answer" => {
                Kind::VerifiedAnswer
            }
            b"event_msg" => match payload.get("type").word() {
                b"task_started" | b"turn_started" => Kind::TurnStart,
                b"task_complete" | b"turn_complete" | b"turn_aborted" => Kind::TurnEnd,
                b"user_message" => Kind::PromptTyped,
                b"thread_rolled_back" => Kind::RolledBack,
                b"patch_apply_end" => Kind::Patched,
                b"item_completed" => match payload.get("item").get("type").word() {
                    b"Plan" => Kind::PlanItem,
                    b"FileChange" => Kind::Patched,
                    _ => Kind::Other,
                },
                _ => Kind::Other,
            },
            b"response_item" => match payload.get("type").word() {
                b"message" => match payload.get("role").word() {
                    b"assistant" => Kind::Reply,
                    b"user" => Kind::Prompt,
                    b"" => Kind::Damaged,
                    _ => Kind::Other,
                },
                b"" => Kind::Damaged,
                name if name.ends_with(b"_call") => Kind::Call,
                name if name.ends_with(b"_call_output") => Kind::Output,
                _ => Kind::Other,
            },
            _ => Kind::Other,
        };
        Self { kind, payload, line }
    }

    /// A field of the line itself, beside its payload.
    pub fn get(&self, key: &str) -> Peek<'a> {
        Peek(self.line.bytes).get(key)
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.get("timestamp").parse()
    }

    /// The mode that a turn's start or its context names.
    pub fn plan_mode(&self) -> Option<bool> {
        let mode = match self.kind {
            Kind::TurnStart => self.payload.get("collaboration_mode_kind").word(),
            _ => self.payload.get("collaboration_mode").get("mode").word(),
        };
        (!mode.is_empty()).then(|| mode == b"plan")
    }

    pub fn is_interruption(&self) -> bool {
        self.payload.get("type").word() == b"turn_aborted"
    }

    pub fn contains(&self, word: &str) -> bool {
        memmem::find(self.line.bytes, word.as_bytes()).is_some()
    }

    /// The whole payload, of a line that must be sound from end to end.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Whole<T> {
            payload: T,
        }
        Ok(self.line.parse::<Whole<T>>()?.payload)
    }

    /// The raw content of a message, for a byte search.
    pub fn content(&self) -> &'a [u8] {
        self.payload.get("content").raw()
    }

    /// The text of a message, whose line must be sound from end to end.
    pub fn message(&self) -> Result<String> {
        self.line.object()?;
        let content = self.payload.get("content");
        let parts = content.items().filter_map(|part| part.get("text").text());
        Ok(parts.chain(content.text()).collect())
    }
}
