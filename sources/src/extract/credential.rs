//! Tells a request for a credential from a design question about one.
//!
//! A bare password has no shape that a redactor could know, so only its question gives it away.
//! In doubt it is a request: a lost decision costs less than a published password.

/// Credentials by themselves.
const NOUNS: &str = "password passphrase passcode passwd pwd pin otp totp token secret credential \
    credentials creds apikey dsn pat";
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
    let question = question.to_lowercase();
    let (mut named, mut wanted) = (false, false);
    for clause in question.split_inclusive(['.', ',', ';', ':', '!', '?', '\n', '—']) {
        let words = clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.collect();
        let credential = (0..words.len()).find(|&at| names_credential(&words, at));
        if let Some(at) = credential {
            let is_label = clause.ends_with('?') || clause.len() == question.len();
            if asks_for(&words, at) || (is_label && is_bare(&words)) {
                return true;
            }
        }
        named |= credential.is_some() || words.iter().any(|word| is_plural(word));
        wanted |= asks_to_hand_over(&words);
    }
    (named && wanted) || FOREIGN.split('|').any(|word| question.contains(word))
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_plural(word: &str) -> bool {
    among("passwords tokens secrets keys", word)
}

fn names_credential(words: &[&str], at: usize) -> bool {
    let (word, before) = (words[at], words[..at].last().unwrap_or(&""));
    let is_compound = |&(noun, kinds): &(&str, &str)| noun == word && among(kinds, before);
    (among(NOUNS, word) || COMPOUNDS.iter().any(is_compound))
        && !words.get(at + 1).is_some_and(|next| among(ASPECTS, next))
}

/// "What is the password?", "Do you have a token?", "I need the API key."
fn asks_for(words: &[&str], credential: usize) -> bool {
    let before = &words[..credential];
    let has = |pair: [&str; 2]| before.windows(2).any(|words| words == pair);
    if [["i", "need"], ["ll", "need"], ["you", "have"], ["you", "know"]].into_iter().any(has) {
        return true;
    }
    let Some(start) = before.iter().rposition(|word| among("what whats which", word)) else {
        return false;
    };
    let phrase = match &before[start + 1..] {
        ["is" | "are" | "should" | "will", phrase @ ..] => phrase,
        phrase => phrase,
    };
    let is_its_value = [["use", "as"], ["use", "for"], ["i", "set"]].into_iter().any(has);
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
            "And the token for the bot?",
            "API key",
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
            "How do clients log in?\n- Password\n- Access token",
            "Can you tell me which database to use?",
        ] {
            assert!(!is_requested(question), "{question}");
        }
    }
}
