//! What stands unfolded, and what the folds are called.

use insta::assert_snapshot;
use serde_json::json;

use super::*;

/// What a reviewer sees below the byline, with `▸` for a fold and `°` for the invisible character.
fn seen(entry: &Entry) -> String {
    let body = body(entry, &Dialect::default()).replace('\u{200b}', "°");
    let (_, text) = body.split_once("</sub>").unwrap();
    let closed = |text: &str| match text.split_once("<details>\n<summary>") {
        Some((before, fold)) => format!("{before}▸ {}", fold.split_once("</summary>").unwrap().0),
        None => text.to_owned(),
    };
    text.split("</details>").map(closed).collect::<String>().trim().to_owned()
}

fn seen_of(text: &str) -> String {
    seen(&plain(&format!("# Plan\n\n{text}")))
}

fn steps() -> String {
    numbered(40, |n| format!("- Step {n}\n"))
}

#[test]
fn the_goal_and_the_reasons_stand_in_their_places_and_the_rest_is_folded() {
    let steps = steps();
    let text = seen_of(&format!(
        "> **For Claude:** Work through this task by task.\n\n\
        **Goal:** Serve prices from memory.\n\n**Tools:** Rust\n\n\
        ## Development approach\n\n- Write the tests first.\n\n\
        ## Design\n\n### Decisions\n\n- **Memory.** There is one instance.\n\n\
        ## Tasks\n\n### Task 1: Add the cache\n\n{steps}\n#### Risks\n\nNone.\n\n\
        ### Task 2: Scope it by currency\n\n{steps}\n\
        ## Non-goals\n\n- Stock levels.\n- **CRITICAL: do not touch the schema.**"
    ));
    assert_snapshot!(text);
}

#[test]
fn long_sections_share_a_screen_and_a_half_and_the_labels_name_what_is_left() {
    let reason = "Here is why. ".repeat(20);
    let points = |name| numbered(30, |n| format!("- **{name} {n}.** {reason}\n"));
    let rows = numbered(30, |n| format!("| Risk {n} | {reason} |\n"));
    let (goals, choices) = (points("Aim"), points("Choice"));
    let text = seen_of(&format!(
        "## Goals\n\n{goals}\n## Choices\n\n{choices}\n## Risks\n\n| Risk | Cure |\n|-|-|\n{rows}"
    ));
    for shown in ["**Aim 1.**", "**Choice 3.**", "| Risk 3 |", "▸ More: Choice "] {
        assert!(text.contains(shown), "{shown} in {text}");
    }
    assert!((3_500..5_500).contains(&text.len()), "{}", text.len());
}

#[test]
fn a_short_plan_is_shown_whole() {
    assert!(!seen(&plain(PLAN)).contains('▸'));
}

#[test]
fn no_plan_shows_only_headings_and_a_fold() {
    let steps = steps();
    for text in [
        format!("## Task 1\n\n### Files\n\n{steps}"),
        format!("## Schritte\n\n{steps}"),
        format!("## Steps\n\n1. Do all of this:\n{}", steps.replace("- ", "   - ")),
        format!("## Steps\n\nRun this:\n\n```\n{steps}```\n\n{steps}"),
        format!("## Steps\n\n{}", "Step 0 comes first. ".repeat(900)),
        format!("## Steps\n\n{}", steps.replace("- ", "- IMPORTANT: ")),
    ] {
        let text = seen_of(&text);
        assert!(text.contains("Step 0") && text.contains('▸') && text.len() < 1_200, "{text}");
    }
}

#[test]
fn a_heading_above_all_others_and_bold_lines_are_read_as_an_outline() {
    let steps = steps();
    for text in [
        format!("---\n# Add a cache\n\nWhy.\n\n## Steps\n\n{steps}\n## Risks\n\nStale prices."),
        format!("Why.\n\n**Steps**\n\n{steps}\n**Risks:**\n\nStale prices."),
    ] {
        let text = seen(&plain(&text));
        assert!(
            text.contains("Why.\n\n▸ More: Steps\n") && text.ends_with("Stale prices."),
            "{text}"
        );
    }
}

#[test]
fn what_is_shown_does_not_end_at_a_lead_in() {
    let code = "make\n".repeat(90);
    for lead_in in ["Run this:", "**Run this:**", "**Commands**", "## Steps\n\nRun this:"] {
        let text = seen_of(&format!("Why.\n\n{lead_in}\n\n```\n{code}```"));
        assert!(text.starts_with("Why.\n\n▸ More: "), "{text}");
    }
}

