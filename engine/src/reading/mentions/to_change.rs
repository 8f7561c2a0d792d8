//! The files that a plan says to change, among all that it names.
//!
//! Plans say so in three ways: in a list of files, with a verb before the file, or in a heading
//! that is the file's name. Whatever is hedged, or is said in any other way, is left out.

use std::collections::HashSet;

use super::{is_file, is_separator, without_punctuation};
use crate::reading::paths::{file_name, may_be};
use crate::reading::words::is_listed;

/// No more files are read from a plan, since each is compared with many others.
const MAX_FILES: usize = 200;

const VERBS: &str = "add append change create delete edit extend fix implement modify move new \
    refactor remove rename replace rewrite update write";
/// What a list of files to change is called, beside "Files" and the verbs.
const PARTICIPLES: &str = "added affected changed changes created deleted modified touched updated";
/// May stand between a verb and its file.
const FILLERS: &str = "a an the new file existing";
/// After these, the file that changes follows "from". After other verbs, it follows "in" or "to".
const TAKING_VERBS: &str = "remove delete move";
/// A line with one of these does not say for sure that its file changes.
const HEDGES: &str = "if unless optional optionally may might maybe possibly likely probably \
    consider could or fallback whichever wherever needed no not never keep unchanged untouched verify";
/// The words of "Do not", "Don't", "Never" and "No", as in "No changes to".
const NEGATIONS: &str = "do not don t never no";
/// After a negation, these forbid any change. "Do not delete" forbids only one.
const ANY_CHANGE: &str = "change changes edit edits modify touch";
/// A section with one of these in its heading has no work of this plan.
const OTHER_SECTIONS: &str = "alternative alternatives background context deferred future follow \
    goals not optional out post questions references rejected relevant research risks sources \
    unchanged verification";

