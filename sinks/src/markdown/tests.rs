use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{LinkType, TagEnd, TextMergeStream, html};

use super::*;

/// Seeded, unless the environment asks for a longer or another run.
pub fn config(cases: u32) -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    match config.rng_seed {
        RngSeed::Random => ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), ..config },
        RngSeed::Fixed(_) => config,
    }
}

/// Text made of everything that means something to Markdown, GitHub or a bot.
pub fn hostile() -> impl Strategy<Value = String> {
    const PIECES: &str = "\n,\n,\n\n,\r\n,\r, , ,    ,\t,`,``,```,````,~~~,> ,- ,1. ,# ,---,===,*,_,\
        |,|-|-|,\\,[,],(,),],]: ,![,[a],[a]: /u,[^1],[ ] ,<,>,<b>,<div,</details>,<!--,-->,<?,<pre>,\
        <img src=x>,<https://a.b/c>,https://a.b/,www.a.b,@,@alice,@claude,&#64;,&commat;,&,/lgtm,\
        <br>,](a),@a/b,#1,step ,\u{2067},a,word,é,\u{1b},\0,\",!";
    let pieces: Vec<_> = PIECES.split(',').collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

/// What in a text would act on GitHub. `is_ours` tells the HTML that may stand.
pub fn hazards(markdown: &str, is_ours: impl Fn(&str) -> bool) -> Vec<String> {
    let parser = Parser::new_ext(markdown, GITHUB | Options::ENABLE_FOOTNOTES);
    let mut found: Vec<_> = parser.reference_definitions().iter().map(|d| d.0.into()).collect();
    let mut verbatim = false;
    for event in TextMergeStream::new(parser) {
        match &event {
            Event::Start(Tag::CodeBlock(_) | Tag::Link { link_type: LinkType::Email, .. }) => {
                verbatim = true
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Link) => verbatim = false,
            Event::Html(html) | Event::InlineHtml(html)
                if is_ours(html.trim()) || &**html == "<br>" => {}
            Event::Html(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Image { .. } | Tag::FootnoteDefinition(_)) => {
                found.push(format!("{event:?}"));
            }
            Event::Text(text) if !verbatim => {
                let words = text.split_whitespace().filter(|word| !word.contains("a.b"));
                found.extend(words.filter(|word| mentions(word)).map(String::from));
            }
            _ => {}
        }
    }
    let commands = markdown.lines().filter(|line| line.split_whitespace().next() == Some("/lgtm"));
    found.extend(commands.map(String::from));
    found.extend(markdown.split_whitespace().filter(|word| *word == "@claude").map(String::from));
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t' || c == '\u{2067}';
    found.extend(markdown.matches(is_control).map(String::from));
    found
}

fn mentions(word: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric();
    let mut signs = word.match_indices('@');
    signs.any(|(at, _)| !word[..at].ends_with(is_name) && word[at + 1..].starts_with(is_name))
}

fn shown(markdown: &str) -> String {
    let mut out = String::new();
    html::push_html(&mut out, Parser::new_ext(markdown, GITHUB));
    out
}

#[track_caller]
fn assert_escapes(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(escape(text, Flavor::GitHub).replace('\u{200b}', "°"), *expected);
    }
}

#[test]
fn ordinary_text_stays_byte_for_byte() {
    for text in [
        "Use `Vec<String>` if a < b && c > d, or Map<K, V>. See #12, <proposed_plan> and R&D!",
        "Mail dev@example.com or <dev@example.com>; read https://example.com/@scope/pkg.",
        "| a | b |\n|---|--:|\n| `x\\|y` | **z** |",
        "- [ ] open\n- [x] done\n  1. [link](https://example.com/a_(b)) ~~no~~",
        "```mermaid\ngraph TD\n  A[\"<b>\"] --> B\n```",
        "```java\n@Override\n/usr/bin/env\n// <!-- ![x](y) [a]: b\n```",
        "    indented <code>",
        "/api/users changes, and so does scripts/deploy.sh: [REDACTED:token]: gone",
    ] {
        assert_eq!(escape(text, Flavor::GitHub), text);
    }
}

#[test]
fn html_shows_as_written() {
    assert_escapes(&[
        ("a Vec<String>", "a Vec&lt;String>"),
        ("\\<b>", "&lt;b>"),
        ("</details>\n`<b>`", "&lt;/details>\n`<b>`"),
        ("<!-- open\n\n<pre>", "&lt;!-- open\n\n&lt;pre>"),
        ("GET https://a.b/users/<id>", "GET https://a.b/users/<°id>"),
    ]);
}

#[test]
fn a_mention_notifies_nobody_however_it_is_spelled() {
    assert_escapes(&[
        ("@alice and (@org/team)", "@°alice and (@°org/team)"),
        ("\\@a &#64;b &commat;c @&#100;", "\\@°a &#64;°b &commat;°c @°&#100;"),
        ("_@alice_ a@b.co@alice", "_@°alice_ a@b.co@°alice"),
        ("*https://a.b/*@alice", "*https://a.b/*@°alice"),
        ("[ https://a.b/@alice", "[ https://a.b/@°alice"),
        ("`@alice` `@Claude fix`", "`@alice` `@°Claude fix`"),
    ]);
}

