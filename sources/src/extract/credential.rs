//! Recognises a credential that is given as an answer.
//!
//! A bare password has no shape that a redactor could know, so the question counts as much as the
//! answer. In doubt it is a credential: a lost decision costs less than a published password.

mod request;
mod value;

use crate::text::phrase::{self, among, has_any};

pub use request::is_requested;

/// An answer made of these words alone says where a credential comes from, and does not give it.
const DIRECTIONS: &str = "a an the it its one ones them that this from in into to of for as and or \
    with at on by via is i ill we you my our your me yes no not none dont do use read take get \
    load fetch put keep store set leave skip ask add generate create reuse rotate prompt later \
    myself now new same existing current random separate shared empty blank unset placeholder \
    dummy environment env var variable variables file config vault keychain secrets manager ci \
    startup runtime staging production sandbox only recommended jwt oauth oauth2 oidc sso saml \
    opaque bearer personal access fine grained app service account api key token github aws ssm";

const ABOUT_IDS: &[&str] = &["commit|sha|revision|rev|checksum|digest|sha256|uuid|guid|id|tag"];

/// Whether an answer gives a credential. `question` is empty where it is not known.
pub fn is_given(question: &str, answer: &str) -> bool {
    if is_requested(question) {
        return !only_directs(answer);
    }
    let context = phrase::fold(&format!("{question} {answer}"));
    let context = phrase::words(&context);
    let is_on_topic = request::mentions_one(&context);
    let may_be_id = has_any(&context, ABOUT_IDS) && !is_on_topic;
    let is_about_access = is_on_topic || request::is_about_access(&context);
    // Of an unknown question, a short answer is taken at its worst.
    let may_be_about_access = question.is_empty() && value::tokens(answer).count() <= 4;
    value::is_labelled(answer)
        || value::is_login(answer, is_about_access || may_be_about_access)
        || value::tokens(answer).any(|token| {
            value::looks_secret(token)
                || (value::is_long_hex(token) && !may_be_id)
                || (is_on_topic && value::could_be_secret(token))
                || (is_about_access && value::is_word_with_digits(token))
        })
}

fn only_directs(answer: &str) -> bool {
    let is_variable = |token: &str| {
        token.contains('_') && token.chars().all(|c| c.is_ascii_uppercase() || "_$".contains(c))
    };
    let is_direction = |token: &str| among(DIRECTIONS, &phrase::fold(token));
    value::tokens(answer).all(|token| is_variable(token) || is_direction(token))
}
