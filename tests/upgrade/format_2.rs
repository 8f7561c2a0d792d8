//! A state file of format 2 with its archive and an inbox entry, as 0.2.0 wrote them.
//!
//! Two plans wait with the paths of their work. That of "Audit logins" is committed on `audit`, and
//! that of "Cache prices" lies uncommitted on `main`.

use std::fs::File;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::assert_lists;
use crate::common::hub::{Client, Hub, VIEWER};
use crate::common::workshop::{HOURLY, Workshop, YEARLY};
use crate::common::{Sandbox, eventually};

const STATE: &str = include_str!("format-2/state.json");
const ARCHIVE: &str = include_str!("format-2/archive.jsonl");
const INBOX: &str = include_str!("format-2/inbox.json");
/// The pull requests' comments at that time.
const COMMENTS: &str = include_str!("format-2/comments.json");
/// What 0.2.0 listed.
const SHOWN: &str = include_str!("format-2/shown.json");

/// The one commit that the files name, the last moment in them, and when `audit` got its commit.
const COMMIT: &str = "b1e888174c8ecddbda25a3820c823a0d335e2f8c";
const END: &str = "2027-01-04T21:22:56Z";
const AUDIT_COMMITTED: &str = "2027-01-04T21:22:49Z";

const CACHE_FILES: &[&str] = &["src/cache.rs", "src/price.rs"];
const AUDIT_FILES: &[&str] = &["src/auth.rs", "src/login.rs"];
const LINK: &str = ".agent-plan.json";

/// A clone as 0.2.0 has left it a minute ago, with hooks that deliver before they return.
fn clone_of_0_2() -> Workshop {
    let sandbox = Sandbox::unborn().with("PLAN_TO_GIT_SETTLE_MS", 100);
    sandbox.user_config("[pipeline]\ndelivery = 'inline'");
    let shop = Workshop { hub: Hub::new(), sandbox };
    shop.hub.attach(&shop, &Client::StandIn);
    let end: Timestamp = END.parse().unwrap();
    let shift = SignedDuration::from_secs(Timestamp::now().as_second() - 60 - end.as_second());
    make_branches(&shop, end + shift - SignedDuration::from_hours(1));
    shop.git("checkout audit");
    shop.edit(AUDIT_FILES);
    at(&shop, AUDIT_COMMITTED.parse::<Timestamp>().unwrap() + shift).commit_all("wip");
    shop.git("checkout main");
    shop.edit(CACHE_FILES);

    let commit = shop.git("rev-parse main");
    for (path, text) in [
        (".agent-plan.json", STATE),
        (".agent-plan.archive.jsonl", ARCHIVE),
        ("plan-to-git/last-good.json", STATE),
        ("plan-to-git/inbox/1.json", INBOX),
        ("plan-to-git/notes/notices/1", "Saved \"Close the outlet\""),
        ("plan-to-git/linked", ""),
        ("info/exclude", "/.agent-plan.json*\n"),
    ] {
        shop.write(format!(".git/{path}"), shifted(text, shift).replace(COMMIT, &commit));
    }
    std::os::unix::fs::symlink(".git/.agent-plan.json", shop.dir.join(LINK)).unwrap();
    add_comments(&shop.hub);
    shop
}

fn at(sandbox: &Sandbox, time: Timestamp) -> Sandbox {
    sandbox.with("GIT_AUTHOR_DATE", time).with("GIT_COMMITTER_DATE", time)
}

fn make_branches(shop: &Sandbox, time: Timestamp) {
    let back_then = at(shop, time);
    back_then.git("init --bare -b main ../remote.git");
    back_then.edit(&["src/price.rs", "src/auth.rs", "src/login.rs", "src/export.rs"]);
    back_then.commit_all("Open the shop");
    back_then.push();
    for branch in ["feature", "stale", "drafts", "held", "kept", "audit", "shared"] {
        back_then.git(&format!("branch {branch}"));
    }
    back_then.git("worktree add -b linked ../linked");
}

