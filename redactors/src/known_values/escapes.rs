//! Undoes the escapes of URLs and JSON. Encoders differ in what they escape, so a text is decoded
//! rather than a value encoded.

pub struct Unescaped {
    pub bytes: Vec<u8>,
    /// Where each escape ends, here and in the original.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` if the text has no escape.
    pub fn new(text: &str) -> Option<Self> {
        let mut bytes = Vec::new();
        let mut ends = Vec::new();
        let mut done = 0;
        for at in memchr::memchr2_iter(b'%', b'\\', text.as_bytes()) {
            if at >= done
                && let Some((meaning, length)) = escape(&text[at..], &mut [0; 4])
            {
                bytes.extend(&text.as_bytes()[done..at]);
                bytes.extend(meaning);
                done = at + length;
                ends.push((bytes.len(), done));
            }
        }
        (done > 0).then(|| {
            bytes.extend(&text.as_bytes()[done..]);
            Self { bytes, ends }
        })
    }

    /// Where a place in `bytes` lies in the original.
    pub fn original(&self, at: usize) -> usize {
        let passed = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
        passed.last().map_or(at, |(end, original)| original + at - end)
    }
}

/// What the escape at the start of a text stands for, and its length.
fn escape<'a>(text: &str, buffer: &'a mut [u8; 4]) -> Option<(&'a [u8], usize)> {
    let number = |at: usize, prefix: &str, digits: usize| {
        let hex = text.get(at..)?.strip_prefix(prefix)?.get(..digits)?;
        // `from_str_radix` would take a sign.
        if hex.starts_with('+') { None } else { u16::from_str_radix(hex, 16).ok() }
    };
    if let Some(byte) = number(0, "%", 2) {
        buffer[0] = byte as u8;
        return Some((&buffer[..1], 3));
    }
    let (meaning, length) = match text.as_bytes() {
        [b'\\', sign @ (b'\\' | b'"' | b'/'), ..] => (char::from(*sign), 2),
        _ => {
            let units = [0, 6].into_iter().map_while(|at| number(at, r"\u", 4));
            let meaning = char::decode_utf16(units).next()?.ok()?;
            (meaning, 6 * meaning.len_utf16())
        }
    };
    Some((meaning.encode_utf8(buffer).as_bytes(), length))
}
