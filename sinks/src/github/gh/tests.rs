use super::*;

fn pause(headers: &str) -> i64 {
    let stdout = format!("HTTP/2.0 403 Forbidden\n{headers}\r\n{{}}");
    Response::parse(&stdout).retry_at().duration_since(Timestamp::now()).as_secs_f64().round()
        as i64
}

#[test]
fn a_rate_limit_lasts_as_long_as_its_headers_say() {
    let reset = format!("X-Ratelimit-Reset: {}\r\n", Timestamp::now().as_second() + 900);
    assert!((290..=300).contains(&pause(&format!("Retry-After: 300\r\n{reset}"))));
    assert!((890..=900).contains(&pause(&format!("X-Ratelimit-Remaining: 0\r\n{reset}"))));
    assert!((50..=60).contains(&pause(&format!("X-Ratelimit-Remaining: 9\r\n{reset}"))));
    assert!((3_590..=3_600).contains(&pause(&format!("Retry-After: {}\r\n", i64::MAX))));
}

#[test]
fn only_a_refusal_or_no_connection_proves_that_nothing_landed() {
    for (status, stderr, is_unsure) in [
        ("422", "gh: Validation Failed (HTTP 422)", false),
        ("404", "gh: Not Found (HTTP 404)", false),
        ("", "error connecting to api.github.com\ncheck your internet connection", false),
        ("", "Post \"https://api.github.com/\": dial tcp: connect: connection refused", false),
        ("", "Post \"https://api.github.com/\": read tcp: connection reset by peer", true),
        ("503", "gh: the rate limit service is down (HTTP 503)", true),
        ("201", "unexpected EOF", true),
        ("", "", true),
    ] {
        let output = Output { status: Default::default(), stdout: vec![], stderr: stderr.into() };
        let head = format!("HTTP/2.0 {status}");
        assert_eq!(refusal(&output, &Response::parse(&head)).unsure, is_unsure, "{stderr}");
    }
}

#[test]
fn a_validation_error_gives_its_reason() {
    let response = Response { head: "", body: r#"{"errors": [{"message": "Body is too long"}]}"# };
    let said = gist("gh: Validation Failed (HTTP 422)\n", &response);
    assert_eq!(said.unwrap(), "Validation Failed (HTTP 422): Body is too long");
}
