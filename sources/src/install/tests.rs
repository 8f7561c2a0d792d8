use std::fs;

use plan_to_git_engine::{Edit, Env, Health, Installer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

const HOOKS: Hooks = Hooks {
    events: &[("Tool", &["ask", "plan"]), ("Stop", &[])],
    optional: &[],
    nesting: Nesting::Grouped,
    handler: |hook| vec![("command", hook.plain().into())],
    version: None,
};
static FLAT: Agent = Agent {
    layout: Layout::Settings(Hooks { nesting: Nesting::Flat, version: Some(1), ..HOOKS }),
    ..AGENT
};
static OWN_FILE: Agent = Agent { layout: Layout::OwnFile(|hook| hook.plain() + "\n"), ..AGENT };
const AGENT: Agent = Agent {
    source: "bot",
    name: "Bot",
    oldest: None,
    own_skills: None,
    layout: Layout::Settings(HOOKS),
    notifies: false,
    home: |env| env.home.clone(),
    user_files: |home| {
        vec![home.join(if home.join("toml").exists() { "a.toml" } else { "a.json" })]
    },
    repository_files: |_, _| Vec::new(),
    managed_files: |_| Vec::new(),
    personal: Personal::UserFile,
    next_step: "",
    after_update: None,
    caution: None,
    obstacles: |_| Vec::new(),
};
const COMMAND: &str = "plan-to-git hook --source bot";

struct Home {
    _folder: TempDir,
    setup: Setup,
    file: PathBuf,
}

impl Home {
    fn new(format: &str, text: Option<&str>) -> Self {
        Self::of(&AGENT, format, text)
    }

    fn of(agent: &'static Agent, format: &str, text: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(format), "").unwrap();
        let file = folder.path().join("a").with_extension(format);
        text.inspect(|text| fs::write(&file, text).unwrap());
        let env = Env { home: Some(folder.path().into()), ..Env::default() };
        Self {
            _folder: folder,
            setup: Setup::new(agent, &Context { env, ..Context::default() }),
            file,
        }
    }

    /// Writes the edits, and returns what the file then holds.
    #[track_caller]
    fn apply(&self, edits: Result<Vec<Edit>>) -> Option<String> {
        for edit in edits.unwrap() {
            assert_eq!(edit.before, fs::read_to_string(&edit.path).ok());
            match edit.after {
                Some(text) => fs::write(edit.path, text).unwrap(),
                None => fs::remove_file(edit.path).unwrap(),
            }
        }
        fs::read_to_string(&self.file).ok()
    }

    #[track_caller]
    fn install(&self) -> String {
        self.apply(self.setup.install(Scope::User)).unwrap()
    }

    #[track_caller]
    fn remove(&self) -> Option<String> {
        self.apply(self.setup.remove(Scope::User))
    }

    fn value(&self) -> Value {
        Settings::load(&self.file, Place::User).unwrap().value
    }
}

/// Checks all that is promised of an install and a removal, and returns the installed text.
#[track_caller]
fn round_trip(format: &str, before: Option<&str>) -> String {
    let home = Home::new(format, before);
    let mut expected = home.value();
    let handlers = json!([{"command": COMMAND}]);
    let tool = json!({"matcher": "ask|plan", "hooks": handlers});
    for (event, group) in [("Tool", tool), ("Stop", json!({"hooks": handlers}))] {
        match &mut expected["hooks"][event] {
            Value::Array(groups) => groups.push(group),
            absent => *absent = json!([group]),
        }
    }
    let after = home.install();
    assert_eq!(home.value(), expected, "{after}");
    assert_eq!(home.setup.install(Scope::User), Ok(Vec::new()));
    assert_eq!(home.remove().as_deref(), before, "{after}");
    after
}

/// The same for a flat list with a version.
#[track_caller]
fn flat_round_trip(before: Option<&str>) -> String {
    let home = Home::of(&FLAT, "json", before);
    let after = home.install();
    let last = |event: &str| home.value()["hooks"][event].as_array().unwrap().last().cloned();
    assert_eq!(last("Tool"), Some(json!({"matcher": "ask|plan", "command": COMMAND})));
    assert_eq!(last("Stop"), Some(json!({"command": COMMAND})));
    assert_eq!(home.setup.install(Scope::User), Ok(Vec::new()));
    assert_eq!(home.remove().as_deref(), before, "{after}");
    after
}

/// Cursor runs `PAYLOAD | COMMAND` there, and no test has a PowerShell to run that in.
#[test]
fn on_windows_the_first_word_of_cursors_team_command_takes_the_payload_and_passes_it_on() {
    let command = Invocation::new(&AGENT, Scope::Team, Place::Team, false).portable_for_cursor();
    let (powershell, _comment) = command.split_once(" #`").unwrap();
    let call = format!("try {{ $payload | {COMMAND} }} catch {{}}; exit 0");
    assert_eq!(powershell, format!("set payload; echo `# | Out-Null; {call}"));
}

#[test]
fn a_flat_list_gets_the_version_that_it_lacks_and_keeps_the_one_that_it_has() {
    for before in [None, Some("{}"), Some("{\n  \"version\": 1\n}\n"), Some("{\"version\":1}")] {
        let after = flat_round_trip(before);
        assert_eq!(after.matches("version").count(), 1);
        assert_eq!(serde_json::from_str::<Value>(&after).unwrap()["version"], 1);
    }
}

#[test]
fn a_file_of_our_own_is_written_updated_and_deleted_whole() {
    for before in [None, Some("an older release's text")] {
        let home = Home::of(&OWN_FILE, "json", before);
        let is_stale = || home.setup.check().iter().any(|it| it.message.contains("writes now"));
        assert_eq!(is_stale(), before.is_some());
        assert_eq!(home.install(), format!("{COMMAND}\n"));
        assert_eq!(home.setup.check()[0].health, Health::Ok);
        assert!(!is_stale());
        fs::write(&home.file, format!("{COMMAND}\r\n")).unwrap();
        assert_eq!(home.setup.install(Scope::User), Ok(Vec::new()));
        assert_eq!(home.remove(), None);
    }
}

#[test]
fn a_file_that_we_made_is_deleted_again_and_an_empty_one_is_kept() {
    for format in ["json", "toml"] {
        assert!(round_trip(format, None).starts_with(['{', '[']));
        for blank in ["", "\n", " ", "\r\n", "\u{feff}"] {
            round_trip(format, Some(blank));
        }
    }
}

#[test]
fn json_keeps_its_comments_and_sets_the_indentation() {
    let before = "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{} // mine, too\n\t\t]\n\t}\n}\n";
    let after = r#"{
  "hooks": {
    "Stop": [
      {}, // mine, too
      {
        "hooks": [{ "command": "plan-to-git hook --source bot" }]
      }
    ],
    "Tool": [
      {
        "matcher": "ask|plan",
        "hooks": [{ "command": "plan-to-git hook --source bot" }]
      }
    ]
  }
}
"#;
    assert_eq!(round_trip("json", Some(before)), after.replace("  ", "\t"));
}

