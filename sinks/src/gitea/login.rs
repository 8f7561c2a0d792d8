//! The accounts that tea knows.

use plan_to_git_engine::{Remote, Value};
use serde::Deserialize;

use crate::forge::{Project, json_in};

pub struct Login {
    /// The login that tea's variables give has none.
    pub name: Option<String>,
    url: Remote,
    ssh_host: String,
    pub user: String,
    pub is_default: bool,
}

#[derive(Deserialize)]
struct ListedLogin {
    name: String,
    url: String,
    #[serde(default)]
    ssh_host: String,
    #[serde(default)]
    user: String,
    /// tea gives it as a text.
    #[serde(default)]
    default: Value,
}

impl Login {
    pub fn from_variables(url: &str) -> Self {
        let url = Remote::parse(url);
        Self { name: None, ssh_host: url.host.clone(), url, user: String::new(), is_default: true }
    }

    /// Reads the output of `tea logins list -o json`.
    pub fn all_in(list: &str) -> Vec<Self> {
        let login = |listed: ListedLogin| Self {
            name: Some(listed.name),
            url: Remote::parse(&listed.url),
            ssh_host: Remote::parse(&format!("ssh://{}", listed.ssh_host)).host,
            user: listed.user,
            is_default: listed.default == "true" || listed.default == true,
        };
        json_in::<Vec<ListedLogin>>(list).into_iter().flatten().map(login).collect()
    }

    pub fn site(&self) -> String {
        self.url.to_string().trim_end_matches('/').to_owned()
    }

    /// An ssh address may have a host and a port of its own, and lacks the server's sub-path.
    pub fn project(&self, address: &Remote) -> Option<Project> {
        let site = self.site();
        let whole = address.to_string();
        let path = if address.is_web {
            whole.strip_prefix(&site)?.strip_prefix('/')?
        } else if [&self.url.host, &self.ssh_host].contains(&&address.host) {
            &address.path
        } else {
            return None;
        };
        (path.matches('/').count() == 1).then(|| Project::new(&site, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_fits_its_web_address_and_either_host_over_ssh() {
        let list = r#"[mise] using tea
[
  {"name": "a \"b\", c", "url": "https://a.test:3000/code", "ssh_host": "git.a.test:3000",
"user": "alice", "default": "true"}
]"#;
        let [login] = &Login::all_in(list)[..] else { panic!() };
        assert_eq!((login.name.as_deref(), login.is_default), (Some("a \"b\", c"), true));
        for (url, fits) in [
            ("https://a.test:3000/code/acme/shop.git", true),
            ("ssh://git@git.a.test:2222/acme/shop.git", true),
            ("git@a.test:acme/shop", true),
            ("https://a.test/code/acme/shop", false),
            ("https://a.test:3000/acme/shop", false),
            ("git@b.test:acme/shop", false),
        ] {
            let expected = fits.then(|| Project::new("a.test:3000/code", "acme/shop"));
            assert_eq!(login.project(&Remote::parse(url)), expected, "{url}");
        }
    }
}
