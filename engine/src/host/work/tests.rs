use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::describe;
use crate::git::Repo;
use crate::{PullRequest, Redaction, Work};

const PLAN: &str =
    "# Cache prices\n\n- Add `src/cache.rs`.\n- Use it in [prices](src/prices.rs:3).";

/// A clone on the branch `feature`, and its remote.
struct Checkout(TempDir);

impl Checkout {
    fn new() -> Self {
        let checkout = Self(TempDir::new().unwrap());
        fs::create_dir(checkout.0.path().join("work")).unwrap();
        checkout.git("init --bare ../remote.git");
        checkout.git("init --initial-branch main");
        checkout.git("remote add origin ../remote.git");
        checkout.commit(&[("src/prices.rs", 9), ("src/old.rs", 40)]);
        checkout.git("push origin main");
        checkout.git("switch --create feature origin/main");
        checkout
    }

    fn git(&self, args: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(args.split(' '));
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.env("HOME", self.0.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git.current_dir(self.0.path().join("work")).output().unwrap();
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join("work").join(path);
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
        self.git("push origin HEAD");
    }

    fn describe(&self, pull: &PullRequest, plan: &str) -> Option<Work> {
        let repo = Repo::around(&self.0.path().join("work"), &[]).unwrap();
        describe(&repo, pull, "feature", plan, &Redaction::default())
    }

    fn unplanned(&self, plan: &str) -> Vec<String> {
        listed(self.describe(&pull_into("main"), plan))
    }
}

fn pull_into(base: &str) -> PullRequest {
    PullRequest { base: Some(base.into()), ..PullRequest::default() }
}

fn listed(work: Option<Work>) -> Vec<String> {
    let files = work.unwrap().unplanned.into_iter();
    files.map(|file| format!("{} +{} -{}", &*file.path, file.added, file.removed)).collect()
}

#[test]
fn unplanned_source_files_are_listed_largest_first() {
    let checkout = Checkout::new();
    checkout
        .write(".gitattributes", "api/*.rs linguist-generated\nlib/** linguist-vendored=true\n");
    checkout.write("logo.png", "\0PNG");
    checkout.git("rm src/old.rs");
    checkout.push(&[
        ("src/cache.rs", 90),
        ("src/größe der.rs", 5),
        ("src/metrics.rs", 285),
        ("api/client.rs", 900),
        ("lib/left_pad.js", 900),
        ("vendor/lru/lib.rs", 900),
        ("Cargo.lock", 900),
        ("tests/cache.rs", 900),
        ("docs/plans/cache.md", 900),
    ]);
    assert_eq!(
        checkout.unplanned(PLAN),
        [
            "src/metrics.rs +285 -0",
            "src/old.rs +0 -40",
            "src/größe der.rs +5 -0",
            ".gitattributes +2 -0"
        ]
    );
}

#[test]
fn only_pushed_work_counts() {
    let checkout = Checkout::new();
    checkout.commit(&[("src/cache.rs", 9), ("src/pushed.rs", 1)]);
    assert_eq!(checkout.describe(&pull_into("main"), PLAN), None);

    checkout.git("push origin HEAD");
    let pushed = checkout.git("rev-parse HEAD");
    checkout.commit(&[("src/private.rs", 1)]);
    assert_eq!(checkout.unplanned(PLAN), ["src/pushed.rs +1 -0"]);
    assert_eq!(checkout.describe(&PullRequest::default(), PLAN).unwrap().commit, pushed);
}

#[test]
fn the_pull_requests_head_needs_no_remote_branch() {
    let checkout = Checkout::new();
    checkout.commit(&[("src/cache.rs", 9), ("src/metrics.rs", 1)]);
    let pull = PullRequest { head: Some(checkout.git("rev-parse HEAD")), ..pull_into("main") };
    assert_eq!(listed(checkout.describe(&pull, PLAN)), ["src/metrics.rs +1 -0"]);
}

#[test]
fn nothing_is_listed_without_files_to_judge_by() {
    let checkout = Checkout::new();
    checkout.push(&[("src/earlier_work.rs", 9)]);
    assert_eq!(checkout.unplanned(PLAN), [""; 0]);

    checkout.push(&[("src/cache.rs", 9)]);
    assert_eq!(checkout.unplanned(PLAN), ["src/earlier_work.rs +9 -0"]);
    assert_eq!(checkout.unplanned("# Cache prices\n\nStart in `src/cache.rs`."), [""; 0]);
}

#[test]
fn the_changes_of_the_base_branch_are_not_the_work() {
    let checkout = Checkout::new();
    checkout.push(&[("src/cache.rs", 9)]);
    checkout.git("switch --create develop main");
    checkout.push(&[("src/theirs.rs", 9)]);
    checkout.git("switch feature");
    checkout.git("merge --no-edit develop");
    checkout.push(&[("src/mine.rs", 1)]);
    assert_eq!(listed(checkout.describe(&pull_into("develop"), PLAN)), ["src/mine.rs +1 -0"]);
}

#[test]
fn a_planned_file_stays_planned_when_it_is_renamed() {
    let checkout = Checkout::new();
    checkout.git("mv src/prices.rs src/rates.rs");
    checkout.git("mv src/old.rs src/merely_moved.rs");
    checkout.write("src/rates.rs", &"src/prices.rs\n".repeat(10));
    checkout.push(&[("src/metrics.rs", 1)]);
    assert_eq!(checkout.unplanned(PLAN), ["src/metrics.rs +1 -0"]);
}

#[test]
fn a_link_counts_if_the_pushed_commit_has_its_file() {
    let checkout = Checkout::new();
    checkout.push(&[("app/[id]/my page.tsx", 1)]);
    checkout.commit(&[("src/private.rs", 1)]);
    let plan = "[a](src/prices.rs:3) [b](../../app/[id]/my%20page.tsx#L1) [c](src/) [d](src/private.rs) \
        [e](src/../../x) [f](https://example.com/src/old.rs) [g](/) [h](src/*.rs) [i](a%00b)";
    let linked = checkout.describe(&pull_into("main"), plan).unwrap().linked;
    let linked: Vec<&str> = linked.iter().map(|path| &**path).collect();
    assert_eq!(linked, ["app/[id]/my page.tsx", "src", "src/prices.rs"]);
}
