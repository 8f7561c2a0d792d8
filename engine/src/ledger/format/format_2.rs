//! Reads format 2, which release 0.2 wrote, by rewriting its JSON into today's.
//!
//! Format 2 knew a plan's work by its paths. Those become one turn, whose lines routing then reads
//! from git. A plan about whose work 0.2 was in doubt is held.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::Trunks;
use crate::ledger::{Ledger, Plan, SessionSteps};

pub fn read(json: &str, now: Timestamp) -> Option<Ledger> {
    let mut file: Value = serde_json::from_str(json).ok()?;
    let ledger = file.get_mut("ledger")?;
    for plan in ledger.get_mut("plans")?.as_array_mut()? {
        upgrade_plan(plan, now)?;
    }
    mark_trunks(ledger);
    // Stored texts are read as raw JSON, which takes a text to read from.
    serde_json::from_str(&ledger.to_string()).ok()
}

pub fn read_archived(line: &str) -> Option<Plan> {
    let mut plan: Value = serde_json::from_str(line).ok()?;
    let active_at = time(plan.get("active_at")?)?;
    upgrade_plan(&mut plan, active_at)?;
    mark_trunks(&mut plan);
    serde_json::from_str(&plan.to_string()).ok()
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
    mark_trunks(&mut steps);
    serde_json::from_value(steps).ok()
}

fn upgrade_plan(plan: &mut Value, now: Timestamp) -> Option<()> {
    let plan = plan.as_object_mut()?;
    let work = plan.remove("work").unwrap_or_default();
    let mut binding = plan.remove("binding").unwrap_or_default();
    let items = plan.get_mut("items")?.as_array_mut()?;
    items.iter_mut().try_for_each(upgrade_item)?;

    let mut turns: Vec<_> = list(&work["turns"]).filter_map(upgrade_turn).collect();
    let has_paths = work["changes"]["files"].is_object();
    let is_sure = work["changes"]["files"]["are_unexpected"] == false
        && work["are_changes_missing"] == false
        && (work["last_commit"].is_string() || list(&work["avoided"]).next().is_none());
    let is_lost = binding == "merged" || binding["unclear"].is_array();
    let version = items.iter().rfind(|item| item["part"]["version"].is_object());
    let needs_work = version.is_some_and(|it| it["part"]["version"]["timing"] == "with_work");
    if is_lost || (has_paths && !is_sure && needs_work) {
        items.iter_mut().try_for_each(hold_unless_posted)?;
    } else if let Some(version) = version.filter(|_| is_sure) {
        turns.insert(0, turn_of_paths(&work, &binding, version, now)?);
    }

    if let Some(route) = binding.get_mut("bound").and_then(Value::as_object_mut) {
        // Routing finds all of this again, but for the user's word.
        let clue = if route.get("clue")? == "user" { "user" } else { "origin" };
        binding = json!({"bound": {"clue": clue, "branches": [], "progress": "no_commit"}});
    }
    if !is_lost && !binding.is_null() {
        plan.insert("binding".into(), binding);
    }
    let visits: Vec<_> = list(&work["visits"]).collect();
    let is_origin_deleted = work["is_origin_deleted"] == true;
    let work = json!({"turns": turns, "visits": visits, "is_origin_deleted": is_origin_deleted});
    plan.insert("work".into(), work);
    Some(())
}

fn upgrade_item(item: &mut Value) -> Option<()> {
    let item = item.as_object_mut()?;
    if let Some(Value::Array(removed)) = item.remove("removed_lines") {
        let edit = if removed.is_empty() { "added" } else { "removed" };
        item.insert("edit".into(), edit.into());
    }
    // An answer that is out already stays whole if its comment is ever posted anew.
    let is_posted = item.get("publications").is_some_and(has_posted);
    if let Some(decision) = item.get_mut("part")?.get_mut("decision").and_then(Value::as_object_mut)
    {
        decision.insert("is_whole".into(), is_posted.into());
    }
    let holds = item.get_mut("holds").and_then(Value::as_array_mut).into_iter().flatten();
    for hold in holds.filter(|hold| *hold == "undoes_edit") {
        *hold = "follows_edit".into();
    }
    Some(())
}

fn hold_unless_posted(item: &mut Value) -> Option<()> {
    if !has_posted(&item["publications"]) {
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

/// One turn that reports the paths, and lasts until the last commit that 0.2 saw of them.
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
        "start": start, "end": {"ended": end}, "edits": edits,
    }))
}

/// Format 2 knew a trunk by its name alone.
fn mark_trunks(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(mark_trunks),
        Value::Object(location) if location.contains_key("since") => {
            let branch = location.get("branch").and_then(Value::as_str);
            let is_trunk = branch.is_some_and(|branch| Trunks::default().contains(branch));
            location.insert("is_trunk".into(), is_trunk.into());
        }
        Value::Object(fields) => fields.values_mut().for_each(mark_trunks),
        _ => {}
    }
}

fn has_posted(publications: &Value) -> bool {
    list(publications).any(|publication| publication["state"] == "posted")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
