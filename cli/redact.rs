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
    engine.config().problems.first().map_or(Ok(()), |problem| Err(problem.clone()))?;
    engine.config().awaited_trust().iter().for_each(term::warning);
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
    let (mut line, mut counted) = (1, 0);
    let describe = |span: &crate::engine::Span| {
        line += text[counted..span.range.start].matches('\n').count();
        counted = span.range.start;
        let length = term::count(text[span.range.clone()].chars().count(), "character");
        term::safe(format_args!("line {line}: {} ({length})", span.rule))
    };
    let lines: Vec<_> = spans.iter().map(describe).collect();
    term::aside(if lines.is_empty() { "No rule matched.".into() } else { lines.join("\n") });
}
