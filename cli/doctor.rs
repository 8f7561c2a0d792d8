//! `doctor`: prints the engine's diagnosis.

use serde_json::json;

use crate::engine::host::{Diagnosis, Engine};
use crate::engine::{Error, Health, Result};
use crate::term::{self, BAD, BOLD, GOOD, NOTE, paint, say};

/// False if a check failed.
pub fn doctor(engine: &Engine, json: bool) -> Result<bool> {
    let checks = engine.diagnose();
    let failures = checks.iter().filter(|it| it.check.health == Health::Failed).count();
    if json {
        return term::json(&json!({"ok": failures == 0, "checks": checks})).map(|()| failures == 0);
    }
    let width = checks.iter().map(|it| it.part.chars().count()).max().unwrap_or_default();
    for Diagnosis { part, check } in checks {
        let verdict = match check.health {
            Health::Ok => paint(GOOD, "ok  "),
            Health::Note => paint(NOTE, "note"),
            Health::Failed => paint(BAD, "FAIL"),
        };
        let text =
            term::explained(&Error { message: check.message, hint: check.remedy }, width + 8);
        say!("{verdict}  {}  {text}", paint(BOLD, format_args!("{part:width$}")))?;
    }
    match failures {
        0 => say!("\nNo check failed.")?,
        _ => say!("\n{} failed.", term::count(failures, "check"))?,
    }
    Ok(failures == 0)
}
