//! Fits a document into a comment that it shares with others.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{GITHUB, mask, parse, replace};

/// The level below the comment's heading and the plan's title.
const TOP_LEVEL: usize = 4;

/// Gives each reference link its address. Definitions reach through a whole comment and no
/// further, so they would act on other plans and miss the plan's own later parts.
pub fn inline_links(text: &str) -> String {
    if !text.contains("]:") {
        return text.to_owned();
    }
    let parser = Parser::new_ext(text, GITHUB | Options::ENABLE_FOOTNOTES);
    let mut edits = Vec::new();
    for (event, range) in parser.into_offset_iter() {
        let Event::Start(
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
        ) = event
        else {
            continue;
        };
        let label = match link_type {
            LinkType::Reference => text[range.clone()].rfind('[').map(|at| range.start + at),
            LinkType::Collapsed | LinkType::Shortcut => Some(range.end),
            _ => None,
        };
        let Some(label) = label else { continue };
        let empty_label = link_type == LinkType::Collapsed && text[label..].starts_with("[]");
        let end = if empty_label { label + 2 } else { range.end };
        edits.push((label..end, format!("({})", link_destination(&dest_url))));
    }
    edits.sort_by_key(|(range, _)| range.start);
    replace(text, edits)
}

/// An address as it can stand between a link's parentheses.
pub fn link_destination(url: &str) -> String {
    let encoded = |c: char| match c {
        '\0'..=' ' | '(' | ')' | '<' | '>' | '\\' | '|' | '`' => format!("%{:02X}", c as u32),
        _ => c.to_string(),
    };
    url.chars().map(encoded).collect()
}

/// Moves the headings below ours, and takes out an opening one that only repeats `title`.
pub fn nest_headings(text: &str, title: Option<&str>) -> String {
    let mut headings = headings(text);
    let mut edits = Vec::new();
    let is_title = |first: &Heading| {
        let mut before = text[..first.range.start].lines().map(str::trim);
        let is_blank_or_rule = |line: &str| line.chars().all(|c| "-*_ ".contains(c));
        before.all(|line| is_blank_or_rule(line) || line.starts_with("<!--"))
            && Some(first.words.as_str()) == title
    };
    if headings.first().is_some_and(is_title) {
        edits.push((headings.remove(0).range, String::new()));
    }
    let top = headings.iter().map(|heading| heading.level).min().unwrap_or(TOP_LEVEL);
    edits.extend(headings.into_iter().map(|Heading { range, level, words }| {
        (range, format!("{} {words}", "#".repeat((level - top + TOP_LEVEL).min(6))))
    }));
    replace(text, edits)
}

/// The text without the first heading whose words are `chosen`.
pub fn without_heading(text: &str, chosen: impl Fn(&str) -> bool) -> String {
    let heading = headings(text).into_iter().find(|heading| chosen(&heading.words));
    replace(text, heading.map(|heading| (heading.range, String::new())))
}

/// Moves nested headings back up, to stand right below a title of the first level.
pub fn raise_headings(text: &str) -> String {
    let raised = |Heading { range, level, words }| {
        let level = level.max(TOP_LEVEL) - TOP_LEVEL + 2;
        (range, format!("{} {words}", "#".repeat(level)))
    };
    replace(text, headings(text).into_iter().map(raised))
}

/// What a heading or a few words show, without their Markdown.
pub fn plain_text(markdown: &str) -> String {
    let mut plain = String::new();
    let masked = mask(markdown);
    for (event, range) in parse(&masked) {
        match event {
            Event::Text(text) if *text == masked[range.clone()] => plain += &markdown[range],
            Event::Text(text) => plain += &text,
            Event::Code(_) => plain += markdown[range].trim_matches('`').trim(),
            _ => {}
        }
    }
    plain.trim().trim_end_matches([':', '.']).to_owned()
}

struct Heading {
    /// Without the last line ending.
    range: Range<usize>,
    level: usize,
    words: String,
}

fn headings(text: &str) -> Vec<Heading> {
    let masked = mask(text);
    let heading = |(event, range): (Event, Range<usize>)| {
        let Event::End(TagEnd::Heading(level)) = event else { return None };
        let source = text[range.clone()].trim_end_matches('\n');
        let words = match source.rsplit_once('\n') {
            Some((underlined, _)) => {
                let lines = underlined.lines().map(|line| line.trim_start_matches([' ', '>']));
                lines.map(str::trim).collect::<Vec<_>>().join(" ")
            }
            None => source.trim_start().trim_start_matches('#').trim().to_owned(),
        };
        let range = range.start..range.start + source.len();
        Some(Heading { range, level: level as usize, words })
    };
    parse(&masked).filter_map(heading).collect()
}
