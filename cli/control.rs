//! The commands by which the author overrules the agent.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::engine::host::control::{MAX_FILE_MIB, Takedown};
use crate::engine::host::deliver::DeliveryReport;
use crate::engine::host::view::{Detail, Extent, ListedItem};
use crate::engine::host::{DeliveryState, Engine, Kind};
use crate::engine::{Cause, Error, Result, file};
use crate::term::{self, NOTE, paint, safe, say};
use crate::{show, sync};

/// At most this many remaining comments are named.
const MAX_COMMENTS: usize = 20;
/// The sink whose messages are git notes, which only the user pushes.
pub const NOTES_SINK: &str = "notes";

/// False if a sink failed.
pub fn add(engine: &Engine, path: &Path) -> Result<bool> {
    let path = Some(path).filter(|path| *path != Path::new("-"));
    let name = path.map_or("stdin".into(), |path| path.display().to_string());
    let bytes = match path {
        Some(path) => File::open(path)
            .cause("cannot read it")
            .and_then(|it| file::read_limited(it, MAX_FILE_MIB)),
        None => file::read_limited(io::stdin().lock(), MAX_FILE_MIB),
    };
    let hint = "give it a Markdown file with the plan alone";
    let bytes = bytes.map_err(|error| error.within(&name).hint(hint))?;
    let text = Engine::plan_text(&bytes).map_err(|error| error.within(&name))?;
    let added = engine.add(&text, path)?;
    let Some(item) = &added.item else {
        return say!("Nothing added: this text was posted or dropped long ago.").map(|()| true);
    };
    let named = format!("{} {}", item.id, show::title(item));
    match (added.is_new, added.is_revision) {
        _ if added.is_dropped => {
            return say!("Nothing added: you have dropped this text.").map(|()| true);
        }
        (true, true) => say!("Added {named}, as a revision")?,
        (true, false) => say!("Added {named}")?,
        (false, _) => say!("Nothing added: this text is stored as {named}")?,
    }
    if added.reports.is_empty() {
        show::whereabouts(item).iter().try_for_each(|line| say!("  {line}"))?;
    }
    sync::print_all(&added.reports)
}

/// False if a sink failed.
pub fn edit(engine: &Engine, id: &str) -> Result<bool> {
    let Some(takedown) = engine.edit(id)? else { return say!("Nothing changed.").map(|()| true) };
    for item in &takedown.items {
        say!("Edited {} {}", item.id, show::title(item))?;
        if takedown.reports.is_empty() {
            show::whereabouts(item).iter().try_for_each(|line| say!("  {line}"))?;
        }
    }
    let has_succeeded = print_takedown(&takedown)?;
    for id in &takedown.other_versions {
        say!(
            "Another version, {id}, is still posted, and may say what you took out. `plan-to-git edit {id}` changes that one."
        )?;
    }
    Ok(has_succeeded)
}

pub fn hold(engine: &Engine, ids: &[String]) -> Result<()> {
    let items = engine.hold(ids)?;
    if ids.is_empty() {
        return say!(
            "This branch's plans are held, and so are those to come. `plan-to-git sync` posts them, and `plan-to-git hold --off` ends this."
        );
    }
    show::list(&items)?;
    for item in items.iter().filter(|item| !item.sent.is_empty()) {
        let id = &item.id;
        say!(
            "{id} is posted already, so only its revisions are held. `plan-to-git retract {id}` takes it back."
        )?;
    }
    Ok(())
}

pub fn hold_off(engine: &Engine, ids: &[String]) -> Result<()> {
    let items = engine.hold_off(ids)?;
    if !ids.is_empty() {
        return show::list(&items);
    }
    let mut held = engine.show(Extent::ThisBranch, Detail::Titles)?.items;
    held.retain(|item| item.kind == Kind::Plan && item.state == DeliveryState::Held);
    if held.is_empty() {
        return say!("This branch's plans go out by themselves again.");
    }
    say!("This branch's plans go out by themselves again, except for these:")?;
    show::list(&held)
}

