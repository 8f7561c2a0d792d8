//! What the comment says of the pushed work: the files that the plan left out, and its links.

use super::*;

const UNPLANNED: &str = "Changed, but not in the plan";

#[test]
fn the_source_files_that_the_plan_does_not_name_are_listed_largest_first() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    Codex::new(&shop, 1).draft(CACHE).accept(|place| {
        place.edit(CACHE_FILES);
        place.edit(&["src/small.rs", "README.md", "Cargo.lock", "tests/cache.rs", "src/made.rs"]);
        place.write("src/queue.rs", "// More.\n".repeat(30));
        place.write("src/mail.rs", "// Mail.\n".repeat(5));
    });
    shop.write(".git/info/attributes", "src/made.rs linguist-generated\n");
    shop.commit_all("Cache prices");
    shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [1]);

    let commit = shop.git("rev-parse HEAD");
    let blob = format!("https://github.com/acme/shop/blob/{commit}");
    let body = shop.hub.comments().remove(0).body;
    let (_, list) = body.split_once(&format!("{UNPLANNED}: 2 files")).expect(&body);
    let files: Vec<_> = list.lines().filter(|line| line.starts_with("- ")).collect();
    let queue = format!("- [`src/queue.rs`]({blob}/src/queue.rs) +30");
    assert_eq!(files, [queue, format!("- [`src/mail.rs`]({blob}/src/mail.rs) +5 −1")]);
    assert!(list.contains(&commit[..7]), "{list}");
}

#[test]
fn there_is_no_list_of_work_that_is_not_pushed_or_for_a_plan_that_names_no_files() {
    let shop = on_open_pull_request();
    shop.edit(&["src/mail.rs"]);
    shop.commit_all("Mail");
    shop.propose("s", CACHE);
    shop.push();
    shop.propose("t", VAGUE);
    assert_eq!((shop.posted(HOURLY), shop.hub.count(UNPLANNED)), (vec![1, 1], 0));
}

#[test]
fn a_link_leads_to_the_file_at_the_pull_requests_commit_or_becomes_code() {
    let shop = on_open_pull_request();
    shop.propose("s", "# Prices\n\nSee [prices.rs](src/prices.rs:1) and [new.rs](src/new.rs).");
    let blob = format!("https://github.com/acme/shop/blob/{}", shop.git("rev-parse HEAD"));
    let body = shop.hub.comments().remove(0).body;
    assert!(body.contains(&format!("{blob}/src/prices.rs#L1")), "{body}");
    assert!(body.contains("new.rs`") && !body.contains("new.rs)"), "{body}");
}
