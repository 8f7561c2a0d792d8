//! The extractors: they find plans and decisions in any agent's events.

mod asking_back;
pub mod confidence;
mod contact;
mod credential;
mod decisions;
mod envelope;
mod markdown;
mod marked;
mod phrase;
mod plans;
mod question;
