//! What the words around an odd string say about it.

use crate::secrets::link::IS;
use crate::secrets::names::{self, Kind, Name};
use crate::secrets::text::{
    QUOTES, Words, first_line, head, last_line, last_run, range_in, tail, words,
};
use crate::secrets::vocabulary::GRAMMAR;
use crate::secrets::{MARK, shape, wallets};

/// How far back a telling word is looked for, in bytes.
const REACH: usize = 160;

/// These say that a random string is something else.
static HARMLESS: Words = Words::new(
    "id ids uuid guid ulid cid nanoid kid uid sha md hash hashes digest checksum integrity commit \
     commits revision rev merged revert fingerprint thumbprint etag trace span correlation nonce \
     cursor page next continuation public pub publishable pubkey address wallet contract mint program \
     tx transaction cert certificate image build version doc document sheet spreadsheet folder \
     video playlist verification idempotency cache encoded decodes fixture alphabet charset site \
     serial challenge keyid event zone state boundary owner pod tenant identifier session sessions \
     branch sid",
);

/// So do these, as the last word before it.
static LABELS: Words = Words::new("name marker iterator blob ciphertext");

/// After a name, these keep it the subject: `token for`, but not `token refresh`.
static CONNECTIVES: Words = Words::new(
    "for of on in from at that which we i you they it s got has just should will would had can \
     here below itself value string used set currently provided given issued sent changed rotated \
     so to but and everywhere \
     für von de du des pour para del do da per di dla для от voor för",
);

/// As in `the token leaked in …`.
static BEFORE_COMMITS: Words = Words::new("in by at since after before until of for on see");

/// These may start the line of a value whose name is on a line above.
static LEAD_INS: Words = Words::new(
    "a answer value it its s is use yes sure ok here this that the one try text sh bash env txt",
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Paragraph,
    Sentence,
    /// The sentence or the list is about the secret itself: `the key for …`, not `the key rotation`.
    Subject,
    /// The sentence says that this is the value: `the key for staging is …`.
    Stated,
}

/// The text on both sides of a string, as far as it is read.
pub struct Around<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> Around<'a> {
    pub fn new(text: &'a str, part: &str) -> Self {
        let range = range_in(text, part);
        let after = first_line(head(&text[range.end..], 48));
        Self { before: tail(&text[..range.start], REACH), after }
    }

    /// Whether the string is all there is, as when it is the answer to a question.
    pub fn is_alone(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Whether a name in reach passes the test.
    pub fn has_name(&self, test: impl Fn(Kind, Closeness) -> bool) -> bool {
        let tells = |name: &Name| Some(test(name.kind()?, closeness(name)?));
        let earlier = names::all_in(self.before);
        let mut earlier = earlier.iter().rev().filter(|name| !name.before.ends_with(MARK)).take(4);
        earlier.any(|name| tells(name) == Some(true))
            || self.named_later().is_some_and(|(kind, closeness)| test(kind, closeness))
            || names::kind_of(self.after.split(". ").next().unwrap_or_default()).is_some_and(
                |kind| {
                    kind >= Kind::Token && !self.is_explained() && test(kind, Closeness::Paragraph)
                },
            )
    }

    /// The name in `… as the password`, `… is the key` or `… (API key)`.
    fn named_later(&self) -> Option<(Kind, Closeness)> {
        static SAME: Words = Words::new("is as als ist comme est como es");
        static PLACE: Words = Words::new("in into to under for");
        let after = self.after.trim_start_matches(['`', '"', '\'', '*', ' ']);
        let clause = after.split([',', '.', ';', ')', '[']).next()?;
        let link = words(clause).next()?;
        let is_same = clause.starts_with('(') || SAME.has(link);
        if !is_same && !PLACE.has(link) || is_explained_by(self.before) {
            return None;
        }
        if clause.starts_with("to authenticate") {
            return Some((Kind::Token, Closeness::Stated));
        }
        let ends_phrase = |word: &str| {
            matches!(word, "field" | "header") || CONNECTIVES.has(word) || GRAMMAR.has(word)
        };
        let is_the_subject = |name: &Name| {
            words(name.before).count() <= 5
                && !HARMLESS.any_in(name.before)
                && words(name.after).next().is_none_or(ends_phrase)
        };
        let names = names::all_in(clause).into_iter().filter(is_the_subject);
        let kind = names.filter_map(|name| name.kind()).max()?;
        Some((kind, if is_same { Closeness::Stated } else { Closeness::Subject }))
    }

    /// Whether one of these stands right before the string, or before its quote.
    fn follows(&self, ends: &[&str]) -> bool {
        ends.iter().any(|end| self.before.trim_end_matches(['"', '\'', '`', '*']).ends_with(end))
    }

    /// Whether it is the second of a pair, as in `admin / …`, `-u admin -p …` and `("admin", "…")`.
    pub fn follows_user(&self) -> bool {
        let is_string = self.before.ends_with(QUOTES);
        self.follows(&[" / ", "`/", " -p ", " -P ", " /p ", "/p:"])
            || is_string && self.follows(&["', ", "\", ", "\",", "',"])
    }

    /// Whether a user stands right before it, as in `deploy / …` and `anna@acme.io — …`.
    pub fn follows_plain_user(&self) -> bool {
        let before = self.before.trim_end_matches('`');
        let user_before = |sign| {
            let user = before.strip_suffix(sign).unwrap_or_default().trim_end_matches('`');
            last_run(user, |c| !c.is_whitespace() && c != '`')
        };
        let is_name =
            |user: &str| user.starts_with(char::is_lowercase) && !shape::has_both_cases(user);
        let is_email = |user: &str| user.contains('@') && user.contains('.');
        is_name(user_before(" / "))
            || [" — ", " – ", " - ", ": "].map(user_before).into_iter().any(is_email)
    }

    /// Whether it is all that stands between two backticks.
    pub fn is_code_span(&self) -> bool {
        self.before.ends_with('`') && self.after.starts_with('`')
    }

    /// Whether it is what something is done with, as in `log in with …`.
    pub fn is_the_means(&self) -> bool {
        self.follows(&[" with ", " using ", " mit ", " avec ", " con ", " p: "])
    }

    /// Whether it is the next in a list, as in `admin and …`.
    pub fn is_listed(&self) -> bool {
        self.follows(&[", ", " and ", " und ", " et ", " y ", " e ", " и "])
    }

    pub fn is_called(&self) -> bool {
        self.after.starts_with('(')
    }

    /// Whether it is a wallet's private key.
    pub fn is_wallet_key(&self, token: &str) -> bool {
        wallets::is_key(token, self.before)
    }

    /// Whether the string is said to be something other than a secret.
    pub fn is_explained(&self) -> bool {
        let line = last_line(self.before);
        is_explained_by(line)
            || line.ends_with("id=")
            || words(tail(line, 24)).last().is_some_and(|word| LABELS.has(word))
            || words(self.after).take(2).any(|word| HARMLESS.has(word))
            || ["h1:", "p=", "/", "\\", "base64,"].iter().any(|end| line.ends_with(end))
    }
}

