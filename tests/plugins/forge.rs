//! A forge as a plugin: the protocol's optional calls.

use super::*;

const PULL: &str = "https://forge.example.test/acme/shop/7";

/// A command sink that logs each request, and answers a call with the file of its name. Where
/// that file is missing, it breaks down.
struct Scripted(Sandbox);

impl Scripted {
    fn new(calls: &[&str]) -> Self {
        let sandbox = Sandbox::new().with("PLAN_TO_GIT_SETTLE_MS", 100);
        let script =
            r#"cd; call=$(tee -a requests | sed 's/.*"call":"\([a-z]*\)".*/\1/'); cat $call"#;
        sandbox.script("forge", script);
        sandbox.user_config(
            "pipeline = { delivery = 'manual', sinks = ['forge'] }\nsinks.forge.command = ['forge']",
        );
        let forge = Self(sandbox);
        forge.answer("describe", json!({"role": "sink", "calls": calls}));
        forge.answer("target", json!({"target": {"url": PULL}}));
        forge.answer("find", json!({"receipts": []}));
        forge.answer("send", json!({"receipt": {"id": 41}}));
        forge.0.propose("session", "# Cache prices");
        forge
    }

    fn answer(&self, call: &str, mut response: Value) {
        response["protocol"] = json!(1);
        self.0.write(self.0.home.join(call), response.to_string());
    }

    fn requests(&self, call: &str) -> Vec<Value> {
        let log = self.0.read(self.0.home.join("requests"));
        let requests = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        requests.filter(|request| request["call"] == call).collect()
    }
}

#[test]
fn a_sink_gets_only_the_calls_that_it_names_and_is_told_of_a_number() {
    let forge = Scripted::new(&[]);
    forge.0.run("sync --pr 9").ok();
    assert!(forge.requests("target").is_empty() && forge.requests("find").is_empty());
    let sent = &forge.requests("send")[0];
    assert_eq!((&sent["pr"], &sent["update"]["target"]), (&json!(9), &json!("")));
}

#[test]
fn a_sink_chooses_its_target_from_the_branch_the_number_and_the_remotes() {
    let forge = Scripted::new(&["target"]);
    for reason in ["absent", "held"] {
        forge.answer("target", json!({reason: "no review yet", "hint": "open one"}));
        let said = forge.0.run("sync").ok();
        assert!(said.contains("no review yet") && said.contains("open one"), "{said}");
    }
    assert!(forge.requests("send").is_empty());

    forge.answer("target", json!({"target": PULL}));
    forge.0.run("sync --pr 7").ok();
    let asked = forge.requests("target").pop().unwrap();
    assert_eq!((&asked["branch"], &asked["pr"]), (&json!("feature"), &json!(7)));
    assert_eq!(asked["remotes"][0]["fetch"][0]["path"], "acme/shop");
    assert_eq!(forge.requests("send")[0]["update"]["target"], PULL);
}

#[test]
fn a_message_that_the_sink_finds_after_a_breakdown_is_not_sent_again() {
    let forge = Scripted::new(&["target", "find"]);
    std::fs::remove_file(forge.0.home.join("send")).unwrap();
    forge.0.run("sync").failed();
    let attempts = forge.requests("send");
    let key = &attempts[0]["update"]["entries"][0]["key"];

    forge.answer("find", json!({"receipts": [{"id": 41}]}));
    assert!(forge.0.run("sync").failed().contains("lacks `keys`"));
    forge.answer("find", json!({"receipts": [{"id": 41, "keys": [key]}]}));
    forge.0.run("sync").ok();
    assert_eq!((forge.requests("send"), forge.0.states()), (attempts, vec!["posted".into()]));
}

#[test]
fn a_sinks_rate_limit_is_obeyed() {
    let forge = Scripted::new(&[]);
    forge.answer("send", json!({"error": "slow down", "retry_after": 1e300}));
    forge.0.run("sync").failed();
    assert!(forge.0.run("sync").failed().contains("rate limit"));
    assert_eq!(forge.requests("send").len(), 1);
}

#[test]
fn a_sink_that_names_retract_is_told_what_to_delete() {
    for calls in [&["target"][..], &["target", "retract"]] {
        let forge = Scripted::new(calls);
        forge.answer("retract", json!({"receipts": [{"id": 41}]}));
        forge.0.run("sync").ok();
        let run = forge.0.run(&format!("retract {}", forge.0.items()[0]["id"].as_str().unwrap()));
        if !calls.contains(&"retract") {
            assert!(run.failed().contains("by hand") && forge.requests("retract").is_empty());
            continue;
        }
        run.ok();
        let asked = &forge.requests("retract")[0];
        assert_eq!((&asked["target"], &asked["ids"]), (&json!(PULL), &json!(["41"])));
        assert_eq!(asked["keys"][0], forge.requests("send")[0]["update"]["entries"][0]["key"]);
    }
}

#[test]
fn a_sink_that_cannot_retract_says_so_once_and_gets_later_plans() {
    let forge = Scripted::new(&["target"]);
    forge.0.run("sync").ok();
    let id = forge.0.id_of("Cache prices");
    assert!(forge.0.run(&format!("retract {id}")).failed().contains("by hand"));
    assert!(forge.0.run("sync").ok().starts_with("Nothing to post."));
    forge.0.run(&format!("sync {id}")).ok();
    assert_eq!(forge.requests("send").len(), 2);
}

#[test]
fn a_forge_that_answers_why_is_asked_for_the_plans_behind_a_line() {
    let forge = Scripted::new(&["why"]);
    crate::why::commit_line(&forge.0, "cache.rs", "line");
    let commits = json!([forge.0.git("rev-parse HEAD")]);
    let plans = json!([{"title": "Keep prices", "text": "Add `cache.rs`."}]);
    let behind = json!([{"commits": commits, "pull_request": {"url": PULL}, "plans": plans}]);
    forge.answer("why", json!({"behind": behind}));
    assert_eq!(crate::why::titles(&forge.0, "cache.rs:1"), ["Keep prices"]);
    assert_eq!(forge.requests("why")[0]["commits"], commits);

    forge.answer("why", json!({"error": "the server is down"}));
    assert!(forge.0.run("why cache.rs:1").failed().contains("forge: the server is down"));
}
