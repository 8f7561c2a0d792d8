//! What a path says about its file.

use super::words::is_listed;

const TEST_FOLDERS: &str =
    "test tests __tests__ __mocks__ __snapshots__ spec e2e testdata fixtures mocks snapshots";
const TEST_ENDINGS: &str = "_test _tests _spec .test .spec -test _mock";
const DOC_FOLDERS: &str = "doc docs documentation";
const DOC_EXTENSIONS: &str = "md mdx markdown rst adoc";
const DOC_NAMES: &str = "readme changelog changes license licence notice authors copying llms";
const VENDORED_FOLDERS: &str = "vendor vendored node_modules third_party third-party pods .yarn";
const GENERATED_FOLDERS: &str = "dist generated __generated__";
const GENERATED_ENDINGS: &str = ".min.js .min.css .js.map .css.map .pb.go .pb.cc .pb.h _pb2.py \
    _pb2_grpc.py _gen.go .gen.go .gen.ts .g.dart .freezed.dart .designer.cs .snap";
const LOCK_ENDINGS: &str = ".lock .lockb .lockfile -lock.json -lock.yaml .lock.json .lock.hcl \
    go.sum go.work.sum npm-shrinkwrap.json package.resolved";
const MANIFESTS: &str = "cargo.toml package.json go.mod pyproject.toml setup.py setup.cfg \
    requirements.txt gemfile pom.xml build.gradle build.gradle.kts composer.json pubspec.yaml \
    mix.exs cmakelists.txt makefile tsconfig.json .gitignore agents.md claude.md gemini.md";

/// Whether a file is written by hand and is no test, document, plan or lock file.
pub fn is_source(path: &str) -> bool {
    !(is_test(path) || is_document(path) || is_vendored_or_generated(path))
}

/// Whether work of any kind is apt to change this file: a README, a manifest or a lock file.
pub fn is_commonly_changed(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    is_listed(MANIFESTS, &name) || is_standard_document(&name) || is_vendored_or_generated(path)
}

/// Whether a file that a plan names may be the one at `path`. The plan may leave out the first
/// folders, or give an absolute path.
pub fn may_be(named: &str, path: &str) -> bool {
    let ends_with = |long, short: &str| tails(long).any(|tail| tail.eq_ignore_ascii_case(short));
    ends_with(path, named) || named.starts_with(['/', '~', '.']) && ends_with(named, path)
}

/// A mention without its `:12`, `#L12` or `::function`.
pub(super) fn without_position(target: &str) -> &str {
    let name = file_name(target);
    let position = name.find([':', '#', '?']).map_or(0, |start| name.len() - start);
    &target[..target.len() - position]
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `a/b/c`, `b/c` and `c`.
pub(super) fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// A file name without its last extension, and that extension, which may be empty.
pub fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}

pub fn is_test(path: &str) -> bool {
    let (stem, _) = split_extension(file_name(path));
    is_within(TEST_FOLDERS, path)
        || has_ending(TEST_ENDINGS, stem)
        || has_ending("Test Tests", stem)
        || stem.starts_with("test_")
        || is_listed("test tests conftest", stem)
}

fn is_document(path: &str) -> bool {
    let name = file_name(path);
    let (_, extension) = split_extension(name);
    is_within(DOC_FOLDERS, path)
        || is_listed(DOC_EXTENSIONS, extension)
        || is_standard_document(name)
}

fn is_standard_document(name: &str) -> bool {
    let (stem, extension) = split_extension(name);
    let is_prose = matches!(extension, "" | "txt") || is_listed(DOC_EXTENSIONS, extension);
    is_prose && is_listed(DOC_NAMES, stem)
}

/// Vendored, generated and lock files.
pub fn is_vendored_or_generated(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    is_within(VENDORED_FOLDERS, path)
        || is_within(GENERATED_FOLDERS, path)
        || has_ending(GENERATED_ENDINGS, &name)
        || has_ending(LOCK_ENDINGS, &name)
        || name.contains(".generated.")
        || name.contains("_generated.")
}

fn is_within(folders: &str, path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| is_listed(folders, folder))
}

fn has_ending(endings: &str, name: &str) -> bool {
    endings.split(' ').any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::is_source;

    #[test]
    fn source_is_told_from_what_comes_with_it() {
        let sources = "src/latest.rs src/license.rs lock.go Cargo.toml requirements.txt Dockerfile";
        for path in sources.split(' ') {
            assert!(is_source(path), "{path}");
        }
        let others = "a/b_test.go a.spec.ts test_a.py src/CartTest.java Tests/a.swift LICENSE \
            docs/a.png plans/a.md vendor/a/b.go api.pb.go Cargo.lock web/package-lock.json go.sum";
        for path in others.split(' ') {
            assert!(!is_source(path), "{path}");
        }
    }
}
