//! Searches the projects that may hold a branch's pull requests.

use std::cell::OnceCell;
use std::collections::HashSet;

use plan_to_git_engine::{Error, Failure, Remote};

use super::choice::{BranchPulls, Candidates, FoundPull, PushedBranch};
use super::head::{Branches, Head};
use super::projects::{ForgeRemote, Locator, ORIGIN, UPSTREAM};
use super::why::{DefaultBranch, pull_that_brought};
use super::{
    Client, Forge, History, Listing, Profile, Project, Pull, RecentMerges, Search, Survey, Wanted,
};

type Test<'a> = &'a dyn Fn(&Pull, &Listing) -> bool;

/// One look-up for some branches.
pub struct Lookup<'a, F> {
    forge: &'a F,
    client: &'a Client,
    remotes: &'a [ForgeRemote],
    pub branches: Branches<'a>,
}

impl<'a, F: Forge> Lookup<'a, F> {
    pub fn new(
        forge: &'a F,
        client: &'a Client,
        remotes: &'a [ForgeRemote],
        branches: &'a [String],
    ) -> Result<Self, Error> {
        let names = remotes.iter().map(|remote| remote.name.as_str()).collect();
        Ok(Self { forge, client, remotes, branches: Branches::read(&client.git, names, branches)? })
    }

    /// The pull requests of each branch, in order. One search serves all branches, except those
    /// that a client made from a pull request's number.
    pub fn pulls(&self, merges: RecentMerges) -> Result<Vec<BranchPulls>, Failure> {
        let branches = self.pushed_branches()?;
        let named: Vec<_> = branches.iter().filter(|it| it.head.number.is_none()).collect();
        let names: Vec<_> = named.iter().map(|branch| branch.head.name.to_owned()).collect();
        let mut survey = Survey::default();
        if !named.is_empty() {
            survey = self.survey(&named, Wanted::From(&names, merges))?;
        }
        let pulls = |branch: &PushedBranch| {
            let is_tip = |commit: &str| self.branches.is_at(branch.head.branch, commit);
            let Some(number) = branch.head.number else {
                return Ok(self.candidates(&survey).of_branch(branch, &is_tip));
            };
            // A number that a client has recorded counts only in the project that it came from.
            let wanted = Wanted::Number(number);
            let search = Search { projects: &branch.fetched, with_parents: false, wanted };
            let mut survey = self.forge.survey(&search)?;
            // A project that has vanished hides this branch's pull request, and no other's.
            survey.refusal = Self::why_empty(&search, &survey).or(survey.refusal);
            Ok(self.candidates(&survey).of_branch(branch, &is_tip))
        };
        branches.iter().map(pulls).collect()
    }

    /// The pull request that the user means by a number, which several remotes may have.
    pub fn numbered(&self, number: u64) -> Result<FoundPull, Failure> {
        let branch = self.pushed_branches()?.pop();
        let survey = self.survey(&Vec::from_iter(&branch), Wanted::Number(number))?;
        let candidates = self.candidates(&survey);
        let default = self.default_project();
        let is_pushed_from = |pull: &Pull| {
            branch.iter().flat_map(|it| &it.pushed).any(|it| candidates.comes_from(pull, it))
        };
        let name = branch.as_ref().map(|branch| branch.head.name);
        // The first test that singles one out decides.
        let tests: [Test; 4] = [
            &|_, _| survey.refusal.is_none(),
            &|pull, _| pull.branch.as_deref() == name && is_pushed_from(pull),
            &|pull, _| pull.is_open() && (pull.is_own || is_pushed_from(pull)),
            &|_, listing| default.is_some() && listing.asked_as == default,
        ];
        for test in tests {
            let passed = candidates.all.iter().filter(|(pull, listing)| test(pull, listing));
            if let [(pull, listing)] = passed.collect::<Vec<_>>()[..] {
                return Ok(FoundPull::new(pull, listing));
            }
        }
        if let Some(refusal) = &survey.refusal {
            return Err(refusal.clone().into());
        }
        let Profile { noun, list, program, .. } = F::PROFILE;
        let error = match candidates.all[..] {
            [(first, _), (second, _), ..] => Error::new(format!(
                "{number} may be {} or {}",
                first.id.url, second.id.url
            ))
            .hint(format!("name its remote with `git config remote.NAME.{program}-resolved base`")),
            _ => Error::new(format!("there is no such {noun}: {number}"))
                .hint(format!("`{list}` shows the open ones")),
        };
        Err(error.into())
    }

