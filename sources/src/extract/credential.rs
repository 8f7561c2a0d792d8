//! Tells a request for a credential from a design question about one.
//!
//! A bare password has no shape that a redactor could know, so only its question gives it away.
//! In doubt it is a request: a lost decision costs less than a published password.

/// Credentials by themselves.
const NOUNS: &str = "password passphrase passcode passwd pwd pin otp totp token secret credential \
    credentials creds apikey dsn pat";
/// These are mostly a matter of design, unless the user is to hand something over.
const PLURALS: &str = "passwords tokens secrets keys";
/// Credentials after one of the words beside them.
const COMPOUNDS: [(&str, &str); 5] = [
    (
        "key",
        "api access secret private ssh gpg license licence signing encryption deploy master \
         account service auth your aws openai anthropic stripe",
    ),
    ("code", "2fa mfa verification recovery backup security access auth time factor"),
    ("string", "connection"),
    ("phrase", "seed recovery pass"),
    ("url", "database db connection webhook"),
];
/// After a credential, these make the question one of design: "token format".
const ASPECTS: &str = "algorithm approach auth authentication based budget bucket cache claims \
    column complexity count endpoint expiration expiry field flow format handling hash hashing \
    header length library lifetime limit management manager mechanism method model name naming \
    permissions policy prefix provider refresh requirements reset revocation rotation rules scheme \
    scope scopes size source storage store strategy strength table ttl type types validation";
/// Passwords in other languages, whose grammar we cannot follow: any mention counts.
const FOREIGN: &str = "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|hasło|парол|\
    密码|密碼|密钥|パスワード|비밀번호";

const HANDING_OVER: &str = "paste provide enter give share send supply tell type input confirm";
/// These end the phrase that "what" or "which" asks about.
const PHRASE_ENDS: &str = "should shall do does did is are will would can could must to when if \
    after before once we i you happens";

/// Whether the answer to this question may be a credential.
pub fn is_requested(question: &str) -> bool {
    let question = question.trim().trim_end_matches(':').to_lowercase();
    let (mut named, mut wanted) = (false, false);
    for sentence in question.split_inclusive(['.', '!', '?', '\n']) {
        // A form's label asks without a question mark.
        let asks = sentence.ends_with('?') || sentence.len() == question.len();
        for clause in sentence.split([',', ';', ':', '—']) {
            let words = clause.split(|c: char| !c.is_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            let credential = (0..words.len()).find(|&at| names_credential(&words, at));
            let is_label = sentence.ends_with(clause) && is_bare(&words);
            if let Some(before) = credential.map(|at| &words[..at])
                && (is_needed(before) || (asks && (asks_what(before) || is_label)))
            {
                return true;
            }
            named |= credential.is_some() || words.iter().any(|word| among(PLURALS, word));
            wanted |= asks_to_hand_over(&words);
        }
    }
    (named && wanted) || FOREIGN.split('|').any(|word| question.contains(word))
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn names_credential(words: &[&str], at: usize) -> bool {
    let (word, before) = (words[at], words[..at].last().unwrap_or(&""));
    let is_compound = |&(noun, kinds): &(&str, &str)| noun == word && among(kinds, before);
    (among(NOUNS, word) || COMPOUNDS.iter().any(is_compound))
        && !words.get(at + 1).is_some_and(|next| among(ASPECTS, next))
}

fn has_any(words: &[&str], pairs: &[[&str; 2]]) -> bool {
    words.array_windows().any(|pair| pairs.contains(pair))
}

/// "I need the API key.", "Do you have a token?"
fn is_needed(before: &[&str]) -> bool {
    has_any(before, &[["i", "need"], ["ll", "need"], ["you", "have"], ["you", "know"]])
}

/// "What is the password?", but not "Which header should carry the token?"
fn asks_what(before: &[&str]) -> bool {
    let Some(start) = before.iter().rposition(|word| among("what whats which", word)) else {
        return false;
    };
    let phrase = match &before[start + 1..] {
        ["is" | "are" | "should" | "will", phrase @ ..] => phrase,
        phrase => phrase,
    };
    let is_its_value = has_any(before, &[["use", "as"], ["use", "for"], ["i", "set"]]);
    is_its_value || !phrase.iter().any(|word| among(PHRASE_ENDS, word))
}

/// "Staging password?", "And the token for the bot?"
fn is_bare(words: &[&str]) -> bool {
    !words.iter().any(|&word| word == "or" || (among(PHRASE_ENDS, word) && word != "to"))
}

/// "Please paste it.", "Can you send me that?", "What is it?"
fn asks_to_hand_over(words: &[&str]) -> bool {
    let is_order = words.first().is_some_and(|word| among(HANDING_OVER, word));
    let is_plea = words.windows(2).any(|pair| match pair {
        ["you" | "please" | "kindly" | "just", verb] => among(HANDING_OVER, verb),
        ["i", "have" | "get"] => words.first().is_some_and(|word| among("can could may", word)),
        _ => false,
    });
    let points_back = matches!(
        words,
        ["what", "is" | "s" | "are", "it" | "they" | "yours"] | ["what", "should", "it", "be"]
    );
    is_order || is_plea || points_back || words.contains(&"paste")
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
