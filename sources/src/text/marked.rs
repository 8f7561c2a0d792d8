//! Finds the plans that a reply marks: `<proposed_plan>` blocks and `## Accepted Plan` sections.

use super::markdown::{self, Kind, Line, Lines, strip_prefix_ignoring_case};

const OPEN: &str = "<proposed_plan";
const CLOSE: &str = "</proposed_plan>";
const ACCEPTED: &str = "accepted plan";
const OUR_COMMENT: &str = "agent plan update";

#[derive(Debug, PartialEq, Eq)]
pub struct Marked {
    pub text: String,
    /// Where its closing tag ends in the reply, if it has tags.
    pub block_end: Option<usize>,
    pub accepted: bool,
}

/// The marked plans of a reply, in order. One marker inside the other gives one plan.
pub fn plans(reply: &str) -> Vec<Marked> {
    let mut plans = Vec::new();
    let mut section: Option<Section> = None;
    // Our comment has headings of every level, so nothing tells where a copy of it ends.
    let mut in_our_comment = false;
    let mut lines = markdown::lines(reply);
    while let Some(line) = lines.next() {
        if let Some(block) = Block::read(reply, line, &mut lines) {
            if in_our_comment && !block.closed {
                continue;
            }
            match section.take() {
                Some(mut open) if !open.is_lead_in() => {
                    open.body.extend([block.text.as_str(), "\n"]);
                    section = Some(Section { block_end: Some(block.end), ..open });
                }
                lead_in => plans.extend(block.plan(lead_in.is_some())),
            }
            continue;
        }
        if let Some((level, words)) = line.heading() {
            in_our_comment |= is_our_heading(words);
            let ended = section.take_if(|open| in_our_comment || level <= open.level);
            plans.extend(ended.and_then(Section::plan));
            if section.is_none()
                && !in_our_comment
                && let Some(title) = accepted_title(words)
            {
                section = Some(Section { level, title, body: String::new(), block_end: None });
                skip_underline(line, &mut lines);
                continue;
            }
        }
        if let Some(open) = &mut section {
            open.body.push_str(&reply[line.start..line.end]);
        }
    }
    plans.extend(section.and_then(Section::plan));
    plans
}

/// Whether a text is a copy of a comment that we posted.
pub fn is_our_comment(text: &str) -> bool {
    let mut lines = markdown::lines(text);
    let first = lines.find(|line| !line.text.is_empty() && !line.text.starts_with("<!--"));
    first.and_then(|line| line.heading()).is_some_and(|(_, words)| is_our_heading(words))
}

fn is_our_heading(words: &str) -> bool {
    words.eq_ignore_ascii_case(OUR_COMMENT)
}

/// If a heading is the marker, the title that follows it, as in `Accepted Plan: Cache prices`.
fn accepted_title(words: &str) -> Option<&str> {
    let emphasis = ['*', '_'];
    let rest = strip_prefix_ignoring_case(words.trim_matches(emphasis), ACCEPTED)?;
    let rest = rest.trim_start_matches(emphasis).trim_start();
    let title = rest.strip_prefix([':', '-', '–', '—']).or(rest.is_empty().then_some(""))?;
    Some(title.trim_start_matches(emphasis).trim())
}

fn skip_underline(heading: Line, lines: &mut Lines) {
    if !heading.text.starts_with('#') {
        lines.next();
    }
}

/// What stands under an `Accepted Plan` heading.
struct Section<'a> {
    level: usize,
    title: &'a str,
    body: String,
    block_end: Option<usize>,
}

impl Section<'_> {
    /// So far it only announces a plan.
    fn is_lead_in(&self) -> bool {
        if self.block_end.is_some() {
            return false;
        }
        let body = self.body.trim();
        body.is_empty() || (body.ends_with(':') && !body.contains('\n'))
    }

    fn plan(self) -> Option<Marked> {
        let text = titled(self.title, &self.body)?;
        Some(Marked { text, block_end: self.block_end, accepted: true })
    }
}

/// What stands between a pair of tags.
struct Block {
    /// Empty if there is no plan in it.
    text: String,
    end: usize,
    closed: bool,
}

impl Block {
    /// Reads the block that `first` opens, if it opens one, and leaves `lines` behind it.
    fn read<'a>(reply: &'a str, first: Line<'a>, lines: &mut Lines<'a>) -> Option<Self> {
        let (attributes, rest) = opening_tag(first)?;
        let rest_end = first.start + reply[first.start..first.end].trim_end().len();
        let start = rest_end - rest.len();
        let close = match closing_tags(rest).next() {
            Some((at, true)) => Some(start + at),
            Some((_, false)) => return None,
            None => find_close(reply, lines, !rest.is_empty()),
        };
        // With words behind it and no partner, the tag is only the subject of a sentence.
        if close.is_none() && !rest.is_empty() {
            return None;
        }
        let body = &reply[start..close.unwrap_or(reply.len())];
        let text =
            if is_our_comment(body) { None } else { titled(title_attribute(attributes), body) };
        let end = close.map_or(reply.len(), |at| at + CLOSE.len());
        lines.resume_after(end);
        Some(Self { text: text.unwrap_or_default(), end, closed: close.is_some() })
    }

    fn plan(self, accepted: bool) -> Option<Marked> {
        let mut lines = markdown::lines(&self.text);
        let first = lines.next()?;
        let block_end = Some(self.end);
        let Some(title) = first.heading().and_then(|(_, words)| accepted_title(words)) else {
            return Some(Marked { text: self.text, block_end, accepted });
        };
        skip_underline(first, &mut lines);
        Some(Marked { text: titled(title, lines.rest())?, block_end, accepted: true })
    }
}

