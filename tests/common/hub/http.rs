//! One connection, and the faults that befall it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Fault, Forge, Op, Shared, State, clients, gitea, github, gitlab};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub host: String,
    /// With its query.
    pub path: String,
    pub body: Value,
}

impl Request {
    /// The pieces of the path that follow `root`, decoded.
    pub fn route(&self, root: &str) -> Vec<String> {
        let path = self.path.split('?').next().unwrap().strip_prefix(root).unwrap_or_default();
        path.split('/').skip(1).map(decode).collect()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = self.path.split_once('?')?.1.split('&');
        pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).map(decode)
    }

    /// The page of a list that is asked for, and the number of the next if there is one.
    pub fn page(&self, items: &[Value], size: usize) -> (Value, Option<usize>) {
        let page: usize = self.parameter("page").map_or(1, |page| page.parse().unwrap());
        let shown = items.iter().skip((page - 1) * size).take(size).cloned().collect();
        (shown, (page * size < items.len()).then_some(page + 1))
    }

    fn op(&self) -> Op {
        let query = self.body["query"].as_str().unwrap_or_default();
        let path = self.path.split('?').next().unwrap();
        let is_of_comments = path.ends_with("/comments") || path.ends_with("/notes");
        match self.method.as_str() {
            "DELETE" => Op::Delete,
            "POST" if is_of_comments => Op::Post,
            _ if is_of_comments || query.contains("comments(") => Op::ListComments,
            _ if query.contains("PullRequest") => Op::FindPr,
            _ if path.contains("/pull") || path.contains("/merge_requests") => Op::FindPr,
            _ => Op::Other,
        }
    }
}

fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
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

    pub fn not_found() -> Self {
        Self::refusal(404, "Not Found")
    }

    pub fn with(mut self, header: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{header}: {value}\r\n");
        self
    }

    pub fn location(&self) -> Option<&str> {
        self.headers.lines().find_map(|line| line.strip_prefix("Location: "))
    }

    pub fn text(&self) -> String {
        if self.body.is_null() { String::new() } else { self.body.to_string() }
    }
}

/// A port on loopback, for the real clients that cannot use a Unix socket.
pub struct Port {
    pub address: SocketAddr,
    is_closed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Port {
    pub fn open(address: SocketAddr, shared: Arc<Shared>) -> Self {
        let listener = TcpListener::bind(address).unwrap();
        let address = listener.local_addr().unwrap();
        let is_closed = Arc::new(AtomicBool::new(false));
        let flag = is_closed.clone();
        let thread = thread::spawn(move || {
            let is_open = |_: &_| !flag.load(Ordering::SeqCst);
            for stream in listener.incoming().flatten().take_while(is_open) {
                let shared = shared.clone();
                thread::spawn(move || serve(&shared, stream));
            }
        });
        Self { address, is_closed, thread: Some(thread) }
    }

    pub fn close(&mut self) {
        let Some(thread) = self.thread.take() else { return };
        self.is_closed.store(true, Ordering::SeqCst);
        // The listener only notices when it is woken.
        let _ = TcpStream::connect(self.address);
        thread.join().unwrap();
    }
}

pub fn serve(shared: &Arc<Shared>, stream: impl Read + Write) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut first_line = String::new();
    reader.read_line(&mut first_line)?;
    let [method, path, _] = first_line.split(' ').collect::<Vec<_>>()[..] else {
        let answer = clients::run(shared, &io::read_to_string(&mut reader)?);
        return reader.get_mut().write_all(answer.as_bytes());
    };
    let Some(response) = respond(shared, read(method, path, &mut reader)?) else { return Ok(()) };
    let body = response.text();
    let Response { status, headers, .. } = response
        .with("Content-Type", "application/json")
        .with("Connection", "close")
        .with("Content-Length", body.len());
    write!(reader.get_mut(), "HTTP/1.1 {status} Status\r\n{headers}\r\n{body}")
}

