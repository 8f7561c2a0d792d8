//! Reads the patches that git prints with `-U0 --no-prefix`.

use std::collections::HashMap;
use std::rc::Rc;

use super::is_hash;

/// The lines that a commit has changed, file by file and in order.
#[derive(Debug, Default)]
pub struct NumberedPatch {
    pub added: Vec<ChangedLine>,
    pub removed: Vec<ChangedLine>,
    /// The files that it changes in place, also those without lines.
    pub paths: Vec<String>,
    /// For each file, the index in `added` of its first line and of the one after its last.
    added_to: HashMap<Rc<str>, (usize, usize)>,
}

#[derive(Debug, PartialEq)]
pub struct ChangedLine {
    pub path: Rc<str>,
    pub number: usize,
    pub text: String,
}

impl ChangedLine {
    pub fn is_followed_by(&self, next: &Self) -> bool {
        next.number == self.number + 1 && next.path == self.path
    }
}

impl NumberedPatch {
    /// The index in `added` of a file's line.
    pub fn position(&self, path: &str, number: usize) -> Option<usize> {
        let &(start, end) = self.added_to.get(path)?;
        let found = self.added[start..end].binary_search_by_key(&number, |line| line.number);
        Some(start + found.ok()?)
    }

    fn add(&mut self, line: ChangedLine) {
        let index = self.added.len();
        self.added_to.entry(line.path.clone()).or_insert((index, index)).1 = index + 1;
        self.added.push(line);
    }
}

/// One side of a hunk.
#[derive(Default)]
struct Side {
    path: Rc<str>,
    next_number: usize,
    lines_left: usize,
}

impl Side {
    /// Takes a range such as `12,3`, or `12` for one line.
    fn begin(&mut self, range: &str) {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        self.next_number = start.parse().unwrap_or_default();
        self.lines_left = count.parse().unwrap_or_default();
    }

    /// The line, if it is this side's.
    fn take(&mut self, line: &str, sign: char) -> Option<ChangedLine> {
        let text = line.strip_prefix(sign)?;
        self.lines_left = self.lines_left.checked_sub(1)?;
        let number = self.next_number;
        self.next_number += 1;
        Some(ChangedLine { path: self.path.clone(), number, text: text.to_owned() })
    }
}

/// The patches by the commit ids that stand before them. Without one, the id is empty.
pub fn parse(output: &str) -> HashMap<String, NumberedPatch> {
    let mut patches: HashMap<String, NumberedPatch> = HashMap::new();
    let mut patch = patches.entry(String::new()).or_default();
    let mut old = Side::default();
    let mut new = Side::default();
    for line in output.lines() {
        if is_hash(line) {
            patch = patches.entry(line.to_owned()).or_default();
        } else if let Some(removed) = old.take(line, '-') {
            patch.removed.push(removed);
        } else if let Some(added) = new.take(line, '+') {
            patch.add(added);
        } else if let Some(paths) = line.strip_prefix("diff --git ") {
            let halves = paths.split_at_checked(paths.len() / 2);
            let same = halves.filter(|(old, new)| new.strip_prefix(' ') == Some(old));
            patch.paths.extend(same.map(|(path, _)| unquote(path)));
        } else if let Some(path) = line.strip_prefix("--- ") {
            old.path = unquote(path.trim_end_matches('\t')).into();
        } else if let Some(path) = line.strip_prefix("+++ ") {
            new.path = unquote(path.trim_end_matches('\t')).into();
        } else if let Some((before, rest)) =
            line.strip_prefix("@@ -").and_then(|it| it.split_once(" +"))
        {
            old.begin(before);
            new.begin(rest.split(' ').next().unwrap_or_default());
        }
    }
    patches
}

/// A path as git prints it. One with a quote, a backslash or a tab is written as in C.
pub fn unquote(path: &str) -> String {
    serde_json::from_str(path).unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_looks_like_a_header_is_a_line() {
        let id = "a".repeat(40);
        let output = format!(
            "{id}\ndiff --git x y\n--- my file.sql\t\n+++ \"say \\\"hi\\\".sql\"\n\
             @@ -3 +3,2 @@ context\n--- a comment\n\\ No newline at end of file\n+++ x\n+{id}\n"
        );
        let patch = &parse(&output)[&id];
        let line = |path: &str, number, text: &str| ChangedLine {
            path: path.into(),
            number,
            text: text.into(),
        };
        assert_eq!(patch.removed, [line("my file.sql", 3, "-- a comment")]);
        assert_eq!(
            patch.added,
            [line("say \"hi\".sql", 3, "++ x"), line("say \"hi\".sql", 4, &id)]
        );
        assert_eq!([4, 5].map(|number| patch.position("say \"hi\".sql", number)), [Some(1), None]);
    }
}
