//! Tells our own blocks of a comment from those of a plan.
//!
//! A plan's HTML is escaped and its headings are nested, so it can imitate no title, byline or fold.

use std::ops::Range;

use plan_to_git_engine::PostedDecision;
use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::Lead;
use crate::comment::wording::{ANSWER, COMMITTED_AS, MORE_WORK_ON, QUESTION};
use crate::markdown::top_blocks;

/// A block that lies in no other.
pub struct Block<'a> {
    pub kind: BlockKind<'a>,
    pub text: &'a str,
    pub range: Range<usize>,
}

#[derive(PartialEq)]
pub enum BlockKind<'a> {
    Title(&'a str),
    Byline(&'a str),
    Lead(Lead),
    Decision(PostedDecision),
    /// The line that names a plan's files, or that opens the list of them.
    Files,
    LinkToPlan {
        url: &'a str,
        title: &'a str,
    },
    /// The start of a fold, with its label.
    Fold(&'a str),
    FoldEnd,
    /// A hidden line, or our remark on the work.
    Remark,
    Heading,
    Rule,
    Text,
}

impl<'a> Block<'a> {
    pub fn all_in(markdown: &'a str) -> Vec<Self> {
        let block = |(event, range): (Event, Range<usize>)| {
            let text = &markdown[range.clone()];
            Self { kind: kind(&event, text).unwrap_or(BlockKind::Text), text, range }
        };
        top_blocks(markdown).into_iter().map(block).collect()
    }
}

fn kind<'a>(event: &Event, text: &'a str) -> Option<BlockKind<'a>> {
    match event {
        Event::Rule => Some(BlockKind::Rule),
        Event::Start(Tag::Heading { level: HeadingLevel::H3, .. }) => {
            Some(BlockKind::Title(text.trim().trim_start_matches("###").trim()))
        }
        Event::Start(Tag::Heading { .. }) => Some(BlockKind::Heading),
        Event::Start(Tag::BlockQuote(_)) => decision(text).map(BlockKind::Decision),
        Event::Start(Tag::HtmlBlock) => html(text),
        // A line that somebody has added next to one of ours shares its paragraph.
        Event::Start(Tag::Paragraph) => text.lines().find_map(our_line),
        _ => None,
    }
}

fn html(text: &str) -> Option<BlockKind<'_>> {
    if let Some((_, label)) = text.split_once("<summary>") {
        return Some(BlockKind::Fold(label));
    }
    if text.starts_with("</details>") {
        return Some(BlockKind::FoldEnd);
    }
    text.starts_with("<!--").then_some(BlockKind::Remark)
}

fn our_line(line: &str) -> Option<BlockKind<'_>> {
    if let Some(facts) = line.strip_prefix("<sub>") {
        return Some(BlockKind::Byline(facts.trim_end().trim_end_matches("</sub>")));
    }
    if line.starts_with("<em>") {
        return Some(BlockKind::Remark);
    }
    if let Some(rest) = line.strip_prefix(MORE_WORK_ON) {
        let (url, title) = rest.strip_prefix('(')?.split_once(')')?;
        return Some(BlockKind::LinkToPlan { url, title: title.trim_start_matches(':').trim() });
    }
    if let Some(rest) = line.strip_prefix(COMMITTED_AS) {
        return (rest == ":" || rest.contains('`')).then_some(BlockKind::Files);
    }
    Lead::parse(line).map(BlockKind::Lead)
}

fn decision(quote: &str) -> Option<PostedDecision> {
    let lines = quote.lines().filter_map(|line| line.strip_prefix('>'));
    let lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let text = lines.join("\n");
    // A cut between two parts can leave a question or an answer alone.
    let (question, answer) = match text.strip_prefix(QUESTION) {
        Some(rest) => rest.split_once(&format!("\n\n{ANSWER}")).unwrap_or((rest, "")),
        None => ("", text.strip_prefix(ANSWER)?),
    };
    Some(PostedDecision { question: question.trim().into(), answer: answer.trim().into() })
}
