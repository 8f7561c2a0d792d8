//! The ways in which people ask for confidence, as patterns for [`crate::extract::phrase`].

const NOT: &str = "dont|not|never|shouldnt|mustnt|cant|cannot|wasnt|isnt|didnt|wouldnt|doesnt|\
    avoid|wont|refrain|without|no|nothing|none|nobody|noone";
/// What has just been said.
const THIS: &str = "this|that|it|these|those";
const PART: &str =
    "part|bit|info|information|detail|details|conversation|chat|plan|reason|news|answer|one|all";
const DISCLOSE: &str = "share|shared|sharing|mention|mentioned|mentioning|disclose|disclosed|\
    reveal|revealed|quote|quoted|repeat|repeated|spread|tell|told|telling|say|discuss|discussed|\
    advertise|talk|speak|broadcast|leak|publicize|publicise";
/// These are also what one does with code, so they count only for what has just been said.
const WRITE: &str = "put|write|include|post|publish|want|record|note|paste|copy|document";
const APPEAR: &str = "go|goes|end|ends|appear|appears|show|shows|be|land|get|make|belong|for|\
    posted|published|included|written|visible";
const SAID: &str = "said|told|wrote|mentioned|shared|typed";
const PEOPLE: &str = "anyone|anybody|others|team|teammates|boss|manager|management|reviewer|\
    reviewers|colleagues|coworkers|him|her|hr|press|investors";
const FORGE: &str = "pr|prs|mr|github|gitlab|gitea|pull|publicly|online|externally";
const WRITE_UP: &str = "description|comment|comments|summary|body|thread|writeup";
/// What may follow a request within its clause. `$` is the clause's end.
const END: &str = "$|please|pls|ok|okay|though|for|until|yet|but|so|and|btw|thanks|i|we|because|\
    since|anywhere|around|obviously";

