//! The extractors `proposed-plan` and `accepted-plan`.

use plan_to_git_engine::{
    Context, Event, EventKind, Extractor, Finding, Found, NoSettings, Plugin, Result, Status,
    register,
};

use crate::text::marked::{self, Marked};

pub struct ProposedPlan;

register!(extractor ProposedPlan);

impl Plugin for ProposedPlan {
    const NAME: &str = "proposed-plan";
    const SUMMARY: &str = "Takes <proposed_plan> blocks, and the plans of an agent's plan mode";
    type Settings = NoSettings;

    fn new(_: NoSettings, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Extractor for ProposedPlan {
    fn extract(&self, events: &[Event]) -> Result<Vec<Finding>> {
        Ok(find(events, |kind| match kind {
            EventKind::Reply { text } => marked_plans(text, |plan| plan.block_end.is_some()),
            EventKind::Plan { text, status }
                if !text.trim().is_empty() && !marked::is_our_comment(text) =>
            {
                vec![Found::Plan { text: text.clone(), status: *status }]
            }
            _ => Vec::new(),
        }))
    }

    fn cues(&self) -> Option<&[&str]> {
        Some(&["proposed_plan"])
    }
}

pub struct AcceptedPlan;

register!(extractor AcceptedPlan);

impl Plugin for AcceptedPlan {
    const NAME: &str = "accepted-plan";
    const SUMMARY: &str = "Takes the section under an \"Accepted Plan\" heading";
    type Settings = NoSettings;

    fn new(_: NoSettings, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Extractor for AcceptedPlan {
    fn extract(&self, events: &[Event]) -> Result<Vec<Finding>> {
        Ok(find(events, |kind| match kind {
            EventKind::Reply { text } if text.to_ascii_lowercase().contains("accepted") => {
                marked_plans(text, |plan| plan.block_end.is_none())
            }
            _ => Vec::new(),
        }))
    }

    fn cues(&self) -> Option<&[&str]> {
        Some(&["accepted plan"])
    }
}

fn find(events: &[Event], plans_in: impl Fn(&EventKind) -> Vec<Found>) -> Vec<Finding> {
    let mut findings = Vec::new();
    // The plans marked in the turn so far.
    let mut marked = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let found = plans_in(&event.kind).into_iter().map(|found| Finding { event: index, found });
        match event.kind {
            EventKind::Reply { .. } if !event.undone => {
                marked.extend(found);
                continue;
            }
            // A plan marked before the one that is presented was its draft, and must not outlive it.
            EventKind::Presented => marked.clear(),
            EventKind::Plan { status, .. } if status != Status::Proposed => marked.clear(),
            EventKind::Prompt { .. } | EventKind::TurnEnd { .. } => findings.append(&mut marked),
            _ => {}
        }
        findings.extend(found);
    }
    findings.append(&mut marked);
    findings.sort_by_key(|finding| finding.event);
    findings
}

fn marked_plans(reply: &str, wanted: fn(&Marked) -> bool) -> Vec<Found> {
    let found = |Marked { text, accepted, .. }| {
        let status = if accepted { Status::Accepted } else { Status::Proposed };
        Found::Plan { text, status }
    };
    marked::plans(reply).into_iter().filter(wanted).map(found).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_plan_is_found_by_one_extractor_with_its_status() {
        let reply = "## Accepted Plan\n<proposed_plan>A</proposed_plan>\n## Accepted Plan\nB";
        let events = [
            EventKind::Prompt { text: reply.into() },
            EventKind::Reply { text: reply.into() },
            EventKind::TurnEnd { used_tools: false },
            EventKind::Plan { text: "C".into(), status: Status::Rejected },
            EventKind::Plan { text: "## Agent Plan Update\nD".into(), status: Status::Proposed },
        ]
        .map(Event::from);
        let plan = |event, text: &str, status| Finding {
            event,
            found: Found::Plan { text: text.into(), status },
        };
        let proposed = [plan(1, "A", Status::Accepted), plan(3, "C", Status::Rejected)];
        assert_eq!(ProposedPlan.extract(&events).unwrap(), proposed);
        assert_eq!(AcceptedPlan.extract(&events).unwrap(), [plan(1, "B", Status::Accepted)]);
    }

    #[test]
    fn a_plan_that_is_marked_before_a_dialog_in_its_turn_is_left_out() {
        let marked = || EventKind::Reply { text: "<proposed_plan>A</proposed_plan>".into() };
        let plan = |status| EventKind::Plan { text: "B".into(), status };
        for (kinds, expected) in [
            (vec![marked(), plan(Status::Accepted), marked()], &[1, 2][..]),
            (vec![marked(), plan(Status::Rejected)], &[1]),
            (vec![marked(), EventKind::Presented], &[]),
            (vec![marked(), plan(Status::Proposed)], &[0, 1]),
            (vec![marked(), EventKind::TurnEnd { used_tools: true }, EventKind::Presented], &[0]),
        ] {
            let events: Vec<_> = kinds.into_iter().map(Event::from).collect();
            let findings = ProposedPlan.extract(&events).unwrap();
            assert_eq!(Vec::from_iter(findings.iter().map(|it| it.event)), expected, "{events:?}");
        }
    }
}
