use super::*;
use crate::common::fake_token;

#[test]
fn a_file_is_posted_redacted_and_once_however_it_is_saved() {
    let shop = on_open_pull_request();
    let plan = format!("{CACHE}\nUse {}.\n", fake_token());
    shop.write("../plan.md", &plan);
    assert!(shop.run("add ../plan.md").ok().contains("Posted \"Cache prices\""));
    let windows = format!("\u{feff}{}\r\n", plan.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16, plan.replace('\n', "\r").into_bytes()] {
        assert!(shop.pipe("add -", bytes).ok().starts_with("Nothing added"));
    }
    assert_eq!((shop.posted(HOURLY), shop.hub.count(&fake_token())), (vec![1], 0));
}

#[test]
fn the_same_file_changed_is_a_revision_but_another_file_is_not() {
    let shop = on_open_pull_request();
    for (file, plan) in [("plan.md", CACHE), ("plan.md", VAGUE), ("other.md", AUDIT)] {
        shop.write(format!("../{file}"), plan);
        shop.run(&format!("add ../{file}")).ok();
    }
    let revisions: Vec<_> = shop.items().iter().map(|item| item["revision"].clone()).collect();
    assert_eq!(revisions, [1, 2, 1]);
}

#[test]
fn a_scratch_file_on_main_can_hold_one_plan_after_another() {
    let shop = Workshop::inline();
    for plan in [CACHE, AUDIT] {
        shop.write("../plan.md", plan);
        shop.run("add ../plan.md").ok();
    }
    assert_eq!(shop.states(), ["queued", "queued"]);
}

#[test]
fn a_file_that_is_no_plan_is_refused_with_its_name() {
    let shop = on_open_pull_request();
    let cases: [(&[u8], _); 5] = [
        (b" \r\n", "empty"),
        (b"\x89PNG\0\0", "binary"),
        (b"# Caf\xe9", "UTF-8"),
        (&[b'a'; 3 << 20], "limit of 2 MiB"),
        (&[b'a'; 5 << 20], "limit of"),
    ];
    for (bytes, cause) in cases {
        shop.write("bad.md", bytes);
        let error = shop.run("add bad.md").failed();
        assert!(
            error.contains("bad.md") && error.contains(cause) && error.contains("hint"),
            "{error}"
        );
    }
    assert!(shop.run("add missing.md").failed().contains("missing.md"));
    assert!(shop.items().is_empty());
}

#[test]
fn a_file_takes_the_waiting_decisions_along_and_links_from_its_own_folder() {
    let shop = on_open_pull_request();
    Codex::new(&shop, 1).prompt("default", "Think.").ask("Redis or memory?", "Redis").stop();
    shop.write("ideas/cache-prices/README.md", "Notes.");
    let proposal = "## Why\n\nSee [notes](README.md) and [code](src/prices.rs).";
    shop.write("ideas/cache-prices/proposal.md", proposal);
    shop.commit_all("Propose a cache");
    shop.push();
    let said = shop.at("ideas").run("add cache-prices/proposal.md").ok();
    assert!(said.contains("Posted \"Cache prices\""), "{said}");

    let [comment] = &shop.hub.comments()[..] else { panic!("{:#?}", shop.hub.comments()) };
    let head = shop.git("rev-parse HEAD");
    let links = ["ideas/cache-prices/README.md", "src/prices.rs"].map(|it| format!("{head}/{it})"));
    for text in [&links[0], &links[1], "**A:** Redis"] {
        assert!(comment.body.contains(text), "{text}: {}", comment.body);
    }
}

#[test]
fn adding_a_plan_file_that_the_agent_wrote_makes_no_second_plan() {
    for tail in ["", "\nMeasure it."] {
        let shop = on_open_pull_request();
        let mut codex = Codex::new(&shop, 1);
        codex.prompt("default", "Plan it.").ask("Redis or memory?", "Redis");
        codex.write("PLAN.md", CACHE).stop();
        shop.write("PLAN.md", format!("{CACHE}{tail}"));
        shop.run("add PLAN.md").ok();
        assert_eq!((shop.posted(HOURLY), shop.posted("**A:** Redis")), (vec![1], vec![1]));
        codex.builds(CACHE_FILES);
        shop.commit_all("wip");
        shop.push();
        assert_eq!(shop.posted("Cache prices"), [1]);
    }
}
