//! Spells the command that an agent runs.

use plan_to_git_engine::{Checkout, Scope};

use super::{Agent, Place, command};

pub const PROGRAM: &str = "plan-to-git";
pub const NOTIFY: &str = "--notify";
pub const IF_ENABLED: &str = "--if-enabled";
/// Stands beside a hook that several machines rely on, so that none of them takes it out.
pub const SHARED: &str = "plan-to-git uses this hook on several machines";

/// How a team's command ends, so that it is silent where the binary is missing or too old.
const QUIET_END: &str = " 2>/dev/null; exit 0";
/// In a portable command, sh reads what lies between these as a comment. PowerShell runs it, and
/// reads the rest of the line as a comment.
const POWERSHELL_START: &str = "echo `# | Out-Null; ";
const POWERSHELL_END: &str = " #` >/dev/null; ";
/// In PowerShell this keeps what is piped into it in `$payload`. In sh it does no harm.
const KEEP_PAYLOAD: &str = "set payload; ";

/// A call of our hook. Keep its spelling stable: agents tie approvals to it. It is the same on
/// every machine, since people sync their settings.
pub struct Invocation {
    arguments: Vec<&'static str>,
    for_team: bool,
    is_shared: bool,
}

impl Invocation {
    pub(super) fn new(agent: &Agent, scope: Scope, place: Place, is_shared: bool) -> Self {
        let mut arguments = vec!["hook", "--source", agent.source];
        if agent.notifies {
            arguments.push(NOTIFY);
        }
        if scope == Scope::Repository && place == Place::User {
            arguments.push(IF_ENABLED);
        }
        Self { arguments, for_team: scope == Scope::Team, is_shared }
    }

    /// What follows `plan-to-git`.
    pub fn arguments(&self) -> &[&str] {
        &self.arguments
    }

    /// Whether it goes into a file that is committed, and so runs on other people's machines.
    pub fn is_for_team(&self) -> bool {
        self.for_team
    }

    /// What to write beside the command. Unlike a change to the command, it voids no approval.
    pub fn description(&self) -> Option<&str> {
        self.is_shared.then_some(SHARED)
    }

    /// The command with no syntax of any shell.
    pub fn plain(&self) -> String {
        format!("{PROGRAM} {}", self.arguments.join(" "))
    }

    /// The command for sh, bash, zsh or fish. With `exec`, the hook takes the shell's process.
    pub fn posix(&self) -> String {
        let plain = self.plain();
        if self.for_team {
            format!("{plain}{QUIET_END}")
        } else {
            format!("{}exec {plain}", personal_prefix())
        }
    }

    /// Like [`Self::posix`], for a file whose hooks Cursor runs. It appends the payload as a
    /// here-document, which only the last command gets.
    pub fn posix_for_cursor(&self) -> String {
        if self.for_team { format!("{{ {}; }}", self.posix()) } else { self.posix() }
    }

    /// The command for PowerShell, from 5.1 on.
    pub fn powershell(&self) -> String {
        quiet_in_powershell(&self.plain())
    }

    /// The team's command for an agent that may use either shell of Windows.
    pub fn powershell_or_cmd(&self) -> String {
        format!("cmd /d /c \"{} 2>nul & exit 0\"", self.plain())
    }

    /// The command for an agent that uses PowerShell on Windows and sh elsewhere. It always
    /// succeeds. `|| true` would not parse in PowerShell 5.1.
    pub fn portable(&self) -> String {
        if self.for_team {
            [POWERSHELL_START, &self.powershell(), POWERSHELL_END, &self.posix()].concat()
        } else if cfg!(windows) {
            format!("{}; exit 0", self.plain())
        } else {
            format!("{}{}; exit 0", personal_prefix(), self.plain())
        }
    }

    /// Like [`Self::portable`], for Cursor. On Windows it pipes the payload into the first word.
    pub fn portable_for_cursor(&self) -> String {
        if self.for_team {
            let powershell = quiet_in_powershell(&format!("$payload | {}", self.plain()));
            let posix = self.posix_for_cursor();
            [KEEP_PAYLOAD, POWERSHELL_START, &powershell, POWERSHELL_END, &posix].concat()
        } else if cfg!(windows) {
            self.plain()
        } else {
            self.posix()
        }
    }
}

/// How a personal command begins: it looks for the binary, and ends in silence if there is none.
/// An agent that is started from the desktop has a bare PATH, hence the folder with our link.
fn personal_prefix() -> String {
    let folder = Checkout::LINK_FOLDER;
    format!("export PATH=\"$PATH:$HOME/{folder}\"; command -v {PROGRAM} >/dev/null || exit 0; ")
}

fn quiet_in_powershell(command: &str) -> String {
    format!("try {{ {command} }} catch {{}}; exit 0")
}

/// What sh runs of a command, without the syntax that `init` puts around the call.
pub fn bare_call(command: &str) -> &str {
    let portable = command.strip_prefix(KEEP_PAYLOAD).unwrap_or(command);
    let halves =
        portable.strip_prefix(POWERSHELL_START).and_then(|it| it.split_once(POWERSHELL_END));
    let posix = halves.map_or(command, |(_, posix)| posix);
    if let Some(call) = posix.strip_prefix(&personal_prefix()) {
        return call.strip_prefix("exec ").unwrap_or(call);
    }
    posix.strip_prefix("{ ").and_then(|it| it.strip_suffix("; }")).unwrap_or(posix)
}

/// Whether a command also looks for the binary in [`Checkout::LINK_FOLDER`].
pub fn follows_link(command: &str) -> bool {
    command.starts_with(&personal_prefix())
}

/// Whether `init --team` wrote this command.
pub fn is_for_team(command: &str) -> bool {
    bare_call(command).starts_with(PROGRAM) && bare_call(command).ends_with(QUIET_END)
}

/// The scope of a command, or of a whole file of ours, among the user's settings.
pub fn scope_in_user_file(text: &str) -> Scope {
    if text.contains(IF_ENABLED) { Scope::Repository } else { Scope::User }
}

/// Whether some release of `init` spells a command so. Any other is the user's own wording.
pub fn is_generated(command: &str, source: &str) -> bool {
    let plain = format!("{PROGRAM} hook --source {source}");
    let Some((before, after)) = bare_call(command).split_once(&plain) else { return false };
    let after = after.replace(&format!(" {NOTIFY}"), "").replace(&format!(" {IF_ENABLED}"), "");
    let only_extends_path =
        before.starts_with("PATH=\"$PATH:") && command::words(before).len() == 1;
    (before.is_empty() || only_extends_path)
        && ["", " || true", "; exit 0", QUIET_END].contains(&after.as_str())
}
