//! Answers "why is my plan not on the pull request?", with what to run.

use crate::Error;
use crate::ledger::{Clue, Hold, Item, MAX_PLAN_MIB, Plan, Progress, Reason, short_id};

pub fn explain(reason: Reason, plan: &Plan, item: &Item) -> Error {
    let id = short_id(item.id());
    let place = place(plan);
    let said = |why: &str| Error::new(why);
    let anyway = |why: &str| said(why).hint(all_the_same(id));
    match reason {
        Reason::NoPlanYet => said("it goes out with the plan that it leads to"),
        Reason::DialogOpen => anyway("its approval has not been seen"),
        Reason::DialogDismissed => {
            anyway("its dialog was dismissed, and it has not been carried out")
        }
        Reason::Draft => {
            said("once it is accepted or carried out, it goes to the pull request with its work")
        }
        Reason::AwaitsWork if plan.lines().is_empty() => {
            said("it goes to the pull request that holds its work")
        }
        Reason::AwaitsWork => said("it waits for its lines to be committed and pushed"),
        Reason::AwaitsPush => {
            said(&format!("its work is committed on {place}, and waits for a push"))
        }
        Reason::AwaitsBranch => {
            said(&format!("it was made on {place}, and waits for a branch with its work"))
                .hint(on_this_branch(id))
        }
        Reason::BranchDeleted => said("its branch was deleted").hint(on_this_branch(id)),
        Reason::BranchReset => {
            said("its branch was reset, and is used for other work").hint(on_this_branch(id))
        }
        Reason::Landed => said(
            "its work reached the default branch without a pull request of yours",
        )
        .hint(format!(
            "`plan-to-git sync {id} --pr N` posts it on any pull request, even a closed one"
        )),
        Reason::OtherWorkFollowed => anyway("its session went on to other work, and made no plan"),
        Reason::NoWorkFollowed => anyway("none of the plan's work has followed it"),
        Reason::OwnWords => said("the answer is in your own words")
            .hint(format!("`plan-to-git sync {id}` posts it whole")),
        Reason::Held(hold) => explain_hold(hold, plan, id),
    }
}

fn explain_hold(hold: Hold, plan: &Plan, id: &str) -> Error {
    let anyway = all_the_same(id);
    let here = on_this_branch(id);
    let (why, remedy): (String, _) = match hold {
        Hold::Imported => ("it came with a large import".into(), BY_SYNC.into()),
        Hold::User => {
            ("you put it on hold".into(), format!("`plan-to-git hold --off {id}` ends that"))
        }
        Hold::Expired => ("there has been no sign of its work for 30 days".into(), here),
        Hold::WorkUnknown => {
            ("an earlier release stored it, and its work is not known".into(), here)
        }
        Hold::OtherPullRequest => ("its plan is on another pull request".into(), here),
        Hold::Restored => ("the state file was restored from its copy".into(), here),
        Hold::Oversized => (format!("it is over {MAX_PLAN_MIB} MiB"), anyway),
        Hold::IgnoredFolder => ("it was made in a folder that git ignores".into(), here),
        Hold::FileNotCommitted => (
            format!("{} is not in the pull request, and may be private", plan.files().join(" or ")),
            format!("push the file, or post its text with `plan-to-git sync {id}`"),
        ),
        Hold::FollowsEdit => ("it may say what you edited out of this plan".into(), anyway),
        Hold::Editing => (
            "its edit is not finished".into(),
            format!("`plan-to-git edit {id}` opens it again, and {anyway}"),
        ),
        Hold::FollowsRetracted => ("it belongs to a plan that you retracted".into(), anyway),
        Hold::Requested => (
            "a prompt seemed to ask that it not be posted".into(),
            "`plan-to-git hold --off` ends that".into(),
        ),
        Hold::Private => ("its session is private".into(), anyway),
        Hold::Retracted => ("you retracted it".into(), here),
        Hold::Unknown => ("a later release has held it".into(), anyway),
    };
    Error::new(why).hint(remedy)
}

/// Where a plan that is ready goes, before any sink has been asked.
pub fn next_stop(plan: &Plan) -> Error {
    let has_place =
        !plan.is_on_trunk() || plan.progress() == Progress::Pushed || plan.is_placed_by_user();
    Error::new(if has_place && plan.merge().is_none() {
        format!("it goes to the pull request of {}", place(plan))
    } else {
        "it goes to the pull request that holds its work".to_owned()
    })
}

/// Routing's evidence in a sentence. `None` if the plan is simply where it was made.
pub fn describe_route(plan: &Plan) -> Option<String> {
    let place = match plan.progress() {
        Progress::Landed => "the default branch".to_owned(),
        _ => place(plan),
    };
    Some(match plan.route()?.clue {
        Clue::Origin => return None,
        Clue::User => format!("you put it on {place}"),
        Clue::Lines => format!("{place} has the lines that were changed for it"),
        Clue::Commits => format!("your commits on {place} match it"),
        Clue::Session => format!("its session went on to {place}"),
    })
}

pub const BY_SYNC: &str = "`plan-to-git sync` posts it on the branch's pull request";

pub fn all_the_same(id: &str) -> String {
    format!("`plan-to-git sync {id}` posts it all the same")
}

pub fn on_this_branch(id: &str) -> String {
    format!("`plan-to-git sync {id}` posts it on the current branch")
}

fn place(plan: &Plan) -> String {
    plan.branch().map_or("a detached HEAD".into(), |branch| format!("`{branch}`"))
}
