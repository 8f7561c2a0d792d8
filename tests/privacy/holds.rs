//! `#private`, and requests in plain words.

use super::agents::{AGENTS, Agent, Session};
use crate::common::workshop::*;
use crate::common::{Sandbox, tagged};

/// A way to type some words in a session that makes a plan. It gets the session, the words and the
/// plan, and returns with the plan accepted.
type Way = fn(Session, &str, &str);

/// Each has a title for its plan that is like no other's.
const WAYS: [(&str, Way); 9] = [
    ("Prompt", |mut session, typed, plan| {
        session.prompt(typed).approve(plan).reply("Done.");
    }),
    ("Answer", |mut session, typed, plan| {
        session.prompt("Plan it.").answer("Which store?", ["Redis", "Memory"], typed);
        session.approve(plan).reply("Done.");
    }),
    ("Feedback", |mut session, typed, plan| {
        session.prompt("Plan it.").refuse(&format!("{plan} Soon."), typed);
        session.approve(plan).reply("Done.");
    }),
    ("Folder", |mut session, typed, plan| {
        let project = session.place.clone();
        session.place = project.at("..");
        session.prompt(typed).reply("I see.");
        session.place = project;
        session.prompt("Plan it.").approve(plan).reply("Done.");
    }),
    ("Unheard answer and resume", |mut session, typed, plan| {
        session.do_hooks_run = false;
        session.prompt("Look.").answer("Which store?", ["Redis", "Memory"], typed).reply("I see.");
        session.do_hooks_run = true;
        session.resume().prompt("Plan it.").approve(plan).reply("Done.");
    }),
    ("Missed afterthought", |mut session, typed, plan| {
        session.prompt("Plan it.").approve(plan).reply("Done.");
        session.place.wait_for_look();
        // OpenCode has no transcript that could be searched later.
        session.do_hooks_run = session.agent == Agent::OpenCode;
        session.prompt(typed);
    }),
    ("Fork", |mut session, typed, plan| {
        session.prompt(typed).reply("I see.");
        session.fork(21).prompt("Plan it.").approve(plan).reply("Done.");
    }),
    ("Pasted elsewhere", |mut session, typed, plan| {
        Session::new(Agent::Claude, &session.place, 22).prompt("Plan.").approve(plan).reply("Ok.");
        session.do_hooks_run = false;
        session.leave_plan_mode().prompt(typed).reply("I see.");
        session.do_hooks_run = true;
        session.prompt(&format!("Build this:\n\n{plan}")).reply("Done.");
    }),
    ("Cleared context", |mut session, typed, plan| {
        session.do_hooks_run = false;
        session.prompt(typed);
        session.do_hooks_run = true;
        if matches!(session.agent, Agent::Codex | Agent::Claude) {
            session.approve_afresh(plan, 23).reply("Done.");
        } else {
            session.approve(plan).reply("Done.");
        }
    }),
];

/// The titles of the plans that `sync` posts, after these words were typed in each way.
fn posted_after(agent: Agent, typed: &str) -> Vec<&'static str> {
    let sandbox = Sandbox::offline();
    for (number, (title, way)) in (1..).zip(WAYS) {
        let steps = format!("- {title} comes first.\n- Then {title}, in `src/{number}.rs`.");
        way(Session::new(agent, &sandbox, number), typed, &format!("# {title}\n\n{steps}"));
    }
    let posted = sandbox.run("sync").ok();
    sandbox.wait_for_processes();
    let titles = WAYS.into_iter().map(|(title, _)| title);
    titles.filter(|title| posted.contains(&format!("- {title} comes first."))).collect()
}

#[test]
fn private_holds_wherever_it_was_typed() {
    for agent in AGENTS {
        assert_eq!(posted_after(agent, "Northwind leaves. #private"), [""; 0], "{agent:?}");
    }
}

#[test]
fn a_link_that_ends_in_private_holds_nothing() {
    for agent in AGENTS {
        let posted = posted_after(agent, "As in https://docs.example.com/guide#private");
        assert_eq!(posted, WAYS.map(|(title, _)| title), "{agent:?}");
    }
}

#[test]
fn a_request_in_plain_words_holds_until_hold_off() {
    for agent in AGENTS {
        let sandbox = Sandbox::offline();
        let mut session = Session::new(agent, &sandbox, 1);
        session.prompt("Plan it.").refuse(VAGUE, "Name the files. Do not post the plan.");
        session.approve(CACHE).reply("Done.");
        assert!(!sandbox.run("sync").ok().contains("LRU"), "{agent:?}");
        assert!(sandbox.run("show").ok().contains("plan-to-git hold --off"), "{agent:?}");

        sandbox.run("hold --off").ok();
        // The transcript still has the request, and a later turn must not find it again.
        session.prompt("Don't open a PR yet.").reply(&tagged(AUDIT));
        let posted = sandbox.run("sync").ok();
        assert!(posted.contains("LRU") && posted.contains(YEARLY), "{agent:?}: {posted}");
        sandbox.wait_for_processes();
    }
}

#[test]
fn private_in_feedback_holds_a_plan_that_is_pushed_before_its_turn_ends() {
    let shop = Workshop::inline();
    shop.by_hand("topic", &["README.md"], "Start");
    let mut session = Session::new(Agent::Claude, &shop, 1);
    session.prompt("Plan it.").refuse(&CACHE.replace("hourly", "daily"), "#private").approve(CACHE);
    shop.edit(CACHE_FILES);
    shop.commit_all("Cache prices");
    shop.push();
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn a_private_session_holds_a_pasted_plan_while_the_hooks_cache_is_out_of_date() {
    let sandbox = Sandbox::offline();
    Session::new(Agent::Claude, &sandbox, 1).prompt("Plan it.").approve(CACHE).reply("Later.");
    sandbox.prompt("other", "#private");
    sandbox.wait_for_processes();
    sandbox.write(".git/plan-to-git/sessions.json", "");
    sandbox.prompt("other", &format!("Build this:\n\n{CACHE}"));
    assert_eq!(sandbox.states(), ["held"]);
}

#[test]
fn hold_off_names_what_it_does_not_release() {
    let sandbox = Sandbox::offline();
    sandbox.prompt("s", "#private");
    sandbox.propose("s", CACHE);
    let said = sandbox.run("hold --off").ok();
    assert!(said.contains("its session is private"), "{said}");
}

#[test]
fn a_hold_covers_the_first_plan_after_the_branch_is_renamed() {
    let shop = Workshop::inline();
    shop.git("checkout -b wip");
    shop.run("hold").ok();
    shop.git("branch -m topic");
    shop.publish("topic");
    shop.propose("s", CACHE);
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn a_marked_plan_from_an_ignored_folder_is_held() {
    for agent in AGENTS {
        let sandbox = Sandbox::offline();
        sandbox.write(".gitignore", "Documents/\n");
        sandbox.write("Documents/client/notes.txt", "");
        let mut session = Session::new(agent, &sandbox.at("Documents/client"), 1);
        session.leave_plan_mode().prompt("Plan it.").reply(&tagged(CACHE));
        assert!(!sandbox.run("sync").ok().contains(HOURLY), "{agent:?}");
        assert_eq!(sandbox.states(), ["held"], "{agent:?}");
        sandbox.wait_for_processes();
    }
}
