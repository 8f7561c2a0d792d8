//! A ledger for unit tests. Each step takes place ten seconds after the last.

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::{Receipt, Redaction};

pub const SINK: &str = "forge";
pub const PULL: &str = "https://forge.test/pull/1";

pub struct Desk {
    pub ledger: Ledger,
    pub now: Timestamp,
    pub branch: &'static str,
    pub session: &'static str,
    pub plan_mode: bool,
    /// The time of the steps that follow, if they are reported late.
    pub happened_at: Option<Timestamp>,
}

impl Desk {
    pub fn on(branch: &'static str) -> Self {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        Self {
            ledger: Ledger::new("salt".into()),
            now,
            branch,
            session: "Agent/1",
            plan_mode: false,
            happened_at: None,
        }
    }

    pub fn here(&self) -> GitLocation {
        let branch = Some(self.branch.into());
        GitLocation {
            branch,
            since: self.now,
            is_trunk: self.branch == "main",
            ..GitLocation::default()
        }
    }

    pub fn step(&mut self, kind: StepKind) -> &mut Self {
        self.now += SignedDuration::from_secs(10);
        let step = Step {
            kind,
            plan_mode: self.plan_mode,
            at: self.now,
            happened_at: self.happened_at,
            location: self.here(),
        };
        let steps = SessionSteps {
            agent: "Agent".into(),
            session: self.session.into(),
            steps: vec![step],
            ..SessionSteps::default()
        };
        self.ledger.record(&steps);
        self
    }

    /// Any signal but `Marked` comes from plan mode.
    pub fn plan(&mut self, text: &str, signal: Signal) -> &mut Self {
        let is_report = matches!(signal, Signal::Accepted | Signal::Refused);
        self.plan_mode = signal != Signal::Marked;
        self.step(StepKind::Plan(Proposal { is_report, ..Proposal::new(input(text), signal) }));
        self.plan_mode = false;
        self
    }

    pub fn prompt(&mut self) -> &mut Self {
        self.step(StepKind::Prompt(Prompt::default()))
    }

    pub fn refuse(&mut self) -> &mut Self {
        self.step(StepKind::Prompt(Prompt { is_refusal: true, quoted: None }))
    }

    pub fn end_turn(&mut self) -> &mut Self {
        self.step(StepKind::TurnEnd { used_tools: true })
    }

    /// The user picks an option.
    pub fn decide(&mut self, answer: &str) -> &mut Self {
        let options = vec![input(answer).text];
        self.step(StepKind::Decision { question: input("Which?"), answer: input(answer), options })
    }

    /// The turn ends, having added lines to files, and routing looks at it.
    pub fn finish(&mut self, files: &[(&str, &[&str])]) -> &mut Self {
        let files = files.iter().map(|(path, lines)| self.changed(path, lines)).collect();
        self.finish_with(TurnChanges { files, subjects: Vec::new(), are_certain: true })
    }

    pub fn finish_with(&mut self, changes: TurnChanges) -> &mut Self {
        self.end_turn();
        for plan in &mut self.ledger.plans {
            let mut turns = plan.turns().to_vec();
            turns.retain(|turn| turn.end != TurnEnd::Open);
            for turn in turns {
                let done = plan.work_done_in(&turn, &changes);
                let files_with_lines = plan.lines().paths().map(str::to_owned).collect();
                plan.observe(
                    &turn,
                    Observation { done, files_with_lines, head: None, is_final: true },
                );
            }
        }
        self
    }

    /// A file that has got these lines, and still has all that the last plan wrote there.
    pub fn changed(&self, path: &str, lines: &[&str]) -> FileChange {
        let hasher = self.ledger.line_hasher();
        FileChange {
            path: path.into(),
            lines: lines.iter().map(|&line| (hasher.hash(line).unwrap(), line.into())).collect(),
            kept: self.ledger.plans.last().iter().flat_map(|it| it.lines().live_in(path)).collect(),
            boilerplate: Default::default(),
            may_be_scratch: false,
            has_earlier_work: false,
            changed_at: self.now,
            work_tree: None,
            branch: Some(self.branch.into()),
        }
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
        let placement = Placement { binding: Some(binding), ..Placement::default() };
        self.ledger.place(&self.id(), &origin, placement);
    }

    /// Sends what the last plan has due, and stops short of the receipt unless it `lands`.
    pub fn send(&mut self, lands: bool) {
        self.send_under(Policy::default(), lands);
    }

    pub fn send_under(&mut self, policy: Policy, lands: bool) {
        let Action::Send(due) = self.last().next_action(SINK, policy) else { panic!() };
        let ids: Vec<_> = due.items().map(|item| item.id.clone()).collect();
        let attempt = Attempt {
            sink: SINK,
            target: PULL,
            ids: &ids,
            key: &ids[0],
            revision: 1,
            is_link: false,
        };
        self.ledger.record_attempt(&attempt, self.now);
        if lands {
            let receipt = Receipt { id: Some(ids[0].clone()), ..Receipt::default() };
            self.ledger.record_receipt(&attempt, &receipt);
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
