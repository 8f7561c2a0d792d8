//! The words that announce a secret, and what a name built from them means.

use std::ops::Range;
use std::sync::LazyLock;

use super::needles::Needles;
use super::text::{Words, ends_at_boundary, head, last_line, last_run, split_run, tail, words};

/// What a name announces. The later the kind, the plainer a value may look and still count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A user or a sign-in, which a password may follow.
    Login,
    /// Mostly something else, so only a random value counts: `session`, `signature`.
    Vague,
    /// As often an index as a credential.
    Key,
    /// Made by a machine: `token`, `api_key`.
    Token,
    Pin,
    /// Perhaps made up by a person, but as often the name of an entry in a vault.
    Secret,
    /// A key that signs or encrypts, which people often make up: `JWT_SECRET`.
    Signing,
    Password,
    /// May be several words.
    Phrase,
}

impl Kind {
    pub fn rule(self) -> &'static str {
        match self {
            Self::Login | Self::Pin | Self::Password | Self::Phrase => "password",
            Self::Vague | Self::Key | Self::Token | Self::Secret | Self::Signing => "secret",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    /// Only as a word of its own: `pass`, but not `bypass`.
    Word,
    /// Also as the end of a word: `PGPASSWORD`.
    Ending,
    /// With a short ending, in a language other than English: `wachtwoorden`, `şifresi`.
    Inflected,
    /// Anywhere, for languages that inflect, or write no spaces.
    Anywhere,
}

#[derive(Clone, Copy)]
pub struct Stem {
    pub kind: Kind,
    fit: Fit,
}

/// Case is ignored only in ASCII, so other stems go without their first letter.
#[rustfmt::skip]
const STEMS: &[(Kind, Fit, &str)] = &[
    (Kind::Phrase, Fit::Ending, "passphrase,pass phrase,mnemonic,seed phrase,recovery phrase,\
        seed words,recovery words,secret phrase,backup phrase,app password"),
    (Kind::Password, Fit::Ending, "password,passwd,passwrd,pswd,pwd,passcode,requirepass,\
        masterauth,storepass,keypass,dbpass,userpass,adminpass,rootpass,authpass,rootpw,bindpw,\
        identified by,rocommunity,rwcommunity,snmp-server community,community string"),
    (Kind::Password, Fit::Word, "pass,pw,psw,psk,mdp"),
    (Kind::Password, Fit::Inflected, "passwort,kennwort,wachtwoord,mot de passe,contraseña,\
        contrasena,contrasenya,palavra-passe,lösenord,passord,adgangskode,kodeord,salasana,jelszó,\
        kata sandi,kata laluan,mật khẩu,senha,hasło,haslo,hasła,hasłem,heslo,geslo,parola,lozinka,\
        şifre,Şifre,sifre,slaptažod"),
    (Kind::Password, Fit::Anywhere, "арол,АРОЛ,密码,密碼,口令,パスワード,暗証番号,비밀번호,비번,암호,\
        ωδικός,كلمة المرور,كلمة السر,رمز عبور,סיסמ,पासवर्ड,รหัสผ่าน"),
    (Kind::Secret, Fit::Ending, "secret,secretkey,geheimnis,secreto,segredo,segreto"),
    (Kind::Pin, Fit::Word, "pin,otp,cvv,cvc,access code,accesscode,access_code,door code,unlock code,pincode,pin code"),
    (Kind::Token, Fit::Ending, "token,apikey,accesskey,privatekey,privkey,authkey,appkey,\
        masterkey,licensekey,accountkey,sharedkey,signingkey,encryptionkey,bearer,authorization,\
        credential,credenciales,credenciais,credenziali,identifiants,zugangsdaten,schlüssel,jeton"),
    (Kind::Token, Fit::Word, "pat,creds,clave,chave,chiave,clé,klucz,sleutel,nyckel,anahtarı"),
    (Kind::Token, Fit::Anywhere, "токен,Токен,ключ,Ключ,екрет,密钥,秘钥,密鑰,金鑰,令牌,凭证,トークン,\
        キー,シークレット,鍵,토큰,시크릿,API 키,인증키"),
    (Kind::Key, Fit::Word, "key,auth,login"),
    (Kind::Key, Fit::Ending, "_sk"),
    (Kind::Vague, Fit::Word, "sig,signature,hmac,salt,pepper,seed,totp,session,sid,jwt,\
        cookie,license,licence,dsn,cred,encrypt,encrypted,decrypt"),
    (Kind::Vague, Fit::Ending, "sessionid,sessid"),
    // Providers whose keys have no prefix.
    (Kind::Vague, Fit::Word, "algolia,algoliasearch,assemblyai,cohere,datadog,deepgram,elevenlabs,\
        fastly,mailgun,mistral,openweathermap,pagerduty,postmark,twilio"),
    (Kind::Login, Fit::Word, "log in,logon,sign in,signin,logged in,logs in,get in,secured,protected,user,username,account,\
        admin,root,authenticate,connect,connection,client,sign,unlock,wifi,wi-fi"),
    (Kind::Login, Fit::Anywhere, " -u ,/u:,оступ,огин,账号,用户名"),
];

/// Before `key`, these make it a credential.
static KEY_MAKERS: Words = Words::new(
    "api access account admin app application auth client consumer decryption deploy encryption \
     hmac ingest integration jwt license licence master preshared private product recovery role \
     root routing server service setup shared signing sign subscription unseal webhook write",
);

/// Before `key`, `token` and the like, these make it something else.
static OTHER_USES: Words = Words::new(
    "public pub publishable site cache primary foreign partition sort range row object s \
     idempotency dedup dedupe lookup unique index map translation host gpg project issue page \
     next continuation pagination cursor sync cancellation design lock shard storage kms \
     verification verify commit git recv websocket socket random rng",
);

/// Before `secret` or `key`, these make it one that signs or encrypts.
static SIGNERS: Words = Words::new(
    "jwt session cookie signing sign hmac webhook encryption enc secret master auth nextauth csrf \
     token app shared cron refresh access",
);

static ISSUED: Words = Words::new("client api consumer oauth");

/// These put a `pass` among the parts of a login.
static LOGIN_PARTS: Words = Words::new("user username login host email account benutzer db smtp");

static OTHER_PASSES: Words = Words::new(
    "first second third last next single two multi render proxy if on all tests test should",
);

/// After a secret's name, these say that the value is about the secret: `token_url`.
pub static ABOUT: Words = Words::new(
    "id ids uuid guid name names path file dir url uri endpoint env var header type kind ttl \
     length len size count limit expiry expires timeout prefix suffix field label ref arn version \
     format algorithm alg policy pattern regex hash sha digest checksum fingerprint thumbprint \
     address stdin hint alias",
);

/// After a secret's name, these change nothing: `password_prod`.
static VARIANTS: Words = Words::new(
    "value val str string text plain plaintext raw b base hex data prod production staging stage \
     dev test local live old new current default key confirm confirmation v or",
);

pub fn stems() -> impl Iterator<Item = (&'static str, Stem)> {
    STEMS
        .iter()
        .flat_map(|&(kind, fit, list)| list.split(',').map(move |s| (s, Stem { kind, fit })))
}

/// The names in a short text, in order.
pub fn all_in(text: &str) -> Vec<Name<'_>> {
    static NEEDLES: LazyLock<Needles<Stem>> = LazyLock::new(|| Needles::new(stems()));
    let mut names = Vec::new();
    NEEDLES.find(text, |needle, stem| names.extend(Name::around(text, needle, stem)));
    names
}