/// Moves each time in a JSON text, or the plans would have expired by the time that this runs.
fn shifted(json: &str, shift: SignedDuration) -> String {
    let shift = |part: &str| match part.parse::<Timestamp>() {
        Ok(time) => (time + shift).to_string(),
        Err(_) => part.to_owned(),
    };
    json.split('"').map(shift).collect::<Vec<_>>().join("\"")
}

/// The forge counts its comments, so each gap between their ids takes one that is deleted again.
fn add_comments(hub: &Hub) {
    for branch in ["feature", "merged long ago", "shared", "linked"] {
        hub.add_pr(branch);
    }
    for comment in serde_json::from_str::<Vec<Value>>(COMMENTS).unwrap() {
        let pr = comment["pr"].as_u64().unwrap() as usize;
        loop {
            hub.add_comment(pr, VIEWER, comment["body"].as_str().unwrap());
            let id = hub.comments().last().unwrap().id;
            if id == comment["id"] {
                break;
            }
            hub.delete_comment(id);
        }
    }
}

/// Any hook upgrades the files.
fn upgrade(shop: &Sandbox) {
    shop.prompt("another session", "Hello");
    assert!(shop.state().contains("\"version\": 3"));
}

#[test]
fn it_opens_whole_and_leaves_no_text_in_the_work_tree_or_beside_the_state() {
    let shop = clone_of_0_2();
    shop.user_config("[pipeline]\ndelivery = 'manual'\npost_answers = 'full'");
    let before = shop.state();
    assert_lists(&shop, SHOWN);
    assert_eq!(shop.state(), before);
    upgrade(&shop);
    assert_lists(&shop, SHOWN);
    assert!(shop.dir.join(LINK).symlink_metadata().is_err());
    assert!(!shop.dir.join(".git/plan-to-git/notes").exists());
}

#[test]
fn what_was_under_way_is_finished_and_what_was_kept_back_stays() {
    let shop = clone_of_0_2();
    for branch in ["stale", "drafts", "held", "kept"] {
        shop.hub.add_pr(branch);
    }
    upgrade(&shop);
    shop.propose("again", "# Index the orders\n\nAdd an index on the date.");
    shop.git("checkout kept");
    shop.propose("secret", "# Still private");
    shop.git("checkout held");
    shop.propose("new", "# Still held");
    shop.settle();
    let title =
        |body: &str| body.lines().find_map(|it| it.strip_prefix("### ")).unwrap().to_owned();
    let mut posted: Vec<_> =
        shop.hub.comments().iter().map(|it| (it.pr, title(&it.body))).collect();
    posted.sort();
    let expected = [
        (1, "Export the orders"),
        (1, "Greet new users"),
        (1, "Index the orders"),
        (1, "Rename the basket"),
        (3, "Warn of low stock"),
        (4, "Compress the images"),
        (4, "Paginate the list"),
    ];
    assert_eq!(posted, expected.map(|(pr, title)| (pr, title.to_owned())));
    assert_eq!(shop.hub.count("fifty items"), 0);
}

#[test]
fn what_0_2_posted_can_be_revised_and_retracted_also_from_the_archive() {
    let shop = clone_of_0_2();
    let revision = "# Compress the images\n\nUse smaller files.\nKeep the originals.";
    shop.at("../linked").propose("compress", revision);
    assert_eq!(shop.posted("+ Keep the originals."), [4]);
    for (title, text) in [("Export the orders", "one CSV file"), ("Index the orders", "an index")] {
        assert_eq!(shop.hub.count(text), 1);
        shop.run(&format!("retract {}", shop.id_of(title))).ok();
        assert_eq!(shop.hub.count(text), 0);
    }
}

