//! The command line of plan-to-git: arguments in, terminal output out.
//!
//! To build a binary with plugins of your own, [`register!`](engine::register) them and call [`run`].

mod args;
mod control;
mod doctor;
mod help;
mod import;
mod init;
mod plugins;
mod redact;
mod show;
mod sync;
mod term;
mod trust;
mod why;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
pub use plan_to_git_engine as engine;
// Nothing else names these crates, and the linker would drop their plugins.
use {plan_to_git_redactors as _, plan_to_git_sources as _};

use args::{Cli, Command, SchemaOf};
use engine::host::deliver::Asker;
use engine::host::{Engine, config, hook, payload, search_path, watch};
use engine::protocol::{self, library};
use engine::{Checkout, Env, Error, Result, file};

const DEFAULTS: &str = include_str!("../plugins.toml");

/// Runs the command in the process's arguments.
///
/// The exit status is 0 or 1, also after a panic: agents take any other as an order to block.
pub fn run() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        // The panic's own message may quote text that has not been redacted.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        term::error(&Error::new(format!("internal error at {place}")).hint("please report it"));
        std::process::exit(1);
    }));
    let result = match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command, Env::of_process()),
        Err(usage) => {
            let usage = help::with_grouped_commands().try_get_matches().err().unwrap_or(usage);
            Ok(exit_code(usage.print().is_ok() && !usage.use_stderr()))
        }
    };
    result.unwrap_or_else(|error| {
        term::error(&error);
        ExitCode::FAILURE
    })
}

fn dispatch(command: Command, env: Env) -> Result<ExitCode> {
    // `init` writes down what the terminal itself finds.
    let env = if matches!(command, Command::Init(_)) { env } else { search_path::extend(env) };
    let with_engine = |command: &dyn Fn(&Engine) -> Result<bool>| {
        let engine = Engine::open(env.clone(), DEFAULTS);
        let result = command(&engine);
        engine.hand_files_to_owner();
        result.map(exit_code).map_err(|error| engine.redaction().redact_error(error))
    };
    let always =
        |command: &dyn Fn(&Engine) -> Result<()>| with_engine(&|it| command(it).map(|()| true));
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match command {
        Command::Hook { source, if_enabled: true, .. } if !Checkout::enables(&env, &source) => {
            // An agent reports a hook that leaves its payload unread as failed.
            let _ = payload::read_payload(io::stdin().lock());
            Ok(ExitCode::SUCCESS)
        }
        Command::Hook { source, notify, .. } => {
            let output = hook::run(env, DEFAULTS, &source, notify, io::stdin().lock())?;
            output.warnings.iter().for_each(term::warning);
            done(output.notice.map_or(Ok(()), |notice| term::notice(&notice)))
        }
        Command::Show(args) => always(&|engine| show::show(engine, &args)),
        Command::Why(args) => with_engine(&|engine| why::why(engine, &args)),
        Command::Render => always(&show::render),
        Command::Sync(args) => with_engine(&|engine| sync::sync(engine, &args)),
        Command::Import { source, args } => with_engine(&|it| import::import(it, &source, &args)),
        Command::ImportCodex(args) => {
            with_engine(&|it| import::import(it, "codex-sessions", &args))
        }
        Command::ImportClaude(args) => {
            with_engine(&|it| import::import(it, "claude-sessions", &args))
        }
        Command::Add { file } => with_engine(&|engine| control::add(engine, &file)),
        Command::Edit { id } => with_engine(&|engine| control::edit(engine, &id)),
        Command::Hold { ids, off: false } => always(&|engine| control::hold(engine, &ids)),
        Command::Hold { ids, off: true } => always(&|engine| control::hold_off(engine, &ids)),
        Command::Retract { ids } => with_engine(&|engine| control::retract(engine, &ids)),
        Command::Drop { ids } => always(&|engine| control::drop(engine, &ids)),
        Command::Clear { yes } => always(&|engine| control::clear(engine, yes)),
        Command::Redact(args) => always(&|engine| redact::redact(engine, &args)),
        Command::Init(args) => with_engine(&|engine| init::init(engine, &args)),
        Command::Doctor { json } => with_engine(&|engine| doctor::doctor(engine, json)),
        Command::Plugins(args) => always(&|engine| plugins::plugins(engine, &args)),
        Command::Trust(args) => always(&|engine| trust::trust(engine, &args)),
        Command::Schema { of: SchemaOf::Config } => {
            done(term::json(&config::schema::config_schema()))
        }
        Command::Schema { of: SchemaOf::Protocol } => done(term::json(&protocol::schema())),
        Command::Man { folder } => {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            done(engine::Cause::cause(written, folder.display()))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plan-to-git", &mut script);
            done(term::raw(&script))
        }
        Command::Deliver { watcher } => {
            let engine = Engine::open(env, DEFAULTS);
            engine.deliver_detached(if watcher { Asker::Watcher } else { Asker::Hook });
            engine.hand_files_to_owner();
            Ok(ExitCode::SUCCESS)
        }
        Command::Watch { folder } => done(watch::watch(env, &folder)),
        Command::HostLibrary { path } => {
            let request = file::read_limited(io::stdin().lock(), 1024)?;
            done(term::raw(&library::host(&path, request)))
        }
    }
}

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
