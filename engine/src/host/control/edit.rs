//! `edit`: lets the user rewrite an item in git's choice of editor.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::add::text_of;
use super::{Takedown, with_plans};
use crate::host::steps::tidy;
use crate::ledger::{Hold, Item, Ledger, short_id};
use crate::store::Store;
use crate::{Cause, Engine, Error, Redacted, Result};

/// Stands between a decision's question and its answer.
const DIVIDER: &str = "\n---\n";

/// An item's question, if it is a decision, and its text.
type EditedTexts = (Option<Redacted>, Redacted);

impl Engine {
    /// Returns what was deleted and posted anew, or `None` if the user changed nothing.
    pub fn edit(&self, prefix: &str) -> Result<Option<Takedown>> {
        self.config.ensure_posting_allowed()?;
        let store = self.store()?;
        // A delivery must not take the original while the editor is open.
        let item = store.update_named(&[prefix.to_owned()], |ledger| {
            let item = editable(ledger, prefix)?.clone();
            ledger.hold(&[item.id().to_owned()], Hold::Editing);
            Ok(item)
        })?;
        let ids = [item.id().to_owned()];
        let change = match self.ask_for_change(&store, &item) {
            // The user has meant to take something out, so the original does not go by itself.
            Err(error) if !item.is_posted() => return Err(stays_held(error, &item)),
            change => change,
        };
        let is_cut_on_forge =
            matches!(change, Ok(Some(_))) && self.is_cut_on_forge(&store.read()?, item.id());
        let edited = store.update_whole(|ledger| {
            ledger.lift_hold(&ids, Hold::Editing);
            if is_cut_on_forge {
                ledger.note_cut_on_forge(item.id());
            }
            let Ok(Some((question, text))) = change.clone() else { return Ok(None) };
            let leftovers = ledger.edit(item.id(), question, text);
            Ok(Some((with_plans(ledger, &ids), leftovers)))
        })?;
        let Some((after, leftovers)) = edited else {
            self.resume_delivery()?;
            return change.map(|_| None);
        };
        self.discard_traces(&store)?;
        let takedown = self.take_down(leftovers)?;
        Ok(Some(Takedown { items: self.list_named(&after), ..takedown }))
    }

    /// `None` if the user leaves the item as it is.
    fn ask_for_change(&self, store: &Store, item: &Item) -> Result<Option<EditedTexts>> {
        let texts: Vec<&str> = item.texts().map(|text| &**text).collect();
        let draft = store.draft(short_id(item.id()), &format!("{}\n", texts.join(DIVIDER)))?;
        let saved = self.run_editor(&draft.path)?;
        let (question, text) = self.split(&saved, item.question().is_some())?;
        let is_same = question.as_ref() == item.question() && Some(&text) == item.text();
        Ok(if is_same { None } else { Some((question, text)) })
    }

    /// As an alias, the editor is run by git's own shell, which Windows has no other way to find.
    fn run_editor(&self, draft: &Path) -> Result<String> {
        let hint = "set one with `git config --global core.editor`";
        let editor = self.repo()?.git(&["var", "GIT_EDITOR"]);
        let editor = editor.map_err(|_| Error::new("git knows no editor").hint(hint))?;
        let mut git = Command::new("git");
        git.args(["-c", &format!("alias.plan-to-git-edit=!{editor}"), "plan-to-git-edit"]);
        if !git.arg(draft).current_dir(&self.env.cwd).status().cause("cannot start git")?.success()
        {
            return Err(Error::new("the editor failed, so nothing is changed").hint(hint));
        }
        let bytes = fs::read(draft).cause(draft.display())?;
        text_of(&bytes).map_err(|error| error.within("the edited text"))
    }

    fn split(&self, edited: &str, has_question: bool) -> Result<EditedTexts> {
        let redact = |text: &str| match tidy(text) {
            text if text.is_empty() => {
                Err(Error::new("the edited text is empty, so nothing is changed")
                    .hint("`plan-to-git drop ID` forgets an item"))
            }
            text => self.redaction().redact(&text),
        };
        if !has_question {
            return Ok((None, redact(edited)?));
        }
        let Some((question, answer)) = edited.split_once(DIVIDER) else {
            let hint = "keep the line `---` between the question and the answer";
            return Err(
                Error::new("the edited decision has no answer, so nothing is changed").hint(hint)
            );
        };
        Ok((Some(redact(question)?), redact(answer)?))
    }
}

fn editable<'a>(ledger: &'a Ledger, prefix: &str) -> Result<&'a Item> {
    let (_, item) = ledger.find(prefix)?;
    if item.text().is_some() {
        return Ok(item);
    }
    let id = short_id(item.id());
    let error = Error::new(format!("the text of {id} was removed"));
    Err(error.hint(format!("`plan-to-git retract {id}` deletes its comments")))
}

fn stays_held(error: Error, item: &Item) -> Error {
    let id = short_id(item.id());
    let held =
        format!("{id} is held until you edit it again, or run `plan-to-git hold --off {id}`");
    let hints: Vec<_> = error.hint.iter().cloned().chain([held]).collect();
    error.hint(hints.join("; "))
}
