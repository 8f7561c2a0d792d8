//! Splits what the user typed into clauses.

use std::cell::LazyCell;

use crate::reading::quoting::letters;

/// People say what they want at the start or the end. What lies between is pasted.
const EDGE_BYTES: usize = 600;
/// A line with this many letters is not the same as the plan's by chance.
const COPIED_LETTERS: usize = 20;
const CLAUSE_MARKS: &str = ".,;:!?()—–。，、；：！？";
const CONJUNCTIONS: [&str; 4] = ["and", "but", "then", "-"];

/// The prompt's clauses in lower case, with one space between words. Code and what is copied
/// from the plan are left out.
pub fn typed(prompt: &str, plan: &str) -> Vec<String> {
    let prose: Vec<_> = prompt.split("```").step_by(2).collect();
    let prose = edges(&prose.join("\n")).to_lowercase().replace(['\'', '’'], "");
    // "Go ahead and fix the typo" is no go-ahead for the plan.
    let prose = prose.replace("go ahead and ", "");
    let mut clauses = Vec::new();
    for line in own_lines(&prose, plan) {
        for sentence in line.split(|c| CLAUSE_MARKS.contains(c)) {
            let tokens: Vec<_> = sentence.split_whitespace().collect();
            clauses.extend(tokens.split(|token| CONJUNCTIONS.contains(token)).map(plain_words));
        }
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

fn edges(text: &str) -> String {
    if text.len() <= 2 * EDGE_BYTES {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(EDGE_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - EDGE_BYTES)..];
    format!("{start}\n{end}")
}

/// The lines that are not copied from the plan.
fn own_lines<'a>(prose: &'a str, plan: &str) -> Vec<&'a str> {
    let plan = LazyCell::new(|| letters(plan));
    let is_copied = |line: &str, min_letters: usize| {
        let line = letters(line);
        line.len() >= min_letters && plan.contains(&line)
    };
    let has_a_copy = prose.lines().any(|line| is_copied(line, COPIED_LETTERS));
    // Where the plan is pasted, its short lines are too.
    prose.lines().filter(|line| !(has_a_copy && is_copied(line, 1))).collect()
}

fn plain_words(tokens: &[&str]) -> String {
    let words = tokens.iter().flat_map(|token| token.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
