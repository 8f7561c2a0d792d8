//! The one error type: a cause, and what mends it.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is ours by default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something that went wrong, told for the person who has to mend it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    /// The cause, naming the file or plugin at fault.
    pub message: String,
    /// The remedy, best given as a command to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Error {
    /// An error with this cause and no remedy.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None }
    }

    /// Adds the remedy.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Says where the error arose, as in `sink chat: timed out`.
    pub fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns another library's error into ours.
pub trait Cause<T> {
    /// Fails with `what: the error`.
    fn cause(self, what: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Cause<T> for Result<T, E> {
    fn cause(self, what: impl Display) -> Result<T> {
        self.map_err(|error| Error::new(format!("{what}: {error}")))
    }
}
