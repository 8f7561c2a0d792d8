//! A clone with a real remote and a forge, in which a person and their agents work.

use std::ops::Deref;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::hub::{Client, Forge, Hub, REPO};
use super::rollout::Rollout;
use super::{Run, Sandbox, eventually};

pub const CACHE: &str = "# Cache prices\n\n1. Add an LRU map in `src/cache.rs`.\n\
    2. Look prices up there first, in `src/prices.rs`.\n3. Evict entries hourly.";
pub const CACHE_FILES: &[&str] = &["src/cache.rs", "src/prices.rs"];
pub const AUDIT: &str = "# Audit logins\n\n1. Write one row for each attempt, in `src/audit.rs`.\n\
    2. Call that from `src/login.rs`.\n3. Keep the rows for a year.";
pub const AUDIT_FILES: &[&str] = &["src/audit.rs", "src/login.rs"];
/// A plan that names no file.
pub const VAGUE: &str =
    "# Speed up the catalogue\n\nKeep the list in memory. Evict entries hourly.";
/// Stands once in [`CACHE`] and in [`VAGUE`].
pub const HOURLY: &str = "Evict entries hourly.";
/// Stands once in [`AUDIT`].
pub const YEARLY: &str = "Keep the rows for a year.";

pub struct Workshop {
    pub hub: Hub,
    pub sandbox: Sandbox,
}

impl Deref for Workshop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Workshop {
    /// On `main`, which is pushed, with the default settings: hooks return at once, and a watcher
    /// stays.
    pub fn new() -> Self {
        Self::with_client(&Client::StandIn)
    }

    pub fn with_client(client: &Client) -> Self {
        Self::on(Forge::GitHub, client)
    }

    pub fn on(forge: Forge, client: &Client) -> Self {
        let sandbox =
            Sandbox::unborn().with("PLAN_TO_GIT_WATCH", 1).with("PLAN_TO_GIT_SETTLE_MS", 100);
        let hub = Hub::of(forge);
        sandbox.git(&format!("remote set-url origin {}", hub.remote(REPO)));
        hub.attach(&sandbox, client);
        sandbox.git("init --bare -b main ../remote.git");
        sandbox.edit(&["README.md", "src/prices.rs", "src/login.rs", "src/mail.rs"]);
        sandbox.commit_all("Open the shop");
        sandbox.push();
        Self { hub, sandbox }
    }

    /// The same, with hooks that deliver before they return, and so with no watcher.
    pub fn inline() -> Self {
        let workshop = Self::new();
        workshop.user_config("[pipeline]\ndelivery = 'inline'");
        workshop
    }

    /// Pushes the current branch and opens its pull request.
    pub fn publish(&self, branch: &'static str) -> usize {
        self.push();
        self.hub.add_pr(branch)
    }

    /// Makes a branch from here with one commit by hand, and opens its pull request.
    pub fn by_hand(&self, branch: &'static str, files: &[&str], subject: &str) -> usize {
        self.git(&format!("checkout -b {branch}"));
        self.edit(files);
        self.commit_all(subject);
        self.publish(branch)
    }

    /// Squashes a pull request's branch into `main`, which is then checked out and pushed.
    pub fn squash(&self, pr: usize, branch: &str) {
        self.git("checkout main");
        self.git(&format!("merge --squash {branch}"));
        self.with("GIT_COMMITTER_EMAIL", "noreply@forge.test").git("commit -m Squashed");
        self.hub.merge(pr, &[&self.git("rev-parse HEAD")]);
        self.push();
    }

    /// Has all delivered that the watcher would get to, so that a test can say what is not posted.
    pub fn settle(&self) {
        self.with("CI", 1).run("deliver").ok();
    }

    /// The pull request of each comment with this text, after [`Self::settle`].
    pub fn posted(&self, text: &str) -> Vec<usize> {
        self.settle();
        let comments = self.hub.comments().into_iter();
        comments.filter(|comment| comment.body.contains(text)).map(|comment| comment.pr).collect()
    }

    /// Waits for a text to be posted with nothing typed, on this pull request and no other.
    #[track_caller]
    pub fn assert_lands(&self, text: &str, pr: usize) {
        self.hub.wait_for_text(text);
        assert_eq!(self.posted(text), [pr]);
    }

