//! `init`: asks each source for the edits that set its agent up, and makes them.

mod edit;
mod outlook;

use crate::args::Init;
use crate::engine::host::{Engine, search_path};
use crate::engine::{Change, Checkout, Edit, Error, Health, Installer, Result, Role, Scope};
use crate::term::{self, BOLD, paint, safe, say};

struct Agent<'a> {
    name: &'a str,
    installer: &'a dyn Installer,
}

/// False if an agent's settings could not be edited.
pub fn init(engine: &Engine, args: &Init) -> Result<bool> {
    let scope = args.scope();
    if scope != Scope::User {
        let hint = "run this inside a repository, or add `--user`";
        engine.root().map_err(|error| error.hint(hint))?;
    }
    let names = engine.config().known(Role::Source).into_iter();
    let sources: Vec<_> =
        names.filter_map(|name| Some((name, engine.source(name).ok()?))).collect();
    let agents =
        sources.iter().filter_map(|(name, it)| Some(Agent { name, installer: it.installer()? }));
    let agents = chosen(agents.collect(), args)?;

    let mut done = Vec::new();
    for agent in &agents {
        match agent.edit(engine, args) {
            Ok(edits) => done.push((agent, edits)),
            Err(error) => term::error(&error.within(agent.name)),
        }
    }
    if args.dry_run {
        say!("\nNothing was written.")?;
    } else if args.remove {
        say_what_remains(&agents, &done)?;
    } else if !done.is_empty() {
        if scope != Scope::Team {
            search_path::save(engine)?;
        }
        say_what_is_next(engine, scope, &done)?;
    }
    Ok(done.len() == agents.len())
}

/// The agents that the user named, or else those on this machine.
fn chosen<'a>(mut agents: Vec<Agent<'a>>, args: &Init) -> Result<Vec<Agent<'a>>> {
    let choices = agents.iter().map(|agent| agent.name).collect::<Vec<_>>().join(", ");
    for asked in &args.agents {
        if !agents.iter().any(|agent| agent.is_named(asked)) {
            return Err(Error::new(format!("there is no installer for `{asked}`"))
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
        say!("{}: {}", paint(BOLD, self.name), safe(text))
    }

    /// Makes or shows the edits, and returns them.
    fn edit(&self, engine: &Engine, args: &Init) -> Result<Vec<Edit>> {
        let edits = if args.remove {
            self.installer.remove(args.scope())?
        } else {
            self.installer.install(args.scope())?
        };
        for edit in &edits {
            if args.dry_run {
                self.say(&format!("would change {}", edit.path.display()))?;
                edit::print_diff(edit)?;
            } else {
                edit::apply(edit, engine.root().ok())?;
                if let Some(summary) = edit::summary(edit) {
                    self.say(&summary)?;
                }
            }
        }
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

fn say_what_remains(agents: &[Agent], done: &[(&Agent, Vec<Edit>)]) -> Result<()> {
    if done.len() == agents.len() && done.iter().all(|(_, edits)| edits.is_empty()) {
        say!("There was no hook to remove.")?;
    }
    for (agent, edits) in done {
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

fn say_what_is_next(engine: &Engine, scope: Scope, done: &[(&Agent, Vec<Edit>)]) -> Result<()> {
    say!("\n{}", outlook::outlook(engine, scope))?;
    let mut steps = Vec::new();
    if scope == Scope::Team {
        steps.extend(steps_to_commit(done.iter().flat_map(|(_, edits)| edits)));
    }
    for (agent, edits) in done {
        steps.extend(agent.steps_left(engine, edits));
    }
    if !steps.is_empty() {
        say!("\n{}", paint(BOLD, "Left for you to do:"))?;
    }
    for step in &steps {
        say!("- {}", term::explained(step, 2))?;
    }
    say!("\n`plan-to-git doctor` checks the whole way, from the agent to your login at the forge.")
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
