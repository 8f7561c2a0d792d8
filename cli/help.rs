//! The list of commands in `--help`. Clap has no groups for them.

use clap::{Command, CommandFactory};

use crate::args::Cli;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Everyday commands", &["init", "show", "why", "sync", "doctor"]),
    ("Keep a plan off, or take it back", &["hold", "edit", "retract", "drop", "clear"]),
    (
        "Bring plans in, or print them",
        &["add", "import", "import-codex", "import-claude", "render"],
    ),
    ("Rules and plugins", &["redact", "trust", "plugins", "schema"]),
    ("For agents and shells", &["hook", "completions"]),
];

pub fn with_grouped_commands() -> Command {
    let command = Cli::command();
    let heading = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let mut list = String::new();
    for (title, names) in GROUPS {
        list += &format!("{heading}{title}:{heading:#}\n");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            list += &format!("  {literal}{:15}{literal:#}{about}\n", subcommand.get_name());
        }
        list += "\n";
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_visible_command_is_in_one_group() {
        let command = Cli::command();
        let visible = command.get_subcommands().filter(|it| !it.is_hide_set());
        let mut visible: Vec<_> = visible.map(Command::get_name).collect();
        let mut grouped: Vec<_> =
            GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, visible);
    }
}
