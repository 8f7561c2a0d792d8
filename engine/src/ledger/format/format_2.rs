//! Reads format 2, which release 0.2 wrote, by rewriting its JSON into today's.
//!
//! Format 2 knew a plan's work by its paths. Those become one turn, whose lines routing then reads
//! from git. A plan about whose work 0.2 was in doubt is held.

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::ledger::{Ledger, Plan, SessionSteps};

pub fn read(json: &str, now: Timestamp) -> Option<Ledger> {
    let mut file: Value = serde_json::from_str(json).ok()?;
    let ledger = file.get_mut("ledger")?;
    for plan in ledger.get_mut("plans")?.as_array_mut()? {
        upgrade_plan(plan, now)?;
    }
    from_json(ledger).map(super::complete)
}

pub fn read_archived(line: &str) -> Option<Plan> {
    let mut plan: Value = serde_json::from_str(line).ok()?;
    let active_at = time(plan.get("active_at")?)?;
    upgrade_plan(&mut plan, active_at)?;
    let mut plan = from_json(&plan)?;
    super::complete_plan(&mut plan);
    Some(plan)
}

pub fn read_inbox(bytes: &[u8]) -> Option<SessionSteps> {
    let mut steps: Value = serde_json::from_slice(bytes).ok()?;
    for step in steps.get_mut("steps")?.as_array_mut()? {
        let kind = step.get_mut("kind")?;
        if kind == "turn_end" {
            *kind = json!({"turn_end": {"used_tools": true}});
        } else if let Some(prompt) = kind.get_mut("prompt").and_then(Value::as_object_mut) {
            let is_refusal = prompt.get("stance")? != "allows";
            prompt.insert("is_refusal".into(), is_refusal.into());
        } else if let Some(proposal) = kind.get_mut("plan").and_then(Value::as_object_mut) {
            let signal = proposal.remove("sign")?;
            proposal.insert("signal".into(), signal);
            let happened_at = proposal.remove("happened_at")?;
            step.as_object_mut()?.insert("happened_at".into(), happened_at);
        }
    }
    serde_json::from_value(steps).ok()
}

/// A stored text keeps its raw JSON, which only a string can give and a `Value` cannot.
fn from_json<T: DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_str(&value.to_string()).ok()
}

fn upgrade_plan(plan: &mut Value, now: Timestamp) -> Option<()> {
    let plan = plan.as_object_mut()?;
    let work = plan.remove("work").unwrap_or_default();
    let binding = plan.remove("binding").unwrap_or_default();
    let items = plan.get_mut("items")?.as_array_mut()?;
    items.iter_mut().try_for_each(upgrade_item)?;

    let mut turns: Vec<_> = list(&work["turns"]).filter_map(upgrade_turn).collect();
    let has_paths = work["changes"]["files"].is_object();
    let waiting = items.iter().rfind(|item| stands(item)).filter(|it| !is_posted(it));
    if binding == "merged" || binding["unclear"].is_array() {
        hold_unposted(items)?;
    } else if has_paths && let Some(version) = waiting {
        if are_paths_sure(&work) {
            turns.insert(0, turn_of_paths(&work, &binding, version, now)?);
        } else if version["part"]["version"]["timing"] == "with_work" {
            hold_unposted(items)?;
        }
    }

    let visits: Vec<_> = list(&work["visits"]).collect();
    let is_origin_deleted = work["is_origin_deleted"] == true;
    let work = json!({"turns": turns, "visits": visits, "is_origin_deleted": is_origin_deleted});
    plan.insert("work".into(), work);
    plan.insert("binding".into(), upgrade_binding(binding));
    Some(())
}

/// Whether 0.2 saw the work where it expected it, and no other work beside it.
fn are_paths_sure(work: &Value) -> bool {
    work["changes"]["files"]["are_unexpected"] == false
        && work["are_changes_missing"] == false
        && list(&work["avoided"]).chain(list(&work["other_commits"])).next().is_none()
}

/// Routing finds each route again, except one that the user chose.
fn upgrade_binding(binding: Value) -> Value {
    if binding == "branch_deleted" || binding == "branch_reset" {
        return binding;
    }
    let clue = if binding["bound"]["clue"] == "user" { "user" } else { "origin" };
    json!({"bound": {"clue": clue, "branches": [], "progress": "no_commit"}})
}

fn upgrade_item(item: &mut Value) -> Option<()> {
    let item = item.as_object_mut()?;
    if let Some(Value::Array(removed)) = item.remove("removed_lines") {
        let edit = if removed.is_empty() { "added" } else { "removed" };
        item.insert("edit".into(), edit.into());
    }
    let holds = item.get_mut("holds").and_then(Value::as_array_mut).into_iter().flatten();
    for hold in holds.filter(|hold| *hold == "undoes_edit") {
        *hold = "follows_edit".into();
    }
    Some(())
}

fn hold_unposted(items: &mut [Value]) -> Option<()> {
    for item in items.iter_mut().filter(|item| !is_posted(item)) {
        let holds = item.as_object_mut()?.entry("holds").or_insert_with(|| json!([]));
        holds.as_array_mut()?.push("work_unknown".into());
    }
    Some(())
}

/// `None` for a turn that 0.2 took for other work.
fn upgrade_turn(turn: &Value) -> Option<Value> {
    let role = match turn["purpose"].as_str()? {
        "accepting" => "accepting",
        "resuming" => "first",
        "going_on" | "unrelated" => "later",
        _ => return None,
    };
    let mut turn = turn.clone();
    turn.as_object_mut()?.insert("role".into(), role.into());
    Some(turn)
}

/// One turn that reports the paths. It is cut off after the last commit that 0.2 saw of them.
fn turn_of_paths(work: &Value, binding: &Value, version: &Value, now: Timestamp) -> Option<Value> {
    let files = &work["changes"]["files"];
    let start = &files["began"];
    let edit = |path| json!({"work_tree": start["work_tree"], "path": path});
    let edits: Vec<_> = list(&files["paths"]).map(edit).collect();
    let after_last_commit =
        time(&work["last_commit"]).and_then(|at| at.checked_add(SignedDuration::from_secs(1)).ok());
    let mut end = start.as_object()?.clone();
    end.insert("since".into(), json!(after_last_commit.unwrap_or(now)));
    end.insert("commit".into(), Value::Null);
    end.extend(list(&binding["bound"]["branches"]).take(1).map(|it| ("branch".into(), it.clone())));
    Some(json!({
        "session": version["session"], "version": version["id"], "role": "upgraded",
        "start": start, "end": {"interrupted": end}, "edits": edits,
    }))
}

/// Whether an item is a version that the user has not turned down.
fn stands(item: &Value) -> bool {
    let verdict = item["part"]["version"]["verdict"].as_str();
    verdict.is_some_and(|verdict| !matches!(verdict, "rejected" | "withdrawn"))
}

fn is_posted(item: &Value) -> bool {
    list(&item["publications"]).any(|publication| publication["state"] == "posted")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
