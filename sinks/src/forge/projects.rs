//! Which of the repository's remotes are a forge's, decided without the network.

use std::collections::HashMap;

use plan_to_git_engine::{Failure, NamedRemote, Remote};

use super::{Client, Forge, Profile, Project};

/// By custom, the repository that one has forked and does not push to.
pub const UPSTREAM: &str = "upstream";
pub const ORIGIN: &str = "origin";
/// The hosts whose name alone tells their forge, each with that forge's name in `sinks`.
const WELL_KNOWN: [(&str, &str); 4] = [
    ("github.com", "github"),
    ("gitlab.com", "gitlab"),
    ("codeberg.org", "gitea"),
    ("gitea.com", "gitea"),
];

/// Forges that have no built-in sink, so that no client need be asked about them.
const OTHER_FORGES: [&str; 4] =
    ["bitbucket.org", "dev.azure.com", "ssh.dev.azure.com", "git.sr.ht"];

/// A remote that is on the forge.
pub struct ForgeRemote {
    pub name: String,
    pub fetch: Project,
    /// Never empty. Where it is pushed to no project on this forge, `fetch` stands in.
    pub push: Vec<Project>,
}

impl ForgeRemote {
    fn new(name: &str, fetch: Vec<Project>, mut push: Vec<Project>) -> Option<Self> {
        let fetch = fetch.first().or(push.first())?.clone();
        if push.is_empty() {
            push.push(fetch.clone());
        }
        Some(Self { name: name.to_owned(), fetch, push })
    }
}

/// Turns addresses into a forge's projects, and asks about each address once.
pub struct Locator<'a, F> {
    forge: &'a F,
    client: &'a Client,
    projects: HashMap<Remote, Option<Project>>,
    /// The real host of each ssh host.
    aliases: HashMap<String, String>,
}

impl<'a, F: Forge> Locator<'a, F> {
    pub fn new(forge: &'a F, client: &'a Client) -> Self {
        Self { forge, client, projects: HashMap::new(), aliases: HashMap::new() }
    }

    /// The remotes that are on this forge.
    pub fn remotes(&mut self, all: &[NamedRemote]) -> Result<Vec<ForgeRemote>, Failure> {
        let mut remotes = Vec::new();
        let mut has_main_remote = false;
        for remote in all {
            if self.well_known_sink(remote)?.is_some_and(|sink| sink != F::PROFILE.sink) {
                continue;
            }
            let fetch = self.projects(&remote.fetch)?;
            has_main_remote |= is_main(remote) && !fetch.is_empty();
            remotes.extend(ForgeRemote::new(&remote.name, fetch, self.projects(&remote.push)?));
        }
        if has_main_remote || !all.iter().any(|remote| is_main(remote) && is_on_a_host(remote)) {
            return Ok(remotes);
        }
        // The repository lives elsewhere, and a mirror is no reason to ask for another login.
        let mut with_login = Vec::new();
        for remote in remotes {
            if self.has_login(&remote.fetch)? {
                with_login.push(remote);
            }
        }
        Ok(with_login)
    }

    /// The project at an address, if that is on this forge.
    pub fn project(&mut self, address: &Remote) -> Result<Option<Project>, Failure> {
        if let Some(project) = self.projects.get(address) {
            return Ok(project.clone());
        }
        let project = self.locate(address)?;
        self.projects.insert(address.clone(), project.clone());
        Ok(project)
    }

    fn locate(&mut self, address: &Remote) -> Result<Option<Project>, Failure> {
        let is_repository = !address.host.is_empty() && address.path.contains('/');
        if !is_repository || !can_be_at(F::PROFILE, &address.host) {
            return Ok(None);
        }
        let real = self.without_alias(address)?;
        if let Some((host, sink)) = well_known(&real) {
            return Ok((sink == F::PROFILE.sink).then(|| Project::new(host, &address.path)));
        }
        let mut hosts = vec![&*address.host, &real.host, real.site()];
        hosts.dedup();
        for host in hosts {
            let address = Remote { host: host.to_owned(), ..address.clone() };
            if let Some(project) = self.forge.locate(&address)? {
                return Ok(Some(project));
            }
        }
        Ok(None)
    }

    /// The projects at a remote's addresses. If one address is on a well-known host, the others are
    /// short forms, proxies or mirrors, and are passed over to save starting a client.
    fn projects(&mut self, addresses: &[Remote]) -> Result<Vec<Project>, Failure> {
        let has_well_known = addresses.iter().any(|address| well_known(address).is_some());
        let mut projects = Vec::new();
        for address in addresses {
            if !has_well_known || well_known(address).is_some() {
                projects.extend(self.project(address)?);
            }
        }
        Ok(projects)
    }

    /// The sink of the well-known host from which a remote is fetched, if it is.
    fn well_known_sink(&mut self, remote: &NamedRemote) -> Result<Option<&'static str>, Failure> {
        for address in &remote.fetch {
            if let Some((_, sink)) = well_known(&self.without_alias(address)?) {
                return Ok(Some(sink));
            }
        }
        Ok(None)
    }

    fn has_login(&self, project: &Project) -> Result<bool, Failure> {
        // A project on any other host was only recognised because the client has a login there.
        if WELL_KNOWN.iter().all(|(host, _)| *host != project.site) {
            return Ok(true);
        }
        let address = Remote::parse(&format!("https://{}/{}", project.site, project.path));
        Ok(self.forge.locate(&address)?.is_some())
    }

    fn without_alias(&mut self, address: &Remote) -> Result<Remote, Failure> {
        let alias = &address.host;
        if address.is_web || alias.is_empty() || well_known(address).is_some() {
            return Ok(address.clone());
        }
        if !self.aliases.contains_key(alias) {
            let config = self.client.ask("ssh", &["-G", "--", alias])?;
            let host = config.lines().find_map(|line| line.strip_prefix("hostname "));
            self.aliases.insert(alias.clone(), host.unwrap_or(alias).trim().to_lowercase());
        }
        Ok(Remote { host: self.aliases[alias].clone(), ..address.clone() })
    }
}

fn is_main(remote: &NamedRemote) -> bool {
    [ORIGIN, UPSTREAM].contains(&remote.name.as_str())
}

pub fn is_on_a_host(remote: &NamedRemote) -> bool {
    remote.fetch.iter().any(|address| !address.host.is_empty())
}

/// False for a host that is known to be another forge's.
pub fn can_be_at(profile: &Profile, host: &str) -> bool {
    let is_another_forges = |(name, sink): &(&str, &str)| *name == host && *sink != profile.sink;
    !WELL_KNOWN.iter().any(is_another_forges) && !OTHER_FORGES.contains(&host)
}

fn well_known(address: &Remote) -> Option<(&'static str, &'static str)> {
    // GitLab's ssh on port 443 has a host of its own.
    let site = address.site().trim_start_matches("altssh.");
    WELL_KNOWN.into_iter().find(|(host, _)| *host == site)
}
