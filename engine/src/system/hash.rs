//! The one hash behind identities, markers and approvals.

use sha2::{Digest, Sha256};

/// 128 bits of SHA-256 in hex. Each part's length counts, so parts cannot run into each other.
pub fn hash<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let number = hasher.finalize()[..16].iter().fold(0, |n: u128, &byte| n << 8 | u128::from(byte));
    format!("{number:032x}")
}
