//! A small GitHub on a Unix socket, with scripted faults. A stand-in `gh` or a real one talks to it.
//!
//! ```ignore
//! let (hub, sandbox) = (Hub::new(), Sandbox::new());
//! hub.attach(&sandbox, &Client::StandIn);
//! hub.add_pr("feature");
//! sandbox.propose("session", "# Plan");
//! assert!(hub.wait_for_comments(1)[0].body.contains("Plan"));
//! ```

mod api;
mod gh;
mod http;

use std::collections::VecDeque;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::Sandbox;

pub const REPO: &str = "acme/shop";
/// Whose token `gh` has.
pub const VIEWER: &str = "alice";
const TOKEN: &str = "dummy-token";
const PATIENCE: Duration = Duration::from_secs(120);

pub enum Client {
    StandIn,
    Real(PathBuf),
}

impl Client {
    /// The real `gh` that a variable such as `LIVE_GH` names.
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
}

impl Pr {
    /// The viewer's open pull request within [`REPO`].
    pub fn new(head: &'static str) -> Self {
        Self { head, repo: REPO, from: REPO, author: VIEWER, state: "OPEN", locked: false }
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
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Answers as usual, so that the next fault hits a later request.
    None,
    Unauthorized,
    /// The hourly limit, which resets in so many seconds.
    RateLimit(u64),
    /// A 403 with `Retry-After`.
    SecondaryLimit(u64),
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
struct State {
    host: &'static str,
    /// Numbered from 1, across all repositories.
    prs: Vec<Pr>,
    comments: Vec<Comment>,
    requests: Vec<Op>,
    faults: VecDeque<(Op, Fault)>,
    releases: usize,
    stopped: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct Hub {
    folder: TempDir,
    shared: Arc<Shared>,
}

impl Hub {
    pub fn new() -> Self {
        Self::on("github.com")
    }

    /// An Enterprise server. `gh` is also logged in to github.com, where nothing is found.
    pub fn on(host: &'static str) -> Self {
        // A socket's path is limited to about 100 bytes.
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let socket = folder.path().join("socket");
        let config = format!("version: '1'\nhttp_unix_socket: {}\n", socket.display());
        fs::write(folder.path().join("config.yml"), config).unwrap();
        let login = |host| format!("{host}:\n  user: {VIEWER}\n  oauth_token: {TOKEN}\n");
        let hosts = std::collections::BTreeSet::from(["github.com", host]).into_iter().map(login);
        fs::write(folder.path().join("hosts.yml"), hosts.collect::<String>()).unwrap();

        let hub = Self { folder, shared: Arc::default() };
        hub.state().host = host;
        let (listener, shared) = (UnixListener::bind(socket).unwrap(), hub.shared.clone());
        thread::spawn(move || {
            let running = |_: &_| !shared.state.lock().unwrap().stopped;
            for stream in listener.incoming().flatten().take_while(running) {
                let shared = shared.clone();
                thread::spawn(move || http::serve(&shared, stream));
            }
        });
        hub
    }

    /// Makes the sandbox's `gh` talk to this hub, whatever environment it is run in.
    pub fn attach(&self, sandbox: &Sandbox, client: &Client) {
        let program = match client {
            Client::StandIn => gh::stand_in(),
            Client::Real(path) => path,
        };
        let (config, program) = (self.folder.path().display(), program.display());
        let script =
            format!("#!/bin/sh\nGH_CONFIG_DIR='{config}' GH_TELEMETRY=0 exec '{program}' \"$@\"\n");
        let gh = sandbox.bin.join("gh");
        fs::remove_file(&gh).unwrap();
        fs::write(&gh, script).unwrap();
        fs::set_permissions(gh, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn log_out(&self) {
        fs::remove_file(self.folder.path().join("hosts.yml")).unwrap();
    }

    /// Runs `during` while no connection can be made.
    pub fn unplugged<T>(&self, during: impl FnOnce() -> T) -> T {
        let [socket, away] = ["socket", "away"].map(|name| self.folder.path().join(name));
        fs::rename(&socket, &away).unwrap();
        let result = during();
        fs::rename(away, socket).unwrap();
        result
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
        self.shared.state.lock().unwrap()
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.state().stopped = true;
        self.release();
        // The listener only notices when it is woken.
        let _ = UnixStream::connect(self.folder.path().join("socket"));
    }
}

impl State {
    fn store(&mut self, pr: usize, author: &'static str, body: &str) -> Comment {
        // Real ids no longer fit in 32 bits.
        let id = 5_000_000_001 + self.comments.len() as u64;
        let comment = Comment { id, pr, author, body: body.to_owned() };
        self.comments.push(comment.clone());
        comment
    }
}
