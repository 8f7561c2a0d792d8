//! The `gh`, `glab` and `tea` of the ordinary tests: it hands its call to the hub, and prints what
//! comes back. `clients.rs` compiles it by itself, so it uses only the standard library.

use std::env;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

fn main() -> io::Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let vars: Vec<_> = env::vars().map(|(name, value)| format!("{name}={value}")).collect();
    let input = io::read_to_string(io::stdin())?;
    let mut hub = UnixStream::connect(env::var_os("HUB_SOCKET").unwrap())?;
    write!(hub, "call\n{}\0{}\0{input}", args.join("\n"), vars.join("\n"))?;
    hub.shutdown(Shutdown::Write)?;

    let answer = io::read_to_string(hub)?;
    let parts: Vec<_> = answer.splitn(3, '\0').collect();
    print!("{}", parts[1]);
    eprint!("{}", parts[2]);
    std::process::exit(parts[0].parse().unwrap())
}