    /// Asserts that a plan is on no pull request, and says where it is instead.
    #[track_caller]
    pub fn assert_stays(&self, title: &str, branch: &str, state: &str) {
        assert_eq!(self.posted(title), [0; 0]);
        let plan = self.plan(title);
        assert_eq!((&plan["branch"], &plan["state"]), (&json!(branch), &json!(state)), "{plan:#}");
    }

    pub fn is_watched(&self) -> bool {
        self.watchers().len() == 1
    }

    /// The ids of the running watchers.
    pub fn watchers(&self) -> Vec<u32> {
        let running = super::processes::with_home(&self.home).into_iter();
        running.filter(|(_, command)| command.contains(" watch ")).map(|(id, _)| id).collect()
    }
}

impl Drop for Workshop {
    /// A watcher ends when its lock is gone.
    fn drop(&mut self) {
        self.hub.release();
        let folders = ["my shop/.git", "shop/.bare"].map(|folder| self.home.join(folder));
        eventually("a process lingers", || {
            folders
                .iter()
                .for_each(|it| drop(std::fs::remove_file(it.join("plan-to-git/watcher.lock"))));
            self.processes().is_empty()
        });
    }
}

impl Sandbox {
    /// Adds a line of its own to each file.
    pub fn edit(&self, files: &[&str]) {
        for file in files {
            let old = std::fs::read_to_string(self.dir.join(file)).unwrap_or_default();
            let topic = if *file == "src/cache.rs" { "Speeds up the catalogue" } else { "Changed" };
            self.write(file, format!("{old}// {topic}, {}\n", jiff::Timestamp::now()));
        }
    }

    #[track_caller]
    pub fn commit_all(&self, subject: &str) {
        self.git("add -A");
        Run::finish(self.command("git").args(["commit", "-m", subject]).spawn().unwrap()).ok();
    }

    #[track_caller]
    pub fn push(&self) {
        self.git_with_remote("push --force -u origin HEAD");
    }

    /// Runs git with `origin` leading to the repository beside this one.
    #[track_caller]
    pub fn git_with_remote(&self, args: &str) -> String {
        let origin = self.git("config remote.origin.url");
        self.git(&format!("-c url.{}.insteadOf={origin} {args}", self.remote_folder().display()))
    }

    /// Makes git fail at listing branches, for as long as the returned file exists.
    pub fn break_git(&self) -> PathBuf {
        let git = std::fs::read_link(self.bin.join("git")).unwrap();
        let fail = r#"[ -e "$HOME/broken" ] && [ "$1" = for-each-ref ] && exit 128"#;
        self.script("new-git", &format!("{fail}\nexec {} \"$@\"", git.display()));
        std::fs::rename(self.bin.join("new-git"), self.bin.join("git")).unwrap();
        self.write(self.home.join("broken"), "")
    }

    pub fn remote_folder(&self) -> PathBuf {
        self.home.join("remote.git")
    }

    /// The last version with this title on any branch, as `show --json` gives it.
    #[track_caller]
    pub fn plan(&self, title: &str) -> Value {
        let shown: Value = serde_json::from_str(&self.run("show --all --json").ok()).unwrap();
        let mut items = shown["items"].as_array().unwrap().iter();
        items.rfind(|item| item["title"] == title).unwrap_or_else(|| panic!("{shown:#}")).clone()
    }

    #[track_caller]
    pub fn id_of(&self, title: &str) -> String {
        self.plan(title)["id"].as_str().unwrap().to_owned()
    }
}

/// One Codex session, with the hooks that its turns fire.
pub struct Codex {
    rollout: Rollout,
    /// Where it runs.
    pub place: Sandbox,
}

impl Codex {
    pub fn new(place: &Sandbox, number: u64) -> Self {
        Self { rollout: Rollout::new(place, 1000 * number), place: place.clone() }
    }

    /// A new thread that goes on from this one.
    pub fn fork(&self, number: u64) -> Self {
        let header = json!({"forked_from_id": self.rollout.id});
        let rollout = Rollout::with_header(&self.place, 1000 * number, header);
        Self { rollout, place: self.place.clone() }
    }

    /// A turn in plan mode that ends with a draft.
    pub fn draft(&mut self, plan: &str) -> &mut Self {
        self.prompt("plan", "Make a plan for it.");
        self.rollout.plan(plan);
        self.stop()
    }

    /// The user picks "Yes, implement this plan".
    pub fn accept(&mut self, work: impl FnOnce(&Sandbox)) -> &mut Self {
        self.turn("Implement the plan.", work)
    }

