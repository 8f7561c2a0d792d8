//! Checks one file, and takes out of it whatever is not sound.

use serde_path_to_error::Segment;

use super::tree::{self, Node, Origin, Table};
use super::{External, Pipeline, is_external};
use crate::plugin::{SettingsError, validate};
use crate::{Descriptor, Error, Role, Value};

/// More faults than this in one table, and the whole table goes.
const MAX_FAULTS: usize = 20;

/// The keys of `[pipeline]` that are not also the name of a section.
pub const PIPELINE_KEYS: [&str; 7] = [
    "enabled",
    "delivery",
    "post_plans",
    "post_answers",
    "plan_files",
    "post_plan_files",
    "watch_hours",
];

/// The keys at the top of a file.
pub fn sections() -> impl Iterator<Item = &'static str> {
    Role::ALL.map(Role::table).into_iter().chain(["pipeline"])
}

/// Takes out what is not sound, and says why in `problems`.
/// `base` holds the earlier layers, which may define plugins that this one names.
pub fn keep_sound(layer: &mut Table, base: &Table, problems: &mut Vec<Error>) {
    layer.retain(|key, node| {
        let known: Vec<_> = sections().collect();
        let problem = if PIPELINE_KEYS.contains(&key.as_str()) {
            Error::new(format!("`{key}` is out of place"))
                .within(&node.origin)
                .hint("put it under [pipeline]")
        } else if !known.contains(&key.as_str()) {
            unknown("key", key, &known, &node.origin)
        } else if node.table().is_none() {
            let hint =
                format!("a list of plugins goes under [pipeline]; [{key}.NAME] holds settings");
            Error::new(format!("`{key}` must be a table")).within(&node.origin).hint(hint)
        } else {
            return true;
        };
        problems.push(problem);
        false
    });
    for role in Role::ALL {
        if let Some(plugins) = layer.get_mut(role.table()).and_then(Node::table_mut) {
            plugins.retain(|name, node| sound_plugin(role, name, node, base, problems));
        }
    }
    if let Some(mut pipeline) = layer.remove("pipeline") {
        // A list with a fault goes whole: the layer below's redactors are safer than half a list.
        let is_sound = prune(&mut pipeline, validate::<Pipeline>, 1, problems);
        if is_sound && let Some(lists) = pipeline.table_mut() {
            for role in Role::ALL {
                let problem = lists
                    .get(role.table())
                    .and_then(|list| unknown_name(role, list, [layer, base]));
                if let Some(problem) = problem {
                    problems.push(problem);
                    lists.remove(role.table());
                }
            }
            layer.insert("pipeline".into(), pipeline);
        }
    }
}

fn sound_plugin(
    role: Role,
    name: &str,
    node: &mut Node,
    base: &Table,
    problems: &mut Vec<Error>,
) -> bool {
    let fault = |why: &str| Error::new(format!("{role} `{name}` {why}")).within(&node.origin);
    let known_external =
        tree::get(base, &[role.table(), name]).and_then(Node::table).is_some_and(is_external);
    let problem = match (node.table(), Descriptor::find(role, name)) {
        (None, _) => fault("must be a table")
            .hint(format!("write its settings under [{}.{name}]", role.table())),
        (Some(table), Some(_)) if is_external(table) => {
            fault("is built in").hint("give yours another name")
        }
        (Some(_), Some(plugin)) => return prune(node, plugin.validate, usize::MAX, problems),
        (Some(table), None) if table.contains_key("command") && table.contains_key("library") => {
            fault("has both `command` and `library`").hint("keep one")
        }
        (Some(table), None) if is_external(table) || known_external => {
            let before = problems.len();
            return prune(node, validate::<External>, 1, problems) && problems.len() == before;
        }
        (Some(table), None) => {
            let launchers = ["command", "library"];
            let typo = table.iter().find(|(key, _)| nearest(key, &launchers).is_some());
            let error = match typo {
                Some((key, node)) => unknown("key", key, &launchers, &node.origin),
                None => unknown(&role.to_string(), name, &names(role, [base]), &node.origin),
            };
            let hint = error.hint.clone().unwrap_or_default();
            error.hint(format!("{hint} A plugin of your own needs a `command` or a `library`."))
        }
    };
    problems.push(problem);
    false
}

/// Removes values until the rest fits, each at most `depth` levels down. False if none will.
fn prune(
    node: &mut Node,
    check: fn(&Value) -> Result<(), SettingsError>,
    depth: usize,
    problems: &mut Vec<Error>,
) -> bool {
    for _ in 0..MAX_FAULTS {
        let Err(error) = check(&node.json()) else { return true };
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } => Some(key.clone()),
            Segment::Enum { .. } | Segment::Unknown => None,
        };
        let path: Vec<_> = error.path().iter().map_while(step).take(depth).collect();
        // A setting that is missing here may come from another layer.
        let Some(removed) = node.remove(&path) else { return true };
        problems.push(explain(&error, &removed.origin));
    }
    false
}

/// Serde reports a fault only as text, in which it quotes the wrong name and then the right ones.
fn explain(error: &SettingsError, origin: &Origin) -> Error {
    let message = error.inner().to_string();
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((name, known)) if message.starts_with("unknown field") => {
            unknown("key", name, known, origin)
        }
        Some((name, known)) if message.starts_with("unknown variant") => {
            unknown("value", name, known, origin)
        }
        _ => {
            // The first half of the message quotes the value, which may be a secret.
            let why = message
                .rsplit_once(", expected ")
                .map_or(message.clone(), |(_, what)| format!("expected {what}"));
            Error::new(format!("`{}`: {why}", error.path()))
                .within(origin)
                .hint("`plan-to-git schema` describes every key")
        }
    }
}

fn unknown_name(role: Role, list: &Node, layers: [&Table; 2]) -> Option<Error> {
    let known = names(role, layers);
    let name = list.strings().into_iter().find(|name| !known.contains(name))?;
    Some(unknown(&role.to_string(), name, &known, &list.origin))
}

/// The compiled-in plugins of a role, and those that these layers define.
pub fn names<const N: usize>(role: Role, layers: [&Table; N]) -> Vec<&str> {
    let defined = layers.into_iter().filter_map(|layer| layer.get(role.table())?.table());
    let external = defined.flatten().filter(|(_, node)| node.table().is_some_and(is_external));
    let built_in = Descriptor::all(role).into_iter().map(|plugin| plugin.name);
    built_in.chain(external.map(|(name, _)| name.as_str())).collect()
}

fn unknown(what: &str, name: &str, known: &[&str], origin: &Origin) -> Error {
    unknown_among(what, name, known).within(origin)
}

/// An error for a name that is not among the known ones, with the nearest of those.
pub fn unknown_among(what: &str, name: &str, known: &[&str]) -> Error {
    Error::new(format!("unknown {what} `{name}`")).hint(match nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "nothing can be set here.".to_owned(),
        None => format!("the choices are `{}`.", known.join("`, `")),
    })
}

fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = known.iter().map(|&other| (strsim::jaro_winkler(&name, other), other));
    scored.filter(|&(score, _)| score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}
