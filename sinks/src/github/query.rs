//! A GraphQL query under construction, and the lists in its answer.

use plan_to_git_engine::{Error, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use crate::forge::Project;

/// Every value goes in as a variable, so no name can change what a query means.
#[derive(Default)]
pub struct Variables {
    declarations: Vec<String>,
    values: Map<String, Value>,
}

impl Variables {
    /// Returns the variable as a query names it.
    pub fn add(&mut self, name: &str, kind: &str, value: impl Into<Value>) -> String {
        self.declarations.push(format!("${name}: {kind}"));
        self.values.insert(name.to_owned(), value.into());
        format!("${name}")
    }

    /// The field for a repository, which has the alias `r{index}`.
    pub fn repository(&mut self, index: usize, project: &Project) -> String {
        let (owner, name) = project.path.split_once('/').unwrap_or_default();
        let owner = self.add(&format!("owner{index}"), "String!", owner);
        let name = self.add(&format!("name{index}"), "String!", name);
        format!("r{index}: repository(owner: {owner}, name: {name})")
    }

    pub fn into_request(self, fields: &str, fragments: &str) -> Value {
        let query = format!("query({}) {{ {fields} }} {fragments}", self.declarations.join(", "));
        json!({"query": query, "variables": self.values})
    }
}

pub const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    nodes: Vec<Option<T>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The cursor for the next page, if there is one. `current` is the cursor that gave this one.
    pub fn next(&self, current: Option<&str>) -> Result<Option<String>, Error> {
        let PageInfo { has_next_page, end_cursor } = &self.page_info;
        if !has_next_page {
            return Ok(None);
        }
        if end_cursor.is_none() || end_cursor.as_deref() == current {
            return Err(Error::new("GitHub's list does not move on to its next page"));
        }
        Ok(end_cursor.clone())
    }

    pub fn into_nodes(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Deserialize, PartialEq)]
pub struct Actor {
    pub login: String,
}

pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(value)
        .map_err(|error| Error::new(format!("cannot read GitHub's answer: {error}")))
}
