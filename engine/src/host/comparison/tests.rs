use std::cell::Cell;
use std::fs;
use std::process::Command;

use jiff::Timestamp;
use tempfile::TempDir;

use super::{ComparedPlan, Comparison};
use crate::git::Repo;
use crate::reading::PlanFilePatterns;
use crate::{Agreement, PullRequest, Redacted, Redaction, Work};

const PLAN: &str =
    "# Cache prices\n\n- Add `src/cache.rs`.\n- Use it in [prices](src/prices.rs:3).";

/// A clone on the branch `feature`, and its remote. Each git command takes a minute.
struct Checkout {
    folder: TempDir,
    clock: Cell<i64>,
    planned: Planned,
    /// The other plan on the pull request.
    audit: Planned,
}

/// When a plan was made, at which commit, and which commits are known to hold its work.
#[derive(Default)]
struct Planned {
    since: Timestamp,
    at: String,
    commits: Vec<String>,
}

impl Planned {
    fn with_text<'a>(&'a self, text: &'a str) -> ComparedPlan<'a> {
        ComparedPlan { text, since: self.since, planned_at: Some(&self.at), commits: &self.commits }
    }
}

impl Checkout {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("work")).unwrap();
        let mut checkout = Self {
            folder,
            clock: 1_800_000_000.into(),
            planned: Planned::default(),
            audit: Planned::default(),
        };
        checkout.git("init --bare ../remote.git");
        checkout.git("init --initial-branch main");
        checkout.git("remote add origin ../remote.git");
        checkout.commit(&[("src/prices.rs", 9), ("src/old.rs", 40), ("docs/old.md", 300)]);
        checkout.git("push origin main");
        checkout.git("switch --create feature origin/main");
        checkout.make_plan();
        checkout
    }

    fn make_plan(&mut self) {
        self.planned = self.planned_now();
    }

    fn planned_now(&self) -> Planned {
        let at = self.git("rev-parse HEAD");
        let since = Timestamp::from_second(self.clock.get()).unwrap();
        Planned { since, at, commits: Vec::new() }
    }

    fn git(&self, args: &str) -> String {
        self.clock.update(|time| time + 60);
        let now = format!("{} +0000", self.clock.get());
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(args.split(' '));
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.env("HOME", self.folder.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_AUTHOR_DATE", &now).env("GIT_COMMITTER_DATE", &now);
        let output = git.current_dir(self.folder.path().join("work")).output().unwrap();
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join("work").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Commits files with these numbers of lines.
    fn commit(&self, files: &[(&str, usize)]) {
        for (path, lines) in files {
            self.write(path, &format!("{path}\n").repeat(*lines));
        }
        self.git("add --all");
        self.git("commit --message work");
    }

    fn push(&self, files: &[(&str, usize)]) {
        self.commit(files);
        self.git("push --force origin HEAD");
    }

    /// Somebody else's commit arrives on `main`.
    fn advance_main(&self, path: &str) {
        self.git("switch main");
        self.push(&[(path, 50)]);
        self.git("switch feature");
    }

    fn compare(&self, pull: &PullRequest, plan: &str) -> Option<Work> {
        let comparison = Comparison {
            repo: &Repo::around(&self.folder.path().join("work"), &[]).unwrap(),
            pull,
            branch: Some("feature"),
            plan: self.planned.with_text(plan),
            other_plans: &[self.audit.with_text("# Audit logins\n\nChange `src/audit.rs`.")],
            own_files: &["specs/7/plan.yml"],
            plan_files: &PlanFilePatterns::new(&["docs/plans/".into()]),
            redaction: &Redaction::default(),
        };
        comparison.work()
    }

    fn work(&self, plan: &str) -> Work {
        self.compare(&pull_into("main"), plan).unwrap()
    }

    fn unplanned(&self) -> Vec<String> {
        listed(self.compare(&pull_into("main"), PLAN))
    }
}

fn pull_into(base: &str) -> PullRequest {
    PullRequest { base: Some(base.into()), ..PullRequest::default() }
}

fn listed(work: Option<Work>) -> Vec<String> {
    let files = work.unwrap().unplanned.into_iter();
    files.map(|file| format!("{} +{} -{}", &*file.path, file.added, file.removed)).collect()
}

fn strings(paths: &[Redacted]) -> Vec<&str> {
    paths.iter().map(|path| &**path).collect()
}

#[test]
fn unplanned_source_files_and_large_documents_are_listed_largest_first() {
    let checkout = Checkout::new();
    checkout.git("config diff.mnemonicPrefix true");
    checkout.git("config color.ui always");
    checkout
        .write(".gitattributes", "api/*.rs linguist-generated\nlib/** linguist-vendored=true\n");
    checkout.write("logo.png", "\0PNG");
    checkout.git("rm src/old.rs docs/old.md");
    checkout.push(&[
        ("src/cache.rs", 90),
        ("src/größe der.rs", 5),
        ("src/few_lines.rs", 4),
        ("src/metrics.rs", 285),
        ("src/audit.rs", 900),
        ("specs/7/plan.yml", 900),
        ("api/client.rs", 900),
        ("lib/left_pad.js", 900),
        ("vendor/lru/lib.rs", 900),
        ("Cargo.lock", 900),
        ("tests/cache.rs", 900),
        ("docs/plans/cache.md", 900),
        ("docs/cache.md", 99),
        ("skills/deploy/SKILL.md", 100),
    ]);
    let expected = [
        "docs/old.md +0 -300",
        "src/metrics.rs +285 -0",
        "skills/deploy/SKILL.md +100 -0",
        "src/old.rs +0 -40",
        "src/größe der.rs +5 -0",
    ];
    assert_eq!(checkout.unplanned(), expected);
}

#[test]
fn white_space_and_what_was_undone_are_no_change() {
    let checkout = Checkout::new();
    checkout.commit(&[("src/cache.rs", 9), ("src/trial.rs", 90)]);
    checkout.git("rm src/trial.rs");
    checkout.write("src/old.rs", &"\tsrc/old.rs \r\n\r\n".repeat(40));
    checkout.push(&[("src/prices.rs", 20)]);
    assert_eq!(checkout.work(PLAN).agreement, Agreement::Full);
}

#[test]
fn only_pushed_work_counts() {
    let checkout = Checkout::new();
    checkout.commit(&[("src/cache.rs", 9), ("src/pushed.rs", 5)]);
    assert_eq!(checkout.compare(&pull_into("main"), PLAN), None);

    checkout.git("push origin HEAD");
    let pushed = checkout.git("rev-parse HEAD");
    checkout.commit(&[("src/private.rs", 5)]);
    assert_eq!(checkout.unplanned(), ["src/pushed.rs +5 -0"]);
    assert_eq!(checkout.compare(&PullRequest::default(), PLAN).unwrap().commit, pushed);
}

#[test]
fn earlier_work_stays_earlier_however_the_branch_is_rewritten() {
    for rewrite in [
        &["commit --message more"][..],
        &["commit --message more", "rebase main"],
        &["commit --message more", "merge --no-edit main"],
        &["commit --amend --no-edit"],
        &["commit --amend --no-edit", "rebase main"],
        &["reset --soft HEAD~", "commit --message all"],
    ] {
        let mut checkout = Checkout::new();
        checkout.commit(&[("src/earlier.rs", 30), ("src/both.rs", 30)]);
        checkout.make_plan();
        checkout.advance_main("src/theirs.rs");
        checkout.write("src/cache.rs", "cache\n");
        checkout.write("src/both.rs", &"src/both.rs\n".repeat(36));
        checkout.git("add --all");
        rewrite.iter().for_each(|command| drop(checkout.git(command)));
        checkout.git("push origin HEAD");
        assert_eq!(checkout.unplanned(), ["src/both.rs +6 -0"], "{rewrite:?}");
    }
}

#[test]
fn a_plan_from_another_branch_is_not_blamed_for_older_commits() {
    let mut checkout = Checkout::new();
    checkout.commit(&[("src/earlier.rs", 30)]);
    checkout.git("switch --create yesterday main");
    checkout.commit(&[("src/elsewhere.rs", 30)]);
    checkout.make_plan();
    checkout.advance_main("src/theirs.rs");
    checkout.git("rebase main");
    checkout.push(&[("src/cache.rs", 9), ("src/mine.rs", 5)]);
    assert_eq!(checkout.unplanned(), ["src/mine.rs +5 -0"]);
}

#[test]
fn a_revision_keeps_the_work_for_its_first_version() {
    let mut checkout = Checkout::new();
    checkout.commit(&[("src/cache.rs", 9), ("src/mine.rs", 5)]);
    checkout.planned.at = checkout.git("rev-parse HEAD");
    checkout.push(&[("src/prices.rs", 20)]);
    assert_eq!(checkout.unplanned(), ["src/mine.rs +5 -0"]);
}

#[test]
fn within_the_plans_second_its_work_starts_at_its_first_known_commit() {
    let mut checkout = Checkout::new();
    let second = checkout.clock.get();
    checkout.commit(&[("src/earlier.rs", 30)]);
    checkout.planned.since = Timestamp::from_second(checkout.clock.get()).unwrap();
    checkout.clock.set(second);
    checkout.push(&[("src/cache.rs", 9), ("src/mine.rs", 5)]);
    checkout.planned.at = checkout.git("rev-parse HEAD");
    checkout.planned.commits.push(checkout.planned.at.clone());
    assert_eq!(checkout.unplanned(), ["src/mine.rs +5 -0"]);
}

#[test]
fn the_commits_since_the_next_plan_are_its_work_unless_they_hold_this_plans() {
    let mut checkout = Checkout::new();
    checkout.commit(&[("src/mine.rs", 5), ("src/trial.rs", 9)]);
    checkout.audit = checkout.planned_now();
    checkout.git("rm src/trial.rs");
    checkout.commit(&[("src/audit.rs", 9), ("src/prices.rs", 20), ("src/export.rs", 9)]);
    checkout.push(&[("src/cache.rs", 9), ("src/late.rs", 6)]);
    checkout.planned.commits.push(checkout.git("rev-parse HEAD"));
    assert_eq!(checkout.unplanned(), ["src/late.rs +6 -0", "src/mine.rs +5 -0"]);
    assert!(checkout.work("Change `src/cache.rs` and `src/prices.rs`.").unchanged.is_empty());
}

#[test]
fn an_earlier_plans_work_is_its_own_however_late_it_is_committed() {
    let mut checkout = Checkout::new();
    checkout.commit(&[("src/audit.rs", 9), ("src/export.rs", 9)]);
    checkout.audit.commits.push(checkout.git("rev-parse HEAD"));
    checkout.push(&[("src/cache.rs", 9), ("src/mine.rs", 5)]);
    assert_eq!(checkout.unplanned(), ["src/mine.rs +5 -0"]);
}

#[test]
fn a_merged_pull_request_is_compared_as_it_was() {
    for merge in ["merge --no-ff --no-edit", "merge --squash", "merge --ff-only"] {
        let checkout = Checkout::new();
        if !merge.ends_with("only") {
            checkout.advance_main("src/theirs.rs");
            checkout.git("rebase main");
        }
        checkout.commit(&[("src/cache.rs", 9), ("src/mine.rs", 5)]);
        let head = Some(checkout.git("rev-parse HEAD"));
        checkout.git("switch main");
        checkout.git(&format!("{merge} feature"));
        checkout.push(&[("src/later.rs", 50)]);
        checkout.git("branch --delete --force feature");
        let pull = PullRequest { head, is_closed: true, ..pull_into("main") };
        assert_eq!(listed(checkout.compare(&pull, PLAN)), ["src/mine.rs +5 -0"], "{merge}");
    }
}

#[test]
fn the_agreement_follows_the_work() {
    let mut checkout = Checkout::new();
    checkout.push(&[("src/earlier.rs", 9)]);
    checkout.make_plan();
    checkout.push(&[("specs/7/plan.yml", 9)]);
    assert_eq!(checkout.work(PLAN).agreement, Agreement::Unknown);

    checkout.push(&[("src/other.rs", 9)]);
    let work = checkout.work(PLAN);
    assert_eq!(
        (work.agreement, work.unplanned.len(), work.unchanged),
        (Agreement::None, 1, vec![])
    );

    checkout.push(&[("src/cache.rs", 9)]);
    assert_eq!(checkout.work(PLAN).agreement, Agreement::Partial);
    assert_eq!(checkout.work("# Cache\n\nStart in `src/cache.rs`.").agreement, Agreement::Unknown);
    assert_eq!(checkout.work("Add `cache.rs` and `other.rs`.").agreement, Agreement::Full);
}

#[test]
fn a_file_that_was_to_change_is_listed_unless_its_place_or_name_is_in_doubt() {
    let checkout = Checkout::new();
    checkout.write(".gitignore", "local.*");
    checkout.push(&[("src/cache.rs", 1), ("tests/moved.rs", 1), ("web/phase/task.ts", 1)]);
    let files = "src/cache.rs prices.rs src/new.rs src/moved.rs src/local.rs other/a.rs unknown.rs \
        web/task_phase.ts docs/plans/cache.md";
    let steps: String = files.split(' ').map(|file| format!("- Change `{file}`.\n")).collect();
    let work = checkout.work(&format!("Read `src/old.rs`.\n\n{steps}"));
    assert_eq!(strings(&work.unchanged), ["src/prices.rs", "src/new.rs"]);
}

#[test]
fn a_file_that_the_new_code_writes_is_not_missed() {
    let checkout = Checkout::new();
    checkout.write("src/cache.rs", "save(\"src/last.json\"); // as in src/prices.rs\n");
    checkout.write("docs/cache.md", "See src/limits.json.\n");
    checkout.push(&[]);
    let files = ["src/cache.rs", "src/prices.rs", "src/last.json", "src/limits.json"];
    let steps = files.map(|file| format!("- Update `{file}`.\n")).concat();
    assert_eq!(strings(&checkout.work(&steps).unchanged), ["src/prices.rs", "src/limits.json"]);
}

#[test]
fn a_change_that_the_plan_forbids_is_unplanned() {
    let checkout = Checkout::new();
    checkout.push(&[("src/cache.rs", 9), ("src/old.rs", 160)]);
    let work = checkout.work(&format!("{PLAN}\n- Do not change `src/old.rs`."));
    assert_eq!(listed(Some(work)), ["src/old.rs +120 -0"]);
}

#[test]
fn the_changes_of_the_base_branch_are_not_the_work() {
    let checkout = Checkout::new();
    checkout.push(&[("src/cache.rs", 9)]);
    checkout.git("switch --create develop main");
    checkout.push(&[("src/theirs.rs", 9)]);
    checkout.git("switch feature");
    checkout.git("merge --no-edit develop");
    checkout.push(&[("src/mine.rs", 5)]);
    assert_eq!(listed(checkout.compare(&pull_into("develop"), PLAN)), ["src/mine.rs +5 -0"]);
}

#[test]
fn a_planned_file_stays_planned_when_it_is_renamed() {
    let checkout = Checkout::new();
    checkout.git("mv src/prices.rs src/rates.rs");
    checkout.git("mv src/old.rs src/merely_moved.rs");
    checkout.commit(&[]);
    checkout.push(&[("src/rates.rs", 30), ("src/metrics.rs", 5)]);
    assert_eq!(checkout.unplanned(), ["src/metrics.rs +5 -0"]);
}

#[test]
fn a_link_counts_if_the_pushed_commit_has_its_file() {
    let checkout = Checkout::new();
    checkout.push(&[("app/[id]/my page.tsx", 1), ("specs/7/spec.md", 1)]);
    checkout.commit(&[("src/private.rs", 1)]);
    let plan = "[a](src/prices.rs:3) [b](../../app/[id]/my%20page.tsx#L1) [c](src/) [d](src/private.rs) \
        [e](src/../../x) [f](https://example.com/src/old.rs) [g](/) [h](src/*.rs) [i](a%00b) [j](./spec.md)";
    let work = checkout.work(plan);
    assert_eq!(
        strings(&work.linked),
        ["app/[id]/my page.tsx", "specs/7/spec.md", "src", "src/prices.rs"]
    );
    assert_eq!(work.folder.as_deref(), Some("specs/7"));
}
