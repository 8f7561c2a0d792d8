//! The C boundary of native plugins, from both sides. All of our `unsafe` code is here.
//!
//! ```c
//! uint32_t plan_to_git_abi(void);               // returns 1
//! char *plan_to_git_call(const char *request);  // JSON in, JSON out
//! void plan_to_git_free(char *response);        // each side frees its own memory
//! ```
#![expect(unsafe_code, reason = "this is the plugin boundary")]

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use libloading::Library;

use super::{Response, VERSION, serve};
use crate::{Descriptor, Error, Result};

/// The version of the interface that a plugin library exports.
pub const ABI: u32 = 1;

/// The subcommand in which our own binary, as a child process, runs [`host`].
pub const HOST_COMMAND: &str = "host-library";

/// Loads a library and puts one request to it. Returns what the child process is to print:
/// the response between NUL bytes, which set it apart from the library's stray output.
pub fn host(path: &Path, request: Vec<u8>) -> Vec<u8> {
    let response = call(path, request).unwrap_or_else(|Error { message, hint }| {
        let error = Some(format!("{}: {message}", path.display()));
        encode(&Response { protocol: VERSION, error, hint, ..Response::default() })
    });
    [&[0][..], &response, &[0]].concat()
}

pub(super) fn unframe(output: &[u8]) -> &[u8] {
    output.rsplit(|&byte| byte == 0).nth(1).unwrap_or_default()
}

fn call(path: &Path, request: Vec<u8>) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Err(Error::new("no such file").hint("build it, or mend `library` in plugins.toml"));
    }
    let request = CString::new(request).map_err(|_| Error::new("the request holds a NUL byte"))?;
    // SAFETY: loading runs the library's own code, which the user has configured or approved.
    // We are a child process, so whatever it does to memory cannot reach the agent.
    let library = unsafe { Library::new(path) }.map_err(|error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        Error::new(format!("cannot be loaded: {cause}"))
    })?;
    // Unloading could pull code from under a thread that it started, and the process ends soon.
    let library = Box::leak(Box::new(library));
    let lacks = |name: &str| {
        Error::new(format!("lacks the symbol `{name}`"))
            .hint("in Rust, add `plan_to_git_engine::export!`")
    };
    // SAFETY: this one signature is the same in every version of the ABI.
    let abi = unsafe {
        library
            .get::<unsafe extern "C" fn() -> u32>("plan_to_git_abi")
            .map_err(|_| lacks("plan_to_git_abi"))?()
    };
    if abi != ABI {
        let message = format!("has ABI version {abi}, and this release {ABI}");
        return Err(Error::new(message).hint("upgrade whichever is older"));
    }
    // SAFETY: the version just checked fixes these signatures. The response is a C string that
    // stays valid until we hand it back, and it is copied before then.
    unsafe {
        let call =
            library.get::<unsafe extern "C" fn(*const c_char) -> *mut c_char>("plan_to_git_call");
        let free = library.get::<unsafe extern "C" fn(*mut c_char)>("plan_to_git_free");
        let call = call.map_err(|_| lacks("plan_to_git_call"))?;
        let free = free.map_err(|_| lacks("plan_to_git_free"))?;
        let response = call(request.as_ptr());
        if response.is_null() {
            return Err(Error::new("gave no response"));
        }
        let copy = CStr::from_ptr(response).to_bytes().to_owned();
        free(response);
        Ok(copy)
    }
}

fn encode(response: &Response) -> Vec<u8> {
    serde_json::to_vec(response).unwrap_or_default()
}

/// The body of `plan_to_git_call`.
///
/// # Safety
///
/// `request` is a C string that stays valid during the call.
#[doc(hidden)]
pub unsafe fn respond(plugin: &Descriptor, request: *const c_char) -> *mut c_char {
    // SAFETY: the caller's promise.
    let request = unsafe { CStr::from_ptr(request) }.to_bytes();
    let response = catch_unwind(AssertUnwindSafe(|| serve::answer(plugin, request)))
        .unwrap_or_else(|panic| {
            let words = panic.downcast_ref::<String>().map(String::as_str);
            let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Response {
                protocol: VERSION,
                error: Some(format!("it panicked: {words}")),
                ..Response::default()
            }
        });
    CString::new(encode(&response)).unwrap_or_default().into_raw()
}

/// The body of `plan_to_git_free`.
///
/// # Safety
///
/// `response` came from [`respond`] and is not used again.
#[doc(hidden)]
pub unsafe fn release(response: *mut c_char) {
    // SAFETY: the caller's promise.
    drop(unsafe { CString::from_raw(response) });
}

/// Makes a `cdylib` a plugin: `export!(source MyAgent);`, or `extractor`, `redactor` or `sink`.
#[macro_export]
macro_rules! export {
    ($role:ident $plugin:ty) => {
        const _: () = {
            use ::std::ffi::c_char;
            use $crate::protocol::library;

            #[unsafe(no_mangle)]
            extern "C" fn plan_to_git_abi() -> u32 {
                library::ABI
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn plan_to_git_call(request: *const c_char) -> *mut c_char {
                let plugin = $crate::Descriptor::$role::<$plugin>();
                // SAFETY: the host passes a C string that outlives the call.
                unsafe { library::respond(&plugin, request) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn plan_to_git_free(response: *mut c_char) {
                // SAFETY: the host hands back each response once.
                unsafe { library::release(response) }
            }
        };
    };
}
