//! What plans, prompts and commits say. These are pure functions on text: no files, git or clock.

mod likeness;
mod mentions;
mod pairing;
pub mod paths;
mod privacy;
mod quoting;
mod stance;
mod words;

pub use likeness::alike;
pub use mentions::{Mentions, files_to_change};
pub use pairing::{Commits, are_foreign, echoes, pair};
pub use privacy::is_marked_private;
pub use quoting::{phrases, quotes};
pub use stance::{Stance, Subject, stance, subject};
pub use words::terms;
