use super::*;
use crate::common::{BINARY, Run, eventually, fake_token, stop, tagged};

/// Edits an item with a `sed` script as the editor.
fn edit(shop: &Workshop, title: &str, script: &str) -> Run {
    shop.with("EDITOR", format!("sed -i.bak -e '{script}'"))
        .run(&format!("edit {}", shop.id_of(title)))
}

#[test]
fn the_edited_text_is_redacted_and_the_original_never_comes_back() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    edit(&shop, "Cache prices", &format!("s/LRU/{}/", fake_token())).ok();
    shop.propose("s", CACHE);
    shop.propose("t", CACHE);
    shop.hub.add_pr("topic");
    assert_eq!(shop.posted(HOURLY), [1]);
    assert_eq!([shop.hub.count("LRU"), shop.hub.count(&fake_token())], [0, 0]);
    assert!(!is_stored(&shop, "an LRU"));
}

#[test]
fn a_posted_plan_is_deleted_and_posted_anew() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let said = edit(&shop, "Cache prices", "/LRU/d").ok();
    assert!(said.contains("Deleted 1 comment") && said.contains("Posted"), "{said}");
    assert_eq!((shop.posted(HOURLY), shop.hub.count("LRU")), (vec![1], 0));
}

#[test]
fn a_revision_that_brings_back_a_removed_line_is_held() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    edit(&shop, "Cache prices", "/LRU/d").ok();
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    assert_eq!(shop.posted("LRU"), [0; 0]);
    assert_eq!(shop.plan("Cache prices")["state"], "held");
}

#[test]
fn a_decisions_question_and_answer_can_both_be_edited() {
    let shop = on_open_pull_request();
    shop.reply("s", "For Initech, memory or disk?");
    shop.prompt("s", "Memory, for Initech");
    shop.propose("s", CACHE);
    edit(&shop, "For Initech, memory or disk?", "s/Initech/the customer/").ok();
    assert_eq!([HOURLY, "the customer", "Initech"].map(|text| shop.hub.count(text)), [1, 2, 0]);
}

#[test]
fn an_edit_does_not_publish_the_rest_of_an_answer_that_was_cut() {
    let shop = on_open_pull_request();
    shop.reply("s", "Memory or disk?");
    shop.prompt("s", "Memory, since Initech is suing us");
    shop.propose("s", CACHE);
    edit(&shop, "Memory or disk?", "s/Initech/somebody/").ok();
    assert_eq!((shop.posted("** Memory …"), shop.hub.count("suing")), (vec![1], 0));
}

#[test]
fn nothing_changes_if_the_editor_fails_or_leaves_nothing_or_the_same() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let comment = shop.hub.comments()[0].id;
    assert!(edit(&shop, "Cache prices", "nonsense").failed().contains("the editor failed"));
    assert!(edit(&shop, "Cache prices", "d").failed().contains("empty"));
    assert_eq!(edit(&shop, "Cache prices", "s/$/\\r/").ok(), "Nothing changed.\n");
    assert_eq!(shop.hub.comments()[0].id, comment);
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    assert_eq!(shop.posted("daily"), [1]);
}

#[test]
fn the_original_stays_held_after_an_edit_that_fails() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    assert!(edit(&shop, "Cache prices", "d").failed().contains("is held until"));
    shop.hub.add_pr("topic");
    shop.run("sync").ok();
    shop.assert_stays("Cache prices", "topic", "held");
    edit(&shop, "Cache prices", "/LRU/d").ok();
    assert_eq!((shop.posted(HOURLY), shop.hub.count("LRU")), (vec![1], 0));
}

#[test]
fn nothing_of_the_plan_goes_out_while_the_editor_is_open() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    shop.hub.add_pr("topic");
    let revision = stop("s", &tagged(&CACHE.replace("hourly", "daily")));
    let payload = shop.write("../payload", revision.to_string());
    let meanwhile =
        format!("plan-to-git sync; plan-to-git hook --source codex < '{}'", payload.display());
    shop.script("slow-editor", &format!("{meanwhile}; sed -i.bak /LRU/d \"$1\""));
    shop.with("EDITOR", "slow-editor").run(&format!("edit {}", shop.id_of("Cache prices"))).ok();
    shop.assert_stays("Cache prices", "topic", "held");
    assert!(shop.run("show").ok().contains("what you edited out"));
}

#[test]
fn a_posted_version_that_still_has_the_line_is_named() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let first = shop.id_of("Cache prices");
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    let said = edit(&shop, "Cache prices", "/LRU/d").ok();
    assert!(said.contains(&format!("`plan-to-git edit {first}`")), "{said}");
    shop.with("EDITOR", "sed -i.bak /LRU/d").run(&format!("edit {first}")).ok();
    assert_eq!((shop.posted("LRU"), shop.hub.comments().len()), (vec![], 2));
}

#[test]
fn neither_an_editors_backup_nor_the_draft_of_a_killed_edit_outlasts_the_text() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let edit_with = |editor: &str| {
        shop.with("EDITOR", editor).run(&format!("edit {}", shop.id_of("Cache prices")))
    };
    edit_with("sed -i.bak /LRU/d").ok();
    assert!(!is_stored(&shop, "an LRU"));

    shop.script("waiting-editor", "touch \"$HOME/open\"; read line");
    let mut edit = shop.with("EDITOR", "waiting-editor").command(BINARY);
    let mut edit = edit.args(["edit", &shop.id_of("Cache prices")]).spawn().unwrap();
    eventually("the editor does not open", || shop.home.join("open").exists());
    edit.kill().unwrap();
    edit.wait().unwrap();
    run_on(&shop, "drop", "Cache prices");
    assert!(!is_stored(&shop, HOURLY));
}
