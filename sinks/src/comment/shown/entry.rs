//! One entry, as a comment shows it.

use plan_to_git_engine::PostedDecision;
use pulldown_cmark::{Event, Parser};

use super::block::{Block, BlockKind};
use super::{Lead, Relation};
use crate::comment::Marker;
use crate::comment::wording::{
    BETWEEN_FACTS, CONTINUED, DECISIONS, DURING_WORK, FRONT_MATTER, LAST_PART, MORE_DECISIONS,
    PART, PLANNED_AT, REVISION, UNCHANGED, UNPLANNED,
};
use crate::markdown::{BREAK, Piece, unescape, unescape_line};

/// Its Markdown is still escaped.
#[derive(Debug, Default)]
pub struct ShownEntry {
    /// The keys of the markers that may be its own.
    pub keys: Vec<String>,
    /// An edit has left it open which of its comment's markers is its own.
    pub is_unpaired: bool,
    /// The address of its first comment.
    pub url: String,
    pub title: String,
    pub byline: Byline,
    pub lead: Option<Lead>,
    /// As a code block, or empty.
    pub diff: String,
    pub decisions: Vec<PostedDecision>,
    /// As a code block, or empty.
    pub front_matter: String,
    /// The plan's text, cut where a fold or a part begins or ends.
    pub plan: Vec<Piece>,
    pub files: Vec<String>,
    /// The address of the plan on another pull request.
    pub link: Option<String>,
    /// One of its parts is missing.
    pub is_incomplete: bool,
}

#[derive(Debug, Default)]
pub struct Byline {
    pub agent: Option<String>,
    pub commit: Option<String>,
    pub revision: Option<usize>,
    pub part: Option<usize>,
}

impl ShownEntry {
    /// Reads the `blocks` of one entry, or one part of it, which lie in the comment's `text`.
    pub fn new(url: &str, markers: &[Marker], text: &str, mut blocks: &[Block]) -> Self {
        let keys = markers.iter().map(|marker| marker.key.clone()).collect();
        let mut entry =
            Self { keys, is_unpaired: markers.len() > 1, url: url.to_owned(), ..Self::default() };
        let mut piece_end = None;
        let mut is_in_sections = false;
        while let Some(block) = blocks.first() {
            if let Some(count) = entry.take_ours(blocks, &mut is_in_sections) {
                blocks = &blocks[count..];
                piece_end = None;
                continue;
            }
            blocks = &blocks[1..];
            match (entry.plan.last_mut(), piece_end) {
                (Some(piece), Some(end)) => {
                    piece.text += text.get(end..block.range.end).unwrap_or_default()
                }
                _ => entry.plan.push(Piece { text: block.text.to_owned(), ends_mid_line: false }),
            }
            piece_end = Some(block.range.end);
        }
        if let Some(progress) = markers.first().and_then(|marker| marker.progress) {
            entry.byline.part = Some(progress.parts);
            entry.is_incomplete = true;
            if let Some(last) = entry.plan.last_mut() {
                last.ends_mid_line = progress.plan.is_mid_line();
            }
        }
        entry
    }

    /// Takes in the first blocks if they are ours, and gives their number. Once the plan's
    /// sections have begun, a line or a quote that looks like ours is the plan's.
    fn take_ours(&mut self, blocks: &[Block], is_in_sections: &mut bool) -> Option<usize> {
        let (block, rest) = blocks.split_first()?;
        let next = rest.first();
        match &block.kind {
            BlockKind::Remark | BlockKind::FoldEnd => {}
            BlockKind::Title(title) if self.title.is_empty() => self.title = (*title).to_owned(),
            BlockKind::Byline(facts) if self.byline.agent.is_none() => self.byline = byline(facts),
            BlockKind::Fold(label) => return Some(1 + self.take_fold(label, rest)),
            BlockKind::Heading => {
                let is_ours = block.text.ends_with(DURING_WORK) && next.is_some_and(has_decisions);
                *is_in_sections = !is_ours;
                return is_ours.then_some(1);
            }
            _ if *is_in_sections => return None,
            BlockKind::Decision(decision) => self.decisions.push(decision.clone()),
            BlockKind::Lead(lead) if self.lead.is_none() => {
                self.lead = Some(lead.clone());
                let is_diff = |next: &&Block| next.text.trim_start_matches('`').starts_with("diff");
                if let Some(diff) = next.filter(is_diff)
                    && lead.relation == Relation::Changes
                {
                    self.diff = diff.text.to_owned();
                    return Some(2);
                }
            }
            BlockKind::Files => {
                let count = if block.text.ends_with(':') && next.is_some() { 2 } else { 1 };
                self.files = code_spans(blocks[count - 1].text);
                return Some(count);
            }
            BlockKind::LinkToPlan { url, title } => {
                self.link = Some(unescape(url));
                self.title = (*title).to_owned();
            }
            _ => return None,
        }
        Some(1)
    }

