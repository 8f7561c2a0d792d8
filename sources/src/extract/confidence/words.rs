//! The classes of words from which the patterns are made.

pub const NOT: &str = "dont|not|never|shouldnt|mustnt|cant|cannot|wasnt|isnt|didnt|wouldnt|doesnt|\
    avoid|wont|refrain|without|no|nothing|none|nobody|noone|arent|neednt|neither";
/// What has just been said.
pub const THIS: &str = "this|that|it|these|those";
pub const PART: &str = "part|bit|info|information|detail|details|conversation|chat|plan|reason|\
    news|answer|one|all|last|stuff|remark|context|background|story";
pub const DISCLOSE: &str = "share|shared|sharing|mention|mentioned|mentioning|disclose|disclosed|\
    reveal|revealed|quote|quoted|repeat|repeated|spread|tell|told|telling|say|discuss|discussed|\
    advertise|talk|speak|broadcast|leak|publicize|publicise|cite|citing|quoting|repeating|relay|\
    divulge|saying|discussing|revealing|disclosing|circulate|blab";
/// These are also what one does with code, so they count only for what has just been said.
pub const WRITE: &str = "put|write|include|post|publish|want|record|note|paste|copy|document|\
    putting|writing|including|posting|spell|explain|echo";
pub const APPEAR: &str = "go|goes|end|ends|appear|appears|show|shows|be|land|get|belong|for|\
    posted|published|included|written|visible|going|ending|showing|appearing|belongs|reach|reaches|\
    surface|slip|wind|mentioned|quoted|seen";
pub const SAID: &str = "said|told|wrote|mentioned|shared|typed";
pub const PEOPLE: &str = "anyone|anybody|others|team|teammates|boss|manager|management|reviewer|\
    reviewers|colleagues|coworkers|him|her|hr|press|investors|everyone|everybody|folks|maintainers|\
    contributors|leadership|cto|ceo|vendor|outsiders|whoever|auditors|legal|devs";
pub const FORGE: &str = "pr|prs|mr|github|gitlab|gitea|pull|publicly|online|externally";
pub const WRITE_UP: &str = "description|comment|comments|summary|body|thread|writeup|notes|\
    changelog|ticket";
pub const LEARN: &str = "know|knowing|hear|hearing|learn|learning|read|reading|see|seeing|saw|knew|\
    heard|find|finding|found|told|aware";
/// These tell "that should not show up there" from the complaint that it does not.
pub const WISH: &str = "should|shouldnt|must|mustnt|need|needs|neednt|want|rather|prefer|let|lets|\
    better|best|please|pls|sure|supposed|meant|ever|reason|appreciate|hate";
/// What may follow a request within its clause. `$` is the clause's end.
pub const END: &str = "$|please|pls|ok|okay|though|for|until|yet|but|so|and|btw|thanks|i|we|\
    because|since|anywhere|around|obviously";

/// A sentence with one of these words is about code.
pub const CODE_WORDS: &str = "api attribute bucket build button class client clients column \
    constant constructor crate dto endpoint enum error export exported field fields file flag fn \
    function getter header helper interface key library log logs manager method methods module \
    network npm oauth output package property pub registry repo repository response route secrets \
    setter state store struct subnet table test tests thread threads token trait type user users \
    var variable vault visibility";
