//! Makes a redactor's errors say which redactor it was.

use crate::{Error, Redactor, Result, Role, Span};

/// A redactor of the pipeline. One that could not be built fails on every text.
pub(crate) struct NamedRedactor {
    pub name: String,
    pub redactor: Result<Box<dyn Redactor>>,
}

impl NamedRedactor {
    fn run(&self, search: impl FnOnce(&dyn Redactor) -> Result<()>) -> Result<()> {
        let redactor = self.redactor.as_deref().map_err(Error::clone)?;
        search(redactor).map_err(Role::Redactor.blame(&self.name))
    }
}

impl Redactor for NamedRedactor {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.run(|redactor| redactor.find(text, spans))
    }

    fn find_quickly(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.run(|redactor| redactor.find_quickly(text, spans))
    }

    fn skips_when_quick(&self) -> bool {
        self.redactor.as_ref().is_ok_and(|redactor| redactor.skips_when_quick())
    }

    fn untrusted_rules(&self) -> Option<&dyn Redactor> {
        self.redactor.as_ref().ok()?.untrusted_rules()
    }

    fn allows(&self, hit: &str) -> bool {
        self.redactor.as_ref().is_ok_and(|redactor| redactor.allows(hit))
    }
}
