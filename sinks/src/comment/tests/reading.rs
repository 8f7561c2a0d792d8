//! What a reviewer is shown of a plan, and of its work.

use insta::assert_snapshot;
use serde_json::json;

use super::*;

const REPOSITORY: &str = "https://forge.test/acme/shop";

fn on_github(entry: &Entry) -> String {
    body(entry, &Dialect::github(REPOSITORY))
}

/// What becomes of a plan's text, with `°` for the invisible character.
fn shown(text: &str, dialect: &Dialect) -> String {
    let linked = ["src/a.ts", "docs/a.md", "my app/(x).ts", "src"];
    let body =
        body(&entry(&format!("# Plan\n\n{text}"), json!({"work": work(&linked, &[])})), dialect);
    let (_, text) = body.split_once("</sub>").unwrap();
    text.trim()
        .replace(&COMMIT.repeat(5), "COMMIT")
        .replace(REPOSITORY, "")
        .replace('\u{200b}', "°")
}

#[track_caller]
fn assert_shown(dialect: &Dialect, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shown(text, dialect), *expected);
    }
}

/// Each case is written as it is to be shown, and is given without its invisible characters.
#[track_caller]
fn assert_breaks(dialect: &Dialect, cases: &[&str]) {
    for expected in cases {
        assert_eq!(shown(&expected.replace('°', ""), dialect), *expected);
    }
}

#[test]
fn the_work_follows_the_plan() {
    let mut asked = decisions(&[("Log each miss?", "No"), ("Where should it live?", "In memory.")]);
    asked[0]["during_work"] = true.into();
    let work = work(&[], &["src/metrics.rs", "src/pool.rs"]);
    let text = format!("---\nowner: web\n---\n\n{PLAN}");
    assert_snapshot!(on_github(&entry(&text, json!({"decisions": asked, "work": work}))));
}

#[test]
fn decisions_made_during_the_work_name_their_plan() {
    let asked = json!([{"question": "Log each miss?", "answer": "No", "during_work": true}]);
    let work = work(&[], &["src/metrics.rs"]);
    let changes = json!({"plan": null, "previous": posted(PLAN), "decisions": asked, "work": work});
    assert_snapshot!(on_github(&entry("", changes)));
}

