//! Answers "why is my plan not on the pull request?", with what to run.

use crate::Error;
use crate::ledger::{
    Binding, Clue, DeliveryState, Hold, Item, MAX_PLAN_MIB, Plan, Reason, short_id,
};

pub fn explain(reason: Reason, plan: &Plan, item: &Item) -> Error {
    let id = short_id(item.id());
    let now = "`plan-to-git sync` posts it now".to_owned();
    let anyway = format!("`plan-to-git sync {id}` posts it all the same");
    let here = format!("`plan-to-git sync {id}` posts it on the current branch");
    let place = place(plan);
    let (why, remedy) = match reason {
        Reason::NoPlanYet => return Error::new("it goes out with the plan that it leads to"),
        Reason::DialogOpen => ("its approval has not been seen".into(), anyway),
        Reason::DialogDismissed => {
            ("its dialog was dismissed, and it has not been carried out".into(), anyway)
        }
        Reason::Draft => {
            ("it is a draft, and goes out once it is accepted or carried out".into(), now)
        }
        Reason::AwaitsWork => ("it waits for its work to be committed and pushed".into(), now),
        Reason::AwaitsPush => {
            (format!("its work is committed on {place}, and waits for a push"), now)
        }
        Reason::AwaitsTurnEnd => ("it waits for a push or the end of the turn".into(), now),
        Reason::AwaitsBranch => {
            (format!("it was made on {place}, and waits for a branch with its work"), here)
        }
        Reason::Unclear => (format!("its work may be on {}", rivals(plan)), here),
        Reason::BranchDeleted => ("its branch was deleted".into(), here),
        Reason::BranchReset => ("its branch was reset, and is used for other work".into(), here),
        Reason::Landed => {
            let why = "its work was merged or pushed to a trunk before it could be posted";
            (
                why.into(),
                format!("`plan-to-git sync {id} --pr N` posts it, even on a closed pull request"),
            )
        }
        Reason::Held(hold) => match hold {
            Hold::Imported => ("it came with a large import".into(), now),
            Hold::User => ("you put it on hold".into(), now),
            Hold::Expired => ("there has been no sign of its work for 30 days".into(), here),
            Hold::OtherPullRequest => ("its plan is on another pull request".into(), here),
            Hold::Restored => ("the state file was restored from its copy".into(), here),
            Hold::Oversized => (format!("it is over {MAX_PLAN_MIB} MiB"), anyway),
            Hold::UndoesEdit => {
                ("it has a line that you edited out of an earlier version".into(), anyway)
            }
            Hold::Editing => (
                "its edit is not finished".into(),
                format!("`plan-to-git edit {id}` opens it again, and {anyway}"),
            ),
            Hold::FollowsRetracted => ("it belongs to a plan that you retracted".into(), anyway),
            Hold::Private => ("its session is private".into(), anyway),
            Hold::Retracted => ("you retracted it".into(), here),
        },
    };
    Error::new(why).hint(remedy)
}

/// Why an item that waits for nothing is not posted.
pub fn why_bystander(state: DeliveryState, plan: &Plan, item: &Item) -> Error {
    match state {
        DeliveryState::Retracted => explain(Reason::Held(Hold::Retracted), plan, item),
        DeliveryState::Rejected => Error::new("it was rejected or given up"),
        _ if plan.latest().is_some_and(Item::is_dropped) => {
            let hint = format!("`plan-to-git sync {}` posts it all the same", short_id(item.id()));
            Error::new("a later version of it was dropped").hint(hint)
        }
        _ if plan.latest().is_some_and(|latest| latest.id() == item.id()) => {
            Error::new("it is the same as the version that was posted last")
        }
        _ => Error::new("a later version takes its place"),
    }
}

/// Routing's choice in a sentence. `None` if the plan is simply where it was made.
pub fn describe_route(plan: &Plan) -> Option<String> {
    let place = place(plan);
    Some(match plan.route()?.clue {
        Clue::Origin => return None,
        Clue::User => format!("you put it on {place}"),
        Clue::Files => format!("{place} has the files that changed while it was carried out"),
        Clue::Commits => format!("your commits on {place} match it"),
        Clue::Session => format!("its session went on to {place}"),
    })
}

fn place(plan: &Plan) -> String {
    plan.branch().map_or("a detached HEAD".into(), |branch| format!("`{branch}`"))
}

fn rivals(plan: &Plan) -> String {
    let Binding::Unclear(branches) = plan.binding() else { return String::new() };
    Vec::from_iter(branches.iter().map(|branch| format!("`{branch}`"))).join(" or ")
}
