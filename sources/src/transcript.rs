//! Reads transcripts of JSON lines, forwards or backwards, in bounded memory.

mod peek;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::iter;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::{memchr, memrchr};
use plan_to_git_engine::{Cause, Error, Import, Result, json};
use rayon::prelude::*;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use self::peek::{Object, Peek, unescape};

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

/// Opens a transcript that may be compressed.
pub fn open_unpacked(path: &Path) -> Result<Option<Box<dyn Read>>> {
    let Some(file) = open(path)? else { return Ok(None) };
    if is_compressed(path) {
        return Ok(Some(Box::new(zstd::Decoder::new(file).cause("cannot read it")?)));
    }
    Ok(Some(Box::new(file)))
}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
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

/// What `parse` makes of each line of a transcript, from the first line on.
pub fn earliest_first<T, F: FnMut(Line) -> T>(
    path: &Path,
    mut parse: F,
) -> impl Iterator<Item = T> + use<T, F> {
    let mut lines = open(path).ok().flatten().map(Forward::new);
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

    pub fn whole(bytes: &'a [u8]) -> Self {
        Self::new(bytes, false, false)
    }

    /// Its fields, with no value decoded.
    pub fn object(&self) -> Result<Object<'a>> {
        let object = Object::new(Peek(self.bytes));
        if self.overlong || !object.is_whole() {
            // A full parse can say where the fault lies.
            self.parse::<IgnoredAny>()?;
        }
        Ok(object)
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

/// The lines of a stream, from the first.
pub struct Forward<R> {
    reader: R,
    /// What is read but not yet returned is `buffer[start..end]`.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// How much the next read asks for.
    step: usize,
    number: usize,
    has_cut_a_line: bool,
}

impl<R: Read> Forward<R> {
    /// Most turns are short, so the first read is too.
    pub fn new(reader: R) -> Self {
        Self::with_first_read(reader, CHUNK / 4)
    }

    pub fn with_first_read(reader: R, step: usize) -> Self {
        let buffer = Vec::new();
        Self { reader, buffer, start: 0, end: 0, step, number: 0, has_cut_a_line: false }
    }

    /// The number of the line that was returned last, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether a line so far was overlong.
    pub fn has_cut_a_line(&self) -> bool {
        self.has_cut_a_line
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        // How much of the line is known to have no line break.
        let mut length = 0;
        let mut overlong = false;
        let is_ended = loop {
            let unsearched = &self.buffer[self.start + length..self.end];
            let found = memchr(b'\n', unsearched);
            length += found.unwrap_or(unsearched.len());
            overlong |= length > LINE_LIMIT;
            if found.is_some() {
                break true;
            }
            if overlong {
                length = CHUNK;
            }
            if self.read_on(length).cause("cannot read it")? == 0 {
                break false;
            }
        };
        if !is_ended && length == 0 {
            return Ok(None);
        }
        let bytes = &self.buffer[self.start..][..if overlong { CHUNK } else { length }];
        self.start += length + usize::from(is_ended);
        self.number += 1;
        self.has_cut_a_line |= overlong;
        Ok(Some(Line::new(bytes, overlong, !is_ended && !overlong)))
    }

    /// Keeps so many of the unreturned bytes, and reads more behind them. Returns how many.
    fn read_on(&mut self, kept: usize) -> io::Result<usize> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.start + kept, 0);
            self.start = 0;
        }
        let room = kept..kept + std::mem::replace(&mut self.step, CHUNK);
        if self.buffer.len() < room.end {
            self.buffer.resize(room.end, 0);
        }
        let count = self.reader.read(&mut self.buffer[room])?;
        self.end = kept + count;
        Ok(count)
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