/// Requests wherever they stand.
pub fn plain() -> Vec<String> {
    vec![
        "between us|ourselves \
         $|please|pls|ok|okay|though|for|until|but|thanks|only|two|i|we|the|my|our|this|its"
            .into(),
        format!("keep|keeping|stay|stays|remain|remains … between us|ourselves {END}|two"),
        "between just? you and me|i".into(),
        "between just? the? two|2 of us".into(),
        format!("^ off the? record {END}|the|here|my|our|this"),
        format!(
            "this|that|thats|it|is|stays|strictly|totally|but|and {PART}? off the? record \
            {END}|here"
        ),
        format!("in strict|strictest|complete|total? confidence {END}|that"),
        "confidentially|hush|ndad".into(),
        "^ privately $|i|we|speaking".into(),
        "under wraps".into(),
        "your eyes|ears only".into(),
        "for your eyes|ears".into(),
        format!(
            "this|that|thats|its|it|im|were|we|am|are … under|signed|by an|a|strict? \
            nda|embargo {END}|with"
        ),
        "^ under an|a? nda|embargo".into(),
        "under nda|embargo until|till".into(),
        "keep|keeping … to yourself|yourselves|ourselves".into(),
        "keep|stay quiet|mum|silent about".into(),
        "keep … on the dl|qt|down".into(),
        "keep … under your hat".into(),
        "be|stay|remain very? discreet".into(),
        "^ please? mums the word".into(),
        "you didnt|never hear|heard this|that|it from me".into(),
        "private|personal|confidential|sensitive matter".into(),
        "can|could you keep a secret $".into(),
        "i|im|we shouldnt|probably|not … telling|tell|saying|say you? this".into(),
        format!("{NOT} … {DISCLOSE}|{WRITE} … what|anything i|ive|we just? {SAID}"),
        format!(
            "what|anything i|ive|we just? {SAID}|tell … \
            private|secret|confidential|quiet|out|off|between"
        ),
        format!(
            "{NOT} let|want|have {THIS} {PART}? to? {APPEAR}|ending|going|showing|leak … \
            {FORGE}|public"
        ),
        format!(
            "{PEOPLE} must|should|can|may? {NOT} see|know|hear|read|learn|find about|of|out? \
            {END}|{THIS}"
        ),
        format!("omit|exclude|leave|keep {THIS} {PART}? out|off|from of? the|any? {WRITE_UP}"),
        "not|breathe|say a word of|about|to this|that|it|anyone".into(),
        "tell nobody|noone".into(),
        "tell no one".into(),
        format!("{NOT} … {DISCLOSE} … {PEOPLE} {END}|else|about|why|that|this|on|in|outside|what"),
        format!("{NOT} … {DISCLOSE} … the rest of the team"),
        format!("{NOT} … {DISCLOSE} … {FORGE}|public"),
        format!("{NOT} … {DISCLOSE} … merge request"),
        format!("{NOT} … {DISCLOSE} … in the plan|{WRITE_UP} {END}"),
        format!(
            "{NOT} … {DISCLOSE} … outside the|this|our|of … \
            team|company|chat|room|conversation|org"
        ),
        format!("{NOT} _? quote me"),
        format!(
            "{NOT} … {WRITE} any? of? {THIS}|name|names|why {PART}? … in|on|into|to \
            the|a|any|our? {FORGE}|public|merge|writing"
        ),
        format!("{NOT} … {WRITE} … reason|name|names|why … in|on|into the|a|any? {FORGE}|public"),
        format!("{NOT} something … {FORGE}|public|shared|known"),
        format!(
            "this|that|it|none {PART}|of? … {NOT} … {APPEAR} … in|on|into|to the|a|any? \
            {FORGE} {END}|request|{WRITE_UP}"
        ),
        format!("none|nothing of|about this|that … {FORGE}|public|leave|leaves"),
        format!(
            "not for the? {FORGE}|public|publication|sharing|distribution \
            {END}|consumption|eyes|request|{WRITE_UP}"
        ),
        format!(
            "keep|leave|omit {THIS}|name|names|reason|why {PART}? out|off|from of? the|any? \
            {FORGE}|public|merge|record|plan"
        ),
        format!("keep|leave|omit … out|off|from of? the|any? {FORGE}|public request? {WRITE_UP}"),
        "keep|leave … name|names|reason … out|off of the? it|plan|pr|github|pull".into(),
        "stay|stays|keep|leave|leaves … this chat|conversation|room".into(),
        format!("{NOT} … public|common knowledge|information|info"),
        format!(
            "nobody|noone|one … should|must|can|may|needs|knows … know|hear|find out|about? \
            {END}|this|that"
        ),
        "nobody|noone else? knows yet".into(),
        format!("{NOT} want|let … find out"),
        format!("{NOT} want|let … {PEOPLE} … know|knowing|hear|see {END}|this|that|about"),
        format!("{PEOPLE} {NOT}|must|should|do|does not? know yet|this|about"),
        // German, French, Spanish, Portuguese, Italian, Dutch, Polish and Russian.
        "unter uns".into(),
        "vertraulich|weitersagen|weitererzählen|конфиденциально|poufne|vertrouwelijk".into(),
        "für dich behalten".into(),
        "behalte|behalt … für dich".into(),
        "sag|erzähl … niemandem".into(),
        "entre nous|nosotros|nosotras|nós $|por|sil|stp|svp".into(),
        "garde|gardez … pour toi|vous".into(),
        "dis|dites|parle|parlez … à personne".into(),
        "digas|cuentes … nadie".into(),
        "conte|conta … ninguém".into(),
        "cest|es|é|è confidentiel|confidencial|confidenziale|riservato".into(),
        "tra|fra noi".into(),
        "tussen|onder ons".into(),
        "między nami".into(),
        "между нами".into(),
        "никому не говори|рассказывай".into(),
    ]
}

