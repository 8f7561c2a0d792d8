//! A forge's table in `plugins.toml`.

use std::num::NonZeroU32;

use plan_to_git_engine::Value;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The hook also posts on pull requests that somebody else has opened.
    pub other_authors: bool,
    /// How long one call of the forge's client may take.
    pub timeout_seconds: NonZeroU32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { other_authors: false, timeout_seconds: const { NonZeroU32::new(30).unwrap() } }
    }
}

impl Settings {
    pub fn needs_trust(key: &str, value: &Value) -> bool {
        if key == "other_authors" {
            return *value != false;
        }
        // An inline hook keeps the agent waiting for as long as the timeout.
        let usual = Self::default().timeout_seconds.get();
        value.as_u64().is_none_or(|seconds| seconds > usual.into())
    }
}
