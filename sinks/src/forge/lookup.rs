//! Finds the pull request that a branch's updates belong on.

use plan_to_git_engine::{Error, Failure, Remote};

use super::head::{Git, Head};
use super::projects::{ForgeRemote, Locator, ORIGIN, UPSTREAM};
use super::{Client, Forge, Listing, Profile, Project, Pull, Repository, Search, Wanted};

/// A pull request, with the repository that it is in.
pub struct Located {
    pub pull: Pull,
    pub repository: Repository,
}

/// What there is for a branch.
pub enum Choice<T> {
    Sure(T),
    /// This one may be the branch's, but nothing says that it is.
    Doubtful(T),
    None,
}

type Candidate<'a> = (&'a Pull, &'a Listing);

pub struct Lookup<'a, F> {
    forge: &'a F,
    client: &'a Client,
    remotes: &'a [ForgeRemote],
    git: Git<'a>,
}

/// A branch's head, with its remotes turned into projects.
struct PushedBranch<'a> {
    head: Head<'a>,
    /// The projects of each remote to which it may be pushed.
    pushed: Vec<Vec<Project>>,
    /// The projects that those remotes fetch from.
    fetched: Vec<Project>,
}

impl<'a, F: Forge> Lookup<'a, F> {
    pub fn new(
        forge: &'a F,
        client: &'a Client,
        remotes: &'a [ForgeRemote],
    ) -> Result<Self, Error> {
        Ok(Self { forge, client, remotes, git: Git::new(client, remotes)? })
    }

    /// The open pull request of a branch.
    pub fn for_branch(&self, name: &str) -> Result<Choice<Located>, Failure> {
        let branch = self.pushed_branch(name)?;
        if let Some(number) = branch.head.number {
            return self.checked_out(&branch, number);
        }
        let listings = self.survey(&[&branch], Wanted::From(&[branch.head.name.to_owned()]))?;
        Ok(match self.choose(&branch, &listings) {
            Choice::Sure(found) => Choice::Sure(located(found)),
            Choice::Doubtful(found) => Choice::Doubtful(located(found)),
            Choice::None => Choice::None,
        })
    }

    /// The branches that may have an open pull request, from one search.
    pub fn shortlist(&self, names: &[String]) -> Result<Vec<String>, Failure> {
        let branches: Vec<_> =
            names.iter().map(|it| self.pushed_branch(it)).collect::<Result<_, _>>()?;
        let named: Vec<_> = branches.iter().filter(|it| it.head.number.is_none()).collect();
        let heads: Vec<_> = named.iter().map(|branch| branch.head.name.to_owned()).collect();
        let listings =
            if named.is_empty() { Vec::new() } else { self.survey(&named, Wanted::From(&heads))? };
        let may_have_one = |branch: &&PushedBranch| {
            branch.head.number.is_some() || !matches!(self.choose(branch, &listings), Choice::None)
        };
        Ok(branches.iter().filter(may_have_one).map(|it| it.head.branch.to_owned()).collect())
    }

