//! What is read back from comments: those of earlier releases, and those that we post now.

use plan_to_git_engine::PostedPlan;
use proptest::prelude::*;
use serde_json::json;

use super::examples::*;
use super::*;

fn read_all(bodies: &[String]) -> Vec<PostedPlan> {
    let urls: Vec<_> = (0..bodies.len()).map(comment_url).collect();
    read(urls.iter().zip(bodies).map(|(url, body)| (url.as_str(), body.as_str())))
}

fn answers(plan: &PostedPlan) -> Vec<&str> {
    plan.decisions.iter().map(|decision| decision.answer.as_str()).collect()
}

fn filled_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty()).collect()
}

#[test]
fn a_plan_of_release_0_2_is_read_with_its_revision_and_all_decisions() {
    let plans = read_all(&posted_by_0_2());
    let [cache, _] = &plans[..] else { panic!("{plans:#?}") };
    assert_eq!(cache.title, "Cache prices");
    assert_eq!(cache.agent.as_deref(), Some("Claude Code"));
    assert_eq!(cache.commit.as_deref(), Some("ef994d9"));
    assert_eq!(cache.url, Some(comment_url(2)));
    assert_eq!(answers(cache), ["Redis", "No", "A day"]);
    let expected = OLD_CACHE
        .replace("a minute", "a day")
        .replace("rs:3", "rs#L3")
        .replace("@acme/cache", "`@acme/cache`")
        .replace("guide][1]", "guide](https://example.com/guide)");
    assert_eq!(cache.text.as_deref(), Some(expected.trim_end()));
}

#[test]
fn a_return_gives_the_earlier_text_although_two_plans_shared_its_comment() {
    for bodies in [posted_by_0_1(), posted_by_0_2()] {
        let audit = &read_all(&bodies)[1];
        assert_eq!(audit.text.as_deref(), Some(old_audit().trim_end()));
        assert_eq!((&audit.url, audit.decisions.len()), (&Some(comment_url(0)), 0));
    }
}

#[test]
fn the_parts_of_release_0_1_are_joined() {
    let plans = read_all(&posted_by_0_1());
    let [cache, _, data] = &plans[..] else { panic!("{plans:#?}") };
    assert_eq!(answers(cache), ["Redis", "No", "A day"]);
    assert!(
        cache.text.as_ref().unwrap().contains("Ask @alice about step #2, and keep a Vec<Price>")
    );
    assert_eq!(data.text.as_deref(), Some(old_data().trim_end()));
}

#[test]
fn an_edit_in_a_browser_or_a_second_clones_copy_changes_nothing() {
    let bodies = posted_by_0_1();
    let edited: Vec<_> = bodies.iter().map(|body| body.trim_end().replace('\n', "\r\n")).collect();
    assert_eq!(read_all(&edited), read_all(&bodies));
    assert_eq!(read_all(&[bodies.clone(), bodies.clone()].concat()), read_all(&bodies));
}

#[test]
fn a_plan_stays_one_plan_when_a_comment_is_deleted() {
    let mut bodies = posted_by_0_2();
    bodies[0].clear();
    let plans = read_all(&bodies);
    let titles: Vec<_> = plans.iter().map(|plan| plan.title.as_str()).collect();
    assert_eq!(titles, ["Cache prices", "Audit logins"]);
    assert_eq!(answers(&plans[0]), ["No", "A day"]);
    assert_eq!(plans[1].text, None);
}

#[test]
fn a_renamed_revision_is_told_from_its_neighbour_by_its_lines() {
    let first = [entry(PLAN, json!({"key": "a"})), entry("# Other\n\nText.", json!({"key": "b"}))];
    let renamed = PLAN.replace("Cache the price list", "Keep prices");
    let previous = json!({"revision": 1, "url": comment_url(0), "text": PLAN});
    let second = entry(&renamed, json!({"key": "c", "revision": 2, "previous": previous}));
    let dialect = Dialect::default();
    let plans = read_all(&[first_comment(&first, &dialect).body, body(&second, &dialect)]);
    let titles: Vec<_> = plans.iter().map(|plan| plan.title.as_str()).collect();
    assert_eq!(titles, ["Keep prices", "Other"]);
}

