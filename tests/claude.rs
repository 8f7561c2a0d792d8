//! Claude Code, by its hooks and by `import-claude`.

use serde_json::{Value, json};

use crate::common::{Sandbox, tagged};

const FIRST: &str = "# Limit uploads\n\nCount them in a fixed window.";
const SECOND: &str = "# Limit uploads\n\nCount them in a token bucket.";
const FEEDBACK: &str = "Windows are for amateurs";

/// One conversation, whose records are written as they are added.
struct Session<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    branch: &'a str,
    lines: String,
}

impl<'a> Session<'a> {
    fn new(sandbox: &'a Sandbox, id: &'a str) -> Self {
        Self { sandbox, id, branch: "feature", lines: String::new() }
    }

    fn path(&self) -> std::path::PathBuf {
        self.sandbox.home.join(format!(".claude/projects/shop/{}.jsonl", self.id))
    }

    /// Older than the repository's reflog, so that the recorded branch decides.
    fn record(&mut self, role: &str, content: Value, mut record: Value) -> &mut Self {
        let number = self.lines.lines().count();
        record["type"] = role.into();
        record["message"] = json!({"content": content});
        record["timestamp"] = format!("2020-01-01T00:00:{number:02}Z").into();
        record["uuid"] = format!("{number}-{content}").into();
        record["cwd"] = json!(self.sandbox.dir);
        record["sessionId"] = self.id.into();
        record["gitBranch"] = self.branch.into();
        self.lines += &format!("{record}\n");
        self.sandbox.write(self.path(), &self.lines);
        self
    }

    fn prompt(&mut self, text: &str) -> &mut Self {
        self.record("user", text.into(), json!({"permissionMode": "plan"}))
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.record("assistant", json!([{"type": "text", "text": text}]), json!({}))
    }

    /// A tool's call and its result, which is a string if the user refused it.
    fn tool(&mut self, name: &str, input: Value, result: Value) -> &mut Self {
        let call = json!({"type": "tool_use", "id": "call", "name": name, "input": input});
        let block =
            json!({"type": "tool_result", "tool_use_id": "call", "is_error": result.is_string()});
        self.record("assistant", json!([call]), json!({}));
        self.record("user", json!([block]), json!({"toolUseResult": result}))
    }

    fn approve(&mut self, plan: &str) -> &mut Self {
        self.tool("ExitPlanMode", json!({"plan": plan}), json!({"plan": plan}))
    }

    fn reject(&mut self, plan: &str) -> &mut Self {
        self.tool("ExitPlanMode", json!({"plan": plan}), FEEDBACK.into())
    }

    /// Escape on the plan's dialog. "Clear context" is recorded in the same way.
    fn dismiss(&mut self, plan: &str) -> &mut Self {
        self.tool("ExitPlanMode", json!({"plan": plan}), "User rejected tool use".into())
    }

    #[track_caller]
    fn hook(&self, event: &str, mut payload: Value) -> &Self {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.into();
        payload["transcript_path"] = json!(self.path());
        payload["permission_mode"] = "plan".into();
        self.sandbox.hook("claude", &payload);
        self
    }

    #[track_caller]
    fn stop(&self) {
        self.hook("Stop", json!({}));
    }

