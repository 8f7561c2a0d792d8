//! Prints the comment instead of posting it.

use std::io::{self, ErrorKind, Write};

use plan_to_git_engine::{
    Context, Error, Failure, NoSettings, Plugin, Receipt, Result, Sink, Update, register,
};

struct Stdout;

register!(sink Stdout);

impl Plugin for Stdout {
    const NAME: &str = "stdout";
    const SUMMARY: &str = "Prints each update as Markdown";
    const PRINTS: bool = true;

    type Settings = NoSettings;

    fn new(_: NoSettings, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Sink for Stdout {
    fn send(&self, update: &Update) -> Result<Receipt, Failure> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(crate::render(update).as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write to stdout: {error}")).into())
            }
            _ => Ok(Receipt::default()),
        }
    }
}
