//! The few requests that we make, answered as GitLab answers them.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::state::id_of;
use super::{Comment, OUTSIDER, Pr, REPO, State, VIEWER};

const PAGE: usize = 100;
const REPORTER: u32 = 20;
const DEVELOPER: u32 = 30;

pub fn answer(state: &mut State, request: &Request) -> Response {
    let route = request.route(&format!("{}/api/v4", state.sub_path));
    let route: Vec<_> = route.iter().map(String::as_str).collect();
    let (repo, rest) = match route[..] {
        ["user"] => return Response::new(200, user(VIEWER)),
        ["projects", key, ref rest @ ..] => (repository(state, key), rest),
        _ => return Response::not_found(),
    };
    let Some(repo) = repo else { return Response::not_found() };
    if request.method != "GET" && state.renames.contains_key(route[1]) {
        return Response::refusal(405, "Non GET methods are not allowed for moved projects");
    }
    let has_none = state.without_prs == Some(&repo) && rest.first() == Some(&"merge_requests");
    if state.forbidden == Some(&repo) || has_none {
        return Response::refusal(403, "403 Forbidden");
    }
    match rest {
        ["members", "all", id] => {
            let level = if *id == id_of(OUTSIDER).to_string() { REPORTER } else { DEVELOPER };
            Response::new(200, json!({"access_level": level}))
        }
        ["repository", "commits", commit, "merge_requests"] => {
            let ids = state.holding(&repo, commit);
            page(request, ids.into_iter().map(|id| merge_request(state, id)).collect())
        }
        [] => Response::new(200, project(state, &repo)),
        ["merge_requests"] => {
            let ids = state.listed(&repo, |pr| is_asked_for(pr, request));
            page(request, ids.into_iter().map(|id| merge_request(state, id)).collect())
        }
        ["merge_requests", number, rest @ ..] => match state.numbered(&repo, number) {
            Some(pr) => within(state, pr, request, rest),
            None => Response::not_found(),
        },
        _ => Response::not_found(),
    }
}

fn is_asked_for(pr: &Pr, request: &Request) -> bool {
    let filter = |name: &str, fits: &dyn Fn(&str) -> bool| {
        request.parameter(name).is_none_or(|value| fits(&value))
    };
    filter("state", &|state| state == "all" || state == state_of(pr))
        && filter("source_branch", &|branch| branch == pr.head)
        && filter("scope", &|scope| scope == "all" || pr.author == VIEWER)
        && filter("updated_after", &|time| pr.updated_at() >= time.parse().unwrap())
}

fn state_of(pr: &Pr) -> String {
    if pr.state == "OPEN" { "opened".into() } else { pr.state.to_lowercase() }
}

/// Answers a request about one merge request.
fn within(state: &mut State, pr: usize, request: &Request, route: &[&str]) -> Response {
    let repo = state.pr(pr).repo;
    match (request.method.as_str(), route) {
        ("GET", []) => Response::new(200, merge_request(state, pr)),
        ("GET", ["notes"]) => {
            let event = json!({"id": 1, "body": "pushed", "author": user(VIEWER), "system": true});
            let mut notes = vec![event];
            notes.extend(state.comments_on(pr).map(note));
            if request.parameter("sort").is_none_or(|sort| sort != "asc") {
                notes.reverse();
            }
            page(request, notes)
        }
        _ if state.pr(pr).locked => Response::refusal(403, "403 Forbidden"),
        ("POST", ["notes"]) => match request.body["body"].as_str() {
            Some(body) if body.chars().count() <= 1_000_000 => {
                let body = body.replace('\r', "");
                Response::new(201, note(&state.store(pr, VIEWER, body.trim_end())))
            }
            _ => Response::refusal(400, "400 Bad request"),
        },
        ("DELETE", ["notes", id]) if state.delete(repo, id) => Response::new(204, Value::Null),
        _ => Response::not_found(),
    }
}

/// The repository that a path or an id stands for.
fn repository(state: &State, key: &str) -> Option<String> {
    let used = state.prs.iter().flat_map(|pr| [pr.repo, pr.from]);
    let mut names = used.chain([REPO, "alice/shop", "bob/shop"]);
    state.repository(names.find(|name| id_of(name).to_string() == key).unwrap_or(key))
}

fn project(state: &State, repo: &str) -> Value {
    let access = state.can_push(repo).then(|| json!({"access_level": DEVELOPER}));
    json!({
        "id": id_of(repo),
        "web_url": state.repository_url(repo),
        "visibility": "public",
        "merge_requests_access_level": if state.without_prs == Some(repo) { "disabled" } else { "enabled" },
        "permissions": {"project_access": null, "group_access": access},
        "forked_from_project": state.parent(repo).map(|parent| json!({"id": id_of(parent)})),
    })
}

fn merge_request(state: &State, id: usize) -> Value {
    let pr = state.pr(id);
    json!({
        "iid": state.number(id),
        "web_url": state.url(id),
        "state": state_of(pr),
        "discussion_locked": pr.locked.then_some(true),
        "author": user(pr.author),
        "created_at": pr.opened_at,
        "updated_at": pr.updated_at(),
        "merged_at": pr.merge_time(),
        "source_project_id": id_of(pr.from),
        "source_branch": pr.head,
        "target_branch": pr.base,
        "title": "A change",
        "merge_commit_sha": pr.landed.last(),
        "sha": state.head_commit(id),
    })
}

fn note(comment: &Comment) -> Value {
    json!({"id": comment.id, "body": comment.body, "author": user(comment.author), "system": false})
}

fn user(name: &str) -> Value {
    json!({"id": id_of(name), "username": name})
}

fn page(request: &Request, items: Vec<Value>) -> Response {
    let (shown, next) = request.page(&items, PAGE);
    Response::new(200, shown).with("X-Next-Page", next.map(|it| it.to_string()).unwrap_or_default())
}
