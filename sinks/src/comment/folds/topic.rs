//! What a section of a plan is about, going by the words of its heading.

use crate::markdown::is_listed;

const GOAL: &str =
    "goal objective purpose aim intent summary overview tldr tl problem motivation why";
const BACKGROUND: &str = "context background";
const CHOICES: &str = "decision decided choice alternative tradeoff trade-off rationale rejected \
    considered why";
const SCOPE: &str = "scope limitation";
const EXCLUSIONS: &str = "non-goal nongoal excluded exclusion";
const RISKS: &str = "risk caveat pitfall concern drawback breaking";
const APPROACH: &str = "approach solution design architecture cause option assumption question \
    resolved deferred";
/// With one of these, a heading is about how the agent is to work.
const PROCESS: &str = "implementation development testing test verification progress";
/// The first word of a step's heading.
const STEPS: &str = "step task phase unit add create update modify change remove delete replace \
    rename move extract implement write wire fix";
/// A longer heading is a sentence of the plan's, and only its first words tell its topic.
const MAX_WORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Goal,
    /// The goal or summary of something else, as a word before it says: "Research summary". It
    /// stands in for the goal of a plan that states no other.
    GoalOfPart,
    /// It stands in for the goal of a plan that opens with it.
    Background,
    /// Choices, alternatives, scope or risks.
    Reasons,
    /// What the plan leaves out. It is shown like the other reasons, also below a long "In scope".
    Exclusions,
    /// How the plan goes about it, and what it takes for granted.
    Approach,
    /// One step of the work.
    Step,
    Other,
}

impl Topic {
    pub fn of(heading: &str) -> Self {
        let words = heading.split(|c: char| !c.is_alphanumeric() && c != '-');
        let words = words.filter(|word| word.contains(char::is_alphanumeric));
        let mut words: Vec<_> = words.skip_while(|it| it.starts_with(char::is_numeric)).collect();
        let Some(&first) = words.first() else { return Self::Other };
        // As in "U1. Add the cache".
        let is_numbered = first.len() <= 3 && first.ends_with(char::is_numeric);
        if is_listed(STEPS, first) || is_numbered {
            return Self::Step;
        }
        // As in "Not changed" and "What we are not doing", and unlike "Copy it, do not move it".
        let is_not = |word: &&str| word.eq_ignore_ascii_case("not");
        let is_negated =
            is_not(&first) || words.len() <= MAX_WORDS && words.iter().rev().take(2).any(is_not);
        if words.len() > MAX_WORDS {
            words.truncate(2);
        }
        let has = |list| words.iter().any(|word| is_form_of(list, word));
        // "Why" alone is the goal, and "Why Redis" a choice.
        let is_only_why = words.len() == 1 && first.eq_ignore_ascii_case("why");
        if is_negated || has(EXCLUSIONS) || has("out") && has(SCOPE) {
            Self::Exclusions
        } else if !is_only_why && [CHOICES, SCOPE, RISKS].into_iter().any(has) {
            Self::Reasons
        } else if has(PROCESS) {
            Self::Other
        } else if has(APPROACH) {
            Self::Approach
        } else if is_form_of(GOAL, first) || first.eq_ignore_ascii_case("the") && has(GOAL) {
            Self::Goal
        } else if has(GOAL) {
            Self::GoalOfPart
        } else if has(BACKGROUND) {
            Self::Background
        } else {
            Self::Other
        }
    }

    pub fn may_be_goal(self) -> bool {
        self.is_goal() || self == Self::Background
    }

    pub fn is_goal(self) -> bool {
        matches!(self, Self::Goal | Self::GoalOfPart)
    }

    pub fn is_reasons(self) -> bool {
        matches!(self, Self::Reasons | Self::Exclusions)
    }

    /// Whether a subsection on the `inner` topic counts as a part of a section on this one.
    pub fn takes_in(self, inner: Self) -> bool {
        match self {
            Self::Step | Self::Exclusions => true,
            Self::Reasons => inner != Self::Exclusions,
            _ => self.is_goal() && inner == Self::Other,
        }
    }
}

/// Whether the list has a word or one of its hyphenated halves, in the singular.
fn is_form_of(list: &str, word: &str) -> bool {
    let word = word.trim_end_matches(['s', 'S']);
    let is_it = |listed: &str| {
        let listed = listed.trim_end_matches('s');
        [word].into_iter().chain(word.split('-')).any(|form| form.eq_ignore_ascii_case(listed))
    };
    list.split(' ').any(is_it)
}

/// Whether a passage speaks to the agent that is to carry the plan out: by name, or by shouting.
pub fn is_order(passage: &str) -> bool {
    const ADDRESSEES: &str = "claude codex agent agents agentic ai implementer executor";
    let mut words = passage.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    match (words.next(), words.next()) {
        (Some("CRITICAL" | "IMPORTANT" | "REQUIRED" | "MANDATORY"), _) => true,
        (Some("For"), Some(whom)) => is_listed(ADDRESSEES, whom) && passage.contains("**For"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_tells_its_topic() {
        for (topic, headings) in [
            (Topic::Goal, "Why|1. Goals|Problem statement|The problem|TL;DR"),
            (Topic::Reasons, "Why Redis?|In scope|5. RISKS|Design decisions"),
            (Topic::Exclusions, "Non-goals|Out-of-scope|Not in scope|What we're NOT doing"),
            (Topic::GoalOfPart, "Enhancement summary"),
            (Topic::Other, "2. Copy the files, not their links|Do not guess at a remote transport"),
            (Topic::Reasons, "Decision 2: commands are written as files and not as settings"),
            (Topic::Background, "Context (from discovery)"),
            (Topic::Approach, "Solution overview|Open questions|Assumptions"),
            (Topic::Step, "Task 3: Scope the styles|2. Add a risk score|U4. Record the decision"),
            (Topic::Other, "Non-functional requirements|Out-of-tree files"),
            (Topic::Other, "Development approach|The cache does not survive a second restart"),
        ] {
            for heading in headings.split('|') {
                assert_eq!(Topic::of(heading), topic, "{heading}");
            }
        }
    }
}
