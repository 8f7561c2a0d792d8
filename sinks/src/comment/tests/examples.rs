//! Plans and comments to read back.

use proptest::prelude::*;

use super::*;

/// The plan that releases 0.1 and 0.2 posted first, and then revised to "a day".
pub const OLD_CACHE: &str = "---
owner: web
---

# Cache prices

Ask @alice about step #2, and keep a Vec<Price> in [price.rs](src/price.rs:3).

## Steps

- [ ] Add `src/cache.rs` with @acme/cache.
- [ ] Keep prices for a minute.
- [ ] Log each miss.

/deploy when done. See ![the flow](https://example.com/flow.png) and [the guide][1].

[1]: https://example.com/guide
";

/// The plan that shared that comment. They revised it, and then returned to it.
pub fn old_audit() -> String {
    let steps = numbered(50, |n| format!("{0}. Check rule {0}.\n", n + 1));
    format!("# Audit logins\n\nWrite one row for every attempt.\n\n## Steps\n\n{steps}")
}

/// The plan that 0.1 posted in four parts. Each "wide" stood 200 times, here and in the comments.
pub fn old_data() -> String {
    let rows = numbered(80, |n| format!("| {n} | wide |\n"));
    let code = numbered(80, |n| format!("let line_{n} = \"wide \";\n"));
    format!(
        "# Move the data\n\n| Row | Note |\n|---|---|\n{rows}\n```rust\n{code}```\n\nThe end.\n"
    )
}

pub fn posted_by_0_1() -> Vec<String> {
    serde_json::from_str(include_str!("posted/0.1.json")).unwrap()
}

pub fn posted_by_0_2() -> Vec<String> {
    serde_json::from_str(include_str!("posted/0.2.json")).unwrap()
}

pub fn comment_url(index: usize) -> String {
    format!("https://github.com/acme/shop/pull/1#issuecomment-{}", 5_000_000_001 + index)
}

/// Any forge's, at times with so small a limit that plans come in parts.
pub fn dialect() -> impl Strategy<Value = Dialect> {
    let forges = [Dialect::github, Dialect::gitlab, Dialect::gitea];
    let dialects = forges.map(|forge| forge("https://github.com/acme/shop")).to_vec();
    (prop::sample::select(dialects), prop::sample::select(&[2_500, 65_535]))
        .prop_map(|(dialect, max_chars)| Dialect { max_chars, ..dialect })
}

/// Words, many of which some forge would act on.
pub fn sentence() -> impl Strategy<Value = String> {
    const WORDS: &str = "cache,the,prices,42,größe,缓存,@alice,@claude,step #2,Vec<u8>,`a<b>`,/lgtm,\
        ~50,$1,[[Page]],Fixes #1,<!-- note -->,**bold**,R&D,dev@example.com,https://a.b/c,\
        ![flow](https://a.b/c.png),[a](src/a.rs#L3)";
    let words = prop::sample::select(Vec::from_iter(WORDS.split(',')));
    prop::collection::vec(words, 1..12).prop_map(|words| format!("Use {}.", words.join(" ")))
}

/// A plan with a title, and sections of every kind of block.
pub fn plan_text() -> impl Strategy<Value = String> {
    let headings = prop::sample::select(&["Goal", "Steps", "Risks", "Tests", "Alternatives"]);
    let section = (headings, prop::collection::vec(sentence(), 1..12), 0..6usize);
    let section = section.prop_map(|(heading, sentences, kind)| {
        let (start, before, after, end) = [
            ("", "", "\n", ""),
            ("", "- [ ] ", "", ""),
            ("1. First\n", "   - ", "", ""),
            ("", "> ", "", ""),
            ("| a | b |\n|---|---|\n", "| c | ", " |", ""),
            ("```text\n", "", "", "```\n"),
        ][kind];
        let lines: String = sentences.iter().map(|it| format!("{before}{it}{after}\n")).collect();
        format!("\n## {heading}\n\n{start}{lines}{end}")
    });
    let front_matter = prop::sample::select(&["", "---\nowner: web\n---\n"]);
    (front_matter, prop::collection::vec(section, 1..8))
        .prop_map(|(front, sections)| format!("{front}# Keep a `Vec<u8>`\n{}", sections.concat()))
}

/// The comments of a whole delivery.
pub fn post_all(mut entries: &[Entry], dialect: &Dialect) -> Vec<String> {
    let mut composer = Composer::default();
    let mut bodies = Vec::new();
    let mut markers: Vec<Marker> = Vec::new();
    while let Some(comment) = composer.next(entries, &Vec::from_iter(&markers), dialect) {
        entries = &entries[comment.markers.iter().filter(|it| it.progress.is_none()).count()..];
        markers.extend(comment.markers);
        bodies.push(comment.body);
    }
    bodies
}
