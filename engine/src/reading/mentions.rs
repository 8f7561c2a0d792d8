//! The files that a plan names.
//!
//! Any word with a dot or a slash counts as naming the path that it matches. But only a certain
//! one, such as `src/cache.rs`, counts towards how many files the plan names.

mod to_change;

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_decode_str;

pub use self::to_change::{files_to_change, without_forbidden_files};
use super::paths::{file_name, is_commonly_changed, split_extension, tails, without_position};
use super::words::{is_listed, is_unspaced};

const MAX_PATH_BYTES: usize = 300;
/// Every suffix of an absolute path is kept, so memory grows with the square of this.
const MAX_PATH_DEPTH: usize = 24;
/// Each glob is tried on each path, so only this many are kept.
const MAX_GLOBS: usize = 64;
/// The time to match a glob doubles with each pair of braces.
const MAX_BRACES: usize = 3;

const EXTENSIONS: &str = "astro bash bat c cc cfg cjs clj cmake cpp cs csproj css cxx dart ejs elm \
    erb erl ex exs fs gd go gradle graphql groovy h hbs hcl heex hpp hs htm html ini ipynb j2 java \
    jl js json jsonc jsx kt kts less lua md mdx mjs mk ml mm mts nix php pl plist prisma proto ps1 \
    py pyi rb rs rst sass scala scss sh sol sql svelte swift tex tf tmpl toml ts tsx twig txt vue \
    xaml xml yaml yml zig zsh";
const NAMES: &str = "makefile dockerfile gemfile rakefile justfile jenkinsfile procfile readme \
    changelog codeowners .gitignore .gitattributes .dockerignore .editorconfig .env.example go.mod";
const TOP_FOLDERS: &str =
    ".github app apps cmd crates docs internal lib packages pkg scripts src tests";
const SYSTEM_FOLDERS: &str = "etc usr var dev proc sys tmp .git node_modules";
/// Products whose name ends in `.js`.
const PRODUCTS: &str = "alpine angular auth backbone chart d3 day discord ember ethers express \
    highlight moment nest next node nuxt p5 pdf react solid three video vue";
/// Variables whose members look like extensions, as in `res.json` and `this.html`.
const RECEIVERS: &str = "c ctx e el obj r req request res resp response result self this";

/// The files that a plan names by path, file name, link, folder or glob.
#[derive(Debug, Default)]
pub struct Mentions {
    /// Each is in lower case, and without a slash at either end.
    paths: BTreeMap<String, Mention>,
    globs: BTreeSet<String>,
    /// Those of the paths and globs that can hardly be anything but files or folders.
    certain: BTreeSet<String>,
    /// The suffixes of the absolute paths. Any of them may be the path from the repository's root.
    absolute_tails: BTreeSet<String>,
}

/// How a plan names one path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mention {
    pub count: usize,
    /// It can hardly be anything but a file or a folder.
    pub is_certain: bool,
    /// It may start above the repository's root.
    pub is_absolute: bool,
}

impl Mentions {
    /// Reads a plan.
    pub fn of(plan: &str) -> Self {
        let mut mentions = Self::default();
        let text = plan.replace("\\_", "_").replace("](", " ").replace('\\', "/");
        for token in text.split(is_separator) {
            mentions.add(token);
            // Chinese and Japanese put no space around a path.
            if token.contains(is_unspaced) {
                token.split(is_unspaced).for_each(|piece| mentions.add(piece));
            }
        }
        // A path with spaces can only be told from prose in a code span.
        let spans = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
        for span in spans.filter(|span| span.contains(' ')) {
            if let Some(path) = normalise(without_position(span)) {
                mentions.paths.entry(path).or_default();
            }
        }
        mentions
    }

    /// Whether it surely names a file or folder beyond those that all work touches, like a README.
    pub fn is_telling(&self) -> bool {
        self.certain.iter().any(|path| !is_commonly_changed(path))
    }

    /// Whether the plan names this path, which is from the repository's root, or a folder above it.
    /// A folder stands for its files only if the plan names nothing in it.
    pub fn names(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.has(&path)
            || folders
                .any(|folder| self.has(folder) && !tails(folder).any(|tail| self.has_within(tail)))
            || self.globs.iter().any(|glob| fast_glob::glob_match(glob, &path))
    }

    /// How many files, folders and globs the plan surely names.
    pub fn count(&self) -> usize {
        self.certain.len()
    }

    /// Each path that it may name, in lower case.
    pub(super) fn paths(&self) -> impl Iterator<Item = (&str, Mention)> {
        self.paths.iter().map(|(path, mention)| (path.as_str(), *mention))
    }

    /// Whether a mention stands for this very path, which is in lower case.
    fn has(&self, path: &str) -> bool {
        self.absolute_tails.contains(path) || tails(path).any(|tail| self.paths.contains_key(tail))
    }

    fn has_within(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let next_path = self.paths.range(prefix.clone()..).next().map(|(path, _)| path);
        let next_tail = self.absolute_tails.range(prefix.clone()..).next();
        next_path.into_iter().chain(next_tail).any(|path| path.starts_with(&prefix))
    }

