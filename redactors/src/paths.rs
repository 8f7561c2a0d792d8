//! Makes the repository's paths relative, and writes the user's home as `~`.

use std::cmp::Reverse;
use std::path::Path;

use memchr::memmem::Finder;
use plan_to_git_engine::{Context, NoSettings, Plugin, Redactor, Result, Span, register};

struct Paths {
    /// Longest first, so that a work tree wins over the home or the work tree that holds it.
    folders: Vec<Folder>,
}

/// One way to write a folder.
struct Folder {
    spelling: Finder<'static>,
    is_home: bool,
}

register!(redactor Paths);

impl Plugin for Paths {
    const NAME: &str = "paths";
    const SUMMARY: &str = "Makes the repository's paths relative, and your home `~`";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        let trees = context.work_trees.iter().chain(&context.root).map(|tree| (tree, false));
        let home = context.env.home.iter().map(|home| (home, true));
        let mut folders = Vec::new();
        for (path, is_home) in trees.chain(home) {
            let real = path.canonicalize().ok().filter(|real| real != path);
            let paths =
                [Some(path.as_path()), real.as_deref(), through_link(path, context).as_deref()]
                    .map(|path| path.map(spellings));
            folders
                .extend(paths.into_iter().flatten().flatten().map(|spelling| (spelling, is_home)));
        }
        folders.sort_by_key(|(spelling, is_home)| {
            (Reverse(spelling.len()), spelling.clone(), *is_home)
        });
        folders.dedup_by(|a, b| a.0 == b.0);
        let folder = |(spelling, is_home): (String, bool)| Folder {
            spelling: Finder::new(&spelling).into_owned(),
            is_home,
        };
        Ok(Self { folders: folders.into_iter().map(folder).collect() })
    }
}

/// The folder as the user's shell names it, if that came to it through a symbolic link.
fn through_link(folder: &Path, context: &Context) -> Option<std::path::PathBuf> {
    let shell = Path::new(context.env.var("PWD")?);
    let depth = shell.canonicalize().ok()?.strip_prefix(folder).ok()?.components().count();
    let linked = shell.ancestors().nth(depth)?;
    (linked.canonicalize().ok()? == folder).then(|| linked.to_owned())
}

/// A folder as shells, URLs and JSON write it. The file system's root has no spelling.
fn spellings(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy();
    let path = path.trim_start_matches(r"\\?\").trim_end_matches(['/', '\\']);
    let mut all = vec![path.to_owned()];
    if let Some((drive, rest)) = path.split_once(':').filter(|(drive, _)| drive.len() == 1) {
        if rest.is_empty() {
            return Vec::new();
        }
        let with = |separator| rest.replace('\\', "/").replace('/', separator);
        let (upper, lower) = (drive.to_uppercase(), drive.to_lowercase());
        all = [&upper, &lower]
            .iter()
            .flat_map(|drive| ["/", r"\", r"\\"].map(|it| format!("{drive}:{}", with(it))))
            .collect();
        all.extend([format!("/{lower}{}", with("/")), format!("/{upper}:{}", with("/"))]);
    } else if !path.starts_with(['/', '\\']) {
        return Vec::new();
    }
    let escaped =
        |path: &String| [percent_encoded(path), path.replace(' ', "%20"), path.replace(' ', r"\ ")];
    all.extend(all.iter().flat_map(escaped).collect::<Vec<_>>());
    all
}

fn percent_encoded(path: &str) -> String {
    let encode = |b: u8| match b {
        b'!'..=b'~' => char::from(b).to_string(),
        _ => format!("%{b:02X}"),
    };
    path.bytes().map(encode).collect()
}

impl Redactor for Paths {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        let mut found = Vec::new();
        for folder in &self.folders {
            let starts = folder.spelling.find_iter(text.as_bytes());
            found.extend(starts.filter_map(|start| folder.span(text, start)));
        }
        found.sort_by_key(|span| span.range.start);
        found.dedup_by(|next, kept| next.range.start < kept.range.end);
        spans.append(&mut found);
        Ok(())
    }
}

impl Folder {
    fn span(&self, text: &str, start: usize) -> Option<Span> {
        let end = start + self.spelling.needle().len();
        let (before, after) = (&text[..start], &text[end..]);
        let schemes = ["file://localhost", "file://", "vscode://file", "cursor://file"];
        let before = schemes.iter().find_map(|it| before.strip_suffix(it)).unwrap_or(before);
        if !starts_path(before) || after.trim_start_matches('.').starts_with(is_in_name) {
            return None;
        }
        let inside = ["/", r"\\", r"\"].iter().find_map(|it| after.strip_prefix(it));
        let inside =
            inside.filter(|rest| rest.starts_with(|c| is_in_name(c) || ".*[{".contains(c)));
        let (end, replacement) = match inside {
            _ if self.is_home => (end, "~"),
            // `-I/repo/include` must not become `-Iinclude`.
            Some(rest) if !before.ends_with(is_in_name) => (text.len() - rest.len(), ""),
            _ => (end, "."),
        };
        let replacement = Some(replacement.to_owned());
        Some(Span { range: before.len()..end, rule: "path".to_owned(), replacement })
    }
}

/// Whether a path can start after this text, rather than go on as in `/srv/root` or `./root`.
fn starts_path(before: &str) -> bool {
    match before.as_bytes() {
        // After an escape, a compiler's flag, a shell's default value or a URL's scheme.
        [.., b'\\', b'n' | b't'] | [.., b' ', b'-', b'A'..=b'Z'] | [.., b':', b'-'] => true,
        [.., b':', b'/', b'/'] | [.., b':', b'/', b'/', b'/'] => true,
        [.., b'/', b'*'] | [.., b'/', b'*', b'*'] => false,
        _ => !before.ends_with(|c| is_in_name(c) && !"_@+".contains(c) || "/\\.~)]}".contains(c)),
    }
}

/// Scripts without case are written without spaces, so their letters may follow a path.
fn is_in_name(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit() || "-_@+%".contains(c)
}

#[cfg(test)]
mod tests;
