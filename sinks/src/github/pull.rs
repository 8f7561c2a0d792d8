//! One pull request, and what we ask of it.

use plan_to_git_engine::{Error, Failure, Receipt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::gh::Gh;
use crate::comment::Marker;

/// A pull request as its URL names it. `gh api` would ignore the remote's host.
pub struct Pull<'a> {
    host: &'a str,
    pub owner: &'a str,
    pub repo: &'a str,
    pub number: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub locked: bool,
    pub viewer_did_author: bool,
}

/// A marker of ours, and the comment that holds it.
#[derive(PartialEq)]
pub struct Sighting {
    pub marker: Marker,
    pub url: String,
}

impl<'a> Pull<'a> {
    pub fn parse(url: &'a str) -> Result<Self, Error> {
        let parts: Vec<_> = url.split('/').collect();
        if let [_, "", host, owner, repo, "pull", number] = parts[..]
            && let Ok(number) = number.parse()
        {
            return Ok(Self { host, owner, repo, number });
        }
        Err(Error::new(format!("{url:?} is not the address of a pull request")))
    }

    pub fn standing(&self, gh: &Gh) -> Result<Standing, Failure> {
        self.ask(gh, "locked viewerDidAuthor")
    }

    /// The markers in our own comments, oldest first. Anyone can copy one, so the author counts.
    /// GitHub says which are ours, since an app's token cannot ask for its own name.
    pub fn sightings(&self, gh: &Gh) -> Result<Vec<Sighting>, Failure> {
        const FIELDS: &str =
            "nodes { url body viewerDidAuthor } pageInfo { hasNextPage endCursor }";
        let (mut sightings, mut cursor) = (Vec::new(), Value::Null);
        loop {
            let page = format!("comments(first: 100, after: {cursor}) {{ {FIELDS} }}");
            let Comments { comments: Page { nodes, page_info } } = self.ask(gh, &page)?;
            for comment in nodes.into_iter().flatten().filter(|c| c.viewer_did_author) {
                let sighting = |marker| Sighting { marker, url: comment.url.clone() };
                sightings.extend(Marker::all_in(&comment.body).into_iter().map(sighting));
            }
            if !page_info.has_next_page {
                return Ok(sightings);
            }
            if page_info.end_cursor == cursor {
                return Err(Error::new("GitHub's list of comments does not move on").into());
            }
            cursor = page_info.end_cursor;
        }
    }

    /// Posts a comment and returns its URL. REST tells a refusal from a breakdown by its status.
    pub fn comment(&self, gh: &Gh, body: &str) -> Result<String, Failure> {
        let path = format!("repos/{}/{}/issues/{}/comments", self.owner, self.repo, self.number);
        let created: Created = gh.post(self.host, &path, &json!({"body": body}))?;
        Ok(created.html_url)
    }

    fn ask<T: DeserializeOwned>(&self, gh: &Gh, fields: &str) -> Result<T, Failure> {
        let query = format!(
            "query($owner: String!, $repo: String!, $number: Int!) {{ \
             repository(owner: $owner, name: $repo) {{ \
             pullRequest(number: $number) {{ {fields} }} }} }}"
        );
        let variables = json!({"owner": self.owner, "repo": self.repo, "number": self.number});
        let answer: Value =
            gh.query(self.host, &json!({"query": query, "variables": variables}))?;
        T::deserialize(&answer["data"]["repository"]["pullRequest"])
            .map_err(|error| Error::new(format!("cannot read GitHub's answer: {error}")).into())
    }
}

pub fn receipt(url: &str, keys: Vec<String>) -> Receipt {
    let id = url.rsplit_once("#issuecomment-").map(|(_, id)| id.to_owned());
    Receipt { id, url: Some(url.to_owned()), keys: Some(keys) }
}

#[derive(Deserialize)]
struct Created {
    html_url: String,
}

#[derive(Deserialize)]
struct Comments {
    comments: Page,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    nodes: Vec<Option<Listed>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    body: String,
    viewer_did_author: bool,
}
