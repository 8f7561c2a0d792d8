//! Knows our hook by its command, however a person has spelled it.

use std::ffi::OsString;
use std::path::PathBuf;

use plan_to_git_engine::{Checkout, Env, Error, Result};

use super::invocation::{self, IF_ENABLED, NOTIFY, PROGRAM};

/// What may follow the hook's own arguments, beside redirections.
const HARMLESS: [&str; 8] = [NOTIFY, IF_ENABLED, "/dev/null", "||", "true", ":", "exit", "0"];

/// How a command starts our binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HookProgram<'a> {
    /// The command's word for the binary: a bare name or a path.
    name: &'a str,
    /// What the command sets PATH to.
    path: Option<&'a str>,
    /// The command also looks in the folder where `init` puts a link to the binary.
    follows_link: bool,
}

impl<'a> HookProgram<'a> {
    /// Reads a command that runs `plan-to-git hook --source SOURCE` and nothing else.
    /// A command that does more is the user's own, and not ours to remove.
    pub fn parse(command: &'a str, source: &str) -> Option<Self> {
        let words = words(invocation::bare_call(command));
        let sets_variable =
            |word: &str| word.split_once('=').is_some_and(|(name, _)| is_name(name));
        let (variables, rest) = words.split_at(words.iter().position(|it| !sets_variable(it))?);
        let (program, arguments) = rest.split_first()?;
        let mut arguments =
            arguments.iter().flat_map(|word| word.split(['=', ';'])).filter(|it| !it.is_empty());
        let file = program.rsplit(['/', '\\']).next()?;
        let is_ours = file.trim_end_matches(".exe") == PROGRAM
            && arguments.by_ref().take(3).eq(["hook", "--source", source])
            && arguments.all(|word| word.contains('>') || HARMLESS.contains(&word));
        let path = variables.iter().find_map(|word| word.strip_prefix("PATH="));
        let follows_link = invocation::follows_link(command);
        is_ours.then_some(Self { name: program, path, follows_link })
    }

    /// Where the shell would find the program.
    pub fn locate(&self, env: &Env) -> Result<PathBuf> {
        let link = env.home.as_ref().map(|home| home.join(Checkout::LINK_FOLDER).join(PROGRAM));
        if let Some(link) = link.filter(|link| self.follows_link && link.is_file()) {
            return Ok(link);
        }
        let Some(path) = self.path else { return locate(self.name, env) };
        let path = path.trim_start_matches(['"', '\'']).replace('\\', "");
        let path = path.replacen("$PATH", env.var("PATH").unwrap_or_default(), 1);
        locate_on(Some(path.into()), self.name, env)
    }
}

/// Where the shell would find a program.
pub fn locate(program: &str, env: &Env) -> Result<PathBuf> {
    locate_on(env.var("PATH").or(env.var("Path")).map(Into::into), program, env)
}

fn locate_on(path: Option<OsString>, program: &str, env: &Env) -> Result<PathBuf> {
    let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| program.strip_prefix(home));
    let file = match (in_home, &env.home) {
        (Some(rest), Some(home)) => home.join(rest),
        // Only the agent knows what its own variables hold.
        _ if program.contains('$') => return Ok(program.into()),
        _ => program.into(),
    };
    which::which_in(file, path, &env.cwd).map_err(|_| {
        let ours = env.program.display();
        Error::new(format!("the hook runs `{program}`, which cannot be found"))
            .hint(format!("run `plan-to-git init` again, or have PATH lead to {ours}"))
    })
}

fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Splits at blanks outside quotes. A backslash stays, as it does in a Windows path.
pub fn words(command: &str) -> Vec<&str> {
    let mut quote = None;
    let mut previous = ' ';
    let parts = command.split(move |c: char| {
        let is_escaped = previous == '\\' && c == '"';
        match quote {
            Some(open) if c == open && !is_escaped => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        previous = c;
        quote.is_none() && c.is_whitespace()
    });
    parts.map(|word| word.trim_matches(['"', '\''])).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_command_is_known_in_any_spelling() {
        for (command, expected) in [
            ("plan-to-git hook --source codex", "plan-to-git"),
            (" plan-to-git  hook --source=codex || true", "plan-to-git"),
            ("plan-to-git hook --source 'codex' 2> /dev/null", "plan-to-git"),
            ("plan-to-git hook --source codex --notify; exit 0", "plan-to-git"),
            (r#"PATH="$PATH:/a \" b" plan-to-git hook --source codex --if-enabled"#, "plan-to-git"),
            ("GH_HOST='a b' ~/bin/plan-to-git hook --source codex", "~/bin/plan-to-git"),
            ("\"/my tools/plan-to-git\" hook --source codex", "/my tools/plan-to-git"),
            (r"C:\bin\plan-to-git.exe hook --source codex", r"C:\bin\plan-to-git.exe"),
        ] {
            assert_eq!(HookProgram::parse(command, "codex").unwrap().name, expected, "{command}");
        }
    }

    #[test]
    fn other_commands_are_not_ours() {
        for command in [
            "",
            "plan-to-git sync",
            "plan-to-git hook --source",
            "plan-to-git hook --source codex-next",
            "my-plan-to-git hook --source codex",
            "echo plan-to-git hook --source codex",
            "plan-to-git hook --source codex && notify",
        ] {
            assert_eq!(HookProgram::parse(command, "codex"), None, "{command}");
        }
    }
}
