//! Looks up fields in raw JSON, without decoding what lies between them.
//!
//! Agents write a record's type before its bulk, so most lines are dismissed by their first bytes.
//! Any other order or spacing gives the same result, only later.

use std::iter;

use memchr::memchr;
use plan_to_git_engine::{Value, json};
use serde::Deserialize;

const USUAL_FIELDS: usize = 24;

/// The bytes from the start of a JSON value on. Empty for a value that is missing or damaged.
#[derive(Clone, Copy, Default)]
pub struct Peek<'a>(pub &'a [u8]);

impl<'a> Peek<'a> {
    /// The value of this object's field.
    pub fn get(self, key: &str) -> Self {
        let [value] = self.get_each([key]);
        value
    }

    /// The values of several fields, found in one pass.
    pub fn get_each<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut values = [Self::default(); N];
        for (name, value) in self.fields() {
            if let Some(index) = keys.iter().position(|key| key.as_bytes() == name) {
                values[index] = value;
                if values.iter().all(|value| !value.0.is_empty()) {
                    break;
                }
            }
        }
        values
    }

    /// This object's keys, as they are written, with their values. A value is skipped only to get
    /// to the next.
    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let mut previous = None;
        iter::from_fn(move || {
            let (key, value) = split_field(match previous {
                None => after(b'{', self.0)?,
                Some(value) => after(b',', skip_value(value)?)?,
            })?;
            previous = Some(value);
            Some((key, Self(value)))
        })
    }

    /// This list's values.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let first = after(b'[', self.0).filter(|rest| !rest.starts_with(b"]"));
        iter::successors(first, |item| after(b',', skip_value(item)?)).map(Self)
    }

    /// This list's objects, each gone through only once.
    pub fn objects(self) -> impl Iterator<Item = Object<'a>> {
        let mut next = after(b'[', self.0).filter(|rest| rest.starts_with(b"{"));
        iter::from_fn(move || {
            let object = Object::new(Self(next?));
            next = object.rest.and_then(|rest| after(b',', rest));
            Some(object)
        })
    }

    /// Whether there is a value, other than `null`.
    pub fn exists(self) -> bool {
        !self.0.is_empty() && !self.0.starts_with(b"null")
    }

    pub fn is_true(self) -> bool {
        self.0.starts_with(b"true")
    }

    /// This string as it is written, which suits names and ids. Empty for any other value.
    pub fn word(self) -> &'a [u8] {
        split_string(self.0).map_or(&[], |(word, _)| word)
    }

    /// This value as it is written, or all that is left if it is cut short.
    pub fn raw(self) -> &'a [u8] {
        &self.0[..self.0.len() - skip_value(self.0).map_or(0, <[u8]>::len)]
    }

    /// This string, with its escapes resolved.
    pub fn text(self) -> Option<String> {
        unescape(split_string(self.0)?.0)
    }

    /// This value, or `null` if it is missing or damaged.
    pub fn value(self) -> Value {
        json::parse(self.raw()).unwrap_or_default()
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        if !self.exists() {
            return None;
        }
        T::deserialize(&mut serde_json::Deserializer::from_slice(self.0)).ok()
    }
}

/// An object that has been gone through once, for looking up many of its fields.
#[derive(Default)]
pub struct Object<'a> {
    fields: Vec<(&'a [u8], Peek<'a>)>,
    /// What follows its closing brace. `None` if it is damaged or cut short.
    rest: Option<&'a [u8]>,
}

impl<'a> Object<'a> {
    pub fn new(object: Peek<'a>) -> Self {
        let mut fields = Vec::with_capacity(USUAL_FIELDS);
        let mut next = after(b'{', object.0);
        while let Some((key, value)) = next.and_then(split_field) {
            fields.push((key, Peek(value)));
            next = skip_value(value).map(|rest| after(b',', rest).unwrap_or(rest));
        }
        Self { fields, rest: next.and_then(|end| after(b'}', end)) }
    }