#[test]
fn the_list_of_unplanned_files_is_capped_and_left_out_when_empty() {
    let paths: Vec<_> = (0..14).map(|n| format!("src/{n}.rs")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let text = on_github(&entry(PLAN, json!({"work": work(&[], &paths)})));
    assert!(text.contains("not in the plan: 14 files") && text.contains("- and 4 more"), "{text}");
    assert!(text.contains("src/9.rs") && !text.contains("src/10.rs"), "{text}");
    assert_eq!(on_github(&entry(PLAN, json!({"work": work(&[], &[])}))), on_github(&plain(PLAN)));
}

#[test]
fn the_comparison_says_when_the_files_agree_and_when_none_of_them_has_changed() {
    let foot = |agreement: &str, unchanged: &[&str]| {
        let mut work = work(&[], &[]);
        work["agreement"] = agreement.into();
        work["unchanged"] = unchanged.into();
        on_github(&entry(PLAN, json!({"work": work}))).replace(&on_github(&plain(PLAN)), "")
    };
    assert!(foot("full", &[]).contains(
        "As of 3f9c2d1, a check of file names found no large unplanned change to source files."
    ));
    assert!(foot("none", &[]).contains("none of the files that the plan names has changed."));
    let skipped =
        "<details open>\n<summary>Planned, but not changed: 1 file, as of 3f9c2d1</summary>";
    assert_eq!(foot("partial", &["a.rs"]), format!("\n{skipped}\n\n- `a.rs`\n\n</details>\n"));
}

#[test]
fn a_link_starts_in_the_folder_of_the_plans_file_or_else_at_the_root() {
    let mut work = work(&["specs/7/a.md", "a.md", "specs/b.md", "c.md"], &[]);
    work["folder"] = "specs/7".into();
    let text = "# Plan\n\n[1](./a.md) [2](/a.md) [3](../b.md) [4](c.md)";
    let text = on_github(&entry(text, json!({"work": work})));
    let text = text.replace(&format!("{REPOSITORY}/blob/{}/", COMMIT.repeat(5)), "");
    assert!(text.contains("[1](specs/7/a.md) [2](a.md) [3](specs/b.md) [4](c.md)"), "{text}");
}

#[test]
fn a_files_name_stays_a_name_and_a_deleted_file_is_no_link() {
    let mut work = work(&[], &["a`](x)\n/close @claude\u{2067}.rs", "gone.rs"]);
    work["unplanned"][1]["added"] = 0.into();
    let text = on_github(&entry(PLAN, json!({"work": work})));
    assert!(text.contains("- [`` a`](x) /close @\u{200b}claude�.rs ``](https://"), "{text}");
    assert!(text.contains("/a%60%5D%28x%29%0A/close%20%40claude%E2%81%A7.rs) +40"), "{text}");
    assert!(text.contains("- `gone.rs` −2"), "{text}");
}

#[test]
fn front_matter_that_is_the_whole_plan_is_not_folded() {
    let text = on_github(&plain("---\r\nname: Cache prices\r\ntodos:\r\n  - id: a\r\n---\r\n"));
    assert!(text.contains("### Cache prices\n"), "{text}");
    assert!(
        text.ends_with("</sub>\n\n```yaml\nname: Cache prices\ntodos:\n  - id: a\n```\n"),
        "{text}"
    );
}

#[test]
fn a_link_to_a_file_leads_to_its_lines_at_the_commit() {
    assert_shown(
        &Dialect::github(REPOSITORY),
        &[
            ("[a.ts](src/a.ts:12)", "[a.ts](/blob/COMMIT/src/a.ts#L12)"),
            ("[**the** `a`](./src/a.ts:12-20)", "[**the** `a`](/blob/COMMIT/src/a.ts#L12-L20)"),
            ("[a](docs/a.md#L3)", "[a](/blob/COMMIT/docs/a.md?plain=1#L3)"),
            ("[x](<my app/(x).ts:1:3>)", "[x](/blob/COMMIT/my%20app/%28x%29.ts#L1)"),
            ("<div>\n[](src/)", "&lt;div>\n[`src/`](/blob/COMMIT/src)"),
            ("[a][1]\n\n[1]: src/a.ts", "[a](/blob/COMMIT/src/a.ts)\n\n[1]\\: src/a.ts"),
        ],
    );
    let link = "[a](src/a.ts:1-2)";
    assert_shown(&Dialect::gitlab(REPOSITORY), &[(link, "[a](/-/blob/COMMIT/src/a.ts#L1-2)")]);
    assert_shown(&Dialect::gitea(REPOSITORY), &[(link, "[a](/src/commit/COMMIT/src/a.ts#L1-L2)")]);
}

#[test]
fn a_link_that_would_lead_nowhere_becomes_code() {
    assert_shown(&Dialect::default(), &[("[`a.ts`](src/a.ts:12)", "`src/a.ts:12`")]);
    assert_shown(
        &Dialect::github(REPOSITORY),
        &[
            ("[the cache](src/new.ts \"to write\")", "the cache (`src/new.ts`) (to write)"),
            ("handlers[name](request)", "handlers\\[name](request)"),
            ("![flow](~/flow.png)", "`~/flow.png`"),
            ("|a|\n|-|\n|[b](b\\|c)|", "|a|\n|-|\n|`b\\|c`|"),
        ],
    );
    assert_breaks(&Dialect::github(REPOSITORY), &["[a](https://a.b/c) [b](#b) `[c](src/a.ts)`"]);
}

#[test]
fn a_number_that_counts_is_plain_and_an_issues_stays_a_link() {
    assert_breaks(
        &Dialect::default(),
        &[
            "Step #°2, as in #41",
            "Redo **steps** #°12, #°13 and #°14. #15 has more.",
            "The #°1 risk is gotcha #°3 (see #3), at line #°120-#°130",
            "Fixes #1 and #2; PR #7 supersedes #6, the cache (#5) and acme/shop#4",
            "step `#2`, step [#2](https://a.b/#2), step https://a.b/#2",
        ],
    );
}

#[test]
fn a_scoped_package_becomes_code() {
    assert_shown(
        &Dialect::default(),
        &[
            ("Use @tanstack/react-query.", "Use `@tanstack/react-query`."),
            ("(**@types/node@^22.1**, @aws-sdk/*)", "(**`@types/node@^22.1`**, `@aws-sdk/*`)"),
            ("[@a/b_c](https://a.b/@a/b) by @alice", "[`@a/b_c`](https://a.b/@a/b) by @°alice"),
            ("`@a/b` https://a.b/@a/b", "`@a/b` https://a.b/@a/b"),
        ],
    );
}

#[test]
fn a_line_break_works_only_in_a_table() {
    assert_shown(
        &Dialect::default(),
        &[
            ("|a<br>b|\n|-|\n|c<BR />@d `<br>` <b>|", "|a<br>b|\n|-|\n|c<BR />@°d `<br>` &lt;b>|"),
            ("a<br>b\n\n|a|\n|-|\n<br>", "a&lt;br>b\n\n|a|\n|-|\n&lt;br>"),
        ],
    );
}

#[test]
fn a_row_with_too_many_cells_loses_no_word() {
    let table = |row: &str| format!("> |a|b|\n> |-|-|\n> {row}");
    for (row, expected) in [
        ("| `c | d` | e |", "| `c \\| d` | e |"),
        ("c | d | e | f", "c | d \\| e \\| f"),
        ("| c \\| d | `e||f` | g |", "| c \\| d | `e\\|\\|f` \\| g |"),
        ("| c | d |", "| c | d |"),
    ] {
        assert_eq!(shown(&table(row), &Dialect::default()), table(expected));
    }
}

#[test]
fn no_bidi_control_is_shown() {
    assert_shown(
        &Dialect::default(),
        &[
            (
                "a\u{202b}b\u{200f} `c\u{2066}`\n```\n\u{202a}\u{61c}\n```",
                "a�b° `c�`\n```\n�°\n```",
            ),
            ("&#x202E; &#8294; &rlm; &#65;", "&amp;#x202E; &amp;#8294; &amp;rlm; &#65;"),
        ],
    );
}

#[test]
fn gitlabs_own_references_and_commands_stay_text() {
    let gitlab = Dialect::gitlab(REPOSITORY);
    assert_breaks(
        &gitlab,
        &[
            "About ~°50 lines, ~°\"a b\", %°1, $°1, 2>&°1, [°[Page]], @°_bot and @°all",
            "As in !3 and #4: ~~old~~ 50% R&D `~bug` https://a.b/c%20d?e&1",
            "°>>>\n```\n°>>>\n>>> 1 + 1\n/°health\n/usr/bin/env\n```",
        ],
    );
    assert_shown(&gitlab, &[("/api/users changes", "&#47;api/users changes")]);
}

#[test]
fn no_issue_is_closed_on_gitea() {
    assert_breaks(
        &Dialect::gitea(REPOSITORY),
        &[
            "Fixes° #1 (closes°: acme/shop#2), **REOPEN°** !3 and resolved°\nhttps://a.b/issues/4",
            "Fix the cache, as in #5. `Fixes #6`",
            "[°[https://a.b/c.png]]",
        ],
    );
    assert_breaks(&Dialect::default(), &["Fixes #1, [[Page]], ~50"]);
}