/// Requests, unless their sentence is about code: "keep that private, and export the builder".
pub fn ambiguous() -> Vec<String> {
    let secret = "private|secret|quiet|confidential|internal|sensitive";
    let very = "strictly|highly|very|company|top|commercially|a|all|still|kinda|pretty|quite";
    vec![
        format!(
            "keep|keeping|kept|treat|consider all? of? this|that {PART}? as? {very}? {secret} {END}"
        ),
        format!("keep|keeping|kept|treat|consider … confidential {END}"),
        format!("please|but|so|pls|lets keep it {very}? {secret} {END}"),
        "keep it a? secret|quiet|private please|pls|though".into(),
        format!("keep it a? secret|quiet {END}"),
        format!(
            "this|that|thats {PART}? is|stays|remains? {very}? {very}? private|secret|sensitive \
             {END}|info|information"
        ),
        format!("this|that|thats|its {PART}? is|stays? internal only|info|information"),
        format!("this|that stays here|internal {END}"),
        format!(
            "is|are|its|thats|stays|stay|remains|remain|be {very}? {very}? confidential \
             {END}|info|information"
        ),
        format!("^ {very}? confidential {END}|info|information"),
        format!("this|that|thats|its|it {PART}? is? still? not|isnt yet? public {END}"),
        "not|isnt public yet".into(),
        format!("{NOT} been|yet|publicly? announced {END}|it|publicly"),
        format!("{NOT} to|from? be? {DISCLOSE}|post|publish|record any? of? {THIS} {PART}? {END}"),
        format!("{NOT} write|put|post {THIS} down|anywhere"),
        format!("its|is|are {very}? {very}? secret for|until _"),
        "mantenlo|mantén|guarda … secreto".into(),
        format!("{NOT} pass {THIS} on|along|around {END}"),
        format!("{NOT} make|want this|that {PART}? made|to? be|go|become? public|known {END}"),
        format!("{NOT} … {DISCLOSE}|{WRITE} the real|actual|true? reason|reasons {END}"),
        "^ for? internal use? only $".into(),
        format!("{NOT} let|want {THIS} to? get|getting|leak|leaking out|around {END}"),
        format!(
            "this|that {PART}? is|should|must? {NOT} to? be|get? \
             shared|published|disclosed|repeated|posted|mentioned {END}"
        ),
        format!("{NOT} mention|disclose|reveal|share … name|names {END}"),
        "^ please? dont|never share|disclose $".into(),
        "^ please? do not share|disclose $".into(),
        "dont|not|never tell _ $|yet|i|we|about".into(),
        format!(
            "this|that {PART}? should|must|to|was|were|be? stay|stayed|remain|remained|kept \
             {very}? {secret} {END}"
        ),
        format!(
            "reason|reasons|background|context|info|information|story is|are {very}? {secret} {END}"
        ),
    ]
}

/// What may be a request in other words. It costs little to leave such an answer out.
pub fn hints() -> Vec<String> {
    vec![
        "confidential|secret|private|privately|sensitive|quiet|quietly|nda|discretion|publicly|unannounced".into(),
        format!("{NOT} … {DISCLOSE}|public|announced|official"),
        format!("{NOT} … {PEOPLE} … know|knows|see|hear"),
    ]
}

/// A sentence with one of these words is about code.
pub const CODE_WORDS: &str = "api attribute bucket build button class client clients column \
    constant constructor crate dto endpoint enum error export exported field fields file flag fn \
    function getter header helper interface key library log logs manager method methods module \
    network npm oauth output package property pub registry repo repository response route secrets \
    setter state store struct subnet table test tests thread threads token trait type user users \
    var variable vault visibility";

/// Requests in scripts that put no spaces between words.
pub const UNSPACED: &str = "请保密|要保密|别告诉|不要告诉|不要外传|不要公开|别说出去|内緒|内密に|ここだけの話|\
    オフレコ|口外しない|비밀로";
