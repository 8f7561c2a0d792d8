//! What plans, prompts and commits say. These are pure functions on text: no files, git or clock.

mod choice;
mod fingerprint;
mod keywords;
mod likeness;
mod mentions;
mod pairing;
pub mod paths;
pub mod plan_files;
mod privacy;
mod quoting;
mod refusal;
mod words;

pub use choice::{Asked, Choice};
pub use fingerprint::Fingerprint;
pub use keywords::{Keywords, Likelihood, count_files_left};
pub use likeness::alike;
pub use mentions::{Mentions, files_to_change, without_forbidden_files};
pub use pairing::{Commits, are_foreign, echoes, pair};
pub use plan_files::PlanFilePatterns;
pub use privacy::{asks_not_to_publish, is_marked_private, privacy_cues};
pub use quoting::{phrases, quotes};
pub use refusal::opens_with_refusal;
pub use words::{body, terms};
