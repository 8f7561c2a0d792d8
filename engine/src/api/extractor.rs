use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Result, Status};

/// Finds plans and decisions in a session's events.
pub trait Extractor: Send + Sync {
    /// Called with the events of one hook call, or of one imported session. It keeps no state:
    /// the engine remembers open questions and ties decisions to plans.
    ///
    /// After an error the other extractors' findings are still stored, and the command fails.
    fn extract(&self, events: &[Event]) -> Result<Vec<Finding>>;

    /// Words, in any letter case, of which a reply must hold one to hold a plan. An import leaves
    /// other replies unparsed. `None` asks for every reply.
    fn cues(&self) -> Option<&[&str]> {
        None
    }
}

/// Something that an extractor has found, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The index of the event in which it was found.
    pub event: usize,
    /// What it is.
    #[serde(flatten)]
    pub found: Found,
}

/// The things that an extractor can find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Found {
    /// A plan in Markdown. A heading on its first line is its title.
    Plan {
        /// The whole plan.
        text: String,
        /// What the user has made of it so far.
        #[serde(default)]
        status: Status,
    },
    /// A question with its answer.
    Decision {
        /// What the agent asked.
        question: String,
        /// What the user answered.
        answer: String,
    },
    /// A question in prose, which stays open until the session's next prompt or turn.
    Question {
        /// The question alone.
        text: String,
    },
    /// A prompt that is fit to store, should a question be open.
    Answer {
        /// The prompt.
        text: String,
    },
    /// The user asked to keep something in confidence. The session's plans are then held.
    Confidential,
}
