//! Recognises a request to keep something in confidence.
//!
//! Code is full of the same words: a private field, a confidential client, state that is not to be
//! shared. So a phrase counts only where it is about what was just said, or names an audience.

use plan_to_git_engine::EventKind;

use super::phrase::{self, has_any};

/// Phrases, behind the pieces of text of which they need one. Most prompts have none of those, and
/// cost only a search.
const REQUESTS: &[(&str, &[&str])] = &[
    (
        "between",
        &[
            "keep|keeping this|that|it all? just|strictly? between us|ourselves",
            "between us|ourselves $|please|for|ok|okay|though|only|until|but|thanks|two|i|we|the",
            "between just? you and me|i",
            "between just? the two of us",
        ],
    ),
    (
        "record",
        &["off the? record $|please|but|though|for|ok|i|we|the|here", "not for|on the record $"],
    ),
    (
        "confiden",
        &[
            "in strict|strictest|complete? confidence $|please|but|that|so|i|we",
            "confidentially",
            "is|are|its|thats|stays|stay|remains|remain|be all|still? strictly|highly|very|company? \
             confidential $|so|and|but|for|until|please|though|btw|info|information|ok|by",
            "keep|keeping|treat|consider … confidential $|so|and|but|for|until|please|though|ok",
            "^ strictly|highly? confidential $|but|info|information",
            "confidentiel|confidentielle|confidencial|confidenziale $|por|pour|mais|pero",
        ],
    ),
    ("nda|embargo", &["under|signed|by an|a|our|the|strict? nda|embargo", "ndad|embargoed"]),
    (
        "keep",
        &[
            "keep this|that all? part|bit|info|information|detail|conversation|chat|plan|reason? a? \
             private|secret|quiet|hush",
            "please|but keep it private|secret|quiet|internal",
            "keep it a secret",
            "keep it private|secret|quiet please",
            "keep … to yourself|ourselves",
            "keep quiet about",
            "keep … on the dl|qt|down",
        ],
    ),
    (
        "keep|leave|stay",
        &[
            "keep|leave this|that|it|name|names|reason part|bit|detail? out|off of? the|any? \
             public? pr|prs|mr|github|gitlab|pull|merge|record",
            "keep|leave … out|off of? the|any? public|pr description|comment|comments|record",
            "stay|stays|keep … in|within|inside this chat|conversation|room",
            "this|that stays private|secret|here|internal $|please|ok|for",
        ],
    ),
    (
        "tell",
        &[
            "dont|not|never tell anyone|anybody|him|her",
            "dont|not|never tell the|my|our team|boss|manager|reviewer|reviewers|others|colleagues",
            "dont|not|never tell _ $|yet|i|we|about",
            "tell nobody|noone",
            "tell no one",
        ],
    ),
    (
        "share|mention|repeat|disclos|publish|post|quote|reveal|spread",
        &[
            "dont|not|never share|mention|repeat|disclose|quote|reveal|spread|publish|post any? of? \
             this|that part|bit|info|information|detail|plan|conversation? \
             $|anywhere|publicly|outside|yet|please|though|around|externally|online",
            "dont|not|never share|mention|disclose|quote|spread it $|anywhere|publicly|yet|please",
            "dont|not|never share|mention|repeat|disclose|reveal … with|to anyone|anybody|others",
            "dont|not|never share|mention|repeat|disclose|reveal this|that|it with|to the|my|our \
             team|boss|manager|reviewers|colleagues",
            "dont|not|never mention|disclose|quote|reveal|post|share|publish … in|on|to the|a|any? \
             pr|mr|pull|merge|github|gitlab|plan|public",
            "dont|not|never mention|disclose|quote|reveal … publicly|anywhere",
            "dont|not|never quote me",
            "^ please? dont|never share|disclose $",
            "^ please? do not share|disclose $",
            "not to be shared|published|disclosed|repeated $|publicly|outside|externally",
        ],
    ),
    (
        " pr| mr|pull req|merge req|github|gitlab|public",
        &[
            "dont|not|never put|write|include|say|want any? of? this|that|it|name|names \
             part|bit|detail? … in|on|into the|a|any? pr|mr|pull|merge|github|gitlab|public",
            "this|that shouldnt|mustnt|cant|not|never … go|end|appear|show|be up? in|on|into the|a? \
             pr|mr|pull|merge|github|gitlab",
            "this|that should|must not|never go|end|appear|show|be up? in|on|into the|a? \
             pr|mr|pull|merge|github|gitlab",
            "not for the? pr|mr|public|publication $|please|consumption|eyes|though|but",
            "not|isnt public knowledge|information|info",
            "this|that is? not|isnt public",
        ],
    ),
    ("announced", &["not|isnt|hasnt|havent been|yet|publicly? announced $|yet|it|so|publicly"]),
    ("wraps|hush| only", &["under wraps", "hush hush", "your eyes|ears only"]),
    (
        "know",
        &[
            "nobody|noone|one else? should|must|can|may know $|about|this|that|yet",
            "dont want anyone|anybody … to know",
        ],
    ),
    (
        "secret|private|sensitive",
        &["this|that|thats is? all|still? a|top? secret|private|sensitive $|info|information|btw"],
    ),
    (
        "unter uns|vertraulich|entre no|tra noi|tussen ons|между нами|конфиденциально|między nami",
        &[
            "unter uns",
            "vertraulich",
            "entre nous|nosotros|nosotras|nós $|por|sil|stp",
            "tra noi",
            "tussen ons",
            "между нами",
            "конфиденциально",
            "między nami",
        ],
    ),
];

/// Requests in scripts that put no spaces between words.
const UNSPACED: &str =
    "请保密|要保密|别告诉|不要告诉|不要外传|内緒|内密に|ここだけの話|オフレコ|비밀로";

/// After these, a clause states a rule of the program: "hide it if it is confidential".
const CONDITIONS: &[&str] = &["if|when|whether|unless … is|are|its confidential|private|secret"];

pub fn is_requested(text: &str) -> bool {
    let text = phrase::fold(text);
    let has_cue = |text: &str, cues: &str| cues.split('|').any(|cue| text.contains(cue));
    let says = |sentence: &str, patterns: &[&str]| {
        phrase::clauses(sentence)
            .any(|words| has_any(&words, patterns) && !has_any(&words, CONDITIONS))
    };
    let mut likely = REQUESTS.iter().filter(|(cues, _)| has_cue(&text, cues));
    let is_said = likely.any(|(cues, patterns)| {
        phrase::sentences(&text).any(|it| has_cue(it, cues) && says(it, patterns))
    });
    is_said || (!text.is_ascii() && has_cue(&text, UNSPACED))
}

/// Whether the text has the word `#private`, in any letter case. `this.#privateKey` is code.
pub fn is_marked_private(text: &str) -> bool {
    let first_word =
        |rest| str::split(rest, |c: char| !c.is_ascii_alphanumeric() && c != '_').next();
    text.split('#').skip(1).filter_map(first_word).any(|word| word.eq_ignore_ascii_case("private"))
}

/// Whether the plans of a session are held once the user has typed this in it.
pub fn holds_session(typed: &str) -> bool {
    is_marked_private(typed) || is_requested(typed)
}

/// The event for a request that was typed beside a verdict, or in the middle of a turn.
///
/// It is an answer to no question, so it starts no turn and is never stored.
pub fn in_remark(typed: &str) -> Option<EventKind> {
    let answer = holds_session(typed).then(|| typed.to_owned())?;
    Some(EventKind::Answer { question: String::new(), answer, secret: false })
}
