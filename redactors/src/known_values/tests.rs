use std::fs;

use plan_to_git_engine::Health;
use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::testing::{redact_with, seeded};

const GONE: &str = "[REDACTED:known-value]";

fn repository(files: &[(&str, &str)]) -> (TempDir, Context) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut context = Context { root: Some(folder.path().into()), ..Context::default() };
    context.env.cwd = folder.path().into();
    (folder, context)
}

fn redact(context: &Context, text: &str) -> String {
    redact_with(KnownValues::new(NoSettings {}, context).unwrap(), text)
}

fn with_dotenv(dotenv: &str, text: &str) -> String {
    redact(&repository(&[(".env", dotenv)]).1, text)
}

#[test]
fn a_secret_variable_of_the_environment_goes_wherever_it_stands() {
    let (_folder, mut context) = repository(&[]);
    context.env.vars.insert("PGPASSWORD".into(), "marmalade".into());
    context.env.vars.insert("EDITOR".into(), "neovim".into());
    assert_eq!(redact(&context, "neovim, xmarmaladex"), format!("neovim, x{GONE}x"));
}

#[test]
fn files_are_read_as_people_write_them() {
    for (dotenv, value) in [
        ("\u{feff}DB_PASSWORD=marmalade\r\n", "marmalade"),
        ("not a line\nA=\"open\nexport db_pass = 'marma # lade' # note\n", "marma # lade"),
        ("API_KEY=marma#lade # note", "marma#lade"),
        ("C_PASSWORD=plinko77zarg#prod", "plinko77zarg"),
        ("F_PASSWORD=snork55zarg; export F_PASSWORD", "snork55zarg"),
        ("F_PASSWORD=snork;55zarg", "snork;55zarg"),
        ("export A=1 B_PASSWORD='marma lade' C=2", "marma lade"),
        ("A_PASSWORD=marmalade B=2 && run", "marmalade"),
        ("declare -x E_PASSWORD=\"marma;lade\"", "marma;lade"),
        ("export\tdb_pass=marmalade", "marmalade"),
        ("REPUBLIC_API_TOKEN=marmalade", "marmalade"),
        ("PUBLIC_DB_PASSWORD=marmalade", "marmalade"),
        ("A=1\rSECRET=marmalade\rB=2\r", "marmalade"),
        ("# OLD_TOKEN=marmalade", "marmalade"),
        ("SECRET: marmalade", "marmalade"),
        (r#"SECRET="marma\"lade""#, "marma\"lade"),
        ("SECRET=Marma$lade7", "Marma$lade7"),
        ("SECRET=my-dog-rex", "my-dog-rex"),
        ("SECRET=m@rma/lade", "m%40rma%2Flade"),
        ("DATABASE_URL=postgres://app:m%40rmalade@db/shop", "m@rmalade"),
        ("CONNECTION=Server=db;Password=marmalade;Port=1", "marmalade"),
        ("TLS_KEY=\"-----\nq7Zk2Xw9Vb4Jm8Tp\n-----\"", "q7Zk2Xw9Vb4Jm8Tp"),
        ("API_KEYS=q7Zk2Xw9Vb4Jm8Tp,h3Fy6Nc1Rd5Gs0Lx", "h3Fy6Nc1Rd5Gs0Lx"),
    ] {
        assert_eq!(with_dotenv(dotenv, &format!("a {value} b")), format!("a {GONE} b"), "{dotenv}");
    }
}

#[test]
fn a_value_goes_however_it_is_escaped() {
    for (value, spelling) in [
        ("zq@Lm!7vx(w2", "zq%40Lm!7vx(w2"),
        ("kw/9Zp+x=4Tt", "kw/9Zp%2Bx%3d4Tt"),
        ("kw/9Zp+x=4Tt", r"kw\/9Zp\u002Bx%3D4Tt"),
        ("marma lade+7", "marma+lade%2B7"),
        ("émarma🔑", r"\u00e9marma\ud83d\udd11"),
        ("émarma🔑", "%C3%A9marma%F0%9F%94%91"),
        (r#"mar"ma\lade%41"#, r#"mar\"ma\\lade%41"#),
        ("marmalade%41", "marmalade%2541"),
    ] {
        let around = |it| format!(r"é%20\ud83d 5% {it}%20\u00e9\");
        assert_eq!(with_dotenv(&format!("SECRET='{value}'"), &around(spelling)), around(GONE));
    }
}

#[test]
fn a_file_in_another_encoding_is_told_to_doctor_and_read_as_far_as_it_can_be() {
    let (folder, context) = repository(&[]);
    fs::write(folder.path().join(".env"), b"A_SECRET=se\xf1orita7\nB_SECRET=marmalade").unwrap();
    assert_eq!(redact(&context, "marmalade"), GONE);
    let note = &KnownValues::new(NoSettings {}, &context).unwrap().check()[0];
    assert!(note.message.ends_with(".env: not UTF-8"), "{note:?}");
}

#[test]
fn short_everyday_and_public_values_stay() {
    for dotenv in [
        "PASSWORD=abc",
        "PASSWORD=postgres",
        "SECRET=development",
        "SECRET=changeme",
        "API_KEY=your-key-here",
        "TOKEN=${OTHER_TOKEN}",
        "TOKEN_URL=https://login.internal/oauth",
        "PASSWORD_HASHER=argon2id",
        "AUTH_PROVIDER=keycloak",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/app/account.json",
        "NEXT_PUBLIC_API_KEY=q7Zk2Xw9Vb4Jm8Tp",
        "DB_NAME=webshop_dev\nDB_PASSWORD=webshop_dev",
    ] {
        assert_eq!(with_dotenv(dotenv, dotenv), dotenv);
    }
}

#[test]
fn files_of_subprojects_and_other_work_trees_count_and_examples_do_not() {
    let read = [
        ".env.local",
        "prod.env",
        "apps/web/.env",
        "a/b/c/.env",
        "modules/billing/src/config/.ENV",
        "packages/build/.env",
        ".devcontainer/.env",
        ".trees/x/.env",
        ".trees/x/api/.env",
    ];
    let skipped = [".env.example", "sample.env", "node_modules/.env"];
    for path in read.iter().chain(&skipped) {
        let (folder, mut context) = repository(&[(path, "SECRET=marmalade")]);
        context.env.cwd = folder.path().join("a/b/c/d");
        context.work_trees.push(folder.path().join(".trees/x"));
        let expected = if read.contains(path) { GONE } else { "marmalade" };
        assert_eq!(redact(&context, "marmalade"), expected, "{path}");
    }
}

#[test]
fn a_hook_reads_a_hundred_packages_and_posting_reads_them_all() {
    let files: Vec<_> = (0..1500)
        .map(|n| (format!("packages/p{n:04}/.env"), format!("SECRET=quince{n}jelly")))
        .collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let (_folder, context) = repository(&files);
    let text = "quince100jelly quince1499jelly";
    let mut spans = Vec::new();
    KnownValues::new(NoSettings {}, &context).unwrap().find_quickly(text, &mut spans).unwrap();
    assert_eq!(spans, [Span::new(0..14, "known-value")]);
    assert_eq!(redact(&context, text), format!("{GONE} {GONE}"));
}

#[test]
fn a_value_is_found_however_its_accents_are_written() {
    let (_folder, context) = repository(&[(".env", "PASSWORD=bru\u{302}le\u{301}e77")]);
    assert_eq!(redact(&context, "br\u{fb}l\u{e9}e77"), GONE);
}

#[test]
fn values_that_overlap_both_go_among_few_or_many() {
    for others in [0, FEW] {
        let others: String = (0..others).map(|n| format!("SECRET=quince{n}jelly\n")).collect();
        let dotenv = format!("{others}A_SECRET=marmalade\nB_SECRET=laden-table");
        assert_eq!(with_dotenv(&dotenv, "marmaladen-table"), GONE);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_told_to_doctor_and_spoils_no_other() {
    let huge = "#".repeat((dotenv::LIMIT_MIB << 20) + 1);
    let (_folder, context) = repository(&[(".env", &huge), (".env.local", "SECRET=marmalade")]);
    assert_eq!(redact(&context, "marmalade"), GONE);
    let note = &KnownValues::new(NoSettings {}, &context).unwrap().check()[0];
    assert_eq!(note.health, Health::Note);
    assert!(note.message.ends_with(".env: larger than the limit of 4 MiB"), "{note:?}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_place_in_an_unescaped_text_leads_back_to_the_original(
        junk in r"(%|%C3|%a9|\\|\\u|\\ud83d|\\udd11|00e9|\PC){0,12}",
    ) {
        let text = format!("{junk} %3Cmarma%3E");
        let plain = Unescaped::new(&text).unwrap();
        let end = plain.bytes.len();
        prop_assert_eq!(&text[plain.original(end - 7)..plain.original(end)], "%3Cmarma%3E");
    }

    #[test]
    fn no_junk_hides_a_later_line(junk in "(SECRET=|://|[\"'`\\\\#=:@%{ \n-]|\\PC){0,30}") {
        let variables = dotenv::parse(&format!("{junk}\nA_SECRET=q7Zk2Xw9Vb4Jm8Tp"));
        let values = secret_values(&variables);
        prop_assert!(values.contains("q7Zk2Xw9Vb4Jm8Tp"));
        prop_assert!(values.iter().all(|value| value.len() >= SHORTEST));
    }
}
