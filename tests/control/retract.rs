use super::*;
use crate::common::fake_token;

/// Two plans and a decision share the first comment.
fn with_shared_comment() -> Workshop {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.reply("s", "Which store: memory or disk?");
    shop.prompt("s", "Memory");
    shop.propose("s", CACHE);
    shop.propose("t", AUDIT);
    shop.hub.add_pr("topic");
    shop.settle();
    assert_eq!(shop.hub.comments().len(), 1);
    shop
}

fn counts(shop: &Workshop) -> [usize; 3] {
    shop.settle();
    [HOURLY, YEARLY, "Memory"].map(|text| shop.hub.count(text))
}

#[test]
fn what_shared_the_comment_is_posted_again_without_it() {
    let shop = with_shared_comment();
    let said = run_on(&shop, "retract", "Audit logins");
    assert!(said.contains("Deleted 1 comment") && said.contains("rotate"), "{said}");
    assert_eq!(counts(&shop), [1, 0, 1]);
    run_on(&shop, "retract", "Which store: memory or disk?");
    assert_eq!(counts(&shop), [1, 0, 0]);
}

#[test]
fn it_stays_off_with_its_decisions_and_revisions_until_it_is_named() {
    let shop = with_shared_comment();
    run_on(&shop, "retract", "Cache prices");
    shop.propose("s", CACHE);
    shop.run("sync --all").ok();
    shop.assert_stays("Cache prices", "topic", "retracted");
    shop.propose("s", &CACHE.replace("LRU", "LFU"));
    shop.run("sync").ok();
    assert_eq!(counts(&shop), [0, 1, 0]);
    run_on(&shop, "sync", "Cache prices");
    assert_eq!((counts(&shop), shop.hub.count("LRU")), ([1, 1, 1], 0));
}

#[test]
fn retracting_and_syncing_moves_a_plan() {
    let shop = with_shared_comment();
    run_on(&shop, "retract", "Cache prices");
    shop.git("checkout main");
    let right = shop.by_hand("right", &["README.md"], "Start");
    run_on(&shop, "sync", "Cache prices");
    assert_eq!([HOURLY, "Memory", YEARLY].map(|text| shop.posted(text)), [[right], [right], [1]]);
}

#[test]
fn every_part_goes_and_so_does_a_later_diff_that_quotes_it() {
    let shop = on_open_pull_request();
    let steps: String =
        (0..3_000).map(|n| format!("- Move table {n} to the new schema, with care.\n")).collect();
    shop.propose("s", &format!("# Migrate\n\nFor Initech.\n{steps}"));
    let first = shop.id_of("Migrate");
    shop.propose("s", &format!("# Migrate\n\nFor a customer.\n{steps}"));
    assert_eq!(shop.hub.count("Initech"), 2);
    shop.run(&format!("retract {first}")).ok();
    assert_eq!(
        ["Initech", "a customer", "table 2999 "].map(|text| shop.hub.count(text)),
        [0, 1, 1]
    );
}

#[test]
fn it_survives_faults_and_kills() {
    for (op, fault) in [
        (Op::ListComments, Fault::Drop),
        (Op::Delete, Fault::Unauthorized),
        (Op::Post, Fault::Unauthorized),
    ] {
        let shop = with_shared_comment();
        (0..3).for_each(|_| shop.hub.add_fault(op, fault));
        assert!(
            shop.run(&format!("retract {}", shop.id_of("Cache prices")))
                .failed()
                .contains("not finished")
        );
        shop.hub.release();
        assert_eq!(counts(&shop), [0, 1, 0], "{op:?}");
    }
    for step in [
        (Op::Delete, Fault::Hang),
        (Op::Delete, Fault::StoreThenHang),
        (Op::Post, Fault::StoreThenHang),
    ] {
        let shop = with_shared_comment();
        shop.hub.add_fault(step.0, step.1);
        let mut retract = shop.start(&format!("retract {}", shop.id_of("Cache prices")), "");
        shop.hub.wait_for_faults();
        retract.kill().unwrap();
        retract.wait().unwrap();
        shop.hub.release();
        assert_eq!(counts(&shop), [0, 1, 0], "{step:?}");
    }
}

#[test]
fn drop_and_clear_name_the_comments_that_remain_and_those_can_still_go() {
    let shop = with_shared_comment();
    let url = shop.plan("Audit logins")["sent"]["github"]["url"].as_str().unwrap().to_owned();
    let ids = ["Audit logins", "Cache prices"].map(|title| shop.id_of(title));
    assert!(shop.run(&format!("drop {}", ids[0])).ok().contains(&url));
    assert!(shop.run("clear --yes").ok().contains(&url));
    let said = shop.run(&format!("retract {}", ids[0])).ok();
    assert!(said.contains(&format!("{} shared a comment", ids[1])), "{said}");
    assert!(shop.hub.comments().is_empty());
}

#[test]
fn show_and_doctor_say_when_a_new_rule_matches_posted_text() {
    let shop = with_shared_comment();
    let remedy = format!("plan-to-git retract {}", shop.id_of("Cache prices"));
    let tells = || ["show", "doctor"].map(|command| shop.run(command).stdout.contains(&remedy));
    assert_eq!(tells(), [false; 2]);
    shop.user_config("[pipeline]\ndelivery = 'inline'\n[[redactors.custom.rules]]\nname = 'n'\nliterals = ['LRU']");
    shop.run("sync").ok();
    assert_eq!(tells(), [true; 2]);
}

