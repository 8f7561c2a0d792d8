mod elsewhere;
mod examples;
mod folding;
mod parts;
mod quick_actions;
mod read_back;
mod reading;
mod removal;

use insta::assert_snapshot;
use plan_to_git_engine::Entry;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::markdown::tests::{config, hazards, hostile};

const URL: &str = "https://github.com/acme/shop/pull/7#issuecomment-1";
const COMMIT: &str = "3f9c2d1e";
const PLAN: &str = "# Cache the price list

Prices change hourly, but we fetch them on every request.

## Steps

1. Add a `PriceCache` that holds a Vec<Price>.
2. Refresh it every five minutes.
3. Ask @alice to review the metrics.

## Tests

- [ ] A stale list is served while the next one loads.";

/// An entry for a plan, with some fields changed.
fn entry(text: &str, changes: Value) -> Entry {
    let title =
        serde_json::from_value::<plan_to_git_engine::Redacted>(text.into()).unwrap().title();
    let mut entry = json!({
        "key": "0a1b", "agent": "Codex", "branch": "price-cache", "commit": COMMIT.repeat(5),
        "decisions": [], "plan": {"title": title, "text": text, "revision": 1, "accepted": false},
    });
    for (name, value) in changes.as_object().unwrap() {
        let is_of_plan = ["revision", "accepted"].contains(&name.as_str());
        (if is_of_plan { &mut entry["plan"] } else { &mut entry })[name] = value.clone();
    }
    serde_json::from_value(entry).unwrap()
}

fn plain(text: &str) -> Entry {
    entry(text, json!({}))
}

fn posted(text: &str) -> Value {
    json!({"revision": 1, "url": URL, "text": text})
}

fn decisions(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(question, answer)| json!({"question": question, "answer": answer})).collect()
}

fn work(linked: &[&str], unplanned: &[&str]) -> Value {
    let file = |path| json!({"path": path, "added": 40, "removed": 2});
    let unplanned = Vec::from_iter(unplanned.iter().map(file));
    json!({"commit": COMMIT.repeat(5), "linked": linked, "unplanned": unplanned})
}

fn first_comment(entries: &[Entry], dialect: &Dialect) -> ComposedComment {
    Composer::default().next(entries, &[], dialect).unwrap()
}

fn body(entry: &Entry, dialect: &Dialect) -> String {
    first_comment(std::slice::from_ref(entry), dialect).body
}

