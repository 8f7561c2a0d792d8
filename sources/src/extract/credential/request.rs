//! Tells a request for a credential from a design question about one.

use crate::text::phrase::{self, among, has_any};

/// Credentials by themselves.
const NOUNS: &str = "password passphrase passcode passwd pwd pw pin otp totp token secret \
    credential credentials creds apikey dsn pat psk pgpass mnemonic cvv cvc";
/// These are credentials only at the end of their phrase: "the staging login", not "the login page".
const FINAL_NOUNS: &str = "login logins pass";
const AFTER_FINAL_NOUN: &str = "for to on of should do can details info";
/// These are mostly a matter of design, unless the user is to hand something over.
const WEAK_NOUNS: &str = "passwords tokens secrets key keys jwt cookie";
/// Credentials after one of the words beside them.
const COMPOUNDS: [(&str, &str); 7] = [
    (
        "key",
        "api access secret private ssh gpg license licence signing encryption deploy master app \
         account service auth your admin client write ingest product activation wifi shared aws \
         openai anthropic stripe datadog sendgrid mailgun twilio maps",
    ),
    (
        "code",
        "2fa mfa verification recovery backup security access auth time factor digit sms door \
         unlock pairing",
    ),
    ("string", "connection"),
    ("phrase", "seed recovery pass"),
    ("url", "database db connection webhook"),
    ("cookie", "your"),
    ("details", "auth login access connection account"),
];
/// After a credential, these make the question one of design: "token format".
pub const ASPECTS: &str = "algorithm approach auth authentication based budget bucket cache claims \
    column complexity count endpoint expiration expiry field flow format handling hash hasher \
    hashing header length library lifetime limit management manager mechanism method model name \
    naming permissions policy prefix provider refresh requirements reset revocation rotation rules \
    scheme scope scopes size source storage store strategy strength table ttl type types \
    validation";
/// Passwords in other languages, whose grammar we cannot follow: any mention counts.
const FOREIGN: &str = "passwort|kennwort|zugangsdaten|contraseña|clave de|credenciales|\
    mot de passe|identifiants|senha|wachtwoord|hasło|парол|密码|密碼|密钥|パスワード|비밀번호";

/// These end the phrase that "what" or "which" asks about.
const PHRASE_ENDS: &str = "should shall do does did is are will would can could must to when if \
    after before once we i you happen happens";

/// Requests that need not name a credential.
const WAYS_IN: &[&str] = &[
    "how do|can|should|shall i log|sign|get in|into|on|onto",
    "how do|can|should|shall i login|authenticate|unlock|decrypt|ssh",
    "log|sign in|into|on … as $",
    "i|me|you log|sign in|into|on … with $",
    "i|me login|authenticate … with|as $",
    "what … sms|text|authenticator say|says|show|shows",
    "what … put|send|pass|use … authorization header",
    "what do|should i type|enter",
    "what unlocks|decrypts|unseals",
    "what … unlock|decrypt|unseal|open … with $",
    "what|whats is? the code … sent|texted|received|authenticator|phone",
    "what|which code did|do|does you|your",
];
/// What comes before a credential whose value is asked for.
const ASKS_VALUE: &[&str] = &[
    "what|which … use|put|enter|pass|paste|fill|write as|for|in|into",
    "what goes|belongs|value",
    "what should|shall go in|into",
    "what|which … i|we|me to? set",
];
/// "I need the API key.", "Do you have a token?"
const NEEDS: &[&str] = &["i|ill|id still|just|also|will? need", "you have|know|got", "im missing"];
const HANDS_OVER: &[&str] = &[
    "^ provide|enter|give|share|send|supply|tell|type|input|confirm",
    "you|please|kindly|just provide|enter|give|share|send|supply|tell|type|input|confirm|drop",
    "^ can|could|may i have|get",
    "^ what|whats is|are? it|they|yours|its value? $",
    "^ what should|shall it be $",
    "^ what should|shall|do i use|put|enter|set there|it? to? $",
    "^ got|have one|it|them $",
    "paste",
];
/// "The keystore is locked." Whatever is asked next, the answer may open it.
const BARRIERS: &[&str] = &[
    "^ the|this|that|your|it … is|are|its password? locked|encrypted|protected $",
    "asks|asking|prompts|prompting|prompted me? for a|the|your? _? password|passphrase|pin",
];
/// A question with one of these words is about access, so less makes its answer a credential.
const ACCESS_WORDS: &str = "access account admin auth authenticate connect login logins log sign \
    signin ssh sudo unlock user username vpn";

/// Whether the answer to this question may be a credential.
pub fn is_requested(question: &str) -> bool {
    let question = phrase::fold(&with_variables_spelled_out(question.trim().trim_end_matches(':')));
    let mut is_named = false;
    let mut is_wanted = false;
    for sentence in phrase::sentences(&question) {
        // A form's label asks without a question mark.
        let asks = sentence.contains('?') || sentence.len() == question.len();
        let mut clauses = phrase::clauses(sentence).peekable();
        while let Some(words) = clauses.next() {
            let is_label = clauses.peek().is_none() && is_bare(&words);
            let credential = (0..words.len()).find(|&at| names_credential(&words, at));
            let asks_for_it = credential.map(|at| &words[..at]).is_some_and(|before| {
                has_any(before, NEEDS) || (asks && (is_label || asks_what(before)))
            });
            if asks_for_it || has_any(&words, BARRIERS) || (asks && has_any(&words, WAYS_IN)) {
                return true;
            }
            is_named |= credential.is_some() || words.iter().any(|word| among(WEAK_NOUNS, word));
            is_wanted |= has_any(&words, HANDS_OVER);
        }
    }
    (is_named && is_wanted) || FOREIGN.split('|').any(|word| question.contains(word))
}

