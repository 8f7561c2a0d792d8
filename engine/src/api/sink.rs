use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Decision, Error, PlansBehind, Update, Value};

pub(crate) const SETTLE_TIME: Duration = Duration::from_secs(15);

/// Publishes updates. The engine keeps each sink's queue and the record of what it has sent.
///
/// For each place that it posts to, a delivery calls `target`, `find` once, and then `send` until
/// nothing is left, all on one instance. After a send of unknown outcome it calls `find` again.
pub trait Sink: Send + Sync {
    /// Publishes one message. The engine has recorded its intent before the call.
    ///
    /// After a failure the entries stay queued, and come again with the same keys.
    fn send(&self, update: &Update) -> Result<Receipt, Failure>;

    /// Whether this repository is the sink's to serve, decided without the network. One that is
    /// not is owed nothing. A hook never waits for the answer.
    fn serves(&self) -> bool {
        true
    }

    /// The command that would make the sink serve a host. It is shown when no sink serves.
    fn login_command(&self, _host: &str) -> Option<String> {
        None
    }

    /// Whether the sink publishes on commits rather than on pull requests. It gets the plans whose
    /// work has reached the default branch without one. `target` is then never called, and the
    /// target of the other calls is the commit's full id.
    fn takes_commits(&self) -> bool {
        false
    }

    /// Says where a branch's updates go.
    fn target(&self, _query: &Query) -> Result<Target, Failure> {
        Ok(Target::Ready(String::new()))
    }

    /// The user's own pull requests that were merged in the last 30 days and still take a message,
    /// oldest first. A plan goes there if its work was merged before anybody looked.
    fn merged(&self, _from: MergedFrom) -> Result<Vec<Merged>, Failure> {
        Ok(Vec::new())
    }

    /// Which of these branches may have a target or a merged pull request, at the cost of one
    /// look-up for all. The watcher then calls `target` and `merged` for those alone. The first
    /// call of each for a branch may be answered from that look-up, and a second one asks again.
    fn shortlist(&self, branches: &[String]) -> Result<Vec<String>, Failure> {
        Ok(branches.to_vec())
    }

    /// Looks at `target` for entries that are there in full. Gives a receipt for each message of
    /// such an entry, in order, with the keys that it bears on. A target that is gone holds none.
    fn find(&self, _target: &str, _keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        Ok(Vec::new())
    }

    /// Whether somebody has taken a part of a plan's `text` out of the messages with these keys.
    /// Called after `find` was asked for them. The plan's later versions are then held.
    fn was_cut(&self, _target: &str, _keys: &[String], _text: &str) -> bool {
        false
    }

    /// The same for a decision, which is then not posted again by itself.
    fn was_decision_cut(&self, _target: &str, _keys: &[String], _decision: &Decision) -> bool {
        false
    }

    /// Deletes every message that holds any part of these entries, and gives a receipt for each.
    ///
    /// After a failure it is called again, so a message that is gone already is no error.
    fn retract(&self, _retraction: &Retraction) -> Result<Vec<Receipt>, Failure> {
        Err(cannot_retract().into())
    }

    /// Called by `why`, with full commit ids. Adds the pull request that brought each commit, with
    /// the plans that its author or somebody with write access has posted there.
    ///
    /// What has been added before a failure is still shown.
    fn why(&self, _commits: &[String], _found: &mut Vec<PlansBehind>) -> Result<(), Failure> {
        Ok(())
    }

    /// How long after a send of unknown outcome its message may still land.
    fn settle_time(&self) -> Duration {
        SETTLE_TIME
    }
}

pub(crate) fn cannot_retract() -> Error {
    Error::new("it cannot take a message back").hint("delete the message by hand")
}

/// What a sink needs to choose a [`Target`].
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// `None` on a detached HEAD. It need not be checked out, and may exist on a remote alone.
    pub branch: Option<&'a str>,
    /// The pull request that the user named. It counts even if it is closed.
    pub number: Option<u64>,
    /// A hook or the watcher is delivering, rather than a person who ran a command.
    pub unattended: bool,
}

/// Where a branch's updates go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The place to publish, such as a URL. It is stored, and shown to the user.
    Ready(String),
    /// The same, for a sink that posts on pull requests and implements [`Sink::find`].
    PullRequest(PullRequest),
    /// There is no place yet, for this reason. That is no failure; the watcher asks again.
    Absent(Error),
    /// There is a place, but it takes a person's word to publish there.
    Held(Error),
}

/// What the engine needs to tell whether a plan belongs on a pull request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PullRequest {
    /// Its address, which is the target that the other calls are given.
    pub url: String,
    /// The commit at its head, in full.
    pub head: Option<String>,
    /// The branch into which it is to be merged.
    pub base: Option<String>,
    /// When it was opened, in RFC 3339.
    #[schemars(with = "Option<String>")]
    pub opened_at: Option<Timestamp>,
    /// Its repository's address, if that is public and the user cannot push to it. Plans are
    /// then held until one `sync` has posted there.
    pub outside_project: Option<String>,
    /// It is closed or merged. `target` gives such a one only for [`Query::number`].
    pub is_closed: bool,
}

/// Which merged pull requests are wanted.
#[derive(Clone, Copy, Debug)]
pub enum MergedFrom<'a> {
    /// Those from this branch, which may have been deleted since.
    Branch(&'a str),
    /// The one whose merge brought this commit to its base branch.
    Commit(&'a str),
}

/// A pull request that has been merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// Its `head` is the last commit of its branch, and not the merge commit.
    pub pull: PullRequest,
    /// When it was merged.
    pub at: Timestamp,
}

/// The entries to take back from one target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Retraction {
    /// Where they were sent.
    pub target: String,
    /// Every key under which they were sent or tried.
    pub keys: Vec<String>,
    /// The ids from their receipts. An attempt of unknown outcome has left none.
    pub ids: Vec<String>,
}

/// Proof of one published message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Receipt {
    /// The message's id at its destination. A number will do.
    #[serde(deserialize_with = "text_or_number")]
    pub id: Option<String>,
    /// Where a person can read the message.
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
    /// The cause and its remedy.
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
