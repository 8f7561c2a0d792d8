//! The words that a secret's name is built on, in some thirty languages.

use super::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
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
    pub fit: Fit,
}

/// Case is ignored only in ASCII, so other stems go without their first letter.
#[rustfmt::skip]
const STEMS: &[(Kind, Fit, &str)] = &[
    (Kind::Phrase, Fit::Ending, "passphrase,pass phrase,mnemonic,seed phrase,recovery phrase,\
        seed words,recovery words,secret phrase,backup phrase,app password"),
    (Kind::Password, Fit::Ending, "password,passwd,passwrd,pasword,pass_word,pgpass,security answer,snmp community,\
        pswd,pwd,passcode,requirepass,\
        masterauth,storepass,keypass,dbpass,apipass,sshpass,smtppass,mailpass,ftppass,\
        userpass,adminpass,rootpass,authpass,rootpw,bindpw,\
        identified by,rocommunity,rwcommunity,snmp-server community,community string"),
    (Kind::Password, Fit::Word, "pass,pw,p/w,psw,psk,mdp"),
    (Kind::Password, Fit::Inflected, "passwort,kennwort,wachtwoord,mot de passe,contraseña,\
        contrasena,contrasenya,palavra-passe,lösenord,passord,adgangskode,kodeord,salasana,jelszó,\
        kata sandi,kata laluan,mật khẩu,senha,hasło,haslo,hasła,hasłem,heslo,geslo,parola,lozinka,\
        şifre,Şifre,sifre,slaptažod"),
    (Kind::Password, Fit::Anywhere, "🔑,арол,АРОЛ,密码,密碼,口令,パスワード,暗証番号,비밀번호,비번,암호,\
        ωδικός,كلمة المرور,كلمة السر,رمز عبور,סיסמ,पासवर्ड,รหัสผ่าน"),
    (Kind::Secret, Fit::Ending, "secret,secretkey,geheimnis,secreto,segredo,segreto"),
    (Kind::Pin, Fit::Word, "pin,otp,cvv,cvc,access code,accesscode,access_code,door code,unlock code,pincode,pin code"),
    (Kind::Token, Fit::Ending, "token,apikey,api_hash,activation code,accesskey,privatekey,privkey,authkey,appkey,\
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
    (Kind::Login, Fit::Word, "log in,logon,sign in,signin,logged in,logs in,logging in,get in,secured,protected,user,username,account,\
        admin,root,authenticate,connect,connection,client,sign,unlock,wifi,wi-fi"),
    (Kind::Login, Fit::Anywhere, " -u ,/u:,оступ,огин,账号,用户名"),
];

pub fn stems() -> impl Iterator<Item = (&'static str, Stem)> {
    STEMS
        .iter()
        .flat_map(|&(kind, fit, list)| list.split(',').map(move |s| (s, Stem { kind, fit })))
}
