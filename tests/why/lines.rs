//! From lines to the commits that wrote them.

use super::*;
use crate::common::Run;

const BLOCK: &str = "fn refresh_prices() {\n    fetch_the_list(every_five_minutes);\n}\n";
const OTHER: &str = "fn one() {}\nfn two() {}\nfn three() {}\nfn four() {}\nfn five() {}\n";

/// A repository that is on no server.
fn alone() -> Sandbox {
    let clone = Sandbox::on_main();
    clone.git("remote remove origin");
    clone
}

fn commit_file(clone: &Sandbox, file: &str, text: &str, subject: &str) {
    clone.write(file, text);
    clone.commit_all(subject);
}

#[track_caller]
fn subjects(clone: &Sandbox, place: &str) -> Vec<String> {
    let shown = clone.command(crate::common::BINARY).args(["why", "--json", place]).spawn();
    let answer: Value = serde_json::from_str(&Run::finish(shown.unwrap()).ok()).unwrap();
    let commits = answer["without_plan"].as_array().unwrap();
    commits.iter().map(|it| it["commit"]["subject"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn white_space_moves_and_renames_are_looked_past_but_a_copy_is_new() {
    let clone = alone();
    commit_file(&clone, "a.rs", OTHER, "Others");
    commit_file(&clone, "a.rs", &format!("{OTHER}{BLOCK}"), "Write");
    let indented = BLOCK.replace("    ", "\t").replace('\n', "\r\n");
    commit_file(&clone, "a.rs", &format!("{OTHER}{indented}"), "Indent");
    commit_file(&clone, "a.rs", &format!("{BLOCK}{OTHER}"), "Move up");
    clone.write("a.rs", OTHER);
    commit_file(&clone, "b.rs", BLOCK, "Move out");
    let name = "src/prix \"é\" [1].rs";
    std::fs::remove_file(clone.dir.join("b.rs")).unwrap();
    commit_file(&clone, name, BLOCK, "Rename");
    commit_file(&clone, name, &format!("{BLOCK}// Again.\n{BLOCK}"), "Copy");

    for (place, subject) in [("1-3", "Write"), ("3", "Write"), ("5-99", "Copy")] {
        assert_eq!(subjects(&clone, &format!("{name}:{place}")), [subject], "{place}");
    }
    assert_eq!(subjects(&clone.at("src"), "../a.rs"), ["Others"]);
    assert_says(&clone.run("why b.rs:1").failed(), &["no file b.rs", "renamed it to src/prix"]);
}

#[test]
fn ignored_revisions_are_looked_past_however_their_file_was_saved() {
    let clone = alone();
    commit_file(&clone, "a.py", "print('prices')\n", "Write");
    commit_file(&clone, "a.py", "print(\"prices\")\n", "Format");
    assert_eq!(subjects(&clone, "a.py:1"), ["Format"]);
    let id = clone.git("rev-parse HEAD");
    let gone = "1".repeat(40);
    clone.write(
        ".git-blame-ignore-revs",
        format!("\u{feff}{id} # Quotes\r\n\r\nabc123\r\n{gone}\r\n"),
    );
    clone.git("config blame.ignoreRevsFile missing");
    assert_eq!(subjects(&clone, "a.py:1"), ["Write"]);
}

#[test]
fn what_has_no_commit_or_no_lines_gets_a_true_answer_or_a_clear_error() {
    let clone = alone();
    commit_file(&clone, "logo.png", "\0one", "Draw");
    commit_file(&clone, "a.rs", "one\n", "Write");
    clone.write("a.rs", "one\ntwo");
    clone.write("new.rs", "one\n");
    for place in ["a.rs:2", "new.rs:1"] {
        assert_eq!(clone.run(&format!("why {place}")).ok(), "Not committed yet.\n");
    }
    assert_eq!(subjects(&clone, "logo.png"), ["Draw"]);
    for (args, words) in [
        ("a.rs:3", ["no line 3", "ends at line 2"]),
        ("a.rs:0", ["no line", "count from 1"]),
        ("logo.png:1", ["binary", "leave the line out"]),
        ("nope.rs", ["no file nope.rs", "current folder"]),
        (".", ["not a file", "--commit"]),
        ("../.gitconfig", ["not in a git work tree", ".gitconfig"]),
        ("--commit nope", ["no commit `nope`", "git fetch"]),
        ("--commit=--all", ["no commit `--all`", "git log"]),
    ] {
        assert_says(&clone.run(&format!("why {args}")).failed(), &words);
    }
}

#[test]
fn a_shallow_clone_gives_no_old_line_to_its_first_commit_and_a_partial_one_fetches() {
    let origin = alone();
    for line in ["old", "middle", "new"] {
        commit_line(&origin, "a.rs", line);
    }
    origin.git("config uploadpack.allowFilter true");
    origin.git("config uploadpack.allowAnySHA1InWant true");
    let clone = |name: &str, option: &str| {
        let url = format!("file://{}", origin.dir.display());
        Run::finish(origin.command("git").args(["clone", option, &url, name]).spawn().unwrap())
            .ok();
        origin.at(name)
    };
    let shallow = clone("shallow", "--depth=2");
    let Run { code, stdout, stderr } = shallow.run("why a.rs");
    assert!(
        code == Some(1) && stdout.contains("\"new\"") && !stdout.contains("middle"),
        "{stdout}"
    );
    assert_says(&stderr, &["shallow", "git fetch --unshallow"]);
    assert_eq!(subjects(&origin, "shallow/a.rs:3"), ["new"], "in a repository within another");
    assert_eq!(subjects(&clone("partial", "--filter=blob:none"), "a.rs:1"), ["old"]);
}