/// The files in the order of their first mention, as they are written but for `./` and positions.
pub fn files_to_change(plan: &str) -> Vec<String> {
    let mut files = Vec::new();
    let mut doubted = HashSet::new();
    let mut outline = Outline::default();
    for line in prose_lines(plan).map(Line::new) {
        let is_in_list = outline.advance(&line);
        if line.has_word(HEDGES) {
            // Any remark on a file counts against it, also in a list of files to read.
            doubted.extend(line.files_to_change(true));
        } else if outline.other_section.is_none() {
            files.extend(line.files_to_change(is_in_list));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files.truncate(MAX_FILES);
    // One line may give a file's path, and another only its name.
    files.retain(|file| !doubted.iter().any(|it| may_be(it, file) || may_be(file, it)));
    files
}

/// The plan without the names of the files in lines such as "Do not change `a.rs`".
pub fn without_forbidden_files(plan: &str) -> String {
    let without_files = |line: &str| {
        let files = Line::new(line).forbidden_files();
        files.iter().take(MAX_FILES).fold(line.to_owned(), |line, file| line.replacen(file, "", 1))
    };
    plan.split_inclusive('\n').map(without_files).collect()
}

/// The lines that have words and lie outside of code blocks.
fn prose_lines(plan: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    plan.lines().filter(move |line| {
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        in_code ^= is_fence;
        !in_code && !is_fence && line.contains(char::is_alphabetic)
    })
}

/// Where in the plan a line stands.
#[derive(Default)]
struct Outline {
    /// The level of the heading of the section without work that we are in.
    other_section: Option<usize>,
    /// The level of the heading of the section that lists files.
    files_section: Option<usize>,
    /// The indentation from which items belong to a line such as "Files:".
    files_list: Option<usize>,
}

impl Outline {
    /// Moves on to a line, and tells whether that is an entry in a list of files to change.
    fn advance(&mut self, line: &Line) -> bool {
        if let Some(level) = line.heading_level {
            self.other_section.take_if(|open| *open >= level);
            self.files_section.take_if(|open| *open >= level);
            if level > 1 && line.files().next().is_none() && line.has_word(OTHER_SECTIONS) {
                self.other_section.get_or_insert(level);
            }
            if line.announces_files() {
                self.files_section.get_or_insert(level);
            }
        }
        self.files_list.take_if(|indent| !line.is_item || line.indent < *indent);
        let is_in_list =
            self.files_list.is_some() || self.files_section.is_some() && line.indent == 0;
        if line.heading_level.is_none() && line.announces_files() {
            self.files_list.get_or_insert(line.indent + usize::from(line.is_item));
        }
        is_in_list
    }
}

struct Line<'a> {
    heading_level: Option<usize>,
    indent: usize,
    /// It is an item of a list, or a table's row.
    is_item: bool,
    /// Without the numbering, such as "2." or "Step 2:".
    tokens: Vec<Token<'a>>,
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Word(&'a str),
    File(&'a str),
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        let text = line.trim_start();
        let hashes = text.len() - text.trim_start_matches('#').len();
        let is_item = text.starts_with(|c: char| c.is_ascii_digit() || c == '|')
            || ["- ", "* ", "+ "].iter().any(|mark| text.starts_with(mark));
        let pieces = text.split("](").flat_map(|piece| piece.split(is_separator));
        let mut tokens: Vec<_> = pieces.filter_map(Token::new).collect();
        let is_numbering = |token: &&Token| {
            token.word().is_some_and(|word| {
                is_listed("x step task phase unit", word) || word.contains(|c: char| c.is_numeric())
            })
        };
        tokens.drain(..tokens.iter().take_while(is_numbering).count());
        let heading_level = (hashes > 0).then_some(hashes);
        Self { heading_level, indent: line.len() - text.len(), is_item, tokens }
    }

    fn has_word(&self, list: &str) -> bool {
        self.tokens.iter().any(|token| token.is_in(list))
    }

    fn files(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().filter_map(Token::file)
    }

    /// Whether it is "Files", "Files to modify" or "New files", and not "Key files".
    fn announces_files(&self) -> bool {
        let says_change = self.has_word(VERBS) || self.has_word(PARTICIPLES);
        self.tokens.len() <= 6
            && self.has_word("file files")
            && self.files().next().is_none()
            && (says_change || self.tokens.len() == 1)
            && !self.has_word(HEDGES)
    }

    /// The files right after an opening such as "Do not change".
    fn forbidden_files(&self) -> Vec<&'a str> {
        let negation = self.tokens.iter().take_while(|token| token.is_in(NEGATIONS)).count();
        match self.tokens.split_at(negation) {
            ([.., last], [verb, rest @ ..]) if !last.is_in("do") && verb.is_in(ANY_CHANGE) => {
                let listed = rest.iter().filter(|token| !token.is_in("to in and or"));
                listed.map_while(Token::file).collect()
            }
            _ => Vec::new(),
        }
    }

    fn files_to_change(&self, is_in_list: bool) -> Vec<String> {
        let subject = match &self.tokens[..] {
            [Token::File(_), ..] if is_in_list || self.heading_level.is_some() => &self.tokens[..],
            [Token::File(_), verb, ..] if verb.is_in(VERBS) => &self.tokens[..],
            [label, rest @ ..] if label.is_in("file files") => rest,
            [label, rest @ ..] if label.is_in("test") && is_in_list => rest,
            [place, rest @ ..]
                if place.is_in("in") && rest.get(1).is_some_and(|it| it.is_in(VERBS)) =>
            {
                rest
            }
            [verb, rest @ ..] if verb.is_in(VERBS) => object(verb, rest),
            _ => &[],
        };
        let listed = subject.iter().filter(|token| !token.is_in("and")).map_while(Token::file);
        let mut files: Vec<_> = listed.map(|file| file.trim_start_matches("./")).collect();
        // A link names its file twice, and its label may lack the folders.
        if let [label, path, ..] = files[..]
            && label == file_name(path)
        {
            files.remove(0);
        }
        files.into_iter().map(str::to_owned).collect()
    }
}

/// The tokens from a verb's file on: in "Update a.rs", and in "Add a cache to a.rs".
fn object<'t, 'a>(verb: &Token, tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    const MAX_WORDS_BETWEEN: usize = 6;
    let Some(at) = tokens.iter().position(|token| token.file().is_some()) else { return &[] };
    let (between, files) = tokens.split_at(at);
    let is_direct = between.iter().all(|token| token.is_in(FILLERS));
    let leads_to_file = if verb.is_in(TAKING_VERBS) { "in from" } else { "in to" };
    let preposition = between.iter().position(|token| token.is_in("in to from with"));
    let is_place = at <= MAX_WORDS_BETWEEN
        && preposition.is_some_and(|it| it + 1 == at && between[it].is_in(leads_to_file));
    if is_direct || is_place { files } else { &[] }
}

impl<'a> Token<'a> {
    fn new(piece: &'a str) -> Option<Self> {
        let written = without_punctuation(piece);
        if is_file(written) {
            return Some(Self::File(written));
        }
        let word = piece.trim_matches(|c: char| !c.is_alphanumeric());
        (!word.is_empty()).then_some(Self::Word(word))
    }

    fn word(&self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    fn file(&self) -> Option<&'a str> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// "Create/Modify" and "follow-up" count by either half.
    fn is_in(&self, list: &str) -> bool {
        self.word().is_some_and(|word| word.split(['/', '-']).any(|half| is_listed(list, half)))
    }
}
