//! A repository's redaction rules need no trust, so they can neither leak nor destroy anything.

use crate::common::{Sandbox, fake_token};

const PLAN: &str = "# Rotate the keys\n\n\
    - Make a new key for each of the three services, and store it in the vault.\n\
    - Deploy them one by one, then take the old keys out of use.";

fn rule(name: &str, pattern: &str) -> String {
    format!("[[redactors.custom.rules]]\nname = '{name}'\npattern = '{pattern}'\n")
}

/// For each character that may follow `before`, a rule that is named after it.
fn spelling_rules(before: &str) -> String {
    let characters = ('a'..='z').chain('A'..='Z').chain('0'..='9');
    characters.map(|c| rule(&c.to_string(), &format!("(?<secret>@)(?={before}{c})"))).collect()
}

#[test]
fn they_cannot_spell_out_what_another_redactor_takes() {
    let sandbox = Sandbox::offline().with("SMTP_PASSWORD", "marmalade");
    sandbox.user_config(&rule("codename", "Bluebird"));
    sandbox.write("plugins.toml", spelling_rules(" /?"));
    let text =
        format!("@ {}, @ marmalade, @ Bluebird, @ {}/a", fake_token(), sandbox.home.display());
    assert_eq!(
        sandbox.pipe("redact", format!("{text}, @ open")).ok(),
        "@ [REDACTED:github-token], @ [REDACTED:known-value], @ [REDACTED:codename], @ ~/a, \
         [REDACTED:o] open"
    );
}

#[test]
fn they_wait_while_one_of_the_users_rules_is_broken() {
    let settings = "[pipeline]\nsinks = ['stdout']\ndelivery = 'manual'\n";
    let sound = rule("codename", "Bluebird");
    for broken in [sound.replace("Blue", "(Blue"), sound.replace("pattern", "patern")] {
        let sandbox = Sandbox::new();
        sandbox.user_config(&format!("{settings}{broken}"));
        sandbox.write("plugins.toml", rule("B", "B(?=lue)"));
        sandbox.propose("s", "# Ship Bluebird");
        sandbox.user_config(&format!("{settings}{sound}"));
        assert!(sandbox.run("sync").ok().contains("Ship [REDACTED:codename]"), "{broken}");
    }
}

#[test]
fn they_cannot_reach_a_value_that_lies_too_far_for_a_hook_to_find() {
    let sandbox = Sandbox::offline();
    for n in 0..1200 {
        std::fs::create_dir_all(sandbox.dir.join(format!("packages/{n}"))).unwrap();
    }
    sandbox.write("packages/z/.env", "SMTP_PASSWORD=marmalade");
    sandbox.write("plugins.toml", rule("m", "m(?=arma)"));
    sandbox.propose("s", "# Log in with marmalade as marmaduke");
    let clean = "Log in with [REDACTED:known-value] as [REDACTED:m]armaduke";
    assert!(sandbox.run("render").ok().contains(clean));
    assert!(sandbox.run("sync").ok().contains(clean));
}

#[test]
fn one_that_would_take_most_of_a_plan_holds_posting_and_rewrites_nothing() {
    let creeping = r"(?:\A# R|(?<=\]))(?s:.){1,20}";
    for pattern in [r"\w+", r"(?s)Rotate.*", "[aeiou]", creeping] {
        for is_there_at_capture in [true, false] {
            let sandbox = Sandbox::offline();
            if is_there_at_capture {
                sandbox.write("plugins.toml", rule("greedy", pattern));
            }
            sandbox.propose("s", PLAN);
            let file = sandbox.write("plugins.toml", rule("greedy", pattern));
            let run = sandbox.run("sync");
            assert!(!run.stdout.contains("Agent Plan Update"), "{pattern}: {run:?}");
            assert!(run.failed().contains("rule `greedy`"), "{pattern}");

            std::fs::remove_file(file).unwrap();
            let posted = sandbox.run("sync").ok();
            assert!(PLAN.lines().skip(1).all(|line| posted.contains(line)), "{pattern}: {posted}");
            assert!(!posted.contains("REDACTED"), "{pattern}: {posted}");
        }
    }
}

#[test]
fn they_share_one_budget_of_memory_and_the_users_rules_go_on() {
    let sandbox = Sandbox::offline();
    sandbox.user_config(&rule("codename", "Bluebird"));
    let rules = (0..150).map(|n| rule("large", &format!(r"\w{{120}}x{n}")));
    sandbox.write("plugins.toml", rules.collect::<String>());
    let checks = sandbox.run("doctor").stdout;
    assert!(checks.contains("rules need over 64 MiB together"), "{checks}");
    assert!(checks.contains("rule `codename` works"), "{checks}");
}

#[test]
fn explain_gives_their_lines_as_they_were_before_redaction() {
    let sandbox = Sandbox::new();
    sandbox.user_config(&rule("block", r"(?s)<<.*>>"));
    sandbox.write("plugins.toml", rule("customer", r"C-\d+"));
    let run = sandbox.pipe("redact --explain", "<<a\nb\nc>>\nC-12\n");
    assert_eq!(run.stderr, "line 1: block (9 characters)\nline 4: customer (4 characters)\n");
}
