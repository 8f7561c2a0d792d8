//! A small GitHub, GitLab or Gitea with scripted faults. A stand-in or the real client talks to it.
//!
//! ```ignore
//! let (hub, sandbox) = (Hub::new(), Sandbox::new());
//! hub.attach(&sandbox, &Client::StandIn);
//! hub.add_pr("feature");
//! sandbox.propose("session", "# Plan");
//! assert!(hub.wait_for_comments(1)[0].body.contains("Plan"));
//! ```

mod clients;
mod forge;
mod gitea;
mod github;
mod gitlab;
mod http;
mod state;

use std::fs;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use tempfile::TempDir;

pub use self::clients::Call;
pub use self::forge::Forge;
use self::http::Port;
use self::state::State;
use super::Sandbox;

pub const REPO: &str = "acme/shop";
/// Whose token the client has.
pub const VIEWER: &str = "alice";
/// Where GitHub sends a user whose token a repository's organisation has not authorized.
pub const SIGN_ON: &str = "https://github.com/orgs/acme/sso";
/// The one user who has no write access.
pub const OUTSIDER: &str = "mallory";
const PATIENCE: Duration = Duration::from_secs(120);

pub enum Client {
    StandIn,
    Real(PathBuf),
}

impl Client {
    /// The real client that a variable such as `LIVE_GH` names.
    pub fn live(variable: &str) -> Self {
        Self::Real(std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}")).into())
    }
}

#[derive(Clone, Debug)]
pub struct Pr {
    pub head: &'static str,
    pub repo: &'static str,
    /// The repository that holds the head branch.
    pub from: &'static str,
    pub author: &'static str,
    pub state: &'static str,
    pub locked: bool,
    /// Its number in its repository. By default, the id that [`Hub::add`] returns.
    pub number: Option<usize>,
    /// By default, the commit that an attached clone last pushed to the branch.
    pub head_commit: Option<String>,
    pub base: &'static str,
    pub opened_at: Timestamp,
    /// By default, when it was opened. It counts only in the state `MERGED`.
    pub merged_at: Option<Timestamp>,
    /// The commits of its branch, oldest first.
    pub commits: Vec<String>,
    /// The commits that its merge made on the base, oldest first. The last is its merge commit.
    pub landed: Vec<String>,
}

impl Pr {
    /// The viewer's open pull request within [`REPO`].
    pub fn new(head: &'static str) -> Self {
        Self {
            head,
            repo: REPO,
            from: REPO,
            author: VIEWER,
            state: "OPEN",
            locked: false,
            number: None,
            head_commit: None,
            base: "main",
            opened_at: Timestamp::now(),
            merged_at: None,
            commits: Vec::new(),
            landed: Vec::new(),
        }
    }

    fn merge_time(&self) -> Option<Timestamp> {
        (self.state == "MERGED").then(|| self.merged_at.unwrap_or(self.opened_at))
    }

    fn updated_at(&self) -> Timestamp {
        self.merge_time().unwrap_or(self.opened_at)
    }
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub pr: usize,
    pub author: &'static str,
    pub body: String,
}

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    FindPr,
    ListComments,
    Post,
    Delete,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Answers as usual, so that the next fault hits a later request.
    None,
    Unauthorized,
    /// The hourly limit, which resets in so many seconds.
    RateLimit(u64),
    /// A refusal with `Retry-After`.
    SecondaryLimit(u64),
    /// GitHub's 422 for a comment that "was submitted too quickly".
    TooQuickly,
    BadGateway,
    Drop,
    /// Silence until [`Hub::release`], then the usual answer.
    Stall,
    /// Silence until [`Hub::release`], and nothing is stored.
    Hang,
    StoreThenDrop,
    StoreThen502,
    StoreThenHang,
    /// The write lands this long after the client saw it fail.
    DropThenStore(Duration),
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

pub struct Hub {
    pub forge: Forge,
    folder: TempDir,
    login_file: PathBuf,
    port: Mutex<Port>,
    shared: Arc<Shared>,
}

impl Hub {
    pub fn new() -> Self {
        Self::of(Forge::GitHub)
    }

    /// The forge on its usual host.
    pub fn of(forge: Forge) -> Self {
        Self::on(forge, forge.usual_host(), "")
    }

