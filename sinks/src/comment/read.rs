//! Reads the plans back from a pull request's comments.

use std::collections::HashSet;

use plan_to_git_engine::{PostedDecision, PostedPlan};

use super::blocks;
use super::dialect::file_in;
use super::shown::{self, Lead, Relation, ShownEntry};
use crate::markdown::{raise_headings, rejoin, relink, unescape, unescape_line};

/// The last version of each plan with all its decisions, in the order of their first comments.
///
/// `comments` are those of one pull request, as address and body, oldest first. The caller
/// chooses whose comments to trust. Those that are not ours are passed over.
pub fn read<'a>(comments: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<PostedPlan> {
    let mut plans: Vec<PlanHistory> = Vec::new();
    for mut entry in shown::entries(comments) {
        for decision in &mut entry.decisions {
            decision.question = restored(&decision.question, &entry.url);
            decision.answer = restored(&decision.answer, &entry.url);
        }
        let version = Version::new(&entry);
        // Two clones can each post the same entry.
        if let Some(plan) = plans.iter_mut().find(|plan| plan.has_posted(&entry, &version)) {
            let is_new = |it: &PostedDecision| !plan.decisions.contains(it);
            let new: Vec<_> = entry.decisions.into_iter().filter(is_new).collect();
            plan.decisions.extend(new);
            continue;
        }
        let at = continued(&plans, &entry, &version).unwrap_or_else(|| {
            plans.push(PlanHistory::default());
            plans.len() - 1
        });
        plans[at].add(entry, version);
    }
    plans.into_iter().filter_map(PlanHistory::into_last_version).collect()
}

/// All that has been posted of one plan.
#[derive(Default)]
struct PlanHistory {
    /// The keys and the title of each entry.
    posted: Vec<(Vec<String>, String)>,
    versions: Vec<Version>,
    decisions: Vec<PostedDecision>,
}

struct Version {
    revision: usize,
    /// The address of the comment that made it the plan's last version.
    url: String,
    plan: PostedPlan,
}

impl PlanHistory {
    fn has_posted(&self, entry: &ShownEntry, version: &Version) -> bool {
        self.posted.iter().any(|(keys, title)| *keys == entry.keys && *title == version.plan.title)
    }

    fn add(&mut self, entry: ShownEntry, mut version: Version) {
        self.posted.push((entry.keys, version.plan.title.clone()));
        self.decisions.extend(entry.decisions);
        if let Some(lead) = &entry.lead
            && let Some(earlier) = self.version(lead)
        {
            match lead.relation {
                Relation::Keeps => return,
                Relation::Returns => version.plan = earlier.plan.clone(),
                Relation::Changes | Relation::Replaces => {}
            }
        }
        self.versions.push(version);
    }

    /// The version to which a lead refers.
    fn version(&self, lead: &Lead) -> Option<&Version> {
        // A project may have been renamed since, so only the comment's own id is compared.
        let id = |url: &str| url.rsplit('#').next().map(str::to_owned);
        let is_at =
            |version: &Version| lead.url.as_deref().is_none_or(|it| id(it) == id(&version.url));
        self.versions.iter().rfind(|version| version.revision == lead.revision && is_at(version))
    }

    fn into_last_version(mut self) -> Option<PostedPlan> {
        let plan = PostedPlan { decisions: self.decisions, ..self.versions.pop()?.plan };
        let is_empty = plan.title.is_empty() && plan.text.is_none() && plan.decisions.is_empty();
        (!is_empty).then_some(plan)
    }
}

/// The plan that an entry goes on with.
fn continued(plans: &[PlanHistory], entry: &ShownEntry, next: &Version) -> Option<usize> {
    let referred_to = plans.iter().enumerate().filter_map(|(at, plan)| {
        let earlier = plan.version(entry.lead.as_ref()?)?;
        Some((at, earlier))
    });
    // Plans that share a comment share its address.
    let likeliest = referred_to.max_by_key(|(_, earlier)| likeness(&earlier.plan, &next.plan));
    // Once the earlier comment has been deleted, only the title is left to go by.
    let has_same_title = |plan: &PlanHistory| {
        let is_later = |last: &Version| last.revision < next.revision || entry.lead.is_some();
        plan.versions.last().is_some_and(|it| it.plan.title == next.plan.title && is_later(it))
    };
    likeliest.map(|(at, _)| at).or_else(|| plans.iter().rposition(has_same_title))
}

/// Whether two versions have the same title, and how many lines they share.
fn likeness(earlier: &PostedPlan, later: &PostedPlan) -> (bool, usize) {
    let [old, new] = [earlier, later].map(|plan| {
        let lines = plan.text.as_deref().unwrap_or_default().lines();
        lines.filter(|line| !line.is_empty()).collect::<HashSet<_>>()
    });
    (earlier.title == later.title, old.intersection(&new).count())
}

impl Version {
    fn new(entry: &ShownEntry) -> Self {
        let quoted_title = entry.lead.as_ref().and_then(Lead::title);
        let plan = PostedPlan {
            title: unescape_line(quoted_title.unwrap_or(&entry.title)),
            agent: entry.byline.agent.clone(),
            commit: entry.byline.commit.clone(),
            url: Some(entry.url.clone()),
            text: text(entry),
            files: entry.files.clone(),
            link: entry.link.clone(),
            decisions: Vec::new(),
        };
        Self { revision: entry.byline.revision.unwrap_or(1), url: entry.url.clone(), plan }
    }
}

/// The plan as the agent wrote it, as nearly as the comment tells.
fn text(entry: &ShownEntry) -> Option<String> {
    if !entry.had_plan_text() {
        return None;
    }
    let body = restored(&raise_headings(&rejoin(&entry.plan)), &entry.url);
    let title = unescape(&entry.title);
    // A title that was taken from the plan's first line is still there.
    let first_line = body.trim_start_matches(['#', ' ']);
    let has_title = first_line.starts_with(title.trim_end_matches('…'))
        && (title.ends_with('…') || first_line.lines().next() == Some(&title));
    let heading = if has_title || title.is_empty() { String::new() } else { format!("# {title}") };
    Some(blocks([front_matter(&entry.front_matter), heading, body])).filter(|it| !it.is_empty())
}

/// A text of the comment at `url` without our escapes, and with its links to files relative again.
fn restored(markdown: &str, url: &str) -> String {
    unescape(&relink(markdown, |address| file_in(address, url)))
}

/// The fields of a code block, between the lines that make them front matter.
fn front_matter(block: &str) -> String {
    let block = unescape(block);
    let lines: Vec<_> = block.lines().collect();
    let [opening, fields @ .., _] = &lines[..] else { return String::new() };
    let rule = if opening.ends_with("toml") { "+++" } else { "---" };
    format!("{rule}\n{}\n{rule}", fields.join("\n"))
}
