//! `add`: takes a plan from a file.

use std::path::Path;

use jiff::Timestamp;

use super::with_plans;
use crate::config::Delivery;
use crate::hash::hash;
use crate::host::deliver::{DeliveryRequest, Report, Trigger};
use crate::host::steps::{StepMaker, tidy};
use crate::host::view::Listed;
use crate::ledger::{MAX_PLAN_MIB, Proposal, SessionSteps, Sign, Step, StepKind};
use crate::{Engine, Error, Result, file, routing};

/// UTF-16 takes two bytes for each of the largest plan's.
pub const MAX_FILE_MIB: usize = 2 * MAX_PLAN_MIB;
const AGENT: &str = "From a file";

pub struct Added {
    /// `None` if the text is known from a plan in the archive.
    pub item: Option<Listed>,
    /// False if the text was stored already.
    pub is_new: bool,
    pub is_revision: bool,
    pub is_dropped: bool,
    pub reports: Vec<Report>,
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
            self.config.blocker().map_or(Ok(()), Err)?;
        }
        let store = self.store()?;
        let steps = self.steps_of_file(text, path)?;
        let (version, is_new) = store.update(|ledger| {
            let known = ledger.items().count();
            match path {
                Some(_) => ledger.record_document(&steps),
                None => ledger.record(&steps),
            }
            let version = ledger.proposed_by(&steps.session).map(|version| version.id().to_owned());
            Ok((version, ledger.items().count() > known))
        })?;
        let ids = Vec::from_iter(version);
        let mut reports = Vec::new();
        if self.delivery() != Delivery::Manual && self.config.blocker().is_none() {
            reports =
                self.route_and_deliver(&DeliveryRequest::new(Trigger::Hook, Some(ids.clone())))?;
        }
        let ledger = store.read()?;
        let stored = ids.first().and_then(|id| ledger.item(id));
        Ok(Added {
            item: self.list_named(&with_plans(&ledger, &ids))?.pop(),
            is_new,
            is_revision: stored.is_some_and(|(plan, _)| plan.versions().count() > 1),
            is_dropped: stored.is_some_and(|(_, version)| version.is_dropped()),
            reports,
        })
    }

    fn steps_of_file(&self, text: &str, path: Option<&Path>) -> Result<SessionSteps> {
        let input = StepMaker::new(self).input(text);
        let input = input.ok_or_else(empty)?;
        let now = Timestamp::now();
        let proposal = Proposal { input, sign: Sign::Marked, is_report: false, happened_at: None };
        let location = routing::here(self.repo()?, now);
        let path = path.map(|path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        let name =
            path.map_or("stdin".to_owned(), |path| hash([path.as_os_str().as_encoded_bytes()]));
        Ok(SessionSteps {
            agent: AGENT.to_owned(),
            session: format!("{AGENT}/{name}"),
            former_branch_names: Vec::new(),
            steps: vec![Step {
                kind: StepKind::Plan(proposal),
                plan_mode: false,
                at: now,
                location,
            }],
        })
    }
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