    /// The pull requests that brought these commits, each with the commits that it brought. If a
    /// commit is left without one and the forge has refused a project, that refusal comes too.
    pub fn pulls_that_brought(
        &self,
        commits: &[String],
    ) -> Result<(Vec<FoundPull>, Option<Error>), Failure> {
        let history = History::new(&self.client.git, commits, self.branches.trunk_tips()?);
        let current = self.pushed_branches()?;
        let survey = self.survey(&Vec::from_iter(&current), Wanted::WithCommits(&history))?;
        let trunks = self.branches.trunks()?;
        let names = trunks.defaults();
        let cached: Vec<_> = self.remotes.iter().map(|remote| (remote, OnceCell::new())).collect();
        let unknown = HashSet::new();
        let own_commits = |listing: &Listing| {
            let project = listing.asked_as.as_ref();
            match cached.iter().find(|(remote, _)| project == Some(&remote.fetch)) {
                Some((remote, commits)) => {
                    commits.get_or_init(|| self.first_parents(remote, &names))
                }
                None => &unknown,
            }
        };
        let default = DefaultBranch { names: names.clone(), own_commits: &own_commits };
        let mut found: Vec<FoundPull> = Vec::new();
        let mut refusal = None;
        for commit in commits {
            let Some(mut brought_by) = pull_that_brought(commit, &survey.listings, &default) else {
                refusal = survey.refusal.clone();
                continue;
            };
            brought_by.pull.commits = vec![commit.clone()];
            match found.iter_mut().find(|known| known.pull.id.url == brought_by.pull.id.url) {
                Some(known) => known.pull.commits.push(commit.clone()),
                None => found.push(brought_by),
            }
        }
        Ok((found, refusal))
    }

    /// The commits that were made on a remote's branch itself. If git fails, none are known.
    fn first_parents(&self, remote: &ForgeRemote, names: &[&str]) -> HashSet<String> {
        let tip = names.iter().find_map(|name| self.branches.remote_tip(&remote.name, name));
        let list =
            tip.and_then(|tip| self.client.git.run(&["rev-list", "--first-parent", tip]).ok());
        list.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Looks in the projects that may hold these branches' pull requests.
    fn survey(&self, branches: &[&PushedBranch], wanted: Wanted) -> Result<Survey, Failure> {
        let main = [UPSTREAM, ORIGIN].map(|name| self.remote(name).map(|it| it.fetch.clone()));
        let mut all = Vec::from_iter(self.default_project());
        all.extend(main.into_iter().flatten());
        for branch in branches {
            all.extend(branch.fetched.iter().chain(branch.pushed.iter().flatten()).cloned());
        }
        // Without a main remote, a name does not tell the project from a colleague's fork.
        let has_main = self.remote(ORIGIN).or(self.remote(UPSTREAM)).is_some();
        if !has_main || (branches.is_empty() && matches!(wanted, Wanted::Number(_))) {
            all.extend(self.remotes.iter().map(|remote| remote.fetch.clone()));
        }
        let mut projects = Vec::new();
        for project in self.forge.override_project().into_iter().chain(all) {
            if !projects.contains(&project) {
                projects.push(project);
            }
        }
        let with_parents = self.remote(UPSTREAM).is_none();
        let search = Search { projects: &projects, with_parents, wanted };
        let mut survey = self.forge.survey(&search)?;
        if let Some(error) = Self::why_empty(&search, &survey) {
            return Err(error.into());
        }
        survey.listings.sort_by_key(|listing| listing.asked_as.is_none());
        Ok(survey)
    }

    /// Why the forge shows none of a search's projects. `None` if it shows one.
    fn why_empty(search: &Search, survey: &Survey) -> Option<Error> {
        if !survey.listings.is_empty() {
            return None;
        }
        let project = search.projects.first()?;
        Some(survey.refusal.clone().unwrap_or_else(|| not_found(F::PROFILE, project)))
    }

    fn candidates<'s>(&self, survey: &'s Survey) -> Candidates<'s> {
        let known = self.remotes.iter().flat_map(|it| it.push.iter().chain([&it.fetch]));
        let known: Vec<_> = known.cloned().collect();
        let stray =
            self.forge.override_project().filter(|it| !known.is_empty() && !known.contains(it));
        Candidates::new(survey, &known, stray.as_ref())
    }

    fn pushed_branches(&self) -> Result<Vec<PushedBranch<'_>>, Failure> {
        let mut locator = Locator::new(self.forge, self.client);
        let heads = self.branches.heads()?.into_iter();
        heads.map(|head| self.pushed_branch(head, &mut locator)).collect()
    }

    fn pushed_branch<'s>(
        &self,
        head: Head<'s>,
        locator: &mut Locator<F>,
    ) -> Result<PushedBranch<'s>, Failure> {
        let mut branch = PushedBranch { head, pushed: Vec::new(), fetched: Vec::new() };
        for name in &branch.head.remotes {
            if let Some(remote) = self.remote(name) {
                branch.pushed.push(remote.push.clone());
                branch.fetched.push(remote.fetch.clone());
            } else if let Some(project) = locator.project(&Remote::parse(name))? {
                branch.pushed.push(vec![project.clone()]);
                branch.fetched.push(project);
            }
        }
        Ok(branch)
    }

    fn remote(&self, name: &str) -> Option<&ForgeRemote> {
        self.remotes.iter().find(|remote| remote.name == name)
    }

    /// The project that the user has made the client's default, as with `gh repo set-default`.
    fn default_project(&self) -> Option<Project> {
        self.remotes.iter().find_map(|remote| {
            let key = format!("remote.{}.{}-resolved", remote.name, F::PROFILE.program);
            match self.branches.setting(&key)? {
                "base" => Some(remote.fetch.clone()),
                "head" => None,
                path => Some(Project::new(&remote.fetch.site, path.trim_start_matches("base:"))),
            }
        })
    }
}

pub fn not_found(profile: &Profile, project: &Project) -> Error {
    Error::new(format!("{} shows no repository {}", project.site, project.path))
        .hint(format!("check the remote's URL, and that {}'s account has access", profile.program))
}
