//! Runs a child process under a deadline with its output capped, or starts one that stays.

#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// The most that a child may write to either stream.
const MAX_OUTPUT: usize = 64 << 20;

/// Why a child gave no [`Output`].
#[derive(Debug)]
pub enum RunError {
    /// It never started, so it did nothing.
    NotStarted(io::Error),
    /// It was killed after this long.
    TimedOut(Duration),
    /// It was killed for writing too much.
    TooMuchOutput,
    /// Reading from it or waiting for it failed.
    Io(io::Error),
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(error) => write!(f, "could not be started: {error}"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Self::TooMuchOutput => write!(f, "wrote more than {} MiB", MAX_OUTPUT >> 20),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for RunError {}

/// Feeds `input` to a command and collects its output. A child that overruns is killed, and
/// with it the process group that it leads, if any.
pub fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> Result<Output, RunError> {
    start_and_collect(command.stdin(Stdio::piped()), input, limit)
}

/// Like [`run`], but the child gets all of its input even if the caller is killed.
pub fn run_on_file(
    command: &mut Command,
    input: File,
    limit: Duration,
) -> Result<Output, RunError> {
    start_and_collect(command.stdin(input), Vec::new(), limit)
}

fn start_and_collect(
    command: &mut Command,
    input: Vec<u8>,
    limit: Duration,
) -> Result<Output, RunError> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(RunError::NotStarted)?;
    collect(&mut child, input, limit).inspect_err(|_| kill(&mut child))
}

/// Starts a process that outlives the caller and the agent above it.
///
/// An agent waits until the hook's pipes close, and ends the hook's process group on a timeout.
/// So the process gets a session of its own, no streams, and nothing that the caller inherited.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library has no stable way to start a session")]
pub fn detach(command: &mut Command) -> io::Result<()> {
    use std::os::unix::process::CommandExt;

    let leave_the_agent = || {
        rustix::process::setsid()?;
        close_fds::set_fds_cloexec(3, &[]);
        Ok(())
    };
    // SAFETY: both calls are async-signal-safe, so they may run between fork and exec.
    unsafe { command.pre_exec(leave_the_agent) };
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop)
}

#[cfg(windows)]
pub use windows::detach;

/// Makes the command lead a process group of its own.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, windows::OWN_GROUP);
    command
}

fn collect(child: &mut Child, input: Vec<u8>, limit: Duration) -> Result<Output, RunError> {
    let started = Instant::now();
    let left = || limit.checked_sub(started.elapsed()).ok_or(RunError::TimedOut(limit));
    // The threads are never joined: a grandchild may keep a pipe open for ever.
    if let Some(mut stdin) = child.stdin.take()
        && !input.is_empty()
    {
        thread::spawn(move || stdin.write_all(&input));
    }
    let (sender, receiver) = mpsc::channel();
    drain(child.stdout.take(), 0, sender.clone());
    drain(child.stderr.take(), 1, sender);
    let mut streams = [Vec::new(), Vec::new()];
    for _ in 0..streams.len() {
        let (index, bytes) =
            receiver.recv_timeout(left()?).map_err(|_| RunError::TimedOut(limit))?;
        streams[index] = bytes.map_err(RunError::Io)?;
        if streams[index].len() > MAX_OUTPUT {
            return Err(RunError::TooMuchOutput);
        }
    }
    let [stdout, stderr] = streams;
    let mut pause = Duration::from_micros(20);
    loop {
        if let Some(status) = child.try_wait().map_err(RunError::Io)? {
            return Ok(Output { status, stdout, stderr });
        }
        thread::sleep(pause.min(left()?));
        pause = Duration::from_millis(50).min(pause * 2);
    }
}

fn drain(
    stream: Option<impl Read + Send + 'static>,
    index: usize,
    sender: Sender<(usize, io::Result<Vec<u8>>)>,
) {
    let Some(stream) = stream else { return };
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = stream.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut bytes);
        sender.send((index, read.map(|_| bytes)))
    });
}

fn kill(child: &mut Child) {
    // Each call fails only if there is nothing left to end.
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