    /// Takes in a fold's content if that is ours, and gives the number of its blocks.
    fn take_fold(&mut self, label: &str, rest: &[Block]) -> usize {
        if label.starts_with(CONTINUED)
            && let Some(piece) = self.plan.last_mut()
        {
            piece.ends_mid_line = true;
        }
        let is_ours = [FRONT_MATTER, UNPLANNED, UNCHANGED].iter().any(|it| label.starts_with(it));
        if !is_ours {
            return 0;
        }
        let count = rest.iter().take_while(|block| block.kind != BlockKind::FoldEnd).count();
        if label.starts_with(FRONT_MATTER) {
            self.front_matter = rest[..count].iter().map(|it| format!("{}\n", it.text)).collect();
        }
        count
    }

    /// Whether it was posted with its plan's text, and not with a link or with decisions alone.
    pub fn had_plan_text(&self) -> bool {
        let relation = self.lead.as_ref().map(|lead| lead.relation);
        let is_titled_decisions = [DECISIONS, DURING_WORK].contains(&self.title.as_str());
        !(self.link.is_some()
            || !self.files.is_empty()
            || matches!(relation, Some(Relation::Returns | Relation::Keeps))
            || is_titled_decisions && self.plan.is_empty())
    }

    /// The entry with its next part.
    pub fn followed_by(mut self, mut part: Self) -> Self {
        if let Some(last) = self.decisions.last_mut()
            && part.decisions.first().is_some_and(|first| first.question.is_empty())
        {
            last.answer = part.decisions.remove(0).answer;
        }
        self.keys.extend(part.keys);
        self.decisions.extend(part.decisions);
        self.front_matter += &part.front_matter;
        self.plan.extend(part.plan);
        self.is_incomplete = part.is_incomplete;
        self
    }
}

fn has_decisions(block: &Block) -> bool {
    match block.kind {
        BlockKind::Fold(label) => label.starts_with(MORE_DECISIONS),
        BlockKind::Decision(_) => true,
        _ => false,
    }
}

fn byline(facts: &str) -> Byline {
    let mut byline = Byline::default();
    for (index, fact) in facts.split(BETWEEN_FACTS).enumerate() {
        // Before 0.3 the commit stood alone.
        let commit = fact.trim_start_matches(PLANNED_AT);
        if commit.len() == 7 && commit.chars().all(|c| c.is_ascii_hexdigit()) {
            byline.commit = Some(commit.to_owned());
        } else if let Some(number) = fact.strip_prefix(REVISION) {
            byline.revision = number.parse().ok();
        } else if let Some(number) = fact.strip_prefix(PART) {
            byline.part = number.trim_end_matches(LAST_PART).parse().ok();
        } else if index == 0 && !fact.is_empty() && !fact.starts_with('`') {
            byline.agent = Some(unescape_line(fact));
        }
    }
    byline
}

fn code_spans(markdown: &str) -> Vec<String> {
    let spans = Parser::new(markdown).filter_map(|event| match event {
        Event::Code(code) => Some(code.replace(BREAK, "")),
        _ => None,
    });
    spans.collect()
}
