//! The closed lists by which an answer is read. Words are in lower case, without apostrophes.

/// These may be published, and choose nothing by themselves.
pub const FILLERS: &str = "the an use using go with lets please pls plz and only just for now yet \
    option it its that thats this them is be do keep i id we ill well take pick choose stick \
    thanks of in to here more based thing one way idea need want are makes sense always think say \
    would prefer probably hmm hm imo sounds looks seems bitte nimm den die das le la el los usa \
    mejor por favor 用 使用 选 吧 的 就 请 了 で を に します お願いします です ください 使って \
    使います ใช้ เอา ก็ ครับ ค่ะ";
/// These may be published, and choose something by themselves.
pub const CHOICES: &str = "a y both all either neither none first second third last former latter \
    definitely absolutely obviously course ahead fine good great works better best enough simpler \
    easier faster safer cleaner 都 行 พอ";
pub const YES: &str = "yes yeah yea yep yup ya sure ok okay ja oui sí si sim claro vale да 是 好 \
    要 对 可以 はい 네 예 ใช่ ได้";
pub const NEGATIONS: &str = "no nope nah not never dont doesnt didnt isnt arent wasnt cant cannot \
    wont shouldnt wouldnt nor nein nee nicht nie niemals kein keine keinen keinesfalls non pas \
    jamais ni nunca jamás não нет не ни никогда 不 没 别 否 \
    いいえ ない なく ません 아니 아니요 아뇨 말고 ไม่";

/// These turn down or put off what came before.
pub const REJECTIONS: &str = "skip avoid drop off except unless once eventually someday やめ";
/// These can take back a "no" too.
pub const SECOND_THOUGHTS: &str = "actually wait scratch instead rather otherwise or hmm hm oh \
    sorry correction although however meant thought kidding jk /s other opposite forget ignore \
    mind nvm doch lieber sondern plutôt sino mejor лучше 算了 其实 还是 やっぱり";
/// With these an answer gives an opinion, which a contrast can overrule: "would be good, but".
pub const OPINIONS: &str = "would id prefer like is are sounds looks seems works";

/// These begin a clause even without a comma.
pub const REASONS: &str = "because since cause cuz weil parce porque потому 因为 เพราะ";
pub const CONTRASTS: &str = "but though although aber mais pero 但 แต่";
pub const OTHER_CONJUNCTIONS: &str = "as so";
/// So do these after an opening yes or no: "yes it should".
pub const AFTER_YES_OR_NO: &str = "i we it its that thats this they let lets just please leave \
    and with";

pub const OR: &str = "or vs versus oder ou o или 아니면";
/// These end the last option of a question: "Redis or memory for the cache?"
pub const SCOPES: &str = "for when if while here für para pour";
/// Words of a question that name no option.
pub const FUNCTION_WORDS: &str = "on at by as are should can you your our want which what";
