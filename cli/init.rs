//! `init`: sets agents up with our hook and our skill, or takes both out again.

mod edit;
mod outlook;
mod skill;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::args::Init;
use crate::engine::host::{Engine, search_path};
use crate::engine::{Change, Checkout, Edit, Error, Health, Installer, Result, Role, Scope};
use crate::term::{self, BOLD, paint, say};

#[derive(Clone, Copy)]
struct Agent<'a> {
    name: &'a str,
    installer: &'a dyn Installer,
}

/// The edits that were made, or shown. An agent whose settings could not be edited is not listed.
#[derive(Default)]
struct Done<'a> {
    hooks: Vec<(Agent<'a>, Vec<Edit>)>,
    skills: Vec<Edit>,
    has_failed: bool,
}

/// False if a file could not be edited.
pub fn init(engine: &Engine, args: &Init) -> Result<bool> {
    if args.scope() != Scope::User {
        let hint = "run this inside a repository, or add `--user`";
        engine.root().map_err(|error| error.hint(hint))?;
    }
    let names = engine.config().known(Role::Source).into_iter();
    let sources: Vec<_> =
        names.filter_map(|name| Some((name, engine.source(name).ok()?))).collect();
    let all: Vec<_> = sources
        .iter()
        .filter_map(|(name, it)| Some(Agent { name, installer: it.installer()? }))
        .collect();
    let chosen = chosen(all.clone(), args)?;
    let done = if args.dry_run {
        let done = edit_all(engine, args, &chosen, &all);
        say!("\nNothing was written.")?;
        done
    } else if args.remove {
        remove(engine, args, &chosen, &all)?
    } else {
        install(engine, args, &chosen, &all)?
    };
    Ok(!done.has_failed)
}

fn install<'a>(
    engine: &Engine,
    args: &Init,
    chosen: &[Agent<'a>],
    all: &[Agent],
) -> Result<Done<'a>> {
    let done = edit_all(engine, args, chosen, all);
    engine.switch_on()?;
    if args.scope() != Scope::Team {
        search_path::save(engine)?;
    }
    if !done.hooks.is_empty() {
        say_what_is_next(engine, args.scope(), &done)?;
    }
    Ok(done)
}

fn remove<'a>(
    engine: &Engine,
    args: &Init,
    chosen: &[Agent<'a>],
    all: &[Agent],
) -> Result<Done<'a>> {
    // This comes first, so that posting stops even if a file cannot be edited.
    let is_plain = args.scope() == Scope::Repository && args.agents.is_empty();
    if is_plain {
        engine.switch_off()?;
    }
    if args.scope() == Scope::User {
        engine.end_all_watchers()?;
    }
    let done = edit_all(engine, args, chosen, all);
    let has_no_hook = || all.iter().all(|agent| agent.installer.active_scopes().is_empty());
    let is_off = is_plain || (engine.root().is_ok() && has_no_hook());
    if is_off {
        engine.switch_off()?;
    }
    say_what_remains(chosen, &done)?;
    if is_off {
        say!("\n{}", outlook::switched_off(engine.waiting_plans()?.len()))?;
    }
    Ok(done)
}

/// Makes or shows all edits. A failure is printed, and stops no other agent.
fn edit_all<'a>(engine: &Engine, args: &Init, chosen: &[Agent<'a>], all: &[Agent]) -> Done<'a> {
    let mut done = Done::default();
    let mut failures = Vec::new();
    for agent in chosen {
        match agent.edit(engine, args) {
            Ok(edits) => done.hooks.push((*agent, edits)),
            Err(error) => failures.push(error.within(agent.name)),
        }
    }
    for folder in skills_folders(engine, args, &done, all) {
        let edits = skill::edits(&folder, args)
            .and_then(|edits| edit::make_all("skill", &edits, engine, args).map(|()| edits));
        match edits {
            Ok(edits) => done.skills.extend(edits),
            Err(error) => failures.push(error.within("skill")),
        }
    }
    failures.iter().for_each(term::error);
    done.has_failed = !failures.is_empty();
    done
}

/// The folders that get the skill, or lose it. It stays where an agent that keeps its hook reads it.
fn skills_folders(engine: &Engine, args: &Init, done: &Done, all: &[Agent]) -> Vec<PathBuf> {
    let scope = args.scope();
    let folder = |agent: &Agent| agent.installer.skills_folder(scope);
    let mut folders: BTreeSet<_> =
        done.hooks.iter().filter_map(|(agent, _)| folder(agent)).collect();
    let mut roots = vec![engine.root().map(PathBuf::from).unwrap_or_default()];
    if args.remove {
        for agent in all {
            let was_removed = done.hooks.iter().any(|(edited, _)| edited.name == agent.name);
            if !was_removed && agent.installer.active_scopes().contains(&scope) {
                folders.retain(|it| Some(it) != folder(agent).as_ref());
            }
        }
        if scope == Scope::Repository {
            roots.extend(Checkout::around(engine.env()).iter().flat_map(Checkout::work_trees));
        }
    }
    let in_each_root = roots.iter().flat_map(|root| folders.iter().map(|folder| root.join(folder)));
    Vec::from_iter(in_each_root.collect::<BTreeSet<_>>())
}

