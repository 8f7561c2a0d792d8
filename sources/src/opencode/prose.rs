//! Tells a plan from the explanations and questions that OpenCode's plan agent also replies with.

use crate::text::markdown::{self, Kind, Line, list_item};
use crate::text::marked;
use crate::text::phrase::{among, folded_words};

/// The verbs with which a plan's steps begin, and an explanation's seldom do.
const ORDERS: &str = "add adjust allow answer apply build bump cache call change clean configure \
    convert count cover create define delete deploy deprecate disable document drop edit emit \
    enable ensure expose extend extract fix generate guard handle implement inject insert install \
    introduce keep limit log make merge migrate modify move pass persist put refactor register \
    reject remove rename replace return rework rewrite run set ship simplify split store swap \
    switch test update upgrade use validate verify wire wrap write";
/// How the title of an explanation begins.
const EXPLAINS: &str = "how why what where when explanation understanding findings answer";
/// Words that may stand before the verb of a step.
const FILLERS: &str = "step phase task first then next finally i we ill well will should";
/// How a last line begins that only hands back to the user.
const OFFERS: [&str; 7] = [
    "shall i",
    "should i proceed",
    "would you like",
    "want me to",
    "ready ",
    "does this",
    "let me know",
];

/// How a prompt begins that asks for an explanation, and the words that may come first.
const INQUIRIES: &str =
    "explain describe summarize summarise walk tell how what whats why where does";
const COURTESIES: &str = "please can could you and so but ok";
/// With one of these it may ask for a plan after all, as in "How would we add a limit?"
const ABOUT_CHANGES: &str = "plan should would we i about if instead";

/// The plan, without the remarks around it, if the reply is one. Marked plans are the extractors'.
pub fn plan<'a>(prompt: &str, reply: &'a str) -> Option<&'a str> {
    let lines: Vec<_> = markdown::lines(reply).filter(|line| !line.text.is_empty()).collect();
    let outline = Outline::of(&lines);
    let is_answer = wants_an_explanation(prompt) && !outline.is_announced;
    if is_answer || !outline.is_plan() || !marked::plans(reply).is_empty() {
        return None;
    }
    let mut body = lines.as_slice();
    if let [lead_in, rest @ ..] = body
        && is_remark(lead_in)
        && let Some(title) = rest.iter().position(|line| line.text != "---")
        && rest[title].heading().is_some()
    {
        body = &rest[title..];
    }
    if let [rest @ .., last] = body
        && is_remark(last)
        && OFFERS.iter().any(|offer| last.text.to_lowercase().starts_with(offer))
    {
        body = rest;
    }
    Some(&reply[body.first()?.start..body.last()?.end])
}

fn wants_an_explanation(prompt: &str) -> bool {
    let opening = folded_words(prompt).find(|word| !among(COURTESIES, word));
    opening.is_some_and(|word| among(INQUIRIES, &word))
        && !folded_words(prompt).any(|word| among(ABOUT_CHANGES, &word))
}

/// What a reply is made of.
#[derive(Default)]
struct Outline {
    headings: usize,
    /// Numbered items that ask nothing.
    steps: usize,
    /// Paragraphs and list items that ask nothing.
    statements: usize,
    /// Lines that begin with one of the `ORDERS`.
    orders: usize,
    questions: usize,
    /// A heading or a lead-in calls what follows a plan.
    is_announced: bool,
    has_explaining_title: bool,
    /// It asks which of the things that it lists the user wants.
    offers_a_choice: bool,
    is_english: bool,
}

impl Outline {
    fn of(lines: &[Line]) -> Self {
        let mut outline = Self::default();
        let mut question = None;
        for line in lines.iter().filter(|line| line.kind == Kind::Prose) {
            if !question.is_some_and(|question| is_option_of(question, line)) {
                outline.add(line);
                question = asks(line.text).then_some(line);
            }
        }
        outline
    }

    fn add(&mut self, line: &Line) {
        let has = |list: &str| folded_words(line.text).any(|word| among(list, &word));
        let begins_with = |list: &str, text: &str| {
            let is_filler = |word: &String| among(FILLERS, word) || word.parse::<u32>().is_ok();
            folded_words(text).find(|word| !is_filler(word)).is_some_and(|word| among(list, &word))
        };
        let is_heading = line.heading().is_some();
        self.is_english |= has("the");
        if is_heading {
            self.has_explaining_title |=
                self.headings == 0 && (begins_with(EXPLAINS, line.text) || asks(line.text));
            self.headings += 1;
        }
        if asks(line.text) {
            self.questions += 1;
            self.offers_a_choice |= has("which prefer") && self.headings <= 1;
            return;
        }
        let introduces = is_heading || line.text.trim_end_matches('*').ends_with(':');
        self.is_announced |= introduces && has("plan") && !has("question questions before options");
        if line.text.starts_with(|c: char| c.is_ascii_digit()) && list_item(line.text).is_some() {
            self.steps += 1;
        }
        let is_statement = line.opens_paragraph || list_item(line.text).is_some();
        if is_statement && !is_heading {
            self.statements += 1;
        } else if !is_heading {
            return;
        }
        // As in "**Storage**: keep it in Redis".
        let after_label = line.text.split_once([':', '—']).map_or("", |(_, rest)| rest);
        if begins_with(ORDERS, line.text) || begins_with(ORDERS, after_label) {
            self.orders += 1;
        }
    }

    fn is_plan(&self) -> bool {
        let is_laid_out = self.headings > 0 || self.steps > 1;
        let mostly_asks = self.questions > self.steps.max(self.orders);
        let is_question = mostly_asks || (self.offers_a_choice && !self.is_announced);
        // Only English verbs are known. In another language the layout has to do.
        let gives_few_orders =
            self.is_english && self.orders < 3 && self.orders * 4 < self.statements;
        let is_explanation = self.has_explaining_title || (gives_few_orders && !self.is_announced);
        is_laid_out && !is_question && !is_explanation
    }
}

fn is_option_of(question: &Line, line: &Line) -> bool {
    let is_sibling = list_item(question.text).is_some() && line.indent <= question.indent;
    list_item(line.text).is_some() && !is_sibling
}

/// Whether a line is a short paragraph of its own.
fn is_remark(line: &Line) -> bool {
    let is_plain = line.kind == Kind::Prose && line.heading().is_none();
    is_plain && line.opens_paragraph && list_item(line.text).is_none() && line.text.len() < 200
}

/// A question mark in code or in a URL asks nothing.
fn asks(text: &str) -> bool {
    let ends_a_question = |word: &str| word.trim_end_matches(['*', '_', ')']).ends_with('?');
    let mut prose = text.split('`').step_by(2);
    prose.any(|part| part.contains('？') || part.split_whitespace().any(ends_a_question))
}

#[cfg(test)]
mod tests;
