//! Plans as notes on their commits.

use plan_to_git_engine::{Retraction, Sink};

use super::*;

/// A clone that is on no forge, with a commit for `cache.rs` and `audit.rs`.
struct Notebook {
    clone: Sandbox,
    sink: Box<dyn Sink>,
    commit: String,
}

impl Notebook {
    fn new() -> Self {
        let clone = Sandbox::on_main();
        clone.git("init --bare -b main ../remote.git");
        clone.git("remote set-url origin ../remote.git");
        clone.write("audit.rs", "line\n");
        commit_line(&clone, "cache.rs", "line");
        Self { sink: named_sink_in(&clone, "notes"), commit: clone.git("rev-parse HEAD"), clone }
    }

    fn write(&self, key: &str, title: &str, text: &str) {
        let receipt = self.sink.send(&update(&self.commit, entry(key, title, text))).unwrap();
        assert_eq!(receipt.keys.unwrap(), [key]);
    }

    /// The number of receipts.
    fn retract(&self, key: &str) -> usize {
        let retraction =
            Retraction { target: self.commit.clone(), keys: vec![key.into()], ids: Vec::new() };
        self.sink.retract(&retraction).unwrap().len()
    }

    /// All that a ref or a reflog leads to.
    fn history(&self) -> String {
        self.clone.git("log -p --all --reflog")
    }
}

#[test]
fn a_teammate_reads_several_plans_from_one_fetched_note() {
    let notebook = Notebook::new();
    notebook.write("1a", "Cache prices", "Change `cache.rs`, and ask @bob about Vec<Price>.");
    notebook.write("2b", "Audit logins", "Change `audit.rs`.");
    let found = |key: &str| notebook.sink.find(&notebook.commit, &[key.into()]).unwrap().len();
    assert_eq!(["1a", "2b", "3c"].map(found), [1, 1, 0]);
    assert_eq!(notebook.clone.git("ls-remote origin"), "", "nothing is pushed");

    notebook.clone.git("push origin main refs/notes/plans");
    notebook.clone.git(
        "clone -c remote.origin.fetch=+refs/notes/*:refs/notes/origin/* ../remote.git ../teammate",
    );
    let teammate = notebook.clone.at("../teammate");
    assert_eq!(titles(&teammate, "audit.rs:1"), ["Audit logins"]);
    let said = teammate.run("why cache.rs:1").ok();
    assert_says(&said, &["from a note", "> Change `cache.rs`, and ask @bob about Vec<Price>."]);
}

#[test]
fn retracting_leaves_the_rest_of_the_note_and_no_trace_in_its_history() {
    let notebook = Notebook::new();
    notebook.clone.git("notes --ref plans add -m Reviewed");
    let quoted = comment("Quoted", "Inner secret.");
    notebook.write("1a", "Cache prices", &format!("```\n{quoted}```\n\nOuter secret."));
    notebook.clone.git("notes --ref plans append -m Deployed");
    notebook.write("2b", "Audit logins", "Change `audit.rs`.");
    assert_eq!([notebook.retract("1a"), notebook.retract("1a")], [1, 0]);
    assert!(!notebook.history().contains("secret"));
    assert_says(&notebook.clone.git("notes --ref plans show"), &["Reviewed", "Deployed"]);
    assert_eq!(titles(&notebook.clone, "audit.rs"), ["Audit logins"]);
}

#[test]
fn a_history_that_is_known_to_be_pushed_is_not_rewritten() {
    let notebook = Notebook::new();
    notebook.clone.git("config --add remote.origin.fetch +refs/notes/*:refs/notes/origin/*");
    notebook.write("1a", "Cache prices", "Change `cache.rs`.");
    notebook.clone.git("push origin refs/notes/plans");
    notebook.retract("1a");
    assert!(titles(&notebook.clone, "cache.rs").is_empty());
    assert_eq!(notebook.clone.git("notes --ref plans list"), "");
    notebook.clone.git("push origin refs/notes/plans");
}

#[test]
fn a_repository_may_switch_notes_on_without_trust() {
    let clone = Sandbox::new();
    let asks = |sinks: &str| {
        clone.write("plugins.toml", format!("pipeline.sinks = [{sinks}]"));
        clone.run("doctor").stdout.contains("plan-to-git trust")
    };
    assert!(!asks("'github', 'notes'"));
    clone.user_config("pipeline.sinks = ['stdout']\nsinks.chat.command = ['true']");
    assert!(asks("'chat', 'notes'"));
}
