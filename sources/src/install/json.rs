//! Edits hooks in JSON, comments allowed.
//!
//! A member gets a line of its own only in a list that is already laid out so. In a list that
//! was empty it hugs the bracket, which is how a removal tells that list from one that we made.
//!
//! The parser only says where things are. Its own editor lays out anew the lists that it adds to,
//! so a removal could not give back the same bytes.

use jsonc_parser::ast::{self, Array, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use plan_to_git_engine::{Cause, Result};
use serde_json::{Value, json};

use super::list::{List, comma, line_before, without_line_end};
use super::settings::NewHook;
use super::{Handler, Hooks, Nesting};

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn value(text: &str) -> Result<Value> {
    Ok(parse(text)?.map_or_else(|| json!({}), Value::from))
}

fn parse(text: &str) -> Result<Option<ast::Value<'_>>> {
    Ok(parse_to_ast(text, &CollectOptions::default(), &SYNTAX).cause("not valid JSON")?.value)
}

/// Appends a hook to its event. `None` if the settings have another shape.
pub fn add(text: &str, hook: &NewHook, newline: &str) -> Option<String> {
    let layout = Layout::of(text, newline);
    let entry = entry(hook, &layout);
    let event = layout.block(&format!("\"{}\": [", hook.event), &entry, "]");
    let hooks = layout.block("\"hooks\": {", &event, "}");

    let Some(root) = parse(text).ok()? else {
        let document = format!("\n{}\n", layout.block("{", &hooks, "}"));
        return with_version([text, &document.replace('\n', newline)].concat(), hook, newline);
    };
    let root = root.as_object()?;
    let Some((_, events)) = property(root, "hooks") else {
        return with_version(layout.append(&properties(root), &hooks), hook, newline);
    };
    let events = events.as_object()?;
    Some(match property(events, hook.event) {
        None => layout.append(&properties(events), &event),
        Some((_, groups)) => layout.append(&elements(groups.as_array()?), &entry),
    })
}

fn entry(hook: &NewHook, layout: &Layout) -> String {
    let matcher = hook.matcher.iter().map(|matcher| pair("matcher", &json!(matcher)));
    let fields = hook.handler.iter().map(|(key, value)| pair(key, value));
    let on_one_line = |fields: Vec<String>| format!("{{ {} }}", fields.join(", "));
    match hook.hooks.nesting {
        Nesting::Flat => on_one_line(matcher.chain(fields).collect()),
        Nesting::Grouped => {
            let handlers = format!("\"hooks\": [{}]", on_one_line(fields.collect()));
            layout.block("{", &matcher.chain([handlers]).collect::<Vec<_>>().join(",\n"), "}")
        }
    }
}

fn pair(key: &str, value: &Value) -> String {
    format!("\"{key}\": {value}")
}

/// Adds the `version` that a new `hooks` needs. It goes behind `hooks`, where a version that was
/// there before cannot stand, so that a removal knows it for ours.
fn with_version(text: String, hook: &NewHook, newline: &str) -> Option<String> {
    let root = parse(&text).ok()??;
    let root = root.as_object()?;
    match hook.hooks.version {
        Some(version) if property(root, "version").is_none() => {
            let member = pair("version", &json!(version));
            Some(Layout::of(&text, newline).append(&properties(root), &member))
        }
        _ => Some(text.clone()),
    }
}

/// Sets one field of a handler.
pub fn set(text: &str, handler: &Handler, key: &str, value: &Value, _: &str) -> Option<String> {
    let root = parse(text).ok()??;
    let events = property(root.as_object()?, "hooks")?.1.as_object()?;
    let groups = property(events, handler.event)?.1.as_array()?;
    let mut object = groups.elements.get(handler.group_index)?.as_object()?;
    if let Some(index) = handler.index {
        object = property(object, "hooks")?.1.as_array()?.elements.get(index)?.as_object()?;
    }
    Some(match property(object, key) {
        Some((_, old)) => format!("{}{value}{}", &text[..old.start()], &text[old.end()..]),
        None => properties(object).push(text, &pair(key, value)),
    })
}

