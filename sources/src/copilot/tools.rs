//! Reads what the plan tool and the question tool tell the model. Hooks and transcripts hold the
//! same words.

use std::path::Path;

use plan_to_git_engine::{Event, EventKind, Result, Status, Value};

use crate::events::{self, Answered};
use crate::payload;

pub const PLAN_TOOL: &str = "exit_plan_mode";
pub const QUESTION_TOOL: &str = "ask_user";

/// Goes by how the result begins: a rejection counts as a success, and quotes the user.
pub fn verdict(result: &str) -> Option<Status> {
    if result.starts_with("Plan approved!") {
        Some(Status::Accepted)
    } else if result.starts_with("Plan not approved.") {
        Some(Status::Rejected)
    } else {
        None
    }
}

pub fn feedback(result: &str) -> Option<EventKind> {
    events::remark(result.strip_prefix("Plan not approved. User feedback:")?)
}

/// The plan whose dialog has just closed. Without a plan file, the user saw only the summary.
pub fn judged_plan(arguments: &Value, result: &str, plan_file: &Path) -> Result<Vec<Event>> {
    let Some(status) = verdict(result) else { return Ok(Vec::new()) };
    let text = events::read_plan(plan_file)?;
    let mut events = events::in_mode(feedback(result), true);
    events.extend(events::plan(text.as_deref().or(arguments["summary"].as_str()), status));
    Ok(events)
}

/// The answers to a form, or to the single question of an old release.
pub fn answers(arguments: &Value, result: &str) -> Vec<EventKind> {
    let prefixes = ["User responded: ", "User selected: "];
    let Some(given) = prefixes.iter().find_map(|prefix| result.strip_prefix(prefix)) else {
        return Vec::new();
    };
    let message = arguments["message"].as_str().or(arguments["question"].as_str());
    let message = message.unwrap_or_default();
    let properties = arguments["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let fields: Vec<_> = properties.map(|(key, schema)| Field { message, key, schema }).collect();
    match fields.as_slice() {
        [] => Field { message, key: "", schema: arguments }.answer(message.into(), given),
        [field] => field.answer(field.sole_question(), given),
        _ => match split(given, &fields).or_else(|| lone_choice(given, &fields)) {
            Some(values) => {
                values.iter().flat_map(|(field, it)| field.answer(field.question(), it)).collect()
            }
            None => Vec::from_iter(events::remark(given)),
        },
    }
}

/// Splits `a=x, b=y, z` at the form's keys. Nothing in it is escaped, so where a value looks like
/// a key that is there too, there is no telling which answer is whose: `None`.
fn split<'a>(given: &'a str, fields: &'a [Field]) -> Option<Vec<(&'a Field<'a>, &'a str)>> {
    let mut starts = Vec::new();
    for field in fields {
        let label = format!("{}=", field.key);
        let opens_a_value = |&at: &usize| at == 0 || given[..at].ends_with(", ");
        let mut found = given.match_indices(&label).map(|(at, _)| at).filter(opens_a_value);
        starts.extend(found.next().map(|at| (at, field)));
        if found.next().is_some() {
            return None;
        }
    }
    starts.sort_by_key(|&(at, _)| at);
    let mut values = Vec::new();
    for (index, &(at, field)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(given.len(), |(next, _)| next - ", ".len());
        values.push((field, given.get(at + field.key.len() + "=".len()..end)?));
    }
    starts.first().is_some_and(|&(at, _)| at == 0).then_some(values)
}

/// If the user fills in one field alone, its key is left out. Only a choice shows whose it is.
fn lone_choice<'a>(given: &'a str, fields: &'a [Field]) -> Option<Vec<(&'a Field<'a>, &'a str)>> {
    let offering: Vec<_> = fields.iter().filter(|field| field.offers(given)).collect();
    let [field] = offering[..] else { return None };
    Some(vec![(field, given)])
}

/// One field of a form.
struct Field<'a> {
    /// The text above the form.
    message: &'a str,
    key: &'a str,
    schema: &'a Value,
}

impl Field<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        self.schema[name].as_str().filter(|text| !text.trim().is_empty())
    }

    fn offers(&self, value: &str) -> bool {
        let listed = self.schema["enum"].as_array().is_some_and(|all| all.contains(&value.into()));
        listed || titled_choice(self.schema, value).is_some()
    }

    /// The question of a form that has no other field.
    fn sole_question(&self) -> String {
        match self.text("description") {
            Some(description) if !self.message.contains('?') => description.to_owned(),
            _ => self.message.to_owned(),
        }
    }

    /// The question of one field among several. A bare title needs the form's text.
    fn question(&self) -> String {
        let title = self.text("title").unwrap_or(self.key);
        match self.text("description") {
            _ if title.contains('?') => title.to_owned(),
            Some(description) if description.contains('?') => description.to_owned(),
            Some(description) => format!("{title}: {description}"),
            None => format!("{} ({title})", self.message),
        }
    }

    /// The form's other texts come first, since any of them may be the one that asks for a secret.
    fn answer(&self, question: String, value: &str) -> Vec<EventKind> {
        let texts = [Some(self.message), self.text("title"), self.text("description")];
        let others = texts.into_iter().flatten().filter(|text| *text != question);
        let mut kinds: Vec<_> =
            others.map(|text| EventKind::Question { text: text.into(), options: vec![] }).collect();
        let answered = Answered {
            question,
            options: self.options(),
            choice: self.as_shown(value),
            note: String::new(),
            secret: self.schema["format"] == "password",
        };
        if answered.is_blank() {
            return Vec::new();
        }
        kinds.extend(answered.into_events());
        kinds
    }

    /// The labels that the user could choose from.
    fn options(&self) -> Vec<String> {
        if self.text("type") == Some("boolean") {
            return vec!["Yes".to_owned(), "No".to_owned()];
        }
        let schema = self.schema.get("items").unwrap_or(self.schema);
        let titles = titled_choices(schema).filter_map(|choice| choice["title"].as_str());
        let listed = ["enum", "choices"].map(|key| payload::labels(&schema[key]));
        titles.map(str::to_owned).chain(listed.concat()).collect()
    }

    /// The model is given a choice's `const`, where the user saw its `title`.
    fn as_shown(&self, value: &str) -> String {
        match (self.text("type"), value) {
            (Some("boolean"), "true") => "Yes".to_owned(),
            (Some("boolean"), "false") => "No".to_owned(),
            (Some("array"), _) => {
                let choices = value.split(", ").map(|choice| title(&self.schema["items"], choice));
                choices.collect::<Vec<_>>().join(", ")
            }
            _ => title(self.schema, value).to_owned(),
        }
    }
}

fn title<'a>(schema: &'a Value, value: &'a str) -> &'a str {
    titled_choice(schema, value).and_then(|choice| choice["title"].as_str()).unwrap_or(value)
}

fn titled_choice<'a>(schema: &'a Value, value: &str) -> Option<&'a Value> {
    titled_choices(schema).find(|choice| choice["const"] == value)
}

fn titled_choices(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["oneOf"].as_array().or(schema["anyOf"].as_array()).into_iter().flatten()
}