/// Whether the last words of a text announce something harmless. One argument of a call says
/// nothing about the next.
fn is_explained_by(before: &str) -> bool {
    let line = last_line(tail(before, 40));
    let clause = line.rsplit([',', ';']).next().unwrap_or(line);
    HARMLESS.any_in(clause.rsplit(". ").next().unwrap_or(clause))
}

/// Judges the text after a name. `None` if it says that what follows is another thing.
fn closeness(name: &Name) -> Option<Closeness> {
    let gap = name.after;
    let next_word = gap.strip_prefix(' ').filter(|rest| rest.starts_with(char::is_alphabetic));
    let next_word = next_word.and_then(|rest| words(rest).next());
    if next_word.is_some_and(|word| names::ABOUT.has(word)) {
        return None;
    }
    let is_subject = name.is_foreign
        || gap.trim_end_matches([' ', '`']).ends_with(", it is")
        || !gap.is_ascii()
        || name.text.contains('_')
        || next_word
            .is_none_or(|word| IS.has(word) || CONNECTIVES.has(word) || word.ends_with("ed"));
    let end = ["\n", ". ", "? ", "! ", "。"].iter().filter_map(|end| gap.find(end)).min();
    let (sentence, beyond) = gap.split_at(end.unwrap_or(gap.len()));
    let has_own_value =
        sentence.trim_end_matches(':').matches([':', '=']).count() > 1 && !sentence.contains("://");
    let is_far =
        has_own_value || sentence.matches('|').count() > 2 || sentence.split(' ').count() > 14;
    let last = sentence.trim_end_matches(|c: char| c.is_whitespace() || "`\"'*“「«\\".contains(c));
    let last_word = last_run(last, char::is_alphabetic);
    let announces = last.is_empty()
        || last.ends_with([
            ':', '：', '=', '(', '?', '？', '→', '—', '是', '为', '為', 'は', '는', '은',
        ])
        || beyond.starts_with('?')
        || last.ends_with("below.")
        || IS.has(last_word);
    // In "the key for the sandbox tenant is …", the tenant explains nothing.
    let is_about_its_owner =
        announces && beyond.is_empty() && next_word.is_some_and(|word| CONNECTIVES.has(word));
    if !is_about_its_owner && is_explained_by(gap) {
        return None;
    }
    let is_list = last.ends_with(':')
        && beyond
            .lines()
            .skip(1)
            .all(|line| line.trim_start().starts_with(['-', '*']) || line.is_empty());
    Some(match (is_subject, beyond.is_empty()) {
        _ if is_far => Closeness::Paragraph,
        (true, _) if announces && words(beyond).all(|word| LEAD_INS.has(word)) => Closeness::Stated,
        (true, true) if !BEFORE_COMMITS.has(last_word) => Closeness::Subject,
        (_, true) => Closeness::Sentence,
        (true, false) if is_list => Closeness::Subject,
        (_, false) => Closeness::Paragraph,
    })
}
