//! Reads transcripts of JSON lines, forwards or backwards, in bounded memory.

mod peek;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::iter;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::{memchr, memrchr};
use plan_to_git_engine::{Cause, Error, Import, Result, json};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

pub use self::peek::{Object, Peek};

/// The longest line that is parsed. Long plans are a hundredth of it; only images come near.
const LINE_LIMIT_MIB: usize = 8;
const LINE_LIMIT: usize = LINE_LIMIT_MIB << 20;
/// How much is read at a time, and how much of an overlong line is kept.
const CHUNK: usize = 64 << 10;

/// Opens a transcript. `None` if there is no such file.
pub fn open(path: &Path) -> Result<Option<File>> {
    match fs::metadata(path) {
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        // Opening a pipe or a device could block for ever.
        Ok(metadata) if !metadata.is_file() => Err(Error::new("not a regular file")),
        _ => File::open(path).map(Some).cause("cannot open it"),
    }
}

/// What `parse` makes of each line of a transcript, from the last line to the first. A transcript
/// that cannot be read has no lines.
pub fn latest_first<T, F: FnMut(Line) -> T>(
    path: &Path,
    mut parse: F,
) -> impl Iterator<Item = T> + use<T, F> {
    let mut lines = open(path).ok().flatten().and_then(|file| Backward::new(file).ok());
    iter::from_fn(move || lines.as_mut()?.next_line().ok()?.map(&mut parse))
}

/// When a file was last written.
pub fn modified(path: &Path) -> Option<Timestamp> {
    Timestamp::try_from(fs::metadata(path).ok()?.modified().ok()?).ok()
}

/// Whether a file may have records from after this time. Some file systems round their times
/// down, by up to two seconds.
pub fn may_have_grown(path: &Path, since: Timestamp) -> bool {
    modified(path).is_some_and(|modified| modified.as_second() + 2 >= since.as_second())
}

/// Runs `read` on each file, on all cores. A failure is reported under the file's name, and the
/// other files go on.
pub fn read_all(files: &[PathBuf], import: &dyn Import, read: impl Fn(&Path) -> Result<()> + Sync) {
    files.par_iter().for_each(|path| {
        if let Err(problem) = read(path) {
            import.skip(problem.within(path.display()));
        }
        import.advance(files.len());
    });
}

/// One line, without the blank space around it. It may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// The whole line, or only its start if it is `overlong`: enough to tell whether it matters.
    pub bytes: &'a [u8],
    pub overlong: bool,
    /// No line break follows, so the agent may still be writing it.
    pub unfinished: bool,
}

impl<'a> Line<'a> {
    fn new(bytes: &'a [u8], overlong: bool, unfinished: bool) -> Self {
        Self { bytes: trim(bytes), overlong, unfinished }
    }

    /// The parser's own message may quote the line, so an error gives only the column.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        if self.overlong {
            return Err(Error::new(format!("longer than the limit of {LINE_LIMIT_MIB} MiB")));
        }
        json::parse(self.bytes)
            .map_err(|error| Error::new(format!("damaged at column {}", error.column())))
    }
}

/// Takes off blank space, byte-order marks, and the zeros that a crash leaves in a file.
fn trim(mut line: &[u8]) -> &[u8] {
    loop {
        line = match line {
            [0xef, 0xbb, 0xbf, rest @ ..] | [0..=b' ', rest @ ..] | [rest @ .., 0..=b' '] => rest,
            _ => return line,
        };
    }
}

/// The lines of a stream, from the first. Only a line that straddles two reads is copied.
pub struct Forward<R> {
    reader: BufReader<R>,
    /// The length of the line that was lent out of the reader's buffer.
    lent: usize,
    straddling: Vec<u8>,
    number: usize,
}

impl<R: Read> Forward<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(CHUNK, reader);
        Self { reader, lent: 0, straddling: Vec::new(), number: 0 }
    }

    /// The number of the line that was returned last, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.read().cause("cannot read it")
    }

    fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.reader.consume(std::mem::take(&mut self.lent));
        if self.reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        if let Some(end) = memchr(b'\n', self.reader.buffer()) {
            self.lent = end + 1;
            return Ok(Some(Line::new(&self.reader.buffer()[..end], false, false)));
        }
        self.read_straddling().map(Some)
    }

    fn read_straddling(&mut self) -> io::Result<Line<'_>> {
        let line = &mut self.straddling;
        line.clear();
        let mut length = 0;
        let ended = loop {
            let chunk = self.reader.fill_buf()?;
            let end = memchr(b'\n', chunk);
            let part = &chunk[..end.unwrap_or(chunk.len())];
            length += part.len();
            if length <= LINE_LIMIT {
                line.extend_from_slice(part);
            }
            let used = end.map_or(chunk.len(), |end| end + 1);
            self.reader.consume(used);
            if end.is_some() || used == 0 {
                break end.is_some();
            }
        };
        let overlong = length > LINE_LIMIT;
        if overlong {
            line.truncate(CHUNK);
            line.shrink_to_fit();
        }
        Ok(Line::new(line, overlong, !ended && !overlong))
    }
}

/// The lines of a file, from the last. What lies before the lines asked for is never read.
pub struct Backward<R> {
    file: R,
    length: u64,
    /// The part of the file from `start` that is read but not yet returned is `chunk[..unseen]`.
    chunk: Vec<u8>,
    start: u64,
    unseen: usize,
    straddling: Vec<u8>,
    done: bool,
}

impl<R: Read + Seek> Backward<R> {
    pub fn new(mut file: R) -> Result<Self> {
        let length = file.seek(SeekFrom::End(0)).cause("cannot read it")?;
        Ok(Self::before(file, length))
    }

    /// The lines of the file's first `length` bytes.
    pub fn before(file: R, length: u64) -> Self {
        Self {
            file,
            length,
            chunk: Vec::new(),
            start: length,
            unseen: 0,
            straddling: Vec::new(),
            done: false,
        }
    }

    /// Where the line starts that was returned last.
    pub fn offset(&self) -> u64 {
        if self.done { 0 } else { self.start + self.unseen as u64 + 1 }
    }

    /// The line before the one that was returned last. A file that ends in a line break begins
    /// with an empty one.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.read().cause("cannot read it")
    }

    fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        if self.done {
            return Ok(None);
        }
        let end = self.start + self.unseen as u64;
        let from = loop {
            if let Some(at) = memrchr(b'\n', &self.chunk[..self.unseen]) {
                self.unseen = at;
                break at + 1;
            }
            if self.start == 0 {
                self.done = true;
                break 0;
            }
            // Most turns are short, so the first read is too.
            let size = if self.chunk.is_empty() { CHUNK / 4 } else { CHUNK };
            self.unseen = self.start.min(size as u64) as usize;
            self.start -= self.unseen as u64;
            read_at(&mut self.file, self.start, self.unseen, &mut self.chunk)?;
        };
        let start = self.start + from as u64;
        let overlong = end - start > LINE_LIMIT as u64;
        let size = if overlong { CHUNK } else { (end - start) as usize };
        let bytes = match self.chunk.get(from..from + size) {
            Some(bytes) => bytes,
            None => {
                read_at(&mut self.file, start, size, &mut self.straddling)?;
                &self.straddling
            }
        };
        Ok(Some(Line::new(bytes, overlong, end == self.length && !overlong)))
    }
}

fn read_at(mut file: impl Read + Seek, at: u64, size: usize, into: &mut Vec<u8>) -> io::Result<()> {
    into.resize(size, 0);
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(into)
}

#[cfg(test)]
mod tests;
