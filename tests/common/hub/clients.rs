//! The clients' logins, and what their stand-ins do. The live tests run the same cases through
//! the real ones.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::http::{Request, Response, respond};
use super::{Forge, Shared, State, VIEWER};

const TOKEN: &str = "dummy-token";
const TEA_LOGIN: &str = "hub";

/// Compiles the stand-in on first use. Cargo builds no example for a single test target.
pub fn stand_in() -> &'static PathBuf {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let name = format!("client-{:x}", hasher.hash_one(include_str!("stand_in.rs")));
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if !program.exists() {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/hub/stand_in.rs");
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            let built = folder.path().join("client");
            let mut rustc = Command::new("rustc");
            rustc.args(["--edition=2024", source, "-o"]).arg(&built);
            assert!(rustc.status().unwrap().success());
            fs::rename(built, &program).unwrap();
        }
        program
    })
}

/// Writes a real client's config, and returns the path of the file that holds its login.
pub fn log_in(folder: &Path, state: &State, port: SocketAddr) -> PathBuf {
    let State { host, sub_path, web_address, .. } = state;
    let (file, login) = match state.forge {
        Forge::GitHub => {
            let socket = folder.join("socket");
            let config = format!("version: '1'\nhttp_unix_socket: {}\n", socket.display());
            fs::write(folder.join("config.yml"), config).unwrap();
            let login = |host| format!("{host}:\n  user: {VIEWER}\n  oauth_token: {TOKEN}\n");
            ("hosts.yml", BTreeSet::from(["github.com", host]).into_iter().map(login).collect())
        }
        Forge::GitLab => {
            let api = format!("api_host: {port}{sub_path}\n    api_protocol: http");
            ("config.yml", format!("hosts:\n  {host}:\n    {api}\n    token: {TOKEN}\n"))
        }
        Forge::Gitea => {
            fs::create_dir(folder.join("tea")).unwrap();
            let mut login = json!({"name": TEA_LOGIN, "token": TOKEN, "user": VIEWER});
            login["url"] = json!(web_address);
            login["ssh_host"] = json!(host);
            ("tea/config.yml", format!("logins:\n  - {login}\n"))
        }
    };
    let file = folder.join(file);
    fs::write(&file, login).unwrap();
    // glab refuses any other mode.
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    file
}

/// One start of a stand-in.
#[derive(Clone, Debug)]
pub struct Call {
    pub args: Vec<String>,
    vars: String,
    input: String,
}

/// Its exit code, stdout and stderr.
type Output = (i32, String, String);

impl Call {
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.args.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str())
    }

    /// The one argument after `api --include` that is neither an option nor its value.
    fn endpoint(&self) -> &str {
        let mut args = self.args[2..].iter();
        loop {
            match args.next().unwrap() {
                option if option.starts_with('-') => args.next(),
                endpoint => return endpoint,
            };
        }
    }
}

/// Answers what a stand-in has sent.
pub fn run(shared: &Arc<Shared>, sent: &str) -> String {
    let [args, vars, input] = sent.splitn(3, '\0').collect::<Vec<_>>()[..] else {
        return String::new();
    };
    let args = args.lines().map(String::from).collect();
    let call = Call { args, vars: vars.into(), input: input.into() };
    shared.state().calls.push(call.clone());
    let (code, stdout, stderr) = match call.args[0].as_str() {
        "api" if call.args[1] != "--help" => api(shared, &call),
        _ => (0, offline(shared, &call), String::new()),
    };
    format!("{code}\0{stdout}\0{stderr}")
}

fn offline(shared: &Shared, call: &Call) -> String {
    let state = shared.state();
    let host = state.host;
    let is_gh = state.forge == Forge::GitHub;
    let args: Vec<_> = call.args.iter().map(String::as_str).collect();
    match args[..] {
        ["--version"] => format!("{} version 0.0.0", state.forge.program()),
        ["config", "get", "host"] => call.var("GITLAB_HOST").unwrap_or("gitlab.com").into(),
        _ if state.is_logged_out => String::new(),
        ["config", "get", "user", "--host", asked] if asked == host && is_gh => VIEWER.into(),
        ["config", "get", "token", "--host", asked] if asked == host => TOKEN.into(),
        ["config", "get", "api_host", "--host", asked] if asked == host => {
            format!("{host}{}", state.sub_path)
        }
        ["logins", "list", "-o", "json"] => {
            let url = &state.web_address;
            json!([{"name": TEA_LOGIN, "url": url, "ssh_host": host, "user": VIEWER, "default": "false"}]).to_string()
        }
        _ => String::new(),
    }
}

fn api(shared: &Arc<Shared>, call: &Call) -> Output {
    let failure = |code: i32, stderr: &str| (code, String::new(), stderr.to_owned());
    let state = shared.state();
    let forge = state.forge;
    if state.is_logged_out {
        return match forge {
            Forge::GitHub => failure(4, "To get started with GitHub CLI, run:  gh auth login"),
            Forge::GitLab => failure(1, "  ERROR  \n\n  Unauthenticated.  "),
            Forge::Gitea => failure(1, "Error: Login name 'hub' does not exist"),
        };
    }
    if state.is_unplugged {
        return failure(1, "dial tcp: connect: connection refused");
    }
    let root = format!("{}{}", state.sub_path, forge.api_root());
    let mut request = Request {
        method: call.option("-X").unwrap_or("GET").into(),
        host: call.option("--hostname").unwrap_or(state.host).into(),
        path: format!("{root}/{}", call.endpoint()),
        body: match call.option("-F") {
            Some(_) => json!({"body": call.input.strip_suffix('\n').unwrap_or(&call.input)}),
            None => serde_json::from_str(&call.input).unwrap_or_default(),
        },
    };
    drop(state);

    let mut response = respond(shared, request.clone());
    if let Some(path) = response.as_ref().and_then(Response::location) {
        request.method = "GET".into();
        request.path = path.into();
        response = respond(shared, request);
    }
    let Some(response) = response else { return failure(1, "Post: EOF") };
    let head = format!("HTTP/1.1 {} Status\n{}", response.status, response.headers);
    let has_colour = call.var("CLICOLOR_FORCE").is_some()
        || (forge == Forge::GitHub && call.var("GH_FORCE_TTY").is_some());
    let body = format!("{}{}", if has_colour { "\x1b[1;37m" } else { "" }, response.text());
    match (forge, response.status) {
        (Forge::Gitea, _) => (0, body, format!("{head}\n")),
        (_, ..400) => (0, format!("{head}\r\n{body}"), String::new()),
        (_, status) => (1, format!("{head}\r\n{body}"), format!("HTTP {status}")),
    }
}
