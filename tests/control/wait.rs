//! What `sync --wait` posts when things change during the wait.

use std::process::Child;

use super::*;
use crate::common::Run;

/// A draft is on `topic`, which has no pull request, and `sync --wait` has looked once.
fn waiting_with_a_draft() -> (Workshop, Codex, Child) {
    let shop = Workshop::new();
    shop.user_config("[pipeline]\ndelivery = 'manual'");
    shop.git("checkout -b topic");
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE);
    let sync = shop.start("sync --wait", "");
    shop.hub.wait_for_requests(Op::FindPr, 1);
    (shop, codex, sync)
}

#[test]
fn the_draft_that_was_there_is_posted_and_a_later_one_is_not() {
    let (shop, mut codex, sync) = waiting_with_a_draft();
    codex.draft(&CACHE.replace("hourly", "daily"));
    shop.hub.add_pr("topic");
    Run::finish(sync).ok();
    assert_eq!([HOURLY, "daily"].map(|text| shop.hub.count(text)), [1, 0]);
}

#[test]
fn a_later_hold_counts() {
    let (shop, _, sync) = waiting_with_a_draft();
    shop.run("hold").ok();
    shop.hub.add_pr("topic");
    assert!(Run::finish(sync).ok().contains("Stopped waiting"));
    shop.assert_stays("Cache prices", "topic", "held");
}
