//! Recognises e-mail addresses, and phone, card and account numbers.

use crate::text::phrase::{self, among, has_any};

/// Questions whose answer is such a number, however it is written.
const REQUESTS: &[&str] = &[
    "what|whats|which is? the|your|their|his|her? _? _? \
     phone|mobile|cell|telephone|whatsapp|card|account|security number $|should|do|for|to|of|can",
    "what|which number should|do|can|shall … call|text|dial|page|ring|sms",
    "your phone|mobile|cell|iban|ssn $|number",
];

/// What ends like a domain but names a file: `logo@2x.png`.
const EXTENSIONS: &str = "png jpg jpeg gif svg webp js ts json css service socket timer";

pub fn is_requested(question: &str) -> bool {
    let question = phrase::fold(question);
    phrase::sentences(&question).any(|sentence| has_any(&phrase::words(sentence), REQUESTS))
}

pub fn is_given(answer: &str) -> bool {
    has_address(answer) || numbers(answer).any(is_personal) || has_iban(answer)
}

fn has_address(answer: &str) -> bool {
    let mut spelled = answer.to_lowercase().replace('＠', "@");
    for (disguise, sign) in [("at", "@"), ("dot", ".")] {
        for written in [format!("[{disguise}]"), format!("({disguise})")] {
            spelled = spelled.replace(&format!(" {written} "), sign).replace(&written, sign);
        }
    }
    if spelled.contains(" dot ") {
        spelled = spelled.replace(" dot ", ".").replace(" at ", "@");
    }
    let is_part = |c: char| c.is_alphanumeric() || "@.+-_".contains(c);
    spelled.split(|c| !is_part(c)).any(|word| {
        let Some((name, domain)) = word.trim_end_matches('.').split_once('@') else { return false };
        let Some((_, ending)) = domain.rsplit_once('.') else { return false };
        let is_domain = ending.len() > 1 && ending.chars().all(char::is_alphabetic);
        let is_version = domain.split('.').next().is_some_and(|it| it.parse::<u32>().is_ok())
            && domain.matches('.').count() > 1;
        // `git@github.com` is a remote.
        is_domain && !is_version && !among(EXTENSIONS, ending) && !["", "git"].contains(&name)
    })
}

/// Each run of digits with the signs that group them, unless it is part of a word or a path.
fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| c.is_ascii_digit() || " \u{a0}-–.()+/".contains(c);
    let mut start = 0;
    text.split_inclusive(move |c| !is_part(c)).filter_map(move |piece| {
        let before = &text[..start];
        start += piece.len();
        let run = piece.trim_end_matches(|c| !is_part(c));
        let is_attached = before.ends_with(|c: char| c.is_alphanumeric() || "_#".contains(c));
        let run = if is_attached { run.split_once(' ')?.1 } else { run };
        let run = run.trim_start_matches(|c: char| !c.is_ascii_digit() && !"+(".contains(c));
        Some(run.trim_end_matches(|c: char| !c.is_ascii_digit()))
    })
}

fn is_personal(number: &str) -> bool {
    let groups = phrase::words(number);
    let lengths: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let digits = groups.concat();
    if number.starts_with('+') {
        return digits.len() >= 8;
    }
    let is_card_shaped = matches!(lengths[..], [13..=19] | [4, 4, 4, 4] | [4, 6, 4 | 5]);
    if is_card_shaped && digits.starts_with(['2', '3', '4', '5', '6']) && passes_luhn(&digits) {
        return true;
    }
    let is_round = digits.ends_with("000");
    match lengths[..] {
        // A card, with its expiry date or a slip of the finger. A list of ports counts upwards.
        [4, 4, 4, 4, ..] => !groups[..4].is_sorted(),
        [4 | 5, 6, 5, ..] | [15 | 16, ..] => !is_round && !is_power_of_two(&digits),
        [3, 3, 4] | [1, 3, 3, 4] | [3, 2, 4] => !is_round,
        [3, 4] => number.starts_with("555-"),
        [10 | 11] => !is_round && !is_power_of_two(&digits) && !is_time(&digits),
        // Most countries dial a zero first. A date has fewer digits.
        _ if digits.starts_with('0') => lengths[0] > 1 && (9..=13).contains(&digits.len()),
        [3, 3, 3] | [3, 4, 4] | [5, 5] | [2, 4 | 5, 4] => !is_round && !groups.is_sorted(),
        _ => false,
    }
}

fn passes_luhn(digits: &str) -> bool {
    let values = digits.chars().rev().filter_map(|digit| digit.to_digit(10)).enumerate();
    let weighted = values.map(|(at, value)| if at % 2 == 1 { value * 2 } else { value });
    weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0
}

/// A size or a limit, such as 2147483647.
fn is_power_of_two(digits: &str) -> bool {
    digits.parse::<u64>().is_ok_and(|n| n % 1024 == 0 || n % 1024 == 1023)
}

/// Seconds since 1970. No phone number of ten digits starts with a one.
fn is_time(digits: &str) -> bool {
    digits.len() == 10 && digits.starts_with('1')
}

/// Two letters for the country, two check digits, and ten or more further digits.
fn has_iban(answer: &str) -> bool {
    let words = phrase::words(answer);
    (0..words.len()).any(|at| {
        let opens = matches!(
            words[at].as_bytes(),
            [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..]
        );
        let groups = words[at..].iter().take_while(|word| !word.contains(char::is_lowercase));
        opens && groups.flat_map(|group| group.matches(|c: char| c.is_ascii_digit())).count() >= 12
    })
}
