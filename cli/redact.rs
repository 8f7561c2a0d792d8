//! `redact`: tries the redactors on a text.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use crate::args::Redact;
use crate::engine::host::Engine;
use crate::engine::{Cause, Result, file};
use crate::term;

const MAX_MIB: usize = 256;

pub fn redact(engine: &Engine, args: &Redact) -> Result<()> {
    // A rule that was left out must not pass for one that found nothing.
    if let Some(problem) = engine.config().problems.first() {
        return Err(problem.clone());
    }
    if let Some(awaited) = engine.config().awaited_trust() {
        term::warning(&awaited);
    }
    let bytes = read_input(args.file.as_deref().unwrap_or(Path::new("-")))?;
    let text = file::decode(&bytes);
    let redacted = engine.redaction().redact(&text)?;
    match io::stdout().is_terminal() {
        true => term::raw(term::safe(&redacted).as_bytes())?,
        false => term::raw(redacted.as_bytes())?,
    }
    if args.explain {
        explain(engine, &text);
    }
    Ok(())
}

/// A file, or stdin for `-`.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    if path == "-" {
        return file::read_limited(io::stdin().lock(), MAX_MIB)
            .map_err(|error| error.within("stdin"));
    }
    let file = File::open(path).cause(path.display())?;
    file::read_limited(file, MAX_MIB).map_err(|error| error.within(path.display()))
}

fn explain(engine: &Engine, text: &str) {
    let (spans, _) = engine.redaction().spans(text);
    let mut lines = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for span in spans {
        line += text[counted..span.range.start].matches('\n').count();
        counted = span.range.start;
        let length = term::count(text[span.range].chars().count(), "character");
        lines.push(term::safe(format_args!("line {line}: {} ({length})", span.rule)));
    }
    term::aside(if lines.is_empty() { "No rule matched.".into() } else { lines.join("\n") });
}
