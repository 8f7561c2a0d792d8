//! Replaces an item's text, and keeps what was taken out from going out in another version.

use super::Leftovers;
use crate::Redacted;
use crate::ledger::Ledger;
use crate::ledger::hold::Hold;
use crate::ledger::item::{Body, Item, UserEdit};
use crate::ledger::text::Text;
use crate::reading::Choice;

impl Ledger {
    /// Replaces an item's text. Its identity stays, so the original does not come back.
    pub fn edit(&mut self, id: &str, question: Option<Redacted>, text: Redacted) -> Leftovers {
        let Some((plan, item)) = self.item(id) else { return Leftovers::default() };
        let is_cut = !keeps_all(item.texts(), question.iter().chain([&text]));
        let edit = item.edit.max(Some(if is_cut { UserEdit::Removed } else { UserEdit::Added }));
        let was_whole = item.choice(plan.latest()) == Choice::Whole;
        let body = Body::Text {
            text: text.into(),
            question: question.map(Text::from),
            options: item.options().cloned().map(Text::from).collect(),
            is_unchecked: false,
            linked_text: item.linked_text().cloned().map(Text::from),
        };
        let copies = self.copies_of(&[id.to_owned()]);
        let has_text = |item: &&mut Item| item.text().is_some();
        for copy in self.items_mut().filter(|item| copies.contains(&item.id)).filter(has_text) {
            copy.body = body.clone();
            copy.edit = edit;
            // Whoever edits an answer that is published whole writes for the pull request.
            if was_whole {
                copy.publish_whole_answer();
            }
        }
        let other_versions = if is_cut { self.hold_other_versions(&copies) } else { Vec::new() };
        Leftovers { other_versions, ..self.replace_messages(&copies) }
    }

    /// Somebody has taken a part of this item out of its comment.
    pub fn note_cut_on_forge(&mut self, id: &str) {
        let copies = self.copies_of(&[id.to_owned()]);
        for copy in self.items_mut().filter(|item| copies.contains(&item.id)) {
            copy.edit = Some(UserEdit::RemovedOnForge);
        }
        self.hold_other_versions(&copies);
    }

    /// Holds the unposted versions beside these, which may say what was taken out. Returns the ids
    /// of the posted ones.
    fn hold_other_versions(&mut self, ids: &[String]) -> Vec<String> {
        let mut posted = Vec::new();
        for plan in &mut self.plans {
            if !plan.versions().any(|version| ids.contains(&version.id)) {
                continue;
            }
            for other in plan.items.iter_mut().filter(|it| it.is_version() && !ids.contains(&it.id))
            {
                if other.is_posted() {
                    posted.push(other.id.clone());
                } else {
                    other.add_hold(Hold::FollowsEdit);
                }
            }
        }
        posted
    }
}

/// Whether all the old words are still there, in order. A ticked box loses none.
fn keeps_all<'a>(
    old: impl Iterator<Item = &'a Redacted>,
    new: impl Iterator<Item = &'a Redacted>,
) -> bool {
    let words = |text: &'a Redacted| text.split(|c: char| !c.is_alphanumeric());
    let mut new = new.flat_map(words);
    old.flat_map(words).filter(|word| !word.is_empty()).all(|word| new.any(|it| it == word))
}
