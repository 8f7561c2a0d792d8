//! The format of the tool `apply_patch`, which several agents share.

const HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The files that a patch adds, changes or deletes, and both names of a file that it moves.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    let named = |line| HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
    patch.lines().filter_map(named).map(str::trim)
}
