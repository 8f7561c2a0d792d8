//! Which plan a prompt holds.
//!
//! Only letters and digits are compared, so wrapping, indentation and Markdown's marks make no
//! difference.

use super::words::split_front_matter;

const MAX_PHRASES: usize = 16;
const PHRASE_BYTES: usize = 24;
const MIN_PHRASE_BYTES: usize = 8;

/// A few short phrases from across a plan, by which [`quotes`] knows it.
pub fn phrases(plan: &str) -> Vec<String> {
    let (_, body) = split_front_matter(plan);
    let mut phrases = Vec::new();
    for stretch in body.lines().flat_map(surviving_stretches) {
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
/// It takes more than half of them.
pub fn quotes(prompt: &str, phrases_of_each_plan: &[&[String]]) -> Option<usize> {
    let prompt = letters(prompt);
    let shares = phrases_of_each_plan.iter().enumerate();
    let shares = shares.filter_map(|(index, phrases)| Some((index, share_held(&prompt, phrases)?)));
    shares.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(index, _)| index)
}

fn share_held(prompt: &str, phrases: &[String]) -> Option<f64> {
    let mut missing = 0;
    for phrase in phrases {
        if !prompt.contains(phrase.as_str()) {
            missing += 1;
        }
        if 2 * missing >= phrases.len() {
            return None;
        }
    }
    // A single phrase may be typed by chance.
    let held = phrases.len() - missing;
    (held > 1).then(|| held as f64 / phrases.len() as f64)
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
    fn talk_of_a_plan_is_no_quotation() {
        for prompt in ["", "Cache prices", "Should we cache prices and audit logins?"] {
            assert_eq!(quoted(prompt, &[CACHE, AUDIT, "", "# Cache prices"]), None, "{prompt}");
        }
    }
}
