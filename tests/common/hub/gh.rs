//! What the stand-in `gh` does. The live tests run the same cases through real ones.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use super::api::{Request, Response};

/// Compiles the stand-in on first use. Cargo builds no example for a single test target.
pub fn stand_in() -> &'static PathBuf {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let version =
            BuildHasherDefault::<DefaultHasher>::new().hash_one(include_str!("stand_in.rs"));
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("gh-{version:x}"));
        if !program.exists() {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/hub/stand_in.rs");
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            let built = folder.path().join("gh");
            let mut rustc = Command::new("rustc");
            assert!(
                rustc
                    .args(["--edition=2024", source, "-o"])
                    .arg(&built)
                    .status()
                    .unwrap()
                    .success()
            );
            std::fs::rename(built, &program).unwrap();
        }
        program
    })
}

/// Answers a call with its stdout, a NUL and its stderr.
pub fn run(call: &str, send: impl Fn(Request) -> Option<Response>) -> String {
    let [args, input, remotes, gh_repo] = call.split('\0').collect::<Vec<_>>()[..] else {
        return String::new();
    };
    let args: Vec<_> = args.split(' ').collect();
    if let ["api", "--include", "--hostname", host, "-X", "POST", path, "--input", "-"] = args[..] {
        let body = serde_json::from_str(input).unwrap_or_default();
        let Some(response) = send(Request { host: host.into(), path: format!("/{path}"), body })
        else {
            return "\0Post: EOF".into();
        };
        let Response { status, headers, body } = &response;
        let stderr = complaint(&response).unwrap_or_default();
        return format!("HTTP/1.1 {status} Status\n{headers}\r\n{body}\0{stderr}");
    }
    let chosen = option(&args, "--repo=").or(Some(gh_repo).filter(|repo| !repo.is_empty()));
    let read = base(chosen.filter(|_| args[0] == "pr"), remotes).and_then(|r| read(&args, r, send));
    read.map_or_else(|stderr| format!("\0{stderr}"), |value| format!("{value}\n\0"))
}

fn read(
    args: &[&str],
    [host, owner, name]: [&str; 3],
    send: impl Fn(Request) -> Option<Response>,
) -> Result<Value, String> {
    let ask = |query: &str, mut variables: Value| {
        (variables["owner"], variables["repo"]) = (owner.into(), name.into());
        let body = json!({"query": query, "variables": variables});
        let response = send(Request { host: host.into(), path: "/graphql".into(), body });
        let response = response.ok_or("Post: EOF")?;
        complaint(&response).map_or(Ok(response.body["data"]["repository"].clone()), Err)
    };
    match args {
        ["repo", "view", ..] => ask("repository", json!({})),
        ["pr", "view", number, ..] => {
            let number: u64 = number.parse().unwrap();
            Ok(ask("pullRequest", json!({"number": number}))?["pullRequest"].take())
        }
        ["pr", "list", ..] => {
            let (mut pulls, mut cursor) = (Vec::new(), Value::Null);
            loop {
                let variables = json!({"headBranch": option(args, "--head="), "endCursor": cursor});
                let page = ask("pullRequests", variables)?["pullRequests"].take();
                pulls.extend_from_slice(page["nodes"].as_array().unwrap());
                cursor = page["pageInfo"]["endCursor"].clone();
                if page["pageInfo"]["hasNextPage"] == false {
                    return Ok(pulls.into());
                }
            }
        }
        _ => Err(format!("the stand-in does not know {args:?}")),
    }
}

/// The host, owner and name of the repository to look in.
fn base<'a>(chosen: Option<&'a str>, remotes: &'a str) -> Result<[&'a str; 3], String> {
    let url = |name| remotes.lines().find_map(|line| line.strip_prefix(name)?.split(' ').next());
    let url = chosen.or(url("upstream\t")).or(url("origin\t")).ok_or("no git remotes found")?;
    match url.trim_end_matches(".git").rsplit(['/', ':', '@']).collect::<Vec<_>>()[..] {
        [name, owner] => Ok(["github.com", owner, name]),
        [name, owner, host, ..] if host.starts_with("github.") => Ok([host, owner, name]),
        _ => Err("none of the git remotes configured point to a known GitHub host".into()),
    }
}

fn option<'a>(args: &[&'a str], name: &str) -> Option<&'a str> {
    args.iter().find_map(|arg| arg.strip_prefix(name))
}

fn complaint(Response { status, body, .. }: &Response) -> Option<String> {
    let message = body["message"].as_str().unwrap_or_default();
    let refusal = (*status >= 400).then(|| format!("gh: {message} (HTTP {status})"));
    refusal.or(body["errors"][0]["message"].as_str().map(|message| format!("gh: {message}")))
}
