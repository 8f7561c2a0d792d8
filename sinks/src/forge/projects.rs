//! Which of the repository's remotes are a forge's, decided without the network.

use std::collections::HashMap;

use plan_to_git_engine::{Failure, NamedRemote, Remote};

use super::{Client, Forge, Profile, Project};

/// By custom, the repository that one has forked and does not push to.
pub const UPSTREAM: &str = "upstream";
pub const ORIGIN: &str = "origin";
/// The hosts that go by their name, each with its sink.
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
        let mut homes = Vec::new();
        for remote in all {
            homes.push((remote, self.well_known_sink(remote)?));
        }
        let is_ours = |sink: &Option<&str>| *sink == Some(F::PROFILE.sink);
        let main =
            || homes.iter().filter(|(remote, _)| [ORIGIN, UPSTREAM].contains(&&*remote.name));
        let lives_elsewhere =
            main().any(|(_, sink)| sink.is_some()) && !main().any(|(_, sink)| is_ours(sink));

        let mut remotes = Vec::new();
        for (remote, sink) in &homes {
            if sink.is_some() && !is_ours(sink) {
                continue;
            }
            let Some(found) = self.remote(remote)? else { continue };
            // It is most likely a mirror, which is no reason to ask for another client.
            if lives_elsewhere && sink.is_some() && !self.has_login(&found.fetch)? {
                continue;
            }
            remotes.push(found);
        }
        Ok(remotes)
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

    /// Beside an address on a well-known host, any other is a short form, a proxy or a mirror.
    /// It is passed over, since asking about it would start a client.
    fn remote(&mut self, remote: &NamedRemote) -> Result<Option<ForgeRemote>, Failure> {
        let mut projects = |addresses: &[Remote]| {
            let is_named = addresses.iter().any(|address| well_known(address).is_some());
            let mut projects = Vec::new();
            for address in addresses {
                if !is_named || well_known(address).is_some() {
                    projects.extend(self.project(address)?);
                }
            }
            Ok::<_, Failure>(projects)
        };
        let fetch = projects(&remote.fetch)?;
        let mut push = projects(&remote.push)?;
        let Some(fetch) = fetch.first().or(push.first()).cloned() else { return Ok(None) };
        if push.is_empty() {
            push.push(fetch.clone());
        }
        Ok(Some(ForgeRemote { name: remote.name.clone(), fetch, push }))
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

/// False for a host that is known to be another forge's.
pub fn can_be_at(profile: &Profile, host: &str) -> bool {
    let is_anothers = |(name, sink): &(&str, &str)| *name == host && *sink != profile.sink;
    !WELL_KNOWN.iter().any(is_anothers) && !OTHER_FORGES.contains(&host)
}

fn well_known(address: &Remote) -> Option<(&'static str, &'static str)> {
    // GitLab's ssh on port 443 has a host of its own.
    let site = address.site().trim_start_matches("altssh.");
    WELL_KNOWN.into_iter().find(|(host, _)| *host == site)
}
