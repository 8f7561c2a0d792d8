//! The plan files that commits have brought. They answer where no comment of ours does.

use std::collections::HashMap;

use crate::git::Repo;
use crate::host::plan_files::CommittedFiles;
use crate::reading::PlanFilePatterns;
use crate::reading::plan_files::{is_same_plan, sort_stages};
use crate::redact::title_of;
use crate::{PostedPlan, Result};

/// A commit with more plan files imports or moves them. Each would also take a call of git.
const MAX_PLAN_FILES: usize = 20;

/// By commit, the plans whose files it has added, or has filled with another plan.
pub fn brought_plans(
    repo: &Repo,
    patterns: &PlanFilePatterns,
    commits: &[&str],
) -> Result<HashMap<String, Vec<PostedPlan>>> {
    let mut plans = HashMap::new();
    for (commit, mut files) in repo.files_written_by(commits)? {
        files.retain(|file| patterns.matches(&unarchived(&file.path)));
        if files.len() > MAX_PLAN_FILES {
            continue;
        }
        let is_mended = |path| {
            let texts = repo.file_at(&commit, path).zip(repo.file_at(&format!("{commit}^"), path));
            texts.is_some_and(|(new, old)| is_same_plan(&new, &old))
        };
        let new = files.iter().filter(|file| file.is_added || !is_mended(&file.path));
        let groups = by_plan(patterns, new.map(|file| &file.path));
        let found = groups.iter().filter_map(|paths| CommittedFiles::read(repo, &commit, paths));
        let found = Vec::from_iter(found.map(plan_of));
        plans.insert(commit, found);
    }
    Ok(plans)
}

fn by_plan<'a>(
    patterns: &PlanFilePatterns,
    paths: impl Iterator<Item = &'a String>,
) -> Vec<Vec<String>> {
    let mut plans: Vec<Vec<String>> = Vec::new();
    for path in paths {
        let may_join = |plan: &&mut Vec<String>| {
            let files = Vec::from_iter(plan.iter().map(|file| unarchived(file)));
            patterns.may_join(&files, &unarchived(path))
        };
        match plans.iter_mut().find(may_join) {
            Some(plan) => plan.push(path.clone()),
            None => plans.push(vec![path.clone()]),
        }
    }
    plans.iter_mut().for_each(|plan| sort_stages(plan));
    plans
}

/// OpenSpec moves a change's folder into `archive/`, often before its pull request is merged.
fn unarchived(path: &str) -> String {
    path.replace("/archive/", "/")
}

fn plan_of(CommittedFiles { paths, text, .. }: CommittedFiles) -> PostedPlan {
    PostedPlan { title: title_of(&text), text: Some(text), files: paths, ..PostedPlan::default() }
}
