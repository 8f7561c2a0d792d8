//! A parsed `plugins.toml` in which every value remembers its file and line.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

#[derive(Clone, Debug)]
pub struct Origin {
    pub file: Arc<Path>,
    line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub origin: Origin,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Table(Table),
}

pub type Table = BTreeMap<String, Node>;

/// What can be made of a file, and its first syntax error.
pub fn parse(file: &Path, text: &str) -> (Table, Option<Error>) {
    let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let file: Arc<Path> = file.into();
    let origin = |at| Origin { file: file.clone(), line: breaks.partition_point(|&n| n < at) + 1 };
    let (root, errors) = DeTable::parse_recoverable(text);
    // The parser's own rendering would quote the line, which may hold a secret.
    let error =
        errors.iter().min_by_key(|error| error.span().map(|span| span.start)).map(|error| {
            Error::new(error.message().trim())
                .within(origin(error.span().map_or(0, |span| span.start)))
                .hint("mend the TOML; a pattern or a Windows path is safest in 'single quotes'")
        });
    (table(root.get_ref(), &origin), error)
}

fn table(entries: &DeTable, origin: &dyn Fn(usize) -> Origin) -> Table {
    entries.iter().map(|(key, value)| (key.get_ref().to_string(), node(value, origin))).collect()
}

fn node(value: &Spanned<DeValue>, origin: &dyn Fn(usize) -> Origin) -> Node {
    let shape = match value.get_ref() {
        DeValue::Table(entries) => Shape::Table(table(entries, origin)),
        DeValue::Array(list) => Shape::List(list.iter().map(|item| node(item, origin)).collect()),
        DeValue::String(text) => Shape::Scalar(text.as_ref().into()),
        DeValue::Boolean(flag) => Shape::Scalar((*flag).into()),
        DeValue::Integer(n) => {
            Shape::Scalar(i64::from_str_radix(n.as_str(), n.radix()).ok().into())
        }
        DeValue::Float(n) => Shape::Scalar(n.as_str().parse::<f64>().ok().into()),
        DeValue::Datetime(time) => Shape::Scalar(time.to_string().into()),
    };
    Node { origin: origin(value.span().start), shape }
}

impl Node {
    pub fn json(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(list) => list.iter().map(Self::json).collect(),
            Shape::Table(table) => json(table),
        }
    }

    pub fn table(&self) -> Option<&Table> {
        if let Shape::Table(table) = &self.shape { Some(table) } else { None }
    }

    pub fn table_mut(&mut self) -> Option<&mut Table> {
        if let Shape::Table(table) = &mut self.shape { Some(table) } else { None }
    }

    /// The strings in it, at any depth.
    pub fn strings(&self) -> Vec<&str> {
        match &self.shape {
            Shape::Scalar(value) => value.as_str().into_iter().collect(),
            Shape::List(list) => list.iter().flat_map(Self::strings).collect(),
            Shape::Table(table) => table.values().flat_map(Self::strings).collect(),
        }
    }

    /// Takes out the value at a path of keys and indices.
    pub fn remove(&mut self, path: &[String]) -> Option<Self> {
        let (key, rest) = path.split_first()?;
        match &mut self.shape {
            Shape::Table(table) if rest.is_empty() => table.remove(key),
            Shape::Table(table) => table.get_mut(key)?.remove(rest),
            Shape::List(list) => {
                let index = key.parse().ok().filter(|&index| index < list.len())?;
                if rest.is_empty() { Some(list.remove(index)) } else { list[index].remove(rest) }
            }
            Shape::Scalar(_) => None,
        }
    }

    /// Notes `file:line` for this value and all below it, by paths such as `rules/0/name`.
    pub fn locate(&self, path: String, origins: &mut BTreeMap<String, String>) {
        match &self.shape {
            Shape::Scalar(_) => {}
            Shape::List(list) => {
                for (index, node) in list.iter().enumerate() {
                    node.locate(format!("{path}/{index}"), origins);
                }
            }
            Shape::Table(table) => {
                for (key, node) in table {
                    node.locate(format!("{path}/{key}"), origins);
                }
            }
        }
        origins.insert(path, self.origin.to_string());
    }
}

pub fn json(table: &Table) -> Value {
    table.iter().map(|(key, node)| (key.clone(), node.json())).collect()
}

pub fn get<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Node> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |node, key| node.table()?.get(*key))
}

/// What becomes of a list that two layers have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    AddUp,
    Replace,
}

/// Lays `over` on `base`.
pub fn merge(base: &mut Table, over: Table, lists: Lists) {
    for (key, node) in over {
        match (base.get_mut(&key).map(|old| &mut old.shape), node.shape) {
            (Some(Shape::Table(old)), Shape::Table(new)) => merge(old, new, lists),
            (Some(Shape::List(old)), Shape::List(new)) if lists == Lists::AddUp => old.extend(new),
            (_, shape) => {
                base.insert(key, Node { origin: node.origin, shape });
            }
        }
    }
}
