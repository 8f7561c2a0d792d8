//! The author stays in control: `add`, `edit`, `hold`, `retract` and `sync ID`.

mod add;
mod edit;
mod hold;
mod retract;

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
