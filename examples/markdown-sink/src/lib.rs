//! A sink that writes each plan as a Markdown file, as a native library.
//!
//! ```toml
//! [pipeline]
//! sinks = ["github", "files"]
//!
//! [sinks.files]
//! library = "target/debug/libexample_sink.so"
//! folder = "docs/plans"
//! ```
#![forbid(unsafe_code)]

use std::fs;
use std::path::PathBuf;

use plan_to_git_engine::{
    Cause, Context, Failure, Plugin, Receipt, Result, Retraction, Sink, Update, export,
};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Files {
    /// A plugin runs in the folder of the file that names it, so that is where this counts from.
    folder: PathBuf,
}

export!(sink Files);

impl Plugin for Files {
    const NAME: &str = "files";
    const SUMMARY: &str = "Writes each plan as a Markdown file";
    type Settings = Self;

    fn new(settings: Self, _context: &Context) -> Result<Self> {
        Ok(settings)
    }
}

impl Sink for Files {
    /// Writes the first entry. The others are not in the receipt, so they come again at once.
    fn send(&self, update: &Update) -> Result<Receipt, Failure> {
        let Some(entry) = update.entries.first() else { return Ok(Receipt::default()) };
        let mut text = entry.plan.as_ref().map_or(String::new(), |plan| format!("{}\n", plan.text));
        for decision in &entry.decisions {
            text += &format!("\n**{}** {}\n", decision.question, decision.answer);
        }
        // Named by its key, an entry that is sent again after a crash makes no second file.
        let path = self.path(&entry.key);
        fs::create_dir_all(&self.folder).cause(self.folder.display())?;
        fs::write(&path, text).cause(path.display())?;
        Ok(receipt(&entry.key))
    }

    fn retract(&self, retraction: &Retraction) -> Result<Vec<Receipt>, Failure> {
        let mut receipts = Vec::new();
        for key in &retraction.keys {
            let path = self.path(key);
            // The call may be a repeat, so a file that is gone already is no error.
            if path.exists() {
                fs::remove_file(&path).cause(path.display())?;
                receipts.push(receipt(key));
            }
        }
        Ok(receipts)
    }
}

impl Files {
    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.md"))
    }
}

fn receipt(key: &str) -> Receipt {
    Receipt { id: Some(key.to_owned()), url: None, keys: Some(vec![key.to_owned()]) }
}
