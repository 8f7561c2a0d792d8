//! Pairs Codex's questions with their answers. Every way there spells a pair alike, because the
//! same answer is met twice: in its hook, and in the transcript.

use std::collections::HashMap;

use plan_to_git_engine::{EventKind, Value, json};
use serde::Deserialize;

/// The name of the tool that waits for its answers, and the start of the one that does not.
pub const TOOL: &str = "request_user_input";
const NOTE: &str = "user_note:";

/// The questions of the calls seen so far, by call id.
pub type Calls = HashMap<String, Vec<Question>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Question {
    id: String,
    #[serde(alias = "title")]
    question: String,
    #[serde(rename = "isSecret", alias = "is_secret")]
    secret: Option<bool>,
}

impl Question {
    fn answered(&self, answer: &str) -> EventKind {
        pair(&self.question, answer, self.secret.unwrap_or_default())
    }
}

pub fn is_blocking_tool(name: &str) -> bool {
    name.ends_with(TOOL)
}

/// The questions in a call's arguments.
pub fn asked(arguments: &Value) -> Vec<Question> {
    Vec::deserialize(&unquoted(arguments)["questions"]).unwrap_or_default()
}

/// The answers in a call's output, in the order of the questions. A refused call has none.
pub fn from_output(questions: &[Question], output: &Value) -> Vec<EventKind> {
    let output = unquoted(output);
    let answer = |question: &Question| {
        let parts = Vec::<&str>::deserialize(&output["answers"][&question.id]["answers"]).ok()?;
        (!parts.is_empty()).then(|| question.answered(&parts.join("\n")))
    };
    questions.iter().filter_map(answer).collect()
}

/// The answers of a `verified_answer` record, which is all that a call from a script leaves.
pub fn from_verified(record: &Value, secret: bool) -> Vec<EventKind> {
    let answer = |entry: &Value| {
        let question = entry["question"].as_str()?;
        let answer = entry["answer"].as_str()?;
        // Codex appends a line `label: description` for each option chosen.
        let labels = split_note(answer).0.lines().take(16);
        let appended = labels.filter_map(|label| question.rfind(&format!("\n{label}:"))).min();
        Some(pair(&question[..appended.unwrap_or(question.len())], answer, secret))
    };
    record["questions"].as_array().into_iter().flatten().filter_map(answer).collect()
}

/// The answers in the list that a client sends for the tool that does not wait.
pub fn from_envelope(list: &str, calls: &Calls) -> Vec<EventKind> {
    let answer = |entry: &Value| {
        let answer = entry["answer"].as_str()?;
        let asked = <(String, String, usize)>::deserialize(unquoted(&entry["questionItemId"]));
        let asked = asked.ok().and_then(|(_tool, call, index)| calls.get(&call)?.get(index));
        let question = entry["question"].as_str().or(asked.map(|asked| &*asked.question))?;
        Some(pair(question, answer, asked.is_some_and(|asked| asked.secret == Some(true))))
    };
    let entries: Vec<Value> = json::parse(list.as_bytes()).unwrap_or_default();
    entries.iter().filter_map(answer).collect()
}

/// Codex wraps some JSON in a string.
fn unquoted(value: &Value) -> Value {
    match value {
        Value::String(text) => json::parse(text.as_bytes()).unwrap_or_default(),
        _ => value.clone(),
    }
}

/// The options chosen, a line each, and what the user typed beside them.
fn split_note(answer: &str) -> (&str, &str) {
    let note_alone = answer.strip_prefix(NOTE).map(|note| ("", note));
    note_alone.or_else(|| answer.split_once(&format!("\n{NOTE}"))).unwrap_or((answer, ""))
}

fn pair(question: &str, answer: &str, secret: bool) -> EventKind {
    let (choice, note) = split_note(answer);
    let answer = match (choice.trim(), note.trim()) {
        (only, "") | ("", only) => only.to_owned(),
        (choice, note) => format!("{choice} — {note}"),
    };
    EventKind::Answer { question: question.trim().to_owned(), answer, secret }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(question: &str, answer: &str, secret: bool) -> EventKind {
        EventKind::Answer { question: question.into(), answer: answer.into(), secret }
    }

    #[test]
    fn a_call_and_its_verified_record_spell_an_answer_alike() {
        let question = "Where?\nRedis: it runs already.";
        for (parts, appended, spelled) in [
            (&["Redis"][..], "\nRedis: Shared.", "Redis"),
            (&["Redis", "user_note: a\nb"], "\nRedis: Shared.", "Redis — a\nb"),
            (&["Redis", "Disk"], "\nRedis: Shared.\nDisk: Slow.", "Redis\nDisk"),
            (&["user_note: in a file"], "", "in a file"),
        ] {
            let arguments = json!({"questions": [{"id": "q", "question": question}]});
            let output = json!({"answers": {"q": {"answers": parts}}}).to_string();
            let entry =
                json!({"question": format!("{question}{appended}"), "answer": parts.join("\n")});
            let expected = [answer(question, spelled, false)];
            assert_eq!(from_output(&asked(&arguments), &output.into()), expected);
            assert_eq!(from_verified(&json!({"questions": [entry]}), false), expected);
        }
    }

    #[test]
    fn answers_keep_the_order_and_the_secrecy_of_their_questions() {
        let questions = asked(&json!({"questions": [
            {"id": "z", "question": "Z?", "isSecret": true},
            {"id": "skipped", "question": "S?"},
            {"id": "a", "question": "A?"},
        ]}));
        let given =
            json!({"a": {"answers": ["1"]}, "skipped": {"answers": []}, "z": {"answers": ["2"]}});
        let expected = [answer("Z?", "2", true), answer("A?", "1", false)];
        assert_eq!(from_output(&questions, &json!({"answers": given})), expected);
        assert_eq!(from_output(&questions, &"the call was refused".into()), []);
    }

    #[test]
    fn an_envelope_without_its_question_takes_it_from_the_call() {
        let questions = asked(&json!({"questions": [{"title": "A?"}, {"title": "B?"}]}));
        let list = json!([
            {"answer": "1", "question": "A?"},
            {"answer": "2", "questionItemId": r#"["tool","call",1]"#},
            {"answer": "3", "questionItemId": r#"["tool","unknown",0]"#},
        ]);
        let answers = from_envelope(&list.to_string(), &Calls::from([("call".into(), questions)]));
        assert_eq!(answers, [answer("A?", "1", false), answer("B?", "2", false)]);
    }
}