    #[track_caller]
    fn presenting(&self, plan: &str) -> &Self {
        self.hook("PreToolUse", json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": plan}}))
    }

    #[track_caller]
    fn after(&self, tool: &str, response: Value) -> &Self {
        self.hook("PostToolUse", json!({"tool_name": tool, "tool_response": response}))
    }
}

fn answer() -> Value {
    let asked =
        json!({"question": "Which store?", "options": [{"label": "Redis"}, {"label": "Memory"}]});
    json!({"questions": [asked], "answers": {"Which store?": "Redis"}})
}

#[test]
fn only_the_approved_plan_goes_out_with_the_answer_that_led_to_it() {
    let sandbox = Sandbox::offline();
    let mut session = Session::new(&sandbox, "a");
    session.prompt("Plan it.").tool("AskUserQuestion", json!({}), answer());
    session.after("AskUserQuestion", answer()).presenting(FIRST);
    assert_eq!(sandbox.states(), ["waiting", "pending"]);

    session.reject(FIRST).presenting(SECOND);
    session.approve(SECOND).after("ExitPlanMode", json!({"plan": SECOND})).stop();
    assert_eq!(sandbox.states(), ["queued", "rejected", "queued"]);
    let posted = sandbox.run("sync").ok();
    assert!(
        ["Claude Code", "Redis", "token bucket"].iter().all(|it| posted.contains(it)),
        "{posted}"
    );
    assert!(!posted.contains("fixed window"), "{posted}");

    sandbox.run("import-claude --decisions").ok();
    assert_eq!(sandbox.states(), ["posted", "rejected", "posted"]);
    assert!(!sandbox.state().contains(FEEDBACK));
}

#[test]
fn the_users_edit_is_what_counts() {
    let sandbox = Sandbox::offline();
    Session::new(&sandbox, "a").presenting(FIRST).after("ExitPlanMode", json!({"plan": SECOND}));
    let posted = sandbox.run("sync").ok();
    assert!(posted.contains("token bucket") && !posted.contains("fixed window"), "{posted}");
}

#[test]
fn clearing_the_context_approves_though_it_is_recorded_like_escape() {
    for by_hook in [true, false] {
        let sandbox = Sandbox::offline();
        let (mut old, mut new) = (Session::new(&sandbox, "old"), Session::new(&sandbox, "new"));
        old.prompt("Plan it.").tool("AskUserQuestion", json!({}), answer()).dismiss(FIRST);
        new.record("user", "Go.".into(), json!({"planContent": FIRST})).reply("Done.");
        if by_hook {
            old.after("AskUserQuestion", answer()).presenting(FIRST);
            new.stop();
        } else {
            sandbox.run("import-claude --decisions").ok();
        }
        let posted = sandbox.run("sync").ok();
        assert!(posted.contains("fixed window") && posted.contains("Redis"), "{by_hook}: {posted}");
    }
}

#[test]
fn a_question_in_prose_is_answered_by_the_next_prompt_alone() {
    let sandbox = Sandbox::offline();
    let mut session = Session::new(&sandbox, "a");
    session.prompt("Plan it.").reply("Which store shall I use?").stop();
    session.hook("UserPromptSubmit", json!({"prompt": "Redis"})).presenting(FIRST);
    session.prompt("Redis").reject(FIRST).hook("UserPromptSubmit", json!({"prompt": FEEDBACK}));
    session.prompt(FEEDBACK).reply(&tagged(SECOND)).reply("That is all.").stop();
    assert_eq!(sandbox.states(), ["waiting", "rejected", "pending"]);
    assert_eq!(sandbox.items()[0]["answer"], "Redis");
    assert!(!sandbox.state().contains(FEEDBACK));
}

#[test]
fn a_fork_brings_its_own_plans_and_not_its_originals() {
    let sandbox = Sandbox::offline();
    let (mut fork, mut original) = (Session::new(&sandbox, "a"), Session::new(&sandbox, "b"));
    original.branch = "other";
    for session in [&mut fork, &mut original] {
        let said = json!([{"type": "text", "text": "Done."}]);
        session.prompt("Plan it.").approve(FIRST).record(
            "assistant",
            said,
            json!({"requestSessionId": "b"}),
        );
    }
    fork.prompt("Another way.").approve("# Drop uploads");
    sandbox.run("import-claude").ok();
    let items = sandbox.items();
    assert_eq!(items.iter().map(|item| &item["title"]).collect::<Vec<_>>(), ["Drop uploads"]);
}

#[test]
fn an_import_takes_this_repository_alone_and_names_a_damaged_line() {
    let sandbox = Sandbox::offline();
    sandbox.write("../elsewhere/file", "");
    Session::new(&sandbox.at("../elsewhere"), "other").prompt("Plan it.").approve(FIRST);
    let above = sandbox.at("..");
    let mut session = Session::new(&above, "a");
    session.prompt("Plan it.").approve("# Tidy the home folder").lines += "{\"type\":\"user\",\n";
    session.sandbox = &sandbox;
    session.prompt("Now the shop.").approve(SECOND);

    let run = sandbox.run("import-claude");
    assert!(format!("{run:?}").contains("a.jsonl:4"), "{run:?}");
    assert_eq!(sandbox.items().iter().map(|item| &item["text"]).collect::<Vec<_>>(), [SECOND]);
}

#[test]
fn a_plan_from_a_work_tree_inside_the_repository_stays_on_its_branch_once_the_tree_is_gone() {
    let sandbox = Sandbox::offline();
    sandbox.git("worktree add -b quota .claude/worktrees/quota");
    let inner = sandbox.at(".claude/worktrees/quota");
    let mut session = Session::new(&inner, "a");
    session.branch = "quota";
    session.prompt("Plan it.").approve(FIRST);
    // Now the reflog of the tree around it covers the plan's time.
    sandbox.write(session.path(), session.lines.replace("2020-", "2100-"));
    sandbox.git("worktree remove .claude/worktrees/quota");

    sandbox.run("import-claude").ok();
    assert_eq!(sandbox.states(), [""; 0]);
    sandbox.with("GIT_COMMITTER_DATE", "@4200000000 +0000").git("checkout quota");
    sandbox.run("import-claude").ok();
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn escape_leaves_the_plan_pending() {
    let sandbox = Sandbox::offline();
    let mut session = Session::new(&sandbox, "a");
    session.prompt("Plan it.").presenting(FIRST);
    session.dismiss(FIRST).prompt("Let me think.").reply("Take your time.").stop();
    assert_eq!(sandbox.states(), ["pending"]);
    sandbox.run("import-claude").ok();
    assert_eq!(sandbox.states(), ["pending"]);
}

#[test]
fn a_mark_in_the_dialogs_feedback_holds_the_plan_and_is_not_stored() {
    for by_hook in [true, false] {
        let sandbox = Sandbox::offline();
        let mut session = Session::new(&sandbox, "a");
        session.prompt("Plan it.").tool(
            "ExitPlanMode",
            json!({}),
            "The vendor leaves. #private".into(),
        );
        session.approve(FIRST);
        if by_hook {
            session.stop();
        } else {
            sandbox.run("import-claude").ok();
        }
        assert_eq!(sandbox.states(), ["held"], "{by_hook}");
        assert!(!sandbox.state().contains("vendor"), "{by_hook}");
    }
}

#[test]
fn a_private_plan_stays_held_once_the_context_is_cleared() {
    for by_hook in [true, false] {
        let sandbox = Sandbox::offline();
        let (mut old, mut new) = (Session::new(&sandbox, "old"), Session::new(&sandbox, "new"));
        old.prompt("Plan it. #private").dismiss(FIRST);
        new.record("user", "Go.".into(), json!({"planContent": FIRST})).reply("Done.");
        if by_hook {
            old.hook("UserPromptSubmit", json!({"prompt": "Plan it. #private"})).presenting(FIRST);
            new.stop();
        } else {
            sandbox.run("import-claude").ok();
        }
        assert_eq!(sandbox.states(), ["held"], "{by_hook}");
    }
}
