//! What may be published of an answer: the choice, in words that the agent also used.
//!
//! A person's own words can do harm by what they mean, which no list of words can tell. The
//! agent's words are in the question and the plan, and are published anyway.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::words::{
    Clause, ends_a_clause, is_listed, is_unspaced, runs_of_one_script as runs, split,
};

/// Words that tell nothing by themselves, in lower case and without apostrophes.
const HARMLESS: &str = "the a an use using go with lets please both all either neither none and \
    only just for now first second third last former latter one option it that this them is do \
    keep i id we prefer would think say ill well take pick choose stick thanks definitely of \
    course sounds works good great fine bitte den die das le la el los favor por \
    用 使用 选 吧 的 就 请 都 で を に します お願いします です ください 使って 使います";
const YES: &str =
    "yes yeah yep yup sure ok okay ja oui sí si sim да 是 好 要 对 可以 はい 네 예 ใช่";
const NEGATIONS: &str = "no nope nah not never dont doesnt didnt isnt arent wasnt cant cannot wont \
    shouldnt wouldnt nor nein nicht kein non pas não нет не 不 没 别 否 いいえ ない なく ません \
    아니 아니요 아뇨 말고 ไม่";
/// Besides a negation, these can take back what came before.
const SECOND_THOUGHTS: &str = "actually wait scratch instead rather unless except otherwise \
    kidding jk other opposite else anything forget skip avoid drop off mind \
    doch sondern plutôt sino mejor лучше 算了 其实 还是 やっぱり やめ";
/// These begin a clause even without a comma.
const CONJUNCTIONS: &str = "because since but as so cause though although weil aber parce mais \
    porque pero потому 因为 但是";
const OR: &str = "or vs versus oder ou o или 还是 或 或者 か それとも と หรือ 아니면";

/// What the agent has said around one question.
pub struct Asked<'a> {
    pub question: &'a str,
    /// The labels that its question tool offered.
    pub options: Vec<&'a str>,
    /// The plan with which the answer is published, or nothing.
    pub plan: &'a str,
}

/// How much of an answer may be published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Whole,
    /// So many bytes from its start.
    Start(usize),
    Nothing,
}

impl Asked<'_> {
    /// The leading clauses of an answer that are all in the agent's words, unless the rest could
    /// reverse them.
    pub fn choice_in(&self, answer: &str) -> Choice {
        let vocabulary = Vocabulary::of(self);
        let mut end = 0;
        for clause_end in clause_ends(answer) {
            if !vocabulary.covers(&answer[end..clause_end]) {
                break;
            }
            end = clause_end;
        }
        let (kept, cut) = answer.split_at(end);
        let is_a_question = kept.contains(['?', '？']);
        if cut.is_empty() {
            Choice::Whole
        } else if is_a_question || !self.is_chosen_by(kept) || self.could_reverse(kept, cut) {
            Choice::Nothing
        } else {
            Choice::Start(kept.trim_end_matches(is_between_clauses).len())
        }
    }

    /// Whether these words say more than "well" or "I think".
    fn is_chosen_by(&self, kept: &str) -> bool {
        let kept = Clause::new(kept);
        let is_telling = |word: &&str| !is_listed(HARMLESS, word);
        has_any(&kept, "both all either neither none first second third last former latter")
            || kept.words().iter().any(is_telling)
    }

    fn could_reverse(&self, kept: &str, cut: &str) -> bool {
        let kept = Clause::new(kept);
        let cut = Clause::new(cut);
        let turns_to_yes = has_any(&kept, NEGATIONS) && has_any(&cut, YES);
        let is_another_option = |word: &String| cut.has_phrase(word) && !kept.has_phrase(word);
        has_any(&cut, NEGATIONS)
            || has_any(&cut, SECOND_THOUGHTS)
            || turns_to_yes
            || self.words_of_options().iter().any(is_another_option)
    }

    /// The words that tell the options apart. A question in prose has them around its "or", or in
    /// the lines of a list.
    fn words_of_options(&self) -> HashSet<String> {
        const BEFORE_OR: usize = 2;
        let mut words = HashSet::new();
        for option in &self.options {
            words.extend(pieces(option));
        }
        if self.options.is_empty() {
            let all = pieces(self.question);
            let or = all.iter().position(|word| is_listed(OR, word));
            let is_a_list = self.question.contains([',', '\n']);
            let start = match or {
                Some(or) if !is_a_list => or.saturating_sub(BEFORE_OR),
                None if !is_a_list && self.question.is_ascii() => all.len(),
                _ => 0,
            };
            words.extend(all.into_iter().skip(start));
        }
        words.retain(|word| !is_listed(HARMLESS, word) && !is_listed(FUNCTION_WORDS, word));
        words
    }
}

