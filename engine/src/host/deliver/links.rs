//! Finds the other pull requests that have a posted plan's lines, and owes each a link to the plan.

use super::destination::why_unwelcome;
use super::look_ups::BranchTargets;
use super::pass::Pass;
use crate::ledger::{Action, Carrier, Ledger, Plan, Reach};
use crate::{Failure, PullRequest, Result, Target};

impl Pass<'_> {
    pub fn find_links(&mut self) -> Result<(), Failure> {
        let ledger = self.delivery.store.read()?;
        for plan in self.delivery.plans(&ledger) {
            if matches!(self.delivery.next_action(plan), Action::Link) {
                let linked = self.link(&ledger, plan.clone());
                self.go_on_after(plan.branch(), linked)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, ledger: &Ledger, mut plan: Plan) -> Result<(), Failure> {
        let name = self.delivery.name;
        let Some((version, _)) = plan.link_target(name) else { return Ok(()) };
        let version = version.id().to_owned();
        let mut merged = Vec::new();
        let mut open = Vec::new();
        let mut seen = Vec::new();
        for carrier in plan.carriers().to_vec() {
            let BranchTargets { target, merged: its_merged } =
                self.ask_for_link(&plan, &carrier)?;
            let is_merged = its_merged.iter().any(|it| it.pull.head.as_ref() == Some(&carrier.tip));
            merged.extend(its_merged.into_iter().map(|it| (it.at, it.pull, carrier.clone())));
            match target {
                Target::PullRequest(pull) => open.push((pull, carrier)),
                Target::Absent(_) if !is_merged => {}
                Target::Absent(_) | Target::Held(_) | Target::Ready(_) => seen.push(carrier),
            }
        }
        // What a merged pull request has used up earns no later one a link.
        merged.sort_by_key(|(at, ..)| *at);
        let pulls = merged.into_iter().map(|(_, pull, carrier)| (pull, carrier)).chain(open);

        let mut advances = Vec::new();
        let mut targets = Vec::new();
        for (pull, carrier) in pulls {
            let work = self.history(ledger)?.work_in(&plan, &pull, &carrier.branch);
            let has_plan = plan.is_known_at(name, &pull.url);
            if work.has_lines && !has_plan && self.may_link(ledger, &pull, &carrier) {
                targets.push(pull.url.clone());
            }
            if work.has_lines || has_plan {
                let reach = if pull.is_closed { Reach::UsedUp } else { Reach::OnPullRequest };
                plan.advance_lines(&work.changes, reach);
                advances.push((work.changes, reach));
            }
            // The forge may not have heard of the last push yet.
            let is_behind = work.head.as_ref().is_some_and(|head| *head != carrier.tip)
                && !work.has_lines
                && !has_plan;
            if !pull.is_closed && !is_behind {
                seen.push(carrier);
            }
        }
        if !targets.is_empty() && !self.delivery.can_be_linked(&plan)? {
            targets.clear();
        }
        self.delivery.update(|ledger| {
            advances
                .iter()
                .for_each(|(changes, reach)| ledger.advance_lines(&version, changes, *reach));
            seen.iter().for_each(|carrier| ledger.note_carrier_seen(&version, carrier, name));
            targets.iter().for_each(|target| ledger.owe_link(&version, name, target));
        })?;
        Ok(())
    }

    /// Nobody has asked for a link, so even a command posts none where a hook would not.
    fn ask_for_link(&mut self, plan: &Plan, carrier: &Carrier) -> Result<BranchTargets, Failure> {
        let has_plan = |answer: &&BranchTargets| match &answer.target {
            Target::PullRequest(pull) => plan.is_known_at(self.delivery.name, &pull.url),
            _ => false,
        };
        match self.look_ups.known_for_command(&carrier.branch).filter(has_plan) {
            Some(answer) => Ok(answer.clone()),
            None => self.look_ups.ask_unattended(&carrier.branch),
        }
    }

    fn may_link(&self, ledger: &Ledger, pull: &PullRequest, carrier: &Carrier) -> bool {
        why_unwelcome(ledger, pull).is_none() && !ledger.holds_branch_named(&carrier.branch)
    }
}
