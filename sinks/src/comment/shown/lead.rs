//! Reads the line by which an entry refers to an earlier version of its plan.

use crate::comment::wording::{
    CARRYING_OUT, CHANGES_SINCE, REPLACES, RETURNS_TO, REVISION, STAYS_AS_IN,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Lead {
    pub relation: Relation,
    pub revision: usize,
    pub url: Option<String>,
    /// The rest of the line, which may quote the plan's title.
    pub rest: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// A diff follows the line.
    Changes,
    Replaces,
    Returns,
    /// The entry has decisions alone.
    Keeps,
}

impl Lead {
    pub fn parse(line: &str) -> Option<Self> {
        let starts = [
            (CHANGES_SINCE, Relation::Changes),
            (REPLACES, Relation::Replaces),
            (RETURNS_TO, Relation::Returns),
            (STAYS_AS_IN, Relation::Keeps),
            (CARRYING_OUT, Relation::Keeps),
        ];
        let (version, relation) = starts
            .into_iter()
            .find_map(|(start, relation)| Some((line.strip_prefix(start)?, relation)))?;
        let number = version.trim_start_matches('[').strip_prefix(REVISION)?;
        let after = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let revision = number[..number.len() - after.len()].parse().ok()?;
        let (url, rest) = match after.strip_prefix("](").and_then(|link| link.split_once(')')) {
            Some((url, rest)) => (Some(url.to_owned()), rest),
            None => (None, after),
        };
        // A plan's own sentence may start with the same words, but it goes on.
        let is_ours = rest == "." || rest.ends_with(':') || rest.ends_with("”.");
        is_ours.then(|| Self { relation, revision, url, rest: rest.to_owned() })
    }

    /// The title of the plan, where the line quotes it.
    pub fn title(&self) -> Option<&str> {
        Some(self.rest.split_once('“')?.1.rsplit_once('”')?.0)
    }
}
