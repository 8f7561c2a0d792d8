//! From commits to the pull requests that brought them, and to the plans on those.

use std::collections::HashSet;

use plan_to_git_engine::{Error, Failure, PlansBehind, PostedPlan, PullSummary, Remote};

use super::choice::FoundPull;
use super::projects::Locator;
use super::{Client, Discussion, Forge, Listing, Pull, PullId, State, split_pull_url};

/// A project's default branch, as this clone has it.
pub struct DefaultBranch<'a> {
    pub names: Vec<&'a str>,
    /// The commits that were made on the branch itself. Reading them takes a while.
    pub own_commits: &'a dyn Fn(&Listing) -> &'a HashSet<String>,
}

/// The pull request that brought a commit: the first that was merged, or else the oldest open one.
pub fn pull_that_brought(
    commit: &str,
    listings: &[Listing],
    default: &DefaultBranch,
) -> Option<FoundPull> {
    let listed = listings.iter().flat_map(|it| it.pulls.iter().map(move |pull| (pull, it)));
    let with_commit = listed.filter(|(pull, _)| pull.commits.iter().any(|it| it == commit));
    let candidates = with_commit.filter(|(pull, listing)| {
        pull.state != State::Closed && !only_passes_on(pull, listing, commit, default)
    });
    let first =
        candidates.min_by_key(|(pull, _)| (pull.is_open(), pull.merged_at(), pull.id.number));
    first.map(|(pull, listing)| FoundPull::new(pull, listing))
}

/// Whether the commit was pushed straight to the default branch, and this pull request only takes
/// it on to another branch, such as a release's.
fn only_passes_on(pull: &Pull, listing: &Listing, commit: &str, default: &DefaultBranch) -> bool {
    let is_merged_into_default = !pull.is_open() && default.names.contains(&pull.base.as_str());
    if is_merged_into_default || pull.merge_commit.as_deref() == Some(commit) {
        return false;
    }
    let own_commits = (default.own_commits)(listing);
    let has_landed_there = pull.merge_commit.as_ref().is_some_and(|it| own_commits.contains(it));
    own_commits.contains(commit) && !has_landed_there
}

