//! The words that announce a secret, and the names that are built from them.

mod meaning;
mod stems;

use std::ops::Range;
use std::sync::LazyLock;

use self::stems::Fit;
pub use self::stems::{Stem, stems};
use super::needles::Needles;
use super::text::{Words, ends_at_boundary, head, last_line, last_run, split_run, tail};

/// What a name announces. The later the kind, the plainer a value may look and still count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A user or a sign-in, which a password may follow.
    Login,
    /// Mostly something else, so only a random value counts: `session`, `signature`.
    Vague,
    /// As often an index as a credential.
    Key,
    /// Made by a machine: `token`, `api_key`.
    Token,
    Pin,
    /// Perhaps made up by a person, but as often the name of an entry in a vault.
    Secret,
    /// A key that signs or encrypts, which people often make up: `JWT_SECRET`.
    Signing,
    Password,
    /// May be several words.
    Phrase,
}

impl Kind {
    pub fn rule(self) -> &'static str {
        match self {
            Self::Login | Self::Pin | Self::Password | Self::Phrase => "password",
            Self::Vague | Self::Key | Self::Token | Self::Secret | Self::Signing => "secret",
        }
    }
}

/// After a secret's name, these say that the value is about the secret: `token_url`.
pub static ABOUT: Words = Words::new(
    "id ids uuid guid name names path file dir url uri endpoint env var header type kind ttl \
     length len size count limit expiry expires timeout prefix suffix field label ref arn version \
     format algorithm alg policy pattern regex hash sha digest checksum fingerprint thumbprint \
     address stdin hint alias",
);

/// The names in a short text, in order.
pub fn all_in(text: &str) -> Vec<Name<'_>> {
    static NEEDLES: LazyLock<Needles<Stem>> = LazyLock::new(|| Needles::new(stems()));
    let mut names = Vec::new();
    NEEDLES.find(text, |needle, stem| names.extend(Name::around(text, needle, stem)));
    names
}

/// What a variable or a column of this name holds, if that is a secret.
pub fn kind_of(name: &str) -> Option<Kind> {
    all_in(name).iter().filter_map(Name::kind).max().filter(|&kind| kind != Kind::Login)
}

/// Whether a cookie is being written, given the text so far.
pub fn is_in_a_cookie(before: &str) -> bool {
    let line = last_line(tail(before, 80));
    ["ookie", "OOKIE", " -b "].iter().any(|sign| line.contains(sign))
}

/// An identifier or a word with a stem in it, and the text on both sides.
pub struct Name<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    stem: Range<usize>,
    stem_kind: Kind,
    /// Whether the words around it are in a language whose grammar is not known.
    pub is_foreign: bool,
}

impl<'a> Name<'a> {
    pub fn around(text: &'a str, needle: Range<usize>, stem: Stem) -> Option<Self> {
        let (before, after) = (&text[..needle.start], &text[needle.end..]);
        let found = &text[needle.clone()];
        let ending = match stem.fit {
            Fit::Anywhere => split_run(head(after, 8), |c| ('а'..='я').contains(&c)).0,
            Fit::Inflected => {
                let ending = split_run(head(after, 8), char::is_lowercase).0;
                (ending.len() <= 3).then_some(ending)?
            }
            Fit::Word if !ends_at_boundary(before) && !case_rises(before, found) => return None,
            Fit::Word | Fit::Ending => {
                let (plural, rest) = after.split_at(usize::from(after.starts_with(['s', 'S'])));
                if !rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    plural
                } else {
                    case_rises(found, after).then_some("")?
                }
            }
        };
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let stem_end = needle.end + ending.len();
        let start = needle.start - last_run(tail(before, 48), |c| in_name(c) || c == '.').len();
        // In a script without spaces, the value may follow at once.
        let reach = if stem.fit == Fit::Anywhere { 0 } else { 48 };
        let end = stem_end + split_run(head(&text[stem_end..], reach), in_name).0.len();
        Some(Self {
            before: &text[..start],
            text: &text[start..end],
            after: &text[end..],
            stem: needle.start - start..stem_end - start,
            stem_kind: stem.kind,
            is_foreign: stem.fit == Fit::Inflected || !found.is_ascii(),
        })
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Whether it is written like an environment variable, or an SQL keyword.
    pub fn is_upper_case(&self) -> bool {
        self.text.is_ascii() && !self.text.contains(|c: char| c.is_ascii_lowercase())
    }
}

/// Whether a new word of a camel-case name starts between two texts.
fn case_rises(left: &str, right: &str) -> bool {
    match (left.as_bytes(), right.as_bytes()) {
        ([.., a], [b'A'..=b'Z', rest @ ..]) => {
            !a.is_ascii_uppercase() || rest.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    }
}
