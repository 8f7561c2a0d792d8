//! Tells the user what will happen by itself from now on.

use crate::engine::Scope;
use crate::engine::host::Engine;
use crate::engine::host::config::{Delivery, PostPlans};
use crate::term;

pub fn outlook(engine: &Engine, scope: Scope) -> String {
    let config = engine.config();
    if let Some(blocker) = config.blocker() {
        return format!("Nothing will be posted for now: {}", term::explained(&blocker, 2));
    }
    let pipeline = &config.pipeline;
    let place = match scope {
        Scope::Repository => "in this repository",
        Scope::User => "in all your repositories",
        Scope::Team => {
            "for each teammate who has plan-to-git (for the others the hooks do nothing)"
        }
    };
    let moment = match (pipeline.delivery, pipeline.post_plans) {
        (Delivery::Manual, _) => "when you run `plan-to-git sync`",
        (_, PostPlans::Proposed) => "as soon as its branch has a pull request",
        (_, PostPlans::Accepted) => {
            "on the pull request that holds its work.\n  Drafts and rejected plans are not"
        }
    };
    let mut lines = vec![
        format!("From now on, {place}:"),
        "- The agent's plans, and your answers to its questions, are redacted and saved.".into(),
        format!("- Each plan is posted under your name, {moment}."),
    ];
    lines.extend(destination(engine));
    if pipeline.delivery == Delivery::Background && pipeline.watch_hours > 0.0 {
        let folder = engine.env().config_dir.clone().unwrap_or_default();
        lines.push(format!(
            "- While a plan waits, a background process stays to post it, until {} h pass\n  \
             without a prompt or a push. To do without it, put `watch_hours = 0` under\n  \
             `[pipeline]` in {}.",
            pipeline.watch_hours,
            term::safe(folder.join("plugins.toml").display()),
        ));
    }
    lines.join("\n")
}

/// What follows from `init --remove`, given how many plans have not been posted.
pub fn switched_off(waiting: usize) -> String {
    let off =
        "Nothing more is saved or posted in this repository, until you run `plan-to-git init`.";
    let unposted = match waiting {
        0 => return off.to_owned(),
        1 => "1 plan stays".to_owned(),
        _ => format!("{waiting} plans stay"),
    };
    format!(
        "{off}\n{unposted} unposted: see `plan-to-git show --all`. `plan-to-git sync` still posts."
    )
}

/// Names the repository's forge, or says why there is none.
fn destination(engine: &Engine) -> Option<String> {
    engine.root().ok()?;
    if let Some(unknown) = engine.unserved() {
        return Some(format!("- Nothing can be posted yet: {}", term::explained(&unknown, 2)));
    }
    let sinks = engine.serving_sinks();
    if sinks.is_empty() {
        return None;
    }
    Some(format!("- This repository's plans go to {}.", term::safe(sinks.join(" and "))))
}
