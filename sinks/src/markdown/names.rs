//! Shows the names of files and packages so that they work in a comment.

use std::ops::Range;

use plan_to_git_engine::FileLink;
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::prose::{CODE, Prose};
use super::{code_span, is_in_word, mask, parse, replace};

/// Points each link to a file at the `address` for its destination.
/// Without one it becomes a code span, since a relative link leads nowhere from a comment.
pub fn link_files(markdown: &str, address: impl Fn(&str) -> Option<String>) -> String {
    if !markdown.contains("](") {
        return markdown.to_owned();
    }
    let edits = links_in(markdown).into_iter().filter_map(|link| {
        FileLink::parse(&link.destination)?;
        let label = &markdown[link.label.clone()];
        let mut path = code_span(&link.destination);
        if link.in_table {
            path = path.replace('|', "\\|");
        }
        let address = address(&link.destination);
        // `handlers[name](request)` was never meant as a link.
        if address.is_none() && markdown[..link.source.start].ends_with(is_in_word) {
            return Some((link.label.start - 1..link.label.start, "\\[".to_owned()));
        }
        let mut text = match address {
            Some(address) if label.is_empty() => format!("[{path}]({address})"),
            Some(address) => format!("[{label}]({address})"),
            None if link.destination.contains(label.trim_matches('`')) => path,
            None => format!("{label} ({path})"),
        };
        if !link.title.is_empty() {
            text += &format!(" ({})", link.title);
        }
        Some((link.source, text))
    });
    replace(markdown, edits)
}

/// Leaves of each link to a file only what [`link_files`] is sure to keep, with or without an
/// address: a label that says more than the destination, the path, the lines and the title.
pub fn without_link_syntax(markdown: &str) -> String {
    let edits = links_in(markdown).into_iter().filter_map(|link| {
        let FileLink { path, lines } = FileLink::parse(&link.destination)?;
        let label = &markdown[link.label];
        let label = if link.destination.contains(label.trim_matches('`')) { "" } else { label };
        let lines = match lines.map(|lines| lines.into_inner()) {
            Some((first, last)) if last > first => format!("{first} {last}"),
            Some((first, _)) => first.to_string(),
            None => String::new(),
        };
        Some((
            link.source,
            format!(" {label} {} {lines} {} ", path.replace('%', "%25"), link.title),
        ))
    });
    replace(markdown, edits)
}

/// Gives each link the destination that `changed` has for its present one, if any.
pub fn relink(markdown: &str, changed: impl Fn(&str) -> Option<String>) -> String {
    let edits = links_in(markdown).into_iter().filter_map(|link| {
        let destination = changed(&link.destination)?;
        Some((link.source, format!("[{}]({destination})", &markdown[link.label])))
    });
    replace(markdown, edits)
}

struct Link {
    source: Range<usize>,
    label: Range<usize>,
    destination: String,
    title: String,
    in_table: bool,
}

/// The links and images that are written as `[label](destination)`.
fn links_in(markdown: &str) -> Vec<Link> {
    // A destination in angle brackets is no HTML, so it is hidden from the mask.
    let masked = mask(&markdown.replace("](<", "](\0")).replace('\0', "<");
    let mut links = Vec::new();
    let mut open: Option<Link> = None;
    let mut in_table = false;
    for (event, range) in parse(&masked) {
        match event {
            Event::Start(Tag::Table(_)) => in_table = true,
            Event::End(TagEnd::Table) => in_table = false,
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, .. }) => {
                let is_image =
                    masked[..range.start].ends_with(',') && markdown[..range.start].ends_with('!');
                let start = if is_image { range.start - 1 } else { range.start };
                open = Some(Link {
                    label: range.start + 1..range.start + 1,
                    source: start..range.end,
                    destination: dest_url.into_string(),
                    title: title.into_string(),
                    in_table,
                });
            }
            Event::End(TagEnd::Link)
                if open.as_ref().is_some_and(|it| it.source.end == range.end) =>
            {
                links.extend(open.take());
            }
            _ => {
                if let Some(link) = &mut open {
                    link.label.end = link.label.end.max(range.end);
                }
            }
        }
    }
    links
}

/// Puts each `@scope/package` in a code span, where it mentions nobody and can still be copied.
pub fn packages_as_code(markdown: &str) -> String {
    if !markdown.contains('@') {
        return markdown.to_owned();
    }
    let prose = Prose::new(markdown);
    let mut edits = Vec::new();
    // A backtick that is left over would pair with a new one.
    for (start, line) in prose.lines().filter(|(_, line)| !line.contains('`')) {
        for (at, _) in line.match_indices('@') {
            let edit = package_at(line, at).and_then(|package| {
                let from = prose.source_after(start + at)? - 1;
                let is_as_written = markdown[from..].starts_with(package);
                let is_escaped = markdown[..from].ends_with('\\');
                let source = from..from + package.len();
                (is_as_written && !is_escaped).then(|| (source, code_span(package)))
            });
            edits.extend(edit);
        }
    }
    replace(markdown, edits)
}

/// The name that starts with the `@` at `at`, with its sub-path and version.
fn package_at(line: &str, at: usize) -> Option<&str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_./@^".contains(c);
    if line[..at].ends_with(|c| is_in_name(c) || ['=', '?', '#', CODE].contains(&c)) {
        return None;
    }
    let name = line[at..].split(|c| !is_in_name(c)).next()?;
    let after = &line[at + name.len()..];
    let name = if after.starts_with('*') && name.ends_with(['/', '-']) {
        &line[at..=at + name.len()]
    } else {
        name.trim_end_matches(|c: char| !c.is_ascii_alphanumeric())
    };
    let (scope, package) = name.split_once('/')?;
    let goes_on = after.starts_with(|c| c == CODE || is_in_word(c));
    (scope.len() > 1 && !package.is_empty() && !goes_on).then_some(name)
}