#[test]
fn waiting_plans_go_with_their_work_and_with_only_the_agents_words() {
    let shop = clone_of_0_2();
    shop.git("checkout -b cache");
    shop.commit_all("wip");
    // Other work in the files of a plan that is committed already.
    shop.by_hand("other", AUDIT_FILES, "Rename a variable");
    shop.git("checkout cache");
    let cache = shop.publish("cache");
    shop.git("checkout other");
    upgrade(&shop);
    shop.git("checkout audit");
    let audit = shop.publish("audit");
    assert_eq!((shop.posted(HOURLY), shop.posted(YEARLY)), (vec![cache], vec![audit]));
    assert_eq!(["Redis …", "Contoso", "holiday"].map(|it| shop.hub.count(it)), [1, 0, 0]);
}

#[test]
fn an_answer_in_the_users_own_words_that_was_owed_makes_no_empty_comment() {
    let shop = clone_of_0_2();
    let mut state: Value = serde_json::from_str(&shop.state()).unwrap();
    let plans = state["ledger"]["plans"].as_array_mut().unwrap();
    let plan = plans.iter_mut().find(|it| it.to_string().contains("Which format?")).unwrap();
    let decision = &mut plan["items"][0];
    decision["body"]["text"]["text"] = "Ask Contoso".into();
    decision["publications"][0]["state"] = "owed".into();
    decision["publications"][0]["messages"] = json!([]);
    decision["publications"][0]["keys"] = json!([]);
    shop.write(".git/.agent-plan.json", state.to_string());
    let on_feature = || shop.hub.comments().iter().filter(|comment| comment.pr == 1).count();
    let before = on_feature();
    upgrade(&shop);
    assert_eq!(on_feature(), before);
    assert!(!shop.state().contains("\"owed\""));
}

#[test]
fn a_plan_whose_work_was_thrown_away_is_held_though_one_of_its_files_has_changed() {
    let shop = clone_of_0_2();
    shop.git("checkout .");
    shop.git("clean --force");
    shop.by_hand("typo", &["src/price.rs"], "Fix a typo");
    upgrade(&shop);
    shop.assert_stays("Cache prices", "main", "held");
}

#[test]
fn a_default_branch_with_a_name_of_its_own_is_a_trunk() {
    let shop = clone_of_0_2();
    shop.git("update-ref refs/remotes/origin/held main");
    shop.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/held");
    shop.git("checkout held");
    shop.run("hold --off").ok();
    shop.hub.add_pr("held");
    assert_eq!(shop.posted("Raise the limits"), [0; 0]);
    assert_eq!(shop.plan("Raise the limits")["state"], "queued");
}

#[test]
fn sessions_go_on_where_they_were() {
    let shop = clone_of_0_2();
    upgrade(&shop);
    let claude = |session: &str, event: &str, prompt: &str| {
        let payload = json!({
            "hook_event_name": event, "session_id": session, "prompt": prompt,
            "transcript_path": shop.write(shop.home.join(".claude/projects/shop/s.jsonl"), ""),
        });
        shop.hook("claude", &payload);
    };
    claude("pasted", "UserPromptSubmit", "Go on. #private");
    assert_eq!(shop.plan("Cache prices")["state"], "held");

    shop.git("checkout drafts");
    claude("dismissed", "UserPromptSubmit", "Fix the typo.");
    std::thread::sleep(std::time::Duration::from_millis(15));
    shop.edit(&["src/export.rs"]);
    claude("dismissed", "Stop", "");
    assert_eq!(shop.plan("Shorten the footer")["state"], "pending");

    shop.prompt("open", "Frankfurt");
    assert_eq!(shop.plan("Which region should it run in?")["answer"], "Frankfurt");
}

#[test]
fn our_watcher_starts_though_that_of_0_2_still_has_its_lock() {
    let mut shop = clone_of_0_2();
    shop.user_config("");
    shop.sandbox = shop.with("PLAN_TO_GIT_WATCH", 1);
    let old_watcher = File::create(shop.dir.join(".git/plan-to-git/watcher.lock")).unwrap();
    old_watcher.lock().unwrap();
    upgrade(&shop);
    eventually("no watcher starts", || shop.is_watched());
    shop.git("checkout -b cache");
    shop.commit_all("wip");
    shop.assert_lands(HOURLY, shop.publish("cache"));
}
