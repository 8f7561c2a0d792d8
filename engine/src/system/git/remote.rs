//! The repository's remotes, and the one parser of their URLs.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Repo;
use crate::{Error, Result};

/// A repository's remotes. Git is asked for them once, when a plugin first wants them.
#[derive(Clone, Debug, Default)]
pub struct Remotes {
    repo: Option<Repo>,
    cache: Arc<OnceLock<Result<Vec<NamedRemote>>>>,
}

impl Remotes {
    pub(crate) fn of(repo: Option<Repo>) -> Self {
        Self { repo, cache: Arc::default() }
    }

    pub(crate) fn known(remotes: Vec<NamedRemote>) -> Self {
        Self { repo: None, cache: Arc::new(Ok(remotes).into()) }
    }

    pub(crate) fn repo(&self) -> Option<&Repo> {
        self.repo.as_ref()
    }

    /// The remotes, sorted by name. It may start git, so a hook should not wait for it.
    pub fn get(&self) -> Result<&[NamedRemote]> {
        let read = || self.repo.as_ref().map_or(Ok(Vec::new()), Repo::named_remotes);
        self.cache.get_or_init(read).as_deref().map_err(Error::clone)
    }
}

/// One remote. A URL that `insteadOf` rewrites is listed twice: rewritten, and then as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NamedRemote {
    /// Such as `origin`.
    pub name: String,
    /// Where it is fetched from.
    pub fetch: Vec<Remote>,
    /// Everywhere that it is pushed to.
    pub push: Vec<Remote>,
}

impl Repo {
    /// Every remote URL, as written and as `insteadOf` rewrites it.
    pub fn remotes(&self) -> Vec<Remote> {
        let remotes = self.named_remotes().unwrap_or_default();
        remotes.into_iter().flat_map(|remote| [remote.fetch, remote.push].concat()).collect()
    }

    fn named_remotes(&self) -> Result<Vec<NamedRemote>> {
        Ok(named_remotes(&self.git(&["config", "--null", "--list"])?))
    }
}

/// Reads the output of `git config --null --list`.
fn named_remotes(config: &str) -> Vec<NamedRemote> {
    let rewrites = settings(config, "url.", ".insteadof");
    let push_rewrites = settings(config, "url.", ".pushinsteadof");
    let push_urls = settings(config, "remote.", ".pushurl");
    let both_forms = |url: &str, rewritten: Option<String>| {
        Vec::from_iter(rewritten.as_deref().into_iter().chain([url]).map(Remote::parse))
    };
    let plain = |url: &&str| both_forms(url, rewrite(url, &rewrites));
    let for_push = |url: &&str| {
        both_forms(url, rewrite(url, &push_rewrites).or_else(|| rewrite(url, &rewrites)))
    };
    let remote = |(name, urls): (&str, Vec<&str>)| NamedRemote {
        name: name.to_owned(),
        fetch: urls.first().map(plain).unwrap_or_default(),
        push: match push_urls.get(name) {
            Some(push_urls) => push_urls.iter().flat_map(plain).collect(),
            None => urls.iter().flat_map(for_push).collect(),
        },
    };
    settings(config, "remote.", ".url").into_iter().map(remote).collect()
}

/// The values of each key `{section}NAME{key}`, by its name.
type Settings<'a> = BTreeMap<&'a str, Vec<&'a str>>;

fn settings<'a>(config: &'a str, section: &str, key: &str) -> Settings<'a> {
    let mut settings = Settings::new();
    for (full_key, value) in config.split('\0').filter_map(|entry| entry.split_once('\n')) {
        if let Some(name) = full_key.strip_prefix(section).and_then(|it| it.strip_suffix(key)) {
            settings.entry(name).or_default().push(value);
        }
    }
    settings
}

/// As in git, the longest prefix that fits is replaced.
fn rewrite(url: &str, rules: &Settings) -> Option<String> {
    let rules = rules.iter().flat_map(|(new, olds)| olds.iter().map(move |old| (new, old)));
    let fitting = rules.filter_map(|(new, old)| Some((new, url.strip_prefix(old)?)));
    fitting.min_by_key(|(_, rest)| rest.len()).map(|(new, rest)| format!("{new}{rest}"))
}

/// A remote URL in lower case, without its login and `.git`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Remote {
    /// Empty for a folder. Over ssh it may be an alias.
    pub host: String,
    /// The port, if the URL names one.
    pub port: Option<u16>,
    /// All that follows the host, without a slash at either end.
    pub path: String,
    /// It is reached over http or https.
    pub is_web: bool,
}