#[test]
fn a_version_whose_comment_is_gone_is_neither_quoted_nor_linked() {
    let shop = on_open_pull_request();
    shop.propose("s", &format!("{CACHE}\n4. Tell Initech."));
    shop.hub.delete_comment(shop.hub.comments()[0].id);
    shop.propose("s", CACHE);
    assert_eq!([HOURLY, "Initech", "issuecomment"].map(|text| shop.hub.count(text)), [1, 0, 0]);
}

#[test]
fn the_versions_that_stay_posted_are_named() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let first = shop.id_of("Cache prices");
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    let said = run_on(&shop, "retract", "Cache prices");
    assert!(said.contains(&format!("`plan-to-git retract {first}`")), "{said}");
}

#[test]
fn a_plan_moves_even_if_its_comment_could_not_be_deleted_at_first() {
    let shop = with_shared_comment();
    shop.hub.add_fault(Op::Delete, Fault::Unauthorized);
    shop.run(&format!("retract {}", shop.id_of("Cache prices"))).failed();
    shop.git("checkout main");
    let right = shop.by_hand("right", &["README.md"], "Start");
    run_on(&shop, "sync", "Cache prices");
    assert_eq!([HOURLY, "Memory", YEARLY].map(|text| shop.posted(text)), [[right], [right], [1]]);
}

#[test]
fn it_fails_if_the_sink_that_has_the_comment_is_no_longer_in_use() {
    let shop = with_shared_comment();
    shop.user_config("[pipeline]\nsinks = ['stdout']");
    let error = shop.run(&format!("retract {}", shop.id_of("Audit logins"))).failed();
    assert!(error.contains(&format!("its comment on {} remains", shop.hub.url(1))), "{error}");
    shop.user_config("[pipeline]\ndelivery = 'inline'");
    assert_eq!(counts(&shop), [1, 0, 1]);
}

/// So many later plans are posted that the first one moves to the archive.
fn with_archived(plan: &str) -> Workshop {
    let shop = on_open_pull_request();
    shop.propose("s", plan);
    shop.user_config("[pipeline]\ndelivery = 'manual'");
    (0..20).for_each(|number| shop.propose(&format!("s{number}"), &format!("# Task {number}")));
    shop.wait_for_processes();
    shop.run("sync").ok();
    crate::store::age(&shop, 8);
    shop.user_config("[pipeline]\ndelivery = 'inline'");
    shop.settle();
    assert!(!shop.read(".git/.agent-plan.json").contains(HOURLY));
    shop
}

#[test]
fn an_archived_plan_can_be_edited_retracted_and_posted_again() {
    let shop = with_archived(CACHE);
    let counts = || [HOURLY, "LRU"].map(|text| shop.hub.count(text));
    shop.with("EDITOR", "sed -i.bak /LRU/d")
        .run(&format!("edit {}", shop.id_of("Cache prices")))
        .ok();
    assert_eq!((counts(), is_stored(&shop, "an LRU")), ([1, 0], false));
    run_on(&shop, "retract", "Cache prices");
    shop.propose("t", CACHE);
    assert_eq!(counts(), [0, 0]);
    run_on(&shop, "sync", "Cache prices");
    assert_eq!(counts(), [1, 0]);
}

#[test]
fn a_plan_that_redacts_to_an_archived_one_shares_its_comment() {
    let plan = |token: &str| format!("{CACHE}\nUse {token}.");
    let shop = with_archived(&plan(&fake_token()));
    shop.propose("t", &plan(&fake_token().replace('7', "8")));
    assert_eq!(shop.posted(HOURLY), [1]);
    run_on(&shop, "retract", "Cache prices");
    assert_eq!(shop.posted(HOURLY), [0; 0]);
}

#[test]
fn a_plan_that_shared_the_comment_still_ends_with_its_latest_version() {
    let shop = with_shared_comment();
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    run_on(&shop, "retract", "Audit logins");
    let [first, last] = &shop.hub.comments()[..] else { panic!("{:#?}", shop.hub.comments()) };
    assert!(first.body.contains(HOURLY) && last.body.contains("daily"));
    assert!(last.body.contains(&format!("issuecomment-{}", first.id)), "{}", last.body);
}

#[test]
fn what_shared_a_comment_that_the_user_has_deleted_is_not_posted_again() {
    let shop = with_shared_comment();
    shop.hub.delete_comment(shop.hub.comments()[0].id);
    assert!(run_on(&shop, "retract", "Audit logins").contains("No comment was left"));
    assert_eq!(counts(&shop), [0, 0, 0]);
    assert!(!shop.run("show").ok().contains("queued"));
}

#[test]
fn a_plan_that_is_owed_to_a_vanished_pull_request_keeps_no_other_back() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    shop.hub.remove_pr(1);
    let second = shop.hub.add_pr("topic");
    let edit = format!("edit {}", shop.id_of("Cache prices"));
    shop.with("EDITOR", "sed -i.bak /LRU/d").run(&edit).failed();
    shop.propose("t", AUDIT);
    assert_eq!(shop.posted(YEARLY), [second]);
    run_on(&shop, "sync", "Cache prices");
    assert_eq!(shop.posted(HOURLY), [second]);
}