/// Whether a tag on this line counts. An indented example has its neighbours indented too.
fn can_hold_tag(line: Line) -> bool {
    match line.kind {
        Kind::Prose => !line.text.starts_with('>'),
        Kind::Indented if line.opens_paragraph && line.text.starts_with('<') => {
            let next = line.after.lines().find(|next| !next.trim().is_empty());
            line.text.matches('<').count() == 1
                && next.is_none_or(|next| markdown::indent(next) < 4)
        }
        _ => false,
    }
}

/// The attributes of the tag that starts this line, and the text behind it.
fn opening_tag(line: Line<'_>) -> Option<(&str, &str)> {
    if !can_hold_tag(line) {
        return None;
    }
    let tag = strip_prefix_ignoring_case(line.text, OPEN)?;
    let mut quote = None;
    let (attributes, rest) = tag.split_once(|c| {
        if quote.take_if(|open| *open == c).is_none() && quote.is_none() {
            quote = matches!(c, '"' | '\'').then_some(c);
        }
        quote.is_none() && c == '>'
    })?;
    let is_ours = attributes.is_empty() || attributes.starts_with([' ', '\t']);
    (is_ours && !attributes.ends_with('/')).then_some((attributes, rest))
}

/// Where the closing tags of a line start, and whether each one ends a sentence.
fn closing_tags(text: &str) -> impl Iterator<Item = (usize, bool)> {
    text.match_indices("</").filter_map(|(at, _)| {
        let rest = strip_prefix_ignoring_case(&text[at..], CLOSE)?;
        let next = rest.trim_start().chars().next();
        let ends_sentence = next.is_none_or(|c| c.is_alphabetic() && !c.is_lowercase());
        (!rest.starts_with('`')).then_some((at, ends_sentence))
    })
}

/// Where the block ends: at a tag that starts a line, or else at the last one that ends a
/// sentence or stands in a fence that is never closed. `doubtful` gives way to a later block.
fn find_close(reply: &str, lines: &Lines, doubtful: bool) -> Option<usize> {
    let mut in_prose = None;
    let mut in_fence = None;
    for line in lines.clone() {
        let whole = &reply[line.start..line.end];
        let starts_line = strip_prefix_ignoring_case(line.text, CLOSE).is_some();
        let at = line.start + whole.find('<').unwrap_or_default();
        match line.kind {
            Kind::Fence => in_fence = None,
            Kind::Fenced if starts_line => in_fence = Some(at),
            _ if !can_hold_tag(line) => {}
            _ if starts_line => return Some(at),
            _ if (doubtful || in_prose.is_some()) && opening_tag(line).is_some() => break,
            _ => {
                let last = closing_tags(whole).filter(|&(_, ends_sentence)| ends_sentence).last();
                in_prose = last.map(|(at, _)| line.start + at).or(in_prose);
            }
        }
    }
    in_prose.or(in_fence)
}

fn title_attribute(attributes: &str) -> &str {
    let title = attributes.match_indices([' ', '\t']).find_map(|(at, _)| {
        let value = strip_prefix_ignoring_case(&attributes[at + 1..], "title")?;
        let value = value.trim_start().strip_prefix('=')?.trim_start();
        match value.chars().next()? {
            quote @ ('"' | '\'') => value.split(quote).nth(1),
            _ => value.split_whitespace().next(),
        }
    });
    title.unwrap_or_default().trim()
}

/// A plan's text, under its title unless it opens with that heading. `None` if it has no words.
fn titled(title: &str, body: &str) -> Option<String> {
    if !body.contains(char::is_alphanumeric) {
        return None;
    }
    let body = dedent(body);
    let heading = markdown::lines(&body).next().and_then(|line| line.heading());
    let has_title = heading.is_some_and(|(_, words)| words.to_lowercase() == title.to_lowercase());
    Some(if title.is_empty() || has_title { body } else { format!("# {title}\n\n{body}") })
}

/// A text without the blank space around it, or the margin that all its lines share.
fn dedent(text: &str) -> String {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let margins = filled.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    let margin = margins.min().unwrap_or_default();
    let mut dedented = String::with_capacity(text.len());
    for line in text.lines() {
        dedented.extend([line.get(margin..).unwrap_or_default(), "\n"]);
    }
    dedented.trim().to_owned()
}

#[cfg(test)]
pub mod tests;
