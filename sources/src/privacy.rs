//! Searches transcripts for what the user typed. Each agent supplies only a reader of one line.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memchr::memrchr;
use plan_to_git_engine::{Cause, Error, EventKind, Import, Result, is_marked_private};
use regex::bytes::{Regex, RegexBuilder};

use crate::transcript::{self, Line};

/// A prompt's images may stand before its text, so a line is read whole.
const LINE_LIMIT_MIB: usize = 256;
const CHUNK: usize = 128 << 10;

/// Tells what the user typed in one transcript's lines.
pub trait TypedTextReader: Default {
    /// Lines with one of these words are needed to understand the others.
    const CONTEXT: &[&str] = &[];

    /// Takes the next line that may matter. Of its events, prompts, remarks and answers count.
    fn read(&mut self, line: Line) -> Vec<EventKind>;

    /// The other transcripts of this session, and those of the sessions that it continues.
    fn related(self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Whether the user has typed `#private` in a transcript, or in a related one.
pub fn is_private<T: TypedTextReader>(transcript: &Path) -> Result<bool> {
    let words = T::CONTEXT.iter().map(|word| regex::escape(word));
    let pattern = Vec::from_iter(words.chain(["(?i:#private)".to_owned()])).join("|");
    Ok(!search::<T>(transcript, &pattern, is_marked_private)?.is_empty())
}

/// What the user has typed in a transcript, or in a related one, that could keep plans back.
pub fn requests<T: TypedTextReader>(transcript: &Path, import: &dyn Import) -> Vec<String> {
    let found = search::<T>(transcript, "", |text| import.wants_prompt(text.as_bytes()));
    found.unwrap_or_else(|problem| {
        import.skip(problem.hint("the plans of its session are held"));
        vec!["#private".to_owned()]
    })
}

/// The text of a prompt, a remark or an answer.
pub fn typed_text(kind: &EventKind) -> Option<&str> {
    match kind {
        EventKind::Prompt { text }
        | EventKind::Remark { text }
        | EventKind::Answer { answer: text, .. } => Some(text),
        _ => None,
    }
}

/// The wanted texts that were typed in the lines that match a pattern.
fn search<T: TypedTextReader>(
    transcript: &Path,
    pattern: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let pattern = RegexBuilder::new(pattern).unicode(false).build().cause("cannot search")?;
    let mut found = Vec::new();
    let mut seen = HashSet::from([transcript.to_owned()]);
    let mut left = vec![transcript.to_owned()];
    while let Some(path) = left.pop() {
        let mut typed = T::default();
        let read = each_match(&path, &pattern, |line| {
            let kinds = typed.read(line);
            let texts = kinds.iter().filter_map(typed_text);
            found.extend(texts.filter(|text| is_wanted(text)).map(str::to_owned));
        });
        read.map_err(|problem| problem.within(path.display()))?;
        left.extend(typed.related(&path).into_iter().filter(|path| seen.insert(path.clone())));
    }
    Ok(found)
}

/// Passes on the lines that match. The text between them is never split into lines.
fn each_match(path: &Path, pattern: &Regex, mut take: impl FnMut(Line)) -> Result<()> {
    let Some(file) = transcript::open_unpacked(path)? else { return Ok(()) };
    let mut reader = BufReader::with_capacity(CHUNK, file);
    // A transcript that is one JSON document counts as one line.
    let is_document = path.extension().is_some_and(|extension| extension == "json");
    let mut line = Vec::new();
    loop {
        let chunk = reader.fill_buf().cause("cannot read it")?;
        if chunk.is_empty() {
            return Ok(());
        }
        line.clear();
        let limit = LINE_LIMIT_MIB << 20;
        let read = if is_document {
            reader.by_ref().take(limit as u64).read_to_end(&mut line)
        } else {
            // Without a match, the chunk's last line may have one that goes on in the next chunk.
            let before = pattern.find(chunk).map_or(chunk, |found| &chunk[..found.start()]);
            let passed = memrchr(b'\n', before).map_or(0, |end| end + 1);
            reader.consume(passed);
            reader.by_ref().take(limit as u64).read_until(b'\n', &mut line)
        };
        if read.cause("cannot read it")? == limit {
            return Err(Error::new(format!("a line is over the limit of {LINE_LIMIT_MIB} MiB")));
        }
        if pattern.is_match(&line) {
            take(Line::whole(&line));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A line is typed if it begins with `>`. One that begins with `see` names a related file.
    #[derive(Default)]
    struct Plain(Vec<PathBuf>);

    impl TypedTextReader for Plain {
        const CONTEXT: &[&str] = &["see "];

        fn read(&mut self, line: Line) -> Vec<EventKind> {
            let line = str::from_utf8(line.bytes).unwrap();
            self.0.extend(line.strip_prefix("see ").map(PathBuf::from));
            Vec::from_iter(line.strip_prefix('>').and_then(crate::events::remark))
        }

        fn related(self, transcript: &Path) -> Vec<PathBuf> {
            self.0.iter().map(|name| transcript.with_file_name(name)).collect()
        }
    }

    #[test]
    fn references_are_followed_through_circles_gaps_and_compression() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("a"), "see b\nsee gone\n#private in a tool's output").unwrap();
        fs::write(path("b"), "see a\nsee c.zst\n> this.#private").unwrap();
        assert_eq!(is_private::<Plain>(&path("a")), Ok(false));
        fs::write(path("c.zst"), zstd::encode_all(&b"> #Private\r\n"[..], 1).unwrap()).unwrap();
        assert_eq!(is_private::<Plain>(&path("a")), Ok(true));
        fs::write(path("c.zst"), "damaged").unwrap();
        assert!(is_private::<Plain>(&path("a")).unwrap_err().message.contains("c.zst"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_mark_is_found_wherever_a_read_ends(
            before in prop_oneof![0..3usize, CHUNK - 12..CHUNK + 2],
            indent in prop_oneof![0..3usize, CHUNK - 12..CHUNK + 2],
            ending in "(\n|\nmore)?",
        ) {
            let file = tempfile::NamedTempFile::new().unwrap();
            let [before, indent] = [before, indent].map(|length| " ".repeat(length));
            fs::write(&file, format!("{before}\n>{indent}#private{ending}")).unwrap();
            prop_assert_eq!(is_private::<Plain>(file.path()), Ok(true));
        }
    }
}
