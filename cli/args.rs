//! The commands, their arguments and their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::engine::Scope;
use crate::engine::host::deliver::DELIVER_COMMAND;
use crate::engine::host::watch::WATCH_COMMAND;
use crate::engine::protocol::library::HOST_COMMAND;

/// Posts your coding agent's plans, redacted and once, on the branch's pull request
#[derive(Parser)]
#[command(
    name = "plan-to-git",
    version,
    after_help = "\
Examples:
  plan-to-git init      add the hook to the agents on this machine
  plan-to-git show      see what is stored, and why it is not on the pull request
  plan-to-git hold      keep this branch's plans off the pull request for now
  plan-to-git doctor    check the whole way from agent to pull request"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Only the arguments of the command that is run are built, which every hook would notice.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add the hook to your agents' settings
    #[command(after_help = "\
Examples:
  plan-to-git init                        every agent found, for this repository
  plan-to-git init --team                 files to commit, for everyone who works here
  plan-to-git init --user --agent codex   one agent, for all your repositories
  plan-to-git init --remove --dry-run     see what taking it out would change")]
    Init(Init),

    /// List the branch's plans and decisions: where each is posted, or why not
    #[command(after_help = "\
Examples:
  plan-to-git show             this branch
  plan-to-git show 3fa85f64    one item in full
  plan-to-git show --all --json")]
    Show(Show),

    /// Show the plans and decisions behind a line, a file or a commit
    #[command(after_help = "\
Examples:
  plan-to-git why src/limit.rs:42          one line
  plan-to-git why src/limit.rs:40-60 --full
  plan-to-git why src/limit.rs --json      every plan behind the file
  plan-to-git why --commit HEAD~3")]
    Why(crate::why::Why),

    /// Print the branch's plans and decisions as Markdown
    #[command(after_help = "Example:\n  plan-to-git render > plan.md")]
    Render,

    /// Post now, without waiting for a push. Having no pull request yet is not an error
    #[command(after_help = "\
Examples:
  plan-to-git sync --dry-run         see the comment first
  plan-to-git sync 3fa85f64          post a held plan on this branch's pull request
  plan-to-git sync 3fa85f64 --pr 12  post it on that one, wherever else it is
  plan-to-git sync --wait            post as soon as the pull request is opened")]
    Sync(Sync),

    /// Take a plan from a Markdown file. The same file changed is a revision
    #[command(after_help = "Examples:\n  plan-to-git add plan.md\n  pbpaste | plan-to-git add -")]
    Add {
        /// The plan, or `-` for stdin
        file: PathBuf,
    },

    /// Rewrite an item in git's editor. If it is posted, its comment is replaced
    #[command(after_help = "Example:\n  plan-to-git edit 3fa85f64")]
    Edit {
        /// An id from `show`, or its first characters
        id: String,
    },

    /// Keep items, or all that this branch has and gets, until you run `sync`
    #[command(after_help = "\
Examples:
  plan-to-git hold             this branch
  plan-to-git hold 3fa85f64    one plan and its revisions
  plan-to-git hold --off")]
    Hold {
        /// Ids from `show`, or their first characters
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Let them go out by themselves again
        #[arg(long)]
        off: bool,
    },

    /// Delete the comments that hold these items. They stay off until `sync ID`
    #[command(after_help = "Example:\n  plan-to-git retract 3fa85f64")]
    Retract {
        /// Ids from `show`, or their first characters
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },

    /// Backfill this branch's plans from an agent's history, then sync
    #[command(after_help = "Example:\n  plan-to-git import --source codex-sessions --dry-run")]
    Import {
        /// A source that reads history; `plugins` lists them
        #[arg(long, value_name = "NAME")]
        source: String,
        #[command(flatten)]
        args: Import,
    },

    /// Import from Codex's sessions, in CODEX_HOME or ~/.codex
    #[command(after_help = "Example:\n  plan-to-git import-codex --dry-run")]
    ImportCodex(Import),

    /// Import from Claude Code's sessions, in CLAUDE_CONFIG_DIR or ~/.claude
    #[command(after_help = "Example:\n  plan-to-git import-claude --decisions")]
    ImportClaude(Import),

    /// Forget items for good. Comments that are posted stay
    #[command(after_help = "Example:\n  plan-to-git drop 3fa85f64")]
    Drop {
        /// Ids from `show`, or their first characters
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },

    /// Remove all stored text, on every branch. The record of what was sent stays
    #[command(after_help = "Example:\n  plan-to-git clear --yes")]
    Clear {
        /// Confirm
        #[arg(long)]
        yes: bool,
    },

    /// Run the redactors on a file or on stdin
    #[command(after_help = "\