    /// A server of one's own, perhaps under a sub-path such as `/git`. `gh` is also logged in to
    /// github.com, where nothing is found.
    pub fn on(forge: Forge, host: &'static str, sub_path: &'static str) -> Self {
        // A socket's path is limited to about 100 bytes.
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let state = Mutex::new(State { forge, host, sub_path, ..State::default() });
        let shared = Arc::new(Shared { state, changed: Condvar::new() });
        let port = Port::open(([127, 0, 0, 1], 0).into(), shared.clone());
        shared.state().web_address = match forge {
            // tea connects to its login's own address, so here the host serves for ssh alone.
            Forge::Gitea => format!("http://{}{sub_path}", port.address),
            _ => format!("https://{host}{sub_path}"),
        };
        let login_file = clients::log_in(folder.path(), &shared.state(), port.address);

        let listener = UnixListener::bind(folder.path().join("socket")).unwrap();
        fs::hard_link(folder.path().join("socket"), folder.path().join("calls")).unwrap();
        let hub = Self { forge, folder, login_file, port: port.into(), shared: shared.clone() };
        thread::spawn(move || {
            let is_running = |_: &_| !shared.state().stopped;
            for stream in listener.incoming().flatten().take_while(is_running) {
                let shared = shared.clone();
                thread::spawn(move || http::serve(&shared, stream));
            }
        });
        hub
    }

    /// Makes the sandbox's client talk to this hub, whatever environment it is run in. The hub is
    /// also its proxy, so that no request can go elsewhere.
    pub fn attach(&self, sandbox: &Sandbox, client: &Client) {
        let program = match client {
            Client::StandIn => clients::stand_in(),
            Client::Real(path) => path,
        };
        let folder = self.folder.path().display();
        let config =
            format!("HUB_SOCKET='{folder}/calls' {}='{folder}'", self.forge.config_variable());
        let proxy = format!("http://{}", self.port.lock().unwrap().address);
        let network = format!("HTTP_PROXY={proxy} HTTPS_PROXY={proxy} GH_TELEMETRY=0");
        // What is there may be a link, which the script must not be written through.
        let _ = fs::remove_file(sandbox.bin.join(self.forge.program()));
        let run = format!("{config} {network} exec '{}' \"$@\"", program.display());
        sandbox.script(self.forge.program(), &run);
        self.state().clones.push(sandbox.dir.clone());
    }

    /// The address from which a repository is cloned.
    pub fn remote(&self, repo: &str) -> String {
        format!("{}.git", self.state().repository_url(repo))
    }

    pub fn ssh_remote(&self, repo: &str) -> String {
        format!("git@{}:{repo}.git", self.state().host)
    }

    /// A pull request's address.
    pub fn url(&self, pr: usize) -> String {
        self.state().url(pr)
    }

    pub fn log_out(&self) {
        self.state().is_logged_out = true;
        fs::remove_file(&self.login_file).unwrap();
    }

    /// Runs `during` while no connection can be made.
    pub fn unplugged<T>(&self, during: impl FnOnce() -> T) -> T {
        let [socket, away] = ["socket", "away"].map(|name| self.folder.path().join(name));
        let mut port = self.port.lock().unwrap();
        self.state().is_unplugged = true;
        fs::rename(&socket, &away).unwrap();
        port.close();
        let result = during();
        *port = Port::open(port.address, self.shared.clone());
        fs::rename(away, socket).unwrap();
        self.state().is_unplugged = false;
        result
    }

    /// Whether the viewer is a stranger to [`REPO`], which is public, and cannot push to it.
    pub fn set_outside_project(&self, is_outside: bool) {
        self.state().is_outsider = is_outside;
    }

    /// Whether every repository is hidden from the viewer.
    pub fn set_access_lost(&self, is_lost: bool) {
        self.state().has_lost_access = is_lost;
    }

    /// Makes the forge refuse every request about a repository.
    pub fn forbid(&self, repo: &'static str) {
        self.state().forbidden = Some(repo);
    }

    /// GitHub has no such switch.
    pub fn switch_pull_requests_off(&self, repo: &'static str) {
        self.state().without_prs = Some(repo);
    }

    /// Renames a repository. It still answers to its old name.
    pub fn rename(&self, old: &'static str, new: &'static str) {
        let mut state = self.state();
        state.renames.insert(old, new);
        let names = state.prs.iter_mut().flat_map(|pr| [&mut pr.repo, &mut pr.from]);
        names.filter(|name| **name == old).for_each(|name| *name = new);
    }

