//! The title of a plan.

use super::Redacted;

const MAX_TITLE_CHARS: usize = 80;

impl Redacted {
    /// The first line with any words in it, without heading marks and cut to a title's length.
    pub fn title(&self) -> Self {
        let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
        let mut lines = self.0.lines().map(str::trim);
        let line = lines.find(|line| line.contains(char::is_alphanumeric) && !is_fence(line));
        let line = line.unwrap_or("Plan");
        let line = line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim();
        Self(match line.char_indices().nth(MAX_TITLE_CHARS) {
            Some((end, _)) => format!("{}…", line[..end].trim_end()),
            None => line.to_owned(),
        })
    }
}
