//! What a name announces, given the words around its stem: `api_key` a token, `cache_key` nothing.

use super::{ABOUT, Kind, Name, is_in_a_cookie};
use crate::secrets::text::{Words, last_line, last_run, tail, words};

/// Before `key`, these make it a credential.
static KEY_MAKERS: Words = Words::new(
    "api access account admin app application auth client consumer decryption deploy ingest \
     integration license licence private product recovery role root routing server service setup \
     shared sign subscription unseal webhook write",
);

/// Before `key`, these make it one that signs or encrypts.
static SIGNING_KEYS: Words = Words::new("secret signing hmac jwt encryption master");

/// Before `secret`, these make it one that signs or encrypts.
static SIGNING_SECRETS: Words = Words::new(
    "jwt session cookie hmac webhook encryption enc secret master auth nextauth csrf token app \
     shared cron refresh access",
);

/// Before `key`, `token` and the like, these make it something else.
static OTHER_USES: Words = Words::new(
    "public pub publishable site cache primary foreign partition sort range row object s \
     idempotency dedup dedupe lookup unique index map translation host gpg project issue page \
     next continuation pagination cursor sync cancellation design lock shard storage kms \
     verification verify commit git recv websocket socket random rng request",
);

/// After a secret's name, these change nothing: `password_prod`.
static VARIANTS: Words = Words::new(
    "value val str string text plain plaintext raw b base hex data prod production staging stage \
     dev test local live old new current default key confirm confirmation v or",
);

impl<'a> Name<'a> {
    /// What the name announces, if that is a secret or a login.
    pub fn kind(&self) -> Option<Kind> {
        let kind = self.kind_of_stem()?;
        let suffix = &self.text[self.stem.end..];
        if words(suffix).all(|word| VARIANTS.has(word)) {
            return Some(kind);
        }
        // Vault's `secret_id` is the secret itself.
        let is_secret_id = self.has_stem(&["secret"]) && suffix.len() <= 3;
        let is_about = ABOUT.any_in(suffix) || self.has_stem(&["pass"]);
        (is_secret_id || !is_about).then_some(kind.min(Kind::Key))
    }

    /// What the stem means after the words before it.
    fn kind_of_stem(&self) -> Option<Kind> {
        match self.stem_kind {
            Kind::Vague | Kind::Key | Kind::Token if OTHER_USES.has(self.qualifier()) => None,
            Kind::Vague if self.has_stem(&["session", "sessions", "sessionid", "sid"]) => {
                self.kind_of_session()
            }
            Kind::Vague if self.has_stem(&["salt", "pepper"]) && self.text.contains('_') => {
                Some(Kind::Signing)
            }
            Kind::Key => Some(self.kind_of_key()),
            Kind::Secret => Some(self.kind_of_secret()),
            Kind::Password if self.has_stem(&["pass"]) => self.kind_of_pass(),
            Kind::Password if self.names_a_message() => Some(Kind::Key),
            // Versions are pinned.
            Kind::Pin if ["pin", "Pin"].contains(&self.text) && !self.is_set() => Some(Kind::Login),
            kind => Some(kind),
        }
    }

    /// Agents, terminals and logs have sessions too. Only a cookie's is a secret.
    fn kind_of_session(&self) -> Option<Kind> {
        let is_cookie = self.after.starts_with('=') || self.after.starts_with(" cookie");
        (is_cookie || is_in_a_cookie(self.before) || self.is_a_variable_alone())
            .then_some(Kind::Vague)
    }

    fn kind_of_key(&self) -> Kind {
        /// People choose the key of a network: `WPA2 key`, `pre-shared key`.
        static NETWORKS: Words = Words::new("wpa wep wifi wi pre preshared");
        let is_key = self.has_stem(&["key"]);
        let is_variable = self.is_upper_case() && self.text.contains('_');
        if is_key && (SIGNING_KEYS.has(self.qualifier()) || self.is_under_jwt()) {
            Kind::Signing
        } else if is_key
            && [self.prefix(), tail(self.before, 12)].iter().any(|it| NETWORKS.any_in(it))
        {
            Kind::Password
        } else if KEY_MAKERS.has(self.qualifier()) || is_variable && self.has_stem(&["auth"]) {
            Kind::Token
        } else {
            Kind::Key
        }
    }

