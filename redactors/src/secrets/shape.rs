//! What a value looks like on its own: random, made up by a person, or no secret at all.

use super::MARK;
use super::text::{Words, last_run, split_run, words};

/// For each letter, the letters that often follow it in words and identifiers.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdeilorsuy", "abcdefgilmnpqrstvwxy",
    "aefilortuy", "aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adefilostuy",
    "abeilmopsu", "acdefgiklnopstuvy", "abcdfgiklmnoprstuvw", "aehiloprstu", "lu",
    "acdegiklmnoprstuvy", "acehiklopqstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors",
    "aceipt", "elmnpst", "aeio",
];

/// Signs that passwords have, and names do not.
const SIGNS: [char; 11] = ['!', '#', '%', '*', '^', '$', '@', '&', '+', '?', '~'];

/// One of these makes a value a stand-in.
static STAND_INS: Words = Words::new(
    "your yours my example sample dummy fake mock placeholder changeme changeit change replace \
     replaceme insert todo tbd fixme redacted masked hidden here test testing foo bar baz xxx xyz \
     some wrong invalid yourpassword mypassword mysecret mysecretpassword testpass testpassword \
     mypass mytoken",
);

/// A value made only of these is a type, a setting or a well-known default.
static EVERYDAY: Words = Words::new(
    "password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api \
     auth access refresh client credential credentials user username admin root guest db database \
     postgres postgresql mysql redis mongo rabbitmq minio minioadmin app dev development local \
     prod production staging default new old current plain plaintext raw value name text string \
     str bytes bool boolean int integer number char varchar object any unknown undefined null \
     nil none true false yes no on off empty blank unset optional required mandatory include omit \
     inherit auto random secure strong weak super long short valid correct incorrect same \
     env environment variable vault keychain keyring file stdin prompt input field form hash \
     bcrypt scrypt argon jwt bearer basic oauth session cookie private public read write \
     email login reset confirm manager characters chars minimum maximum min max length id",
);

/// Words that show a run of words to be a sentence.
pub static GRAMMAR: Words = Words::new(
    "a an the is are was be been must should will can cannot not no of to for from in on at by \
     with and or if when that this it its as via per only do does has have enter please your",
);

/// Terms with a digit in them, without it.
static TECHNICAL: Words = Words::new(
    "sha md argon pbkdf aes rsa ed hs rs es ps ecdsa hmac blake chacha crc base utf latin iso rfc \
     cve oauth auth tls ssl http ipv pkcs fido wpa ntlm saml ec int uint float sqlite psycopg \
     boto python py node win x v h fa bit bits byte bytes char chars character characters digit \
     digits ms min mins minute minutes hour hours day days step phase line lines",
);

/// The starts of values that look random and are no secret: identifiers, public keys, images.
const PUBLIC_STARTS: &str = "pk_ pk. pk- phc_ cus_ price_ prod_ sub_ pi_ ch_ cs_ evt_ acct_ in_ \
    pm_ si_ txn_ req_ msg_ toolu_ call_ resp_ run_ thread_ asst_ file- file_ org- org_ proj_ user_ \
    chatcmpl- dpl_ prj_ team_ sha1- sha256- sha384- sha512- nonce- age1 bafy bafk bc1 AAAAB3Nza \
    AAAAC3Nza AAAAE2Vj MIIBIjAN MIICIjAN MIGfMA0 MFkwEw MCowBQ iVBORw0 /9j/ R0lGOD UklGR JVBER \
    PHN2Zy H4sI ssh-";

/// Counts the neighbours in a value that words would not have.
#[derive(Default)]
struct Oddness {
    pairs: usize,
    odd: usize,
}

impl Oddness {
    fn of(value: &str) -> Self {
        let mut this = Self::default();
        for &[a, b] in value.as_bytes().array_windows() {
            let odd = match (a, b) {
                (b'a'..=b'z', b'A'..=b'Z') => true,
                _ if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() => {
                    let usual = FOLLOWERS[usize::from(a.to_ascii_lowercase() - b'a')];
                    !usual.bytes().any(|letter| letter == b.to_ascii_lowercase())
                }
                (b'0'..=b'9', letter) | (letter, b'0'..=b'9') if letter.is_ascii_alphabetic() => {
                    true
                }
                _ => continue,
            };
            this.pairs += 1;
            this.odd += usize::from(odd);
        }
        this
    }
}

/// Whether the characters follow each other as in no word. Random letters and digits make about
/// 75 odd pairs in a hundred, and identifiers about 15.
pub fn is_jumbled(value: &str) -> bool {
    let Oddness { pairs, odd } = Oddness::of(value);
    odd >= 4 && odd * 100 >= pairs * 42
}

/// Whether a machine drew the value, or a long part of it.
pub fn is_random(value: &str) -> bool {
    let pieces = || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|p| !p.is_empty());
    let length: usize = pieces().map(str::len).sum();
    length >= 12
        && (is_jumbled(value) && length >= 4 * pieces().count()
            || pieces().any(|piece| piece.len() >= 20 && is_jumbled(piece)))
        && !is_counting(value)
}

/// Whether somebody ran a finger along the keyboard to make an example.
pub fn is_counting(value: &str) -> bool {
    ["1234567", "abcdefg", "ABCDEFG", "abc123", "ABC123", "a1b2c3d4", "deadbeef", "550e8400-e29b"]
        .iter()
        .any(|run| value.contains(run))
}

pub fn is_hex(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
}

