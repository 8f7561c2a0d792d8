//! `add`: takes a plan from a file.

use std::path::Path;

use super::with_plans;
use crate::config::Delivery;
use crate::hash::hash;
use crate::host::deliver::{Asker, DeliveryReport, DeliveryRequest, Selection};
use crate::host::plan_files::may_be_text_of;
use crate::host::steps::{StepMaker, tidy};
use crate::host::view::ListedItem;
use crate::ledger::{
    Document, Ledger, MAX_PLAN_MIB, Plan, Proposal, SessionSteps, Signal, Step, StepKind,
};
use crate::reading::plan_files::with_title;
use crate::{Engine, Error, Result, file};

/// UTF-16 takes two bytes for each of the largest plan's.
pub const MAX_FILE_MIB: usize = 2 * MAX_PLAN_MIB;
const AGENT: &str = "From a file";

pub struct Added {
    /// `None` if the text is known from a plan in the archive.
    pub item: Option<ListedItem>,
    /// False if the text was stored already.
    pub is_new: bool,
    pub is_revision: bool,
    pub is_dropped: bool,
    pub reports: Vec<DeliveryReport>,
}

impl Engine {
    /// A file's content as the text of a plan.
    pub fn plan_text(bytes: &[u8]) -> Result<String> {
        let text = text_of(bytes)?;
        if tidy(&text).is_empty() {
            return Err(empty());
        }
        Ok(text)
    }

    /// Stores a text as a marked plan, and delivers it as a hook would. Another text
    /// from the same `path` is a revision.
    pub fn add(&self, text: &str, path: Option<&Path>) -> Result<Added> {
        if self.config.disabled_by.is_some() {
            self.config.ensure_posting_allowed()?;
        }
        let store = self.store()?;
        let steps = self.steps_of_file(text, path, &store.read()?)?;
        let (version, is_new) = store.update(|ledger| {
            let known = ledger.items().count();
            ledger.record(&steps);
            let version = ledger.proposed_by(&steps.session).map(|version| version.id().to_owned());
            Ok((version, ledger.items().count() > known))
        })?;
        let ids = Vec::from_iter(version);
        let mut reports = Vec::new();
        if self.delivery() != Delivery::Manual && self.config.blocker().is_none() {
            reports = self.route_and_deliver(&DeliveryRequest::new(
                Asker::Hook,
                Selection::PlansOf(ids.iter().cloned().collect()),
            ))?;
        }
        let ledger = store.read()?;
        let stored = ids.first().and_then(|id| ledger.item(id));
        Ok(Added {
            item: self.list_named(&with_plans(&ledger, &ids)).pop(),
            is_new,
            is_revision: stored.is_some_and(|(plan, _)| plan.versions().count() > 1),
            is_dropped: stored.is_some_and(|(_, version)| version.is_dropped()),
            reports,
        })
    }

    fn steps_of_file(
        &self,
        text: &str,
        path: Option<&Path>,
        ledger: &Ledger,
    ) -> Result<SessionSteps> {
        let path = path.map(|path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        let in_repository = path.as_ref().and_then(|path| self.repo.as_ref()?.relative(path));
        let titled = match &path {
            Some(path) => {
                with_title(&tidy(text), &in_repository.clone().unwrap_or_else(|| name_of(path)))
            }
            None => text.to_owned(),
        };
        let mut input = StepMaker::new(self).input(&titled).ok_or_else(empty)?;
        // The same text adds nothing, from whichever file it comes.
        input.hash = hash([tidy(text)]);
        let is_written_by_agent = |plan: &&Plan| {
            plan.is_plan_file()
                && in_repository.as_ref().is_some_and(|path| plan.files().contains(path))
                && (plan.files().len() > 1 || may_be_text_of(plan, &titled))
        };
        let written = ledger.plans().iter().rfind(is_written_by_agent).and_then(Plan::latest);
        let revises = written.map(|version| version.id().to_owned());
        let document = path.is_some().then_some(Document::Added(in_repository));
        let name =
            path.map_or("stdin".to_owned(), |path| hash([path.as_os_str().as_encoded_bytes()]));
        let location = self.here()?;
        let step = Step {
            kind: StepKind::Plan(Proposal {
                document,
                revises,
                ..Proposal::new(input, Signal::Marked)
            }),
            plan_mode: false,
            at: location.since,
            happened_at: None,
            location,
        };
        Ok(SessionSteps {
            agent: AGENT.to_owned(),
            session: format!("{AGENT}/{name}"),
            steps: vec![step],
            ..SessionSteps::default()
        })
    }
}

/// The folders of a file outside the repository are nobody else's business.
fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn empty() -> Error {
    Error::new("it is empty").hint("write the plan in Markdown first")
}

/// A file that a person has saved, as text with plain line ends.
pub(super) fn text_of(bytes: &[u8]) -> Result<String> {
    let text = file::decode(bytes);
    let is_lossy = text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(bytes).is_err();
    if is_lossy || text.contains('\0') {
        return Err(Error::new("it is binary, or not UTF-8 text")
            .hint("save the plan as Markdown in UTF-8"));
    }
    if text.len() > MAX_PLAN_MIB << 20 {
        let error = Error::new(format!("it is larger than the limit of {MAX_PLAN_MIB} MiB"));
        return Err(error.hint("leave out logs and data, or split the plan"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