/// What a variable or a column of this name holds, if that is a secret.
pub fn kind_of(name: &str) -> Option<Kind> {
    all_in(name).iter().filter_map(Name::kind).max().filter(|&kind| kind != Kind::Login)
}

/// Whether a cookie is being written, given the text so far.
pub fn is_in_a_cookie(before: &str) -> bool {
    let line = last_line(tail(before, 80));
    ["ookie", "OOKIE", " -b "].iter().any(|sign| line.contains(sign))
}

/// An identifier or a word with a stem in it, and the text on both sides.
pub struct Name<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    stem: Range<usize>,
    stem_kind: Kind,
    /// Whether the words around it are in a language whose grammar is not known.
    pub is_foreign: bool,
}

impl<'a> Name<'a> {
    pub fn around(text: &'a str, needle: Range<usize>, stem: Stem) -> Option<Self> {
        let (before, after) = (&text[..needle.start], &text[needle.end..]);
        let found = &text[needle.clone()];
        let ending = match stem.fit {
            Fit::Anywhere => split_run(head(after, 8), |c| ('а'..='я').contains(&c)).0,
            Fit::Inflected => {
                let ending = split_run(head(after, 8), char::is_lowercase).0;
                (ending.len() <= 3).then_some(ending)?
            }
            Fit::Word if !ends_at_boundary(before) && !case_rises(before, found) => return None,
            Fit::Word | Fit::Ending => {
                let (plural, rest) = after.split_at(usize::from(after.starts_with(['s', 'S'])));
                if !rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    plural
                } else {
                    case_rises(found, after).then_some("")?
                }
            }
        };
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let stem_end = needle.end + ending.len();
        let start = needle.start - last_run(tail(before, 48), |c| in_name(c) || c == '.').len();
        // In a script without spaces, the value may follow at once.
        let reach = if stem.fit == Fit::Anywhere { 0 } else { 48 };
        let end = stem_end + split_run(head(&text[stem_end..], reach), in_name).0.len();
        Some(Self {
            before: &text[..start],
            text: &text[start..end],
            after: &text[end..],
            stem: needle.start - start..stem_end - start,
            stem_kind: stem.kind,
            is_foreign: stem.fit == Fit::Inflected || !found.is_ascii(),
        })
    }

    /// What the name announces, given the words around its stem.
    pub fn kind(&self) -> Option<Kind> {
        let (stem, suffix) = (&self.text[self.stem.clone()], &self.text[self.stem.end..]);
        let kind = self.qualified_kind(stem)?;
        if words(suffix).all(|word| VARIANTS.has(word)) {
            return Some(kind);
        }
        // Vault's `secret_id` is the secret itself.
        let is_secret_id = stem.eq_ignore_ascii_case("secret") && suffix.len() <= 3;
        let is_about = ABOUT.any_in(suffix) || stem.eq_ignore_ascii_case("pass");
        (is_secret_id || !is_about).then_some(kind.min(Kind::Key))
    }

    /// What the stem means after the word before it.
    fn qualified_kind(&self, stem: &str) -> Option<Kind> {
        let is = |word: &str| stem.eq_ignore_ascii_case(word);
        if self.stem_kind == Kind::Password && is("pass") {
            return self.kind_of_pass();
        }
        if self.stem_kind == Kind::Vague
            && ["session", "sessions", "sessionid", "sid"].into_iter().any(is)
        {
            // Agents, terminals and logs have sessions too, whose ids are no secret.
            let is_cookie = self.after.starts_with('=') || self.after.starts_with(" cookie");
            return (is_cookie || is_in_a_cookie(self.before)).then_some(Kind::Vague);
        }
        let signs = || SIGNERS.has(self.qualifier()) || self.is_under_jwt();
        let encrypts = || {
            let uses = ["secret", "signing", "hmac", "jwt", "encryption", "master"];
            uses.iter().any(|it| it.eq_ignore_ascii_case(self.qualifier()))
        };
        Some(match self.stem_kind {
            Kind::Key if is("key") && (encrypts() || self.is_under_jwt()) => Kind::Signing,
            Kind::Key if KEY_MAKERS.has(self.qualifier()) => Kind::Token,
            Kind::Key if is("auth") && self.is_upper_case() && self.text.contains('_') => {
                Kind::Token
            }
            Kind::Vague | Kind::Key | Kind::Token if OTHER_USES.has(self.qualifier()) => {
                return None;
            }
            // Helm's charts name an entry of a vault so.
            Kind::Secret if self.qualifier() == "existing" => Kind::Key,
            // A provider issues a client's secret, so one in words is a stand-in.
            Kind::Secret if ISSUED.has(self.qualifier()) => Kind::Secret,
            Kind::Secret if signs() || self.is_upper_case() => Kind::Signing,
            Kind::Vague if (is("salt") || is("pepper")) && self.text.contains('_') => Kind::Signing,
            // Versions are pinned.
            Kind::Pin if ["pin", "Pin"].contains(&self.text) && !self.is_set() => Kind::Login,
            kind => kind,
        })
    }

    /// Tests pass, and compilers have passes. On its own, the word needs the rest of a login.
    fn kind_of_pass(&self) -> Option<Kind> {
        if OTHER_PASSES.has(self.qualifier()) {
            return None;
        }
        let is_stated = self.after.starts_with(" is ") || self.after.starts_with(" `");
        let is_in_a_login = || LOGIN_PARTS.any_in(tail(self.before, 48));
        match self.text.trim_end_matches(char::is_numeric) {
            "PASS" if self.after.starts_with('=') => Some(Kind::Password),
            "PASS" => {
                (self.is_set() && tail(self.before, 48).contains("USER")).then_some(Kind::Password)
            }
            "pass" | "Pass" if (self.is_set() || is_stated) && is_in_a_login() => {
                Some(Kind::Password)
            }
            "pass" | "Pass" if self.is_set() => Some(Kind::Secret),
            "pass" | "Pass" => Some(Kind::Login),
            _ => Some(Kind::Password),
        }
    }

    /// Whether it is the first setting of a section such as `jwt:`.
    fn is_under_jwt(&self) -> bool {
        let section = tail(self.before, 32).trim_end_matches(|c: char| !c.is_alphabetic());
        words(last_run(section, char::is_alphabetic)).any(|word| word.eq_ignore_ascii_case("jwt"))
    }

    fn is_set(&self) -> bool {
        let after = self.after.trim_start_matches('*');
        after.starts_with([':', '=', '"', '\'']) || after.starts_with(" = ")
    }

    /// The word before the stem, in the name or in the sentence.
    fn qualifier(&self) -> &'a str {
        let spaced = || last_run(tail(self.before, 16), |c| c.is_alphabetic() || c == ' ');
        let in_name = words(&self.text[..self.stem.start]).last();
        in_name.or_else(|| words(spaced()).last()).unwrap_or_default()
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Whether it is written like an environment variable, or an SQL keyword.
    pub fn is_upper_case(&self) -> bool {
        self.text.is_ascii() && !self.text.contains(|c: char| c.is_ascii_lowercase())
    }
}

/// Whether a new word of a camel-case name starts between two texts.
fn case_rises(left: &str, right: &str) -> bool {
    match (left.as_bytes(), right.as_bytes()) {
        ([.., a], [b'A'..=b'Z', rest @ ..]) => {
            !a.is_ascii_uppercase() || rest.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    }
}
