//! Reads the JSON that an agent writes to a hook.

use std::io::Read;

use crate::{Cause, Result, Value, file};

const MAX_PAYLOAD_MIB: usize = 64;

/// Parses what an agent writes to a hook.
pub fn read_payload(input: impl Read) -> Result<Value> {
    let hint = "the hook takes the JSON that an agent writes to its stdin";
    let bytes = file::read_limited(input, MAX_PAYLOAD_MIB)
        .map_err(|e| e.within("the payload").hint(hint))?;
    serde_json::from_str(&file::decode(&bytes))
        .cause("the payload is not JSON")
        .map_err(|e| e.hint(hint))
}