Examples:
  plan-to-git redact plan.md
  echo 'customer C-123456' | plan-to-git redact --explain")]
    Redact(Redact),

    /// Check the whole way from agent to pull request, with a remedy for each fault
    #[command(after_help = "Example:\n  plan-to-git doctor --json")]
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// List the plugins, or try one
    #[command(after_help = "\
Examples:
  plan-to-git plugins
  plan-to-git plugins check my-agent --input payload.json")]
    Plugins(Plugins),

    /// Review and approve what this repository's plugins.toml asks for
    #[command(after_help = "Examples:\n  plan-to-git trust\n  plan-to-git trust --revoke")]
    Trust(Trust),

    /// Print the JSON Schema of plugins.toml, or of the plugin protocol
    #[command(after_help = "Example:\n  plan-to-git schema > plugins.schema.json")]
    Schema {
        #[arg(value_enum, default_value = "config")]
        of: SchemaOf,
    },

    /// Print a completion script for your shell
    #[command(after_help = "Example:\n  source <(plan-to-git completions bash)")]
    Completions { shell: clap_complete::Shell },

    /// Write a man page for each command
    #[command(hide = true)]
    Man { folder: PathBuf },

    /// Store what one hook payload on stdin holds. Agents run this
    #[command(after_help = "\
Without --notify stdout stays empty, and the exit status is 0 or 1.

Example:
  plan-to-git hook --source codex < hook-payload.json")]
    Hook {
        /// The source that reads this agent's payloads; `plugins` lists them
        #[arg(long, value_name = "NAME")]
        source: String,
        /// Let the hook print one line of JSON, with a message for the agent to show you
        #[arg(long)]
        notify: bool,
        /// Do nothing unless `init` has set this agent up for the current repository
        #[arg(long)]
        if_enabled: bool,
    },

    #[command(name = DELIVER_COMMAND, hide = true)]
    Deliver {
        #[arg(long)]
        watcher: bool,
    },

    #[command(name = WATCH_COMMAND, hide = true)]
    Watch { folder: PathBuf },

    #[command(name = HOST_COMMAND, hide = true)]
    HostLibrary { path: PathBuf },
}

#[derive(Args)]
pub struct Init {
    /// Only this agent, found or not; can be repeated
    #[arg(long = "agent", value_name = "NAME")]
    pub agents: Vec<String>,
    /// Edit your own settings, for all repositories
    #[arg(long)]
    pub user: bool,
    /// Write files to commit. They do nothing for a teammate who lacks plan-to-git
    #[arg(long, conflicts_with = "user")]
    pub team: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Take the hook and the skill out again, and stop posting
    #[arg(long)]
    pub remove: bool,
}

impl Init {
    pub fn scope(&self) -> Scope {
        match (self.user, self.team) {
            (true, _) => Scope::User,
            (_, true) => Scope::Team,
            _ => Scope::Repository,
        }
    }
}

#[derive(Args)]
pub struct Show {
    /// Print this item in full
    pub id: Option<String>,
    /// Every branch
    #[arg(long)]
    pub all: bool,
    /// Print JSON, with the whole texts
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Sync {
    /// Post only these items, here, even if they are held, not accepted or on another branch
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Post on this pull request, whatever its branch; with an ID, even if it is closed
    #[arg(long, value_name = "N")]
    pub pr: Option<u64>,
    /// Every branch, each on its own pull request
    #[arg(long, conflicts_with_all = ["ids", "pr"])]
    pub all: bool,
    /// Print what would be posted, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Wait up to an hour for the pull request to be opened
    #[arg(long, conflicts_with = "dry_run")]
    pub wait: bool,
}

#[derive(Args)]
#[group(skip)]
pub struct Import {
    /// List what would be added, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Also take answers to the agent's question tool; never typed prompts
    #[arg(long)]
    pub decisions: bool,
}

#[derive(Args)]
pub struct Redact {
    /// By default, or as `-`, stdin
    pub file: Option<PathBuf>,
    /// Name the line and the rule of each hit, on stderr
    #[arg(long)]
    pub explain: bool,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Plugins {
    #[command(subcommand)]
    pub command: Option<PluginsCommand>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum PluginsCommand {
    /// Run one plugin and print what the pipeline would get from it. Stores nothing
    #[command(after_help = "Example:\n  plan-to-git plugins check my-agent --input payload.json")]
    Check {
        /// A name from `plugins`; as in `sinks.NAME` if two roles share it
        name: String,
        /// A payload for a source, or a text for the other roles (`-` for stdin).
        /// A sink of your own is really sent it, as a plan
        #[arg(long, value_name = "FILE")]
        input: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Trust {
    /// Approve without asking
    #[arg(long)]
    pub yes: bool,
    /// Withdraw this repository's approvals
    #[arg(long, conflicts_with = "yes")]
    pub revoke: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    Config,
    Protocol,
}
