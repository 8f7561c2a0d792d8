//! The JSON Schema of `plugins.toml`, put together from each plugin's own settings type.

use serde_json::{Map, Value, json};

use super::{External, Pipeline};
use crate::plugin::schema;
use crate::{Descriptor, Role};

/// The schema for the plugins of this binary.
pub fn config_schema() -> Value {
    let mut sections = Map::new();
    sections.insert("pipeline".into(), schema::<Pipeline>().into());
    for role in Role::ALL {
        let describe = |plugin: &Descriptor| {
            let mut settings = (plugin.schema)();
            settings.insert("description".into(), plugin.summary.into());
            (plugin.name.to_owned(), Value::from(settings))
        };
        let plugins: Map<_, _> = Descriptor::all(role).into_iter().map(describe).collect();
        let section = json!({
            "description": format!("The settings of each {role}, by its name."),
            "type": "object",
            "properties": plugins,
            "additionalProperties": {"$ref": "#/definitions/external"},
        });
        sections.insert(role.table().into(), section);
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "plugins.toml",
        "type": "object",
        "properties": sections,
        "additionalProperties": false,
        "definitions": {"external": schema::<External>()},
    })
}
