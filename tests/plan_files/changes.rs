//! Which changes to a file make a plan, and what carries it out.

use super::*;

const MOVED: &str = "docs/plans/completed/cache-prices.md";

/// One session mends a typo in the file, and the next moves it and marks it as done.
fn mend_and_move(shop: &Sandbox) {
    Codex::new(shop, 8).writes(&[(FILE, &shop.read(FILE).replace("slowly", "too slowly"))]);
    let done = format!("{}\nStatus: done\n", shop.read(FILE));
    std::fs::remove_file(shop.dir.join(FILE)).unwrap();
    Codex::new(shop, 9).writes(&[(MOVED, &done)]);
}

#[test]
fn a_box_a_typo_or_a_move_makes_no_plan_of_an_old_file() {
    let shop = Workshop::inline();
    shop.write(FILE, TASKS);
    shop.commit_all("Plan a cache");
    Codex::new(&shop, 1).prompt("default", "Tick it.").tick(FILE).stop();
    mend_and_move(&shop);
    assert_eq!(versions(&shop), [""; 0]);
}

#[test]
fn nor_do_they_revise_a_plan_that_is_posted_or_has_landed() {
    for (branch, is_ignored) in [("topic", false), ("main", false), ("main", true)] {
        let shop = Workshop::inline();
        shop.write(".git/info/exclude", if is_ignored { "docs" } else { "" });
        shop.git(&format!("checkout -B {branch}"));
        let mut codex = Codex::new(&shop, 1);
        codex.writes(&[(FILE, TASKS)]);
        codex.prompt("default", "Go ahead.").patch(CACHE_FILES).tick(FILE).stop();
        shop.commit_all("wip");
        shop.push();
        shop.hub.add_pr("topic");
        shop.settle();
        codex.prompt("default", "Tick the next.").tick(FILE).stop();
        mend_and_move(&shop);
        assert_eq!(versions(&shop), ["Cache prices"], "{branch} {is_ignored}");
    }
}

#[test]
fn notes_in_a_linked_file_make_no_second_comment_but_a_new_decision_is_posted() {
    let shop = on_topic();
    let mut codex = Codex::new(&shop, 1);
    codex.writes(&[(FILE, TASKS)]).builds(CACHE_FILES);
    assert_links(&finish(&shop), "Cache prices", &[FILE]);
    codex.prompt("default", "One more thing.").ask(QUESTION, "Redis");
    codex.write(FILE, format!("{TASKS}- [ ] Measure it.\n")).patch(CACHE_FILES).stop();
    shop.commit_all("wip");
    shop.push();
    let comments = comments_on(&shop, 1);
    assert_eq!(comments.matches(&format!("{FILE})")).count(), 1, "{comments}");
    assert_has_decision(&comments);
}

#[test]
fn the_same_late_decision_is_posted_for_each_of_two_plans() {
    let shop = Workshop::inline();
    let plans = [("one", FILE, TASKS, CACHE_FILES), ("two", "plans/audit.md", AUDIT, AUDIT_FILES)];
    for (number, (branch, file, text, code)) in (1..).zip(plans) {
        shop.git(&format!("checkout -b {branch} main"));
        let mut codex = Codex::new(&shop, number);
        codex.writes(&[(file, text)]).builds(code);
        shop.commit_all("wip");
        let pr = shop.publish(branch);
        shop.settle();
        codex.prompt("default", "One more thing.").ask(QUESTION, "Redis").patch(code).stop();
        shop.commit_all("wip");
        shop.push();
        assert_has_decision(&comments_on(&shop, pr));
    }
}

#[test]
fn saving_an_approved_plan_or_ticking_a_roadmap_leaves_the_work_with_that_plan() {
    let shop = on_topic();
    Codex::new(&shop, 1).writes(&[("PLAN.md", "# Roadmap\n\n- [ ] Speed.\n- [ ] Safety.\n")]);
    let mut codex = Codex::new(&shop, 2);
    codex.draft(VAGUE).prompt("default", "Implement the plan.");
    codex.write(FILE, format!("{VAGUE}\n\nStatus: begun\n")).tick("PLAN.md");
    codex.patch(&["src/mail.rs"]).stop();
    assert_eq!(versions(&shop), ["Roadmap", "Speed up the catalogue"]);
    assert_eq!(finish(&shop).matches(HOURLY).count(), 1);
}

