use plan_to_git_engine::Health;
use serde_json::json;

use super::*;
use crate::testing::redact_with;

/// With settings from the user's own file.
fn custom(settings: Value) -> Custom {
    let origins = [("rules/0", "own/a.toml:1"), ("rules/0/pattern", "own/a.toml:3")];
    let origins = origins.map(|(key, place)| (key.to_owned(), place.to_owned())).into();
    let mut context = Context { origins, ..Context::default() };
    context.env.config_dir = Some("own".into());
    Custom::new(serde_json::from_value(settings).unwrap(), &context).unwrap()
}

fn redact(pattern: &str, text: &str) -> String {
    redact_with(custom(json!({"rules": [{"name": "x", "pattern": pattern}]})), text)
}

#[test]
fn patterns_may_look_around_refer_back_and_name_the_secret() {
    assert_eq!(redact(r"(?<=customer )C-\d+", "customer C-1, C-2"), "customer [REDACTED:x], C-2");
    assert_eq!(redact(r"(\w)\1", "é aa ab"), "é [REDACTED:x] ab");
    assert_eq!(redact(r"id=(?<secret>\d+)|#\d", "id=12 #3"), "id=[REDACTED:x] [REDACTED:x]");
    assert_eq!(redact(r"id=(?<secret>\d*)", "id= id=1"), "id= id=[REDACTED:x]");
}

#[test]
fn a_rule_works_as_meant_in_any_of_tomls_quotes() {
    for pattern in [
        "\u{8}Bluebird\u{8}",
        "Bluebird\n",
        "  Bluebird\r\n  ",
        "(?ix)\n  blue\n  bird\n",
        "B[^\n.]+",
    ] {
        assert_eq!(redact(pattern, "a Bluebird."), "a [REDACTED:x].", "{pattern:?}");
    }
    let rules = json!({"rules": [{"name": "x", "literals": ["Bluebird\n"]}]});
    assert_eq!(redact_with(custom(rules), "a Bluebird."), "a [REDACTED:x].");
}

#[test]
fn a_literal_is_found_however_its_accents_are_written() {
    for literal in ["Caf\u{e9}", "Cafe\u{301}"] {
        let rules = custom(json!({"rules": [{"name": "x", "literals": [literal]}]}));
        assert_eq!(redact_with(rules, "Caf\u{e9} Cafe\u{301}"), "[REDACTED:x] [REDACTED:x]");
    }
}

#[test]
fn literals_that_overlap_go_whole() {
    let rules = json!({"rules": [{"name": "x", "literals": ["a.c", "c.e", "."]}]});
    assert_eq!(redact_with(custom(rules), "a.c.e abc"), "[REDACTED:x] abc");
}

#[test]
fn an_allowed_hit_stays_only_if_it_is_exact() {
    let settings = json!({"rules": [{"name": "x", "pattern": r"C-\d+"}], "allow": ["C-1"]});
    assert_eq!(redact_with(custom(settings), "C-1 C-12"), "C-1 [REDACTED:x]");
}