    fn add(&mut self, token: &str) {
        if token.len() > MAX_PATH_BYTES || token.contains("://") {
            return;
        }
        let written = without_punctuation(token);
        let Some(path) = normalise(written) else { return };
        if is_lookalike(written) {
            return;
        }
        let is_certain = is_certain(written, &path);
        if is_certain {
            self.certain.insert(path.clone());
        }
        if path.contains(['*', '{']) {
            self.add_glob(&path);
            return;
        }
        let is_absolute = is_absolute(written);
        if is_absolute {
            self.absolute_tails.extend(tails(&path).skip(1).map(str::to_owned));
        }
        let mention = self.paths.entry(path).or_default();
        mention.count += 1;
        mention.is_certain |= is_certain;
        mention.is_absolute |= is_absolute;
    }

    fn add_glob(&mut self, glob: &str) {
        if self.globs.len() < MAX_GLOBS && glob.matches('{').count() <= MAX_BRACES {
            // Brackets are far more often a route's folder, as in `[id]`, than a class.
            let glob = glob.replace('[', "\\[").replace(']', "\\]");
            self.globs.insert(format!("**/{glob}"));
            self.globs.insert(format!("**/{glob}/**"));
        }
    }
}

fn is_separator(c: char) -> bool {
    let is_path_mark = "/.-_~@+%#:?*{},()[]$".contains(c);
    !(c.is_alphanumeric() || is_path_mark)
}

/// Takes off the marks of the sentence and of Markdown, and a line number.
fn without_punctuation(token: &str) -> &str {
    let mut token = token.trim_start_matches(['(', '[', '@', ',', ':', '#']);
    if !token.starts_with("**/") {
        token = token.trim_start_matches("**");
    }
    if !["*.", "*_", "**/"].iter().any(|glob| token.starts_with(glob)) {
        token = token.trim_start_matches('*');
    }
    let token = without_position(token).trim_end_matches(['.', ',', ')', ']', '*']);
    // `_src/a.rs_` is in italics, but `__init__.py` is not.
    if token.ends_with('_') { token.trim_matches('_') } else { token }
}

/// The path as it is compared, if the text can be one.
fn normalise(written: &str) -> Option<String> {
    let is_name = written.starts_with(char::is_uppercase) && is_listed(NAMES, written);
    if !(written.contains(['.', '/']) || is_name) || written.len() > MAX_PATH_BYTES {
        return None;
    }
    let decoded = percent_decode_str(written).decode_utf8_lossy().to_lowercase();
    let segments = decoded.split('/').filter(|segment| !matches!(*segment, "" | "." | ".." | "~"));
    let segments: Vec<_> = segments.collect();
    let path = segments.join("/");
    (segments.len() <= MAX_PATH_DEPTH && path.contains(char::is_alphabetic)).then_some(path)
}

fn is_absolute(written: &str) -> bool {
    written.starts_with(['/', '~']) || written.get(1..3) == Some(":/")
}

/// `Node.js`, `res.json` and `example.com/a.html`.
fn is_lookalike(written: &str) -> bool {
    let name = file_name(written);
    let (stem, extension) = split_extension(name);
    let is_capitalised = stem.starts_with(char::is_uppercase);
    let Some((first, _)) = written.split_once('/') else {
        let is_member = is_listed(RECEIVERS, stem) && is_listed("json html sql", extension);
        return is_member || (extension == "js" && is_listed(PRODUCTS, stem));
    };
    let (host, domain) = split_extension(first);
    let is_address = !host.is_empty() && is_listed("com org net io dev ai rs", domain);
    let is_list_of_products = first.starts_with(char::is_uppercase)
        && is_capitalised
        && extension == "js"
        && is_listed(PRODUCTS, stem);
    is_address || is_list_of_products
}

/// Whether a word can hardly be anything but the name of one file.
fn is_file(written: &str) -> bool {
    let is_one = !written.contains(['*', '{', '}', '$']) && !written.contains("://");
    let path = normalise(written).filter(|_| is_one && !is_lookalike(written));
    path.is_some_and(|path| has_file_name(&path) && is_certain(written, &path))
}

fn has_file_name(path: &str) -> bool {
    let name = file_name(path);
    let (stem, extension) = split_extension(name);
    (!stem.is_empty() && is_listed(EXTENSIONS, extension)) || is_listed(NAMES, name)
}

fn is_certain(written: &str, path: &str) -> bool {
    let is_file = has_file_name(path);
    let top = path.split('/').next().unwrap_or(path);
    if is_listed(SYSTEM_FOLDERS, top) || written.starts_with("~/.") || written.starts_with('$') {
        return false;
    }
    // Without an extension, `/api/prices` is more likely a route than a folder.
    if is_absolute(written) {
        return is_file && path.contains('/');
    }
    is_file || written.ends_with('/') || (path.contains('/') && is_listed(TOP_FOLDERS, top))
}

#[cfg(test)]
mod tests;
