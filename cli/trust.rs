//! `trust`: shows what a repository's config asks for, and records the user's answer.

use std::io::{self, IsTerminal};

use crate::args::Trust;
use crate::engine::host::Engine;
use crate::engine::{Cause, Error, Result};
use crate::term::{self, BOLD, DIM, paint, safe, say};

pub fn trust(engine: &Engine, args: &Trust) -> Result<()> {
    if args.revoke {
        return match engine.revoke()? {
            true => say!("This repository's approvals are withdrawn."),
            false => say!("This repository had no approval."),
        };
    }
    engine.root()?;
    // What is broken is left out of the request, so the user would not see all that is asked.
    if let Some(problem) = engine.config().problems.first() {
        return Err(problem.clone());
    }
    let request = &engine.config().trust;
    if request.privileges.is_empty() {
        return say!("Nothing here needs your trust.");
    }
    say!("These settings run code, redact less, publish more or send elsewhere than your own:\n")?;
    for privilege in &request.privileges {
        let key = paint(BOLD, privilege.path.join(".").escape_debug());
        say!("  {key} = {}\n    {}", safe(&privilege.value), paint(DIM, &privilege.origin))?;
    }
    let files = request.files();
    if !files.is_empty() {
        say!("\nThe approval covers these files as they are now, and none that they load:\n")?;
        files.keys().try_for_each(|path| say!("  {}", safe(path.display())))?;
    } else if request.privileges.iter().any(|it| it.path.last().is_some_and(|key| key == "command"))
    {
        say!(
            "\nThey name no file of this repository. If a command runs one all the same, an edit"
        )?;
        say!("to it will not need your approval.")?;
    }
    if request.is_approved {
        return say!("\nYou have approved this. `plan-to-git trust --revoke` withdraws it.");
    }
    if !args.yes && !confirm()? {
        return Err(Error::new("not approved").hint("to approve without being asked, add `--yes`"));
    }
    engine.approve()?;
    say!("\nApproved. A change to these settings or files needs a new approval.")
}

/// Only a person at a terminal can say yes this way.
fn confirm() -> Result<bool> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        term::raw(b"\nApprove? [y/N] ")?;
        io::stdin().read_line(&mut answer).cause("cannot read the answer")?;
    }
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
