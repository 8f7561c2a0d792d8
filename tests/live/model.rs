//! A scripted model on loopback, for any agent whose API streams events.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::Value;

/// Answers each request that has a JSON body with the events that `reply` gives. Returns its URL.
pub fn serve(mut reply: impl FnMut(&Value) -> Vec<Value> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let Some(request) = body(&stream) else { continue };
            let mut response =
                "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n".to_owned();
            for event in reply(&request) {
                response +=
                    &format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
            }
            stream.write_all(response.as_bytes()).unwrap();
        }
    });
    url
}

fn body(stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).map(|line| line.to_lowercase());
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
    serde_json::from_reader(reader.take(length.parse().ok()?)).ok()
}
