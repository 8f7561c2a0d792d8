//! Secrets with spaces in them: a chosen sentence, or random groups such as `abcd efgh ijkl mnop`.

use super::link::Link;
use super::names::{self, Kind};
use super::text::{Words, first_line, head, is_among, range_in, split_run, words};
use super::value;
use super::vocabulary::{GRAMMAR, WordCount, is_jargon};
use super::{randomness, shape};

/// One of these shows that a text is about a password: its rules, or where to find it.
static DESCRIBING: Words = Words::new(
    "ask see same stored store must should required optional character characters chars digits \
     least minimum min max hashed encrypted generated random vault bitwarden lastpass keepass \
     provided sent shared set none unchanged tbd todo your enter zeichen mindestens caractères \
     caracteres caratteri tekens символов znaków",
);

/// The grammar of other languages, whose jargon is not known.
static FOREIGN_GRAMMAR: Words = Words::new(
    "der die das ist wird muss nicht und oder ein eine aus im mit wie siehe bitte le la les est \
     du des un une dans pour votre el es en los por para con su de del da em não sua il di che \
     non het een van niet voor",
);

/// A secret of several parts without quotes, at the start of a text.
pub fn unquoted(kind: Kind, link: Link, text: &str) -> Option<&str> {
    let line = || first_line(head(text, value::LIMIT));
    let last = match kind {
        Kind::Login | Kind::Vague | Kind::Key => return None,
        Kind::Pin => last_group(line(), 2),
        Kind::Phrase => last_group(line(), 4).or_else(|| last_plain_word(line())),
        Kind::Token | Kind::Secret | Kind::Signing | Kind::Password => last_group(line(), 4),
    };
    let sentence = || {
        let clause = clause(line());
        (kind >= Kind::Signing && is_chosen(link, clause)).then_some(clause)
    };
    let end =
        [last, sentence()].into_iter().flatten().map(|part| range_in(text, part).end).max()?;
    Some(&text[..end])
}

/// A line up to where a remark, a comment, the next cell or the next sentence starts.
fn clause(line: &str) -> &str {
    let end = line.char_indices().find_map(|(at, c)| {
        let after = &line[at + c.len_utf8()..];
        match c {
            '`' | '|' | '(' | '<' | '"' | '—' | '–' => Some(at),
            ',' | ';' | '.' | '*' if after.is_empty() || after.starts_with([' ', '*']) => Some(at),
            ' ' if ["# ", "- ", "// "].iter().any(|sign| after.starts_with(sign)) => Some(at),
            '!' if after.starts_with(' ') => Some(at + 1),
            _ => None,
        }
    });
    line[..end.unwrap_or(line.len())].trim_end()
}

/// Whether some words are a password, rather than a remark or a message about one.
pub fn is_chosen(link: Link, text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || is_among(c, " !?#$%&*@'-.,") || c == '’';
    let length = text.split(' ').count();
    if !(2..=12).contains(&length) || !text.chars().all(is_plain) || is_command(text) {
        return false;
    }
    let names_a_secret = names::kind_of(text).is_some_and(|kind| kind >= Kind::Password);
    if DESCRIBING.any_in(text) || names_a_secret {
        return false;
    }
    let WordCount { chosen, jargon } = WordCount::of(text);
    // In `Maple!otter42 until Friday`, the password is over after one word.
    let may_go_on = link > Link::Loose && jargon == 0;
    if !may_go_on && text.split(' ').next().is_some_and(shape::is_like_a_password) {
        return false;
    }
    let ends_like_a_password = shape::has_digit(text) && text.ends_with(|c| is_among(c, "!?#$*"))
        || text.rsplit(' ').next().is_some_and(|last| last.bytes().all(|b| b.is_ascii_digit()));
    let is_english = text.is_ascii() && !FOREIGN_GRAMMAR.any_in(text);
    // A remark starts with what is done with the password: `Managed by …`, `whatever you …`.
    let starts_like_a_remark =
        words(text).next().is_some_and(|word| is_jargon(word) && !GRAMMAR.has(word));
    let fewest = if starts_like_a_remark { 3 } else { 2 };
    match link {
        Link::Label | Link::Loose if length == 2 => {
            text.ends_with('!') && ends_like_a_password && jargon == 0
        }
        Link::Literal if ends_like_a_password => chosen >= 1,
        Link::Label if ends_like_a_password => chosen >= jargon.max(1),
        Link::Loose if ends_like_a_password => chosen >= 2 && chosen > jargon,
        Link::Literal => is_english && chosen >= jargon.max(1) && (length > 2 || jargon == 0),
        Link::Label => is_english && chosen >= fewest && chosen > jargon,
        Link::Loose => is_english && chosen >= 3 && chosen >= 3 * jargon,
    }
}

/// As in `PGPASSWORD=… psql shop`, where only the first word is the value.
fn is_command(text: &str) -> bool {
    static PROGRAMS: Words = Words::new(
        "npm npx pnpm yarn bun node make just go cargo python pytest uv poetry psql mysql docker \
         bash sh sudo java mvn gradle rails rake bundle php dotnet restic borg terraform",
    );
    [" -", " &&", " $", " ."].iter().any(|sign| text.contains(sign))
        || words(text.split(' ').nth(1).unwrap_or_default())
            .next()
            .is_some_and(|word| PROGRAMS.has(word))
}

/// The last of some random groups of one length.
fn last_group(line: &str, fewest: usize) -> Option<&str> {
    let mut groups =
        line.split(' ').map(|group| group.trim_end_matches([',', '.', '`'])).peekable();
    let length =
        groups.peek().map(|first| first.len()).filter(|length| (4..=12).contains(length))?;
    let is_alike = |group: &&str| {
        group.len() == length && group.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
    };
    let (index, last) = groups.take_while(is_alike).enumerate().last()?;
    let all = &line[..range_in(line, last).end];
    let is_random = || randomness::is_jumbled(all) || shape::has_digit(all);
    (index + 1 >= fewest && is_random()).then_some(last)
}

/// The last of four or more small words that are no sentence.
fn last_plain_word(line: &str) -> Option<&str> {
    let run = split_run(line, |c| c.is_ascii_lowercase() || c == ' ').0.trim_end();
    let is_plain = |word: &&str| word.len() >= 3 && !shape::has_everyday_word(word);
    let last = run.split(' ').take_while(is_plain).skip(3).last()?;
    let count = WordCount::of(&run[..range_in(run, last).end]);
    (count.chosen >= count.jargon).then_some(last)
}
