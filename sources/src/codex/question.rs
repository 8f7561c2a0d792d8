//! Pairs Codex's questions with their answers. An answer is read twice, in its hook and in the
//! transcript, so every function here must give the same text for it.

use std::path::Path;

use plan_to_git_engine::{EventKind, Value, json};
use serde::Deserialize;

use super::record::{Kind, Record};
use crate::events::Answered;
use crate::payload::{self, unquoted};
use crate::transcript;

/// The name of the tool that waits for its answers, and the start of the one that does not.
pub const TOOL: &str = "request_user_input";
const NOTE: &str = "user_note:";
/// The option that the terminal adds, under which the user types an answer of their own.
const OWN_ANSWER: &str = "None of the above";
/// How many lines an answer may come after its question.
const LOOK_BACK: usize = 10_000;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Question {
    id: String,
    #[serde(alias = "title")]
    question: String,
    options: Value,
    #[serde(rename = "isSecret", alias = "is_secret")]
    secret: Option<bool>,
}

impl Question {
    fn answered(&self, answer: &str) -> Vec<EventKind> {
        let (choice, note) = split_note(answer);
        let is_own = choice == OWN_ANSWER && !note.trim().is_empty();
        let answered = Answered {
            question: self.question.trim().to_owned(),
            options: payload::labels(&self.options),
            choice: if is_own { String::new() } else { choice.to_owned() },
            note: note.to_owned(),
            secret: self.secret.unwrap_or_default(),
        };
        answered.into_events()
    }
}

pub fn is_blocking_tool(name: &str) -> bool {
    name.ends_with(TOOL)
}

/// The questions in a call's arguments.
pub fn asked(arguments: &Value) -> Vec<Question> {
    Vec::deserialize(&unquoted(arguments)["questions"]).unwrap_or_default()
}

/// The questions of the call with this id, from near the end of a transcript.
pub fn find(transcript: &Path, call: &str) -> Vec<Question> {
    let found = transcript::latest_first(transcript, |line| {
        let record = Record::new(line);
        let is_it =
            record.kind == Kind::Call && record.payload.get("call_id").word() == call.as_bytes();
        is_it.then(|| asked(&record.payload.get("arguments").value()))
    });
    found.take(LOOK_BACK).flatten().next().unwrap_or_default()
}

/// The labels of the options in a script that asks, whether or not it quotes its keys.
pub fn labels_in(script: &str) -> Vec<String> {
    let label = |rest: &str| {
        let value =
            rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start();
        let quote = value.chars().next().filter(|first| "\"'`".contains(*first))?;
        value.split(quote).nth(1).map(str::to_owned)
    };
    script.split("label").skip(1).filter_map(label).collect()
}

/// The answers in a call's output, in the order of the questions. A refused call has none.
pub fn from_output(questions: &[Question], output: &Value) -> Vec<EventKind> {
    let output = unquoted(output);
    let answer = |question: &Question| {
        question.answered(&payload::labels(&output["answers"][&question.id]["answers"]).join("\n"))
    };
    questions.iter().flat_map(answer).collect()
}

/// The answers of a `verified_answer` record, which is all that a call from a script leaves.
/// `labels` are those of all the script's questions.
pub fn from_verified(record: &Value, labels: &[String], secret: bool) -> Vec<EventKind> {
    let answer = |entry: &Value| {
        let text = entry["question"].as_str()?;
        let answer = entry["answer"].as_str()?;
        // Codex appends a line `label: description` for each option chosen.
        let chosen = split_note(answer).0.lines().take(16);
        let appended = chosen.filter_map(|label| text.rfind(&format!("\n{label}:"))).min();
        let question = Question {
            question: text[..appended.unwrap_or(text.len())].to_owned(),
            options: labels.into(),
            secret: Some(secret),
            ..Question::default()
        };
        Some(question.answered(answer))
    };
    payload::items(&record["questions"]).filter_map(answer).flatten().collect()
}

