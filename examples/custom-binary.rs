//! plan-to-git with one more plugin compiled in: a redactor for the names of internal hosts.
//!
//! ```toml
//! [pipeline]
//! redactors = ["secrets", "known-values", "paths", "custom", "hosts"]
//! ```

use plan_to_git::engine::{Context, NoSettings, Plugin, Redactor, Result, Span, register};

struct Hosts;

register!(redactor Hosts);

impl Plugin for Hosts {
    const NAME: &str = "hosts";
    const SUMMARY: &str = "Hides the names of hosts under .corp";
    type Settings = NoSettings;

    fn new(_settings: NoSettings, _context: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Redactor for Hosts {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
        for (at, suffix) in text.match_indices(".corp") {
            let start = text[..at].trim_end_matches(in_name).len();
            spans.push(Span::new(start..at + suffix.len(), "host"));
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    plan_to_git::run()
}
