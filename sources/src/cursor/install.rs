//! Cursor's settings.

use crate::install::{Agent, Hooks, Layout, Nesting, Personal};

pub static AGENT: Agent = Agent {
    source: "cursor",
    name: "Cursor",
    oldest: None,
    layout: Layout::Settings(Hooks {
        events: &[("beforeSubmitPrompt", &[]), ("afterAgentResponse", &[]), ("stop", &[])],
        optional: &[],
        nesting: Nesting::Flat,
        handler: |hook| vec![("command", hook.portable_for_cursor().into())],
        version: Some(1),
    }),
    notifies: false,
    home: |env| Some(env.home.as_ref()?.join(".cursor")),
    user_files: |home| vec![home.join("hooks.json")],
    repository_files: |_, root| vec![root.join(".cursor").join("hooks.json")],
    managed_files: |_| Vec::new(),
    personal: Personal::SharedFile,
    own_skills: None,
    next_step: "Open this folder in Cursor, and trust the workspace when it asks.",
    after_update: None,
    caution: Some(
        "This hook follows Cursor's documentation, and has never run against the real client. \
         If it misses a plan, give the .plan.md file to `plan-to-git add`.",
    ),
    obstacles: |_| Vec::new(),
};
