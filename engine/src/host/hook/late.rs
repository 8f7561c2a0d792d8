//! Reads a payload later, when the agent writes its transcript only after it has called the hook.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Env, Source, Value, process};

/// Set for the call that nobody waits for.
const IN_BACKGROUND: &str = "PLAN_TO_GIT_IN_BACKGROUND";
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);

/// Whether a process in the background has taken the payload over. Otherwise it is now ready to be
/// read, or will never be. In CI the hook itself waits, since that process might end with the job.
pub fn is_deferred(env: &Env, name: &str, source: &dyn Source, payload: &Value) -> bool {
    if source.is_ready(payload) {
        return false;
    }
    let may_wait = env.var(IN_BACKGROUND).is_some() || env.var("CI").is_some();
    if !may_wait && call_again(env, name, payload).is_ok() {
        return true;
    }
    let deadline = Instant::now() + PATIENCE;
    while !source.is_ready(payload) && Instant::now() < deadline {
        thread::sleep(PAUSE);
    }
    false
}

fn call_again(env: &Env, name: &str, payload: &Value) -> io::Result<()> {
    let mut command = Command::new(&env.program);
    command.args(["hook", "--source", name]).env(IN_BACKGROUND, "1");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut input = process::in_own_group(&mut command).spawn()?.stdin;
    input.as_mut().map_or(Ok(()), |input| input.write_all(payload.to_string().as_bytes()))
}
