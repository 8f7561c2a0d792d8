//! The title of a plan.

use super::{FrontMatter, Redacted};

/// Where a first line of prose is cut.
const MAX_LINE_CHARS: usize = 80;
/// Where a heading is cut. One that is cut has to be shown again in full, so few should be.
const MAX_HEADING_CHARS: usize = 120;

impl Redacted {
    /// The first line with any words in it, without heading marks and cut to a title's length.
    ///
    /// Front matter is passed over. Its `title` or `name` counts unless a top-level heading follows.
    pub fn title(&self) -> Self {
        Self(title_of(self))
    }

    /// Its first bytes, with a mark for the rest.
    pub(crate) fn cut_at(&self, length: usize) -> Self {
        Self(format!("{} …", &self[..self.floor_char_boundary(length)]))
    }
}

/// See [`Redacted::title`].
pub(crate) fn title_of(text: &str) -> String {
    let front_matter = FrontMatter::of(text);
    let body = front_matter.map_or(text.trim_start_matches('\u{feff}'), |it| it.body);
    let field = |name| front_matter?.field(name);
    let named = field("title").or_else(|| field("name"));
    match (first_words(body), named) {
        (Some(line), _) if line.is_top_heading => shortened(line.words, MAX_HEADING_CHARS),
        (_, Some(name)) => shortened(&name, MAX_HEADING_CHARS),
        (Some(line), None) => shortened(line.words, MAX_LINE_CHARS),
        (None, None) => shortened(field("overview").as_deref().unwrap_or("Plan"), MAX_LINE_CHARS),
    }
}

struct FirstLine<'a> {
    words: &'a str,
    is_top_heading: bool,
}

fn first_words(text: &str) -> Option<FirstLine<'_>> {
    let has_words = |line: &&str| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        let is_comment = line.starts_with("<!--") && line.ends_with("-->");
        line.contains(char::is_alphanumeric) && !is_fence && !is_comment
    };
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(has_words)?;
    let is_underlined = lines.next().is_some_and(|next| next.starts_with("=="));
    Some(FirstLine {
        words: line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim(),
        is_top_heading: line.starts_with("# ") || is_underlined,
    })
}

/// Cuts between words, and before a code span rather than inside it.
fn shortened(title: &str, max_chars: usize) -> String {
    let Some((limit, next)) = title.char_indices().nth(max_chars) else { return title.to_owned() };
    let mut kept = &title[..limit];
    if !is_word_edge(next) {
        kept = kept.trim_end_matches(|c| !is_word_edge(c));
    }
    if kept.matches('`').count() % 2 == 1 {
        kept = kept.rsplit_once('`').map_or(kept, |(before, _)| before);
    }
    kept = kept.trim_end().trim_end_matches([',', ';', ':', '(']).trim_end();
    if kept.is_empty() {
        kept = &title[..limit];
    }
    format!("{kept}…")
}

/// Thai, Chinese and Japanese are written without spaces, and may be cut anywhere.
fn is_word_edge(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_titles(cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            for text in [text.to_string(), windows] {
                assert_eq!(&*Redacted(text.clone()).title(), *expected, "{text:?}");
            }
        }
    }

    #[test]
    fn front_matter_gives_way_to_the_heading() {
        assert_titles(&[
            ("---\nowner: web\n---\n\n# Cache prices", "Cache prices"),
            ("\n---\ntitle: Other\n...\nCache prices\n===", "Cache prices"),
            ("---\n# a comment\ntags:\n- a\n\nowner: web\n---\n## Cache prices", "Cache prices"),
            ("<!-- 0a1b 2c3d -->\n# Cache prices", "Cache prices"),
        ]);
    }

    #[test]
    fn without_a_top_heading_the_front_matter_names_the_plan() {
        assert_titles(&[
            ("---\ntitle: feat: cache prices\nname: x\n---\n## Overview", "feat: cache prices"),
            ("---\ntodos:\n  - id: a\n    name: no\nname: 'Don''t wait'\n---", "Don't wait"),
            ("---\ntitle: >-\n  Cache\n  prices\nowner: web\n---\nSteps", "Cache prices"),
            ("+++\nTitle = \"The \\\"fast\\\" path\"\n+++\nSteps", "The \"fast\" path"),
            ("---\nname: \"\"\noverview: Cache prices.\n---\n", "Cache prices."),
            ("---\nowner: web\n---\n", "Plan"),
        ]);
    }

    #[test]
    fn text_between_two_rules_is_no_front_matter() {
        assert_titles(&[
            ("---\n# Cache prices\n\nGoal: speed\n---\nMore", "Cache prices"),
            ("---\nGoal: speed\nWe cache the prices.\n---\nMore", "Goal: speed"),
            ("---\nGoal: speed", "Goal: speed"),
        ]);
    }

    #[test]
    fn a_long_title_is_cut_between_words() {
        let start = "word ".repeat(14);
        assert_titles(&[
            (&format!("{start}and, afterwards more"), &format!("{start}and…")),
            (&format!("{start}everything more"), &format!("{start}everything…")),
            (&format!("{start}in `a long name`"), &format!("{start}in…")),
            (&format!("# {start}and, afterwards more"), &format!("{start}and, afterwards more")),
            (&format!("# {start}{start}"), &format!("{}word…", "word ".repeat(23))),
            (&format!("a {}", "缓".repeat(99)), &format!("a {}…", "缓".repeat(78))),
        ]);
    }
}
