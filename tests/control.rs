//! The author stays in control: `add`, `edit`, `hold`, `retract` and `sync`.

mod add;
mod edit;
mod hold;
mod retract;
mod wait;
mod work;

use crate::common::hub::{Fault, Op};
use crate::common::workshop::*;

/// On `topic`, whose pull request has the number 1, with hooks that post before they return.
fn on_open_pull_request() -> Workshop {
    let shop = Workshop::inline();
    shop.by_hand("topic", &["README.md"], "Start");
    shop
}

/// Runs a command on the last version with this title.
#[track_caller]
fn run_on(shop: &Workshop, command: &str, title: &str) -> String {
    shop.run(&format!("{command} {}", shop.id_of(title))).ok()
}

/// Whether any file in the git directory has this text.
fn is_stored(shop: &Workshop, text: &str) -> bool {
    shop.command("grep").args(["-rqi", text, ".git"]).status().unwrap().success()
}
