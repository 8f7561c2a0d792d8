//! The few requests that we make, answered as GitHub answers them.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::{Comment, OUTSIDER, SIGN_ON, State, VIEWER};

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
    let named = |index: usize| {
        let text = |name: &str| variables[format!("{name}{index}")].as_str();
        Some(format!("{}/{}", text("owner")?, text("name")?))
    };
    let mut data = json!({"viewer": {"login": VIEWER}});
    let mut errors = Vec::new();
    for (index, name) in (0..).map_while(named).enumerate() {
        let alias = format!("r{index}");
        let mut answer = |repo: Option<&str>, path: &[&str]| {
            if repo.is_some() && repo == state.forbidden {
                errors.push(json!({"type": "FORBIDDEN", "path": path, "message": "SAML"}));
                return Value::Null;
            }
            repo.map(|repo| found(state, repo, index, variables)).into()
        };
        let repo = state.repository(&name);
        let mut found = answer(repo.as_deref(), &[&alias]);
        if let Some(repo) = repo.filter(|_| !found.is_null() && query.contains("parent {")) {
            found["parent"] = answer(state.parent(&repo), &[&alias, "parent"]);
        }
        data[alias] = found;
    }
    let is_missing = |it: &Value| it.is_null() || it.get("pullRequest") == Some(&Value::Null);
    let mut response = Response::new(200, json!({}));
    if !errors.is_empty() {
        let link = format!("required; url={SIGN_ON}?authorization_request=1");
        response = Response::new(200, json!({"errors": errors})).with("X-Github-Sso", link);
    } else if data.as_object().unwrap().values().any(is_missing) {
        response = error("NOT_FOUND", "Could not resolve to a node.");
    }
    response.body["data"] = data;
    response
}

/// The query's repository with this index, with what the variables ask for in it.
fn found(state: &State, repo: &str, index: usize, variables: &Value) -> Value {
    let variable = |name: &str| variables.get(name).or(variables.get(format!("{name}{index}")));
    let each = |name: &'static str| {
        (0..).map_while(move |index| variables[format!("{name}{index}")].as_str()).enumerate()
    };
    let after = variable("after").and_then(Value::as_str);
    let pulls = |ids: Vec<usize>| page(ids.into_iter().map(|id| pull(state, id)).collect(), after);
    let mut found = json!({
        "nameWithOwner": repo,
        "url": state.repository_url(repo),
        "isPrivate": false,
        "viewerPermission": if state.can_push(repo) { "WRITE" } else { "READ" },
    });
    if let Some(number) = variable("number") {
        let with_comments = |id: usize| {
            let mut pull = pull(state, id);
            let comments = state.comments_on(id).map(|it| comment(state, it));
            pull["comments"] = page(comments.collect(), after);
            pull
        };
        found["pullRequest"] = state.numbered(repo, &number.to_string()).map(with_comments).into();
    }
    for (index, head) in each("head") {
        let open = state.listed(repo, |pr| pr.head == head && pr.state == "OPEN");
        let merged = state.listed_by_update(repo, |pr| pr.head == head && pr.state == "MERGED");
        found[format!("h{index}")] = pulls(open);
        found[format!("m{index}")] = pulls(merged);
    }
    for (index, commit) in each("commit") {
        let mut ids = state.holding(repo, commit);
        ids.retain(|&id| state.pr(id).state != "CLOSED");
        found[format!("c{index}")] = json!({"associatedPullRequests": pulls(ids)});
    }
    found
}

fn pull(state: &State, id: usize) -> Value {
    let pr = state.pr(id);
    json!({
        "number": state.number(id),
        "url": state.url(id),
        "title": "A change",
        "author": {"login": pr.author},
        "mergeCommit": pr.landed.last().map(|commit| json!({"oid": commit})),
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
    json!({
        "url": state.comment_url(comment),
        "body": comment.body,
        "author": {"login": comment.author},
        "authorAssociation": if comment.author == OUTSIDER { "CONTRIBUTOR" } else { "MEMBER" },
        "viewerDidAuthor": comment.author == VIEWER,
    })
}

fn page(items: Vec<Value>, after: Option<&str>) -> Value {
    let start = after.map_or(0, |cursor| cursor.parse().unwrap()).min(items.len());
    let end = items.len().min(start + PAGE);
    let info = json!({"hasNextPage": end < items.len(), "endCursor": end.to_string()});
    json!({"nodes": items[start..end], "pageInfo": info})
}
