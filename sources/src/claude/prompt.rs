//! Tells what the user typed from what Claude Code and its editors put into a prompt.

use plan_to_git_engine::is_marked_private;

/// The elements in which an editor gives its state. They quote files, which may hold any text.
const EDITOR_TAGS: [&str; 3] = ["ide_selection", "ide_opened_file", "ide_diagnostics"];
const REMINDER_TAG: &str = "system-reminder";
const MOST_REMINDERS: usize = 8;
/// A prompt that opens with one of these elements has not been typed at all.
const RELAY_TAGS: [&str; 9] = [
    "agent-message",
    "bash-stderr",
    "bash-stdout",
    "channel",
    "cross-session-message",
    "local-command-stdout",
    "scheduled-task",
    "task-notification",
    "teammate-message",
];

const HANDOVER_START: &str = "Implement the following plan:";
const HANDOVER_END: &str = "If you need specific details from before exiting plan mode";
/// After a cleared context or a compaction, the earlier transcript's path follows these words.
pub const REFERENCE: &str = "read the full transcript at: ";

/// The id of the session whose transcript a handover or a summary refers to.
pub fn referred_session(text: &str) -> Option<String> {
    let (path, _) = text.rsplit_once(REFERENCE)?.1.split_once(".jsonl")?;
    path.rsplit(['/', '\\']).next().map(str::to_owned)
}

/// What the user typed. An envelope that we do not know stays, and keeps it from being an answer.
pub fn typed(prompt: &str) -> String {
    let mut text = prompt.trim().to_owned();
    for tag in EDITOR_TAGS {
        if let Some(start) = opening(&text, tag) {
            remove_element(&mut text, start, tag, |rest, closing| rest.rfind(closing));
        }
    }
    // Reminders may stand on both sides of what was typed.
    for _ in 0..MOST_REMINDERS {
        let Some(start) = opening(&text, REMINDER_TAG) else { break };
        remove_element(&mut text, start, REMINDER_TAG, |rest, closing| rest.find(closing));
    }
    let text = text.trim();
    let is_relayed =
        text.starts_with('<') && RELAY_TAGS.iter().any(|tag| opening(text, tag) == Some(0));
    if is_relayed { String::new() } else { text.to_owned() }
}

/// Where the first `<tag>` or `<tag …>` starts.
fn opening(text: &str, tag: &str) -> Option<usize> {
    let mut starts = memchr::memchr_iter(b'<', text.as_bytes());
    starts.find(|at| text[at + 1..].strip_prefix(tag).is_some_and(|it| it.starts_with(['>', ' '])))
}

/// Removes the element at `start`, up to the closing tag that `find` picks. Without one it stays.
fn remove_element(
    text: &mut String,
    start: usize,
    tag: &str,
    find: fn(&str, &str) -> Option<usize>,
) {
    let closing = format!("</{tag}>");
    if let Some(length) = find(&text[start..], &closing) {
        text.replace_range(start..start + length + closing.len(), "");
    }
}

/// The prompt with which Claude Code starts a session after an approval with "clear context".
pub struct Handover<'a> {
    pub plan: &'a str,
    /// What follows Claude Code's own ending. The user typed it into the dialog.
    pub feedback: &'a str,
}

impl<'a> Handover<'a> {
    /// Users type the same opening words, so a prompt counts only with Claude Code's own ending,
    /// unless `may_lack_ending`.
    pub fn read(prompt: &'a str, may_lack_ending: bool) -> Option<Self> {
        let rest = prompt.strip_prefix(HANDOVER_START)?;
        let (plan, feedback) = match rest.rsplit_once(HANDOVER_END) {
            Some((plan, ending)) => (plan, ending.split_once(".jsonl").unwrap_or_default().1),
            None if !may_lack_ending => return None,
            // The user may have typed all of it.
            None if is_marked_private(rest) => (rest, "#private"),
            None => (rest, ""),
        };
        Some(Self { plan: plan.trim(), feedback })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn what_the_client_adds_is_taken_off() {
        for (prompt, expected) in [
            (
                "<ide_opened_file>a.rs</ide_opened_file>\n<ide_selection>a</ide_selection>\nRedis",
                "Redis",
            ),
            ("Redis\n<ide_selection lines=\"2\">a</ide_selection>", "Redis"),
            (
                "<system-reminder>a</system-reminder>Redis<system-reminder>b</system-reminder>",
                "Redis",
            ),
            ("<task-notification>Done.</task-notification>", ""),
            ("<agent-message from=\"a\">Redis</agent-message>", ""),
            ("<channels> is the tag", "<channels> is the tag"),
            ("<ide_selection>cut short", "<ide_selection>cut short"),
        ] {
            assert_eq!(typed(prompt), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_of_a_selection_is_left(
            selection in "(</?(ide_selection|ide_opened_file|system-reminder)>|[<>`é\n ]){0,12}",
        ) {
            prop_assert_eq!(typed(&format!("<ide_selection>{selection}</ide_selection>\nRedis")), "Redis");
            prop_assert!(typed(&selection).len() <= selection.len());
        }
    }
}
