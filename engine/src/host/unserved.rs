//! Says why no sink takes this repository's plans.

use crate::{Engine, Error, Remotes, Role};

impl Engine {
    /// The names of the pipeline's sinks that serve this repository.
    pub fn serving_sinks(&self) -> Vec<&str> {
        let mut names = self.config.active(Role::Sink);
        names.retain(|name| self.sink(name).is_ok_and(|sink| sink.serves()));
        names
    }

    /// Why nothing can be posted, if none of the pipeline's sinks serves this repository.
    ///
    /// It may start git and the forges' clients, but makes no request.
    pub fn unserved(&self) -> Option<Error> {
        let repo = self.repo.clone()?;
        let mut sinks = Vec::new();
        for name in self.config.active(Role::Sink) {
            // A sink that cannot be built has an error of its own to report.
            let sink = self.sink(name).ok()?;
            if sink.serves() {
                return None;
            }
            sinks.push(sink);
        }
        if sinks.is_empty() {
            return None;
        }
        let Some(host) = main_host(&Remotes::of(Some(repo))) else {
            let error = Error::new("the repository has no remote on a forge");
            return Some(error.hint("add one with `git remote add origin URL`"));
        };
        let logins = sinks.iter().filter_map(|sink| sink.login_command(&host));
        let logins: Vec<_> = logins.map(|command| format!("`{command}`")).collect();
        let first_step = match logins[..] {
            [] => "add its forge to `sinks` in plugins.toml".to_owned(),
            _ => format!("log in with {}", logins.join(" or ")),
        };
        let hint = format!("{first_step}; for another kind of forge, see docs/plugins.md");
        Some(
            Error::new(format!("the remote on {host} is on no forge that you are logged in to"))
                .hint(hint),
        )
    }
}

/// The host of `origin`, or else of any remote.
fn main_host(remotes: &Remotes) -> Option<String> {
    let mut remotes = Vec::from_iter(remotes.get().ok()?);
    remotes.sort_by_key(|remote| remote.name != "origin");
    let mut addresses = remotes.iter().flat_map(|remote| &remote.fetch);
    let address = addresses.find(|address| !address.host.is_empty())?;
    Some(if address.is_web { address.authority() } else { address.host.clone() })
}
