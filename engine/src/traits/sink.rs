use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, Update, Value};

/// Publishes updates. The engine keeps each sink's queue and the record of what it has sent.
///
/// One delivery calls `target`, then `find`, then `send` until nothing is left.
pub trait Sink: Send + Sync {
    /// Publishes one message. The engine has recorded its intent before the call.
    ///
    /// After a failure the entries stay queued, and come again with the same keys.
    fn send(&self, update: &Update) -> Result<Receipt, Failure>;

    /// Says where a branch's updates go.
    fn target(&self, _query: &Query) -> Result<Target, Failure> {
        Ok(Target::Ready(String::new()))
    }

    /// Looks at `target` for entries that are there in full already: from an attempt whose
    /// outcome is unknown, or from another clone. Each receipt names the keys that it covers.
    fn find(&self, _target: &str, _keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        Ok(Vec::new())
    }
}

/// What a sink needs to choose a [`Target`].
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// `None` on a detached HEAD. It need not be the branch that is checked out.
    pub branch: Option<&'a str>,
    /// The pull request that the user named.
    pub number: Option<u64>,
    /// A hook is delivering, rather than a person who ran a command.
    pub unattended: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The place to publish, such as a URL. It is stored, and shown to the user.
    Ready(String),
    /// There is no place yet, for this reason. That is no failure; `sync --wait` asks again.
    Absent(Error),
    /// There is a place, but it takes a person's word to publish there.
    Held(Error),
}

/// Proof of one published message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Receipt {
    /// The message's id at its destination. A number will do.
    #[serde(deserialize_with = "text_or_number")]
    pub id: Option<String>,
    pub url: Option<String>,
    /// The keys of the entries that are now published in full. By default, all of them.
    /// The engine sends the others again at once, so that a sink can work message by message.
    pub keys: Option<Vec<String>>,
}

/// The message is out by now, so refusing its receipt would only have it sent again.
fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let id = Option::<Value>::deserialize(deserializer)?;
    Ok(id.map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned)))
}

impl Receipt {
    pub(crate) fn covers(&self, key: &String) -> bool {
        self.keys.as_ref().is_none_or(|keys| keys.contains(key))
    }
}

/// Why a sink could not do its job.
#[derive(Clone, Debug)]
pub struct Failure {
    pub error: Error,
    /// The message may have been published all the same, or may still land.
    pub unsure: bool,
    /// A rate limit: the sink is left alone until then.
    pub retry_at: Option<Timestamp>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, unsure: false, retry_at: None }
    }
}