#[test]
fn one_turn_may_write_the_file_and_build_it() {
    let shop = on_topic();
    let mut codex = Codex::new(&shop, 1);
    codex.prompt("default", "Plan it and do it.").ask(QUESTION, "Redis").write(FILE, TASKS);
    codex.patch(CACHE_FILES).tick(FILE);
    shop.commit_all("wip");
    codex.stop();
    let comments = comments_on(&shop, shop.publish("topic"));
    assert_links(&comments, "Cache prices", &[FILE]);
    assert_has_decision(&comments);
}

#[test]
fn a_plan_that_was_merged_alone_is_linked_from_the_pull_request_with_its_work() {
    let shop = on_topic();
    Codex::new(&shop, 1).writes(&[(FILE, TASKS)]);
    assert_eq!(finish(&shop), "");
    shop.git("checkout main");
    shop.git("merge topic");
    shop.push();
    shop.hub.merge(1, &[&shop.git("rev-parse HEAD")]);
    let hotfix = shop.by_hand("hotfix", &["src/prices.rs"], "Fix a rounding error");

    shop.git("checkout -b work main");
    Codex::new(&shop, 2).prompt("default", &format!("Do {FILE}")).patch(CACHE_FILES).stop();
    shop.commit_all("wip");
    assert_links(&comments_on(&shop, shop.publish("work")), "Cache prices", &[FILE]);
    assert_eq!([1, hotfix].map(|pr| comments_on(&shop, pr)), ["", ""]);
}

#[test]
fn commits_by_hand_carry_it_out_if_they_match() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).writes(&[(FILE, TASKS)]);
    let pr = shop.by_hand("topic", CACHE_FILES, "Cache prices");
    assert_links(&comments_on(&shop, pr), "Cache prices", &[FILE]);
}

#[test]
fn a_file_counts_however_it_is_saved() {
    let shop = on_topic();
    let file = "Docs/Plans/CACHE.MD";
    let mut codex = Codex::new(&shop, 1);
    codex.writes(&[(file, &format!("\u{feff}{}", TASKS.replace('\n', "\r\n")))]);
    codex.writes(&[(file, &TASKS.replace('\n', "\r"))]);
    codex.writes(&[(file, &TASKS.replacen("[ ]", "[X]", 1))]).builds(CACHE_FILES);
    assert_eq!(versions(&shop), ["Cache prices"]);
    assert_links(&finish(&shop), "Cache prices", &[file]);
}

#[test]
fn a_file_that_was_renamed_or_formatted_by_hand_is_linked_and_a_summary_of_it_is_not() {
    let plan = TASKS.replace("# Cache prices", "# Plan");
    let formatted = plan.replace("- [ ]", "*").replace(" in `", "\nin `");
    for (path, text, is_linked) in [
        ("PLAN.md", &*formatted, true),
        ("docs/design/cache.md", &formatted, true),
        ("docs/design/cache.md", "# Cache\n\nAdd an LRU map in `src/cache.rs`.", false),
    ] {
        let shop = on_topic();
        Codex::new(&shop, 1).writes(&[("PLAN.md", &plan)]).builds(CACHE_FILES);
        std::fs::remove_file(shop.dir.join("PLAN.md")).unwrap();
        shop.write(path, text);
        assert_eq!(finish(&shop).contains(&format!("/{path})")), is_linked, "{text}");
    }
}

#[test]
fn a_link_a_huge_file_and_a_binary_one_are_no_plans() {
    let shop = on_topic();
    let link = |target, name| std::os::unix::fs::symlink(target, shop.dir.join(name)).unwrap();
    link(shop.write("../diary/today.md", ""), "PLAN.md");
    link(shop.home.join("diary"), "plans");
    let mut codex = Codex::new(&shop, 1);
    codex.writes(&[("PLAN.md", TASKS), ("plans/audit.md", AUDIT)]);
    codex.writes(&[(FILE, &"A line of a log.\n".repeat(200_000))]);
    codex.writes(&[(FILE, "\u{1}\0\0\u{2}PNG")]);
    assert_eq!(versions(&shop), [""; 0]);
}
