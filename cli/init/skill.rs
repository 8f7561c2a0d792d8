//! The skill that tells an agent of `why` and `hold`.

use std::path::{Path, PathBuf};

use crate::args::Init;
use crate::engine::{Change, Checkout, Edit, Result, Scope, file};

pub const NAME: &str = "plan-to-git";
const TEXT: &str = include_str!("SKILL.md");
/// The `.gitignore` beside a personal skill. It hides both files, and tells it from the team's.
const HIDE_ALL: &str = "# Made for a personal skill by `plan-to-git init`\n*\n";
const LIMIT_MIB: usize = 1;

/// The edits that put the skill into a folder of skills, or take it out.
pub fn edits(skills: &Path, args: &Init) -> Result<Vec<Edit>> {
    let folder = skills.join(NAME);
    let skill = deletion(folder.join("SKILL.md"), Change::Skill)?;
    let hiding = deletion(folder.join(".gitignore"), Change::Bookkeeping)?;
    let is_hidden = hiding.before.as_deref() == Some(HIDE_ALL);
    let is_personal = is_hidden && !Checkout::tracks(&skill.path)?;
    let mut edits = match (args.scope(), args.remove) {
        (Scope::Repository, false) if is_personal || !folder.exists() => {
            vec![writing(hiding, HIDE_ALL), writing(skill, TEXT)]
        }
        (Scope::Repository, true) if is_personal => vec![skill, hiding],
        (Scope::Repository, true) if is_hidden => vec![hiding],
        (Scope::Repository, _) => Vec::new(),
        (Scope::Team, false) if is_hidden => vec![writing(skill, TEXT), hiding],
        (Scope::Team, true) if is_personal => Vec::new(),
        (Scope::Team | Scope::User, false) => vec![writing(skill, TEXT)],
        (Scope::Team | Scope::User, true) => vec![skill],
    };
    // A personal skill that becomes the team's is to be committed, though its text stays.
    let is_news = |edit: &Edit| edit.before != edit.after || (is_personal && args.team);
    edits.retain(is_news);
    Ok(edits)
}

/// The edit that deletes a file. Its line ends are made plain, since git may have given it those of
/// Windows.
fn deletion(path: PathBuf, change: Change) -> Result<Edit> {
    let before = file::read_text(&path, LIMIT_MIB)?.map(|text| text.replace("\r\n", "\n"));
    Ok(Edit { path, before, after: None, change })
}

fn writing(edit: Edit, text: &str) -> Edit {
    Edit { after: Some(text.to_owned()), ..edit }
}
