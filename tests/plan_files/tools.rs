//! The habits of the tools that plan in files.

use super::*;

const DESIGN: &str = "docs/superpowers/specs/2027-01-04-price-cache-design.md";
const DESIGN_TEXT: &str = "# Price cache design\n\nKeep prices in Redis, behind `src/cache.rs`.\n";
const STEPS: &str = "docs/superpowers/plans/2027-01-04-price-cache.md";

#[test]
fn superpowers_asks_commits_a_design_writes_the_steps_and_builds_in_a_work_tree() {
    let shop = Workshop::inline();
    shop.write(".git/info/exclude", ".worktrees\n");
    let mut codex = Codex::new(&shop, 1);
    codex.prompt("default", "I want faster pages.").say(QUESTION).stop();
    codex.prompt("default", "Redis").write(DESIGN, DESIGN_TEXT);
    shop.commit_all("Add a design");
    codex.stop();
    codex.prompt("default", "Looks good.").ask("Should entries expire?", "Yes");
    codex.write(STEPS, TASKS).stop();
    shop.commit_all("Add a plan");

    codex.prompt("default", "1");
    shop.git("worktree add -b topic .worktrees/topic");
    codex.patch(&[".worktrees/topic/src/cache.rs", ".worktrees/topic/src/prices.rs"]).stop();
    let tree = shop.at(".worktrees/topic");
    tree.commit_all("wip");
    tree.push();
    let comments = comments_on(&shop, shop.hub.add_pr("topic"));
    assert_links(&comments, "Price cache design", &[DESIGN, STEPS]);
    assert_has_decision(&comments);
    assert!(comments.contains("Should entries expire?"), "{comments}");
}

#[test]
fn a_package_of_a_monorepo_has_plan_files_of_its_own() {
    let shop = on_topic();
    let file = format!("apps/web/{STEPS}");
    Codex::new(&shop, 1).writes(&[(&file, TASKS)]).builds(CACHE_FILES);
    assert_links(&finish(&shop), "Cache prices", &[&file]);
}

#[test]
fn a_design_that_shares_a_word_with_an_abandoned_one_is_another_plan() {
    let shop = on_topic();
    let abandoned = "docs/superpowers/specs/2027-01-03-price-audit-design.md";
    let mut first = Codex::new(&shop, 1);
    first.prompt("default", "Plan it.").ask(QUESTION, "Redis").write(abandoned, AUDIT).stop();
    Codex::new(&shop, 2).writes(&[(STEPS, TASKS)]).builds(CACHE_FILES);
    let comments = finish(&shop);
    assert_links(&comments, "Cache prices", &[STEPS]);
    assert!(!comments.contains(QUESTION), "{comments}");
}

#[test]
fn spec_kit_fills_a_folder_in_several_sessions_and_another_builds_it() {
    let shop = on_topic();
    let [spec, checklist, research, plan, tasks] =
        ["spec", "checklists/requirements", "research", "plan", "tasks"]
            .map(|name| format!("specs/001-price-cache/{name}.md"));
    let mut specify = Codex::new(&shop, 1);
    specify.prompt("default", "$speckit-specify faster pages").ask(QUESTION, "Redis");
    specify.write(&checklist, "- [x] The requirements can be tested.\n");
    specify.write(&spec, "# Feature Specification: Price cache\n\nPages load in a second.").stop();
    let design = format!("# Implementation Plan: Price cache\n\nSee `{research}` and `AGENTS.md`.");
    Codex::new(&shop, 2).writes(&[
        (&plan, &design),
        (&research, "# Research\n\nRedis is deployed already.\n"),
        ("AGENTS.md", "Active technologies: Redis (001-price-cache)\n"),
    ]);
    Codex::new(&shop, 3).writes(&[(&tasks, TASKS)]);
    assert_eq!(finish(&shop), "", "the pull request has only the plan");

    let mut implement = Codex::new(&shop, 4);
    implement.prompt("default", "$speckit-implement").patch(CACHE_FILES).tick(&tasks).stop();
    shop.commit_all("wip");
    shop.push();
    let comments = comments_on(&shop, 1);
    assert_links(&comments, "Feature Specification: Price cache", &[&spec, &plan, &tasks]);
    assert_has_decision(&comments);
}

#[test]
fn openspec_archives_the_change_before_the_pull_request() {
    let shop = on_topic();
    let mut codex = Codex::new(&shop, 1);
    codex.writes(&[
        ("openspec/changes/cache-prices/proposal.md", "## Why\n\nPages load slowly.\n"),
        ("openspec/changes/cache-prices/specs/prices/spec.md", "## ADDED Requirements\n\nA cache."),
        ("openspec/changes/cache-prices/tasks.md", &TASKS.replace("# Cache prices", "## 1. Cache")),
    ]);
    codex.prompt("default", "/opsx:apply").patch(CACHE_FILES);
    codex.tick("openspec/changes/cache-prices/tasks.md").stop();
    shop.write("openspec/changes/archive/2026-05-01-cache-prices/proposal.md", "## Why\n\nOld.");
    let archive = "openspec/changes/archive/2027-01-04-cache-prices";
    std::fs::rename(shop.dir.join("openspec/changes/cache-prices"), shop.dir.join(archive))
        .unwrap();
    let files = [format!("{archive}/proposal.md"), format!("{archive}/tasks.md")];
    assert_links(&finish(&shop), "Cache prices", &[&files[0], &files[1]]);
}

