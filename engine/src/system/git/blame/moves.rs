//! Finds the blocks that a commit has removed in one place and added in another.

use std::collections::HashMap;

use crate::git::numbered_patch::{ChangedLine, NumberedPatch};

/// The letters and digits that a block needs to count as moved, as in git.
const MIN_WITHIN_FILE: usize = 20;
const MIN_BETWEEN_FILES: usize = 40;
/// A line that was removed more often than this, such as `}`, starts no search.
const MAX_TWINS: usize = 50;

pub struct Moves<'a> {
    patch: &'a NumberedPatch,
    /// The indices of the removed lines, by their text without white space.
    removed: HashMap<String, Vec<usize>>,
    /// For each file that has been searched, the removed line behind each of its moved lines.
    sources: HashMap<String, HashMap<usize, usize>>,
}

/// Added lines, and as many removed ones with the same texts.
struct Block {
    added: usize,
    removed: usize,
    length: usize,
}

impl<'a> Moves<'a> {
    pub fn new(patch: &'a NumberedPatch) -> Self {
        let mut removed: HashMap<_, Vec<_>> = HashMap::new();
        for (index, line) in patch.removed.iter().enumerate() {
            removed.entry(visible(line).collect()).or_default().push(index);
        }
        Self { patch, removed, sources: HashMap::new() }
    }

    /// The removed line that became this line of the commit.
    pub fn source(&mut self, path: &str, number: usize) -> Option<&'a ChangedLine> {
        let index = self.patch.position(path, number)?;
        if !self.sources.contains_key(path) {
            self.sources.insert(path.to_owned(), self.sources_in(path));
        }
        self.patch.removed.get(*self.sources.get(path)?.get(&index)?)
    }

    fn sources_in(&self, path: &str) -> HashMap<usize, usize> {
        let mut sources = HashMap::new();
        for (index, line) in self.patch.added.iter().enumerate() {
            if &*line.path != path || sources.contains_key(&index) {
                continue;
            }
            let twins = self.removed.get(&String::from_iter(visible(line)));
            let twins = twins.filter(|twins| twins.len() <= MAX_TWINS).into_iter().flatten();
            let blocks = twins.map(|&twin| self.block_around(index, twin));
            if let Some(block) = blocks.filter(|it| self.is_telling(it)).max_by_key(|it| it.length)
            {
                for offset in 0..block.length {
                    sources.entry(block.added + offset).or_insert(block.removed + offset);
                }
            }
        }
        sources
    }

    fn block_around(&self, added: usize, removed: usize) -> Block {
        let NumberedPatch { added: new, removed: old, .. } = self.patch;
        let are_alike = |a: usize, r: usize| visible(&new[a]).eq(visible(&old[r]));
        // Whether the lines at these indices follow on from those before them.
        let go_on = |a: usize, r: usize| {
            new[a - 1].is_followed_by(&new[a]) && old[r - 1].is_followed_by(&old[r])
        };
        let before = (1..=added.min(removed))
            .take_while(|n| {
                go_on(added - n + 1, removed - n + 1) && are_alike(added - n, removed - n)
            })
            .count();
        let after = (1..(new.len() - added).min(old.len() - removed))
            .take_while(|n| go_on(added + n, removed + n) && are_alike(added + n, removed + n))
            .count();
        Block { added: added - before, removed: removed - before, length: before + 1 + after }
    }

    fn is_telling(&self, block: &Block) -> bool {
        let lines = &self.patch.added[block.added..][..block.length];
        let is_same_file = lines[0].path == self.patch.removed[block.removed].path;
        let least = if is_same_file { MIN_WITHIN_FILE } else { MIN_BETWEEN_FILES };
        lines.iter().flat_map(visible).filter(|c| c.is_alphanumeric()).nth(least - 1).is_some()
    }
}

fn visible(line: &ChangedLine) -> impl Iterator<Item = char> {
    line.text.chars().filter(|c| !c.is_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_block_takes_its_short_lines_along_and_a_short_line_alone_is_new() {
        let id = "a".repeat(40);
        let output = format!(
            "{id}\n--- old.rs\n+++ old.rs\n@@ -7,3 +6,0 @@\n-{{\n-refresh_the_price_list(every_five_minutes, or_on_demand);\n-}}\n\
             @@ -20 +16,0 @@\n-return cached_price(the_item);\n\
             --- /dev/null\n+++ new.rs\n@@ -0,0 +1,6 @@\n+  {{\n+  refresh_the_price_list( every_five_minutes, or_on_demand );\n+  }}\n\
             +}}\n+return cached_price(the_item);\n+fresh();\n"
        );
        let patches = crate::git::numbered_patch::parse(&output);
        let mut moves = Moves::new(&patches[&id]);
        let sources =
            Vec::from_iter((1..=6).map(|it| moves.source("new.rs", it).map(|it| it.number)));
        assert_eq!(sources, [Some(7), Some(8), Some(9), None, None, None]);
    }
}
