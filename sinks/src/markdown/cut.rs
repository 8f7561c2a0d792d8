//! Cuts Markdown where that disturbs least, and reopens the blocks that a cut falls in.

use std::cmp::Reverse;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{is_fence, mask, parse};

/// A longer opening is not repeated after a cut, as it would crowd out the text.
const MAX_REOPENING: usize = 2_000;
/// The cost of a cut between the items of a list that is in no other.
const BETWEEN_ITEMS: usize = 1;
/// The cost of a cut between a heading or a lead-in and what it announces.
const AFTER_LEAD_IN: usize = usize::MAX;

/// A text with the edges of its blocks.
pub struct Cutter {
    pub text: String,
    edges: Vec<Edge>,
    /// In the order in which they start.
    containers: Vec<(Container, Range<usize>)>,
}

/// The start of a line that opens a block.
struct Edge {
    at: usize,
    /// How much a cut here would disturb: how deeply the block is nested, or [`AFTER_LEAD_IN`].
    cost: usize,
}

/// A block that has to be opened again after a cut inside it.
enum Container {
    Quote,
    Item,
    Table,
    FencedCode,
    IndentedCode,
}

impl Container {
    fn started_by(event: &Event) -> Option<Self> {
        match event {
            Event::Start(Tag::BlockQuote(_)) => Some(Self::Quote),
            Event::Start(Tag::Item) => Some(Self::Item),
            Event::Start(Tag::Table(_)) => Some(Self::Table),
            _ if is_fence(event) => Some(Self::FencedCode),
            Event::Start(Tag::CodeBlock(_)) => Some(Self::IndentedCode),
            _ => None,
        }
    }
}

impl Cutter {
    pub fn new(text: String) -> Self {
        let mut edges: Vec<Edge> = Vec::new();
        let mut containers = Vec::new();
        let mut depth = 0;
        let mut after_heading = false;
        let mut line = 0;
        let mut scanned = 0;
        for (event, range) in parse(&mask(&text)) {
            if let Some(container) = Container::started_by(&event) {
                containers.push((container, range.clone()));
            }
            match event {
                Event::Start(tag) if is_block(tag.to_end()) => {
                    let skipped = text.get(scanned..range.start).unwrap_or_default();
                    line = skipped.rfind('\n').map_or(line, |at| scanned + at + 1);
                    scanned = scanned.max(range.start);
                    if edges.last().is_none_or(|last| last.at < line) {
                        let block_before = &text[edges.last().map_or(0, |last| last.at)..line];
                        let is_announced = after_heading || ends_with_lead_in(block_before);
                        let cost = if is_announced { AFTER_LEAD_IN } else { depth };
                        edges.push(Edge { at: line, cost });
                    }
                    depth += 1;
                    after_heading = false;
                }
                Event::End(tag) if is_block(tag) => {
                    depth -= 1;
                    after_heading = matches!(tag, TagEnd::Heading(_));
                }
                _ => {}
            }
        }
        Self { text, edges, containers }
    }

    /// A stretch of the text, as Markdown that reads as it did in its place.
    pub fn piece(&self, range: Range<usize>) -> String {
        if range.is_empty() {
            String::new()
        } else {
            self.reopening(range.start) + &self.text[range]
        }
    }

    /// Where to end a piece of at most `bytes` that starts at `from`. It is never empty.
    pub fn end(&self, from: usize, bytes: usize) -> usize {
        let limit = from.saturating_add(bytes);
        if limit >= self.text.len() {
            return self.text.len();
        }
        let limit = self.text.floor_char_boundary(limit);
        let half = self.text.floor_char_boundary(from + bytes / 2);
        let after = |start: usize, c| self.text[start..limit].rfind(c).map(|at| start + at + 1);
        // End before a line only if the next piece can hold that line whole.
        let fits = |&at: &usize| self.text[at..].find('\n').unwrap_or(self.text.len() - at) < bytes;
        self.edge(half, limit, AFTER_LEAD_IN - 1)
            .or_else(|| self.edge(from + bytes / 8, limit, BETWEEN_ITEMS))
            .or_else(|| after(from, '\n').filter(fits).or(after(half, ' ')))
            .unwrap_or(limit.max(self.text.ceil_char_boundary(from + 1)))
    }

    /// The last of the cheapest edges after `from` and up to `to`.
    fn edge(&self, from: usize, to: usize, max_cost: usize) -> Option<usize> {
        let first = self.edges.partition_point(|edge| edge.at <= from);
        let edges = self.edges[first..].iter().take_while(|edge| edge.at <= to);
        let best = edges.min_by_key(|edge| (edge.cost, Reverse(edge.at)))?;
        (best.cost <= max_cost).then_some(best.at)
    }

    pub fn is_mid_line(&self, at: usize) -> bool {
        at > 0 && !self.text[..at].ends_with('\n')
    }

    /// What must come before the text from `at` on for it to read as it did: the marks of the
    /// lists and quotes around it, then an opening fence or a table's head.
    pub fn reopening(&self, at: usize) -> String {
        let mut marks = String::new();
        let mut margin = String::new();
        let mut opener = String::new();
        let mut in_item = false;
        let mut in_indented_code = false;
        let started = self.containers.iter().take_while(|(_, range)| range.start < at);
        for (container, range) in started.filter(|(_, range)| at < range.end) {
            let source = &self.text[range.clone()];
            match container {
                Container::Quote => {
                    marks += "> ";
                    margin += "> ";
                }
                Container::Item => {
                    let mark = source.split_whitespace().next().unwrap_or("-");
                    marks += &format!("{mark} ");
                    margin += &" ".repeat(mark.len() + 1);
                    in_item = true;
                }
                Container::Table => opener = first_lines(source, 2, at - range.start),
                Container::FencedCode => opener = first_lines(source, 1, at - range.start),
                Container::IndentedCode => in_indented_code = true,
            }
            if marks.len() + opener.len() > MAX_REOPENING {
                return String::new();
            }
        }
        match (opener.is_empty(), self.is_mid_line(at)) {
            (false, true) => marks + &opener + &margin,
            (false, false) => marks + &opener,
            (true, true) if in_indented_code => marks + "    ",
            (true, true) => marks,
            (true, false) if in_item => marks + "\n",
            (true, false) => String::new(),
        }
    }
}

/// Whether the last line announces more: it ends with a colon, or is a heading made of bold text.
pub fn ends_with_lead_in(text: &str) -> bool {
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || c == '>');
    let line = text.rsplit('\n').next().unwrap_or(text);
    let bold = line.strip_prefix("**").and_then(|line| line.strip_suffix("**"));
    line.trim_end_matches(['*', '_']).ends_with([':', '：'])
        || bold.is_some_and(|words| !words.contains("**") && !words.ends_with('.'))
}

/// The first `count` lines, if they end within `bytes`.
fn first_lines(text: &str, count: usize, bytes: usize) -> String {
    let lines: String = text.split_inclusive('\n').take(count).collect();
    if lines.len() <= bytes { lines } else { String::new() }
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::{BlockQuote, CodeBlock, Heading, Item, List, Paragraph, Table};
    matches!(tag, Paragraph | Heading(_) | BlockQuote(_) | CodeBlock | List(_) | Item | Table)
}
