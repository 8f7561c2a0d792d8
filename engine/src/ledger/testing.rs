//! A ledger with one session, for unit tests. Each step takes place ten seconds after the last.

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::reading::Stance;
use crate::{Receipt, Redaction};

pub const SINK: &str = "forge";
pub const PULL: &str = "https://forge.test/pull/1";

pub struct Desk {
    pub ledger: Ledger,
    pub now: Timestamp,
    pub branch: &'static str,
    pub plan_mode: bool,
}

impl Desk {
    pub fn on(branch: &'static str) -> Self {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        Self { ledger: Ledger::new("salt".into()), now, branch, plan_mode: false }
    }

    pub fn here(&self) -> GitLocation {
        GitLocation {
            branch: Some(self.branch.into()),
            commit: None,
            work_tree: None,
            since: self.now,
        }
    }

    pub fn step(&mut self, kind: StepKind) -> &mut Self {
        self.now += SignedDuration::from_secs(10);
        let step = Step { kind, plan_mode: self.plan_mode, at: self.now, location: self.here() };
        let steps = SessionSteps {
            agent: "Agent".into(),
            session: "Agent/1".into(),
            former_branch_names: Vec::new(),
            steps: vec![step],
        };
        self.ledger.record(&steps);
        self
    }

    /// Any sign but `Marked` comes from plan mode.
    pub fn plan(&mut self, text: &str, sign: Sign) -> &mut Self {
        let is_report = matches!(sign, Sign::Accepted | Sign::Refused);
        self.plan_mode = sign != Sign::Marked;
        self.step(StepKind::Plan(Proposal {
            input: input(text),
            sign,
            is_report,
            happened_at: None,
        }));
        self.plan_mode = false;
        self
    }

    pub fn prompt(&mut self, stance: Stance) -> &mut Self {
        self.step(StepKind::Prompt(Prompt { stance, ..Prompt::default() }))
    }

    pub fn decide(&mut self, answer: &str) -> &mut Self {
        self.step(StepKind::Decision { question: input("Which?"), answer: input(answer) })
    }

    /// The last plan.
    pub fn last(&self) -> &Plan {
        self.ledger.plans.last().unwrap()
    }

    pub fn id(&self) -> String {
        self.last().lead().unwrap().id.clone()
    }

    pub fn bind(&mut self, binding: Binding) {
        let origin = self.last().origin.clone();
        self.ledger.bind(&self.id(), &origin, binding);
    }

    /// Sends what the last plan has due, and stops short of the receipt unless it `lands`.
    pub fn send(&mut self, lands: bool) {
        let Action::Send(due) = self.last().next_action(SINK, Policy::default()) else { panic!() };
        let ids: Vec<_> = due.items().map(|item| item.id.clone()).collect();
        let attempt = Attempt { sink: SINK, target: PULL, ids: &ids, key: &ids[0], revision: 1 };
        self.ledger.record_attempt(&attempt, self.now);
        if lands {
            let receipt = Receipt { id: Some(ids[0].clone()), ..Receipt::default() };
            self.ledger.record_receipt(&attempt, &receipt, true);
        }
    }

    /// The texts of each plan's items.
    pub fn texts(&self) -> Vec<Vec<&str>> {
        let plans = self.ledger.plans.iter();
        plans.map(|plan| plan.items.iter().map(|item| &**item.text().unwrap()).collect()).collect()
    }
}

pub fn input(text: &str) -> RedactedInput {
    RedactedInput {
        hash: hash([text]),
        text: Redaction::default().redact(text).unwrap(),
        is_unchecked: false,
    }
}
