//! The ways in which people ask for confidence, as patterns for [`crate::text::phrase`].

use super::words::*;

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
        "lips are? sealed".into(),
        "keep|stay|stays … under|below the radar".into(),
        "is|its|thats|as|strictly need to know $|only|basis".into(),
        "inside|insider|privileged information|info|knowledge".into(),
        "stay|stays|is|thats|this|that between you $|me".into(),
        "not to be repeated|quoted $".into(),
        "^ and|but? not a word|peep $|to|about".into(),
        "chatham house".into(),
        format!("{NOT} attribute {THIS} to me|him|her"),
        "no|without a? paper trail".into(),
        "ill deny it|that".into(),
        "is|are|its|thats still? embargoed".into(),
        "name|names is|are under an? nda".into(),
        "close to the|your chest|vest".into(),
        "keep a lid on this|that|it".into(),
        "on the down low".into(),
        "off the books".into(),
        "pretend … i|you never|didnt said|told|heard|hear|say|tell|read".into(),
        "you never|didnt heard|hear|get|got this|that $|from".into(),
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
        "keep … on the dl|qt|down|quiet".into(),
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
        format!("{NOT} … {DISCLOSE} … merge request"),
        format!("{NOT} … {DISCLOSE} … {FORGE}|public"),
        format!("{NOT} … {DISCLOSE} … in the plan|{WRITE_UP} {END}"),
        format!(
            "{NOT} … {DISCLOSE} … outside the|this|our|of … \
            team|company|chat|room|conversation|org"
        ),
        format!("{NOT} _? quote me"),
        format!("{NOT} … {WRITE} … reason|name|names|why … in|on|into the|a|any? {FORGE}|public"),
        format!("{NOT} something … {FORGE}|public|shared|known"),
        format!(
            "this|that|it|none {PART}|of? … {NOT} … {APPEAR}|make … in|on|into|to the|a|any? \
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
        format!("{NOT} … be made public|known {END}"),
        format!("this|that {PART}? can|must|should? {NOT} come|get out $"),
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
    let limit = format!("{NOT}|only|just|out|off|away|omit|skip|hide|spare");
    vec![
        "confidential|secret|private|privately|sensitive|quiet|quietly|nda|discretion|publicly|\
         unannounced|unofficially|discreet|discreetly|embargo|embargoed|secrecy|gossip|redact"
            .into(),
        format!("{NOT} … {DISCLOSE}|public|announced|official"),
        format!("{NOT} & {PEOPLE}|people|staff|customers|board|he|she|they & {LEARN}"),
        format!("{limit} & {FORGE}|record|writeup|description|reviewer|reviewers"),
        format!("{limit} & write|writing|written up|down"),
        format!("{limit} & posted|posting|published|posts|comment|comments"),
        format!("{NOT} & i|ive {SAID}"),
        format!("{NOT} & {WISH} & my|our|your _? to? {LEARN}"),
        format!("{NOT} … bring|bringing|pass|passing|let {THIS} up|on|along|slip|out"),
        "careful|mindful … who|where|sharing|repeating".into(),
        "sanitise|sanitize|anonymise|anonymize|vague|generic & name|names|reason|write|summary"
            .into(),
        "for you to know".into(),
        "only you".into(),
        "unsaid|unmentioned|unspoken".into(),
        format!("{NOT} let on"),
        // What must not happen to "that", where it stands for what was said.
        format!("this|that {PART}? can|must|should|is|does|will|better? {NOT}"),
        format!("{NOT} … _ that|this {PART}? in|to|on|with|anywhere|down|up|out|around"),
        format!("{limit}|visible|outside & {PEOPLE}"),
        "between|among us|ourselves|you|friends".into(),
        "keep|keeping|stay|stays … yourself|ourselves|us|here|chest|lid|low".into(),
        "forget|pretend|ignore … i|you … said|told|heard|read|mentioned".into(),
    ]
}

/// News about people and business that is seldom meant for a pull request.
pub fn delicate_news() -> Vec<String> {
    vec![
        "layoff|layoffs|redundancies|reorg|restructuring|downsizing|outsourced|resigning|resigned|\
         resignation|quitting|interviewing|lawsuit|sued|suing|merger|buyout|takeover|ipo|bankrupt|\
         bankruptcy|insolvent|hacked|breached|ransomware|pregnant|burnout|divorce|politics|political"
            .into(),
        "laid off".into(),
"in my|his|her notice".into(),
"performance improvement? plan".into(),
"a data leak".into(),
        "being|getting|got|get let go".into(),
        "being|getting acquired|bought|sold|fired|sacked".into(),
        "the|an|our acquisition".into(),
        "a|the|data|security breach".into(),
        "funding|investment round".into(),
        "is|im|hes|shes|are leaving $|next|soon|in|at|us".into(),
        "out|short|low of|on money|cash|runway".into(),
        "sick|medical|maternity|paternity|parental leave".into(),
        "failed|failing|flunked the|our|a? audit|pentest|soc|compliance".into(),
        "lose|losing|lost the|our|a _? _? contract|deal|customer".into(),
        "to|will|may|might churn".into(),
    ]
}

/// Requests in scripts that put no spaces between words.
pub const UNSPACED: &str = "请保密|要保密|别告诉|不要告诉|不要外传|不要公开|别说出去|内緒|内密に|ここだけの話|\
    オフレコ|口外しない|비밀로";
