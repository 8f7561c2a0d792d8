//! The extractors: they find plans and decisions in any agent's events.

mod contact;
mod credential;
mod decisions;
mod envelope;
mod plans;
mod question;

/// For tests: what all the extractors find, as a plan's text or as `question → answer`.
#[cfg(test)]
pub fn found(events: &[plan_to_git_engine::Event]) -> Vec<String> {
    use plan_to_git_engine::{Extractor, Found};

    let all: [&dyn Extractor; 3] =
        [&plans::ProposedPlan, &plans::AcceptedPlan, &decisions::Decisions];
    let mut findings: Vec<_> = all.iter().flat_map(|it| it.extract(events).unwrap()).collect();
    findings.sort_by_key(|finding| finding.event);
    let describe = |found| match found {
        Found::Plan { text, .. } | Found::Question { text } => text,
        Found::Answer { text } => format!("→ {text}"),
        Found::Decision { question, answer } => format!("{question} → {answer}"),
        other => format!("{other:?}"),
    };
    findings.into_iter().map(|finding| describe(finding.found)).collect()
}
