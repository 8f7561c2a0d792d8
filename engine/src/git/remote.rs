//! Tells whether two remote URLs name one repository.

use super::Repo;

impl Repo {
    /// Every remote URL, as written and as `insteadOf` rewrites it, in [`canonical`] form.
    pub fn remotes(&self) -> Vec<String> {
        // Both commands fail or print nothing when there is no remote.
        let written = self.git(&["config", "--get-regexp", r"^remote\..*\.(push)?url$"]);
        let rewritten = self.git(&["remote", "--verbose"]);
        let (written, rewritten) = (written.unwrap_or_default(), rewritten.unwrap_or_default());
        let written = written.lines().filter_map(|line| Some(line.split_once(' ')?.1));
        let rewritten = rewritten
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1.rsplit_once(" (")?.0));
        written.chain(rewritten).map(canonical).collect()
    }
}

/// `host/path` in lower case, without scheme, login, port or `.git`.
pub fn canonical(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').filter(|(host, _)| !host.contains('/')).unwrap_or(("", &url)),
    };
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let host = host.split(':').next().unwrap_or(host);
    let host = host.trim_start_matches("www.").trim_start_matches("ssh.");
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn every_spelling_of_a_remote_is_one() {
        for url in [
            "https://example.com/acme/shop",
            "https://me:pass@www.Example.com:443/Acme/Shop.git/",
            "git@example.com:acme/shop.git",
            "example.com:/acme/shop",
            "ssh://git@ssh.example.com:2222/acme/shop.git",
        ] {
            assert_eq!(canonical(url), "example.com/acme/shop", "{url}");
        }
        assert_eq!(canonical("file:///srv/shop.git"), canonical("/srv/shop"));
    }

    #[test]
    fn another_host_or_a_longer_name_is_another_repository() {
        let shop = canonical("git@example.com:acme/shop");
        assert_ne!(shop, canonical("git@example.org:acme/shop"));
        assert_ne!(shop, canonical("git@example.com:acme/shop-api"));
    }
}
