//! Tells prose from code and marks, byte by byte.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{parse, starts_in_any_case};

/// What a byte is to the parser.
#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    /// Marks, and the addresses of links.
    Syntax,
    Prose,
    CodeSpan,
    CodeBlock,
    /// The last byte of an entity that stands for `@`.
    AtSign,
    /// The `<` of a `<br>` in a table, which has no other way to break a line.
    LineBreak,
}

impl Zone {
    pub fn is_code(self) -> bool {
        matches!(self, Self::CodeSpan | Self::CodeBlock)
    }
}

/// The zone of each byte of `text`, whose mask is `masked`.
pub fn zones(text: &str, masked: &str) -> Vec<Zone> {
    let mut zones = vec![Zone::Syntax; masked.len()];
    let mut verbatim = false;
    for (event, range) in parse(masked) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                zones[range].fill(Zone::CodeBlock);
                verbatim = true;
            }
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                verbatim = true;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Link) => verbatim = false,
            Event::Code(_) => zones[range].fill(Zone::CodeSpan),
            // A row of nothing but `<br>` would start a block of HTML.
            Event::End(TagEnd::TableHead | TagEnd::TableRow)
                if text[range.clone()].contains('|') =>
            {
                for at in line_breaks(&text[range.clone()]).map(|at| range.start + at) {
                    if zones[at] == Zone::Prose {
                        zones[at] = Zone::LineBreak;
                    }
                }
            }
            Event::Text(shown) if !verbatim => {
                let is_entity = &*shown == "@" && range.len() > 1;
                zones[range.clone()].fill(Zone::Prose);
                if is_entity {
                    zones[range.end - 1] = Zone::AtSign;
                }
            }
            _ => {}
        }
    }
    zones
}

/// The offset of each `<br>` that no backslash escapes.
fn line_breaks(row: &str) -> impl Iterator<Item = usize> {
    row.match_indices('<').map(|(at, _)| at).filter(|&at| {
        let is_tag =
            ["<br>", "<br/>", "<br />"].iter().any(|tag| starts_in_any_case(&row[at..], tag));
        is_tag && !row[..at].ends_with('\\')
    })
}
