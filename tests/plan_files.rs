//! Plans that an agent writes as files.

mod agents;
mod changes;
mod holds;
mod tools;

use crate::common::Sandbox;
use crate::common::workshop::*;

const FILE: &str = "docs/plans/cache-prices.md";
pub const TASKS: &str = "# Cache prices\n\nPages load slowly.\n\n\
    - [ ] Add an LRU map in `src/cache.rs`.\n- [ ] Look prices up there first, in `src/prices.rs`.\n\
    - [ ] Evict entries hourly.\n";
const QUESTION: &str = "Should the cache live in Redis or in memory?";

/// On the new branch `topic`, with hooks that post before they return.
fn on_topic() -> Workshop {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop
}

impl Codex {
    /// A turn that writes these files.
    pub fn writes(&mut self, files: &[(&str, &str)]) -> &mut Self {
        self.prompt("default", "Go on.");
        for (path, text) in files {
            self.write(path, text);
        }
        self.stop()
    }

    /// A turn that changes these files.
    pub fn builds(&mut self, files: &[&str]) -> &mut Self {
        self.prompt("default", "Go ahead.").patch(files).stop()
    }

    /// Ticks the first open box.
    fn tick(&mut self, path: &str) -> &mut Self {
        self.write(path, self.place.read(path).replacen("[ ]", "[x]", 1))
    }
}

/// Commits all and opens the pull request of `topic`. Returns the comments that it gets.
fn finish(shop: &Workshop) -> String {
    shop.commit_all("wip");
    comments_on(shop, shop.publish("topic"))
}

fn comments_on(shop: &Workshop, pr: usize) -> String {
    shop.settle();
    shop.hub.comments().into_iter().filter(|it| it.pr == pr).map(|it| it.body).collect()
}

/// The title of each stored version.
fn versions(shop: &Sandbox) -> Vec<String> {
    let shown: serde_json::Value =
        serde_json::from_str(&shop.run("show --all --json").ok()).unwrap();
    let items = shown["items"].as_array().unwrap().iter();
    items.filter_map(|it| Some(it["title"].as_str()?.to_owned())).collect()
}

/// Asserts that the comments are one plan, which links to these files and to no other plan file.
#[track_caller]
pub fn assert_links(comments: &str, title: &str, files: &[&str]) {
    assert_eq!(comments.matches("\n### ").count(), 1, "{comments}");
    assert!(comments.contains(&format!("### {title}\n")), "{comments}");
    assert_eq!(comments.to_lowercase().matches(".md)").count(), files.len(), "{comments}");
    assert!(files.iter().all(|file| comments.contains(&format!("/{file})"))), "{comments}");
    assert!(!comments.contains(HOURLY) && !comments.contains(YEARLY), "{comments}");
}

#[track_caller]
fn assert_has_decision(comments: &str) {
    assert_eq!(comments.matches(QUESTION).count(), 1, "{comments}");
    assert!(comments.contains("**A:** Redis"), "{comments}");
}
