//! Knows our hook by its command, however a person has spelled it.

use std::path::PathBuf;

use plan_to_git_engine::{Env, Error, Result};

/// The program of a command that runs `plan-to-git hook --source SOURCE` and nothing else.
/// A command that does more is the user's own, and not ours to remove.
pub fn program<'a>(command: &'a str, source: &str) -> Option<&'a str> {
    let words = words(command);
    let sets_variable = |word: &&str| word.split_once('=').is_some_and(|(name, _)| is_name(name));
    let mut words = words.into_iter().skip_while(sets_variable);
    let program = words.next()?;
    let mut arguments = words.flat_map(|word| word.split(['=', ';'])).filter(|w| !w.is_empty());
    let only_quiets = |word: &str| {
        word.contains('>') || ["/dev/null", "||", "true", ":", "exit", "0"].contains(&word)
    };
    let file = program.rsplit(['/', '\\']).next()?;
    let ours = ["plan-to-git", "plan-to-git.exe"].contains(&file)
        && arguments.by_ref().take(3).eq(["hook", "--source", source])
        && arguments.all(only_quiets);
    ours.then_some(program)
}

/// Where the shell would find a program.
pub fn locate(program: &str, env: &Env) -> Result<PathBuf> {
    let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| program.strip_prefix(home));
    let path = match (in_home, &env.home) {
        (Some(rest), Some(home)) => home.join(rest),
        // Only the agent knows what its own variables hold.
        _ if program.contains('$') => return Ok(program.into()),
        _ => program.into(),
    };
    which::which_in(path, env.var("PATH").or(env.var("Path")), &env.cwd).map_err(|_| {
        let ours = env.program.display();
        Error::new(format!("the hook runs `{program}`, which cannot be found"))
            .hint(format!("have PATH, or the hook's command, lead to {ours}"))
    })
}

fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Splits at blanks outside quotes. A backslash stays, as it does in a Windows path.
fn words(command: &str) -> Vec<&str> {
    let mut quote = None;
    let parts = command.split(|c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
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
            ("plan-to-git hook --source codex; exit 0", "plan-to-git"),
            ("GH_HOST='a b' ~/bin/plan-to-git hook --source codex", "~/bin/plan-to-git"),
            ("\"/my tools/plan-to-git\" hook --source codex", "/my tools/plan-to-git"),
            (r"C:\bin\plan-to-git.exe hook --source codex", r"C:\bin\plan-to-git.exe"),
        ] {
            assert_eq!(program(command, "codex"), Some(expected), "{command}");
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
            assert_eq!(program(command, "codex"), None, "{command}");
        }
    }
}