/// Adds each pull request to `found`, and then its plans. One that is refused spoils no other, and
/// is the error at the end.
pub fn read_plans<F: Forge>(
    forge: &F,
    client: &Client,
    pulls: &[Pull],
    found: &mut Vec<PlansBehind>,
) -> Result<(), Failure> {
    let start = found.len();
    found.extend(pulls.iter().map(without_plans));
    let found = &mut found[start..];
    let discussions: Vec<_> = pulls
        .iter()
        .map(|it| Discussion { pull: it.id.clone(), author: it.author.clone() })
        .collect();
    let mut refusal = None;
    for (behind, plans) in found.iter_mut().zip(plans_in(forge, &discussions, &mut refusal)?) {
        behind.plans = plans;
    }
    follow_links(forge, client, pulls, found, &mut refusal)?;
    refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn without_plans(pull: &Pull) -> PlansBehind {
    let summary = PullSummary {
        url: pull.id.url.clone(),
        number: Some(pull.id.number),
        title: pull.title.clone(),
        author: pull.author.clone(),
        merged_at: pull.merged_at(),
        merge_commit: pull.merge_commit.clone(),
    };
    PlansBehind { commits: pull.commits.clone(), pull_request: Some(summary), plans: Vec::new() }
}

fn plans_in(
    forge: &impl Forge,
    discussions: &[Discussion],
    refusal: &mut Option<Error>,
) -> Result<Vec<Vec<PostedPlan>>, Failure> {
    let mut plans = Vec::new();
    for list in forge.trusted_comments(discussions)? {
        let list = list.unwrap_or_else(|error| {
            refusal.get_or_insert(error);
            Vec::new()
        });
        plans.push(crate::comment::read(list.iter().map(|it| (&*it.link.url, &*it.body))));
    }
    Ok(plans)
}

/// Puts the plan from the first pull request in place of each link to it.
fn follow_links<F: Forge>(
    forge: &F,
    client: &Client,
    pulls: &[Pull],
    found: &mut [PlansBehind],
    refusal: &mut Option<Error>,
) -> Result<(), Failure> {
    let mut locator = Locator::new(forge, client);
    let mut unread: Vec<Discussion> = Vec::new();
    for (pull, behind) in pulls.iter().zip(&*found) {
        for url in behind.plans.iter().filter_map(linked_pull) {
            let mut known = pulls.iter().map(|it| &it.id).chain(unread.iter().map(|it| &it.pull));
            if known.all(|id| id.url != url) {
                let linked = locate_link(url, &pull.id, &mut locator)?;
                unread.extend(linked.map(|pull| Discussion { pull, author: None }));
            }
        }
    }
    let mut plans_at: Vec<_> =
        pulls.iter().zip(&*found).map(|(pull, it)| (&pull.id.url, it.plans.clone())).collect();
    plans_at.extend(unread.iter().map(|it| &it.pull.url).zip(plans_in(forge, &unread, refusal)?));
    for plan in found.iter_mut().flat_map(|behind| &mut behind.plans) {
        let there = plans_at.iter().find(|(url, _)| Some(url.as_str()) == linked_pull(plan));
        if let Some(first) = there.and_then(|(_, plans)| linked_plan(plan, plans)) {
            *plan = joined(first, plan);
        }
    }
    Ok(())
}

/// The address of the pull request to which a plan links.
fn linked_pull(plan: &PostedPlan) -> Option<&str> {
    plan.link.as_deref()?.split('#').next()
}

/// Somebody else wrote the link, so it is followed only on the server on which it stands.
fn locate_link<F: Forge>(
    url: &str,
    from: &PullId,
    locator: &mut Locator<F>,
) -> Result<Option<PullId>, Failure> {
    let Ok((repository, number)) = split_pull_url(F::PROFILE, url) else { return Ok(None) };
    let (home, _) = split_pull_url(F::PROFILE, &from.url)?;
    let address = Remote::parse(repository);
    let project = if repository == home {
        Some(from.project.clone())
    } else if address.authority() == Remote::parse(home).authority() {
        locator.project(&address)?
    } else {
        None
    };
    Ok(project.map(|project| PullId { project, number, url: url.to_owned() }))
}

/// Several plans can share a comment, and a revision has a comment of its own.
fn linked_plan<'a>(link: &PostedPlan, plans: &'a [PostedPlan]) -> Option<&'a PostedPlan> {
    let comment = |url: &Option<String>| Some(url.as_deref()?.rsplit_once('#')?.1.to_owned());
    let is_there = |plan: &&PostedPlan| comment(&plan.url) == comment(&link.link);
    let whole = || plans.iter().filter(|plan| plan.link.is_none());
    let with_title = whole().filter(|plan| plan.title == link.title);
    with_title.max_by_key(is_there).or_else(|| {
        match whole().filter(is_there).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    })
}

/// The plan, with the decisions that only the later pull request has.
fn joined(first: &PostedPlan, link: &PostedPlan) -> PostedPlan {
    let mut plan = first.clone();
    plan.decisions
        .extend(link.decisions.iter().filter(|it| !first.decisions.contains(it)).cloned());
    plan
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(title: &str, comment: u32) -> PostedPlan {
        let url = Some(format!("https://a.test/acme/shop/pull/1#issuecomment-{comment}"));
        PostedPlan { title: title.into(), url, ..PostedPlan::default() }
    }

    #[test]
    fn a_link_leads_to_its_own_plan_and_to_no_neighbour() {
        let plans = [plan("Cache", 1), plan("Audit", 1), plan("Export", 2), plan("Cache", 3)];
        let follow = |title: &str, comment: u32| {
            let link = PostedPlan { link: plan(title, comment).url, ..plan(title, 9) };
            linked_plan(&link, &plans)
        };
        assert_eq!(follow("Audit", 1), Some(&plans[1]), "in a shared comment");
        assert_eq!(follow("Cache", 1), Some(&plans[0]), "beside a namesake");
        assert_eq!(follow("Export", 7), Some(&plans[2]), "revised since");
        assert_eq!(follow("Export orders", 2), Some(&plans[2]), "edited since");
        assert_eq!([follow("Mail", 1), follow("Mail", 8)], [None, None], "retracted since");
    }
}
