//! One connection, and the faults that befall it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use jiff::Timestamp;
use serde_json::json;

use super::api::{Request, Response};
use super::{Fault, Op, Shared, gh};

pub fn serve(shared: &Arc<Shared>, mut stream: UnixStream) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut first_line = String::new();
    reader.read_line(&mut first_line)?;
    let Some(path) = first_line.split(' ').nth(1) else {
        let call = io::read_to_string(reader)?;
        return stream.write_all(gh::run(&call, |request| respond(shared, request)).as_bytes());
    };
    let Some(Response { status, headers, body }) = respond(shared, read(path, reader)?) else {
        return Ok(());
    };
    let body = body.to_string();
    let head = "Content-Type: application/json\r\nConnection: close\r\nContent-Length";
    write!(stream, "HTTP/1.1 {status} Status\r\n{headers}{head}: {}\r\n\r\n{body}", body.len())
}

fn read(path: &str, mut reader: impl BufRead) -> io::Result<Request> {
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
    let host = header("Host: ").unwrap_or_default().to_owned();
    Ok(Request { host, path: path.into(), body: serde_json::from_slice(&body).unwrap_or_default() })
}

/// `None` drops the connection.
fn respond(shared: &Arc<Shared>, request: Request) -> Option<Response> {
    let op = request.op();
    let mut state = shared.state.lock().unwrap();
    // The waiters wake once the lock is let go.
    shared.changed.notify_all();
    state.requests.push(op);
    let due = state.faults.iter().position(|&(on, _)| on == op);
    let fault = due.and_then(|at| state.faults.remove(at)).map_or(Fault::None, |(_, fault)| fault);
    if matches!(fault, Fault::StoreThenDrop | Fault::StoreThen502 | Fault::StoreThenHang) {
        state.answer(&request);
    }
    if matches!(fault, Fault::Stall | Fault::Hang | Fault::StoreThenHang) {
        let releases = state.releases;
        state = shared.changed.wait_while(state, |s| s.releases == releases && !s.stopped).unwrap();
        shared.changed.notify_all();
    }
    match fault {
        Fault::None | Fault::Stall => Some(state.answer(&request)),
        Fault::Unauthorized => Some(Response::refusal(401, "Bad credentials")),
        Fault::BadGateway | Fault::StoreThen502 => Some(Response::new(502, json!({}))),
        Fault::SecondaryLimit(seconds) => Some(Response {
            headers: format!("Retry-After: {seconds}\r\n"),
            ..Response::refusal(403, "You have exceeded a secondary rate limit.")
        }),
        Fault::RateLimit(seconds) => {
            let message = "API rate limit exceeded for user ID 1.";
            let response = match op {
                Op::Post => Response::refusal(403, message),
                _ => Response::error("RATE_LIMITED", message),
            };
            let reset = Timestamp::now().as_second() + seconds as i64;
            let headers = format!("X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: {reset}\r\n");
            Some(Response { headers, ..response })
        }
        Fault::DropThenStore(delay) => {
            let shared = shared.clone();
            thread::spawn(move || {
                thread::sleep(delay);
                shared.state.lock().unwrap().answer(&request);
                shared.changed.notify_all();
            });
            None
        }
        Fault::Drop | Fault::Hang | Fault::StoreThenDrop | Fault::StoreThenHang => None,
    }
}