/// The answers in the list that a client sends for the tool that does not wait.
pub fn from_envelope(list: &str, questions_of: impl Fn(&str) -> Vec<Question>) -> Vec<EventKind> {
    let answer = |entry: &Value| {
        let place = <(String, String, usize)>::deserialize(unquoted(&entry["questionItemId"])).ok();
        let asked =
            place.and_then(|(_tool, call, index)| questions_of(&call).into_iter().nth(index));
        let mut asked = asked.unwrap_or_default();
        if let Some(text) = entry["question"].as_str() {
            text.clone_into(&mut asked.question);
        }
        Some(asked.answered(entry["answer"].as_str()?))
    };
    let entries: Vec<Value> = json::parse(list.as_bytes()).unwrap_or_default();
    entries.iter().filter_map(answer).flatten().collect()
}

/// The options chosen, a line each, and what the user typed beside them.
fn split_note(answer: &str) -> (&str, &str) {
    let note_alone = answer.strip_prefix(NOTE).map(|note| ("", note));
    note_alone.or_else(|| answer.split_once(&format!("\n{NOTE}"))).unwrap_or((answer, ""))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::brief::brief;
    use crate::events;

    fn told(kinds: Vec<EventKind>) -> Vec<String> {
        brief(&events::in_mode(kinds, false))
    }

    #[test]
    fn a_call_and_its_verified_record_spell_an_answer_alike() {
        let question = "Where?\nRedis: it runs already.";
        let options = json!([{"label": "Redis"}, {"label": "Disk"}]);
        let arguments =
            json!({"questions": [{"id": "q", "question": question, "options": options}]});
        for (parts, appended, spelled) in [
            (&["Redis"][..], "\nRedis: Shared.", "Redis"),
            (&["Redis", "user_note: a\nb"], "\nRedis: Shared.", "Redis — a\nb"),
            (&["Redis", "Disk"], "\nRedis: Shared.\nDisk: Slow.", "Redis\nDisk"),
            (&["user_note: in a file"], "", "in a file"),
            (&[OWN_ANSWER, "user_note: in a file"], "", "in a file"),
            (&[OWN_ANSWER], "", OWN_ANSWER),
        ] {
            let output = json!({"answers": {"q": {"answers": parts}}}).to_string();
            let entry =
                json!({"question": format!("{question}{appended}"), "answer": parts.join("\n")});
            let expected =
                [format!(r#"{question} ["Redis", "Disk"]"#), format!("{question} = {spelled}")];
            assert_eq!(told(from_output(&asked(&arguments), &output.into())), expected);
            let labels = labels_in(&format!("ask({arguments})"));
            assert_eq!(
                told(from_verified(&json!({"questions": [entry]}), &labels, false)),
                expected
            );
        }
    }

    #[test]
    fn a_scripts_labels_are_found_however_it_quotes() {
        let script =
            "// One label each.\nask([{label: 'Redis'}, {'label' : `It's a file`}, {label}])";
        assert_eq!(labels_in(script), ["Redis", "It's a file"]);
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
        let expected = ["Z? []", "(secret) Z? = 2", "A? []", "A? = 1"];
        assert_eq!(told(from_output(&questions, &json!({"answers": given}))), expected);
        assert_eq!(from_output(&questions, &"the call was refused".into()), []);
    }

    #[test]
    fn an_envelope_takes_its_options_and_a_missing_question_from_the_call() {
        let arguments = json!({"questions": [{"title": "A?"}, {"title": "B?", "options": ["2"]}]});
        let call =
            json!({"type": "function_call", "call_id": "call", "arguments": arguments.to_string()});
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, json!({"type": "response_item", "payload": call}).to_string())
            .unwrap();
        let list = json!([
            {"answer": "1", "question": "A?"},
            {"answer": "2", "questionItemId": r#"["tool","call",1]"#},
        ]);
        let answers = from_envelope(&list.to_string(), |call| find(file.path(), call));
        assert_eq!(told(answers), ["A? []", "A? = 1", r#"B? ["2"]"#, "B? = 2"]);
    }
}
