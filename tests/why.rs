//! `why`: from a line of code back to its plan.

mod files;
mod forges;
mod lines;
mod notes;
mod stored;

use plan_to_git_engine::Update;
use serde_json::{Value, json};

pub use self::forges::CASES;
use crate::common::Sandbox;
use crate::common::hub::{Forge, Hub, REPO};
use crate::delivery::Backend;
use crate::delivery::merged::named_sink_in;

const GITHUB: &Backend = &Backend::stand_in(Forge::GitHub);

/// A forge, and a clone whose `main` has one commit and is pushed.
struct Project {
    hub: Hub,
    clone: Sandbox,
}

impl Project {
    fn new(on: &Backend) -> Self {
        let hub = Hub::of(on.forge);
        let clone = Sandbox::on_main();
        clone.git(&format!("remote set-url origin {}", hub.remote(REPO)));
        hub.attach(&clone, &on.client);
        mark_pushed(&clone, "main");
        Self { hub, clone }
    }

    /// Makes a branch from here with a commit for each line, and opens its pull request.
    fn open(&self, branch: &'static str, lines: &[(&str, &str)]) -> usize {
        self.clone.git(&format!("checkout -b {branch}"));
        for (file, line) in lines {
            commit_line(&self.clone, file, line);
        }
        mark_pushed(&self.clone, branch);
        self.hub.add_pr(branch)
    }

    /// Merges a pull request with these commands, which start on `main`.
    fn merge(&self, pr: usize, commands: &[&str]) {
        self.clone.git("checkout main");
        let before = self.clone.git("rev-parse HEAD");
        commands.iter().for_each(|command| drop(self.clone.git(command)));
        let landed = self.clone.git(&format!("rev-list --first-parent --reverse {before}..main"));
        self.hub.merge(pr, &Vec::from_iter(landed.lines()));
        mark_pushed(&self.clone, "main");
    }

    fn squash(&self, pr: usize, branch: &str) {
        self.merge(pr, &[&format!("merge --squash {branch}"), "commit -m Squashed"]);
    }

    fn push_directly(&self, file: &str, line: &str) {
        self.clone.git("checkout main");
        commit_line(&self.clone, file, line);
        mark_pushed(&self.clone, "main");
    }

    /// Posts a plan as the pull request's author.
    fn post(&self, pr: usize, title: &str, text: &str) {
        self.hub.add_comment(pr, "alice", &comment(title, text));
    }
}

/// A comment as 0.2 posted it.
pub fn comment(title: &str, text: &str) -> String {
    let key: String = title.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "## Agent Plan Update\n<!-- plan-to-git {key} -->\n\n### {title}\n\n\
         <sub>Claude Code · `work` · 3f9c2d1 · revision 1 · accepted</sub>\n\n{text}\n"
    )
}

/// A plan as a sink is given it.
fn entry(key: &str, title: &str, text: &str) -> Value {
    let text = format!("# {title}\n\n{text}");
    let plan = json!({"title": title, "text": text, "revision": 1, "accepted": true});
    json!({"key": key, "agent": "Codex", "decisions": [], "plan": plan})
}

fn update(target: &str, entry: Value) -> Update {
    serde_json::from_value(json!({"target": target, "entries": [entry]})).unwrap()
}

fn mark_pushed(clone: &Sandbox, branch: &str) {
    clone.git(&format!("update-ref refs/remotes/origin/{branch} {branch}"));
}

/// Adds a line to a file, in a commit of its own.
pub fn commit_line(clone: &Sandbox, file: &str, line: &str) {
    let old = std::fs::read_to_string(clone.dir.join(file)).unwrap_or_default();
    clone.write(file, format!("{old}{line}\n"));
    clone.commit_all(line);
}

#[track_caller]
pub fn why(clone: &Sandbox, args: &str) -> Value {
    serde_json::from_str(&clone.run(&format!("why {args} --json")).ok()).unwrap()
}

/// The titles of the plans that `why` gives.
#[track_caller]
pub fn titles(clone: &Sandbox, args: &str) -> Vec<String> {
    let answer = why(clone, args);
    let plans = answer["plans"].as_array().unwrap();
    plans.iter().map(|plan| plan["title"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_says(output: &str, words: &[&str]) {
    assert!(words.iter().all(|words| output.contains(words)), "{words:?} not in:\n{output}");
}
