use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Spells the tags out, so that a case fits on a line.
fn spelled(text: &str) -> String {
    text.replace("<p>", "<proposed_plan>").replace("</p>", CLOSE).replace("<p ", "<proposed_plan ")
}

#[track_caller]
fn check(reply: &str, expected: &[&str]) {
    let found: Vec<_> = plans(&spelled(reply)).into_iter().map(|plan| plan.text).collect();
    assert_eq!(found, expected.iter().map(|text| spelled(text)).collect::<Vec<_>>());
}

#[test]
fn a_block_is_taken_without_the_text_around_it() {
    check("Intro.\n<p>\n# A\n- b\n</p>\nOutro.", &["# A\n- b"]);
    check("<p>\nA\n</p>\nOn reflection:\n<p>\nB\n</p>", &["A", "B"]);
}

#[test]
fn tags_may_share_a_line_with_the_plan() {
    check("<p>Cache prices.</p>", &["Cache prices."]);
    check("<p>Cache prices.</p> Shall I?", &["Cache prices."]);
    check("<p> # A\n- b\n</p>", &["# A\n- b"]);
    check("<p>\n# A\n- b</p>\nAnything else?", &["# A\n- b"]);
    check("<p>\nA</p>\nOr:\n<p>\nB\n</p>", &["A", "B"]);
}

#[test]
fn letter_case_line_ends_and_margins_do_not_matter() {
    check("<PROPOSED_PLAN>\nA\n</Proposed_Plan>", &["A"]);
    check("\u{feff}<p>\r\n# A\r\n- b\r\n</p>\r\n", &["# A\n- b"]);
    check("    <p>  \n# A\n\t</p> \nDone.", &["# A"]);
    check("<p>\n    # A\n\n    - b\n      - c\n</p>", &["# A\n\n- b\n  - c"]);
}

#[test]
fn an_unclosed_block_runs_to_the_end() {
    check("<p>\n# A\n- b", &["# A\n- b"]);
    check("<p>\nIt ends at </p> or later.\nb", &["It ends at </p> or later.\nb"]);
}

#[test]
fn a_title_attribute_becomes_the_heading_once() {
    check("<p title=\"A > B\">\n- c\n</p>", &["# A > B\n\n- c"]);
    check("<p id=1 TITLE='It \"is\"'>c</p>", &["# It \"is\"\n\nc"]);
    check("<p title=\"Cache\">\n## cache\n- c\n</p>", &["## cache\n- c"]);
    check("<p subtitle=\"A\">\nc\n</p>", &["c"]);
}

#[test]
fn a_marker_in_code_a_quote_or_a_sentence_is_no_plan() {
    for marked in ["<p>\nA\n</p>", "<p>A</p>", "## Accepted Plan\nA"] {
        let prefixed =
            |prefix: &str| format!("{prefix}{}", marked.replace('\n', &format!("\n{prefix}")));
        check(&format!("So:\n```xml\n{marked}\n```"), &[]);
        check(&format!("~~~\n```\n{marked}\n~~~"), &[]);
        check(&format!("````\n```\n{marked}\n```\n````"), &[]);
        check(&format!("- ```\n{}\n  ```", prefixed("  ")), &[]);
        check(&format!("<!--\n{marked}\n-->"), &[]);
        check(&format!("So:\n\n{}", prefixed("    ")), &[]);
        check(&prefixed("> "), &[]);
        check(&format!("I would write {marked}"), &[]);
    }
    check("`<p>` starts it and `</p>` ends it.", &[]);
    check("<p> and </p> are the tags.", &[]);
    check("<p> is the tag.\n\n<p>\nA\n</p>", &["A"]);
    check("<proposed_plans>\nA\n</proposed_plans>", &[]);
}

#[test]
fn a_block_without_words_is_no_plan() {
    check("<p>\n</p>\n<p title=\"A\">...</p>\n<p />\nB", &[]);
}