    pub fn get(&self, key: &str) -> Peek<'a> {
        let field = self.fields.iter().find(|(name, _)| *name == key.as_bytes());
        field.map(|&(_, value)| value).unwrap_or_default()
    }

    /// Whether it is closed, and nothing follows.
    pub fn is_whole(&self) -> bool {
        self.rest.is_some_and(<[u8]>::is_empty)
    }
}

/// The key of the field that `bytes` starts with, and the bytes from its value on.
#[inline]
fn split_field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = split_string(bytes)?;
    Some((key, after(b':', rest)?))
}

/// The text of a string as it is written between its quotes.
pub fn unescape(written: &[u8]) -> Option<String> {
    if memchr(b'\\', written).is_none() {
        return Some(String::from_utf8_lossy(written).into_owned());
    }
    json::parse(&[b"\"", written, b"\""].concat()).ok()
}

#[inline]
fn after(mark: u8, bytes: &[u8]) -> Option<&[u8]> {
    Some(bytes.trim_ascii_start().strip_prefix(&[mark])?.trim_ascii_start())
}

/// The inside of the string that `bytes` starts with, and what follows it.
#[inline(always)]
fn split_string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let inside = bytes.strip_prefix(b"\"")?;
    let mut end = find_quote(inside)?;
    while inside[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
        end += 1 + find_quote(&inside[end + 1..])?;
    }
    Some((&inside[..end], &inside[end + 1..]))
}

/// Most strings are keys and names. They end within one comparison of 16 bytes, which costs less
/// than the call of a search.
#[inline(always)]
fn find_quote(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    if let Some(&start) = bytes.first_chunk() {
        let zero_at_quotes = u128::from_le_bytes(start) ^ (ONES * u128::from(b'"'));
        let flags = zero_at_quotes.wrapping_sub(ONES) & !zero_at_quotes & (ONES << 7);
        if flags != 0 {
            return Some(flags.trailing_zeros() as usize / 8);
        }
    }
    memchr(b'"', bytes)
}

/// Skips to the comma or bracket that follows a value.
fn skip_value(mut bytes: &[u8]) -> Option<&[u8]> {
    let mut depth = 0usize;
    loop {
        let (byte, mut rest) = bytes.split_first()?;
        match byte {
            b'"' => rest = split_string(bytes)?.1,
            b',' | b'}' | b']' if depth == 0 => return Some(bytes),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        bytes = rest;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn value() -> impl Strategy<Value = Value> {
        let text = r#"a{0,18}[a#"\\{}\[\],: é\n]{0,6}"#.prop_map(Value::from);
        let leaf = prop_oneof![text, any::<i32>().prop_map(Value::from), Just(Value::Null)];
        leaf.prop_recursive(3, 20, 4, |inner| {
            let object = prop::collection::btree_map("[abc\"]", inner.clone(), 0..4);
            let list = prop::collection::vec(inner, 0..4);
            prop_oneof![object.prop_map(|fields| json!(fields)), list.prop_map(Value::from)]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_finds_what_a_full_parse_finds(value in value(), key in "[abc]", cut in 0..99usize) {
            for text in [format!("{value}"), format!("{value:#}")] {
                prop_assert_eq!(&Peek(text.as_bytes()).get(&key).value(), &value[&key]);
                prop_assert_eq!(Peek(text.as_bytes()).text(), value.as_str().map(str::to_owned));
                let object = Object::new(Peek(text.as_bytes()));
                prop_assert_eq!((&object.get(&key).value(), object.is_whole()), (&value[&key], value.is_object()));
                let items: Vec<_> = Peek(text.as_bytes()).items().map(Peek::value).collect();
                prop_assert_eq!(items, value.as_array().cloned().unwrap_or_default());
                // Half a line yields the right string or none.
                let word = Peek(&text.as_bytes()[..cut.min(text.len())]).get(&key).word();
                prop_assert!(word.is_empty() || word == Peek(text.as_bytes()).get(&key).word());
            }
        }
    }
}