    /// Opens the viewer's pull request for a branch, and returns its number.
    pub fn add_pr(&self, head: &'static str) -> usize {
        self.add(Pr::new(head))
    }

    pub fn add(&self, pr: Pr) -> usize {
        let mut state = self.state();
        state.prs.push(pr);
        state.prs.len()
    }

    pub fn edit(&self, number: usize, edit: impl FnOnce(&mut Pr)) {
        edit(&mut self.state().prs[number - 1]);
    }

    /// Marks a pull request as merged just now, with the head that was last pushed. `landed` are
    /// the commits that the merge has made on the base, oldest first: a squash or a merge commit,
    /// or each rebased commit. The test makes those itself, and pushes them afterwards.
    pub fn merge(&self, pr: usize, landed: &[&str]) {
        let mut state = self.state();
        state.read_pushes();
        let head_commit = state.head_commit(pr).to_owned();
        let commits = state.commits_of(pr);
        state.prs[pr - 1] = Pr {
            state: "MERGED",
            merged_at: Some(Timestamp::now()),
            head_commit: Some(head_commit),
            commits,
            landed: landed.iter().map(|&commit| commit.to_owned()).collect(),
            ..state.pr(pr).clone()
        };
    }

    /// Makes a pull request vanish with its comments, as an administrator can.
    pub fn remove_pr(&self, pr: usize) {
        let mut state = self.state();
        state.removed_prs.push(pr);
        state.comments.retain(|comment| comment.pr != pr);
    }

    /// The user deletes a comment in the browser.
    pub fn delete_comment(&self, id: u64) {
        self.state().comments.retain(|comment| comment.id != id);
    }

    /// The user edits a comment in the browser.
    pub fn edit_comment(&self, id: u64, body: &str) {
        self.state().comments.iter_mut().find(|it| it.id == id).unwrap().body = body.to_owned();
    }

    pub fn add_comment(&self, pr: usize, author: &'static str, body: &str) {
        self.state().store(pr, author, body);
    }

    /// Makes the next such request go wrong. Faults fire in the order in which they were added.
    pub fn add_fault(&self, op: Op, fault: Fault) {
        self.state().faults.push_back((op, fault));
    }

    /// Ends every silence, and forgets the faults that have not fired.
    pub fn release(&self) {
        let mut state = self.state();
        state.faults.clear();
        state.releases += 1;
        self.shared.changed.notify_all();
    }

    pub fn comments(&self) -> Vec<Comment> {
        self.state().comments.clone()
    }

    pub fn requests(&self) -> Vec<Op> {
        self.state().requests.clone()
    }

    /// Each start of the stand-in client, also for a question that needs no network.
    pub fn calls(&self) -> Vec<Call> {
        self.state().calls.clone()
    }

    /// How often a text stands in the comments.
    pub fn count(&self, text: &str) -> usize {
        self.comments().iter().map(|comment| comment.body.matches(text).count()).sum()
    }

    #[track_caller]
    pub fn wait_for_comments(&self, count: usize) -> Vec<Comment> {
        self.wait_until(|state| state.comments.len() >= count);
        self.comments()
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(|state| state.comments.iter().any(|comment| comment.body.contains(text)));
    }

    #[track_caller]
    pub fn wait_for_requests(&self, op: Op, count: usize) {
        self.wait_until(|state| state.requests.iter().filter(|&&seen| seen == op).count() >= count);
    }

    /// Waits until every fault has fired.
    #[track_caller]
    pub fn wait_for_faults(&self) {
        self.wait_until(|state| state.faults.is_empty());
    }

    #[track_caller]
    fn wait_until(&self, done: impl Fn(&State) -> bool) {
        let waited = self.shared.changed.wait_timeout_while(self.state(), PATIENCE, |s| !done(s));
        let timed_out = waited.unwrap().1.timed_out();
        assert!(!timed_out, "waited in vain; the requests were {:?}", self.requests());
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state()
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.state().stopped = true;
        self.release();
        self.port.get_mut().unwrap_or_else(|it| it.into_inner()).close();
        // The listener only notices when it is woken.
        let _ = UnixStream::connect(self.folder.path().join("socket"));
    }
}
