//! Times `why` beside `git blame` on the same lines, in a repository with a long history.

use std::fmt::Write;
use std::fs::{self, File};

use serde_json::json;

use super::stopwatch::{Scene, compare, time};
use super::{Result, finished};

const FILE: &str = "src/limit.rs";
/// How many of the commits add a function to [`FILE`].
const WRITERS: usize = 50;

pub fn all(scale: usize) -> Result {
    let commits = 20_000 * scale;
    for plans in [0, 10_000 * scale] {
        let scene = if plans == 0 { Scene::new()? } else { finished(plans)? };
        scene.configure("")?;
        answer_at_once(&scene)?;
        grow_history(&scene, commits)?;
        for (what, place, lines) in [("one old line", ":1", "-L1,1"), ("a whole file", "", "-L1,")]
        {
            let blame = || {
                let mut git = scene.command("git");
                git.args(["blame", "-w", lines, FILE]);
                Ok(git)
            };
            let case = format!("`why`, {what}, {commits} commits, {plans} plans finished");
            compare(&case, 5, || scene.ours(&format!("why {FILE}{place}"), ""), blame)?;
        }
    }
    Ok(())
}

/// Makes `gh` say that every commit came from a pull request, without a request.
fn answer_at_once(scene: &Scene) -> Result {
    let page = |nodes| json!({"nodes": nodes, "pageInfo": {"hasNextPage": false}});
    let url = "https://github.com/acme/shop/pull/1";
    let body =
        format!("## Agent Plan Update\n<!-- plan-to-git 1a -->\n\n### Limit\n\nIn `{FILE}`.");
    let comment = json!({"url": format!("{url}#issuecomment-1"), "body": body, "viewerDidAuthor": true, "authorAssociation": "OWNER"});
    let mut pull =
        json!({"number": 1, "url": url, "title": "Limit", "state": "MERGED", "locked": false});
    pull["viewerDidAuthor"] = json!(true);
    pull["mergedAt"] = json!("2020-01-01T00:00:00Z");
    pull["baseRefName"] = json!("main");
    pull["headRefName"] = json!("limit");
    let mut repository = json!({"nameWithOwner": "acme/shop", "url": "", "isPrivate": true});
    repository["pullRequest"] = json!({"comments": page(json!([comment]))});
    for commit in 0..WRITERS {
        repository[format!("c{commit}")] = json!({"associatedPullRequests": page(json!([pull]))});
    }
    let answer = json!({"data": {"r0": repository}});
    fs::write(scene.home().join("answer"), format!("HTTP/2.0 200 OK\n\r\n{answer}"))?;
    Ok(fs::write(scene.home().join("gh"), "#!/bin/sh\nexec cat ~/answer\n")?)
}

/// Each commit rewrites one of a thousand files, and some also add to [`FILE`].
fn grow_history(scene: &Scene, commits: usize) -> Result {
    let mut stream = String::new();
    let mut functions = String::new();
    for number in 0..commits {
        let time = 1_500_000_000 + 600 * number;
        writeln!(stream, "commit refs/heads/long\ncommitter Dev <dev@example.com> {time} +0000")?;
        writeln!(stream, "data 4\nWork")?;
        let other = format!("src/part{}/file{}.rs", number % 20, number % 1000);
        let mut files = vec![(other, format!("const VERSION: usize = {number};\n"))];
        if number % (commits / WRITERS) == 0 {
            writeln!(functions, "fn limit_{number}() -> usize {{\n    {number}\n}}\n")?;
            files.push((FILE.to_owned(), functions.clone()));
        }
        for (path, text) in files {
            writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len())?;
        }
    }
    let path = scene.home().join("history");
    fs::write(&path, stream)?;
    time(scene.command("git").arg("fast-import").stdin(File::open(path)?))?;
    scene.git("checkout long")
}