#[test]
fn windows_line_ends_and_a_missing_last_one_stay_as_they_are() {
    for (format, before) in
        [("json", "\u{feff}{\r\n  \"a\": 1\r\n}"), ("toml", "\u{feff}# b\r\na = 1")]
    {
        let after = round_trip(format, Some(before));
        assert!(after.starts_with('\u{feff}') && !after.ends_with('\n'), "{after:?}");
        assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    }
}

#[test]
fn a_lone_carriage_return_at_the_end_stays() {
    round_trip("json", Some("{\r  \"a\": 1\r}\r"));
}

#[test]
fn only_what_a_handwritten_entry_lacks_is_added() {
    let ours = json!([{"command": "/opt/plan-to-git hook --source=bot"}]);
    let before = json!({"hooks": {"Stop": [{"hooks": ours}], "Tool": [{"matcher": "^plan$", "hooks": ours}]}});
    let home = Home::new("json", Some(&before.to_string()));
    let gap = &home.setup.check()[1];
    assert_eq!((gap.health, &*gap.message), (Health::Failed, "Bot does not run our hook on Tool"));
    home.install();
    assert_eq!(home.value()["hooks"]["Stop"], before["hooks"]["Stop"]);
    assert_eq!(home.value()["hooks"]["Tool"][1]["matcher"], "ask");
}

#[test]
fn a_removal_leaves_all_that_is_not_ours() {
    let toml =
        "[[hooks.Stop]]\n# a\n[[hooks.Stop.hooks]]\nOURS\n[[hooks.Stop.hooks]]\ncommand = 'x'\n";
    for (format, before, after) in [
        (
            "json",
            r#"{"hooks":{"Stop":[{"hooks":[OURS,{}]}]}}"#,
            r#"{"hooks":{"Stop":[{"hooks":[{}]}]}}"#,
        ),
        (
            "json",
            "{\"hooks\":{\"A\":[// a\n{\"hooks\":[OURS]},1]}}",
            "{\"hooks\":{\"A\":[// a\n1]}}",
        ),
        ("json", "// a\n{\n\"hooks\":{\n\"A\":[\n{\"hooks\":[OURS]}\n]\n}\n}", "// a\n{\n}"),
        ("toml", toml, "[[hooks.Stop]]\n# a\n[[hooks.Stop.hooks]]\ncommand = 'x'\n"),
        ("toml", "a = 1\n[[hooks.A]]\nhooks = [{ OURS }]\n# b\n[b]\n", "a = 1\n# b\n[b]\n"),
        ("toml", "[[hooks.A]]\n[b]\nc = 1\n[[hooks.A.hooks]]\nOURS\n", "[b]\nc = 1\n"),
    ] {
        let ours = match format {
            "json" => json!({"command": COMMAND}).to_string(),
            _ => format!("command = '{COMMAND}'"),
        };
        let home = Home::new(format, Some(&before.replace("OURS", &ours)));
        assert_eq!(home.remove().as_deref(), Some(after));
    }
}

