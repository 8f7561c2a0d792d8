use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Finds each of some words, wherever it stands.
struct Words(Vec<String>);

impl Redactor for Words {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        for word in &self.0 {
            let hits = text.match_indices(word);
            spans.extend(hits.map(|(at, _)| Span::new(at..at + word.len(), "word")));
        }
        Ok(())
    }

    fn allows(&self, hit: &str) -> bool {
        hit == "allowed"
    }
}

struct Fixed(Vec<Span>);

impl Redactor for Fixed {
    fn find(&self, _text: &str, spans: &mut Vec<Span>) -> Result<()> {
        spans.extend(self.0.clone());
        Ok(())
    }
}

fn words(words: &[&str]) -> Redaction {
    Redaction::new(vec![Box::new(Words(words.iter().map(|word| word.to_string()).collect()))])
}

#[test]
fn overlapping_hits_become_one_mark() {
    assert_eq!(&*words(&["abc", "cde"]).redact("x abcde y").unwrap(), "x [REDACTED:word] y");
}

#[test]
fn an_allowed_hit_stays_but_does_not_shield_another() {
    assert_eq!(&*words(&["allowed"]).redact("allowed").unwrap(), "allowed");
    assert_eq!(&*words(&["allowed", "low"]).redact("allowed").unwrap(), "al[REDACTED:word]ed");
}

#[test]
fn a_secret_outranks_a_replacement() {
    let path = Span { replacement: Some("~".into()), ..Span::new(0..5, "home") };
    let merged = merge(vec![path, Span::new(3..8, "key")]);
    assert_eq!(merged, [Span::new(0..8, "key")]);
}

#[test]
fn a_span_outside_the_text_is_a_failure() {
    let redaction = Redaction::new(vec![Box::new(Fixed(vec![Span::new(2..99, "far")]))]);
    assert!(redaction.redact("short").unwrap_err().message.contains("`far`"));
}

#[test]
fn a_redactor_that_never_finishes_is_a_failure() {
    struct FirstOnly;
    impl Redactor for FirstOnly {
        fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
            spans.extend(text.find('7').map(|at| Span::new(at..at + 1, "seven")));
            Ok(())
        }
    }
    let redaction = Redaction::new(vec![Box::new(FirstOnly)]);
    let one_line = redaction.redact(&format!("{}\nkept", "7 ".repeat(30))).unwrap();
    assert_eq!(&*one_line, "[REDACTED:seven]\nkept");
    assert!(redaction.redact(&"7\n".repeat(30)).unwrap_err().message.contains("`seven`"));
}

#[test]
fn a_title_is_the_first_line_of_words() {
    let title = |text| Redaction::default().redact(text).unwrap().title().0;
    assert_eq!(title("---\n## Cache prices\nmore"), "Cache prices");
    assert_eq!(title("#123 comes first"), "#123 comes first");
    assert_eq!(title(&"é".repeat(99)), "é".repeat(80) + "…");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn merged_spans_cover_every_byte_asked_for_and_split_no_character(
        text in "[a é日🦀]{30}",
        ranges in prop::collection::vec((0..20usize, 1..10usize), 0..6),
    ) {
        let asked: Vec<_> = ranges.iter().map(|&(at, n)| Span::new(at..at + n, "r")).collect();
        let (merged, failure) = Redaction::new(vec![Box::new(Fixed(asked.clone()))]).spans(&text);
        prop_assert_eq!(failure, None);
        prop_assert!(merged.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        prop_assert!(merged.iter().all(|span| text.get(span.range.clone()).is_some()));
        for (at, c) in text.char_indices() {
            let touches = |span: &Span| span.range.start < at + c.len_utf8() && at < span.range.end;
            prop_assert_eq!(merged.iter().any(touches), asked.iter().any(touches));
        }
    }

    #[test]
    fn redacting_twice_changes_nothing(
        text in r"[abRED:\[\]é]{0,40}",
        hits in prop::collection::vec(r"[abRED:é]{1,3}", 1..4),
    ) {
        let redaction = Redaction::new(vec![Box::new(Words(hits))]);
        let once = redaction.redact(&text).unwrap();
        prop_assert_eq!(redaction.redact(&once).unwrap(), once);
    }
}
