//! The label of a fold in a plan, which tells a reviewer what is inside.

use super::topic::is_order;
use crate::comment::wording::CONTINUED;
use crate::markdown::{Passage, PassageKind, html_text, outline};

/// How many characters the names in a label take, so that it fits on a line.
const MAX_CHARS: usize = 90;
/// A name is cut after the last word within this many characters.
const MAX_NAME_CHARS: usize = 40;

/// The points that are left of the section above the fold, and then the sections in it. It is HTML.
pub fn label(folded: &str, starts_mid_line: bool) -> String {
    let passages = outline(folded);
    let first_heading = passages.iter().position(|it| it.level().is_some());
    let (rest, sections) = passages.split_at(first_heading.unwrap_or(passages.len()));
    let rest = rest.iter().filter(|passage| passage.kind != PassageKind::Rule);
    let (orders, points): (Vec<_>, Vec<_>) =
        rest.partition(|it| is_order(&folded[it.range.clone()]));
    let point_names = names(&points, if sections.is_empty() { MAX_CHARS } else { MAX_CHARS / 2 });
    let rows = points.iter().take_while(|point| point.kind == PassageKind::TableRow).count();
    let start = if starts_mid_line {
        CONTINUED.to_owned()
    } else if rows == 1 {
        "More: 1 table row".to_owned()
    } else if rows > 1 {
        format!("More: {rows} table rows")
    } else if !point_names.is_empty() {
        format!("More: {point_names}")
    } else if points.iter().take(2).any(|point| point.kind == PassageKind::Code) {
        "More: a code block".to_owned()
    } else if !points.is_empty() {
        "More of this".to_owned()
    } else if !orders.is_empty() {
        "Orders to the agent".to_owned()
    } else {
        String::new()
    };
    let sections =
        names(&named_sections(sections), MAX_CHARS.saturating_sub(start.chars().count()));
    html_text(&match (start.is_empty(), sections.is_empty()) {
        (true, true) => "More".to_owned(),
        (true, false) => format!("More: {sections}"),
        (false, true) => start,
        (false, false) => format!("{start} — then: {sections}"),
    })
}

/// The highest headings that have a text of their own. One that has none, such as "Steps" above
/// "Step 1", says less than those below it.
fn named_sections(passages: &[Passage]) -> Vec<&Passage> {
    let mut sections = Vec::new();
    let mut named_level = usize::MAX;
    for [passage, next] in passages.array_windows() {
        if let Some(level) = passage.level().filter(|level| *level <= named_level) {
            let has_text = next.level().is_none();
            named_level = if has_text { level } else { usize::MAX };
            sections.extend(has_text.then_some(passage));
        }
    }
    sections
}

/// The first name, and as many more as fit in `room` characters.
fn names(passages: &[&Passage], room: usize) -> String {
    let all = passages.iter().map(|passage| shortened(&passage.name));
    let mut all = all.filter(|name| !name.is_empty()).peekable();
    let mut names = all.next().unwrap_or_default();
    while let Some(name) = all.next_if(|name| names.chars().count() + name.chars().count() < room) {
        names += &format!(" · {name}");
    }
    match all.count() {
        0 => names,
        more => format!("{names} · and {more} more"),
    }
}

fn shortened(name: &str) -> String {
    let Some((limit, _)) = name.char_indices().nth(MAX_NAME_CHARS) else { return name.into() };
    let end = name[..name.ceil_char_boundary(limit + 1)].rfind(' ').unwrap_or(limit);
    format!("{}…", &name[..end])
}
