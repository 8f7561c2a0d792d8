//! Makes up credentials, so that no file has to hold one.

use std::hash::{DefaultHasher, Hash, Hasher};

const DIGITS: &str = "0123456789";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const WORDS: [&str; 12] = [
    "amber", "badger", "cobalt", "drizzle", "glacier", "hazel", "juniper", "kettle", "lagoon",
    "nimbus", "orchid", "quiver",
];

pub struct Draw(DefaultHasher);

impl Draw {
    pub fn new(seed: impl Hash) -> Self {
        let mut state = DefaultHasher::new();
        seed.hash(&mut state);
        Self(state)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.write_u8(0);
        self.0.finish() as usize % limit
    }

    pub fn string(&mut self, alphabets: &[&str], length: usize) -> String {
        let alphabet = alphabets.concat().into_bytes();
        (0..length).map(|_| char::from(alphabet[self.below(alphabet.len())])).collect()
    }

    fn words(&mut self, count: usize, separator: &str) -> String {
        (0..count).map(|_| WORDS[self.below(WORDS.len())]).collect::<Vec<_>>().join(separator)
    }

    /// Half are what a password manager makes, and half what a person does.
    fn password(&mut self, signs: &str) -> String {
        let sign = self.string(&[signs], 1);
        let number = 20 + self.below(80);
        if self.below(2) == 0 {
            let middle = self.string(&[DIGITS, LOWER, UPPER, signs], 8);
            format!("{}{middle}{sign}{number}{}", self.value("letters3"), self.value("lower2"))
        } else {
            format!(
                "{}{}{sign}{}{number}",
                self.string(&[UPPER], 1),
                self.words(1, ""),
                self.words(1, "")
            )
        }
    }

    /// A value of a kind such as `hex32` or `password`.
    pub fn value(&mut self, kind: &str) -> String {
        let name = kind.trim_end_matches(|c: char| c.is_ascii_digit());
        let length = kind[name.len()..].parse().unwrap_or(0);
        match name {
            "digits" => self.string(&[DIGITS], length),
            "hex" => self.string(&[DIGITS, "abcdef"], length),
            "HEX" => self.string(&[DIGITS, "ABCDEF"], length),
            "lower" => self.string(&[LOWER], length),
            "letters" => self.string(&[LOWER, UPPER], length),
            "small" => self.string(&[DIGITS, LOWER], length),
            "caps" => self.string(&[DIGITS, UPPER], length),
            "alnum" => self.string(&[DIGITS, LOWER, UPPER], length),
            "url" => self.string(&[DIGITS, LOWER, UPPER, "-_"], length),
            "base" => self.string(&[DIGITS, LOWER, UPPER, "+/"], length),
            "uuid" => [8, 4, 4, 4, 12].map(|length| self.value(&format!("hex{length}"))).join("-"),
            "token" => {
                let kinds =
                    ["hex32", "hex40", "hex64", "alnum24", "small32", "url43", "base40", "uuid"];
                let kind = kinds[self.below(kinds.len())];
                self.value(kind)
            }
            "password" => self.password("!#%*^@$&"),
            "tame" => self.password("-_"),
            "wild" => self.password("!#%*^@$&()[]{}<>;:,.?/+=~|"),
            "plain" => format!("{}{}", self.words(2, ""), 20 + self.below(80)),
            "wallet" => {
                self.string(&["123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"], length)
            }
            "bytes" => {
                (0..length).map(|_| self.below(256).to_string()).collect::<Vec<_>>().join(",")
            }
            "words" => self.words(length, " "),
            "dashed" => self.words(length, "-"),
            "joined" => self.words(length, ""),
            _ => panic!("no such kind: {kind}"),
        }
    }

    /// A template with its `‹kind›` and `⟪kind⟫` filled in, and the values of the latter.
    pub fn fill(&mut self, template: &str) -> (String, Vec<String>) {
        let mut text = String::new();
        let mut secrets = Vec::new();
        for (index, part) in template
            .replace('⏎', "\n")
            .replace('▬', "-----")
            .split_inclusive(['‹', '›', '⟪', '⟫'])
            .enumerate()
        {
            let inside = part.trim_end_matches(['‹', '›', '⟪', '⟫']);
            let piece = if index % 2 == 0 { inside.to_owned() } else { self.value(inside) };
            text.push_str(&piece);
            secrets.extend(part.ends_with('⟫').then_some(piece));
        }
        (text, secrets)
    }
}
