//! Spells the command that an agent runs.

use std::path::Path;

use plan_to_git_engine::{Env, Scope};

use super::{Agent, Place, command};

pub const PROGRAM: &str = "plan-to-git";
pub const NOTIFY: &str = "--notify";
pub const IF_ENABLED: &str = "--if-enabled";

/// How a team's command ends, so that it is silent where the binary is missing.
const QUIET_END: &str = " 2>/dev/null; exit 0";
/// In a portable command, sh reads what lies between these as a comment. PowerShell runs it, and
/// reads the rest of the line as a comment.
const POWERSHELL_START: &str = "echo `# | Out-Null; ";
const POWERSHELL_END: &str = " #` >/dev/null; ";

/// A call of our hook. Keep its spelling stable: agents tie approvals to it.
pub struct Invocation {
    arguments: Vec<&'static str>,
    folder: Option<String>,
    for_team: bool,
}

impl Invocation {
    pub(super) fn new(agent: &Agent, scope: Scope, place: Place, env: &Env) -> Self {
        let mut arguments = vec!["hook", "--source", agent.source];
        if agent.notifies {
            arguments.push(NOTIFY);
        }
        if scope == Scope::Repository && place == Place::User {
            arguments.push(IF_ENABLED);
        }
        let for_team = scope == Scope::Team;
        // On Windows a program that is started from the desktop has the user's whole PATH.
        let folder = if for_team || cfg!(windows) { None } else { program_folder(env) };
        Self { arguments, folder, for_team }
    }

    /// What follows `plan-to-git`.
    pub fn arguments(&self) -> &[&str] {
        &self.arguments
    }

    /// The folder to add to PATH, since an agent that is started from the desktop may lack it.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// The command for sh, bash or zsh.
    pub fn posix(&self) -> String {
        let plain = self.plain();
        match self.folder() {
            _ if self.for_team => format!("{plain}{QUIET_END}"),
            Some(folder) => format!("PATH=\"$PATH:{}\" {plain}", escaped(folder)),
            None => plain,
        }
    }

    /// The command for PowerShell, from 5.1 on.
    pub fn powershell(&self) -> String {
        let plain = self.plain();
        if self.for_team { format!("try {{ {plain} }} catch {{}}; exit 0") } else { plain }
    }

    /// The command for an agent that may use either shell of Windows.
    pub fn powershell_or_cmd(&self) -> String {
        let plain = self.plain();
        if self.for_team { format!("cmd /d /c \"{plain} 2>nul & exit 0\"") } else { plain }
    }

    /// The command for an agent that uses PowerShell on Windows, and sh elsewhere.
    pub fn portable(&self) -> String {
        if self.for_team {
            [POWERSHELL_START, &self.powershell(), POWERSHELL_END, &self.posix()].concat()
        } else {
            self.posix()
        }
    }

    /// The command with no syntax of any shell.
    pub fn plain(&self) -> String {
        format!("{PROGRAM} {}", self.arguments().join(" "))
    }

    /// Whether it goes into a file that is committed, and so runs on other people's machines.
    pub fn is_for_team(&self) -> bool {
        self.for_team
    }
}

/// The folder on PATH that holds the binary, or else the running binary's own. The one on PATH
/// outlasts an upgrade, where a package manager keeps each release in a folder of its own.
fn program_folder(env: &Env) -> Option<String> {
    let program = command::locate(PROGRAM, env).unwrap_or_else(|_| env.program.clone());
    let folder = program.parent().filter(|folder| folder.is_absolute()).and_then(Path::to_str)?;
    // PATH has no way to name a folder with a colon.
    if folder.contains(':') { None } else { Some(folder.to_owned()) }
}

/// Text that means itself between double quotes.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if matches!(letter, '"' | '$' | '`' | '\\') {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// The part of a command that sh runs.
pub fn posix_part(command: &str) -> &str {
    let rest = command.strip_prefix(POWERSHELL_START);
    rest.and_then(|rest| rest.split_once(POWERSHELL_END)).map_or(command, |(_, posix)| posix)
}

/// Whether `init --team` wrote this command.
pub fn is_for_team(command: &str) -> bool {
    posix_part(command).starts_with(PROGRAM) && command.ends_with(QUIET_END)
}

/// The scope of a command, or of a whole file of ours, among the user's settings.
pub fn scope_in_user_file(text: &str) -> Scope {
    if text.contains(IF_ENABLED) { Scope::Repository } else { Scope::User }
}

/// Whether some release of `init` spells a command so. Any other is the user's own wording.
pub fn is_generated(command: &str, source: &str) -> bool {
    let plain = format!("{PROGRAM} hook --source {source}");
    let Some((before, after)) = posix_part(command).split_once(&plain) else { return false };
    let after = after.replace(&format!(" {NOTIFY}"), "").replace(&format!(" {IF_ENABLED}"), "");
    let only_extends_path =
        before.starts_with("PATH=\"$PATH:") && command::words(before).len() == 1;
    (before.is_empty() || only_extends_path)
        && ["", " || true", "; exit 0", QUIET_END].contains(&after.as_str())
}