fn rendered(entries: &[Entry]) -> String {
    render(&Update { target: String::new(), entries: entries.to_vec() })
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Posts up to `most` more comments for an entry, knowing only what the earlier ones say.
fn post(entry: &Entry, bodies: &mut Vec<String>, most: usize, dialect: &Dialect) {
    let mut composer = Composer::default();
    for _ in 0..most {
        let markers: Vec<_> = bodies.iter().flat_map(|body| Marker::all_in(body)).collect();
        if markers.iter().any(|marker| marker.progress.is_none()) {
            return;
        }
        let markers: Vec<_> = markers.iter().collect();
        let comment = composer.next(std::slice::from_ref(entry), &markers, dialect).unwrap();
        assert_eq!(Marker::all_in(&comment.body), comment.markers);
        assert!(comment.body.chars().count() <= dialect.max_chars);
        bodies.push(comment.body);
    }
}

fn is_ours(html: &str) -> bool {
    ["<sub>", "</sub>", "<em>", "</em>", "<details>", "<details open>", "</details>"]
        .contains(&html)
        || html.starts_with("<summary>")
        || html.starts_with("<!-- plan-to-git 0a1b")
}

#[test]
fn a_plan_follows_its_decisions() {
    let asked = [("Where should it live?", "In memory."), ("Which?\n\n1. TTL\n2. Push", "1")];
    let entry = entry(PLAN, json!({"accepted": true, "decisions": decisions(&asked)}));
    assert_snapshot!(first_comment(&[entry], &Dialect::default()).body);
}

#[test]
fn a_revision_leads_with_its_diff() {
    let text = PLAN.replace("five minutes", "minute") + "\n- [ ] A failed refresh is logged.";
    assert_snapshot!(rendered(&[entry(&text, json!({"revision": 2, "previous": posted(PLAN)}))]));
}

#[test]
fn a_rewrite_a_return_and_lone_decisions_share_a_comment() {
    let (previous, asked) = (posted(PLAN), decisions(&[("Keep the TTL?", "Yes")]));
    assert_snapshot!(rendered(&[
        entry("# Use the CDN\n\nSet headers.", json!({"revision": 2, "previous": previous})),
        entry(PLAN, json!({"revision": 3, "previous": posted("other"), "returns_to": previous})),
        entry("", json!({"plan": null, "previous": previous, "decisions": asked})),
    ]));
}

#[test]
fn a_long_diff_says_what_it_leaves_out() {
    let old = numbered(400, |n| format!("line {n}\n"));
    let text = rendered(&[entry(&old.replace("0\n", "!\n"), json!({"previous": posted(&old)}))]);
    let shown = text.lines().filter(|line| line.starts_with(['+', '-'])).count();
    assert!(shown > 20 && text.contains(&format!("and {} more changed", 80 - shown)), "{text}");
}

#[test]
fn a_diff_wraps_changed_paragraphs_and_clips_those_around_them() {
    let words = "word ".repeat(17);
    let plan = |end| format!("# Plan\n{words}unchanged ending\n{words}{end} ending");
    let text = rendered(&[entry(&plan("current"), json!({"previous": posted(&plan("earlier"))}))]);
    let start = words.trim_end();
    let diff = format!("  {start} …\n- {start}\n-   earlier ending\n+ {start}\n+   current ending");
    assert!(text.contains(&diff), "{text}");
}

#[test]
fn one_plans_link_definitions_do_not_reach_another() {
    let plan = |page| plain(&format!("# Plan\n[doc]\n\n[doc]: https://a.b/{page}"));
    let text = rendered(&[plan(1), plan(2)]);
    assert!(text.contains("[doc](https://a.b/1)"), "{text}");
    assert!(text.contains("[doc](https://a.b/2)"), "{text}");
    assert_eq!(hazards(&text, is_ours), Vec::<String>::new());
}

#[test]
fn names_in_the_byline_stay_names() {
    let text = rendered(&[entry(PLAN, json!({"agent": "-     @bob *", "branch": "`</sub>"}))]);
    assert!(
        text.contains("<sub>- @\u{200b}bob \\* · `` `</sub> `` · planned at 3f9c2d1"),
        "{text}"
    );
}

#[test]
fn a_marker_counts_only_right_under_the_heading() {
    let ours = first_comment(&[plain("```\n<!-- plan-to-git ffff -->\n```")], &Dialect::default());
    assert_eq!(Marker::all_in(&ours.body), [Marker { key: "0a1b".into(), progress: None }]);
    assert_eq!(Marker::all_in(&ours.body.replace('\n', "\r\n")), ours.markers);
    assert_eq!(Marker::all_in(&format!("As I said:\n{}", ours.body)), []);
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn no_field_can_act_or_swallow_the_next_entry(texts in [(); 6].map(|()| hostile())) {
        let [plan, old, agent, branch, question, answer] = texts;
        let entry = entry(&format!("{plan}\nsame\nlines"), json!({
            "work": work(&["a"], &[&branch]),
            "agent": agent, "branch": branch, "previous": posted(&format!("{old}\nsame\nlines")),
            "decisions": decisions(&[(&question, &answer)]),
        }));
        let text = rendered(&[entry, plain("# Next")]);
        prop_assert_eq!(hazards(&text, is_ours), Vec::<String>::new(), "{}", text);
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&text));
        prop_assert!(html.contains("<hr />\n<h3>Next</h3>"), "{}", text);
        for (tag, count) in [("<h1", 0), ("<h2", 1), ("<h3", 2), ("<sub>", 2), ("</sub>", 2)] {
            prop_assert_eq!(html.matches(tag).count(), count, "{} in {}", tag, text);
        }
        prop_assert_eq!(html.matches("<details").count(), html.matches("</details>").count());
    }
}
