//! What `why` has found out. It is also the format of `why --json`.

use jiff::Timestamp;
use serde::Serialize;

pub use crate::git::blame::CommitSummary;
use crate::{Error, PostedPlan, PullSummary};

#[derive(Default, Serialize)]
pub struct Explanation {
    /// The file that was asked about, from the repository's root.
    pub file: Option<String>,
    /// The plan with the most lines comes first.
    pub plans: Vec<FoundPlan>,
    /// Plans in this clone of which only the id may be shown.
    pub withheld: Vec<WithheldPlan>,
    /// The commit with the most lines comes first.
    pub without_plan: Vec<CommitWithoutPlan>,
    pub uncommitted: LineNumbers,
    /// Why there may be more to know.
    pub problems: Vec<Error>,
    /// No problem has kept any line from its answer.
    pub is_complete: bool,
}

#[derive(Serialize)]
pub struct FoundPlan {
    #[serde(flatten)]
    pub plan: PostedPlan,
    pub source: PlanSource,
    /// Its id, if this clone has stored it.
    pub id: Option<String>,
    /// When its first pull request was merged, or else when its first commit was written.
    pub date: Option<Timestamp>,
    /// The pull requests that brought the lines.
    pub pull_requests: Vec<PullSummary>,
    pub commits: Vec<CommitSummary>,
    pub lines: LineNumbers,
    /// The passages that name the file, or else the plan's opening.
    pub passages: Vec<String>,
    /// The paths that the code had in those commits.
    #[serde(skip)]
    pub(super) paths: Vec<String>,
}

/// Where a plan was read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanSource {
    PullRequest,
    Note,
    ThisClone,
    /// A plan file that came with the code, and to which no comment links.
    File,
}

#[derive(Serialize)]
pub struct WithheldPlan {
    pub id: String,
    /// Its comment, if the plan is not kept back but that comment was not found.
    pub url: Option<String>,
    pub lines: LineNumbers,
}

#[derive(Serialize)]
pub struct CommitWithoutPlan {
    pub commit: CommitSummary,
    pub pull_request: Option<PullSummary>,
    /// How many plans there are that nothing ties to these lines.
    pub other_plans: usize,
    pub lines: LineNumbers,
}

/// Line numbers, as ranges with their first and their last line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LineNumbers(Vec<[usize; 2]>);

impl LineNumbers {
    /// Takes numbers in rising order.
    pub(super) fn extend(&mut self, numbers: &[usize]) {
        for &number in numbers {
            match self.0.last_mut() {
                Some([_, last]) if number <= *last + 1 => *last = number.max(*last),
                _ => self.0.push([number, number]),
            }
        }
    }

    pub fn ranges(&self) -> &[[usize; 2]] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|[first, last]| last - first + 1).sum()
    }
}
