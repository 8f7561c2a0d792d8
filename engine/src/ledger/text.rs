//! Stored text that is decoded only when it is read.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Redacted;

/// Texts are nearly all of the state, and a hook needs one of them at most. The others pass from
/// the old file to the new as they are.
#[derive(Clone, Debug)]
pub enum Text {
    Read(Box<RawValue>, OnceLock<Redacted>),
    New(Redacted),
}

impl From<Redacted> for Text {
    fn from(text: Redacted) -> Self {
        Self::New(text)
    }
}

impl Deref for Text {
    type Target = Redacted;

    fn deref(&self) -> &Redacted {
        match self {
            Self::Read(json, text) => {
                text.get_or_init(|| serde_json::from_str(json.get()).unwrap_or_default())
            }
            Self::New(text) => text,
        }
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Read(json, _) => json.serialize(serializer),
            Self::New(text) => text.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        // Only a value that is no string, or has a `\u` escape, can fail to decode. Decode those
        // now.
        if !json.get().starts_with('"') || json.get().contains("\\u") {
            return serde_json::from_str(json.get()).map(Self::New).map_err(D::Error::custom);
        }
        Ok(Self::Read(json, OnceLock::new()))
    }
}
