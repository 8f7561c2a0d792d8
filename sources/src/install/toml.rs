//! Edits hooks in TOML: as tables at the end of the file, or inline where the file has them so.
//!
//! The parser only says where things are. Its own editor would turn CRLF into LF all over the file,
//! drop a byte-order mark and regroup dotted keys.

use std::ops::Range;

use plan_to_git_engine::{Error, Result};
use serde_json::{Value, json};
use toml_edit::{Array, Document, InlineTable, Item, Table};

use super::Handler;
use super::list::{List, line_before, without_line_end};
use super::settings::NewHook;

pub fn value(text: &str) -> Result<Value> {
    toml_edit::de::from_str(text).map_err(|error| {
        // The parser's full message quotes the line, which may hold a secret.
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Error::new(format!("not valid TOML: {} on line {line}", error.message()))
    })
}

/// Appends a hook to its event. `None` if the settings have another shape.
pub fn add(text: &str, hook: &NewHook, newline: &str) -> Option<String> {
    let event = hook.event;
    let matcher = hook.matcher.iter().map(|matcher| pair("matcher", &json!(matcher)));
    let fields: Vec<_> = hook.handler.iter().map(|(key, value)| pair(key, value)).collect();
    let handlers = format!("hooks = [{{ {} }}]", fields.join(", "));
    let inline = matcher.clone().chain([handlers]).collect::<Vec<_>>().join(", ");

    let document = Document::parse(text).ok()?;
    let events = document.get("hooks");
    match (events.and_then(Item::as_inline_table), events.and_then(|events| events.get(event))) {
        (Some(events), None) => {
            Some(entries(events)?.push(text, &format!("{event} = [{{ {inline} }}]")))
        }
        (_, Some(Item::Value(groups))) => {
            Some(elements(groups.as_array()?)?.push(text, &format!("{{ {inline} }}")))
        }
        _ => {
            let mut lines = vec![String::new(), format!("[[hooks.{event}]]")];
            lines.extend(matcher.chain([format!("[[hooks.{event}.hooks]]")]).chain(fields));
            Some([text, &lines.join(newline), newline].concat())
        }
    }
}

/// JSON spells strings and numbers as TOML does.
fn pair(key: &str, value: &Value) -> String {
    format!("{key} = {value}")
}

/// Sets one field of a handler.
pub fn set(
    text: &str,
    handler: &Handler,
    key: &str,
    value: &Value,
    newline: &str,
) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let group = document.get("hooks")?.get(handler.event)?.get(handler.group_index)?;
    let fields = group.get("hooks")?.get(handler.index?)?;
    if let Some(old) = fields.get(key) {
        let old = old.span()?;
        return Some(format!("{}{value}{}", &text[..old.start], &text[old.end..]));
    }
    if let Some(inline) = fields.as_inline_table() {
        return Some(entries(inline)?.push(text, &pair(key, value)));
    }
    let (head, tail) = text.split_at(lines(text, fields.as_table()?)?.end);
    Some([head, &pair(key, value), newline, tail].concat())
}

/// Takes a handler out, and its group if that holds no other.
pub fn remove(text: &str, handler: &Handler) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let events = document.get("hooks")?;
    let groups = events.get(handler.event)?;
    let group = groups.get(handler.group_index)?;
    let handlers = group.get("hooks")?;
    if handler.group["hooks"].as_array()?.len() > 1 {
        return cut(text, handlers, handler.index?);
    }
    if let Some(events) = events.as_inline_table()
        && groups.as_array()?.len() == 1
    {
        return entries(events)?
            .cut(text, events.iter().position(|(key, _)| key == handler.event)?);
    }
    // Cut the handler first: it stands below its group, so the group's position stays valid.
    let text = if handlers.is_array_of_tables() { &cut(text, handlers, 0)? } else { text };
    cut(text, groups, handler.group_index)
}

fn cut(text: &str, array: &Item, index: usize) -> Option<String> {
    if let Some(inline) = array.as_array() {
        return elements(inline)?.cut(text, index);
    }
    let lines = lines(text, array.get(index)?.as_table()?)?;
    let (head, tail) = (&text[..lines.start], &text[lines.end..]);
    // One blank line goes with it: the one above, or at the top of the file the one below.
    if head.is_empty() {
        return Some(tail.strip_prefix("\r\n").or(tail.strip_prefix('\n')).unwrap_or(tail).into());
    }
    let shorter = without_line_end(head);
    let after_blank_line = shorter.is_empty() || shorter.ends_with('\n');
    Some([if after_blank_line { shorter } else { head }, tail].concat())
}

/// The whole lines from a table's header to its last value.
fn lines(text: &str, table: &Table) -> Option<Range<usize>> {
    let header = table.span()?;
    let values = table.get_values().into_iter().filter_map(|(_, value)| value.span());
    let end = values.map(|span| span.end).max().unwrap_or(header.end);
    let rest = text.get(end..)?.split_inclusive('\n').next().unwrap_or_default();
    Some(header.start - line_before(text, header.start).len()..end + rest.len())
}

/// `None` for a table with dotted keys, whose entries have no one place.
fn entries(table: &InlineTable) -> Option<List> {
    let spans = table.iter().map(|(key, value)| {
        let dotted = value.as_inline_table().is_some_and(InlineTable::is_dotted);
        if dotted { None } else { Some(table.key(key)?.span()?.start..value.span()?.end) }
    });
    Some(List::new(table.span()?, spans.collect::<Option<Vec<_>>>()?))
}

fn elements(array: &Array) -> Option<List> {
    Some(List::new(array.span()?, array.iter().filter_map(|element| element.span())))
}