    /// The pull request that the user means by a number, which several remotes may have.
    pub fn numbered(&self, number: u64, current: Option<&str>) -> Result<Located, Failure> {
        let branch = current.map(|name| self.pushed_branch(name)).transpose()?;
        let listings = self.survey(&Vec::from_iter(&branch), Wanted::Number(number))?;
        let all: Vec<_> = self.candidates(&listings).collect();
        let default = self.default_project();
        let is_pushed_from = |pull: &Pull| {
            branch.iter().flat_map(|it| &it.pushed).any(|it| comes_from(pull, it, &listings))
        };
        let is_the_branchs = |pull: &Pull| {
            let name = branch.as_ref().map(|branch| branch.head.name);
            pull.branch.as_deref() == name && is_pushed_from(pull)
        };
        // The first test that singles one out decides.
        let tests: [&dyn Fn(Candidate) -> bool; 4] = [
            &|_| true,
            &|(pull, _)| is_the_branchs(pull),
            &|(pull, _)| !pull.is_closed && (pull.is_own || is_pushed_from(pull)),
            &|(_, listing)| default.is_some() && listing.asked_as == default,
        ];
        for test in tests {
            if let [only] = all.iter().filter(|&&it| test(it)).collect::<Vec<_>>()[..] {
                return Ok(located(*only));
            }
        }
        let Profile { noun, list, program, .. } = F::PROFILE;
        let error = match all[..] {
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

    /// A number that a client has recorded counts only in the project that it was fetched from.
    fn checked_out(&self, branch: &PushedBranch, number: u64) -> Result<Choice<Located>, Failure> {
        let wanted = Wanted::Number(number);
        let listings =
            self.search(Search { projects: &branch.fetched, with_parents: false, wanted })?;
        let open = self.candidates(&listings).find(|(pull, _)| !pull.is_closed);
        Ok(open.map_or(Choice::None, |found| Choice::Sure(located(found))))
    }

    fn choose<'l>(&self, branch: &PushedBranch, listings: &'l [Listing]) -> Choice<Candidate<'l>> {
        let PushedBranch { head, pushed, .. } = branch;
        let is_at_tip =
            |pull: &Pull| pull.head.as_ref().is_some_and(|it| self.git.is_at(head.branch, it));
        let mut doubtful = Vec::new();
        for found @ (pull, _) in self.candidates(listings) {
            let is_named = pull.branch.as_deref() == Some(head.name) && pull.source.is_some();
            let fitting = pushed.iter().filter(|it| comes_from(pull, it, listings)).count();
            if pull.branch.is_none() && pull.is_own && is_at_tip(pull) {
                return Choice::Sure(found);
            }
            if !is_named || (fitting == 0 && !pushed.is_empty()) {
                continue;
            }
            if (fitting > 0 && fitting == pushed.len()) || is_at_tip(pull) {
                return Choice::Sure(found);
            }
            doubtful.push(found);
        }
        // Git does not say where the branch is pushed, but the user's own pull request does.
        match doubtful.iter().filter(|(pull, _)| pull.is_own).collect::<Vec<_>>()[..] {
            [own] => Choice::Sure(*own),
            _ => doubtful.first().map_or(Choice::None, |first| Choice::Doubtful(*first)),
        }
    }

    /// The listed pull requests, each once. A variable such as `GH_REPO` may be left over from
    /// other work, so one that it brings in needs a tie to the remotes.
    fn candidates<'l>(&self, listings: &'l [Listing]) -> impl Iterator<Item = Candidate<'l>> {
        let known = self.remotes.iter().flat_map(|it| it.push.iter().chain([&it.fetch]));
        let known: Vec<_> = known.cloned().collect();
        let stray =
            self.forge.override_project().filter(|it| !known.is_empty() && !known.contains(it));
        let is_foreign = |listing: &Listing| stray.is_some() && listing.asked_as == stray;
        let is_parent = |listing: &Listing| stray.is_some() && listing.asked_as.is_none();
        let mut candidates: Vec<Candidate> = Vec::new();
        for listing in listings {
            for pull in &listing.pulls {
                let needs_tie = is_foreign(listing) || is_parent(listing);
                let is_new = candidates.iter().all(|(seen, _)| seen.id.url != pull.id.url);
                if is_new && (!needs_tie || comes_from(pull, &known, listings)) {
                    candidates.push((pull, listing));
                }
            }
        }
        candidates.into_iter()
    }

    fn pushed_branch<'s>(&'s self, name: &'s str) -> Result<PushedBranch<'s>, Failure> {
        let mut branch =
            PushedBranch { head: self.git.head(name)?, pushed: vec![], fetched: vec![] };
        for name in &branch.head.remotes {
            if let Some(remote) = self.remote(name) {
                branch.pushed.push(remote.push.clone());
                branch.fetched.push(remote.fetch.clone());
            } else if let Some(project) =
                Locator::new(self.forge, self.client).project(&Remote::parse(name))?
            {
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
            match self.git.setting(&key)? {
                "base" => Some(remote.fetch.clone()),
                "head" => None,
                path => Some(Project::new(&remote.fetch.site, path.trim_start_matches("base:"))),
            }
        })
    }
}

/// Whether a pull request's branch lies in one of these projects, whatever they are called now.
fn comes_from(pull: &Pull, projects: &[Project], listings: &[Listing]) -> bool {
    listings.iter().any(|listing| {
        listing.asked_as.as_ref().is_some_and(|name| projects.contains(name))
            && pull.source.as_ref() == Some(&listing.repository.project)
    })
}

fn located((pull, listing): Candidate) -> Located {
    Located { pull: pull.clone(), repository: listing.repository.clone() }
}

pub fn not_found(profile: &Profile, project: &Project) -> Error {
    Error::new(format!("{} shows no repository {}", project.site, project.path))
        .hint(format!("check the remote's URL, and that {}'s account has access", profile.program))
}