#[test]
fn a_closing_tag_in_a_plans_code_does_not_end_it() {
    for body in ["A\n```\n<p>\nb\n</p>\n```\nc", "A\n\n    <p>\n    </p>\n\nc", "Use `</p>`\nc"] {
        check(&format!("<p>\n{body}\n</p>\nOutro."), &[body]);
        check(&format!("<p>\n{body}"), &[body]);
    }
}

#[test]
fn a_fence_left_open_does_not_swallow_what_follows_the_plan() {
    check("<p>\nA\n```\nb\n</p>\nOutro.", &["A\n```\nb"]);
}

#[test]
fn a_section_runs_to_the_next_heading_of_its_level_or_above() {
    check("Agreed.\n\n## Accepted Plan\n\n1. a\n### B\nc\n## Notes\nd", &["1. a\n### B\nc"]);
    check("### accepted plan:\na\n```\n# b\n```\n# C", &["a\n```\n# b\n```"]);
    check("Accepted Plan\n---\na\n\nNotes\n---\nb", &["a"]);
    check("## **Accepted Plan:** Cache ##\n- a\n---\nb", &["# Cache\n\n- a\n---\nb"]);
    check("## Accepted Plan\n\n## Accepted Plans\na\n## Accepted plan review\nb", &[]);
}

#[test]
fn one_marker_inside_the_other_gives_one_accepted_plan() {
    for (reply, text) in [
        ("## Accepted Plan\nHere:\n<p>\n# A\n## B\n</p>\nShall I?", "# A\n## B"),
        ("<p>\n## Accepted Plan\na\n## B\n</p>", "a\n## B"),
        ("## Accepted Plan\n1. a\n<p>\n# B\n</p>\n2. c\n## Notes", "1. a\n# B\n2. c"),
    ] {
        check(reply, &[text]);
        assert!(plans(&spelled(reply))[0].accepted);
    }
    check("<p>\n# A\n## Accepted Plan\nb\n</p>", &["# A\n## Accepted Plan\nb"]);
}

#[test]
fn our_own_comment_is_never_a_plan() {
    let comment = "## Agent Plan Update\n\n# A\n## Accepted Plan\nb";
    check(comment, &[]);
    check(&format!("<p>\n{comment}\n</p>"), &[]);
    check(&format!("# Accepted Plan\n{comment}"), &[]);
    check(&format!("{comment}\n<p>\nc"), &[]);
    check(&format!("{comment}\n\nI would change it:\n<p>\nC\n</p>"), &["C"]);
}

/// Replies made of the pieces that steer the scanners.
pub fn jumble() -> impl Strategy<Value = String> {
    let pieces = "<p>|</p>|<p title='|'>|## Accepted Plan|## Agent Plan Update|# |```|~~~|`|> |- |\
        1. |    |\t|\n|\n|\n|\r\n|---|<!--|-->|\u{feff}|\u{a0}|é|A|b |?|？|:|. \
        |。|(|)|password|what ";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..40).prop_map(|pieces| spelled(&pieces.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_plan_has_words_and_does_not_depend_on_line_ends(reply in jumble()) {
        let texts = |reply: &str| plans(reply).into_iter().map(|p| p.text).collect::<Vec<_>>();
        let unix = reply.replace("\r\n", "\n");
        prop_assert!(texts(&unix).iter().all(|text| text.contains(char::is_alphanumeric)));
        prop_assert_eq!(texts(&unix.replace('\n', "\r\n")), texts(&unix));
    }

    #[test]
    fn nothing_in_a_fence_is_a_plan_or_ends_one(example in jumble()) {
        let fence = "`".repeat(200);
        let fenced = format!("{fence}\n{}\n{fence}", example.replace("\r\n", "\n"));
        check(&fenced, &[]);
        check(&format!("<p>\nA\n{fenced}\n</p>\nOutro."), &[&format!("A\n{fenced}")]);
    }
}