impl Remote {
    /// Reads a URL, an address such as `git@host:path`, or a folder's path.
    pub fn parse(url: &str) -> Self {
        let url = url.trim().to_lowercase();
        let (authority, path) = match (url.split_once("://"), url.split_once(':')) {
            (Some((_, rest)), _) => rest.split_once('/').unwrap_or((rest, "")),
            // A single letter is a drive.
            (_, Some((host, path))) if host.len() > 1 && !host.contains('/') => (host, path),
            _ => ("", url.as_str()),
        };
        let server = authority.rsplit('@').next().unwrap_or(authority);
        let (host, port) = match server.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()),
            _ => (server, None),
        };
        Self {
            host: host.to_owned(),
            port,
            path: path.trim_matches('/').trim_end_matches(".git").to_owned(),
            is_web: url.starts_with("https://") || url.starts_with("http://"),
        }
    }

    /// Whether both name one repository, in whatever spelling.
    pub fn is(&self, other: &Self) -> bool {
        // People name an ssh alias after its host, as `example-work` or `example.com-work`.
        let stands_for = |alias: &str, host: &str| {
            let name = host.split('.').next().filter(|name| !name.is_empty() && *name != host);
            alias.starts_with(&format!("{host}-"))
                || name.is_some_and(|name| !alias.contains('.') && alias.contains(name))
        };
        let (a, b) = (self.site(), other.site());
        self.path == other.path && (a == b || stands_for(a, b) || stands_for(b, a))
    }

    /// The host without a leading `www.` or `ssh.`.
    pub fn site(&self) -> &str {
        self.host.trim_start_matches("www.").trim_start_matches("ssh.")
    }

    /// The host, with the port if there is one.
    pub fn authority(&self) -> String {
        match self.port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.authority(), self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        Remote::parse(a).is(&Remote::parse(b))
    }

    #[test]
    fn every_spelling_of_a_remote_is_one() {
        for url in [
            "https://me:pass@www.Example.com:443/Acme/Shop.git/",
            "git@example.com:acme/shop.git",
            "example.com:/acme/shop",
            "ssh://git@ssh.example.com:2222/acme/shop.git",
            "example-work:acme/shop",
            "git@example.com-work:acme/shop",
        ] {
            assert!(same(url, "https://example.com/acme/shop"), "{url}");
        }
        assert!(same("file:///srv/shop.git", "/srv/shop"));
    }

    #[test]
    fn another_host_or_a_longer_name_is_another_repository() {
        for url in
            ["example.org:acme/shop", "example.com:acme/shop-api", "nas:acme/shop", "/acme/shop"]
        {
            assert!(!same(url, "git@example.com:acme/shop"), "{url}");
        }
    }

    #[test]
    fn a_url_keeps_its_host_port_and_whole_path() {
        let web = Remote::parse("https://me@git.example.com:8443/Lab/acme/web/shop.git");
        assert_eq!((&*web.host, web.port), ("git.example.com", Some(8443)));
        assert_eq!((&*web.path, web.is_web), ("lab/acme/web/shop", true));
        let ssh = Remote::parse("ssh://git@[::1]:2222/acme/shop.git");
        assert_eq!((&*ssh.host, ssh.port, ssh.is_web), ("[::1]", Some(2222), false));
    }

    #[test]
    fn a_folder_has_no_host() {
        for url in ["/srv/acme/shop.git", "file:///srv/acme/shop", "C:/acme/shop", "./a:b/c", "."] {
            assert_eq!(Remote::parse(url).host, "", "{url}");
        }
    }

    #[test]
    fn urls_are_rewritten_as_git_rewrites_them() {
        let config = [
            "url.https://a.test/.insteadof\nshort:",
            "url.https://b.test/.insteadof\nshort:acme/",
            "url./srv/.pushinsteadof\nshort:",
            "remote.my.fork.url\nshort:acme/shop",
            "remote.origin.url\nshort:me/shop",
            "remote.origin.pushurl\nshort:you/shop",
        ];
        let remotes = named_remotes(&config.join("\0"));
        let shown = |urls: &[Remote]| Vec::from_iter(urls.iter().map(Remote::to_string));
        assert_eq!(remotes[0].name, "my.fork");
        assert_eq!(shown(&remotes[0].fetch), ["b.test/shop", "short/acme/shop"]);
        assert_eq!(shown(&remotes[0].push), ["/srv/acme/shop", "short/acme/shop"]);
        assert_eq!(shown(&remotes[1].push), ["a.test/you/shop", "short/you/shop"]);
    }
}
