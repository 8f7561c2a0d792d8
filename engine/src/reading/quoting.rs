//! Which plan a prompt holds.
//!
//! Only letters and digits are compared, so wrapping, indentation and Markdown's marks make no
//! difference.

use std::collections::{HashMap, HashSet};

use super::words::body;

const MAX_PHRASES: usize = 16;
const PHRASE_BYTES: usize = 24;
const MIN_PHRASE_BYTES: usize = 8;
/// Fewer phrases in a row may be from a template that many plans share.
const PHRASES_IN_A_PART: usize = 5;

/// A few short phrases from across a plan, by which [`quotes`] knows it.
pub fn phrases(plan: &str) -> Vec<String> {
    let mut phrases = Vec::new();
    let stretches = body(plan).lines().flat_map(surviving_stretches);
    let stretches: Vec<_> = stretches.filter(|it| it.len() >= MIN_PHRASE_BYTES).collect();
    // A hook does this for each waiting plan, so of a long one only a sample is read.
    let step = (stretches.len() / (2 * MAX_PHRASES)).max(1);
    for stretch in stretches.into_iter().step_by(step) {
        let letters = letters(stretch);
        let mut rest = letters.as_str();
        while rest.len() >= MIN_PHRASE_BYTES {
            let (phrase, after) = rest.split_at(rest.floor_char_boundary(PHRASE_BYTES));
            phrases.push(phrase.to_owned());
            rest = after;
        }
    }
    let count = phrases.len().min(MAX_PHRASES);
    (0..count).map(|nth| phrases[nth * phrases.len() / count].clone()).collect()
}

/// The plan with the greatest share of its phrases in the prompt, and the later of equals.
pub fn quotes(prompt: &str, phrases_of_each_plan: &[&[String]]) -> Option<usize> {
    let prompt = letters(prompt);
    if prompt.len() < 2 * MIN_PHRASE_BYTES || phrases_of_each_plan.is_empty() {
        return None;
    }
    let found = phrases_in(&prompt, phrases_of_each_plan.iter().copied().flatten());
    let shares = phrases_of_each_plan.iter().enumerate();
    let shares =
        shares.filter_map(|(index, phrases)| Some((index, quoted_share(phrases, &found)?)));
    shares.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(index, _)| index)
}

/// The phrases that a prompt holds, found in one pass over it.
fn phrases_in<'a>(prompt: &str, phrases: impl Iterator<Item = &'a String>) -> HashSet<&'a str> {
    let mut by_start: HashMap<&[u8], Vec<&str>> = HashMap::new();
    for phrase in phrases {
        if let Some(start) = phrase.as_bytes().get(..MIN_PHRASE_BYTES) {
            by_start.entry(start).or_default().push(phrase);
        }
    }
    let prompt = prompt.as_bytes();
    let mut found = HashSet::new();
    for (at, start) in prompt.windows(MIN_PHRASE_BYTES).enumerate() {
        if let Some(sought) = by_start.get_mut(start) {
            found.extend(
                sought.extract_if(.., |phrase| prompt[at..].starts_with(phrase.as_bytes())),
            );
        }
    }
    found
}

/// The share of a plan's phrases that are held, if that is over half or an unbroken part of it.
fn quoted_share(phrases: &[String], found: &HashSet<&str>) -> Option<f64> {
    let is_found: Vec<_> = phrases.iter().map(|phrase| found.contains(phrase.as_str())).collect();
    let count = is_found.iter().filter(|is_found| **is_found).count();
    let has_a_part = is_found.windows(PHRASES_IN_A_PART).any(|part| !part.contains(&false));
    // A single phrase may be typed by chance.
    let has_most = count > 1 && 2 * count > phrases.len();
    (has_most || has_a_part).then(|| count as f64 / phrases.len() as f64)
}

/// The parts of a line that any copy has: no list number, check box, link target or secret.
fn surviving_stretches(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
    let line = line.strip_prefix("x]").unwrap_or(line);
    line.split(['[', ']']).filter(|stretch| !stretch.starts_with("REDACTED:")).map(|stretch| {
        let after_target = stretch.strip_prefix('(').and_then(|target| target.split_once(')'));
        after_target.map_or(stretch, |(_, rest)| rest)
    })
}

/// The letters and digits of a text, in lower case.
pub(super) fn letters(text: &str) -> String {
    if text.is_ascii() {
        let mut letters = text.to_ascii_lowercase();
        letters.retain(|c| c.is_ascii_alphanumeric());
        return letters;
    }
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::{phrases, quotes};

    const CACHE: &str = "# Cache prices\n\n1. Key the **cache** by product in [cache.rs](src/cache.rs:3).\n\
        2. Connect with [REDACTED:password] as before.\n3. Evict each entry after 7 days.\n";
    const AUDIT: &str = "# Audit logins\n\n- Write one row for each login.\n- Keep rows a year.\n";

    fn quoted(prompt: &str, plans: &[&str]) -> Option<usize> {
        let phrases: Vec<_> = plans.iter().map(|plan| phrases(plan)).collect();
        quotes(prompt, &phrases.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    #[test]
    fn a_plan_is_known_when_copied_from_a_terminal_and_edited() {
        let prompt = "Do this:\r\n│ Cache prices\r\n│ • Key the cache by pro\r\n│ duct in cache.rs.\r\n\
            │ • Connect with swordfish as before.\r\n│ • Evict each entry after 30 days.";
        assert_eq!(quoted(prompt, &[CACHE, AUDIT]), Some(0));
    }

    #[test]
    fn the_best_match_wins_and_the_later_of_equals() {
        let revised = CACHE.replace("each entry", "nothing");
        assert_eq!(quoted(CACHE, &[CACHE, &revised]), Some(0));
        assert_eq!(quoted(CACHE, &[CACHE, CACHE, AUDIT]), Some(1));
    }

    #[test]
    fn a_long_plan_is_known_by_two_fifths_of_it_but_not_by_a_line() {
        let steps: Vec<_> = (0..50).map(|n| format!("- Move table {n} to shard {n}.\n")).collect();
        let plan = steps.concat();
        assert_eq!(quoted(&steps[20..40].concat(), &[AUDIT, &plan]), Some(1));
        assert_eq!(quoted(&steps[0], &[AUDIT, &plan]), None);
    }

    #[test]
    fn talk_of_a_plan_is_no_quotation() {
        for prompt in ["", "Cache prices", "Should we cache prices and audit logins?"] {
            assert_eq!(quoted(prompt, &[CACHE, AUDIT, "", "# Cache prices"]), None, "{prompt}");
        }
    }
}
