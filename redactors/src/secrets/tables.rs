//! Values that are named from above: by a column's heading, or by a Kubernetes `Secret`.

use super::Hit;
use super::link::Link;
use super::names::{self, Kind};
use super::text::{first_line, head, is_among, last_line, tail};
use super::value::Value;
use super::verdict::is_secret;
use super::{phrases, randomness};

const MAX_HEADING: usize = 200;

pub struct Table<'a> {
    pub hits: Vec<Hit<'a>>,
    /// The text after what was read.
    pub rest: &'a str,
}

/// The secret columns of a Markdown, CSV or terminal table, if the name at `at` is a heading.
pub fn columns(text: &str, at: usize) -> Option<Table<'_>> {
    let start = at - last_line(tail(&text[..at], MAX_HEADING)).len();
    let heading = first_line(head(&text[start..], 2 * MAX_HEADING));
    let mut table = Table { hits: Vec::new(), rest: &text[start + heading.len()..] };
    let mut rows = table.rest.split_inclusive('\n').skip(1).peekable();
    let is_csv = |sign| {
        head(heading, 24).contains(sign)
            && heading.split(sign).all(|cell| cell.len() <= 24 && !cell.starts_with(' '))
    };
    let is_rule = |row: &&str| row.contains("--") && row.chars().all(|c| is_among(c, "|-+: \r\n"));
    if !table.rest.starts_with(['\r', '\n']) {
        return Some(table);
    }
    let is_ruled = heading.contains('|') && rows.next_if(is_rule).is_some();
    let Some(sign) =
        is_ruled.then_some('|').or_else(|| [',', ';', '\t'].into_iter().find(|&sign| is_csv(sign)))
    else {
        return Some(table);
    };
    let has_users = ["user", "login", "email"].iter().any(|it| heading.to_lowercase().contains(it));
    let kinds: Vec<_> = heading.split(sign).map(|cell| column_kind(cell, has_users)).collect();
    if kinds.iter().all(Option::is_none) {
        return Some(table);
    }
    let mut rest = table.rest;
    for row in rows.take_while(|row| row.split(sign).count() >= kinds.len().max(2)) {
        rest = &text[super::text::range_in(text, row).end..];
        for (cell, kind) in
            row.split(sign).zip(&kinds).filter_map(|(cell, kind)| Some((cell.trim(), (*kind)?)))
        {
            table.hits.extend(secret_in(cell, kind).map(|secret| (secret, kind.rule())));
        }
    }
    table.rest = rest;
    Some(table)
}

fn column_kind(heading: &str, has_users: bool) -> Option<Kind> {
    if has_users && heading.trim().eq_ignore_ascii_case("pass") {
        return Some(Kind::Password);
    }
    if names::ABOUT.any_in(heading) { None } else { names::kind_of(heading) }
}

fn secret_in(cell: &str, kind: Kind) -> Option<&str> {
    if kind >= Kind::Token
        && let Some((_, password)) = cell.split_once(" / ")
    {
        let value = Value::read(password);
        return is_secret(Kind::Password, Link::Loose, value).then_some(value.text);
    }
    let value = Value::read(cell);
    let word = || is_secret(kind, Link::Loose, value).then_some(value.text);
    phrases::unquoted(kind, Link::Loose, cell).or_else(word)
}

/// The values under `data` and `stringData`, given what follows `kind: Secret`.
pub fn manifest(after: &str) -> Option<Table<'_>> {
    let mut table = Table { hits: Vec::new(), rest: after.strip_prefix(['\r', '\n'])? };
    let mut data_indent = None;
    for line in table.rest.split_inclusive('\n') {
        // A diff puts a sign before each line.
        let unsigned =
            if line.starts_with("---") { line } else { line.trim_start_matches(['+', '-']) };
        let entry = unsigned.trim();
        if ["---", "```", "kind:"].iter().any(|end| entry.starts_with(end)) {
            break;
        }
        table.rest = &table.rest[line.len()..];
        let indent = line.len() - unsigned.trim_start().len();
        if entry == "data:" || entry == "stringData:" {
            data_indent = Some(indent);
        } else if data_indent.is_none_or(|data| indent <= data) {
            data_indent = None;
        } else if let Some((_, value)) = entry.split_once(": ") {
            let value = Value::read(value);
            let is_encoded = randomness::is_jumbled(value.text) && !value.text.contains(['.', ' ']);
            if is_encoded && is_secret(Kind::Password, Link::Literal, value) {
                table.hits.push((value.text, "secret"));
            }
        }
    }
    Some(table)
}
