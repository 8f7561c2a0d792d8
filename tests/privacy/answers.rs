//! How much of an answer is published.

use serde_json::json;

use super::agents::{AGENTS, Agent, Session};
use crate::common::workshop::*;
use crate::common::{Sandbox, stop};

const STORE: &str = "Which store should hold it?";
const DATE: &str = "When should it ship?";
const OWN_WORDS: [&str; 3] = ["Northwind", "surgery", "boss"];

/// One answer that is cut, one in the plan's words, and two that stay local. The plan is approved.
fn plan_with_answers(agent: Agent, place: &Sandbox) -> Session {
    let mut session = Session::new(agent, place, 1);
    session.prompt("Plan a cache.");
    session.answer(STORE, ["Redis", "Memory"], "Redis, since Northwind complained again");
    session.answer("Which tier?", ["Gold", "Silver"], "Gold, hang on, my boss wants Silver");
    session.reply(DATE).prompt("before my surgery");
    session.reply("Which structure?").prompt("Use an LRU map");
    session.approve(CACHE);
    session
}

#[track_caller]
fn assert_has_only_the_choices(published: &str) {
    for text in ["Redis …", "Use an LRU map"] {
        assert!(published.contains(text), "no {text} in {published}");
    }
    for text in OWN_WORDS.iter().chain(&["Gold", DATE]) {
        assert!(!published.contains(text), "{text} in {published}");
    }
}

/// The work is done, committed and pushed.
fn carry_out(session: &mut Session) {
    session.place.edit(CACHE_FILES);
    session.reply("Done.");
    session.place.commit_all("Cache prices");
    session.place.push();
}

#[test]
fn a_sink_gets_the_agents_words_and_render_has_the_whole_answer() {
    for agent in AGENTS {
        let sandbox = Sandbox::offline();
        plan_with_answers(agent, &sandbox).reply("Done.");
        assert_has_only_the_choices(&sandbox.run("sync").ok());
        let rendered = sandbox.run("render").ok();
        for word in OWN_WORDS {
            assert_eq!(rendered.matches(word).count(), 1, "{agent:?}: {rendered}");
        }
        sandbox.wait_for_processes();
    }
}

#[test]
fn no_comment_plugin_notice_or_why_has_more() {
    let shop = Workshop::inline();
    let answer = json!({"protocol": 1, "role": "sink", "receipt": {}}).to_string();
    let plugin = json!(["sh", "-c", r#"cat >> "$HOME/requests"; echo "$0""#, answer]);
    let pipeline = "[pipeline]\ndelivery = 'inline'\nsinks = ['github', 'chat']";
    shop.user_config(&format!("{pipeline}\n[sinks.chat]\ncommand = {plugin}"));
    shop.git("checkout -b topic");
    carry_out(&mut plan_with_answers(Agent::Claude, &shop));
    shop.settle();
    assert_has_only_the_choices(&shop.run("why src/cache.rs --full").ok());
    assert_has_only_the_choices(&shop.run("why src/cache.rs --json").ok());

    shop.hub.add_pr("topic");
    assert_has_only_the_choices(&shop.run("sync --dry-run").ok());
    let notice = shop.pipe("hook --source codex --notify", stop("s", "Hi.").to_string()).ok();
    assert!(
        notice.contains("Posted") && !OWN_WORDS.iter().any(|it| notice.contains(it)),
        "{notice}"
    );
    assert_has_only_the_choices(&shop.hub.comments()[0].body);
    assert_has_only_the_choices(&shop.read("../requests"));
}

#[test]
fn a_note_has_no_more_and_can_be_retracted_and_written_again() {
    for sinks in ["'notes'", "'github', 'notes'"] {
        let shop = Workshop::inline();
        shop.user_config(&format!("[pipeline]\ndelivery = 'inline'\nsinks = [{sinks}]"));
        carry_out(&mut plan_with_answers(Agent::Claude, &shop));
        shop.settle();
        let id = shop.id_of("Cache prices");
        let said = shop.run(&format!("retract {id}")).ok();
        assert!(said.contains("git push origin refs/notes/plans"), "{said}");
        shop.run(&format!("sync {id}")).ok();
        assert_has_only_the_choices(&shop.git("notes --ref plans show"));
        assert!(shop.run(&format!("drop {id}")).ok().contains("Its note remains"));
    }
}

#[test]
fn sync_id_posts_one_answer_whole_in_place_of_its_start() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    carry_out(&mut plan_with_answers(Agent::Claude, &shop));
    shop.hub.add_pr("topic");
    shop.settle();
    let counts =
        || ["Redis …", "Northwind", "surgery", "boss", HOURLY].map(|it| shop.hub.count(it));
    shop.run(&format!("sync {}", shop.id_of("Cache prices"))).ok();
    assert_eq!(counts(), [1, 0, 0, 0, 1]);
    shop.run(&format!("sync {}", shop.id_of(STORE))).ok();
    assert_eq!(counts(), [0, 1, 0, 0, 1]);
    shop.run(&format!("sync {}", shop.id_of(DATE))).ok();
    assert_eq!(counts(), [0, 1, 1, 0, 1]);
}

#[test]
fn a_repository_needs_trust_to_post_whole_answers() {
    let sandbox = Sandbox::offline();
    plan_with_answers(Agent::Claude, &sandbox).reply("Done.");
    sandbox.write("plugins.toml", "pipeline.post_answers = 'full'");
    let untrusted = sandbox.run("sync");
    assert!(untrusted.stderr.contains("plan-to-git trust"), "{untrusted:?}");
    assert!(!OWN_WORDS.iter().any(|word| untrusted.stdout.contains(word)), "{untrusted:?}");
    sandbox.run("trust --yes").ok();
    let posted = sandbox.run("sync").ok();
    assert!(OWN_WORDS.iter().all(|word| posted.contains(word)), "{posted}");
    sandbox.wait_for_processes();
}

#[test]
fn one_work_trees_setting_posts_no_whole_answers_of_another() {
    let shop = Workshop::inline();
    shop.git("worktree add -b topic ../tree");
    let tree = shop.at("../tree");
    tree.reply("s", "Redis or memory?");
    tree.prompt("s", "Redis, since Northwind complained again");
    tree.propose("s", CACHE);
    tree.edit(CACHE_FILES);
    tree.commit_all("Cache prices");
    tree.push();
    shop.hub.add_pr("topic");
    shop.write("plugins.toml", "[pipeline]\npost_answers = 'full'");
    shop.commit_all("Post whole answers");
    shop.run("trust --yes").ok();
    shop.settle();
    assert_eq!(shop.hub.count("Northwind"), 0);
    tree.run("sync").ok();
    assert_eq!(["Redis …", "Northwind"].map(|text| shop.hub.count(text)), [1, 0]);
}
