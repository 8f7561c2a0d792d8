//! Waiting is free: a turn or a look that concerns no plan scans no work tree.

use super::*;

/// The calls of git for an unrelated turn and for `show`, while each of so many work trees has a
/// plan whose work is pushed and has no pull request.
fn git_calls(trees: usize) -> Vec<String> {
    let shop = Workshop::inline();
    for number in 0..trees {
        shop.git(&format!("worktree add -b task{number} ../task{number}"));
        let tree = shop.at(format!("../task{number}"));
        let file = format!("task{number}.rs");
        let mut codex = Codex::new(&tree, 1 + number as u64);
        codex
            .draft(&format!("# Job {number}"))
            .prompt("default", "Implement the plan.")
            .patch(&[&file])
            .stop();
        tree.commit_all("wip");
        tree.push();
    }
    shop.settle();
    shop.wrap("git", "echo \"$@\" >> ~/calls");
    Codex::new(&shop, 99).turn("What time is it?", nothing);
    shop.settle();
    shop.run("show").ok();
    shop.read(shop.home.join("calls")).lines().map(str::to_owned).collect()
}

#[test]
fn it_costs_the_same_beside_many_work_trees_as_beside_two() {
    let [few, many] = [2, 6].map(git_calls);
    assert!(!many.iter().any(|call| call.contains("status") || call.contains("diff")), "{many:#?}");
    assert_eq!(few.len(), many.len(), "{few:#?} {many:#?}");
}
