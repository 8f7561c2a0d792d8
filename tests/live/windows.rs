//! The Windows build under Wine. It is one test, since setting Windows up takes longest.

use std::fs;

use super::wine::{Started, Wine, windows_path};
use crate::common::hub::{Client, Fault, Hub, Op};
use crate::common::{Sandbox, eventually, stop, tagged};

struct Desk {
    wine: Wine,
    hub: Hub,
    sandbox: Sandbox,
    /// The command that `init` gave the agent.
    hook: String,
}

#[test]
#[ignore = "live: needs LIVE_WINDOWS, Wine and MinGW"]
fn windows_goes_from_init_to_a_pull_request() {
    let sandbox = Sandbox::new().with("PLAN_TO_GIT_WATCH", 1);
    let hub = Hub::new();
    hub.attach(&sandbox, &Client::StandIn);
    hub.add_pr("feature");
    let wine = Wine::new(&sandbox);
    let hook = init(&wine);
    let desk = Desk { wine, hub, sandbox, hook };

    let settings = desk.wine.profile.join(".config/plan-to-git/plugins.toml");
    desk.sandbox.write(&settings, "[pipeline]\r\ndelivery = 'manual'\r\n");
    a_plan_is_stored_redacted(&desk);
    an_idle_hook_starts_no_process(&desk);
    hooks_at_once_lose_nothing(&desk);
    a_state_file_that_is_open_loses_nothing(&desk);
    assert_eq!(desk.hub.requests(), [], "delivery is manual");

    fs::remove_file(settings).unwrap();
    delivery_goes_on_after_the_agent(&desk);
    the_watcher_posts_once_the_pull_request_opens(&desk);
}

/// Sets Codex up, and returns the hook's command.
fn init(wine: &Wine) -> String {
    wine.run("init --agent codex").ok();
    let settings = fs::read_to_string(wine.profile.join(".codex/config.toml")).unwrap();
    let command = settings.lines().find_map(|line| line.strip_prefix("command = "));
    serde_json::from_str(command.expect(&settings)).unwrap()
}

fn a_plan_is_stored_redacted(desk: &Desk) {
    desk.sandbox.write("api/.env", "SMTP_PASSWORD=marmalade\r\n");
    let file = windows_path(&desk.sandbox.dir.join("api/mail.rs"));
    desk.propose("mail", &format!("# Send mail\n\nIn `{file}`, log in with marmalade."));
    let stored = desk.wine.run("render").ok();
    assert!(stored.contains(r"In `api\mail.rs`, log in with [REDACTED:known-value]"), "{stored}");
}

fn an_idle_hook_starts_no_process(desk: &Desk) {
    let before = desk.wine.calls();
    desk.start_reply("idle", "Done.").finish().ok();
    assert_eq!(desk.wine.calls(), before);
}

fn hooks_at_once_lose_nothing(desk: &Desk) {
    let titles = ["Cache prices", "Drop Redis", "Export orders", "Rename carts", "Upgrade Node"];
    let agents = titles.map(|title| desk.start_reply(title, &tagged(&format!("# {title}"))));
    for agent in agents {
        agent.finish().ok();
    }
    let shown = desk.wine.run("show").ok();
    assert!(titles.iter().all(|title| shown.contains(title)), "{shown}");
}

/// `hold` replaces the state file, which Windows refuses while another program has it open.
fn a_state_file_that_is_open_loses_nothing(desk: &Desk) {
    let state = desk.sandbox.dir.join(".git/.agent-plan.json");
    desk.propose("scan", "# Scan uploads");
    desk.wine.start_agent("plan-to-git hold", "", Some(&state)).finish().ok();
    assert!(fs::read_to_string(state).unwrap().contains("Scan uploads"));
    desk.wine.run("hold --off").ok();
}

/// The forge stays silent until the agent has ended, which it only does if no child of the hook
/// holds its pipe.
fn delivery_goes_on_after_the_agent(desk: &Desk) {
    desk.hub.add_fault(Op::FindPr, Fault::Stall);
    desk.propose("search", "# Index the catalogue");
    desk.hub.wait_for_faults();
    assert!(desk.hub.comments().is_empty());
    desk.hub.release();
    desk.hub.wait_for_text("Index the catalogue");
}

fn the_watcher_posts_once_the_pull_request_opens(desk: &Desk) {
    desk.sandbox.git("checkout -b invoices main");
    desk.propose("invoices", "# Print invoices");
    let is_watched = || desk.wine.run("doctor").stdout.contains("runs, and waits for");
    eventually("no watcher starts", is_watched);

    desk.sandbox.commit();
    desk.sandbox.git("update-ref refs/remotes/origin/invoices HEAD");
    desk.hub.add_pr("invoices");
    desk.hub.wait_for_text("Print invoices");
    assert_eq!(desk.hub.count("Index the catalogue"), 1);
}

impl Desk {
    fn start_reply(&self, session: &str, reply: &str) -> Started {
        let mut payload = stop(session, reply);
        payload["cwd"] = windows_path(&self.sandbox.dir).into();
        self.wine.start_agent(&self.hook, &payload.to_string(), None)
    }

    #[track_caller]
    fn propose(&self, session: &str, plan: &str) {
        self.start_reply(session, &tagged(plan)).finish().ok();
    }
}