    fn kind_of_secret(&self) -> Kind {
        /// A provider issues these secrets, so one in words is only a stand-in.
        static ISSUED: Words = Words::new("client api consumer oauth");
        static SIGNING: Words = Words::new("sign signs signed signing");
        let signs = || {
            SIGNING_SECRETS.has(self.qualifier())
                || SIGNING.any_in(self.prefix())
                || SIGNING.any_in(last_line(tail(self.before, 32)))
                || self.is_under_jwt()
        };
        if self.text.starts_with("existing") {
            // In a Helm chart, `existingSecret` names an entry of the cluster's vault.
            Kind::Key
        } else if !ISSUED.has(self.qualifier()) && (self.is_upper_case() || signs()) {
            Kind::Signing
        } else {
            Kind::Secret
        }
    }

    /// Tests pass, and compilers have passes. On its own, the word needs the rest of a login.
    fn kind_of_pass(&self) -> Option<Kind> {
        static OTHER_PASSES: Words = Words::new(
            "first second third last next single two multi render proxy if on all tests test should",
        );
        static LOGIN_PARTS: Words =
            Words::new("user username login host email account benutzer db smtp");
        if OTHER_PASSES.has(self.qualifier()) {
            return None;
        }
        let near = tail(self.before, 48);
        let is_given =
            self.is_set() || self.after.starts_with(" is ") || self.after.starts_with(" `");
        match self.text.trim_end_matches(char::is_numeric) {
            "PASS" if self.after.starts_with('=') || self.is_a_variable_alone() => {
                Some(Kind::Password)
            }
            "PASS" => (self.is_set() && near.contains("USER")).then_some(Kind::Password),
            "pass" | "Pass" if is_given && LOGIN_PARTS.any_in(near) => Some(Kind::Password),
            "pass" | "Pass" if self.is_set() => Some(Kind::Secret),
            "pass" | "Pass" => Some(Kind::Login),
            _ => Some(Kind::Password),
        }
    }

    /// As in `INVALID_PASSWORD` and `showPassword`, which hold an error's code or a label.
    fn names_a_message(&self) -> bool {
        static EVENTS: Words = Words::new("invalid incorrect missing show hide forgot enter has");
        words(self.prefix()).last().is_some_and(|word| EVENTS.has(word))
    }

    /// Whether it is the first setting of a section such as `jwt:`.
    fn is_under_jwt(&self) -> bool {
        let section = tail(self.before, 32).trim_end_matches(|c: char| !c.is_alphabetic());
        words(last_run(section, char::is_alphabetic)).any(|word| word.eq_ignore_ascii_case("jwt"))
    }

    /// Whether the whole text is the name of an environment variable.
    fn is_a_variable_alone(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && self.is_upper_case()
    }

    fn is_set(&self) -> bool {
        let after = self.after.trim_start_matches('*');
        after.starts_with([':', '=', '"', '\'']) || after.starts_with(" = ")
    }

    fn has_stem(&self, stems: &[&str]) -> bool {
        stems.iter().any(|stem| self.text[self.stem.clone()].eq_ignore_ascii_case(stem))
    }

    /// The part of the name before its stem.
    fn prefix(&self) -> &'a str {
        &self.text[..self.stem.start]
    }

    /// The word before the stem, in the name or in the sentence.
    fn qualifier(&self) -> &'a str {
        let spaced = || last_run(tail(self.before, 16), |c| c.is_alphabetic() || c == ' ');
        let in_name = words(self.prefix()).last();
        in_name.or_else(|| words(spaced()).last()).unwrap_or_default()
    }
}
