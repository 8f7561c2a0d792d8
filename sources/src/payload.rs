//! Reads the shapes that several agents' payloads share.

use std::path::PathBuf;

use plan_to_git_engine::{Value, json};

/// Clients give a missing path as `null`, or as an empty string.
pub fn path(value: &Value) -> Option<PathBuf> {
    value.as_str().filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The values of a list. Anything else has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The labels in a list of options, each of which is a string or has a `label`.
pub fn labels(options: &Value) -> Vec<String> {
    let label = |option: &Value| Some(option.as_str().or(option["label"].as_str())?.to_owned());
    items(options).filter_map(label).collect()
}

/// A tool's arguments or its result, which some clients wrap in a string of JSON.
pub fn unquoted(value: &Value) -> Value {
    match value {
        Value::String(text) => json::parse(text.as_bytes()).unwrap_or_default(),
        _ => value.clone(),
    }
}