/// False if a comment could not be deleted, or one that shared it could not be posted again.
pub fn retract(engine: &Engine, ids: &[String]) -> Result<bool> {
    let takedown = engine.retract(ids)?;
    if takedown.reports.is_empty() && takedown.beyond_reach.is_empty() {
        say!("There is no comment to delete.")?;
    }
    let has_succeeded = print_takedown(&takedown)?;
    for item in &takedown.items {
        let (id, title) = (&item.id, show::title(item));
        if item.title.is_none() {
            // Its text is gone, so there is nothing that `sync` could post.
            continue;
        }
        let outcome = if has_succeeded { "stays off" } else { "will stay off" };
        say!("{id} {title} {outcome} until `plan-to-git sync {id}`.")?;
    }
    if !takedown.other_versions.is_empty() {
        say!(
            "Other versions of it are still posted, and may say the same. `plan-to-git retract {}` deletes them too.",
            takedown.other_versions.join(" ")
        )?;
    }
    Ok(has_succeeded)
}

fn print_takedown(takedown: &Takedown) -> Result<bool> {
    let Takedown { reports, beyond_reach, lost, cut, .. } = takedown;
    let has_succeeded = sync::print_all(reports)?;
    if reports.iter().any(DeliveryReport::has_failed) {
        term::aside(
            "It is not finished, so the text may still be out. Every later delivery goes on with it, and so does `plan-to-git sync --all`.",
        );
    }
    for sink in beyond_reach {
        say!("What was sent to {} cannot be taken back.", safe(sink))?;
    }
    for id in lost {
        say!("{id} shared a comment, and cannot be posted again since its text was removed.")?;
    }
    for id in cut {
        say!(
            "{id} is not posted again, since its stored text may have what was cut from its comment. Check it with `plan-to-git show {id}`, and post it with `plan-to-git sync {id}`."
        )?;
    }
    let note = paint(NOTE, "Note:");
    if reports.iter().any(|report| report.sink == NOTES_SINK) {
        say!(
            "{note} If you have pushed the notes, the remote has the text until you run `git push origin refs/notes/plans`, which may need `--force`. It can stay in their history and in other clones, so rotate any secret."
        )?;
    }
    if reports.iter().any(|report| report.sink != NOTES_SINK) || !beyond_reach.is_empty() {
        say!("{note} Mail and other notifications cannot be recalled, so rotate any secret.")?;
    }
    Ok(has_succeeded)
}

pub fn drop(engine: &Engine, ids: &[String]) -> Result<()> {
    for item in engine.drop_items(ids)? {
        say!("Dropped {} {}", item.id, show::title(&item))?;
        let comments = comments_of(&item);
        if !comments.is_empty() {
            print_remaining(&comments, &item.id)?;
        }
        if item.sent.contains_key(NOTES_SINK) {
            say!("  Its note remains, which `plan-to-git retract {}` deletes.", item.id)?;
        }
    }
    Ok(())
}

pub fn clear(engine: &Engine, yes: bool) -> Result<()> {
    if !yes {
        let error = Error::new(
            "this removes every stored plan and decision, posted or not, on every branch",
        );
        return Err(error.hint("confirm with `plan-to-git clear --yes`"));
    }
    let cleared = engine.clear()?;
    let items = term::count(cleared.items, "item");
    say!("Cleared {items}. The record of what was sent stays, so nothing is posted twice.")?;
    if !cleared.comments.is_empty() {
        print_remaining(&cleared.comments, "ID")?;
    }
    Ok(())
}

fn comments_of(item: &ListedItem) -> Vec<String> {
    item.sent.values().flat_map(|link| link.comments.clone()).collect()
}

fn print_remaining(comments: &[String], id: &str) -> Result<()> {
    let remain = if comments.len() == 1 { "remains" } else { "remain" };
    say!(
        "  {} {remain}, which `plan-to-git retract {id}` deletes:",
        term::count(comments.len(), "comment")
    )?;
    comments.iter().take(MAX_COMMENTS).try_for_each(|url| say!("    {}", safe(url)))?;
    if comments.len() > MAX_COMMENTS {
        say!(
            "    and {} more, which `plan-to-git show --all` lists",
            comments.len() - MAX_COMMENTS
        )?;
    }
    Ok(())
}