/// Words of a question that name no option.
const FUNCTION_WORDS: &str = "or to in on at by as be are should can you your our want which what";

/// The agent's words.
struct Vocabulary<'a> {
    asked: Clause,
    plan: &'a str,
    /// Most answers need no look at the plan.
    folded_plan: OnceCell<Clause>,
}

impl<'a> Vocabulary<'a> {
    fn of(asked: &Asked<'a>) -> Self {
        let text = [asked.question, &asked.options.join("\n")].join("\n");
        Self { asked: Clause::new(&text), plan: asked.plan, folded_plan: OnceCell::new() }
    }

    fn covers(&self, clause: &str) -> bool {
        let is_a_picture = |c: &char| {
            !c.is_ascii() && !c.is_alphanumeric() && !ends_a_clause(*c) && !c.is_whitespace()
        };
        let mut pictures = clause.chars().filter(is_a_picture).filter(|c| !"’‘“”".contains(*c));
        let folded = clause.to_lowercase().replace(['\'', '’'], "");
        pictures.all(|picture| self.has_text(picture.encode_utf8(&mut [0; 4])))
            && runs(&folded).all(|run| self.covers_run(run))
    }

    /// In a script without spaces, a run must be made of the agent's phrases. Single characters
    /// would do for spelling out anything.
    fn covers_run(&self, mut run: &str) -> bool {
        if !run.starts_with(is_unspaced) {
            return is_free(run) || self.has(run);
        }
        while !run.is_empty() {
            let ends = run.char_indices().map(|(start, c)| start + c.len_utf8()).rev();
            let is_known =
                |piece: &str| is_free(piece) || (piece.chars().nth(1).is_some() && self.has(piece));
            let Some(end) = ends.into_iter().find(|&end| is_known(&run[..end])) else {
                return false;
            };
            run = &run[end..];
        }
        true
    }

    fn has(&self, word: &str) -> bool {
        self.asked.has_phrase(word) || self.folded_plan().has_phrase(word)
    }

    fn has_text(&self, text: &str) -> bool {
        self.asked.contains(text) || self.plan.contains(text)
    }

    fn folded_plan(&self) -> &Clause {
        self.folded_plan.get_or_init(|| Clause::new(self.plan))
    }
}

fn is_free(word: &str) -> bool {
    [HARMLESS, YES, NEGATIONS].iter().any(|list| is_listed(list, word))
}

fn has_any(clause: &Clause, list: &str) -> bool {
    list.split(' ').any(|word| clause.has_phrase(word))
}

/// A text's words, and in a script without spaces each two neighbouring characters.
fn pieces(text: &str) -> Vec<String> {
    let folded = text.to_lowercase();
    let mut pieces = Vec::new();
    for run in runs(&folded) {
        if run.starts_with(is_unspaced) {
            let characters: Vec<_> = split(run).collect();
            pieces.extend(characters.windows(2).map(<[_]>::concat));
        } else {
            pieces.push(run.to_owned());
        }
    }
    pieces
}

/// Where each clause of an answer ends, with its punctuation. The last is the answer's length.
fn clause_ends(answer: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    for (at, c) in answer.char_indices() {
        let rest = &answer[at + c.len_utf8()..];
        // The marks in `1.5`, `10,000` and `a.rs` end nothing.
        let is_inside_a_word =
            c.is_ascii() && !"(\n".contains(c) && rest.starts_with(char::is_alphanumeric);
        let is_a_dash = c == '-' && rest.starts_with(' ');
        let next_word = runs(rest).next().filter(|word| c == ' ' && rest.starts_with(word));
        let starts_a_clause = next_word.is_some_and(|word| is_listed(CONJUNCTIONS, word))
            || CONJUNCTIONS
                .split(' ')
                .any(|it| it.starts_with(is_unspaced) && rest.starts_with(it));
        if (ends_a_clause(c) && !is_inside_a_word) || is_a_dash || starts_a_clause {
            ends.push(at + c.len_utf8());
        }
    }
    ends.push(answer.len());
    ends
}

fn is_between_clauses(c: char) -> bool {
    c.is_whitespace() || c == '-' || (ends_a_clause(c) && !")）".contains(c))
}

#[cfg(test)]
mod tests;
