//! Plan files that came with the code, where no comment links to them.

use super::*;
use crate::common::workshop::{AUDIT, CACHE};

/// Opens a pull request with a commit for these plan files, and then one for each file of code.
fn open(project: &Project, branch: &'static str, plans: &[(&str, &str)], code: &[&str]) -> usize {
    let pr = project.open(branch, &[]);
    plans.iter().for_each(|(path, text)| drop(project.clone.write(path, text)));
    project.clone.commit_all("Plan");
    code.iter().for_each(|file| commit_line(&project.clone, file, branch));
    mark_pushed(&project.clone, branch);
    pr
}

#[test]
fn a_pull_requests_plan_file_is_behind_the_code_that_it_names() {
    let project = Project::new(GITHUB);
    let change = "openspec/changes/archive/2027-01-04-cache-prices";
    let [proposal, tasks] = ["proposal", "tasks"].map(|name| format!("{change}/{name}.md"));
    let plans = [(&*proposal, "## Why\n\nSlow pages."), (&tasks, CACHE), ("plans/later.md", AUDIT)];
    let pr = open(&project, "cache", &plans, &["src/cache.rs", "src/mail.rs"]);
    project.merge(pr, &["merge --no-ff -m Merged cache"]);

    let plans = why(&project.clone, "src/cache.rs:1")["plans"].take();
    assert_eq!(plans.as_array().unwrap().len(), 1, "{plans:#}");
    assert_eq!(
        (&plans[0]["source"], &plans[0]["files"]),
        (&json!("file"), &json!([proposal, tasks]))
    );
    let said = project.clone.run("why src/cache.rs:1").ok();
    assert_says(&said, &["\"Cache prices\"  #1, merged", "> 1. Add an LRU map"]);
    assert_eq!(titles(&project.clone, "src/mail.rs:1"), [""; 0]);
}

#[test]
fn a_file_that_is_used_again_counts_and_one_that_is_mended_or_moved_does_not() {
    let project = Project::new(GITHUB);
    let squash = |branch, plans: &[(&str, &str)], file| {
        project.squash(open(&project, branch, plans, &[file]), branch);
    };
    squash("cache", &[("PLAN.md", CACHE)], "src/cache.rs");
    squash("audit", &[("PLAN.md", AUDIT)], "src/audit.rs");
    squash("typo", &[("PLAN.md", &AUDIT.replace("one row", "a row"))], "src/audit.rs");
    std::fs::create_dir(project.clone.dir.join("plans")).unwrap();
    project.clone.git("mv PLAN.md plans/audit.md");
    squash("move", &[], "src/audit.rs");

    assert_eq!(titles(&project.clone, "src/cache.rs:1"), ["Cache prices"]);
    assert_eq!(why(&project.clone, "src/audit.rs")["plans"][0]["lines"], json!([[1, 1]]));
    assert_eq!(titles(&project.clone, "src/audit.rs:2-3"), [""; 0]);
}
