//! The servers that glab is logged in to, and how to aim it at one of them.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use plan_to_git_engine::{Error, Remote, file};

use crate::forge::{Client, Project};

const PUBLIC_HOST: &str = "gitlab.com";
/// glab sends these to whichever host it is pointed at.
const TOKEN_VARIABLES: [&str; 3] = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"];
/// These would answer `glab config get` for any host, or redirect a request.
const HOST_VARIABLES: [&str; 5] =
    ["GITLAB_API_HOST", "GITLAB_HOST", "GITLAB_SUBFOLDER", "GITLAB_URI", "GL_HOST"];

pub struct Sites {
    glab: Client,
    default_site: OnceLock<Result<String, Error>>,
}

impl Sites {
    pub fn new(glab: Client) -> Self {
        Self { glab, default_site: OnceLock::new() }
    }

    pub fn project(&self, address: &Remote) -> Result<Option<Project>, Error> {
        let Some(site) = self.site(address)? else { return Ok(None) };
        // The sub-path of an instance is in its web addresses, but not in those for ssh.
        let folder = if address.is_web { self.folder(&site)? } else { String::new() };
        let path = address.path.strip_prefix(&format!("{folder}/")).unwrap_or(&address.path);
        Ok(Some(Project::new(&site, path)))
    }

    /// The name under which glab knows an address's server: a host, perhaps with a port or a
    /// sub-path.
    fn site(&self, address: &Remote) -> Result<Option<String>, Error> {
        let default = self.default_site()?;
        let has_token = self.has_token_variable();
        let default_address = Remote::parse(&format!("https://{default}"));
        if default_address.host == address.host && (default != PUBLIC_HOST || has_token) {
            return Ok(Some(default.to_owned()));
        }
        let mut sites = vec![address.host.clone()];
        if address.is_web {
            let folder = address.path.split('/').next().unwrap_or_default();
            sites.insert(0, address.authority());
            sites.push(format!("{}/{folder}", address.authority()));
            sites.dedup();
        } else {
            sites.extend(sites_on(&address.host, &self.config()));
        }
        for site in sites {
            if !self.setting("user", &site)?.is_empty() || self.has_stored_token(&site)? {
                return Ok(Some(site));
            }
        }
        Ok(None)
    }

    /// glab's config file. An ssh address lacks the port and the sub-path of a login, and glab
    /// cannot list its logins without the network.
    fn config(&self) -> String {
        let under =
            |variable: &str, folder: &str| Some(Path::new(self.glab.var(variable)?).join(folder));
        let folders: [Option<PathBuf>; 6] = [
            under("GLAB_CONFIG_DIR", ""),
            under("XDG_CONFIG_HOME", "glab-cli"),
            under("HOME", ".config/glab-cli"),
            under("HOME", "Library/Application Support/glab-cli"),
            under("USERPROFILE", ".config/glab-cli"),
            under("LOCALAPPDATA", "glab-cli"),
        ];
        let read = |folder: PathBuf| file::read_text(&folder.join("config.yml"), 1).ok().flatten();
        folders.into_iter().flatten().find_map(read).unwrap_or_default()
    }

    /// `glab auth login --stdin` stores nothing else. A token at the config's top level answers
    /// for every host, so it is no sign of a login.
    fn has_stored_token(&self, site: &str) -> Result<bool, Error> {
        let token = self.setting("token", site)?;
        Ok(!token.is_empty() && token != self.setting("token", "no-such-host.invalid")?)
    }

    /// The sub-path under which a site is served, or an empty text.
    fn folder(&self, site: &str) -> Result<String, Error> {
        let api_host = self.setting("api_host", site)?;
        let folder = match site.split_once('/').or(api_host.split_once('/')) {
            Some((_, folder)) => folder.to_owned(),
            None => self.setting("subfolder", site)?,
        };
        Ok(folder.trim_matches('/').to_lowercase())
    }

    /// The site that glab uses unless it is told otherwise, by its variables or its config.
    fn default_site(&self) -> Result<&str, Error> {
        let ask = || {
            let named = self.glab.setting(&["host"])?;
            let site = named.rsplit("://").next().unwrap_or_default().trim_matches('/');
            Ok(if site.is_empty() { PUBLIC_HOST.to_owned() } else { site.to_lowercase() })
        };
        self.default_site.get_or_init(ask).as_deref().map_err(Error::clone)
    }

    fn setting(&self, key: &str, site: &str) -> Result<String, Error> {
        // `USER` would answer for any host.
        let glab = self.glab.clone().without(&["USER"]);
        let glab = glab.without(&HOST_VARIABLES).without(&TOKEN_VARIABLES);
        glab.setting(&[key, "--host", site])
    }

    fn has_token_variable(&self) -> bool {
        TOKEN_VARIABLES.iter().any(|name| self.glab.var(name).is_some())
    }

    /// A glab and arguments that reach this site alone. What the variables hold is meant for
    /// the default site, so any other has to do with its stored login.
    pub fn aimed_at<'a>(
        &self,
        site: &'a str,
        args: &[&'a str],
    ) -> Result<(Client, Vec<&'a str>), Error> {
        let mut glab = self.glab.clone();
        let has_variables =
            self.has_token_variable() || HOST_VARIABLES.iter().any(|it| glab.var(it).is_some());
        if has_variables && self.default_site()? != site {
            glab = glab.without(&TOKEN_VARIABLES).without(&HOST_VARIABLES);
        }
        // `--hostname` takes neither a port nor a sub-path.
        if site.contains([':', '/']) {
            return Ok((glab.with("GITLAB_HOST", site), args.to_vec()));
        }
        Ok((glab, [&["--hostname", site], args].concat()))
    }
}

/// The keys of glab's config that name this host with a port or a sub-path.
fn sites_on(host: &str, config: &str) -> Vec<String> {
    let keys = config.lines().filter_map(|line| line.trim().strip_suffix(':'));
    let keys = keys.map(|key| key.trim_matches(['"', '\'']).to_lowercase());
    keys.filter(|key| key.strip_prefix(host).is_some_and(|it| it.starts_with([':', '/']))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_host_is_found_with_its_port_or_sub_path() {
        let config = "hosts:\r\n  A.test:8443:\r\n    api_host: a.test:1\r\n  'a.test/lab':\n  a.test.b:1:\n";
        assert_eq!(super::sites_on("a.test", config), ["a.test:8443", "a.test/lab"]);
    }
}