fn read(method: &str, path: &str, mut reader: impl BufRead) -> io::Result<Request> {
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name| headers.iter().find_map(|line| line.strip_prefix(name));
    let mut body = Vec::new();
    if header("Transfer-Encoding: ").is_some() {
        loop {
            let mut size = String::new();
            reader.read_line(&mut size)?;
            let size = u64::from_str_radix(size.trim(), 16).map_err(io::Error::other)?;
            reader.by_ref().take(size).read_to_end(&mut body)?;
            reader.read_exact(&mut [0; 2])?;
            if size == 0 {
                break;
            }
        }
    } else {
        let size = header("Content-Length: ").map_or(0, |size| size.parse().unwrap());
        reader.take(size).read_to_end(&mut body)?;
    }
    // GitLab takes no body without its type.
    if header("Content-Type: application/json").is_none() {
        body.clear();
    }
    Ok(Request {
        method: method.into(),
        host: header("Host: ").unwrap_or_default().into(),
        path: path.into(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

fn answer(state: &mut State, request: &Request) -> Response {
    // A client whose caller was killed sends the input that it got, which may be none.
    if request.op() == Op::Post && request.body["body"].as_str().is_none_or(str::is_empty) {
        return Response::refusal(422, "Validation Failed");
    }
    match state.forge {
        Forge::GitHub => github::answer(state, request),
        Forge::GitLab => gitlab::answer(state, request),
        Forge::Gitea => gitea::answer(state, request),
    }
}

/// `None` drops the connection.
pub fn respond(shared: &Arc<Shared>, request: Request) -> Option<Response> {
    let op = request.op();
    let mut state = shared.state();
    // The waiters wake once the lock is let go.
    shared.changed.notify_all();
    state.requests.push(op);
    let due = state.faults.iter().position(|&(on, _)| on == op);
    let fault = due.and_then(|at| state.faults.remove(at)).map_or(Fault::None, |(_, fault)| fault);
    if matches!(fault, Fault::StoreThenDrop | Fault::StoreThen502 | Fault::StoreThenHang) {
        answer(&mut state, &request);
    }
    if matches!(fault, Fault::Stall | Fault::Hang | Fault::StoreThenHang) {
        let releases = state.releases;
        state = shared.changed.wait_while(state, |s| s.releases == releases && !s.stopped).unwrap();
        shared.changed.notify_all();
    }
    if op == Op::FindPr {
        state.read_pushes();
    }
    match fault {
        Fault::None | Fault::Stall => Some(answer(&mut state, &request)),
        Fault::Unauthorized => Some(Response::refusal(401, "Bad credentials")),
        Fault::BadGateway | Fault::StoreThen502 => Some(Response::new(502, json!({}))),
        Fault::RateLimit(seconds) | Fault::SecondaryLimit(seconds)
            if state.forge != Forge::GitHub =>
        {
            let body = json!({"message": {"error": "Try again later."}});
            Some(Response::new(429, body).with("Retry-After", seconds))
        }
        Fault::SecondaryLimit(seconds) => {
            let response = Response::refusal(403, "You have exceeded a secondary rate limit.");
            Some(response.with("Retry-After", seconds))
        }
        Fault::RateLimit(seconds) => {
            let message = "API rate limit exceeded for user ID 1.";
            let response = match op {
                Op::Post | Op::Delete => Response::refusal(403, message),
                _ => github::error("RATE_LIMITED", message),
            };
            let reset = Timestamp::now().as_second() + seconds as i64;
            Some(response.with("X-Ratelimit-Remaining", 0).with("X-Ratelimit-Reset", reset))
        }
        Fault::TooQuickly => {
            let errors = json!([{"message": "was submitted too quickly"}]);
            Some(Response::new(422, json!({"message": "Validation Failed", "errors": errors})))
        }
        Fault::DropThenStore(delay) => {
            let shared = shared.clone();
            thread::spawn(move || {
                thread::sleep(delay);
                answer(&mut shared.state(), &request);
                shared.changed.notify_all();
            });
            None
        }
        Fault::Drop | Fault::Hang | Fault::StoreThenDrop | Fault::StoreThenHang => None,
    }
}
