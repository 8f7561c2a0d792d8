//! Searches the projects that may hold a branch's pull requests.

use plan_to_git_engine::{Error, Failure, Remote};

use super::choice::{BranchPulls, Candidates, Located, PushedBranch};
use super::head::{Branches, Head};
use super::projects::{ForgeRemote, Locator, ORIGIN, UPSTREAM};
use super::{Client, Forge, Listing, Profile, Project, Pull, RecentMerges, Search, Wanted};

type Test<'a> = &'a dyn Fn(&Pull, &Listing) -> bool;

/// One look-up for some branches.
pub struct Lookup<'a, F> {
    forge: &'a F,
    client: &'a Client,
    remotes: &'a [ForgeRemote],
    branches: Branches<'a>,
}

impl<'a, F: Forge> Lookup<'a, F> {
    pub fn new(
        forge: &'a F,
        client: &'a Client,
        remotes: &'a [ForgeRemote],
        branches: &'a [String],
    ) -> Result<Self, Error> {
        let names = remotes.iter().map(|remote| remote.name.as_str()).collect();
        Ok(Self { forge, client, remotes, branches: Branches::read(client, names, branches)? })
    }

    /// The pull requests of each branch, in order. One search serves all that go by their name.
    pub fn pulls(&self, merges: RecentMerges) -> Result<Vec<BranchPulls>, Failure> {
        let branches = self.pushed_branches()?;
        let named: Vec<_> = branches.iter().filter(|it| it.head.number.is_none()).collect();
        let names: Vec<_> = named.iter().map(|branch| branch.head.name.to_owned()).collect();
        let mut listings = Vec::new();
        if !named.is_empty() {
            listings = self.survey(&named, Wanted::From(&names, merges))?;
        }
        let pulls = |branch: &PushedBranch| {
            let is_tip = |commit: &str| self.branches.is_at(branch.head.branch, commit);
            let Some(number) = branch.head.number else {
                return Ok(self.candidates(&listings).of_branch(branch, &is_tip));
            };
            // A number that a client has recorded counts only in the project that it came from.
            let wanted = Wanted::Number(number);
            let search = Search { projects: &branch.fetched, with_parents: false, wanted };
            Ok(self.candidates(&self.search(search)?).of_branch(branch, &is_tip))
        };
        branches.iter().map(pulls).collect()
    }

    /// The pull request that the user means by a number, which several remotes may have.
    pub fn numbered(&self, number: u64) -> Result<Located, Failure> {
        let branch = self.pushed_branches()?.pop();
        let listings = self.survey(&Vec::from_iter(&branch), Wanted::Number(number))?;
        let candidates = self.candidates(&listings);
        let default = self.default_project();
        let is_pushed_from = |pull: &Pull| {
            branch.iter().flat_map(|it| &it.pushed).any(|it| candidates.comes_from(pull, it))
        };
        let name = branch.as_ref().map(|branch| branch.head.name);
        // The first test that singles one out decides.
        let tests: [Test; 4] = [
            &|_, _| true,
            &|pull, _| pull.branch.as_deref() == name && is_pushed_from(pull),
            &|pull, _| pull.is_open() && (pull.is_own || is_pushed_from(pull)),
            &|_, listing| default.is_some() && listing.asked_as == default,
        ];
        for test in tests {
            let passed = candidates.all.iter().filter(|(pull, listing)| test(pull, listing));
            if let [(pull, listing)] = passed.collect::<Vec<_>>()[..] {
                return Ok(Located::new(pull, listing));
            }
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

    /// Looks in the projects that may hold these branches' pull requests.
    fn survey(&self, branches: &[&PushedBranch], wanted: Wanted) -> Result<Vec<Listing>, Failure> {
        let main = [UPSTREAM, ORIGIN].map(|name| self.remote(name).map(|it| it.fetch.clone()));
        let mut all = Vec::from_iter(self.default_project());
        all.extend(main.into_iter().flatten());
        for branch in branches {
            all.extend(branch.fetched.iter().chain(branch.pushed.iter().flatten()).cloned());
        }
        // Without a main remote, a name does not tell the project from a colleague's fork.
        if branches.is_empty() || self.remote(ORIGIN).or(self.remote(UPSTREAM)).is_none() {
            all.extend(self.remotes.iter().map(|remote| remote.fetch.clone()));
        }
        let mut projects = Vec::new();
        for project in self.forge.override_project().into_iter().chain(all) {
            if !projects.contains(&project) {
                projects.push(project);
            }
        }
        let with_parents = self.remote(UPSTREAM).is_none();
        let mut listings = self.search(Search { projects: &projects, with_parents, wanted })?;
        listings.sort_by_key(|listing| listing.asked_as.is_none());
        Ok(listings)
    }

    fn search(&self, search: Search) -> Result<Vec<Listing>, Failure> {
        let listings = self.forge.survey(&search)?;
        match search.projects.first() {
            Some(project) if listings.is_empty() => Err(not_found(F::PROFILE, project).into()),
            _ => Ok(listings),
        }
    }

    fn candidates<'l>(&self, listings: &'l [Listing]) -> Candidates<'l> {
        let known = self.remotes.iter().flat_map(|it| it.push.iter().chain([&it.fetch]));
        let known: Vec<_> = known.cloned().collect();
        let stray =
            self.forge.override_project().filter(|it| !known.is_empty() && !known.contains(it));
        Candidates::new(listings, &known, stray.as_ref())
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
