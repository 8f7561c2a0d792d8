//! Tells whether two remote URLs name one repository.

use super::Repo;

impl Repo {
    /// Every remote URL, as written and as `insteadOf` rewrites it.
    pub fn remotes(&self) -> Vec<Remote> {
        // It fails when there is no remote.
        let keys = r"^(remote\..*\.(push)?url|url\..*insteadof)$";
        let config = self.git(&["config", "--get-regexp", keys]).unwrap_or_default();
        let (written, rewrites): (Vec<_>, Vec<_>) =
            config.lines().partition(|line| line.starts_with("remote."));
        let rewritten = if rewrites.is_empty() {
            String::new()
        } else {
            self.git(&["remote", "--verbose"]).unwrap_or_default()
        };
        let written = written.into_iter().filter_map(|line| Some(line.split_once(' ')?.1));
        let rewritten = rewritten
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1.rsplit_once(" (")?.0));
        written.chain(rewritten).map(Remote::parse).collect()
    }
}

/// A remote URL in lower case, without scheme, login, port or `.git`.
#[derive(Debug)]
pub struct Remote {
    host: String,
    path: String,
}

impl Remote {
    pub fn parse(url: &str) -> Self {
        let url = url.trim().to_lowercase();
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            None => {
                url.split_once(':').filter(|(host, _)| !host.contains('/')).unwrap_or(("", &url))
            }
        };
        let host = authority.rsplit('@').next().unwrap_or(authority);
        let host = host.split(':').next().unwrap_or(host);
        let host = host.trim_start_matches("www.").trim_start_matches("ssh.");
        Self { host: host.into(), path: path.trim_matches('/').trim_end_matches(".git").into() }
    }

    pub fn is(&self, other: &Self) -> bool {
        // People name an ssh alias after its host, as `example-work` or `example.com-work`.
        let stands_for = |alias: &str, host: &str| {
            let name = host.split('.').next().filter(|name| !name.is_empty() && *name != host);
            alias.starts_with(&format!("{host}-"))
                || name.is_some_and(|name| !alias.contains('.') && alias.contains(name))
        };
        let (a, b) = (&self.host, &other.host);
        self.path == other.path && (a == b || stands_for(a, b) || stands_for(b, a))
    }
}

#[cfg(test)]
mod tests {
    use super::Remote;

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
}