/// Whether it could as well be a commit, a digest or a UUID.
pub fn is_like_a_hash(value: &str) -> bool {
    is_hex(value) && matches!(value.len(), 0..=16 | 24 | 36 | 40 | 42 | 64 | 66 | 128)
}

pub fn is_public(value: &str) -> bool {
    PUBLIC_STARTS.split(' ').any(|start| value.starts_with(start))
        || value.len() == 46 && value.starts_with("Qm")
        || value.len() == 42 && value.starts_with("0x")
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|b| b.is_ascii_digit())
}

pub fn has_sign(value: &str) -> bool {
    value.contains(SIGNS)
}

pub fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_uppercase) && value.contains(char::is_lowercase)
}

/// Whether it mixes letters with digits or signs, as no word or technical term does.
pub fn is_like_a_password(value: &str) -> bool {
    let inner_sign = has_sign(value.trim_matches(|c: char| !c.is_alphanumeric()));
    let letters = value.chars().filter(|c| c.is_alphabetic()).count();
    let is_term = || {
        let by_digits = value.split_inclusive(|c: char| c.is_ascii_digit());
        let mut numbered = by_digits.filter_map(|part| words(part).last());
        !has_sign(value) && !is_random(value) && numbered.any(|word| TECHNICAL.has(word))
            || words(value).all(|word| TECHNICAL.has(word))
    };
    value.len() >= 6 && letters >= 3 && (has_digit(value) || inner_sign) && !is_term()
}

/// Whether it looks like a password even with no name right before it.
pub fn is_strong_password(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let mixed = has_both_cases(value) && (digits >= 2 || is_jumbled(value));
    value.len() >= 8 && digits > 0 && (has_sign(value) || mixed) && is_like_a_password(value)
}

/// Lower-case words and numbers joined by signs, as resources are named: `ingress-tls-2026`.
pub fn is_slug(value: &str) -> bool {
    value.contains(['-', '_', '.', ':', '/']) && !has_both_cases(value) && !has_sign(value)
}

pub fn is_everyday(value: &str) -> bool {
    words(value).all(|word| EVERYDAY.has(word) || GRAMMAR.has(word)) && has_idle_digits(value)
}

pub fn has_everyday_word(value: &str) -> bool {
    EVERYDAY.any_in(value) || GRAMMAR.any_in(value)
}

/// No digits, or only such as in `password2` and `test123`.
fn has_idle_digits(value: &str) -> bool {
    let mut numbers = value.split(|c: char| !c.is_ascii_digit());
    numbers.all(|number| number.len() < 2 || "1234567890".starts_with(number))
}

/// Whether it stands for a secret that is somewhere else, or yet to be filled in.
pub fn is_placeholder(value: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| value.contains(part));
    let wrapped = |open, close| value.starts_with(open) && value.ends_with(close);
    if has(&[MARK, "...", "…", "***", "•••", "xxxxx", "XXXXX", "EXAMPLE", "0000000000"])
        || ["${", "{{", "<%"].iter().any(|open| value.starts_with(open))
    {
        return true;
    }
    if is_jumbled(value) && has_digit(value) {
        return false;
    }
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_:.".contains(c));
    let variable = value.strip_prefix(['$', '%', '@', ':']).map(|name| name.trim_end_matches('%'));
    has(&["${", "$(", "{{", "#{", "%(", "{}"])
        || value.starts_with(['<', '{', '[', '(']) && !has_digit(value)
        || value.contains('{') && value.ends_with('}')
        || value.contains('<') && value.ends_with('>')
        || wrapped("__", "__")
        || variable
            .is_some_and(|name| is_name(name) && (has_idle_digits(name) || !has_both_cases(name)))
        || !has_sign(value) && has_idle_digits(value) && STAND_INS.any_in(value)
}

/// Whether it says where something is: a URL, a path, an address or a variable's name.
pub fn is_location(value: &str) -> bool {
    let is_lower = |part: &str| {
        part.len() >= 2 && part.bytes().all(|b| matches!(b, b'a'..=b'z' | b'-' | b'_'))
    };
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let (file, line) = extension.split_once([':', '#']).unwrap_or((extension, ""));
    let is_file = file.len() <= 5 && is_lower(file) && line.len() < 10;
    let is_path = value.contains(['/', '\\'])
        && (value.split(['/', '\\']).filter(|part| is_lower(part) && !is_jumbled(part)).count()
            >= 2
            || value.starts_with(['/', '~', '.']) && !is_jumbled(value));
    let is_variable = value.contains('_')
        && value.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && !is_jumbled(value);
    value.contains("://") || value.starts_with("arn:") || is_file || is_path || is_variable
}

/// Whether it is an expression or a flag, which only a value without quotes can be.
pub fn is_code(value: &str) -> bool {
    if is_jumbled(value) && value.len() >= 10 && !value.contains("::") {
        return false;
    }
    let value = value.trim_start_matches(['&', '*', '!', '@', '#']);
    let (path, rest) = split_run(value, |c| c.is_ascii_alphanumeric() || "_.:?!$-".contains(c));
    let ends_in_number = last_run(value.trim_end_matches(SIGNS), |c| c.is_ascii_digit()).len() >= 2;
    let is_call = rest.starts_with(['(', '[', '<', '{', '>', '=']) && !ends_in_number;
    let is_member = rest.is_empty() && path.contains(['.', '_']) && !ends_in_number;
    is_call || is_member || path.contains("::") || value.starts_with("--")
}