/// Takes a handler out, and with it each list around it that we made and that holds no more.
pub fn remove(text: &str, handler: &Handler, hooks: &Hooks) -> Option<String> {
    let root = parse(text).ok()??;
    let root = root.as_object()?;
    let (hooks_index, events) = property(root, "hooks")?;
    let events = events.as_object()?;
    let (event_index, groups) = property(events, handler.event)?;
    let groups = groups.as_array()?;
    if let Some(index) = handler.index {
        let group = groups.elements.get(handler.group_index)?.as_object()?;
        let handlers = property(group, "hooks")?.1.as_array()?;
        if handlers.elements.len() > 1 {
            return elements(handlers).cut(text, index);
        }
    }
    if !made_for_its_member(text, &elements(groups)) {
        return elements(groups).cut(text, handler.group_index);
    }
    if !made_for_its_member(text, &properties(events)) {
        return properties(events).cut(text, event_index);
    }
    let version_index = property(root, "version").map(|(index, _)| index);
    if hooks.version.is_some() && version_index == Some(hooks_index + 1) {
        return remove(&properties(root).cut(text, hooks_index + 1)?, handler, hooks);
    }
    let (head, tail) = (&text[..root.start()], &text[root.end()..]);
    // A file with comments keeps its braces, since comments alone are no JSON.
    let has_nothing_else = head.trim().is_empty() && tail.trim().is_empty();
    if has_nothing_else && made_for_its_member(text, &properties(root)) {
        return Some(without_line_end(head).to_owned());
    }
    properties(root).cut(text, hooks_index)
}

fn made_for_its_member(text: &str, list: &List) -> bool {
    let [member] = list.members.as_slice() else { return false };
    let (before, after) = (list.inside.start..member.start, member.end..list.inside.end);
    [&text[before], &text[after]].iter().all(|gap| gap.contains('\n') && gap.trim().is_empty())
}

/// A property's index and value. Of two with one name the last counts, as it does for the agents.
fn property<'a>(object: &'a Object<'a>, name: &str) -> Option<(usize, &'a ast::Value<'a>)> {
    let index = object.properties.iter().rposition(|property| property.name.as_str() == name)?;
    Some((index, &object.properties[index].value))
}

fn properties(object: &Object) -> List {
    List::new(object.start()..object.end(), object.properties.iter().map(|p| p.start()..p.end()))
}

fn elements(array: &Array) -> List {
    List::new(array.start()..array.end(), array.elements.iter().map(|e| e.start()..e.end()))
}

/// A text, with the way that it breaks and indents its lines.
struct Layout<'a> {
    text: &'a str,
    newline: &'a str,
    step: &'a str,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str, newline: &'a str) -> Self {
        let keys = text.lines().filter(|line| line.trim_start().starts_with('"'));
        let step = keys.map(indentation).find(|step| !step.is_empty()).unwrap_or("  ");
        Self { text, newline, step }
    }

    fn block(&self, open: &str, inside: &str, close: &str) -> String {
        let lines = inside.lines().map(|line| format!("{}{line}\n", self.step));
        format!("{open}\n{}{close}", lines.collect::<String>())
    }

    fn append(&self, list: &List, member: &str) -> String {
        let text = self.text;
        let break_at = |at| [self.newline, indentation(line_before(text, at))].concat();
        let starts_line = |at| line_before(text, at).trim().is_empty();
        let last = list.members.last();
        let Some(last) =
            last.filter(|last| starts_line(last.start) && starts_line(list.inside.end))
        else {
            return list.push(text, &member.replace('\n', &break_at(list.end())));
        };
        // The comma goes right behind the last member, and ours behind that member's comments.
        let end = text[..list.inside.end].trim_end().len();
        let (between, trailing) = match comma(text, last.end..end) {
            Some(_) => ("", ","),
            None => (",", ""),
        };
        let member = format!("\n{member}{trailing}").replace('\n', &break_at(last.start));
        [&text[..last.end], between, &text[last.end..end], &member, &text[end..]].concat()
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
