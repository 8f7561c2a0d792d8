//! Reads the destination of a Markdown link as a file in the repository.

use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;

/// The file, and the lines in it, that a plan's link means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileLink {
    /// From the repository's root. Nothing says that it exists.
    pub path: String,
    /// The lines that the link names, counted from 1.
    pub lines: Option<RangeInclusive<u32>>,
}

impl FileLink {
    /// Reads a destination such as `./src/a.ts:12` from the repository's root. A web address or
    /// an anchor gives `None`.
    pub fn parse(destination: &str) -> Option<Self> {
        Self::parse_in("", destination)
    }

    /// What a destination may mean, likeliest first: a path from the `folder` of the plan's own
    /// file, or one from the root.
    pub fn readings(destination: &str, folder: Option<&str>) -> Vec<Self> {
        let folders = folder.into_iter().chain([""]);
        folders.filter_map(|folder| Self::parse_in(folder, destination)).collect()
    }

    fn parse_in(folder: &str, destination: &str) -> Option<Self> {
        let destination = destination.trim().trim_start_matches('<').trim_end_matches('>');
        let local = LOCAL_SCHEMES.iter().find_map(|scheme| destination.strip_prefix(scheme));
        if local.is_none() && is_no_file(destination) {
            return None;
        }
        let destination = local.unwrap_or(destination);
        let (path, fragment) = destination.split_once('#').unwrap_or((destination, ""));
        let (path, lines) = split_lines(path);
        let path = percent_decode_str(path).decode_utf8_lossy();
        let folder = if path.starts_with('/') { "" } else { folder };
        let mut names = Vec::new();
        for name in folder.split('/').chain(path.split(['/', '\\'])) {
            match name {
                "" | "." => {}
                // At the root this does nothing, which suits a plan from an unknown folder.
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Some(Self { path: names.join("/"), lines: lines.or_else(|| line_range(fragment)) })
    }
}

/// What editors put before a path.
const LOCAL_SCHEMES: [&str; 4] = ["file://", "vscode://file", "cursor://file", "mdc:"];

fn is_no_file(destination: &str) -> bool {
    let starts = ["#", "?", "//", "mailto:", "tel:"];
    destination.is_empty()
        || destination.contains("://")
        || starts.iter().any(|start| destination.starts_with(start))
}

/// Takes `:12`, `:12-20` or `:12:3` off the end of a path.
fn split_lines(path: &str) -> (&str, Option<RangeInclusive<u32>>) {
    let is_in_position = |c: char| c.is_ascii_digit() || ":-–,LC".contains(c);
    let tail = path.trim_end_matches(is_in_position).len();
    let colon = path[tail..].find(':').map(|at| tail + at);
    let lines = colon.and_then(|colon| line_range(&path[colon + 1..]));
    match colon {
        Some(colon) if lines.is_some() => (&path[..colon], lines),
        _ => (path, None),
    }
}

/// Reads `12`, `12-20` or `L12C3-L20`, and passes over columns.
fn line_range(text: &str) -> Option<RangeInclusive<u32>> {
    let line =
        |text: &str| text.trim_start_matches('L').split([':', ',', 'C']).next()?.parse().ok();
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let first: u32 = line(first)?;
    Some(first..=line(last).unwrap_or(first).max(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_names_a_file_and_its_lines() {
        for (destination, path, lines) in [
            ("src/a.ts", "src/a.ts", None),
            ("./src/a.ts:12", "src/a.ts", Some(12..=12)),
            ("a.ts:12-20", "a.ts", Some(12..=20)),
            ("Makefile:12:3", "Makefile", Some(12..=12)),
            ("bin/v2:7", "bin/v2", Some(7..=7)),
            ("/src/a.ts#L12", "src/a.ts", Some(12..=12)),
            ("src/a.ts#L12C3-L20C1", "src/a.ts", Some(12..=20)),
            ("../../docs/a.md#set-up", "docs/a.md", None),
            ("<my%20app/[id] page.tsx:4>", "my app/[id] page.tsx", Some(4..=4)),
            ("mdc:src\\cache\\", "src/cache", None),
        ] {
            let expected = FileLink { path: path.into(), lines };
            assert_eq!(FileLink::parse(destination), Some(expected), "{destination}");
        }
    }

    #[test]
    fn a_web_address_or_an_anchor_is_no_file() {
        for destination in ["https://a.b/c:12", "//a.b/c", "mailto:dev@a.b", "#steps", ""] {
            assert_eq!(FileLink::parse(destination), None, "{destination}");
        }
    }
}
