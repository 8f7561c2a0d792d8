//! What differs from one forge's comments to another's.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plan_to_git_engine::FileLink;

use crate::markdown::{Flavor, is_listed};

/// All that could mean something in an address, or to Markdown.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// Files that a forge shows without line numbers, unless it is asked for their source.
const RENDERED: &str = "adoc csv markdown md mdx org rst tsv";

/// How a forge takes a comment: its size limit, what acts in its Markdown, and its links to files.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    /// The most characters in one comment.
    pub max_chars: usize,
    pub flavor: Flavor,
    /// Absent where the comment belongs to no repository on the web.
    pub files: Option<FileLinks>,
}

/// How a forge's address of a file is made: `{prefix}/{commit}/{path}#L1{range}2`.
#[derive(Clone, Debug, PartialEq)]
pub struct FileLinks {
    pub prefix: String,
    /// What stands between the first and the last line's number.
    pub range: &'static str,
    /// The query that shows a Markdown file as numbered lines instead of rendering it.
    pub as_source: &'static str,
}

impl FileLinks {
    pub(super) fn address(&self, commit: &str, file: &FileLink) -> String {
        let path = format!("{commit}/{}", file.path);
        let mut address = format!("{}/{}", self.prefix, utf8_percent_encode(&path, ENCODED));
        let Some(lines) = &file.lines else { return address };
        let extension = path.rsplit('.').next().unwrap_or_default();
        if is_listed(RENDERED, extension) {
            address += &format!("?{}", self.as_source);
        }
        address += &format!("#L{}", lines.start());
        if lines.end() > lines.start() {
            address += &format!("{}{}", self.range, lines.end());
        }
        address
    }
}

/// The path and lines in a link that [`FileLinks`] made for the repository of the comment at `url`.
pub fn file_in(address: &str, url: &str) -> Option<String> {
    [Dialect::gitlab, Dialect::gitea, Dialect::github].iter().find_map(|dialect| {
        let files = dialect("").files?;
        let (repository, rest) = address.split_once(&format!("{}/", files.prefix))?;
        let (commit, file) = rest.split_once('/')?;
        let is_commit = commit.len() >= 40 && commit.chars().all(|c| c.is_ascii_hexdigit());
        let is_ours = url.strip_prefix(repository)?.starts_with('/') && is_commit;
        is_ours.then(|| file.replace(&format!("?{}", files.as_source), ""))
    })
}

impl Dialect {
    /// `repository` is a web address, such as `https://github.com/acme/shop`.
    pub fn github(repository: &str) -> Self {
        let prefix = format!("{repository}/blob");
        Self {
            files: Some(FileLinks { prefix, range: "-L", as_source: "plain=1" }),
            ..Self::default()
        }
    }

    pub fn gitlab(repository: &str) -> Self {
        let prefix = format!("{repository}/-/blob");
        let files = Some(FileLinks { prefix, range: "-", as_source: "plain=1" });
        Self { max_chars: 1_000_000, flavor: Flavor::GitLab, files }
    }

    /// Gitea sets no limit, but a proxy in front of it may: nginx refuses a request of over 1 MB.
    pub fn gitea(repository: &str) -> Self {
        let prefix = format!("{repository}/src/commit");
        let files = Some(FileLinks { prefix, range: "-L", as_source: "display=source" });
        Self { flavor: Flavor::Gitea, files, ..Self::default() }
    }
}

/// GitHub's Markdown, without links to files.
impl Default for Dialect {
    fn default() -> Self {
        // GitHub's limit is 65,536 characters. One fewer also stays under its 262,144 bytes.
        Self { max_chars: 65_535, flavor: Flavor::GitHub, files: None }
    }
}