#[test]
fn a_label_is_text_and_looks_inside_a_section_without_a_text_of_its_own() {
    let long = "Make sure that all of the prices stay in the cache for as long as they hold";
    let text = format!(
        "Why.\n\n## The `Vec<u8>` of @bob & #2\n\nA\n\n### Inner\n\nB\n\n## Tasks\n\n### {long}\n\n{}",
        steps()
    );
    let label = "▸ More: The Vec&lt;u8&gt; of @°bob &amp; #°2 · \
        Make sure that all of the prices stay in…";
    assert_eq!(seen_of(&text), format!("Why.\n\n{label}"));
}

#[test]
fn a_code_block_is_shown_whole_or_folded_whole() {
    let diagram =
        |edges| format!("```mermaid\n{}```\n", numbered(edges, |n| format!("A --> {n}\n")));
    let in_item = format!("- The flow is\n  {}", diagram(45).replace('\n', "\n  "));
    for (overview, shown_edges) in [(diagram(17), 17), (diagram(45), 0), (in_item, 0)] {
        let text = seen_of(&format!("## Overview\n\n{overview}\n## Steps\n\n{}", steps()));
        assert_eq!(text.matches("A --> ").count(), shown_edges, "{text}");
    }
    assert_eq!(seen_of(&diagram(45)).matches("A --> ").count(), 45);
}

#[test]
fn a_label_counts_the_rows_that_are_left_of_a_table() {
    let rows = numbered(60, |n| format!("| Danger {n} | Care |\n"));
    let text = seen_of(&format!("## Risks\n\n| Risk | Cure |\n|-|-|\n{rows}"));
    let left = 60 - text.matches("Danger").count();
    assert!(text.ends_with(&format!("▸ More: {left} table rows")), "{text}");
}

#[test]
fn a_label_fits_on_about_a_line() {
    let name = |n| format!("Keep price number {n} in the cache for as long as it holds");
    let points = numbered(60, |n| format!("- **{}.** It is cheap.\n", name(n)));
    let tasks = numbered(60, |n| format!("## Task: {}\n\nDo it.\n\n", name(n)));
    let text = seen_of(&format!("## Choices\n\n{points}\n{tasks}"));
    let (_, label) = text.split_once("▸ ").unwrap();
    assert!(label.contains("then: Task") && label.chars().count() < 130, "{label}");
}

#[test]
fn the_plans_own_overview_comes_before_the_summary_of_a_part() {
    let steps = steps();
    let risks = format!("## Risks\n\n{steps}{steps}");
    let summary = format!("## Research summary\n\nWe looked.\n\n{steps}");
    let text = seen_of(&format!("{summary}\n## Overview\n\nFaster pages.\n\n{risks}"));
    assert!(text.starts_with("▸ More: Research summary\n\n#### Overview\n\nFaster"), "{text}");
    assert!(seen_of(&format!("## Notes\n\n{steps}\n{summary}")).contains("We looked."));
    assert!(seen_of(&format!("{summary}\n## Context\n\n{steps}\n{risks}")).contains("We looked."));
}

#[test]
fn what_is_out_of_scope_is_shown_however_much_is_in_it() {
    let included = steps().repeat(3);
    let text = seen_of(&format!(
        "## Scope\n\n### In scope\n\n{included}\n### Out of scope\n\nStock.\n\nTax.\n\nCarts."
    ));
    assert!(text.ends_with("Out of scope\n\nStock.\n\nTax.\n\nCarts."), "{text}");
}

#[test]
fn no_fold_ends_with_a_heading() {
    let text = seen_of(&format!("Why.\n\n## Steps\n\n{}\n## Notes\n\n### Risks\n\nFew.", steps()));
    assert!(text.ends_with("▸ More: Steps\n\n#### Notes\n\n##### Risks\n\nFew."), "{text}");
}

#[test]
fn a_title_below_a_rule_is_shown_once() {
    assert!(!seen(&plain("---\n# Add a cache\n\nWhy.")).contains("Add a cache"));
}

#[test]
fn five_decisions_stand_unfolded() {
    for before_plan in [0, 3, 5, 6, 8] {
        let asked = |n| json!({"question": format!("{n}?"), "answer": "Yes", "during_work": n >= before_plan});
        let entry = entry(PLAN, json!({"decisions": Vec::from_iter((0..8).map(asked))}));
        let text = seen(&entry);
        let folded =
            text.split("▸ More decisions: ").skip(1).map(|it| it[..1].parse::<u8>().unwrap());
        assert_eq!((text.matches("**Q:**").count(), folded.sum()), (5, 3), "{text}");
        assert_eq!(text.contains("Decided during the work"), before_plan < 8, "{text}");
    }
}
