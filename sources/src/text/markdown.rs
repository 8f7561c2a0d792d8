//! Tells prose from code in a reply, line by line.
//!
//! A CommonMark parser would take a plan's tag for the start of an HTML block and miss the fences
//! and headings behind it. This also needs no memory, however long the reply.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prose,
    /// Opens or closes a fenced block, a `<pre>` or an HTML comment.
    Fence,
    /// Stands between two fences.
    Fenced,
    /// Code by its indentation.
    Indented,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The line without the blank space around it.
    pub text: &'a str,
    pub kind: Kind,
    /// The width of its indentation.
    pub indent: usize,
    /// Where the whole line starts in the reply, and where the next one does.
    pub start: usize,
    pub end: usize,
    /// It is the first line, or follows a blank one.
    pub opens_paragraph: bool,
    /// The rest of the reply.
    pub after: &'a str,
}

impl<'a> Line<'a> {
    /// The level and the words of the heading on this line, in either of Markdown's styles.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        if self.kind != Kind::Prose || self.indent > 3 {
            return None;
        }
        let words = self.text.trim_start_matches('#');
        let level = self.text.len() - words.len();
        if (1..=6).contains(&level) && (words.is_empty() || words.starts_with([' ', '\t'])) {
            return Some((level, words.trim_end_matches('#').trim()));
        }
        let plain = self.text.starts_with(char::is_alphanumeric) && list_item(self.text).is_none();
        if !(self.opens_paragraph && plain) {
            return None;
        }
        let underline = self.after.lines().next()?.trim_end();
        let is_all = |mark| underline.len() > 1 && underline.chars().all(|c| c == mark);
        [(1, '='), (2, '-')]
            .into_iter()
            .find(|&(_, mark)| is_all(mark))
            .map(|(n, _)| (n, self.text))
    }
}

/// What follows the bullet or number of a list item.
pub fn list_item(text: &str) -> Option<&str> {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match text.len() - unnumbered.len() {
        0 => text.strip_prefix(['-', '*', '+', '•']),
        _ => unnumbered.strip_prefix(['.', ')']),
    };
    rest.filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim_start)
}

pub fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

pub fn indent(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold(0, |width, byte| if byte == b'\t' { width / 4 * 4 + 4 } else { width + 1 })
}

pub fn lines(reply: &str) -> Lines<'_> {
    Lines { reply, at: 0, open: None, after_blank: true, after_indented: false }
}

#[derive(Clone)]
pub struct Lines<'a> {
    reply: &'a str,
    at: usize,
    open: Option<Open<'a>>,
    after_blank: bool,
    after_indented: bool,
}

/// A block of code that has not ended yet.
#[derive(Clone, Copy)]
enum Open<'a> {
    Fence { marks: &'a str, column: usize },
    Html { end: &'static str },
}

impl<'a> Lines<'a> {
    /// The text that is still to come.
    pub fn rest(&self) -> &'a str {
        &self.reply[self.at..]
    }

    /// Goes on as prose, on the line after the one in which `offset` lies.
    pub fn resume_after(&mut self, offset: usize) {
        let line_end = self.reply[offset..].find('\n').map(|at| offset + at + 1);
        *self = Self { at: line_end.unwrap_or(self.reply.len()), ..lines(self.reply) };
    }

    fn classify(&mut self, text: &'a str, indent: usize) -> Kind {
        let closes = match self.open {
            // A fence deep in a list ends with the list.
            Some(Open::Fence { column: 4.., marks })
                if indent == 0 && !text.is_empty() && !text.starts_with(marks) =>
            {
                return self.classify_outside(text, indent);
            }
            Some(Open::Fence { marks, column }) => {
                let only_marks =
                    || text.bytes().all(|byte| marks.as_bytes().first() == Some(&byte));
                indent < column + 4 && text.starts_with(marks) && only_marks()
            }
            Some(Open::Html { end }) => text.contains(end),
            None => return self.classify_outside(text, indent),
        };
        if closes {
            self.open = None;
        }
        if closes { Kind::Fence } else { Kind::Fenced }
    }

    fn classify_outside(&mut self, text: &'a str, indent: usize) -> Kind {
        self.open = fence(text, indent).or_else(|| html(text));
        if self.open.is_some() {
            Kind::Fence
        } else if indent >= 4 && (self.after_blank || self.after_indented) {
            Kind::Indented
        } else {
            Kind::Prose
        }
    }
}

fn html(text: &str) -> Option<Open<'_>> {
    let pairs = [("<!--", "-->"), ("<pre>", "</pre>"), ("<code>", "</code>")];
    let (_, end) = pairs.into_iter().find(|(start, _)| text.starts_with(start))?;
    (!text.contains(end)).then_some(Open::Html { end })
}

fn fence(text: &str, indent: usize) -> Option<Open<'_>> {
    let content = list_item(text).unwrap_or(text);
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = content.trim_start_matches(mark);
    let marks = content.strip_suffix(info)?;
    let is_span = mark == '`' && info.contains('`');
    let column = indent + text.len() - content.len();
    (marks.len() >= 3 && !is_span).then_some(Open::Fence { marks, column })
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let whole = self.rest().split_inclusive('\n').next()?;
        let start = self.at;
        let end = self.at + whole.len();
        let text = whole.trim_start_matches('\u{feff}').trim();
        let indent = indent(whole);
        let kind = self.classify(text, indent);
        let opens_paragraph = self.after_blank;
        self.at = end;
        self.after_blank = text.is_empty();
        self.after_indented = kind == Kind::Indented;
        Some(Line { text, kind, indent, start, end, opens_paragraph, after: self.rest() })
    }
}
