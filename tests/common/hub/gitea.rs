//! The few requests that we make, answered as Gitea answers them.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::state::{git, id_of};
use super::{Comment, Pr, State, VIEWER};

const PAGE: usize = 50;

pub fn answer(state: &mut State, request: &Request) -> Response {
    let route = request.route(&format!("{}/api/v1", state.sub_path));
    let route: Vec<_> = route.iter().map(String::as_str).collect();
    let (name, rest) = match route[..] {
        ["user"] => return Response::new(200, user(VIEWER)),
        ["repos", owner, name, ref rest @ ..] => (format!("{owner}/{name}"), rest),
        _ => return Response::not_found(),
    };
    let Some(repo) = state.repository(&name) else { return Response::not_found() };
    if repo != name {
        return Response::new(301, Value::Null)
            .with("Location", request.path.replace(&name, &repo));
    }
    if state.forbidden == Some(&repo) {
        return Response::refusal(403, "Forbidden");
    }
    let method = request.method.as_str();
    let response = match (method, rest) {
        ("GET", ["pulls", ..]) if state.without_prs == Some(&repo) => None,
        ("GET", ["assignees"]) => Some(Response::new(200, [VIEWER, "bob"].map(user).into())),
        ("GET", ["commits", commit, "pull"]) => {
            let ids = state.listed(&repo, |pr| pr.landed.last().is_some_and(|it| it == commit));
            ids.first().map(|&id| Response::new(200, pull(state, id)))
        }
        ("GET", ["pulls", number, "commits"]) => state.numbered(&repo, number).map(|id| {
            Response::new(200, state.commits_of(id).iter().map(|it| commit(state, it)).collect())
        }),
        ("GET", []) => Some(Response::new(200, repository(state, &repo))),
        ("GET", ["pulls"]) => Some(pulls(state, &repo, request)),
        ("GET", ["pulls", number]) => {
            state.numbered(&repo, number).map(|id| Response::new(200, pull(state, id)))
        }
        ("GET", ["issues", number, "comments"]) => state.numbered(&repo, number).map(|id| {
            Response::new(200, state.comments_on(id).map(|it| comment(state, it)).collect())
        }),
        ("POST", ["issues", number, "comments"]) => {
            state.numbered(&repo, number).map(|id| post(state, id, request))
        }
        ("DELETE", ["issues", "comments", id]) => {
            state.delete(&repo, id).then(|| Response::new(204, Value::Null))
        }
        _ => None,
    };
    response.unwrap_or_else(Response::not_found)
}

fn pulls(state: &State, repo: &str, request: &Request) -> Response {
    let is_asked_for = |pr: &Pr| {
        request.parameter("state").is_some_and(|state| state == "all" || state == state_of(pr))
            && request.parameter("poster").is_none_or(|poster| poster == pr.author)
    };
    let ids = match request.parameter("sort").as_deref() {
        Some("recentupdate") => state.listed_by_update(repo, is_asked_for),
        _ => state.listed(repo, is_asked_for),
    };
    let pulls: Vec<_> = ids.into_iter().map(|id| pull(state, id)).collect();
    match request.page(&pulls, PAGE) {
        (shown, Some(next)) => {
            Response::new(200, shown).with("Link", format!("<?page={next}>; rel=\"next\""))
        }
        (shown, None) => Response::new(200, shown),
    }
}

fn post(state: &mut State, pr: usize, request: &Request) -> Response {
    if state.pr(pr).locked {
        return Response::refusal(403, "You cannot comment on a locked issue.");
    }
    let stored = state.store(pr, VIEWER, request.body["body"].as_str().unwrap());
    Response::new(201, comment(state, &stored))
}

fn repository(state: &State, repo: &str) -> Value {
    json!({
        "full_name": repo,
        "html_url": state.repository_url(repo),
        "private": false,
        "has_pull_requests": state.without_prs != Some(repo),
        "permissions": {"push": state.can_push(repo)},
        "parent": state.parent(repo).map(|parent| json!({"full_name": parent})),
    })
}

fn pull(state: &State, id: usize) -> Value {
    let pr = state.pr(id);
    json!({
        "number": state.number(id),
        "html_url": state.url(id),
        "state": state_of(pr),
        "title": "A change",
        "is_locked": pr.locked,
        "user": user(pr.author),
        "created_at": pr.opened_at,
        "updated_at": pr.updated_at(),
        "merged_at": pr.merge_time(),
        "merge_commit_sha": pr.landed.last(),
        "head": {"label": pr.head, "sha": state.head_commit(id), "repo": {"full_name": pr.from}},
        "base": {"label": pr.base, "repo": {"full_name": pr.repo}},
    })
}

fn state_of(pr: &Pr) -> &'static str {
    if pr.state == "OPEN" { "open" } else { "closed" }
}

fn commit(state: &State, id: &str) -> Value {
    let mut shown =
        state.clones.iter().map(|it| git(it, &["show", "-s", "--format=%ae %aI %B", id]));
    let shown = shown.find(|shown| !shown.is_empty()).unwrap();
    let [email, date, message] = shown.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!() };
    json!({"sha": id, "commit": {"author": {"email": email, "date": date}, "message": message}})
}

fn comment(state: &State, comment: &Comment) -> Value {
    json!({
        "id": comment.id,
        "html_url": state.comment_url(comment),
        "body": comment.body,
        "user": user(comment.author),
    })
}

fn user(name: &str) -> Value {
    json!({"id": id_of(name), "login": name, "username": name})
}
