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

/// Runs `redact` on each text. What stands between `«` and `»` must go, and all else stay.
#[track_caller]
fn assert_redacts(templates: &[&str]) {
    let sandbox = Sandbox::offline();
    for template in templates {
        let output = sandbox.pipe("redact", template.replace(['«', '»'], "")).ok();
        assert_eq!(emptied(&output, "[REDACTED:", ']'), emptied(template, "«", '»'), "{template}");
    }
}

/// A text with `«»` in place of each part from `open` to `close`.
fn emptied(text: &str, open: &str, close: char) -> String {
    let mut parts = text.split(open);
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| all + "«»" + part.split_once(close).unwrap().1)
}

/// Characters that look random, so that this file holds no credential.
fn drawn(alphabet: &str, length: usize) -> String {
    let mut state = length as u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(|_| next()).collect()
}

fn hex(length: usize) -> String {
    drawn("0123456789abcdef", length)
}

fn base58(length: usize) -> String {
    drawn("123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz", length)
}

#[test]
fn a_password_with_spaces_goes_whole_and_a_remark_about_one_stays() {
    assert_redacts(&[
        "**Password:** «Sophie hates cold soup 29!»",
        "db.password=«blue horse runs fast 7»\r\ndb.user=shop",
        "ADMIN_PASSWORD=«two pints of lager» # rotate",
        "| User | Password |\n|---|---|\n| ops | «Seven red foxes 41!» |",
        "The disk password is «Anna skis in March 88!» Keep it safe.",
        "PGPASSWORD=«marmalade» psql shop",
        "**Password:** minimum eight characters including a symbol",
        "Password: Managed by Okta Verify",
        "error.password=Password is too short",
    ]);
}

#[test]
fn a_chosen_signing_secret_goes_and_a_stand_in_or_a_vaults_entry_stays() {
    assert_redacts(&[
        "JWT_SECRET=«acme-jwt-secret-2026»",
        "jwt:\n  secret: «hooli-gateway-2026»",
        "jwt.sign(payload, '«initech-hmac-2024»', { expiresIn: '1h' })",
        "The signing secret is `«contoso-signing-2026»`.",
        "JWT_SECRET=change-me-in-production",
        "secret: 'test-jwt-secret-32-chars-minimum'",
        "secretName: acme-jwt-secret-2026",
    ]);
}

#[test]
fn a_stock_password_goes_only_for_a_system_that_others_can_reach() {
    assert_redacts(&[
        "postgres://admin:«admin123»@prod-db.acme.io/shop",
        "mysql://root:«rootpass»@34.201.9.12/shop",
        "PROD_DB_PASSWORD=«Password123!»",
        "DB_HOST=db.acme.io\nDB_PASSWORD=«SuperSecret123»",
        "Jenkins at ci.acme.io takes admin / «admin».",
        "postgres://admin:admin123@localhost/shop",
        "postgres://user:password@prod-db.acme.io/shop",
        "DB_HOST=db\nDB_PASSWORD=SuperSecret123",
        "Never use the password `admin123` in production.",
        "signUp({ email: 'jane@example.com', password: 'SecureP@ss123' })",
        &["Authorization: Basic ", "dXNlcjpw", "YXNzd29yZA=="].concat(),
    ]);
}

#[test]
fn a_password_goes_from_loose_prose_other_languages_and_diffs() {
    assert_redacts(&[
        "You can get in with «copper-harbor-14» as user deploy.",
        "The zip password is «copperriver», same as last time.",
        "Adgangskoden er «Marco2021!»",
        "Veritabanı şifresi «Pepper-Monkey-7» olarak ayarlandı.",
        "La contraseña es obligatoria.",
        "-secret_key: «tiger-falcon-copper»\n+secret_key: <%= ENV['KEY'] %>",
        &format!("+kind: Secret\n+data:\n+  url: «{}»", base58(24)),
    ]);
}

#[test]
fn a_wallets_key_goes_and_what_the_chain_shows_stays() {
    let seed = "canyon drift eagle fabric gadget hazard ivory jungle kitten lizard mango napkin";
    assert_redacts(&[
        &format!("new ethers.Wallet(\"«0x{}»\", provider)", hex(64)),
        &format!("Hot wallet: «K{}»", base58(51)),
        &format!("Restore the wallet from: «{seed}»"),
        &format!("The wallet 0x{} sent tx 0x{}.", hex(40), hex(64)),
    ]);
}

#[test]
fn every_recovery_code_of_a_list_goes() {
    let digits = drawn("0123456789", 16);
    let code = hex(10);
    assert_redacts(&[
        &format!("Backup codes:\n- «{}»\n- «{}»\n\nPrint them.", &digits[..8], &digits[8..]),
        &format!("Recovery codes for the bot: `«{}-{}»`", &code[..5], &code[5..]),
        "Recovery codes are 10 characters, stored as SHA-256 digests.",
    ]);
}

#[test]
fn a_key_in_an_unknown_services_url_goes_and_an_id_stays() {
    assert_redacts(&[
        &format!("https://api.weatherly.io/v2/«{}»/forecast", hex(32)),
        &format!("https://rpc.chainhub.net/eth/«{}»", base58(32)),
        &format!("https://geo.placely.net/data?appid=«{}»&q=Oslo", hex(32)),
        &format!("https://api.acme.io/v2/invoices/{}", base58(24)),
        &format!("https://www.notion.so/{}", hex(32)),
    ]);
}

#[test]
fn session_ids_code_test_verdicts_and_versions_stay() {
    let uuid = [8, 4, 4, 4, 12].map(hex).join("-");
    assert_redacts(&[
        &format!("codex exec resume --session {uuid}"),
        &format!("Session `{}` crashed.", hex(32)),
        &format!("Cookie: lang=en; session=«{}»", hex(32)),
        "token := jwt.NewWithClaims(a, b)",
        "let token = B64URL.encode(&bytes);",
        "| Test | Result | Notes |\n|---|---|---|\n| e2e | PASS | Chrome120 |",
        "The token is passed to actions/checkout@v4.",
        "Use a fixed seed for the RGB/YUV420 test.",
    ]);
}

#[test]
fn in_a_large_repository_a_hook_knows_the_env_files_that_the_last_delivery_found() {
    let sandbox = Sandbox::offline();
    for number in 0..1100 {
        std::fs::create_dir_all(sandbox.dir.join(format!("packages/p{number:04}"))).unwrap();
    }
    sandbox.write("packages/p1099/.env", "SECRET=quince77jelly");
    sandbox.propose("s", "# Tidy the build");
    sandbox.run("sync").ok();
    sandbox.propose("t", "# Log in with quince77jelly");
    assert!(sandbox.state().contains("Log in with [REDACTED"));
}
