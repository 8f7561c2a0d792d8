//! Passwords after a flag that means one only to certain programs, such as `mysql -p`.

use std::ops::Range;

use super::link::Link;
use super::names::Kind;
use super::shape;
use super::text::{ends_at_boundary, first_line, head};
use super::value::Value;
use super::verdict::is_secret;

pub struct Command {
    /// How the programs' names start.
    programs: &'static str,
    /// Each with the space or sign before its value, if it takes one.
    flags: &'static [&'static str],
    /// What stands between the user and the password, if the flag takes both.
    after_user: Option<char>,
}

const fn takes(programs: &'static str, flags: &'static [&'static str]) -> Command {
    Command { programs, flags, after_user: None }
}

const fn takes_pair(programs: &'static str, flags: &'static [&'static str], sign: char) -> Command {
    Command { programs, flags, after_user: Some(sign) }
}

const COMMANDS: &[Command] = &[
    takes("mysql,mariadb,7z ,7za ,unrar ", &[" -p"]),
    takes("sshpass", &[" -p ", " -p"]),
    takes("login -,registry login,docker login,mongo,cqlsh,rabbitmqadmin,cypher-shell", &[" -p "]),
    takes("sqlcmd,bcp ,mosquitto_,zip ,unzip ,ipmitool", &[" -P "]),
    takes("redis-cli,valkey-cli", &[" -a ", " AUTH "]),
    takes("ldapsearch,ldapadd,ldapmodify,ldapwhoami,add-generic-password", &[" -w "]),
    takes("openssl ,nuget push", &[" -k "]),
    takes("ssh-keygen", &[" -N ", " -P "]),
    takes("snmpwalk,snmpget", &[" -c ", " -A ", " -X "]),
    takes("gh secret set,keyvault secret set", &[" --body ", " -b ", " --value "]),
    takes("ACL SETUSER", &[" >"]),
    takes("ConvertTo-SecureString", &[" -String ", " "]),
    takes("IDENTIFIED WITH", &[" BY "]),
    takes_pair("curl", &[" -u ", " --user ", " --user=", " --proxy-user ", " -U ", " -u"], ':'),
    takes_pair("http -,https -,skopeo", &[" -a ", " --auth ", " --creds "], ':'),
    takes_pair("smbclient,rpcclient", &[" -U "], '%'),
    takes_pair("lftp", &[" -u "], ','),
    takes_pair("htpasswd", &[" -b ", " -nb ", " -Bbn ", " -nbB ", " -bc ", " -cb "], ' '),
    takes_pair("rabbitmqctl", &[" add_user ", " change_password "], ' '),
];

pub fn programs() -> impl Iterator<Item = (&'static str, &'static Command)> {
    COMMANDS.iter().flat_map(|command| command.programs.split(',').map(move |name| (name, command)))
}

impl Command {
    /// The passwords in the command whose program is at `needle`.
    pub fn find<'a>(&self, text: &'a str, needle: Range<usize>) -> Vec<&'a str> {
        if !ends_at_boundary(&text[..needle.start]) {
            return Vec::new();
        }
        let command = &text[needle.start..];
        let line = logical_line(command, &text[needle]);
        let values =
            self.flags.iter().filter_map(|flag| Some(&command[line.find(flag)? + flag.len()..]));
        values.filter_map(|rest| self.password(rest)).collect()
    }

    fn password<'a>(&self, rest: &'a str) -> Option<&'a str> {
        let mut value = Value::read(rest);
        match self.after_user {
            // A file's name may come before the user's.
            Some(' ') => {
                for _ in 0..1 + usize::from(value.text.contains(['/', '.'])) {
                    value = Value::read(value.rest.strip_prefix(' ')?);
                }
            }
            Some(sign) => {
                value.text = value.text.split_once(sign).map_or(value.text, |pair| pair.1)
            }
            None => {}
        }
        let is_user = self.after_user.is_some_and(|sign| {
            !head(rest, 256).split(' ').next().unwrap_or_default().contains(sign) && sign != ' '
        });
        let kind = if is_user { Kind::Vague } else { Kind::Password };
        let is_port =
            value.text.len() <= 11 && value.text.bytes().all(|b| b.is_ascii_digit() || b == b':');
        (!is_port
            && !rest.starts_with("+%")
            && !value.text.starts_with('-')
            && is_secret(kind, Link::Literal, value))
        .then_some(value.text)
    }
}

/// A command up to its end, or to where the same program is named again.
fn logical_line<'a>(command: &'a str, program: &str) -> &'a str {
    let command = head(command, 400);
    let bytes = command.as_bytes();
    let end = (1..bytes.len()).find(|&at| match bytes[at] {
        b'\n' => !command[..at].trim_end_matches('\r').ends_with('\\'),
        b'`' => true,
        b'|' | b'&' => bytes[at - 1] == b' ',
        b' ' => command[at + 1..].starts_with(program),
        _ => false,
    });
    &command[..end.unwrap_or(command.len())]
}

/// What `echo` or `printf` pipes into a command that reads a secret, given what follows it.
pub fn piped(after: &str) -> Option<&str> {
    const READERS: [&str; 7] =
        ["password", "passwd", "passphrase", "token", "secret", "login", "sudo -S"];
    let past_format = ["-n ", "'%s' ", "\"%s\" "].iter().find_map(|it| after.strip_prefix(it));
    let value = Value::read(past_format.unwrap_or(after));
    let reader = first_line(head(value.rest.strip_prefix(" |")?, 120));
    let user = if reader.contains("chpasswd") { value.text.split_once(':') } else { None };
    let value = Value { text: user.map_or(value.text, |(_, password)| password), ..value };
    let is_read = READERS.iter().any(|word| reader.contains(word));
    let is_encoded = || reader.contains("base64") && shape::ends_in_number(value.text);
    let is_given = is_read && is_secret(Kind::Password, Link::Label, value)
        || is_encoded() && is_secret(Kind::Password, Link::Loose, value);
    is_given.then_some(value.text)
}
