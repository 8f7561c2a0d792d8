//! A real Gitea on loopback, under a sub-path, for as long as a test runs.

use std::collections::HashMap;
use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Run, Sandbox, eventually};

/// Gitea refuses to run as root.
const NOBODY: u32 = 65_534;
const SUB_PATH: &str = "/code";

pub struct Gitea {
    pub url: String,
    address: SocketAddr,
    tokens: HashMap<&'static str, String>,
    process: Child,
    _home: TempDir,
}

impl Gitea {
    pub fn start(users: &[&'static str]) -> Self {
        let home = tempfile::tempdir_in("/tmp").unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let url = format!("http://{address}{SUB_PATH}");
        // The original may lie where only root can look.
        let original = std::env::var_os("LIVE_GITEA").expect("set LIVE_GITEA");
        assert!(
            Command::new("cp")
                .arg(original)
                .arg(home.path().join("gitea"))
                .status()
                .unwrap()
                .success()
        );
        fs::write(home.path().join("app.ini"), settings(home.path(), address)).unwrap();

        let is_root = home.path().metadata().unwrap().uid() == 0;
        let gitea = |args: &str| {
            let mut command = Command::new(home.path().join("gitea"));
            command.arg("-c").arg(home.path().join("app.ini")).args(args.split(' '));
            command.current_dir(&home).env_clear().env("PATH", "/usr/bin:/bin");
            command.env("HOME", home.path()).env("GITEA_WORK_DIR", home.path());
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            if is_root {
                command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
            }
            command
        };
        if is_root {
            for path in [home.path(), &home.path().join("app.ini")] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        let run = |args: &str| Run::finish(gitea(args).spawn().unwrap()).ok();
        run("migrate");
        let mut tokens = HashMap::new();
        for &user in users {
            let details = format!("--email {user}@example.test --must-change-password=false");
            run(&format!("admin user create --username {user} --random-password {details}"));
            let token =
                run(&format!("admin user generate-access-token -u {user} --scopes all --raw"));
            tokens.insert(user, token.trim().to_owned());
        }

        let process = gitea("web").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let server = Self { url, address, tokens, process, _home: home };
        eventually("Gitea does not listen", || TcpStream::connect(address).is_ok());
        server
    }

    /// Gives the sandbox the real `tea`, and logs it and git in.
    pub fn log_in(&self, sandbox: &Sandbox, user: &str) {
        let token = &self.tokens[user];
        let tea = std::env::var("LIVE_TEA").expect("set LIVE_TEA");
        sandbox.script("tea", &format!("exec '{tea}' \"$@\""));
        let login = json!({"name": "test", "url": self.url, "token": token, "user": user});
        sandbox.write(sandbox.home.join(".config/tea/config.yml"), format!("logins:\n  - {login}"));
        let credentials = format!("http://{user}:{token}@{}\n", self.address);
        sandbox.write(sandbox.home.join(".git-credentials"), credentials);
        sandbox.git("config credential.helper store");
    }

    /// Makes a request that has to succeed.
    #[track_caller]
    pub fn api(&self, user: &str, method: &str, path: &str, body: Value) -> Value {
        self.try_api(user, method, path, &body).unwrap_or_else(|answer| panic!("{path}: {answer}"))
    }

    fn try_api(&self, user: &str, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let body = body.to_string();
        let request = [
            format!("{method} {SUB_PATH}/api/v1/{path} HTTP/1.0"),
            format!("Host: {}", self.address),
            format!("Authorization: token {}", self.tokens[user]),
            "Content-Type: application/json".to_owned(),
            format!("Content-Length: {}\r\n\r\n{body}", body.len()),
        ];
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.write_all(request.join("\r\n").as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        if !answer.starts_with("HTTP/1.0 2") {
            return Err(answer);
        }
        Ok(serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap_or_default())
    }

    /// Gitea takes note of a push in the background.
    pub fn wait_for_branch(&self, repo: &str, branch: &str) {
        let get = |path: String| self.try_api("alice", "GET", &path, &json!({}));
        eventually("Gitea does not show the branch", || {
            get(format!("repos/{repo}")).is_ok_and(|repo| repo["empty"] == false)
                && get(format!("repos/{repo}/branches/{branch}")).is_ok()
        });
    }

    /// Opens a pull request in Alice's repository, from the branch `feature` of the user's.
    pub fn open_pull(&self, user: &str, name: &str) {
        self.open_pull_from(user, name, "feature");
    }

    /// Returns the pull request's number.
    pub fn open_pull_from(&self, user: &str, name: &str, branch: &str) -> u64 {
        self.wait_for_branch(&format!("{user}/{name}"), branch);
        let pull = json!({"head": format!("{user}:{branch}"), "base": "main", "title": "A change"});
        self.api(user, "POST", &format!("repos/alice/{name}/pulls"), pull)["number"]
            .as_u64()
            .unwrap()
    }

    /// Gitea first checks for conflicts, in the background.
    pub fn merge(&self, repo: &str, number: u64, style: &str) {
        let path = format!("repos/{repo}/pulls/{number}/merge");
        eventually("Gitea does not merge", || {
            self.try_api("alice", "POST", &path, &json!({"Do": style})).is_ok()
        });
    }

    /// The comments on a repository's first pull request.
    pub fn comments(&self, repo: &str) -> Vec<String> {
        let list = self.api("alice", "GET", &format!("repos/{repo}/issues/1/comments"), json!({}));
        list.as_array().unwrap().iter().map(|it| it["body"].as_str().unwrap().into()).collect()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn settings(home: &Path, address: SocketAddr) -> String {
    let port = address.port();
    let home = home.display();
    format!(
        "[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://{address}{SUB_PATH}/
LOCAL_ROOT_URL = http://{address}{SUB_PATH}/
USE_SUB_URL_PATH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
"
    )
}
