//! The fixed words of a comment. The reader knows a comment's pieces by them, also in comments
//! of earlier releases, so none of them may change.

pub const HEADING: &str = "## Agent Plan Update";

// The titles of entries without a plan.
pub const DECISIONS: &str = "Decisions";
pub const DURING_WORK: &str = "Decided during the work";

// The byline.
pub const BETWEEN_FACTS: &str = " · ";
pub const PLANNED_AT: &str = "planned at ";
pub const REVISION: &str = "revision ";
pub const PART: &str = "part ";
pub const LAST_PART: &str = ", the last";

// How a lead starts. The link to an earlier version follows.
pub const CHANGES_SINCE: &str = "Changes since ";
pub const REPLACES: &str = "Replaces ";
pub const RETURNS_TO: &str = "Returns to ";
pub const STAYS_AS_IN: &str = "The plan stays as in ";
pub const CARRYING_OUT: &str = "While carrying out ";

// What stands in the place of a plan's text.
pub const COMMITTED_AS: &str = "The plan is committed as";
pub const MORE_WORK_ON: &str = "More work on [a plan in another pull request]";

// A decision.
pub const QUESTION: &str = "**Q:**";
pub const ANSWER: &str = "**A:**";

// How the labels of folds start.
/// The fold begins in the middle of a line.
pub const CONTINUED: &str = "Continued";
pub const FRONT_MATTER: &str = "Front matter";
pub const MORE_DECISIONS: &str = "More decisions";
pub const UNPLANNED: &str = "Changed, but not in the plan";
pub const UNCHANGED: &str = "Planned, but not changed";