#[test]
fn a_file_that_is_not_understood_is_named_and_left_alone() {
    for (format, text, cause) in [
        ("json", &b"{\"a\": 1 \"b\": 2}"[..], "not valid JSON"),
        ("json", b"[]", "not an object"),
        ("json", b"{\"hooks\": null}", "`hooks` does not map"),
        ("json", b"{\"hooks\": {\"Stop\": {}}}", "`hooks.Stop` is not"),
        ("json", b"\xff\xfe{\0}\0", "not UTF-8"),
        ("toml", b"a = 1\nkey = hunter2", "on line 2"),
        ("toml", b"[hooks.Stop]", "`hooks.Stop` is not"),
        ("toml", b"[[hooks]]", "`hooks` does not map"),
    ] {
        let home = Home::new(format, None);
        fs::write(&home.file, text).unwrap();
        let message = home.setup.install(Scope::User).unwrap_err().message;
        assert!(message.starts_with(&*home.file.to_string_lossy()), "{message}");
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }
}

/// JSON with a `_` wherever blank space or a comment may stand, and `;` for a trailing comma.
const JSON_SHAPES: [&str; 6] = [
    "_{_}_",
    r#"_{_"a"_:_"é,"_;_}_"#,
    r#"{_"hooks":_{_}_,_"a":_[]_;}_"#,
    r#"{_"hooks":_{_"Stop":_[_]_;_}_}"#,
    r#"{_"hooks":_{_"Stop":_[_{"hooks":[{"command":"x"}]}_,_{}_;_]_,_"Other":_[_]_}_}_"#,
    r#"{_"hooks":_{}_,_"hooks":_{_"Tool":_[_{}_;_]_}_}_"#,
];

const TOML_PIECES: [&str; 13] = [
    "",
    "# a, b ]",
    "a = '''\n[[hooks.Stop]]\n''' # é",
    "hooks = {}",
    "hooks = { Stop = [{ hooks = [] }] }",
    "hooks.Tool = []",
    "[hooks]",
    "Stop = [\n  { hooks = [] }, # a, b\n]",
    "Tool = [ # a\n  {}\n]",
    "[[hooks.Stop]]",
    "  [[hooks.Stop.hooks]]\n  command = 'x'",
    "[hooks.state.\"a:stop:0:0\"]",
    "[b]",
];

fn json_text() -> impl Strategy<Value = String> {
    let gaps =
        vec!["", "", " ", "\n", "\n  ", "\n\t\n", " // a, }  \n  ", "/* , */", "\n/* \n */ "];
    let gaps = prop::collection::vec(prop::sample::select(gaps), 24);
    (prop::sample::select(&JSON_SHAPES[..]), gaps, ",?").prop_map(|(shape, gaps, comma)| {
        let fill = |(part, gap): (&str, &str)| part.replace('_', gap).replace(';', &comma);
        shape.split_inclusive('_').zip(gaps).map(fill).collect()
    })
}

fn toml_text() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(prop::sample::select(&TOML_PIECES[..]), 0..6);
    let has_lists = |value: Value| !value["hooks"]["Stop"].is_object();
    let text = pieces.prop_map(|pieces| pieces.join("\n"));
    text.prop_filter("valid", move |text| toml::value(text).is_ok_and(has_lists))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_layout_is_restored_to_the_byte(
        (format, text) in prop_oneof![(Just("json"), json_text()), (Just("toml"), toml_text())],
        newline in "\r?\n",
        bom in "\u{feff}?",
    ) {
        round_trip(format, Some(&(bom + &text.replace('\n', &newline))));
    }

    #[test]
    fn any_layout_of_a_flat_list_is_restored_to_the_byte(text in json_text(), newline in "\r?\n") {
        flat_round_trip(Some(&text.replace('\n', &newline)));
    }

    #[test]
    fn a_damaged_file_is_refused_or_stays_sound(
        (format, text) in prop_oneof![(Just("json"), json_text()), (Just("toml"), toml_text())],
        damage in prop::collection::vec((any::<prop::sample::Index>(), "[\\]\\[{}\",=.#/\r\n é]?"), 1..3),
    ) {
        let home = Home::new(format, Some(&text));
        let mut letters: Vec<_> = home.install().chars().map(String::from).collect();
        for (index, replacement) in damage {
            *index.get_mut(&mut letters) = replacement;
        }
        fs::write(&home.file, letters.concat()).unwrap();
        for edits in [home.setup.install(Scope::User), home.setup.remove(Scope::User)] {
            for text in edits.into_iter().flatten().filter_map(|edit| edit.after) {
                prop_assert!(Home::new(format, Some(&text)).value().is_object());
            }
        }
    }
}