#[test]
fn a_broken_rule_is_reported_without_its_text_while_sound_rules_go_on() {
    for (mut rule, expected) in [
        (
            json!({"pattern": "(zebra"}),
            "a.toml:3: rule `x`: its pattern does not compile: opening parenthesis without closing parenthesis at byte 6",
        ),
        (json!({"pattern": r"\p{zebra}"}), "its pattern does not compile: invalid class"),
        (json!({"pattern": r"\k<zebra>"}), "its pattern does not compile"),
        (json!({"pattern": "(zebra)*"}), "its pattern matches the empty string"),
        (json!({"pattern": "(?=sound)"}), "its pattern matches the empty string"),
        (json!({"pattern": "zebra".repeat(2000)}), "its pattern is too large"),
        (json!({"pattern": r"(a|aa)+\1(?=zebra)b"}), "its pattern hit the backtrack limit"),
        (json!({"literals": ["zebra", ""]}), "one of its literals is empty"),
        (json!({"literals": ["zebra"], "pattern": "a"}), "it needs either"),
        (json!({"pattern": "(zebra|\nhorse)\n"}), "its own line breaks"),
        (json!({"pattern": "zebra|\nhorse"}), "its own line breaks"),
        (json!({"literals": ["zebra\u{8}ob"]}), "has a control character"),
        (json!({"pattern": r"\w+"}), "it would take most of a plan"),
        (json!({"pattern": r"[aeiou]"}), "it would take most of a plan"),
        (json!({"pattern": r"\s"}), "it would take most of a plan"),
        (json!({}), "it needs either"),
    ] {
        rule["name"] = json!("x");
        let custom = custom(json!({"rules": [rule, {"name": "y", "literals": ["sound"]}]}));
        let mut spans = Vec::new();
        let error = custom.find(&format!("sound {}", "a".repeat(60)), &mut spans).unwrap_err();
        // On a slow machine, the clock stops a pattern before its backtrack limit does.
        let message =
            error.message.replace("it takes too long", "its pattern hit the backtrack limit");
        assert!(message.contains(expected) && !message.contains("zebra"), "{message}");
        assert!(error.hint.is_some());
        assert_eq!(spans, [Span::new(0..5, "y")]);
    }
}

#[test]
fn work_that_does_not_end_is_given_up_on_and_uses_up_the_time_of_all_rules() {
    let time = budget::Time::new();
    let wait_for_ever = || {
        let (_sender, never) = std::sync::mpsc::channel::<()>();
        time.spend(0, move || never.recv()).unwrap_err().message
    };
    assert_eq!(wait_for_ever(), "it takes too long");
    assert_eq!(wait_for_ever(), "the rules of its file take too long together");
    assert!(time.spend(0, || ()).is_err());
}

#[test]
fn a_short_text_may_be_taken_whole_but_not_a_plan() {
    assert_eq!(redact(r"C-\d+", "C-1 C-2"), "[REDACTED:x] [REDACTED:x]");
    for body in ["- one more step\n", "再加一步。"] {
        let custom = custom(json!({"rules": [{"name": "x", "pattern": "(?s)Launch.*"}]}));
        let mut spans = Vec::new();
        let error = custom.find(&format!("# Launch\n{}", body.repeat(5)), &mut spans).unwrap_err();
        assert!(error.message.ends_with("it would take most of a plan"), "{error}");
        assert_eq!(spans, []);
    }
}

#[test]
fn rules_that_take_most_of_a_plan_together_are_all_left_out() {
    let mut rules: Vec<_> =
        "aeiost".chars().map(|c| json!({"name": c, "pattern": format!(r"\b{c}")})).collect();
    rules.extend("cdfmprw".chars().map(|c| json!({"name": c, "literals": [format!(" {c}")]})));
    rules.push(json!({"name": "y", "literals": ["Bluebird"]}));
    let mut spans = Vec::new();
    let error = custom(json!({"rules": rules})).find("Bluebird is a", &mut spans).unwrap_err();
    assert!(error.message.contains("with the other rules, it would take most"), "{error}");
    assert_eq!(spans, [Span::new(0..8, "y")]);
}

#[test]
fn doctor_hears_of_an_example_that_is_missed() {
    let rule = |examples| json!({"name": "x", "pattern": r"C-\d+", "examples": examples});
    let checks = custom(json!({"rules": [rule(["C-1", "D-2"]), rule(["C-1", "C-2"])]})).check();
    assert_eq!(checks[0].message, "own/a.toml:3: rule `x`: it finds nothing in example 2");
    assert_eq!((checks[0].health, checks[1].health), (Health::Failed, Health::Ok));
}

#[test]
fn only_allowing_something_needs_trust() {
    assert!(!Custom::needs_trust("rules", &json!([{"name": "x"}])));
    assert!(!Custom::needs_trust("allow", &json!([])));
    assert!(Custom::needs_trust("allow", &json!(["a"])));
}
