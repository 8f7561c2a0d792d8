//! The passages of a plan that name a file.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::reading::{Mentions, body};

/// A paragraph, a list item, a table's row, a code block or a heading.
struct Block {
    /// The part that may name a file. An item's own text ends where a list within it begins.
    own: Range<usize>,
    /// Where the passage that it opens ends: with an item's lists, or with a heading's section.
    end: usize,
    heading_level: Option<usize>,
}

/// The passages that name one of these paths, in the plan's order. If none does, the plan's
/// opening paragraph stands in.
pub fn passages(plan: &str, paths: &[&str]) -> Vec<String> {
    let plan = body(plan);
    let blocks = blocks(plan);
    let whole = Mentions::of(plan);
    let paths: Vec<_> = paths.iter().filter(|path| whole.names(path)).collect();
    let own_text = |block: &Block| &plan[block.own.clone()];
    let names_one = |block: &&Block| {
        let mentions = Mentions::of(own_text(block));
        paths.iter().any(|path| mentions.names(path))
    };
    let mut chosen: Vec<_> = blocks.iter().filter(names_one).collect();
    // Beside the file's own name, its folder's says little.
    let has_file_name = |block: &&Block| {
        let mut names = paths.iter().filter_map(|path| path.rsplit('/').next());
        names.any(|name| own_text(block).to_lowercase().contains(&name.to_lowercase()))
    };
    if chosen.iter().any(has_file_name) {
        chosen.retain(has_file_name);
    }
    if chosen.is_empty() {
        chosen.extend(blocks.iter().find(|block| block.heading_level.is_none()));
    }
    let mut passages = Vec::new();
    let mut shown_until = 0;
    for block in chosen {
        if block.own.start >= shown_until {
            passages.push(plan[block.own.start..block.end].trim().to_owned());
            shown_until = block.end;
        }
    }
    passages
}

fn blocks(plan: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    // The indices of the list items, and of the headings, that have not ended yet.
    let mut items: Vec<usize> = Vec::new();
    let mut sections: Vec<usize> = Vec::new();
    for (event, range) in Parser::new_ext(plan, Options::ENABLE_TABLES).into_offset_iter() {
        let mut block = Block { own: range.clone(), end: range.end, heading_level: None };
        match event {
            Event::Start(Tag::Item) => {
                items.push(blocks.len());
                blocks.push(block);
            }
            Event::End(TagEnd::Item) => drop(items.pop()),
            Event::Start(Tag::List(_)) => {
                if let Some(&item) = items.last() {
                    blocks[item].own.end = blocks[item].own.end.min(range.start);
                }
            }
            _ if !items.is_empty() => {}
            Event::Start(Tag::Heading { level, .. }) => {
                block.heading_level = Some(level as usize);
                block.end = plan.len();
                while let Some(ended) =
                    sections.pop_if(|it| blocks[*it].heading_level >= block.heading_level)
                {
                    blocks[ended].end = range.start;
                }
                // The title is shown anyway, and its section is the whole plan.
                if !blocks.is_empty() || range.start > 0 {
                    sections.push(blocks.len());
                    blocks.push(block);
                }
            }
            Event::Start(Tag::Paragraph | Tag::TableRow | Tag::CodeBlock(_)) => blocks.push(block),
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::passages;

    const PLAN: &str = "# Cache prices in `src/cache.rs`

Every page asks
for them again.

1. Add a map to `src/cache.rs`:
   - keyed by item
2. Tidy up `src/` and `docs/`.
   - Drop the old `src/prices.rs`.

### `src/app.rs`

Build it at start.

#### Errors

Fall back.

### Tests

| File | Change |
|---|---|
| prices.rs | Gone |
";

    #[test]
    fn a_passage_is_an_item_a_row_or_a_section_with_what_belongs_to_it() {
        let of = |path| passages(PLAN, &[path]);
        assert_eq!(of("src/cache.rs"), ["1. Add a map to `src/cache.rs`:\n   - keyed by item"]);
        assert_eq!(
            of("src/prices.rs"),
            ["- Drop the old `src/prices.rs`.", "| prices.rs | Gone |"]
        );
        assert_eq!(
            of("src/app.rs"),
            ["### `src/app.rs`\n\nBuild it at start.\n\n#### Errors\n\nFall back."]
        );
    }

    #[test]
    fn a_folder_stands_for_its_files_and_the_opening_for_a_file_that_is_not_named() {
        assert!(passages(PLAN, &["docs/cache.md"])[0].starts_with("2. Tidy up"));
        assert_eq!(passages(PLAN, &["src/mail.rs"]), ["Every page asks\nfor them again."]);
    }
}
