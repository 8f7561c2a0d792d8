mod draw;

use proptest::prelude::*;

use self::draw::Draw;
use super::*;
use crate::testing::{redact_with, seeded};

const DRAWS: usize = 8;

fn redact(text: &str) -> String {
    redact_with(Secrets, text)
}

fn templates(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with("§ "))
}

/// Whether five characters in a row of the secret are still there.
fn leaks(secret: &str, output: &str) -> bool {
    let output: String =
        output.split(MARK).map(|it| it.split_once(']').map_or(it, |it| it.1)).collect();
    secret.as_bytes().windows(5).any(|part| output.as_bytes().windows(5).any(|it| it == part))
}

#[test]
fn credentials_go_however_they_are_written_and_the_words_around_stay() {
    let mut failures = Vec::new();
    for template in templates(include_str!("tests/caught.txt")) {
        let mut draw = Draw::new(template);
        let words = template.split([' ', '⏎']).filter(|word| word.chars().all(char::is_alphabetic));
        for round in 0..DRAWS {
            let (text, secrets) = draw.fill(template);
            let text = if round % 2 == 0 { text } else { text.replace('\n', "\r\n") };
            let output = redact(&text);
            if secrets.iter().any(|secret| leaks(secret, &output))
                || !words.clone().all(|word| output.contains(word))
            {
                failures.push(format!("{text:?} became {output:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn look_alikes_stay() {
    let mut failures = Vec::new();
    for template in templates(include_str!("tests/kept.txt")) {
        for frame in ["§", "- Keep `§` as it is.", "## Notes\r\n\r\n§\r\n\r\nNothing else changes."]
        {
            let text = frame.replace('§', &Draw::new((template, frame)).fill(template).0);
            let output = redact(&text);
            failures.extend((output != text).then(|| format!("{text:?} became {output:?}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_weak_password_is_no_sample() {
    for password in [
        "hunter2",
        "Admin123!",
        "P@ssw0rd",
        "Summer2024",
        "TigerPass",
        "shop123",
        "pa$$w0rd#prod9",
        "ShopPass2024!",
    ] {
        let text = format!("DB_USER=shop\nDB_PASSWORD={password}\nOLD_PASSWORD={password}");
        assert_eq!(redact(&text), text.replace(password, "[REDACTED:password]"));
    }
}

#[test]
fn a_variable_is_known_by_a_name_that_prose_uses_for_other_things() {
    assert_eq!(names::kind_of("PASS"), Some(Kind::Password));
    assert_eq!(names::kind_of("TELEGRAM_SESSION"), Some(Kind::Vague));
    assert_eq!(names::kind_of("| PASS |"), None);
}

#[test]
fn every_format_is_found_without_a_name_and_named_by_its_rule() {
    for (prefix, format) in formats::prefixes() {
        let mut draw = Draw::new(prefix);
        let body =
            if format.rule == "aws-key-id" { draw.value("caps16") } else { draw.value("hex160") };
        let output = redact(&format!("Try ({prefix}{body}), then stop."));
        assert_eq!(output, format!("Try ([REDACTED:{}]), then stop.", format.rule), "{prefix}");
    }
}

#[test]
fn only_the_value_goes() {
    for (template, expected) in [
        ("GH_TOKEN=ghp_⟪alnum36⟫ make", "GH_TOKEN=[REDACTED:github-token] make"),
        ("pg://app:⟪tame⟫@x/⟪tame⟫@db:5432/shop", "pg://app:[REDACTED:url-password]@db:5432/shop"),
        (
            "https://x-access-token:⟪hex40⟫@a.io/b",
            "https://x-access-token:[REDACTED:url-password]@a.io/b",
        ),
        ("redis://:⟪tame⟫@a.b?⟪tame⟫@db:6379", "redis://:[REDACTED:url-password]@db:6379"),
        ("https://ci:⟪tame⟫@a.io/b.git@v1.2", "https://ci:[REDACTED:url-password]@a.io/b.git@v1.2"),
        (
            "https://ci:⟪tame⟫@a.io/b?to=c@d.io",
            "https://ci:[REDACTED:url-password]@a.io/b?to=c@d.io",
        ),
        ("Uid=sa;Pwd=⟪password⟫;Port=1433", "Uid=sa;Pwd=[REDACTED:password];Port=1433"),
        ("/v1?api_key=⟪hex32⟫&page=2", "/v1?api_key=[REDACTED:secret]&page=2"),
        (r#"f(pw="⟪wild⟫", timeout=30)"#, r#"f(pw="[REDACTED:password]", timeout=30)"#),
        (
            r#"{"pw": "a\"⟪tame⟫", "zone": "eu-west-1"}"#,
            r#"{"pw": "[REDACTED:password]", "zone": "eu-west-1"}"#,
        ),
        (
            "PASSWORD 'it''s ⟪tame⟫' VALID UNTIL 'infinity'",
            "PASSWORD '[REDACTED:password]' VALID UNTIL 'infinity'",
        ),
        ("The password is ⟪password⟫.", "The password is [REDACTED:password]."),
        ("密码是⟪password⟫，请勿提交", "密码是[REDACTED:password]，请勿提交"),
        ("secret: \"⟪base5000⟫\", next", "secret: \"[REDACTED:secret]\", next"),
        ("ghp_⟪alnum36⟫.⟪alnum900⟫. Next", "[REDACTED:github-token]. Next"),
        (
            "▬BEGIN PRIVATE KEY-----⏎⟪base64⟫⏎⟪base3⟫=⏎▬END PRIVATE KEY-----⏎Done",
            "▬BEGIN PRIVATE KEY-----\n[REDACTED:private-key]\n▬END PRIVATE KEY-----\nDone",
        ),
    ] {
        assert_eq!(redact(&Draw::new(template).fill(template).0), expected.replace('▬', "-----"));
    }
}

/// Pieces of every syntax that a detector reads, to be joined at random.
fn soup() -> impl Strategy<Value = String> {
    const PIECES: &str = "password§ is §token§_key§=§: §\"§'§`§**§\\§\\n§\n§\r\n§ §|§|---|\n§,§;§&§<§>§</§(§)§[§]§{§}§://§@§/§\
        ▬BEGIN PRIVATE KEY▬§kind: Secret\n§data:\n§curl -u §echo §htpasswd -b §Cookie: §value§variable \"§ default §\
        Bearer §sk-§eyJ§[REDACTED:§密码§пароль§é§“§”§\u{a0}§🔑§passphrase§ for §Private-Lines: §_§.§-§$§#";
    let piece = prop::sample::select(PIECES.split('§').collect::<Vec<_>>())
        .prop_map(|it| it.replace('▬', "-----"));
    let pieces = prop_oneof![8 => piece, 1 => "[a-zA-Z0-9]{1,70}", 1 => "\\PC{1,3}"];
    prop::collection::vec(pieces, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn redacting_twice_changes_nothing(text in soup()) {
        let once = redact(&text);
        prop_assert_eq!(redact(&once), once);
    }

    #[test]
    fn no_part_of_a_password_stays_whatever_signs_it_has(
        password in "[A-Z][a-z]{4}[0-9]{2}([!#-&(-/:-@\\[\\]^_{-~][g-z][A-Z][0-9][g-z][A-Z]){1,3}",
        frame in prop::sample::select(vec![
            "DB_PASSWORD=§\nPORT=80", "password: §", "\"password\": \"§\",", "--password '§' -v",
            "The password is `§`.", "The password is § for now", "mysql -p§ shop", "| password | `§` |",
            "redis://:§@cache.internal:6379/0", "Use § as the password.",
        ]),
    ) {
        let output = redact(&frame.replace('§', &password));
        prop_assert!(!leaks(&password, &output), "{output}");
    }
}

#[test]
fn a_token_of_full_length_goes_even_if_it_looks_typed() {
    let body: String = ('a'..='z').chain('0'..='9').collect();
    let mut spans = Vec::new();
    Secrets.find(&["gh", "p_", &body].concat(), &mut spans).unwrap();
    assert_eq!(spans.iter().map(|span| span.range.len()).collect::<Vec<_>>(), [40]);
}