#[test]
fn a_comment_that_a_plan_quotes_is_no_entry() {
    let quoted = format!("# Reader\n\n````\n{}````", posted_by_0_2()[0]);
    let entries = [entry(&quoted, json!({"key": "a"})), entry(PLAN, json!({"key": "b"}))];
    let plans = read_all(&[first_comment(&entries, &Dialect::default()).body]);
    let texts: Vec<_> = plans.into_iter().filter_map(|plan| plan.text).collect();
    assert_eq!(texts, [&quoted.replace('\u{200b}', ""), PLAN]);
}

#[test]
fn a_line_that_was_cut_is_whole_again() {
    for line in ["word ".repeat(900) + "end", "x".repeat(4_000), "字".repeat(4_000)] {
        for text in [format!("# Plan\n\n{line}"), format!("# Plan\n\n```json\n{line}\n```")] {
            let mut bodies = Vec::new();
            post(
                &plain(&text),
                &mut bodies,
                9,
                &Dialect { max_chars: 1_500, ..Dialect::default() },
            );
            assert_eq!(read_all(&bodies)[0].text.as_ref(), Some(&text));
        }
    }
}

#[test]
fn a_part_of_a_long_line_may_have_been_emptied_in_the_browser() {
    let text = format!("# Plan\n\n```\n{}\n```", "字".repeat(4_000));
    let mut bodies = Vec::new();
    post(&plain(&text), &mut bodies, 9, &Dialect { max_chars: 1_500, ..Dialect::default() });
    let removed = bodies[1].matches('字').count();
    bodies[1] = bodies[1].replace("字\n", "").replace('字', "");

    let left = read_all(&bodies)[0].text.clone().unwrap();
    assert_eq!(left, text.replacen('字', "", removed));
    assert!(was_cut(bodies.iter().map(String::as_str), &["0a1b".into()], &text));
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn what_is_posted_is_read_back(
        texts in prop::collection::vec(plan_text(), 1..4),
        asked in prop::collection::vec((sentence(), sentence()), 0..8),
        dialect in dialect(),
    ) {
        let pairs: Vec<_> = asked.iter().map(|(q, a)| (q.as_str(), a.as_str())).collect();
        let mut decided = decisions(&pairs);
        for decision in decided.as_array_mut().unwrap().iter_mut().skip(3) {
            decision["during_work"] = true.into();
        }
        let entries = texts.iter().enumerate().map(|(key, text)| {
            let work = work(&["src/a.rs"], &["src/b.rs"]);
            entry(text, json!({"key": key.to_string(), "decisions": decided, "work": work}))
        });
        let bodies = post_all(&entries.collect::<Vec<_>>(), &dialect);
        let plans = read_all(&bodies);

        prop_assert_eq!(plans.len(), texts.len());
        for (plan, text) in plans.iter().zip(&texts) {
            prop_assert_eq!(filled_lines(plan.text.as_ref().unwrap()), filled_lines(text));
            let found = plan.decisions.iter().map(|it| (it.question.as_str(), it.answer.as_str()));
            prop_assert_eq!(&found.collect::<Vec<_>>(), &pairs);
        }
    }

    #[test]
    fn junk_is_read_without_a_panic_or_a_control_character(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..300usize, hostile()), 12),
    ) {
        let mut bodies = [posted_by_0_1(), posted_by_0_2()].concat();
        for (body, (place, length, junk)) in bodies.iter_mut().zip(edits) {
            let start = body.floor_char_boundary(place.index(body.len()));
            body.replace_range(start..body.floor_char_boundary(start + length), &junk);
        }
        let shown = serde_json::to_string(&read_all(&bodies)).unwrap();
        prop_assert!(!shown.contains("\\u00") && !shown.contains('\u{2067}'), "{}", shown);
    }
}