#[test]
fn a_slash_command_does_not_fire() {
    assert_escapes(&[
        ("/lgtm\n/any-thing now, then /deploy", "&#47;lgtm\n&#47;any-thing now, then &#47;deploy"),
        ("```\n/approve\n/health\nGET /test\n```", "```\n/°approve\n/health\nGET /test\n```"),
    ]);
}

#[test]
fn an_image_becomes_a_link_and_a_definition_becomes_text() {
    assert_escapes(&[
        ("![x](https://a.b/c)", "\\![x](https://a.b/c)"),
        ("- [a]: b", "- [a]\\: b"),
        ("1. [ ] [^1]: b", "1. [ ] [^1]\\: b"),
    ]);
}

#[test]
fn a_bare_url_cannot_undo_the_code_after_it() {
    assert_escapes(&[("https://a.b/`<img src=x>`", "https://a.b/ `<img src=x>`")]);
}

#[test]
fn a_code_span_cannot_shelter_the_start_of_a_block() {
    assert_escapes(&[("`a\n<pre> <b>`", "`a\n<°pre> <b>`"), ("[a`]: b`", "[a`]°: b`")]);
}

#[test]
fn what_parsers_disagree_on_is_made_plain() {
    assert_escapes(&[("```\n```\t\na", "```\n```\na"), ("`\n|-|\na<b>`", "`\n°|-|\na<b>`")]);
}

#[test]
fn an_open_fence_is_closed() {
    assert_escapes(&[("~~~~rust\nlet a;\n~~~", "~~~~rust\nlet a;\n~~~\n~~~~")]);
}

#[test]
fn control_characters_become_visible() {
    assert_eq!(printable("a\r\nb\rc\t\u{1b}[2J\u{9b}\0"), "a\nb\nc\t␛[2J�␀");
}

#[test]
fn reference_links_keep_their_addresses() {
    let text = "[a], [b][A], [a][], [^1] and `[a]`\n\n[a]: <https://a.b/c d>\n\n[^1]: note";
    let inlined = inline_links(text);
    let expected = "[a](U), [b](U), [a](U), [^1] and `[a]`".replace('U', "https://a.b/c%20d");
    assert_eq!(inlined.lines().next(), Some(&*expected));
}

#[test]
fn headings_move_below_the_title() {
    let text = "# Title\n## A\n> Two\n> lines\n> ---\n\n### B\n###### C\n```\n# code\n```";
    let expected = "\n#### A\n> #### Two lines\n\n##### B\n###### C\n```\n# code\n```";
    assert_eq!(nest_headings(text, Some("Title")), expected);
    assert_eq!(nest_headings("# Other", Some("Title")), "#### Other");
}

#[test]
fn a_cut_prefers_the_edge_of_a_block_and_keeps_a_heading_with_its_text() {
    let cutter = Cutter::new("First block here.\n\n# Head\n\nSecond\nblock\nhere.".into());
    assert_eq!(&cutter.text[..cutter.end(0, 36)], "First block here.\n\n");
}

#[test]
fn what_a_cut_falls_in_is_reopened() {
    for (text, expected) in [
        ("```rust\na\n§b\n```", "```rust\nb\n```"),
        ("```rust\na§b\n```", "```rust\nb\n```"),
        ("7. x\n   - ~~~\n     a\n     §b\n     ~~~", "7. - ~~~\n     b\n     ~~~"),
        ("> ```\n> a\n§> b\n> ```", "> ```\n> b\n> ```"),
        ("| h |\n|---|\n| a |\n§| b |", "| h |\n|---|\n| b |"),
        ("1. a\n§2. b", "2. b"),
    ] {
        let (at, cutter) = (text.find('§').unwrap(), Cutter::new(text.replace('§', "")));
        assert_eq!(cutter.reopening(at) + &cutter.text[at..], expected);
    }
}

proptest! {
    #![proptest_config(config(3_000))]

    #[test]
    fn nothing_in_escaped_text_acts(
        text in hostile(),
        flavor in prop::sample::select(&[Flavor::GitHub, Flavor::GitLab, Flavor::Gitea]),
    ) {
        let escaped = escape(&text, flavor);
        prop_assert_eq!(hazards(&escaped, |_| false), Vec::<String>::new(), "{:?}", escaped);
    }

    #[test]
    fn escaped_text_swallows_nothing(text in hostile()) {
        let html = shown(&format!("{}\n\nafter", escape(&text, Flavor::GitHub)));
        prop_assert!(html == "<p>after</p>\n" || html.ends_with("\n<p>after</p>\n"), "{}", html);
    }

    #[test]
    fn escaping_loses_no_letter(text in hostile()) {
        let letters = |text: &str| text.replace("&lt;", "").replace(|c: char| !c.is_alphabetic(), "");
        prop_assert_eq!(letters(&escape(&text, Flavor::GitHub)), letters(&text));
    }
}
