//! A source for Scribe, a made-up agent, as a native library. `payload.json` is what Scribe sends.
//!
//! ```toml
//! [sources.scribe]
//! library = "target/debug/libexample_source.so"
//! ```
#![forbid(unsafe_code)]

use plan_to_git_engine::{Context, Error, EventKind, NoSettings, Plugin, Result};
use plan_to_git_engine::{Session, Source, Status, Value, export};

struct Scribe;

export!(source Scribe);

impl Plugin for Scribe {
    const NAME: &str = "scribe";
    const SUMMARY: &str = "Reads the hooks of Scribe, a made-up agent";
    type Settings = NoSettings;

    fn new(_settings: NoSettings, _context: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Source for Scribe {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        if payload["event"] != "plan_ready" {
            return Ok(None);
        }
        let text =
            payload["plan"].as_str().ok_or(Error::new("`plan_ready` came without a plan"))?;
        let status = if payload["approved"] == true { Status::Accepted } else { Status::Proposed };
        Ok(Some(Session {
            id: payload["conversation"].as_str().unwrap_or_default().into(),
            agent: "Scribe".into(),
            events: vec![EventKind::Plan { text: text.into(), status }.into()],
            ..Session::default()
        }))
    }
}
