//! No GitLab comment runs a quick action. The judge is a model of GitLab's extractor.

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::*;

/// The commands that GitLab would run from a note. Any word counts as a command's name.
fn quick_actions(note: &str) -> Vec<String> {
    let outside = outside_quote_fences(note);
    let paragraphs = outside.iter().flat_map(|text| top_level_paragraphs(text));
    paragraphs.flat_map(commands).collect()
}

/// A bare `>>>` opens a quote unless it is in code. The next one closes it, in code too.
fn outside_quote_fences(note: &str) -> Vec<String> {
    let mut outside = Vec::new();
    let mut text = String::new();
    let mut in_quote = false;
    for line in note.split_inclusive('\n') {
        let is_fence = line.trim().starts_with(">>>") && line.trim().chars().all(|c| c == '>');
        if in_quote {
            in_quote = !is_fence;
        } else if is_fence && !ends_in_code(&format!("{text}{line}")) {
            outside.push(std::mem::take(&mut text));
            in_quote = true;
        } else {
            text += line;
        }
    }
    outside.push(text);
    outside
}

fn ends_in_code(text: &str) -> bool {
    Parser::new(text).into_offset_iter().any(|(event, range)| {
        matches!(event, Event::Start(Tag::CodeBlock(_))) && range.end >= text.trim_end().len()
    })
}

/// From the start of their first line. `<details>` is a block of its own, and contains nothing.
fn top_level_paragraphs(text: &str) -> Vec<&str> {
    let mut paragraphs = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if depth == 0 && event == Event::Start(Tag::Paragraph) {
            let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
            paragraphs.push(&text[start..range.end]);
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    paragraphs
}

/// `/name` or `/name arguments` at column 0, unless it stands between two single backticks.
fn commands(paragraph: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut skipped_to = 0;
    for (at, c) in paragraph.char_indices() {
        let rest = &paragraph[at + c.len_utf8()..];
        if at < skipped_to {
            continue;
        }
        if c == '`' {
            let closing = rest.char_indices().skip(1).find(|&(_, c)| c == '`');
            skipped_to = closing.map_or(0, |(end, _)| at + 1 + end + 1);
        } else if c == '/' && (at == 0 || paragraph[..at].ends_with('\n')) {
            let name = rest.split(char::is_whitespace).next().unwrap();
            if name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphabetic() || c == '_')
            {
                found.push(name.to_owned());
            }
        }
    }
    found
}

fn gitlab() -> Dialect {
    Dialect::gitlab("https://gitlab.com/acme/shop")
}

/// Lines that open and close blocks, with commands among them.
fn commanding() -> impl Strategy<Value = String> {
    const LINES: &str = ",,,>>>,>>>, >>> ,>>>>,- >>>,>>> [!note],```,```,~~~,``,`,a ``b,c`` d,\
        /draft,/unlock,/title a,/CLOSE,/target_branch b,/ſhrug,/a/b,<details>,</details>,<div>,\
        <!--,- a,> a,    a,---,a: b,|a|,|-|,|<br>|,# /ready,[a](,),[a](b:1),@a/b,word";
    let line = prop_oneof![9 => prop::sample::select(Vec::from_iter(LINES.split(','))).prop_map(String::from), 1 => hostile()];
    prop::collection::vec(line, 0..12).prop_map(|lines| lines.join("\n"))
}

#[test]
fn code_that_is_safe_on_github_would_run_on_gitlab() {
    for (text, command) in
        [(">>>\n```\n>>>\n/draft\n```", "draft"), ("``a\n`b\n/unlock\nc``", "unlock")]
    {
        let entry = plain(&format!("# Plan\n\n{text}"));
        assert_eq!(quick_actions(&body(&entry, &Dialect::default())), [command]);
        assert_eq!(quick_actions(&body(&entry, &gitlab())), [""; 0]);
    }
}

proptest! {
    #![proptest_config(config(1_000))]

    #[test]
    fn no_field_runs_a_quick_action(texts in [(); 6].map(|()| commanding())) {
        let [plan, old, name, question, answer, path] = texts;
        let mut asked = decisions(&[(&question, &answer), (&answer, &question)]);
        asked[1]["during_work"] = true.into();
        let entries = [
            entry(&plan, json!({"agent": name, "branch": name, "decisions": asked})),
            entry(&format!("{plan}\n{old}"), json!({"previous": posted(&old), "work": work(&["b"], &[&path])})),
            plain(&format!("---\na: b\n  {}\n---\n{}{plan}", name.replace('\n', "\n  "), "a\n\n".repeat(26))),
        ];
        let body = first_comment(&entries, &gitlab()).body;
        prop_assert_eq!(quick_actions(&body), [""; 0], "{}", body);
        prop_assert_eq!(hazards(&body, is_ours), [""; 0], "{}", body);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn no_cut_exposes_a_quick_action(blocks in prop::collection::vec(commanding(), 60)) {
        let entry = plain(&format!("# Plan\n\n{}", blocks.join(" /draft\n")));
        let mut bodies = Vec::new();
        post(&entry, &mut bodies, 99, &Dialect { max_chars: 800, ..gitlab() });
        prop_assert!(bodies.len() > 1);
        for body in bodies {
            prop_assert_eq!(quick_actions(&body), [""; 0], "{}", body);
        }
    }
}
