//! Passes over the events and findings that a later release may add.

use schemars::{JsonSchema, schema_for};

use crate::{EventKind, Found, Value};

pub fn drop_from_response(response: &mut Value) {
    drop_unknown::<Found>(response.get_mut("findings"));
    drop_unknown::<EventKind>(response.pointer_mut("/session/events"));
    for session in response.get_mut("sessions").and_then(Value::as_array_mut).into_iter().flatten()
    {
        drop_unknown::<EventKind>(session.get_mut("events"));
    }
}

/// Returns the index that each remaining event had, by which a finding has to name it.
pub fn drop_from_request(request: &mut Value) -> Vec<usize> {
    drop_unknown::<EventKind>(request.get_mut("events"))
}

/// Drops the items whose `type` is none of `T`'s, and returns the former indices of the others.
/// An item without a type stays, to be reported as malformed.
fn drop_unknown<T: JsonSchema>(list: Option<&mut Value>) -> Vec<usize> {
    let Some(Value::Array(items)) = list else { return Vec::new() };
    let schema = Value::from(schema_for!(T));
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    let known: Vec<_> = variants.map(|variant| &variant["properties"]["type"]["const"]).collect();
    let stays = |item: &Value| !item["type"].is_string() || known.contains(&&item["type"]);
    let indices = (0..items.len()).filter(|&index| stays(&items[index])).collect();
    items.retain(stays);
    indices
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_events_that_stay_remember_their_places() {
        let events = json!([{"type": "sigh"}, {"type": "reply"}, {}, {"type": "turn_end"}]);
        let mut request = json!({"events": events});
        assert_eq!(super::drop_from_request(&mut request), [1, 2, 3]);
        assert_eq!(request["events"][0]["type"], "reply");
    }
}
