//! A plan goes to the pull request that holds its work: with real git, edits and pushes.

mod acceptance;
mod cost;
mod doubt;
mod forks;
mod handling;
mod layouts;
mod lines;
pub mod links;
mod names;
mod other_work;
mod random;
mod table;

use crate::common::Sandbox;
use crate::common::hub::Pr;
use crate::common::workshop::*;

/// A Codex session whose plan is accepted and carried out here, and not committed.
fn carry_out(place: &Sandbox, plan: &str, files: &[&str]) -> Codex {
    let mut codex = Codex::new(place, 1);
    codex.draft(plan).accept(editing(files));
    codex
}

/// A Codex session whose plan is accepted here, in a turn that changes nothing.
fn approve(place: &Sandbox, number: u64, plan: &str) -> Codex {
    let mut codex = Codex::new(place, number);
    codex.draft(plan).accept(nothing);
    codex
}

/// Commits what is uncommitted on a new branch, and opens its pull request.
fn branch_off(shop: &Workshop, branch: &'static str) -> usize {
    shop.git(&format!("checkout -b {branch}"));
    shop.commit_all("wip");
    shop.publish(branch)
}
