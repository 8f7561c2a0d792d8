//! What is taken out before a text is stored or posted.

use crate::common::{Sandbox, fake_token};

const CUSTOMERS: &str = "[[redactors.custom.rules]]\nname = 'customer'\npattern = 'C-\\d{6}'\n";

#[test]
fn all_four_redactors_work_by_default() {
    let sandbox = Sandbox::offline().with("SMTP_PASSWORD", "marmalade");
    sandbox.write(".env", "DATABASE_URL=postgres://app:quincejelly@db/shop\r\n");
    sandbox.write("plugins.toml", CUSTOMERS);
    let (root, home, token) = (sandbox.dir.display(), sandbox.home.display(), fake_token());
    let text = format!("{token}, marmalade, quincejelly, {root}/a.rs, {home}/b, C-123456\n");
    let expected = "[REDACTED:github-token], [REDACTED:known-value], [REDACTED:known-value], \
                    a.rs, ~/b, [REDACTED:customer]\n";
    assert_eq!(sandbox.pipe("redact", text).ok(), expected);
    assert_eq!(sandbox.pipe("redact", expected).ok(), expected);
}

#[test]
fn explain_names_the_rule_and_not_the_secret() {
    let run = Sandbox::offline().pipe("redact --explain", format!("one\nuse {}\n", fake_token()));
    assert!(run.stderr.contains("line 2: github-token"), "{run:?}");
    assert!(!format!("{run:?}").contains(&fake_token()));
}

#[test]
fn no_file_and_no_output_holds_a_secret_of_a_plan() {
    let sandbox = Sandbox::offline().with("SMTP_PASSWORD", "marmalade");
    sandbox.propose("s", &format!("# Rotate {}\n\nLog in with marmalade.", fake_token()));
    let posted = sandbox.run("sync").ok();
    assert!(posted.contains("Log in with [REDACTED:known-value]."), "{posted}");
    assert!(!posted.contains(&fake_token()));
    assert_eq!(files_holding(&sandbox, &fake_token()) + &files_holding(&sandbox, "marmalade"), "");
}

#[test]
fn a_broken_rule_holds_the_plan_until_it_is_mended() {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", CUSTOMERS.replace("C-", "(C-"));
    let payload = crate::common::stop("s", &crate::common::tagged("# Refund\n\nPay C-123456."));
    assert!(matches!(sandbox.pipe("hook --source codex", payload.to_string()).code, Some(0 | 1)));
    let run = sandbox.run("sync");
    assert!(!run.stdout.contains("Pay"), "{run:?}");
    assert!(run.failed().contains("plugins.toml:3: rule `customer`"));

    sandbox.write("plugins.toml", CUSTOMERS);
    assert!(sandbox.run("sync").ok().contains("Pay [REDACTED:customer]."));
    assert_eq!(files_holding(&sandbox, "C-123456"), "");
}

#[test]
fn the_users_and_the_repositorys_rules_add_up() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[[redactors.custom.rules]]\nname = 'project'\nliterals = ['Bluebird']\n");
    sandbox.write("plugins.toml", CUSTOMERS);
    let output = sandbox.pipe("redact", "Bluebird C-123456").ok();
    assert_eq!(output, "[REDACTED:project] [REDACTED:customer]");
}

#[test]
fn a_repositorys_allow_list_waits_for_trust() {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", "[redactors.custom]\nallow = ['swordfish']\n");
    let text = "DB_PASSWORD=swordfish";
    assert_eq!(sandbox.pipe("redact", text).ok(), "DB_PASSWORD=[REDACTED:password]");
    sandbox.run("trust --yes").ok();
    assert_eq!(sandbox.pipe("redact", text).ok(), text);
}

#[test]
fn doctor_reports_an_example_that_a_rule_misses() {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", format!("{CUSTOMERS}examples = ['C-1']\n"));
    let report = sandbox.run("doctor").stdout;
    assert!(report.contains("rule `customer`: it finds nothing in example 1"), "{report}");
}

/// The names of the files under the home that hold a text.
fn files_holding(sandbox: &Sandbox, text: &str) -> String {
    let mut grep = sandbox.command("grep");
    let output =
        grep.args(["-rlF", "--exclude-dir=bin", text]).arg(&sandbox.home).output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_line_that_uncovers_one_more_hit_on_each_pass_goes_whole() {
    let text = format!("Before\n{}\nAfter", "password: \"".repeat(300));
    let output = Sandbox::new().pipe("redact", text).ok();
    assert!(output.starts_with("Before\n[REDACTED:password]\n"), "{output}");
}
