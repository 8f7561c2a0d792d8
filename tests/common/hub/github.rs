//! The few requests that we make, answered as GitHub answers them.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::{Comment, State, VIEWER};

const PAGE: usize = 100;

pub fn answer(state: &mut State, request: &Request) -> Response {
    if request.host.trim_start_matches("api.") != state.host {
        return Response::not_found();
    }
    if let Some(query) = request.body["query"].as_str() {
        return graphql(state, query, &request.body["variables"]);
    }
    let route = request.route(if request.path.starts_with("/api/v3") { "/api/v3" } else { "" });
    let route: Vec<_> = route.iter().map(String::as_str).collect();
    // Nothing else is answered, not even `/user`, which an app's token may not ask for.
    let ["repos", owner, name, "issues", rest @ ..] = &route[..] else {
        return Response::not_found();
    };
    let Some(repo) = state.repository(&format!("{owner}/{name}")) else {
        return Response::not_found();
    };
    match (request.method.as_str(), rest) {
        ("POST", [number, "comments"]) => match state.numbered(&repo, number) {
            Some(pr) => post(state, pr, request.body["body"].as_str().unwrap()),
            None => Response::not_found(),
        },
        ("DELETE", ["comments", id]) if state.delete(&repo, id) => Response::new(204, Value::Null),
        _ => Response::not_found(),
    }
}

/// GraphQL reports errors with a 200.
pub fn error(kind: &str, message: &str) -> Response {
    Response::new(200, json!({"errors": [{"type": kind, "message": message}]}))
}

fn post(state: &mut State, pr: usize, body: &str) -> Response {
    if state.pr(pr).locked {
        return Response::refusal(403, "Unable to create comment because issue is locked.");
    }
    if body.chars().count() > 65_536 {
        return Response::refusal(422, "Validation Failed");
    }
    let comment = state.store(pr, VIEWER, body);
    Response::new(201, json!({"id": comment.id, "html_url": state.comment_url(&comment)}))
}

/// Goes by the variables and gives every field that we ever ask for, so the query is not parsed.
fn graphql(state: &State, query: &str, variables: &Value) -> Response {
    let named = |suffix: &str| {
        let text = |name: &str| variables[format!("{name}{suffix}")].as_str();
        Some(format!("{}/{}", text("owner")?, text("name")?))
    };
    let mut data = json!({"__typename": "Query"});
    if let Some(name) = named("") {
        data["repository"] = state.repository(&name).map(|it| found(state, &it, variables)).into();
    }
    for (index, name) in (0..).map_while(|index| named(&index.to_string())).enumerate() {
        let with_parent = |repo: String| {
            let mut repository = found(state, &repo, variables);
            if query.contains("parent {") {
                let parent = state.parent(&repo).map(|parent| found(state, parent, variables));
                repository["parent"] = parent.into();
            }
            repository
        };
        data[format!("r{index}")] = state.repository(&name).map(with_parent).into();
    }
    let is_missing = |it: &Value| it.is_null() || it.get("pullRequest") == Some(&Value::Null);
    let mut response = Response::new(200, json!({}));
    if data.as_object().unwrap().values().any(is_missing) {
        response = error("NOT_FOUND", "Could not resolve to a node.");
    }
    response.body["data"] = data;
    response
}

/// A repository, with what the variables ask for in it.
fn found(state: &State, repo: &str, variables: &Value) -> Value {
    let after = variables["after"].as_str();
    let mut found = json!({
        "nameWithOwner": repo,
        "url": state.repository_url(repo),
        "isPrivate": false,
        "viewerPermission": if state.can_push(repo) { "WRITE" } else { "READ" },
    });
    if let Some(number) = variables.get("number") {
        let with_comments = |id: usize| {
            let mut pull = pull(state, id);
            let comments = state.comments_on(id).map(|it| comment(state, it));
            pull["comments"] = page(comments.collect(), after);
            pull
        };
        found["pullRequest"] = state.numbered(repo, &number.to_string()).map(with_comments).into();
    }
    let heads = (0..).map_while(|index| variables[format!("head{index}")].as_str());
    for (index, head) in heads.enumerate() {
        let open = state.listed(repo, |pr| pr.head == head && pr.state == "OPEN");
        let merged = state.listed_by_update(repo, |pr| pr.head == head && pr.state == "MERGED");
        for (alias, ids) in [(format!("h{index}"), open), (format!("m{index}"), merged)] {
            found[alias] = page(ids.into_iter().map(|id| pull(state, id)).collect(), after);
        }
    }
    found
}

fn pull(state: &State, id: usize) -> Value {
    let pr = state.pr(id);
    json!({
        "number": state.number(id),
        "url": state.url(id),
        "state": pr.state,
        "locked": pr.locked,
        "viewerDidAuthor": pr.author == VIEWER,
        "createdAt": pr.opened_at,
        "updatedAt": pr.updated_at(),
        "mergedAt": pr.merge_time(),
        "baseRefName": pr.base,
        "headRefName": pr.head,
        "headRefOid": state.head_commit(id),
        "headRepository": {"nameWithOwner": pr.from},
    })
}

fn comment(state: &State, comment: &Comment) -> Value {
    let is_own = comment.author == VIEWER;
    json!({"url": state.comment_url(comment), "body": comment.body, "viewerDidAuthor": is_own})
}

fn page(items: Vec<Value>, after: Option<&str>) -> Value {
    let start = after.map_or(0, |cursor| cursor.parse().unwrap()).min(items.len());
    let end = items.len().min(start + PAGE);
    let info = json!({"hasNextPage": end < items.len(), "endCursor": end.to_string()});
    json!({"nodes": items[start..end], "pageInfo": info})
}
