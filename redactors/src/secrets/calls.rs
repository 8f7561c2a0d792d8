//! Secrets that have a place among the arguments of a well-known function, as in `jwt.sign(…)`.

use super::Hit;
use super::link::Link;
use super::names::Kind;
use super::text::head;
use super::value::{self, Value};
use super::verdict::is_secret;

pub struct Call {
    /// How the functions' names end.
    functions: &'static str,
    /// Which argument is the secret, counted from 0.
    position: usize,
    kind: Kind,
}

const fn takes(kind: Kind, position: usize, functions: &'static str) -> Call {
    Call { functions, position, kind }
}

#[rustfmt::skip]
const CALLS: &[Call] = &[
    takes(Kind::Signing, 0, "hmac.new( HMAC256( HMAC512( cookieParser( SignedString( \
        hmacShaKeyFor( SymmetricSecurityKey( SecretKeySpec( NewCookieStore( from_secret("),
    takes(Kind::Signing, 1, "jwt.sign( jwt.verify( jwt.encode( jwt.decode( JWT::encode( \
        createHmac( hmac.new("),
    takes(Kind::Signing, 2, "hash_hmac("),
    takes(Kind::Password, 0, "bcrypt.hash( hashSync( hashpw( password_hash( FromPassword( \
        argon2.hash("),
    takes(Kind::Password, 1, ".login( auth=( BasicAuth( basic_auth( auth.basic( WiFi.begin( \
        NetworkCredential( PasswordCredentials( Credentials.basic( PlainCredentials( \
        EmailAndPassword("),
    takes(Kind::Password, 2, "PlainAuth( Sequelize( PDO( mysqli( mysqli_connect( mysql.connect( \
        getConnection( create_superuser( create_user( EmailAndPassword("),
];

pub fn functions() -> impl Iterator<Item = (&'static str, &'static Call)> {
    CALLS.iter().flat_map(|call| call.functions.split(' ').map(move |name| (name, call)))
}

impl Call {
    /// The secret, given what follows the opening bracket.
    pub fn find<'a>(&self, arguments: &'a str) -> Option<Hit<'a>> {
        let argument = &arguments[start_of(self.position, head(arguments, value::LIMIT))?..];
        let value = Value::read(value::past_conversion(argument.trim_start()));
        let is_literal = value.is_string() && !value.text.contains("@example.");
        (is_literal && is_secret(self.kind, Link::Literal, value))
            .then_some((value.text, self.kind.rule()))
    }
}

/// Where an argument starts. Commas in strings and in brackets part no arguments.
fn start_of(position: usize, arguments: &str) -> Option<usize> {
    let mut commas = 0;
    let mut depth = 0_usize;
    let mut open_quote = None;
    for (at, c) in arguments.char_indices() {
        if commas == position {
            return Some(at);
        }
        match c {
            _ if open_quote == Some(c) => open_quote = None,
            _ if open_quote.is_some() => {}
            '"' | '\'' => open_quote = Some(c),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}
