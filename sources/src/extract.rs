//! The extractors: they find plans and decisions in any agent's events.

mod credential;
mod decisions;
mod markdown;
mod marked;
mod plans;
mod question;
