//! Starts a detached process on Windows.
//!
//! `Command::spawn` passes on every handle that the caller inherited, the agent's pipes among
//! them, and has no stable way to turn that off. So this calls `CreateProcessW` itself.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::process::Command;
use std::{env, io, iter, ptr};

use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
    CREATE_UNICODE_ENVIRONMENT, CreateProcessW, PROCESS_INFORMATION, STARTF_USESTDHANDLES,
    STARTUPINFOW,
};

/// A process group and a hidden console, so that neither it nor its children open a window.
pub const OWN_GROUP: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Starts a process that outlives the caller and the agent above it, and holds none of their
/// handles.
pub fn detach(command: &mut Command) -> io::Result<()> {
    // An agent may end all processes of its job when it quits, and may forbid leaving the job.
    create(command, CREATE_BREAKAWAY_FROM_JOB).or_else(|_| create(command, 0))
}

#[expect(unsafe_code, reason = "the standard library always passes on inherited handles")]
fn create(command: &Command, flags: u32) -> io::Result<()> {
    let mut line = command_line(command);
    let variables = environment(command);
    let folder = command.get_current_dir().map(|folder| terminated(folder.as_os_str()));
    let startup = STARTUPINFOW {
        cb: size_of::<STARTUPINFOW>() as u32,
        // Name null streams, or the child may get copies of ours even though it inherits nothing.
        dwFlags: STARTF_USESTDHANDLES,
        ..Default::default()
    };
    let mut child = PROCESS_INFORMATION::default();
    let inherit_handles = 0;
    // SAFETY: each string ends in NUL and outlives the call. The two handles are ours to close.
    unsafe {
        let created = CreateProcessW(
            ptr::null(),
            line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            inherit_handles,
            flags | OWN_GROUP | CREATE_UNICODE_ENVIRONMENT,
            variables.as_ptr().cast(),
            folder.as_ref().map_or(ptr::null(), Vec::as_ptr),
            &startup,
            &mut child,
        );
        if created == 0 {
            return Err(io::Error::last_os_error());
        }
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    Ok(())
}

/// Each word in quotes. Backslashes are doubled only before a quote.
fn command_line(command: &Command) -> Vec<u16> {
    let mut line = Vec::new();
    for word in iter::once(command.get_program()).chain(command.get_args()) {
        line.push(QUOTE);
        let mut backslashes = 0;
        for unit in word.encode_wide() {
            if unit == QUOTE {
                line.extend(iter::repeat_n(BACKSLASH, backslashes + 1));
            }
            backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
            line.push(unit);
        }
        line.extend(iter::repeat_n(BACKSLASH, backslashes));
        line.extend([QUOTE, u16::from(b' ')]);
    }
    line.push(0);
    line
}

/// Our own variables with the command's changes, as `NAME=value` strings and a final NUL.
fn environment(command: &Command) -> Vec<u16> {
    let mut variables: Vec<(OsString, OsString)> = env::vars_os().collect();
    for (name, value) in command.get_envs() {
        variables.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        variables.extend(value.map(|value| (name.to_owned(), value.to_owned())));
    }
    let mut block = Vec::new();
    for (name, value) in variables {
        block.extend(terminated(&[name, value].join(OsStr::new("="))));
    }
    block.push(0);
    block
}

fn terminated(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}
