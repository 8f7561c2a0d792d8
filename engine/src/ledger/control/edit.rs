//! Replaces an item's text, and keeps the lines that were taken out from going out elsewhere.

use std::collections::HashSet;

use super::Leftovers;
use crate::Redacted;
use crate::ledger::Ledger;
use crate::ledger::hold::Hold;
use crate::ledger::item::{Body, Item};
use crate::ledger::plan::Plan;
use crate::ledger::text::Text;

impl Ledger {
    /// Replaces an item's text. Its identity stays, so the original does not come back.
    pub fn edit(&mut self, id: &str, question: Option<Redacted>, text: Redacted) -> Leftovers {
        let Some((_, item)) = self.item(id) else { return Leftovers::default() };
        let kept: HashSet<_> = question.iter().chain([&text]).flat_map(|it| lines(it)).collect();
        let removed = item.texts().flat_map(|it| lines(it)).filter(|line| !kept.contains(line));
        let removed: Vec<_> = removed.map(|line| self.salted(&[line])).collect();
        let question = question.map(Text::from);
        let body = Body::Text { text: text.into(), question, is_unchecked: false };
        let copies = self.copies_of(&[id.to_owned()]);
        let has_text = |item: &&mut Item| item.text().is_some();
        for copy in self.items_mut().filter(|item| copies.contains(&item.id)).filter(has_text) {
            copy.body = body.clone();
            copy.removed_lines.get_or_insert_default().extend(removed.iter().cloned());
        }

        let others = self.other_versions_with(&copies, &removed.iter().collect());
        let mut other_versions = Vec::new();
        for version in self.items_mut().filter(|item| others.contains(&item.id)) {
            if version.is_posted() {
                other_versions.push(version.id.clone());
            } else {
                version.add_hold(Hold::UndoesEdit);
            }
        }
        Leftovers { other_versions, ..self.replace_messages(&copies) }
    }

    /// Whether a new version has a line that the user took out of an earlier one.
    pub(in crate::ledger) fn undoes_edit(&self, plan: &Plan, version: &Item) -> bool {
        let removed = plan.versions().flat_map(|it| &it.removed_lines).flatten();
        self.has_any_line(version, &removed.collect())
    }

    /// The ids of the other versions in these items' plans that have one of these lines.
    fn other_versions_with(&self, ids: &[String], line_hashes: &HashSet<&String>) -> Vec<String> {
        let plans = self.plans.iter().filter(|plan| ids.iter().any(|id| plan.contains(id)));
        let others = plans.flat_map(Plan::versions).filter(|version| !ids.contains(&version.id));
        let others = others.filter(|version| self.has_any_line(version, line_hashes));
        others.map(|version| version.id.clone()).collect()
    }

    fn has_any_line(&self, version: &Item, line_hashes: &HashSet<&String>) -> bool {
        let mut lines = version.text().into_iter().flat_map(|text| lines(text));
        !line_hashes.is_empty() && lines.any(|line| line_hashes.contains(&self.salted(&[line])))
    }
}

/// The lines that say something, without the bullets and numbers that a revision may change.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.trim_start_matches(|c: char| !c.is_alphabetic()));
    lines.map(str::trim_end).filter(|line| !line.is_empty())
}
