//! The role that finds what must not be stored or posted.

use std::ops::Range;

use crate::Result;

/// Points at the parts of a text that must not be stored or posted.
pub trait Redactor: Send + Sync {
    /// Called on every text before it is stored, and again before it is posted. All redactors
    /// see the same text; the engine merges their spans, which may overlap, and applies them.
    ///
    /// After an error, the spans pushed so far still apply to what is stored, but nothing is
    /// posted until the redactor works again.
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()>;

    /// Called in place of `find` while the agent waits. It may skip what is slow to look up,
    /// since `find` still sees the text before it is posted.
    fn find_quickly(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.find(text, spans)
    }

    /// Whether `find_quickly` may miss something that `find` would not.
    fn skips_when_quick(&self) -> bool {
        false
    }

    /// The rules that came from a repository's file without the user's approval, which `find`
    /// must leave out. They see a text only after every redactor has done its work.
    fn untrusted_rules(&self) -> Option<&dyn Redactor> {
        None
    }

    /// Whether the user has declared this hit, of any redactor, a false alarm.
    fn allows(&self, _hit: &str) -> bool {
        false
    }
}

/// A part of a text to take out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// In bytes.
    pub range: Range<usize>,
    /// The name in `[REDACTED:rule]`.
    pub rule: String,
    /// Harmless text to put there instead of `[REDACTED:rule]`.
    pub replacement: Option<String>,
}

impl Span {
    /// A part that becomes `[REDACTED:rule]`.
    pub fn new(range: Range<usize>, rule: impl Into<String>) -> Self {
        Self { range, rule: rule.into(), replacement: None }
    }
}