    /// A turn outside plan mode.
    pub fn turn(&mut self, prompt: &str, work: impl FnOnce(&Sandbox)) -> &mut Self {
        self.prompt("default", prompt);
        work(&self.place);
        self.rollout.call("shell", "exec_command", &json!({"cmd": "make"})).output("shell", "");
        self.rollout.say("Done.");
        self.stop()
    }

    pub fn prompt(&mut self, mode: &str, text: &str) -> &mut Self {
        // Nobody edits a file and sends a prompt within one tick of the file system's clock.
        sleep(Duration::from_millis(15));
        self.rollout.turn(mode, text);
        let mut payload = self.rollout.stop_payload(None);
        payload["hook_event_name"] = "UserPromptSubmit".into();
        payload["prompt"] = text.into();
        self.place.hook("codex", &payload);
        self
    }

    /// The agent changes files with its own tool, and so reports them.
    pub fn patch(&mut self, files: &[&str]) -> &mut Self {
        self.place.edit(files);
        self.report(files)
    }

    pub fn report(&mut self, files: &[&str]) -> &mut Self {
        let paths =
            files.iter().map(|file| (self.place.dir.join(file).display().to_string(), json!({})));
        let changes = Value::Object(paths.collect());
        let item = json!({"type": "FileChange", "id": files[0], "changes": changes, "status": "completed"});
        self.rollout.event(json!({"type": "item_completed", "item": item}));
        self
    }

    /// The user answers through the question tool.
    pub fn ask(&mut self, question: &str, answer: &str) -> &mut Self {
        let payload = self.rollout.ask(question, false, answer, "");
        let mut with_transcript = self.rollout.stop_payload(None);
        with_transcript.as_object_mut().unwrap().extend(payload.as_object().unwrap().clone());
        self.place.hook("codex", &with_transcript);
        self
    }

    /// Writes a file with the patch tool, so that the turn's end reports it.
    pub fn write(&mut self, path: &str, text: impl AsRef<[u8]>) -> &mut Self {
        self.place.write(path, text);
        self.report(&[path])
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.rollout.say(text);
        self
    }

    pub fn stop(&mut self) -> &mut Self {
        self.place.hook("codex", &self.rollout.stop_payload(None));
        self.rollout.end();
        self.place.wait_for_look();
        sleep(Duration::from_millis(15));
        self
    }
}

/// One Claude Code session, by its hooks alone.
pub struct Claude {
    pub place: Sandbox,
}

impl Claude {
    pub fn new(place: &Sandbox) -> Self {
        Self { place: place.clone() }
    }

    /// The plan's dialog opens.
    pub fn present(&self, plan: &str) -> &Self {
        self.hook("UserPromptSubmit", "plan", json!({"prompt": "Make a plan for it."}));
        self.hook(
            "PreToolUse",
            "plan",
            json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": plan}}),
        )
    }

    pub fn approve(&self, plan: &str, work: impl FnOnce(&Sandbox)) -> &Self {
        self.present(plan);
        let result =
            json!({"tool_name": "ExitPlanMode", "tool_input": {}, "tool_response": {"plan": plan}});
        self.hook("PostToolUse", "acceptEdits", result);
        self.finish(work)
    }

    pub fn turn(&self, prompt: &str, work: impl FnOnce(&Sandbox)) -> &Self {
        self.hook("UserPromptSubmit", "acceptEdits", json!({"prompt": prompt}));
        self.finish(work)
    }

    fn finish(&self, work: impl FnOnce(&Sandbox)) -> &Self {
        work(&self.place);
        self.hook("Stop", "acceptEdits", json!({"last_assistant_message": "Done."}));
        self.place.wait_for_look();
        self
    }

    fn hook(&self, event: &str, mode: &str, mut payload: Value) -> &Self {
        sleep(Duration::from_millis(15));
        payload["hook_event_name"] = event.into();
        payload["session_id"] = "claude".into();
        payload["permission_mode"] = mode.into();
        payload["transcript_path"] =
            json!(self.place.write(self.place.home.join(".claude/projects/shop/claude.jsonl"), ""));
        self.place.hook("claude", &payload);
        sleep(Duration::from_millis(15));
        self
    }
}

/// The work of a turn that changes nothing.
pub fn nothing(_: &Sandbox) {}

/// The work of a turn that changes these files.
pub fn editing<'a>(files: &'a [&'a str]) -> impl FnOnce(&Sandbox) + 'a {
    move |place| place.edit(files)
}
