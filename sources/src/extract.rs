//! The extractors: they find plans and decisions in any agent's events.

mod asking_back;
pub mod confidence;
mod contact;
pub mod credential;
mod decisions;
mod envelope;
pub mod markdown;
pub mod marked;
mod phrase;
mod plans;
mod question;
