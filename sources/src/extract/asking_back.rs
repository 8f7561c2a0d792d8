//! Recognises a reply that only asks back, and so decides nothing.

use super::question::QUESTION_MARKS;
use crate::text::phrase::{self, among, has_any};

/// A clause made of these words alone neither asks nor answers.
const FILLERS: &str = "wait hold hang on up a an one sec second moment minute hm hmm hmmm huh uh \
    um umm er oh ah eh ok okay so well but and also actually sorry hey please now then just quick \
    question questions first thing good interesting thanks curious out of curiosity honestly \
    really point fair ugh lol checking thinking right see i it depends maybe none the above other \
    stop warte also attends euh espera perdón espere aspetta подожди погоди стоп а 等等 等一下 ちょっと待って \
    잠깐";

/// How a clause starts that asks, even without a question mark.
const QUESTIONS: &[&str] = &[
    "^ why|whats|hows|wheres|whos|wdym",
    "^ what|how|where|when|who|which \
     is|are|was|were|do|does|did|would|will|should|can|could|exactly",
    "^ what happens|if|for|difference|else",
    "^ how come|so|much|many|long",
    "^ which one|option is|would|do|should",
    "^ is|are|isnt|arent|does|doesnt|did|didnt|would|wouldnt|will|wont|should|shouldnt \
     it|that|this|there|we|you|i|they",
    "^ do|dont we|you|i|they",
    "^ can|could you \
     explain|clarify|elaborate|rephrase|repeat|say|tell|show|compare|describe|list|remind|give|walk",
    "^ explain|clarify|elaborate",
    "^ tell|show|remind|walk me",
    "^ help me understand|decide|choose",
    "^ give|list me? the|some|more|a? pros|tradeoffs|options|details|context|comparison|example",
    "^ compare|summarize|summarise",
    "^ what|why|how|which|meaning $",
    "^ в чём|чем разница",
];

/// How a clause starts that asks, in a sentence with a question mark.
const QUESTION_WORDS: &str = "what which how where when who is are isnt arent does doesnt did \
    didnt can cant could couldnt would wouldnt will wont should shouldnt have havent has warum \
    wieso was wie welche welcher pourquoi quel quelle comment qué cuál cómo por qual perché почему \
    зачем что как какой";

/// How a clause starts that voices a doubt, or only leads up to a question.
const DOUBTS: &[&str] = &[
    "^ i|im am|do? still|really? dont|not|cant|didnt really|quite? \
     know|understand|get|see|follow|sure|tell|decide|following",
    "^ i|im am? a? bit|little|still? confused|lost|unsure|wondering|curious",
    "^ not really|quite? sure",
    "^ i? have? no idea|clue",
    "^ idk|dunno|unsure|depends",
    "^ i thought|wonder",
    "^ i have a|one|another question",
    "^ before i|we|you|that|answering|deciding|choosing|picking",
    "^ that|this doesnt|makes make|no sense",
    "^ you lost me",
    "^ let me think|check|ask|look|see|find|get|talk",
    "^ i|ill|id will? need|have|want to? think|check|ask|more",
    "^ ill get back",
    "^ i|we havent|cant decided|decide",
    "^ give me a? sec|second|minute|moment",
];
/// How a clause starts that only sets the scene for the question after it.
const LEAD_INS: &str = "if when given since assuming suppose regarding about for in with by";

/// A choice that is only put as a question, out of politeness.
const CHOICES: &[&str] = &[
    "^ lets",
    "^ can|could|would you|we please|just? use|go|keep|stick|make|pick|put|take",
    "^ use|go|keep|stick|pick|take",
    "^ why not both",
    "i guess|suppose $",
];

/// How a statement starts that gives background. Beside a question, it is the reason for asking.
const BACKGROUND: &str = "i im ive id ill we were weve wed our my you youre your it its that thats \
    this there theres they theyre the these those last never nobody someone not because just only \
    some most all both neither a";
/// Background about any other subject: "Budget is tight."
const STATEMENTS: &[&str] = &["^ _ _? is|are|was|were|has|have|isnt|costs|needs|said|says|told"];
/// What makes such a statement a choice after all.
const VERDICTS: &[&str] = &[
    "is|are|its|thats|be|sounds|seems|looks probably|totally? \
     fine|ok|okay|good|better|best|enough|right $|for|to|here",
    "i|id|we|wed would? prefer|pick|choose|go|say|vote|lean|rather|want|like",
    "we|you should|can|could|will just? use|go|keep|stick",
    "well|ill use|go|keep|take",
    "so _ $",
    "should|must be|use",
    "^ the _ one|option $",
    "^ the? first|second|third|last|former|latter|both|neither one|option? $",
];

#[derive(PartialEq)]
enum Role {
    Asks,
    Answers,
    Neither,
}

pub fn only_asks_back(reply: &str) -> bool {
    let reply = phrase::fold(reply);
    let roles: Vec<_> = phrase::sentences(&reply).map(role).collect();
    // What stands between "Wait" and a closing question is its reason.
    let objects =
        has_any(&phrase::words(&reply), &["^ wait|hold|hang on? a|but|i|we|you|that|this"])
            && roles.last() == Some(&Role::Asks);
    objects || (roles.contains(&Role::Asks) && !roles.contains(&Role::Answers))
}

fn role(sentence: &str) -> Role {
    let ending = sentence.trim_end_matches(|c: char| c.is_whitespace() || "!)*\"".contains(c));
    let has_mark = ending.ends_with(QUESTION_MARKS);
    let mut clauses = phrase::clauses(sentence).peekable();
    let mut role = if has_mark { Role::Asks } else { Role::Neither };
    while let Some(words) = clauses.next() {
        let opens_with = |patterns| without_fillers(&words).any(|rest| has_any(rest, patterns));
        let opens_with_one_of = |list| without_fillers(&words).any(|rest| among(list, rest[0]));
        let is_last = clauses.peek().is_none();
        if opens_with(CHOICES) {
            return Role::Answers;
        } else if opens_with(QUESTIONS) || (has_mark && opens_with_one_of(QUESTION_WORDS)) {
            return Role::Asks;
        } else if opens_with(DOUBTS) && !has_any(&words, VERDICTS) {
            role = Role::Asks;
        } else if words.iter().all(|word| among(FILLERS, word)) {
            continue;
        } else if !(has_mark && (is_last || opens_with_one_of(LEAD_INS))) {
            let is_statement = opens_with_one_of(BACKGROUND) || has_any(&words, STATEMENTS);
            if !is_statement || has_any(&words, VERDICTS) {
                return Role::Answers;
            }
        }
    }
    role
}

/// The clause, and what is left of it as each filler at its start is taken away.
fn without_fillers<'a>(words: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    let fillers = words.iter().take_while(|word| among(FILLERS, word)).count();
    (0..words.len().min(fillers + 1)).map(|at| &words[at..])
}
