use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_heading_or_numbered_steps_make_a_plan() {
    for reply in [
        "# Limit uploads\n\nKeep a bucket for each caller in the cache.",
        "1. Add a limiter to the router.\n2. Test it.",
        "1. **Storage**: keep the counts in Redis.\n2. **Errors**: answer 429.",
        "## Plan\n\n1. A bucket for each caller.\n2. The router answers 429.",
        "### Step 1: Add the table\n\nOne row a caller.\n\n### Step 2: Wire it in",
        "# Limit uploads\n1. Add it.\n2. Test the rest.\n\n## Open\n- Which limit?\n- Admins too?",
        "1. Add `GET /uploads?` to the router.\n2. Return `limit?.left`.",
        "## Uploads begrenzen\n\n1. Zähler in Redis ablegen.\n2. Mit 429 antworten.",
    ] {
        assert_eq!(plan("", reply), Some(reply));
    }
}

#[test]
fn an_explanation_or_a_question_is_no_plan() {
    for reply in [
        "The limiter keeps a bucket for each caller. Add one if you like.",
        "- Add a limiter\n- Test it",
        "```sh\n# Install\n1. add\n2. run\n```",
        "## How the limiter works\n\n1. Count the request.\n2. Answer 429.",
        "1. The router gets the request.\n2. The middleware counts it.\n3. The handler stores it.",
        "## Upload flow\n\nThe handler streams to disk.\n\n## Limits\n\nThere are none.",
        "Before I plan:\n\n1. Where do the counts live?\n2. Are admins exempt?",
        "## Questions\n\n1. **Storage**: Redis or memory?\n   - Use Redis\n   - Use memory\n2. Admins?",
        "Two ways:\n\n1. Use Redis.\n2. Keep it in memory.\n\nWhich do you prefer?",
        "Where should the counters live?\n\n1. Redis\n2. Memory",
        "## Fragen\n\n1. Redis oder Speicher?\n2. Auch für Admins?",
        "## Plan\n<proposed_plan>\n1. Add it.\n2. Test it.\n</proposed_plan>",
    ] {
        assert_eq!(plan("", reply), None, "{reply}");
    }
}

#[test]
fn the_answer_to_an_inquiry_is_a_plan_only_if_it_says_so() {
    let steps = "1. Validate the token.\n2. Store the file.";
    assert_eq!(plan("Can you explain the upload flow?", steps), None);
    assert_eq!(plan("How does it work?", steps), None);
    assert_eq!(plan("How would we add uploads?", steps), Some(steps));
    assert!(plan("Why not validate it?", &format!("## Revised plan\n{steps}")).is_some());
}

#[test]
fn the_remarks_around_a_plan_are_left_out() {
    let body = "# Limit uploads\r\n\r\n1. Add it.\r\n2. Test it.\r\n";
    let reply = format!("I have all I need.\r\n\r\n---\r\n\r\n{body}\r\nShall I proceed?");
    assert_eq!(plan("", &reply), Some(body));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_plan_keeps_every_step(
        lines in prop::collection::vec("(|# Title|---|```|1\\. Add é|2\\. Test|Ready now|Sure:|Why\\?)", 0..9),
    ) {
        let reply = lines.join("\n");
        if let Some(plan) = plan("", &reply) {
            prop_assert_eq!(plan.matches(". ").count(), reply.matches(". ").count());
        }
    }

    #[test]
    fn questions_alone_are_never_a_plan(
        lines in prop::collection::vec("(1\\. |- |## |)(Add|Use|Plan|é) [a-z]{1,5}(\\?|\\?\\*\\*|？)", 1..6),
    ) {
        let reply = format!("## Plan\n\n{}", lines.join("\n"));
        prop_assert_eq!(plan("", &reply), None);
    }
}