/// The agents that the user named, or else those on this machine.
fn chosen<'a>(mut agents: Vec<Agent<'a>>, args: &Init) -> Result<Vec<Agent<'a>>> {
    let choices = agents.iter().map(|agent| agent.name).collect::<Vec<_>>().join(", ");
    for asked in &args.agents {
        if !agents.iter().any(|agent| agent.is_named(asked)) {
            return Err(Error::new(format!("`{asked}` is no agent that `init` can set up"))
                .hint(format!("choose from {choices}")));
        }
    }
    if !args.agents.is_empty() {
        agents.retain(|agent| args.agents.iter().any(|asked| agent.is_named(asked)));
    } else if !args.remove {
        agents.retain(|agent| agent.installer.agent_found());
        for agent in agents.extract_if(.., |agent| agent.installer.caution().is_some()) {
            agent.say(&format!("found, but set up only with `--agent {}`", agent.name))?;
        }
    }
    if agents.is_empty() {
        let hint = format!("install one, or name it with `--agent`: {choices}");
        return Err(Error::new("no agent to set up was found on this machine").hint(hint));
    }
    Ok(agents)
}

impl Agent<'_> {
    fn is_named(&self, asked: &str) -> bool {
        self.name.eq_ignore_ascii_case(asked)
    }

    fn say(&self, text: &str) -> Result<()> {
        edit::say_of(self.name, text)
    }

    /// Makes or shows the edits, and returns them.
    fn edit(&self, engine: &Engine, args: &Init) -> Result<Vec<Edit>> {
        let edits = if args.remove {
            self.installer.remove(args.scope())?
        } else {
            self.installer.install(args.scope())?
        };
        edit::make_all(self.name, &edits, engine, args)?;
        if !args.remove {
            if edits.iter().all(|edit| edit.change == Change::Bookkeeping) {
                self.say("the hook is already there")?;
            }
            if let Some(caution) = self.installer.caution() {
                self.say(caution)?;
            }
        }
        Ok(edits)
    }

    /// The step that follows these edits, and whatever else keeps the hook from running.
    fn steps_left(&self, engine: &Engine, edits: &[Edit]) -> Vec<Error> {
        let has = |change| edits.iter().any(|edit| edit.change == change);
        let usual_step = if has(Change::Update) {
            self.installer.step_after_update()
        } else if has(Change::Add) {
            self.installer.next_step()
        } else {
            None
        };
        let checks = engine.check_plugin(Role::Source, self.name).into_iter();
        let faults = checks.filter(|check| check.health == Health::Failed);
        let mut faults: Vec<_> =
            faults.map(|check| Error { message: check.message, hint: check.remedy }).collect();
        if let Some(step) = usual_step {
            faults.retain(|fault| fault.hint.as_deref() != self.installer.next_step());
            faults.insert(0, Error::new(step));
        }
        faults
    }
}

fn say_what_remains(agents: &[Agent], done: &Done) -> Result<()> {
    if !done.has_failed && done.hooks.iter().all(|(_, edits)| edits.is_empty()) {
        say!("There was no hook to remove.")?;
    }
    for (agent, edits) in &done.hooks {
        if edits.iter().any(|edit| edit.change == Change::Update)
            && let Some(step) = agent.installer.step_after_update()
        {
            agent.say(step)?;
        }
    }
    for agent in agents {
        for hook in agent.installer.remaining() {
            say!("{}: {}", paint(BOLD, agent.name), term::explained(&hook, 2))?;
        }
    }
    Ok(())
}

fn say_what_is_next(engine: &Engine, scope: Scope, done: &Done) -> Result<()> {
    say!("\n{}", outlook::outlook(engine, scope))?;
    let mut steps = Vec::new();
    if scope == Scope::Team {
        let hooks = done.hooks.iter().flat_map(|(_, edits)| edits);
        steps.extend(steps_to_commit(hooks.chain(&done.skills)));
    }
    for (agent, edits) in &done.hooks {
        steps.extend(agent.steps_left(engine, edits));
    }
    if !steps.is_empty() {
        say!("\n{}", paint(BOLD, "Left for you to do:"))?;
    }
    for step in &steps {
        say!("- {}", term::explained(step, 2))?;
    }
    say!("\n`plan-to-git doctor` checks the whole way, from the agent to your pull requests.")
}

fn steps_to_commit<'a>(edits: impl Iterator<Item = &'a Edit>) -> Vec<Error> {
    let mut steps = Vec::new();
    for edit in edits.filter(|edit| edit.change != Change::Bookkeeping) {
        if steps.is_empty() {
            steps.push(Error::new("Commit the files above."));
        }
        if Checkout::ignores(&edit.path) == Some(true) {
            let ignored = Error::new(format!("Git ignores {}.", edit.path.display()));
            steps.push(ignored.hint("if it holds nothing private, add it with `git add --force`"));
        }
    }
    steps
}
