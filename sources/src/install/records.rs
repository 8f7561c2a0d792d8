//! The small files that go with a personal hook: git's list of ignored files, a repository's
//! switch, and the list of the repositories that share one hook in the user's settings.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Change, Checkout, Edit, Error, Result};

use super::{Place, Settings, Setup, distinct};

/// These mark the pattern below them as ours, and say whether its file was there before `init`.
const JOINED: &str = "# Holds a personal hook from `plan-to-git init`";
const MADE: &str = "# Made for a personal hook by `plan-to-git init`";
const SWITCH_TEXT: &str = "`plan-to-git init` ran here, so the hook in your settings acts here.\n";

/// Keeps these files of the repository out of `git status` and `git add`.
pub fn hide(setup: &Setup, files: &[&Settings]) -> Result<Option<Edit>> {
    let before = exclude_file(setup)?;
    let mut text = before.text().unwrap_or_default().to_owned();
    for file in files {
        let Some([joined, made]) = exclude_entries(setup, &file.path) else { continue };
        if !text.contains(&joined) && !text.contains(&made) {
            // At the top, it leaves the end of the file, with or without a line break, as it is.
            text.insert_str(0, if file.text().is_some() { &joined } else { &made });
        }
    }
    Ok(bookkeeping(&before, text))
}

/// Undoes [`hide`].
pub fn reveal<'a>(
    setup: &Setup,
    files: impl Iterator<Item = &'a Settings>,
) -> Result<Option<Edit>> {
    let before = exclude_file(setup)?;
    let mut text = before.text().unwrap_or_default().to_owned();
    for entry in files.filter_map(|file| exclude_entries(setup, &file.path)).flatten() {
        text = text.replace(&entry, "");
    }
    Ok(bookkeeping(&before, text))
}

/// Whether `init` made this file.
pub fn was_made(setup: &Setup, file: &Settings) -> bool {
    let Some([_, made]) = exclude_entries(setup, &file.path) else { return false };
    exclude_file(setup).is_ok_and(|list| list.text().is_some_and(|text| text.contains(&made)))
}

fn exclude_file(setup: &Setup) -> Result<Settings> {
    Settings::load_text(&setup.checkout()?.common_dir().join("info/exclude"), Place::Repository)
}

/// The lines that hide a file, under [`JOINED`] and under [`MADE`].
fn exclude_entries(setup: &Setup, file: &Path) -> Option<[String; 2]> {
    // One work tree may lie inside another.
    let relative = setup.context.work_trees.iter().filter_map(|root| file.strip_prefix(root).ok());
    let relative = relative.min_by_key(|path| path.as_os_str().len())?;
    let pattern = relative.to_str()?.replace('\\', "/");
    Some([JOINED, MADE].map(|comment| format!("{comment}\n/{pattern}\n")))
}

/// The edit that gives a list this text. A list that has become empty is deleted.
fn bookkeeping(before: &Settings, text: String) -> Option<Edit> {
    if before.text().unwrap_or_default() == text {
        return None;
    }
    let after = if text.is_empty() { None } else { Some(text) };
    before.edit_to(before.with_text(after), Change::Bookkeeping)
}

/// The repositories that rely on one agent's hook in the user's settings, each named by its
/// switch. The hook is taken out with the last of them.
pub struct EnabledRepositories {
    source: &'static str,
    file: Settings,
    /// The switches of every agent.
    switches: Vec<PathBuf>,
}

impl EnabledRepositories {
    pub fn load(setup: &Setup) -> Result<Self> {
        let homeless = || Error::new("there is no home folder").hint("set HOME");
        let folder = Checkout::notes_dir(&setup.context.env).ok_or_else(homeless)?;
        let file = Settings::load_text(&folder.join("repositories"), Place::User)?;
        let switches = file.text().unwrap_or_default().lines().map(PathBuf::from).collect();
        Ok(Self { source: setup.agent.source, file, switches })
    }

    pub fn is_empty(&self) -> bool {
        self.ours().next().is_none()
    }

    /// Whether this repository alone is on the list. One that is not found may only have moved.
    pub fn is_only(&self, checkout: &Checkout) -> bool {
        self.ours().eq([&checkout.switch(self.source)])
    }

    pub fn add(&self, checkout: &Checkout) -> Result<Vec<Edit>> {
        let switch = Settings::load_text(&checkout.switch(self.source), Place::Repository)?;
        let enable = switch.edit_to(switch.with_text(Some(SWITCH_TEXT.into())), Change::Enable);
        let list = self.listing(self.switches.iter().chain([&switch.path]));
        Ok(list.into_iter().chain(enable).collect())
    }

    pub fn remove(&self, checkout: &Checkout) -> Result<Vec<Edit>> {
        self.without(&[&checkout.switch(self.source)])
    }

    pub fn clear(&self) -> Result<Vec<Edit>> {
        self.without(&self.ours().collect::<Vec<_>>())
    }

    fn without(&self, gone: &[&PathBuf]) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for path in gone {
            let switch = Settings::load_text(path, Place::Repository)?;
            // The list is a plain file, so delete nothing but what is plainly a switch.
            if switch.text() == Some(SWITCH_TEXT) {
                edits.extend(switch.edit_to(switch.with_text(None), Change::Disable));
            }
        }
        edits.extend(self.listing(self.switches.iter().filter(|path| !gone.contains(path))));
        Ok(edits)
    }

    fn ours(&self) -> impl Iterator<Item = &PathBuf> {
        self.switches.iter().filter(|switch| switch.ends_with(self.source))
    }

    fn listing<'a>(&self, switches: impl Iterator<Item = &'a PathBuf>) -> Option<Edit> {
        let lines = distinct(switches).into_iter().map(|path| format!("{}\n", path.display()));
        bookkeeping(&self.file, lines.collect())
    }
}
