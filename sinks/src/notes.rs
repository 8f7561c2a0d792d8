//! Writes a plan as a git note on the commit that brought its work, and reads such notes back.
//!
//! A note holds one section for each entry. A section is the comment that a pull request would get,
//! with a closing line, so that whatever else the note says stays apart from it.

mod history;

use std::ops::Range;

use plan_to_git_engine::{
    Context, Failure, NoSettings, PlansBehind, Plugin, PostedPlan, Receipt, Result, Retraction,
    Sink, Update, register,
};

use crate::comment::{self, Composer, Dialect, Marker};
use crate::forge::Git;

const NOTES: &str = "refs/notes/plans";
/// Where a remote's notes are fetched to, such as `refs/notes/origin/plans`.
const FETCHED_NOTES: &str = "refs/notes/*/plans";

struct Notes {
    git: Git,
}

register!(sink Notes);

impl Plugin for Notes {
    const NAME: &str = "notes";
    const SUMMARY: &str = "Writes a plan that needed no pull request as a git note on its commit";
    const STAYS_LOCAL: bool = true;

    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { git: Git::new(context) })
    }
}

impl Sink for Notes {
    fn takes_commits(&self) -> bool {
        true
    }

    fn find(&self, commit: &str, keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        let ours = sections(&self.note(commit)?).into_iter().filter(|it| it.has_any(keys));
        Ok(ours.map(|section| receipt(&section.markers)).collect())
    }

    fn send(&self, Update { target, entries }: &Update) -> Result<Receipt, Failure> {
        // A note has no limit, so no entry is split.
        let dialect = Dialect { max_chars: u32::MAX as usize / 4, ..Dialect::default() };
        let first = entries.get(..1).unwrap_or_default();
        let Some(comment) = Composer::default().next(first, &[], &dialect) else {
            return Ok(Receipt::default());
        };
        let section = format!("{}\n{}", comment.body, closing_line(&comment.markers));
        self.write(&["append"], target, &section)?;
        Ok(receipt(&comment.markers))
    }

    fn retract(
        &self,
        Retraction { target, keys, .. }: &Retraction,
    ) -> Result<Vec<Receipt>, Failure> {
        let mut note = self.note(target)?;
        let mut ours = sections(&note);
        ours.retain(|section| section.has_any(keys));
        for section in ours.iter().rev() {
            note.replace_range(section.range.clone(), "");
        }
        if !ours.is_empty() {
            match note.trim_matches('\n') {
                "" => drop(self.git.run(&["notes", "--ref", NOTES, "remove", target])?),
                rest => self.write(&["add", "--force"], target, &format!("{rest}\n"))?,
            }
        }
        history::forget(&self.git, keys)?;
        Ok(ours.iter().map(|section| receipt(&section.markers)).collect())
    }

    fn why(&self, commits: &[String], found: &mut Vec<PlansBehind>) -> Result<(), Failure> {
        for (commit, note) in self.notes(&self.readable_refs()?, commits)? {
            let sections = sections(&note);
            let plans = comment::read(sections.iter().map(|it| ("", &note[it.range.clone()])));
            let plans = plans.into_iter().map(|plan| PostedPlan { url: None, ..plan }).collect();
            found.push(PlansBehind { commits: vec![commit], pull_request: None, plans });
        }
        Ok(())
    }
}

impl Notes {
    /// Our notes, and each remote's that is not merged into ours. A merged one may still have a
    /// plan that was retracted here.
    fn readable_refs(&self) -> Result<Vec<String>> {
        let list = |options: &[&str]| {
            let names =
                self.git.run(&[&["for-each-ref", "--format=%(refname)"], options].concat())?;
            Ok(Vec::from_iter(names.lines().map(str::to_owned)))
        };
        let mut refs = list(&[NOTES, FETCHED_NOTES])?;
        if refs.len() > 1 && refs.iter().any(|name| name == NOTES) {
            refs = list(&["--no-merged", NOTES, FETCHED_NOTES])?;
            refs.push(NOTES.to_owned());
        }
        Ok(refs)
    }

    /// Each commit that has a note under these refs, with their texts.
    fn notes(&self, refs: &[String], commits: &[String]) -> Result<Vec<(String, String)>> {
        if refs.is_empty() || commits.is_empty() {
            return Ok(Vec::new());
        }
        let refs: Vec<_> = refs.iter().map(|name| format!("--notes={name}")).collect();
        let mut args = vec!["log", "-z", "--no-walk", "--no-show-signature", "--format=%H %N"];
        args.extend(["--encoding=UTF-8", "--ignore-missing", "--stdin"]);
        args.extend(refs.iter().map(String::as_str));
        let shown = self.git.feed(&args, &commits.join("\n"))?;
        let notes = shown.split('\0').filter_map(|record| record.split_once(' '));
        let notes = notes
            .filter(|(commit, note)| !note.is_empty() && commits.iter().any(|it| it == commit));
        Ok(notes.map(|(commit, note)| (commit.to_owned(), note.to_owned())).collect())
    }

    fn note(&self, commit: &str) -> Result<String> {
        let mut notes = self.notes(&[NOTES.to_owned()], &[commit.to_owned()])?;
        Ok(notes.pop().map(|(_, note)| note).unwrap_or_default())
    }

    /// The text goes in as an object, since git would tidy the white space of a message.
    fn write(&self, action: &[&str], commit: &str, text: &str) -> Result<()> {
        let blob = self.git.feed(&["hash-object", "-w", "--stdin"], text)?;
        let args = [&["notes", "--ref", NOTES], action, &["-C", blob.trim(), "--", commit]];
        self.git.run(&args.concat()).map(drop)
    }
}

/// One entry's part of a note.
struct Section {
    range: Range<usize>,
    markers: Vec<Marker>,
}

impl Section {
    fn has_any(&self, keys: &[String]) -> bool {
        self.markers.iter().any(|marker| keys.contains(&marker.key))
    }
}

fn receipt(markers: &[Marker]) -> Receipt {
    let keys: Vec<_> = markers.iter().map(|marker| marker.key.clone()).collect();
    Receipt { id: keys.first().cloned(), url: None, keys: Some(keys) }
}

/// The line has the entry's key, which no plan can quote, since the key is a hash of the plan.
fn closing_line(markers: &[Marker]) -> String {
    let key = markers.first().map_or("", |marker| &marker.key);
    format!("<!-- end of plan {key} -->\n")
}

fn sections(note: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut from = 0;
    while let Some((start, markers)) = next_section(note, from) {
        let closing = closing_line(&markers);
        from = match note[start..].find(&closing) {
            Some(at) => start + at + closing.len(),
            // Somebody has edited the closing line away.
            None => next_section(note, start + 1).map_or(note.len(), |(next, _)| next),
        };
        sections.push(Section { range: start..from, markers });
    }
    sections
}

/// The start and the markers of the first section at or after an offset.
fn next_section(note: &str, from: usize) -> Option<(usize, Vec<Marker>)> {
    let line_starts = [0].into_iter().chain(note.match_indices('\n').map(|(at, _)| at + 1));
    let mut found =
        line_starts.filter(|&at| at >= from).map(|at| (at, Marker::all_in(&note[at..])));
    found.find(|(_, markers)| !markers.is_empty())
}
