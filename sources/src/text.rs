//! Reads what agents and people write. Sources and extractors both build on it.

pub mod markdown;
pub mod marked;
pub mod phrase;
