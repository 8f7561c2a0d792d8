//! `plugins` and `plugins check`.

use crate::args::{Plugins, PluginsCommand};
use crate::engine::Result;
use crate::engine::host::{Engine, PluginInfo};
use crate::redact::read_input;
use crate::term::{self, BOLD, DIM, GOOD, paint, safe, say};

pub fn plugins(engine: &Engine, args: &Plugins) -> Result<()> {
    if let Some(PluginsCommand::Check { name, input }) = &args.command {
        let input = input.as_deref().map(read_input).transpose()?;
        return term::json(&engine.try_plugin(name, input.as_deref())?);
    }
    engine.config().blocker().iter().for_each(term::warning);
    let plugins = engine.plugins();
    if args.json {
        return term::json(&plugins);
    }
    let width = plugins.iter().map(|plugin| plugin.name.chars().count()).max().unwrap_or_default();
    for PluginInfo { role, name, origin, summary, active } in plugins {
        let state = if active { paint(GOOD, "active  ") } else { paint(DIM, "inactive") };
        let (name, origin) =
            (paint(BOLD, format_args!("{name:width$}")), paint(DIM, format_args!("({origin})")));
        say!("{role:9}  {name}  {state}  {} {origin}", safe(summary))?;
    }
    Ok(())
}
