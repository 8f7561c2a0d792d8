//! `edit`: lets the user rewrite an item in git's choice of editor.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::add::text_of;
use crate::host::deliver::Report;
use crate::host::steps::tidy;
use crate::ledger::{Hold, short_id};
use crate::{Cause, Engine, Error, Redacted, Result, file};

/// Stands between a decision's question and its answer.
const DIVIDER: &str = "\n---\n";

impl Engine {
    /// Returns what was deleted and posted anew, or `None` if the user changed nothing.
    pub fn edit(&self, prefix: &str) -> Result<Option<Vec<Report>>> {
        self.config.blocker().map_or(Ok(()), Err)?;
        let store = self.store()?;
        let ledger = store.read_whole()?;
        let (_, item) = ledger.find(prefix)?;
        let id = short_id(item.id());
        let texts: Vec<&str> = item.texts().map(|text| &**text).collect();
        if texts.is_empty() {
            let error = Error::new(format!("the text of {id} was removed"));
            return Err(error.hint(format!("`plan-to-git retract {id}` deletes its comments")));
        }
        let old = texts.join(DIVIDER);
        let draft = self.repo()?.side_dir().join(format!("edit-{id}.md"));
        file::replace(&draft, format!("{old}\n").as_bytes())?;

        // A delivery must not take the original while the editor is open.
        let ids = [item.id().to_owned()];
        let was_free = store.update_whole(|ledger| Ok(ledger.hold_for_edit(&ids[0])))?;
        let edited =
            self.run_editor(&draft).and_then(|new| self.split(&new, item.question().is_some()));
        let has_changed = |(question, text): &(Option<Redacted>, Redacted)| {
            question.as_ref() != item.question() || Some(text) != item.text()
        };
        let change = edited.as_ref().ok().filter(|it| has_changed(it)).cloned();
        let is_changed = change.is_some();
        store.update_whole(|ledger| {
            if was_free {
                ledger.lift_holds(|id| id == ids[0], Hold::User);
            }
            if let Some((question, text)) = change {
                ledger.edit(&ids[0], question, text);
            }
            Ok(())
        })?;
        fs::remove_file(&draft).cause(draft.display())?;
        edited?;
        if !is_changed {
            return Ok(None);
        }
        store.discard_traces()?;
        self.repair().map(Some)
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

    /// The redacted question, if the item has one, and text.
    fn split(&self, edited: &str, has_question: bool) -> Result<(Option<Redacted>, Redacted)> {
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
