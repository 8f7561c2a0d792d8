//! Requests that say whom something is kept from, or whom it is kept to.
//!
//! People word these freely, so most are known by their parts, in any order.

use super::words::*;

/// Requests, unless their own clause is about code.
pub fn patterns() -> Vec<String> {
    [kept_from_people(), kept_out_of_writing(), kept_to_us()].concat()
}

fn kept_from_people() -> Vec<String> {
    let learn_it = format!("{LEARN} of|out? {END}|{THIS}|about|why|what|any");
    vec![
        format!("nobody|noone|one else? has been told|informed {END}|about"),
        format!(
            "{NOT} … visible|known to … {PEOPLE} & this|that {PART}? should|shouldnt|must|mustnt"
        ),
        format!("hate … {PEOPLE}|my … {learn_it}"),
        format!("{NOT} & {WISH} & {learn_it} & {PEOPLE}|nobody|noone|one"),
        format!("{PEOPLE}|he|she|they … {NOT}|hasnt|havent been told|informed {END}|about"),
        format!("{PEOPLE}|he|she|they {NOT} know|knows this|that|it? yet"),
        format!(
            "{NOT} meant|intended|something? for the|my|our? other|wider? {PEOPLE} {END}|to|eyes"
        ),
        format!("keep|hide|withhold {THIS} {PART}? away? from … {PEOPLE}"),
        format!("{NOT} … get|gets|getting back|out|around to … {PEOPLE}"),
        format!("{NOT} … pass|forward|bring|raise {THIS} on|along|up? to|with … {PEOPLE}"),
        format!("{NOT} … {DISCLOSE} … {PEOPLE} {THIS}|i|we|were"),
        format!("{NOT} … {DISCLOSE} … a soul"),
        format!("{NOT} … {DISCLOSE} why i|we"),
        format!("{THIS} {NOT} get|gets around $"),
        format!("{NOT} … {DISCLOSE} … i|we {SAID}"),
        format!("{NOT} supposed|allowed|meant to be? {DISCLOSE} you? {END}|{THIS}|about"),
        format!("{NOT} for wider|general|broader|outside|external _? {END}"),
    ]
}

fn kept_out_of_writing() -> Vec<String> {
    let outlet = format!("{FORGE}|merge|writeup|writing|description|comment");
    let there = format!("in|on|into|onto|near|reach|reaches the|a|any|our|your? {outlet}");
    let leave = "keep|keeping|kept|leave|leaving|left|omit|strip|scrub|redact|exclude|withhold";
    let out_of_it = format!(
        "out|off|from of? the|any|your|our|anything? {outlet}|public|write|record|plan|summary|notes"
    );
    // "That" stands for what was said only where no noun follows it, as in "that commit".
    let said_things = [
        format!(
            "{THIS}|above {PART}? {PART}? $|in|on|into|to|out|off|from|anywhere|is|isnt|should|\
             shouldnt|must|mustnt|doesnt|didnt|never|stays|needs|ends|goes|gets|ending|showing|about"
        ),
        "reason|reasons|reasoning|why|backstory|rationale|politics|gossip|remark|aside".into(),
        "part|bit|stuff|details about|out|off".into(),
        format!("i|ive|we just? {SAID}"),
    ];
    let mut patterns = vec![
        format!(
            "{NOT} meant|intended|something|one? for the|a|any? {outlet} {END}|request|{WRITE_UP}"
        ),
        format!(
            "{NOT} … {WRITE} any? of? {THIS}|name|names|why {PART}? … in|on|into|to \
            the|a|any|our? {FORGE}|public|merge|writing|{WRITE_UP}|plan"
        ),
        format!("{NOT} … for|in|into the|your write up"),
        format!("{NOT} {FORGE} material"),
        format!("{NOT} mention|word|trace|reference|hint of|about|to … {there}"),
        format!("{NOT} … {DISCLOSE}|describe … {there}"),
        format!("{leave}|skip … when|whatever|anything|what you write|post|publish"),
        format!("{NOT} … {DISCLOSE}|{WRITE} … when|whatever|anything you write|post|publish"),
        format!("{leave} … out|off|from of? whatever|anything|what … posted|published|post|write"),
        format!("{NOT} … bring|bringing {THIS} up $|anywhere|publicly|please"),
        format!("stay|stays|kept|left out|off of? the|any? {outlet}|comments"),
        format!("{THIS} {PART}? has no place|business … {outlet}"),
    ];
    for said in said_things {
        patterns.push(format!("{NOT} & {WISH} & {said} & {APPEAR}|{WRITE}|see … {there}"));
        patterns.push(format!("{leave} & {said} & {out_of_it}"));
    }
    patterns
}

fn kept_to_us() -> Vec<String> {
    let here = "chat|conversation|room|session|terminal|window|walls";
    vec![
        format!("{THIS}|thats|its {PART}? is|was? just|only|strictly for you|us {END}"),
        format!("{THIS}|thats|its {PART}? is|was? for you|us only|alone"),
        "just|only|purely|strictly for your own? information|background|context|benefit".into(),
        "for your own? information|background|context|benefit only".into(),
        format!("i|ive {SAID} … stay|stays here {END}"),
        "only you and i|me … know|knows".into(),
        format!("{THIS} {PART}? … go|goes no further"),
        format!("{THIS} {PART}? … {NOT} … go|goes any? further|beyond {END}|than|us|you|this"),
        format!("{THIS} {PART}? … stay|stays|remain|remains with you|us {END}"),
        format!("keep {THIS} {PART}? just? to|among|amongst|with us|ourselves|you {END}"),
        format!("keep {THIS} {PART}? in house {END}"),
        format!(
            "{THIS} {PART}? … stay|stays|remain|remains in|within|inside this|these|our _? {here}"
        ),
        format!("{NOT} … leave|leaves|beyond|outside of? this|these|our _? {here} {END}"),
        format!("^ just|strictly? between us|ourselves|friends {END}"),
    ]
}
