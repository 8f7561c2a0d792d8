//! Tells what the user typed from what Gemini CLI puts into a prompt.

/// The contents of each file that the prompt names with `@` follow this line.
const FILES_START: &str = "--- Content from referenced files ---";
/// What other hooks have said at the session's start stands first, in this element.
const HOOK_CONTEXT: [&str; 2] = ["<hook_context>", "</hook_context>"];
/// How the parts start that Gemini itself sends as the user.
const ADDED: [&str; 5] = [
    "<session_context>",
    "<state_snapshot>",
    "Here is a summary of changes in the user's editor context",
    "Here is the user's editor context",
    "I ran the following shell command:",
];

/// Whether a part of a recorded message was not typed at all.
pub fn is_added(part: &str) -> bool {
    ADDED.iter().any(|start| part.trim_start().starts_with(start))
}

pub fn typed(prompt: &str) -> &str {
    let [opening, closing] = HOOK_CONTEXT;
    let text = prompt.split_once(FILES_START).map_or(prompt, |(before, _)| before).trim();
    let context = text.strip_prefix(opening).and_then(|rest| rest.rsplit_once(closing));
    context.map_or(text, |(_, after)| after.trim_start())
}
