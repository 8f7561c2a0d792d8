//! The hidden lines by which we know our own comments.

use std::fmt;

use plan_to_git_engine::Entry;

use super::HEADING;
use super::resume::ResumePoint;

const OPEN: &str = "<!-- plan-to-git ";
const CLOSE: &str = " -->";

/// Says that an entry is on the pull request: in full, or as far as `progress`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub key: String,
    pub progress: Option<Progress>,
}

/// How far the parts of an oversized entry have come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub parts: usize,
    pub decisions: ResumePoint,
    pub plan: ResumePoint,
}

impl Marker {
    /// The markers right under a comment's heading, where no plan's text can stand.
    pub fn all_in(body: &str) -> Vec<Self> {
        let mut lines = body.lines();
        if lines.next() != Some(HEADING) {
            return Vec::new();
        }
        lines.map_while(Self::parse).collect()
    }

    pub fn is_of(&self, entry: &Entry) -> bool {
        self.key == entry.key || entry.earlier_keys.contains(&self.key)
    }

    fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.strip_prefix(OPEN)?.strip_suffix(CLOSE)?.split(' ').collect();
        let (key, progress) = match words[..] {
            [key] => (key, None),
            [key, "part", parts, decisions, plan] => {
                let parts = parts.parse::<u32>().ok()? as usize;
                let decisions = ResumePoint::parse(decisions)?;
                let plan = ResumePoint::parse(plan)?;
                (key, Some(Progress { parts, decisions, plan }))
            }
            _ => return None,
        };
        Some(Self { key: key.to_owned(), progress })
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPEN}{}", self.key)?;
        if let Some(Progress { parts, decisions, plan }) = self.progress {
            write!(f, " part {parts} {decisions} {plan}")?;
        }
        f.write_str(CLOSE)
    }
}