#[test]
fn kiro_and_gsd_are_titled_after_their_folders_unless_they_say_more() {
    let steps = TASKS.replace("# Cache prices", "# Implementation Plan");
    let phase = format!("---\nphase: 03-cache\nplan: 01\n---\n\n<objective>\n{steps}</objective>");
    let kiro = [
        (".kiro/specs/price-cache/requirements.md", "# Requirements Document\n\nFast pages."),
        (".kiro/specs/price-cache/tasks.md", &steps),
    ];
    let gsd = [
        (".planning/phases/03-cache/03-CONTEXT.md", "# Phase 3: Cache - Context\n\nFast pages."),
        (".planning/phases/03-cache/03-01-PLAN.md", &phase),
    ];
    let bare_gsd = [(".planning/phases/03-price-cache/03-01-PLAN.md", &*phase)];
    for (title, files) in
        [("Price cache", &kiro[..]), ("Phase 3: Cache - Context", &gsd), ("Price cache", &bare_gsd)]
    {
        let shop = on_topic();
        let mut codex = Codex::new(&shop, 1);
        for file in files {
            codex.writes(&[*file]);
        }
        codex.builds(CACHE_FILES);
        assert_links(&finish(&shop), title, &Vec::from_iter(files.iter().map(|it| it.0)));
    }
}

/// Two plans for one `PLAN.md`, under a heading that says nothing.
fn untitled() -> [String; 2] {
    [TASKS.replace("# Cache prices", "# Plan"), AUDIT.replace("# Audit logins", "# Plan")]
}

#[test]
fn a_plan_file_that_is_used_again_holds_another_plan() {
    let shop = on_topic();
    let [cache, audit] = untitled();
    let mut codex = Codex::new(&shop, 1);
    codex.prompt("default", "Plan it.").ask(QUESTION, "Redis").write("PLAN.md", cache).stop();
    codex.builds(CACHE_FILES);
    shop.commit_all("wip");
    shop.push();
    shop.git("checkout -b next main");
    codex.writes(&[("PLAN.md", &audit)]).builds(AUDIT_FILES);
    shop.commit_all("wip");

    let next = comments_on(&shop, shop.publish("next"));
    assert_links(&next, "Plan", &["PLAN.md"]);
    assert!(!next.contains(QUESTION), "{next}");
    assert_has_decision(&comments_on(&shop, shop.hub.add_pr("topic")));
}

#[test]
fn a_file_that_is_used_again_is_no_revision_of_a_plan_whose_text_is_gone() {
    let shop = on_topic();
    let [cache, audit] = untitled();
    let mut first = Codex::new(&shop, 1);
    first.prompt("default", "Plan it.").ask(QUESTION, "Redis").write("PLAN.md", cache).stop();
    shop.run(&format!("drop {}", shop.id_of("Plan"))).ok();
    Codex::new(&shop, 2).writes(&[("PLAN.md", &audit)]).builds(AUDIT_FILES);
    let comments = finish(&shop);
    assert_links(&comments, "Plan", &["PLAN.md"]);
    assert!(!comments.contains(QUESTION), "{comments}");
}

#[test]
fn the_last_tasks_plan_file_is_not_linked_for_this_one() {
    let shop = Workshop::inline();
    shop.write("PLAN.md", AUDIT);
    shop.commit_all("Audit logins");
    shop.push();
    shop.git("checkout -b topic");
    Codex::new(&shop, 1).writes(&[("PLAN.md", TASKS)]).builds(CACHE_FILES);
    shop.git("add src");
    shop.git("commit -m wip");
    assert_eq!(comments_on(&shop, shop.publish("topic")), "");
    assert_eq!(shop.states(), ["held"]);
}

#[test]
fn two_work_trees_each_keep_their_own_plan_file() {
    let shop = on_topic();
    shop.git("worktree add -b other ../other main");
    let mut first = Codex::new(&shop, 1);
    first.writes(&[("PLAN.md", TASKS)]);
    Codex::new(&shop.at("../other"), 2).writes(&[("PLAN.md", AUDIT)]);
    first.writes(&[("PLAN.md", &format!("{TASKS}- [ ] Measure it.\n"))]).builds(CACHE_FILES);
    let mut stored = versions(&shop);
    stored.sort();
    assert_eq!(stored, ["Audit logins", "Cache prices", "Cache prices"]);
    assert_links(&finish(&shop), "Cache prices", &["PLAN.md"]);
}
