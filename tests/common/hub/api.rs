//! The few requests that we make, answered as GitHub answers them.

use serde_json::{Value, json};

use super::{Comment, Op, Pr, REPO, State, VIEWER};

const PAGE: usize = 100;

pub struct Request {
    pub host: String,
    pub path: String,
    pub body: Value,
}

pub struct Response {
    pub status: u16,
    /// Each ends in CRLF.
    pub headers: String,
    pub body: Value,
}

impl Response {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: String::new(), body }
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::new(status, json!({"message": message}))
    }

    /// GraphQL reports errors with a 200.
    pub fn error(kind: &str, message: &str) -> Self {
        Self::new(200, json!({"errors": [{"type": kind, "message": message}]}))
    }
}

impl Request {
    pub fn op(&self) -> Op {
        match self.body["query"].as_str() {
            Some(query) if query.contains("comments(") => Op::ListComments,
            Some(query) if query.contains("pullRequest") => Op::FindPr,
            None if self.path.ends_with("/comments") => Op::Post,
            _ => Op::Other,
        }
    }
}

impl State {
    pub fn answer(&mut self, request: &Request) -> Response {
        let is_here = request.host.trim_start_matches("api.") == self.host;
        let path: Vec<_> = request.path.trim_start_matches("/api/v3").split('/').collect();
        match (&path[1..], request.body["query"].as_str()) {
            (_, Some(query)) if is_here => self.graphql(query, &request.body["variables"]),
            (["repos", owner, name, "issues", number, "comments"], _) if is_here => {
                let body = request.body["body"].as_str().unwrap();
                self.post(&format!("{owner}/{name}"), number.parse().unwrap(), body)
            }
            // This includes `/user`, which an app's token may not ask for.
            _ => Response::refusal(404, "Not Found"),
        }
    }

    fn post(&mut self, repo: &str, number: usize, body: &str) -> Response {
        match self.pr(repo, number) {
            None => Response::refusal(404, "Not Found"),
            Some(pr) if pr.locked => {
                Response::refusal(403, "Unable to create comment because issue is locked.")
            }
            Some(_) if body.chars().count() > 65_536 => Response::refusal(422, "Validation Failed"),
            Some(_) => {
                let comment = self.store(number, VIEWER, body);
                Response::new(201, json!({"id": comment.id, "html_url": self.link(&comment)}))
            }
        }
    }

    /// Gives every field that we ever ask for, so the query need not be parsed.
    fn graphql(&self, query: &str, variables: &Value) -> Response {
        let text = |name: &str| variables[name].as_str();
        let name = text("repo").or(text("name")).unwrap_or_default();
        let repo = format!("{}/{name}", text("owner").unwrap_or_default()).to_lowercase();
        let number = variables["number"].as_u64().or(variables["pr_number"].as_u64());
        let repository = if let Some(head) = text("headBranch") {
            let numbers = (1..=self.prs.len()).rev().filter(|&number| {
                self.pr(&repo, number).is_some_and(|pr| pr.head == head && pr.state == "OPEN")
            });
            let pulls = numbers.map(|number| self.pull(number)).collect();
            json!({"pullRequests": page(pulls, text("endCursor"))})
        } else if let Some(number) = number.map(|number| number as usize) {
            if self.pr(&repo, number).is_none() {
                let message =
                    format!("Could not resolve to a PullRequest with the number of {number}.");
                return Response::error("NOT_FOUND", &message);
            }
            let mut pull = self.pull(number);
            let after = query.split_once("after: \"").and_then(|(_, rest)| rest.split('"').next());
            if query.contains("comments(") {
                pull["comments"] = page(self.listed_comments(number), after);
            }
            json!({"pullRequest": pull})
        } else {
            let parent = (repo != REPO && name == "shop").then(|| repository(REPO));
            json!({"url": format!("https://{}/{repo}", self.host), "parent": parent})
        };
        Response::new(200, json!({"data": {"repository": repository}}))
    }

    fn pr(&self, repo: &str, number: usize) -> Option<&Pr> {
        self.prs.get(number.checked_sub(1)?).filter(|pr| pr.repo == repo)
    }

    fn pull(&self, number: usize) -> Value {
        let pr = &self.prs[number - 1];
        json!({
            "number": number,
            "url": self.url(number),
            "state": pr.state,
            "locked": pr.locked,
            "viewerDidAuthor": pr.author == VIEWER,
            "headRefName": pr.head,
            "headRepository": repository(pr.from),
            "headRepositoryOwner": repository(pr.from)["owner"],
            "isCrossRepository": pr.from != pr.repo,
        })
    }

    fn listed_comments(&self, number: usize) -> Vec<Value> {
        let listed = |c: &Comment| json!({"url": self.link(c), "body": c.body, "viewerDidAuthor": c.author == VIEWER});
        self.comments.iter().filter(|comment| comment.pr == number).map(listed).collect()
    }

    fn url(&self, number: usize) -> String {
        format!("https://{}/{}/pull/{number}", self.host, self.prs[number - 1].repo)
    }

    fn link(&self, comment: &Comment) -> String {
        format!("{}#issuecomment-{}", self.url(comment.pr), comment.id)
    }
}

fn repository(repo: &str) -> Value {
    let (owner, name) = repo.split_once('/').unwrap();
    json!({"name": name, "owner": {"login": owner}})
}

fn page(items: Vec<Value>, after: Option<&str>) -> Value {
    let start = after.map_or(0, |cursor| cursor.parse().unwrap());
    let end = items.len().min(start + PAGE);
    let info = json!({"hasNextPage": end < items.len(), "endCursor": end.to_string()});
    json!({"totalCount": items.len(), "nodes": items[start..end], "pageInfo": info})
}
