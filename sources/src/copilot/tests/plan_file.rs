//! Which text a plan has, when its file keeps changing.

use serde_json::json;

use super::home::{APPROVED, Home, REJECTED, stop_hook, success};
use crate::copilot::*;

fn plans(events: Vec<String>) -> Vec<String> {
    let status = |event: &String| event.split(' ').nth(1).is_some_and(|it| it.ends_with("ed"));
    let plans = events.into_iter().filter(|event| status(event) && !event.ends_with("Presented"));
    plans.map(|plan| plan.replace("(plan) ", "")).collect()
}

impl Home {
    fn shown(&mut self, text: &str) -> &mut Self {
        self.record("human_response.recorded", json!({"response": {"planContent": text}}))
    }

    fn patch(&mut self, header: &str, lines: &str) -> &mut Self {
        let patch =
            format!("*** {header}: {}\n{lines}\n*** End Patch", self.path(PLAN_FILE).display());
        self.call("apply_patch", patch.into(), success(""))
    }

    /// The agent proposes two steps, and the user deletes one before approving.
    fn approved_after_an_edit() -> Self {
        let mut home = Self::new();
        let proposed = "1. Count\n2. Tell Northwind\n";
        home.prompt("Plan it.", "plan").create(proposed).shown(proposed).present(success(APPROVED));
        home.save_plan("1. Count\n");
        home
    }
}

#[test]
fn an_import_undoes_the_agents_later_changes_and_keeps_the_users_edit() {
    let ways: [fn(&mut Home) -> &mut Home; 4] = [
        |home| home,
        |home| home.edit_plan("1. C", "1. [x] C").save_plan("1. [x] Count\n"),
        |home| {
            home.patch("Update File", "@@\n 1. Count\n+Done\n@@\n-1. Count\n+1. [x]")
                .save_plan("1. [x]\nDone\n")
        },
        |home| home.edit_plan("Count", "Sum").shown("1. Sum\n").save_plan("Another"),
    ];
    for (index, way) in ways.iter().enumerate() {
        let mut home = Home::approved_after_an_edit();
        assert_eq!(plans(way(&mut home).history()), ["Accepted 1. Count\n"], "{index}");
    }
}

#[test]
fn a_plan_whose_file_has_changed_off_the_record_is_left_out_and_reported() {
    let ways: [fn(&mut Home) -> &mut Home; 4] = [
        |home| {
            let call = json!({"toolName": "edit", "arguments": {"path": home.path(PLAN_FILE)}});
            home.record_with("tool.execution_start", json!({"agentId": "sub", "data": call}))
        },
        |home| {
            home.call(
                "bash",
                json!({"command": format!("vi {:?}", home.path(PLAN_FILE))}),
                success(""),
            )
        },
        |home| home.record("session.info", json!({"infoType": "rewind"})),
        |home| home.edit_plan("Count", ""),
    ];
    for (index, way) in ways.iter().enumerate() {
        let mut home = Home::approved_after_an_edit();
        assert_eq!(plans(way(&mut home).save_plan("A draft").history()), [""; 0], "{index}");
        let [problem] = &home.import().problems.into_inner().unwrap()[..] else { panic!() };
        assert!(problem.message.contains("a plan is left out"), "{problem:?}");
    }
}

#[test]
fn an_import_replays_the_file_where_no_dialog_kept_a_copy() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").patch("Add File", "+A window").present(success(REJECTED));
    home.call("create", json!({"path": home.path(PLAN_FILE), "file_text": "Refused"}), json!({}));
    home.edit_plan("window", "bucket").present(success(APPROVED)).edit_plan("A ", "");
    let expected = ["Rejected A window\n", "Accepted A bucket\n"];
    assert_eq!(plans(home.history()), expected);
    assert_eq!(plans(home.save_plan("bucket").history()), expected);
}

#[test]
fn a_plan_file_that_was_never_presented_is_a_draft() {
    let mut home = Home::new();
    assert_eq!(
        plans(home.prompt("Plan it.", "plan").create("A").hook(stop_hook())),
        ["Proposed A"]
    );
    home.stop().prompt("Again", "plan").patch("Update File", "-A\n+B").save_plan("B");
    assert_eq!(plans(home.hook(stop_hook())), ["Proposed B"]);

    // Ticking off steps during the work, and a file of the project's.
    assert_eq!(
        plans(home.stop().prompt("Go", "interactive").create("C").hook(stop_hook())),
        [""; 0]
    );
    let other = json!({"path": "/shop/docs/plan.md", "file_text": "D"});
    home.stop().prompt("Plan it.", "plan").call("create", other, success(""));
    assert_eq!(plans(home.hook(stop_hook())), [""; 0]);
}
