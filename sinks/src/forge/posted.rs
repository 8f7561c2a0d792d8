//! What our comments on one pull request hold, by their markers.

use std::time::{Duration, Instant};

use plan_to_git_engine::{Decision, Entry, Receipt};

use super::{Comment, CommentLink};
use crate::comment::wording::{BETWEEN_FACTS, LAST_PART, PART};
use crate::comment::{self, Marker};

/// How long a forge's list may lag behind a comment that we have just posted.
const LAG: Duration = Duration::from_secs(15);

/// Our comments on one pull request, oldest first: those last listed, and those posted since.
#[derive(Default)]
pub struct OwnComments {
    comments: Vec<MarkedComment>,
}

pub struct MarkedComment {
    pub link: CommentLink,
    body: String,
    markers: Vec<Marker>,
    /// Its number among the parts of an entry, from 1. An unsplit comment is its own first part.
    part: usize,
    /// When we posted it. `None` once the forge's list has shown it.
    posted_at: Option<Instant>,
}

impl MarkedComment {
    fn new(comment: Comment, posted_at: Option<Instant>) -> Self {
        let markers = Marker::all_in(&comment.body);
        let progress = markers.first().and_then(|marker| marker.progress);
        let part = progress.map(|it| it.parts).or_else(|| last_part_number(&comment.body));
        Self { link: comment.link, body: comment.body, markers, part: part.unwrap_or(1), posted_at }
    }

    /// A receipt with the key of every entry that the comment holds, in full or in part.
    pub fn receipt(&self) -> Receipt {
        receipt(&self.link, self.markers.iter().map(|marker| marker.key.clone()).collect())
    }

    fn holds(&self, key: &str) -> bool {
        self.markers.iter().any(|marker| marker.key == key)
    }

    fn ends(&self, key: &str) -> bool {
        self.markers.iter().any(|marker| marker.key == key && marker.progress.is_none())
    }
}

impl OwnComments {
    /// Takes a fresh list in place of the last one.
    pub fn refresh(&mut self, listed: Vec<Comment>) {
        let listed = listed.into_iter().map(|comment| MarkedComment::new(comment, None));
        let listed: Vec<_> = listed.filter(|comment| !comment.markers.is_empty()).collect();
        self.comments.retain(|comment| {
            comment.posted_at.is_some_and(|at| at.elapsed() < LAG)
                && listed.iter().all(|other| other.link.id != comment.link.id)
        });
        self.comments.splice(..0, listed);
    }

    pub fn add(&mut self, comment: Comment) {
        self.comments.push(MarkedComment::new(comment, Some(Instant::now())));
    }

    pub fn forget(&mut self, id: u64) {
        self.comments.retain(|comment| comment.link.id != id);
    }

    /// The comments that hold any part of these entries.
    pub fn holding<'a>(&'a self, keys: &'a [String]) -> impl Iterator<Item = &'a MarkedComment> {
        self.comments.iter().filter(|comment| keys.iter().any(|key| comment.holds(key)))
    }

    /// A receipt for each comment of the entries that are there in full.
    pub fn receipts(&self, keys: &[String]) -> Vec<Receipt> {
        let mut keys_of = vec![Vec::new(); self.comments.len()];
        for key in keys {
            for index in self.parts_of(key).unwrap_or_default() {
                if !keys_of[index].contains(key) {
                    keys_of[index].push(key.clone());
                }
            }
        }
        let found = self.comments.iter().zip(keys_of).filter(|(_, keys)| !keys.is_empty());
        found.map(|(comment, keys)| receipt(&comment.link, keys)).collect()
    }

    pub fn was_cut(&self, keys: &[String], text: &str) -> bool {
        comment::was_cut(self.comments.iter().map(|comment| comment.body.as_str()), keys, text)
    }

    pub fn was_decision_cut(&self, keys: &[String], decision: &Decision) -> bool {
        let bodies = self.comments.iter().map(|comment| comment.body.as_str());
        comment::was_decision_cut(bodies, keys, decision)
    }

    pub fn is_complete(&self, key: &str) -> bool {
        self.parts_of(key).is_some()
    }

    /// The markers of each entry's parts up to the first that is missing, where posting goes on.
    pub fn unbroken_parts(&self, entries: &[Entry]) -> Vec<&Marker> {
        let markers = || self.comments.iter().flat_map(|comment| &comment.markers);
        let part = |entry: &Entry, number: usize| {
            let is_part = |marker: &Marker| marker.progress.is_some_and(|it| it.parts == number);
            markers().rfind(|marker| marker.is_of(entry) && is_part(marker))
        };
        entries.iter().flat_map(|entry| (1..).map_while(move |n| part(entry, n))).collect()
    }

    /// The places in `comments` of all of an entry's parts, or `None` if one is missing.
    fn parts_of(&self, key: &str) -> Option<Vec<usize>> {
        let mut ends = (0..self.comments.len()).filter(|&at| self.comments[at].ends(key));
        ends.find_map(|end| {
            let earlier = (1..self.comments[end].part).map(|number| self.part(key, number));
            earlier.chain([Some(end)]).collect()
        })
    }

    /// The place of one of an entry's parts. New redaction rules change an entry's key between two
    /// parts, so the part of an unfinished entry with another key may stand in.
    fn part(&self, key: &str, number: usize) -> Option<usize> {
        let position = |fits: &dyn Fn(&str) -> bool| {
            self.comments.iter().position(|comment| {
                let is_part = |marker: &Marker| marker.progress.is_some() && fits(&marker.key);
                comment.part == number && comment.markers.iter().any(is_part)
            })
        };
        let is_unfinished = |key: &str| !self.comments.iter().any(|comment| comment.ends(key));
        position(&|other| other == key).or_else(|| position(&is_unfinished))
    }
}

pub fn receipt(link: &CommentLink, keys: Vec<String>) -> Receipt {
    Receipt { id: Some(link.id.to_string()), url: Some(link.url.clone()), keys: Some(keys) }
}

/// The marker of a last part does not give its number, but the line under the title does.
fn last_part_number(body: &str) -> Option<usize> {
    let line = body.lines().find(|line| line.starts_with("<sub>"))?;
    let fact = line.strip_suffix("</sub>")?.rsplit_once(BETWEEN_FACTS)?.1;
    fact.strip_prefix(PART)?.strip_suffix(LAST_PART)?.parse().ok()
}
