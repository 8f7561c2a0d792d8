//! A forge's lines in `doctor`.

use plan_to_git_engine::{Check, Failure, PullRequest, Query, Sink, Target};

use super::ForgeSink;
use crate::forge::{Forge, Profile};

impl<F: Forge> ForgeSink<F> {
    /// Adds a line for each step that works. A client's own `auth status` is no help: offline,
    /// gh calls a good token invalid.
    pub(super) fn diagnose(&self, checks: &mut Vec<Check>) -> Result<(), Failure> {
        let Profile { program, .. } = F::PROFILE;
        checks.push(Check::ok(self.client.version()?));
        let mut sites: Vec<_> = self.remotes()?.iter().map(|it| it.fetch.site.clone()).collect();
        sites.extend(self.forge.override_project().map(|project| project.site));
        sites.sort();
        sites.dedup();
        for site in sites {
            let account = self.forge.account(&site)?;
            checks.push(Check::ok(format!(
                "{program} is logged in to {site}, and posts as {account}"
            )));
        }
        let branch = self.branch.as_deref();
        let trunks = self.lookup(&[])?.branches.trunks()?;
        match self.target(&Query { branch, number: None, unattended: true })? {
            Target::Ready(url) | Target::PullRequest(PullRequest { url, .. }) => {
                checks.push(Check::ok(format!("plans go to {url}")));
            }
            // Nobody expects a trunk to have a pull request.
            Target::Absent(why)
                if why.hint.is_none() && branch.is_some_and(|it| trunks.contains(it)) => {}
            Target::Absent(why) | Target::Held(why) => checks.push(Check::note(why)),
        }
        Ok(())
    }
}
