//! Reads `core.bare`, the one setting that a hook needs and cannot start git for.

use std::fs;
use std::path::Path;

/// `git sparse-checkout` moves the setting to `config.worktree`, which is read last. Like git when
/// it opens a repository, this follows no includes.
pub fn is_bare(common_dir: &Path) -> bool {
    let setting_in = |file| setting(&crate::file::decode(&fs::read(common_dir.join(file)).ok()?));
    setting_in("config.worktree").or_else(|| setting_in("config")).unwrap_or(false)
}

fn setting(config: &str) -> Option<bool> {
    let mut is_in_core = false;
    let mut bare = None;
    for line in config.lines() {
        let mut line = line.split(['#', ';']).next().unwrap_or_default().trim();
        if let Some((section, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            is_in_core = section.trim().eq_ignore_ascii_case("core");
            line = rest.trim();
        }
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        if is_in_core && key.trim().eq_ignore_ascii_case("bare") {
            let value = value.trim().trim_matches('"').to_ascii_lowercase();
            bare = Some(!matches!(&*value, "false" | "no" | "off" | "0" | ""));
        }
    }
    bare
}

#[cfg(test)]
mod tests {
    use super::setting;

    #[test]
    fn every_spelling_that_git_takes_is_read() {
        for config in ["[core]\n\tbare = true", "[Core]\r\nBare=Yes # why\r\n", "[core] bare"] {
            assert_eq!(setting(config), Some(true), "{config}");
        }
        assert_eq!(setting("[core]\nbare = true\nbare = \"off\""), Some(false));
    }

    #[test]
    fn another_section_or_a_comment_does_not_count() {
        for config in ["[alias]\nbare = true", "[core \"x\"]\nbare = true", "[core]\n; bare = true"]
        {
            assert_eq!(setting(config), None, "{config}");
        }
    }
}
