//! The words that announce a secret, and what a name built from them means.

use std::ops::Range;
use std::sync::LazyLock;

use super::needles::Needles;
use super::text::{Words, ends_at_boundary, head, last_run, split_run, tail, words};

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
    Password,
    /// May be several words.
    Phrase,
}

impl Kind {
    pub fn rule(self) -> &'static str {
        match self {
            Self::Login | Self::Pin | Self::Password | Self::Phrase => "password",
            Self::Vague | Self::Key | Self::Token | Self::Secret => "secret",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    /// Only as a word of its own: `pass`, but not `bypass`.
    Word,
    /// Also as the end of a word: `PGPASSWORD`.
    Ending,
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
        identified by,rocommunity,rwcommunity,snmp-server community,community string,\
        passwort,kennwort,wachtwoord,mot de passe,contraseña,contrasena,\
        palavra-passe,lösenord,lösenordet,passord,passordet,adgangskode,salasana,jelszó,kata sandi,mật khẩu"),
    (Kind::Password, Fit::Word, "pass,pw,psk,mdp,senha,hasło,haslo,hasła,heslo,parola,lozinka"),
    (Kind::Password, Fit::Anywhere, "арол,АРОЛ,密码,密碼,口令,パスワード,暗証番号,비밀번호,비번,암호,\
        şifre,Şifre,ωδικός,كلمة المرور,كلمة السر,رمز عبور,סיסמ,पासवर्ड,รหัสผ่าน"),
    (Kind::Secret, Fit::Ending, "secret,secretkey,geheimnis,secreto,segredo,segreto"),
    (Kind::Pin, Fit::Word, "pin,otp,cvv,cvc,recovery code,backup code,access code"),
    (Kind::Token, Fit::Ending, "token,apikey,accesskey,privatekey,privkey,authkey,appkey,\
        masterkey,licensekey,accountkey,sharedkey,signingkey,encryptionkey,bearer,authorization,\
        credential,schlüssel,jeton"),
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
    (Kind::Login, Fit::Word, "log in,logon,sign in,signin,logged in,user,username,account,\
        admin,root,authenticate,connect,connection,client,sign,unlock,wifi,wi-fi"),
    (Kind::Login, Fit::Anywhere, " -u ,/u:"),
];

/// Before `key`, these make it a credential.
static KEY_MAKERS: Words = Words::new(
    "api access account admin app application auth client consumer decryption deploy encryption \
     hmac ingest integration jwt license licence master preshared private product recovery role \
     root routing server service session shared signing sign subscription unseal webhook write",
);

/// Before `key`, `token` and the like, these make it something else.
static OTHER_USES: Words = Words::new(
    "public pub publishable site cache primary foreign partition sort range row object s \
     idempotency dedup dedupe lookup unique index map translation host gpg project issue page \
     next continuation pagination cursor sync cancellation design lock shard storage kms \
     verification verify commit git recv websocket socket random rng",
);

static OTHER_PASSES: Words =
    Words::new("first second third last next single two multi render proxy");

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
     dev test local live old new current default key confirm confirmation v",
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

/// An identifier or a word with a stem in it, and the text on both sides.
pub struct Name<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    stem: Range<usize>,
    stem_kind: Kind,
}

impl<'a> Name<'a> {
    pub fn around(text: &'a str, needle: Range<usize>, stem: Stem) -> Option<Self> {
        let (before, after) = (&text[..needle.start], &text[needle.end..]);
        let found = &text[needle.clone()];
        let ending = match stem.fit {
            Fit::Anywhere => split_run(head(after, 8), |c| ('а'..='я').contains(&c)).0,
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
        })
    }

    /// What the name announces, given the words around its stem.
    pub fn kind(&self) -> Option<Kind> {
        let (stem, suffix) = (&self.text[self.stem.clone()], &self.text[self.stem.end..]);
        let kind = match self.stem_kind {
            Kind::Key if self.qualifier().eq_ignore_ascii_case("secret") => Kind::Secret,
            // Helm's charts name a secret so.
            Kind::Secret if self.qualifier() == "existing" => Kind::Key,
            Kind::Key if KEY_MAKERS.has(self.qualifier()) => Kind::Token,
            Kind::Vague | Kind::Key | Kind::Token if OTHER_USES.has(self.qualifier()) => {
                return None;
            }
            Kind::Password
                if stem.eq_ignore_ascii_case("pass") && OTHER_PASSES.has(self.qualifier()) =>
            {
                return None;
            }
            // Tests pass, and versions are pinned.
            Kind::Password | Kind::Pin if ["pass", "Pass", "pin", "Pin"].contains(&self.text) => {
                let is_setting = self.after.starts_with([':', '=', '"', '\''])
                    || self.after.starts_with(" `")
                    || self.after.starts_with(" = ");
                if is_setting { self.stem_kind.min(Kind::Secret) } else { Kind::Login }
            }
            kind => kind,
        };
        if words(suffix).all(|word| VARIANTS.has(word)) {
            return Some(kind);
        }
        // Vault's `secret_id` is the secret itself.
        let is_secret_id = stem.eq_ignore_ascii_case("secret") && suffix.len() <= 3;
        (is_secret_id || !ABOUT.any_in(suffix)).then_some(kind.min(Kind::Key))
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