/// Whether a credential is spoken of, other than by one of its aspects.
pub fn mentions_one(words: &[&str]) -> bool {
    (0..words.len()).any(|at| names_credential(words, at))
}

pub fn is_about_access(words: &[&str]) -> bool {
    words.iter().any(|word| among(ACCESS_WORDS, word))
}

/// Takes a variable such as `MAPBOX_KEY` for the secret that it holds.
fn with_variables_spelled_out(question: &str) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let spell = |piece: &str| {
        let name = piece.trim_end_matches(|c| !is_name(c));
        let parts: Vec<_> = name.split('_').collect();
        let holds_secret = match parts[..] {
            [.., kind, "KEY"] => {
                !among("PRIMARY FOREIGN SORT PARTITION CACHE PUBLIC STORAGE", kind)
            }
            [_, .., "PASS" | "AUTH" | "SALT" | "PEPPER"] | [.., "SECRET", "KEY", "BASE"] => true,
            [only] => only.ends_with("PASSWORD"),
            _ => false,
        };
        if holds_secret { piece.replacen(name, "secret", 1) } else { piece.to_owned() }
    };
    question.split_inclusive(|c| !is_name(c)).map(spell).collect()
}

fn names_credential(words: &[&str], at: usize) -> bool {
    let word = words[at];
    let before = words[..at].last().unwrap_or(&"");
    let next = words.get(at + 1);
    if among(FINAL_NOUNS, word) {
        let is_an_act =
            among("on after before at to of for during per failed should tests", before);
        return at > 0 && !is_an_act && next.is_none_or(|next| among(AFTER_FINAL_NOUN, next));
    }
    let is_compound = |&(noun, kinds): &(&str, &str)| noun == word && among(kinds, before);
    let is_verb = word == "pin" && among("i we to you", before);
    let is_other_token = word == "token" && among("design max lexer cancellation", before);
    (among(NOUNS, word) || COMPOUNDS.iter().any(is_compound))
        && !is_verb
        && !is_other_token
        && !next.is_some_and(|next| among(ASPECTS, next))
}

/// "What is the password?", but not "Which header should carry the token?"
fn asks_what(before: &[&str]) -> bool {
    let Some(start) = before.iter().rposition(|word| among("what whats which", word)) else {
        return false;
    };
    let asked = match &before[start + 1..] {
        ["is" | "are" | "should" | "will" | "was", asked @ ..] => asked,
        asked => asked,
    };
    // "Which algorithm should I use for the token?" asks for an algorithm.
    let asks_for_aspect = asked.iter().take(2).any(|word| among(ASPECTS, word) || *word == "kind")
        && asked.iter().any(|word| among("of for", word));
    let is_its_phrase = !asked.iter().any(|word| among(PHRASE_ENDS, word));
    !asks_for_aspect && (is_its_phrase || has_any(&before[start..], ASKS_VALUE))
}

/// "Staging password?", "And the token for the bot?"
fn is_bare(words: &[&str]) -> bool {
    let is_grammar = |word| among("or what which", word) || among(PHRASE_ENDS, word);
    !words.iter().any(|&word| is_grammar(word) && word != "to")
}

#[cfg(test)]
mod tests {
    use super::is_requested;

    #[test]
    fn a_request_for_a_credential_is_recognised() {
        for question in [
            "What is the staging database password?",
            "What's the password Jenkins uses?",
            "Which API key should I use?",
            "What should the admin password be?",
            "What should I use as the signing secret?",
            "What is the value of `STRIPE_API_KEY`?",
            "When you're ready, what's the 2FA code?",
            "Do you have a GitHub token?",
            "Could you share the connection string?",
            "Can I have the PIN?",
            "Please provide your AWS keys.",
            "Enter the passphrase",
            "I need the root password to go on. Ready?",
            "The deploy takes a token. Can you paste it here?",
            "The vault has a passphrase. What is it?",
            "Staging password?",
            "One more thing: the API key?",
            "And the token for the bot?",
            "API key:",
            "Wie lautet das Passwort?",
            "数据库密码是什么？",
        ] {
            assert!(is_requested(question), "{question}");
        }
    }

    #[test]
    fn a_design_question_about_credentials_is_no_request() {
        for question in [
            "Which token format should we use?",
            "What is the password policy?",
            "Which secret manager do you use?",
            "Where should the API key be stored?",
            "How long should a token live?",
            "Should users enter their password twice?",
            "Should we send the token in a header?",
            "Which header should carry the API key?",
            "What should happen when the token expires?",
            "What is the best way to rotate the secret?",
            "Which do you prefer: a cookie or a token?",
            "Which key should attempts be counted by?",
            "Should I pin the version?",
            "I read the module, which stores the token.\n\nRedis or memory?",
            "For the access token, is an hour enough?",
            "How do clients log in?\n- Password\n- Access token",
            "Can you tell me which database to use?",
        ] {
            assert!(!is_requested(question), "{question}");
        }
    }
}
