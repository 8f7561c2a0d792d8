//! Which release of an agent is on this machine, and whether our hook can work with it.

use std::fmt;
use std::process::Command;
use std::time::Duration;

use plan_to_git_engine::{Error, process};

use super::{Setup, command};

const PATIENCE: Duration = Duration::from_secs(10);

/// The three numbers of a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// The first version in what a program prints. A build from source says 0.0.0, which is none.
    fn find(text: &str) -> Option<Self> {
        let parse = |word: &str| {
            let mut numbers = word.split('.').map(|number| number.parse().ok());
            Some(Self(numbers.next()??, numbers.next()??, numbers.next()??))
        };
        let found = text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(parse);
        found.filter(|&release| release != Self(0, 0, 0))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl Setup {
    /// Asks the agent's program, if there is an oldest release to compare it with.
    pub(super) fn release(&self) -> Option<Release> {
        self.agent.oldest?;
        let env = &self.context.env;
        let mut program = Command::new(command::locate(self.agent.source, env).ok()?);
        program.arg("--version").envs(&env.vars);
        let output =
            process::run(process::in_own_group(&mut program), Vec::new(), PATIENCE).ok()?;
        // A version manager's wrapper may print its own version first.
        String::from_utf8_lossy(&output.stdout).lines().rev().find_map(Release::find)
    }

    pub(super) fn too_old(&self, release: Release) -> Option<Error> {
        let oldest = self.agent.oldest.filter(|&oldest| release < oldest)?;
        let problem = Error::new(format!("{} {release} is too old for our hook", self.agent.name));
        Some(problem.hint(format!("upgrade it to {oldest} or later")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agents_way_to_print_its_version_is_read() {
        for (printed, release) in [
            ("codex-cli 0.106.0-alpha.2", Some(Release(0, 106, 0))),
            ("2.1.358 (Claude Code)", Some(Release(2, 1, 358))),
            ("GitHub Copilot CLI 1.0.102.", Some(Release(1, 0, 102))),
            ("opencode v2.2.5", Some(Release(2, 2, 5))),
            ("codex-cli 0.0.0", None),
            ("local", None),
        ] {
            assert_eq!(Release::find(printed), release, "{printed}");
        }
    }
}
