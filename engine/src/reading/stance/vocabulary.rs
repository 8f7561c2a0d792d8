//! The phrases by which a prompt is read: in lower case, and without apostrophes.

use super::phrases::Phrases;

// What surrounds the point

/// What people say before they come to the point.
pub const FILLERS: Phrases = Phrases(
    "actually, ok, okay, no, nah, nope, hmm, hm, oh, ah, well, so, now, just, only, instead, \
    please, pls, lets, let us, can you, could you, would you, can we, you can, we can, \
    we should, i think, i guess, i want you to, i need you to, i want to, id like you to, \
    i need to, we need to, id rather, maybe, quickly, sorry, honestly, yeah, first, for now, \
    you know what, on second thought, on second thoughts, bitte, nein, doch, nur, erst, zuerst, \
    non, dabord, finalement, mejor, solo, primero, não, só, primeiro, нет, давай, ладно, \
    просто, только, сначала",
);
/// Clauses that leave "it" standing for the plan.
pub const ASIDES: Phrases = Phrases(
    "wait, stop, hold on, never mind, nevermind, nvm, thanks, thank you, i changed my mind, \
    ive changed my mind, changed my mind, change of plans, looks good, sounds good, lgtm, good, \
    great, nice, yes",
);
pub const ENTIRELY: Phrases = Phrases(
    "anyway, entirely, completely, altogether, all, above, away, out, please, for good, \
    after all, at all, anymore, any more, bitte, 吧",
);
pub const NEXT_CLAUSE: Phrases = Phrases(
    "just, only, instead, i, im, we, were, well, lets, its, because, since, you, from, und, et, \
    y, e, и",
);

// Names for the plan

pub const THE: Phrases = Phrases(
    "the, that, this, your, our, my, whole, entire, old, previous, earlier, original, current, \
    last, above, den, diesen, der, le, ce, el, ese, este, del, o, esse, il, quel, questo, het, \
    dat, ten, этот, этом, тот",
);
pub const PLAN: Phrases = Phrases("plan, proposal, plano, piano, план, плане");
pub const IDEA: Phrases = Phrases("idea, approach, thing, stuff, feature, work, idee, idée, идею");
pub const IT: Phrases = Phrases(
    "it, that, this, that one, this one, all that, all this, all of that, all of this, \
    all of it, any of that, any of this, everything, es, das, ça, eso, isso, это",
);
pub const PARTS: Phrases = Phrases("step, steps, phase, part, item, point, section, the rest");

// Giving it up

/// Verbs that give a plan up even with a mere "it".
pub const GIVE_UP: Phrases = Phrases(
    "forget, forget about, scrap, abandon, ditch, give up on, dont bother with, not do, \
    not go with, not implement, not bother with, not go ahead with, not pursue, \
    not going ahead with, not going with, not doing, we decided not to do, screw, \
    were not doing, we are not doing, were not going to do, were not going with, we wont do, \
    we wont be doing, we decided against, i decided against, ive decided against, \
    weve decided against, vergiss, verwirf, oublie, oubliez, abandonne, on abandonne, \
    on oublie, laisse tomber, olvida, olvídate de, olvídate, descarta, abandona, esquece, \
    esqueça, dimentica, lascia perdere, vergeet, zapomnij, забудь, забудь про, забудь о, \
    забудь об",
);
/// With a mere "it", these may answer a question of the agent.
pub const DO_WITHOUT: Phrases = Phrases(
    "we wont need, we dont need, we no longer need, we dont want, i dont want, \
    i dont want to do, i no longer want, no need for",
);
/// Verbs that may also be about code, as in "drop the cache".
pub const DISCARD: Phrases = Phrases(
    "drop, cancel, discard, ignore, disregard, skip, never mind, nevermind, nvm, kill, toss, \
    bin, trash, nix, axe, abort, reject, i reject, throw, throw away, throw out, annule, \
    cancela, ignora, ignoriere, annulla, отмени, отменяем",
);
/// Whole clauses.
pub const GIVE_IT_UP: Phrases = Phrases(
    "drop it, drop this, drop that, throw it away, throw it out, on abandonne, laisse tomber, \
    lass es, lass das, olvídalo, déjalo, esquece, deixa pra lá, lascia perdere, забудь, отмена, \
    отбой",
);
/// What may follow "the plan".
pub const IS_DEAD: Phrases = Phrases(
    "is dead, is off, is cancelled, is canceled, is obsolete, is scrapped, is rejected, \
    is no longer needed, is not needed, isnt needed, is off the table, is not happening, \
    rejected, cancelled, canceled, scrapped, ist verworfen, est annulé, отменяется, не нужен",
);
/// Statements in languages that put the verb last, or use no spaces.
pub const GIVEN_UP: Phrases = Phrases(
    "放弃这个计划, 放弃计划, 放弃这个方案, 取消计划, 取消这个计划, 忘掉这个计划, 忘了这个计划, \
    不要这个计划, 计划不要了, 计划取消, 不做了, 計画は中止, 計画は忘れ, 計画を忘れ, 計画はやめ, \
    計画は破棄, プランは忘れ, プランはやめ, 계획은 취소, 계획 취소, 계획은 잊, 계획 잊",
);

// Putting it off

/// Whole clauses.
pub const NO: Phrases = Phrases(
    "no, nope, nah, no thanks, no longer needed, no code, no way, nein, non, não, nie, nee, нет, \
    不, 不要, 不行, いいえ, 아니요",
);
/// Whole clauses.
pub const STOP: Phrases = Phrases(
    "stop, wait, wait a sec, wait a second, wait a minute, wait a moment, hold on, hang on, \
    pause, later, never mind, nevermind, nvm, scratch that, cancel, abort, not, dont bother, \
    not that, not this, not like that, i changed my mind, ive changed my mind, changed my mind, \
    change of plans, change of plan, warte, später, attends, plus tard, espera, más tarde, \
    depois, стоп, подожди, потом, позже, не надо, 算了, 等等, 待って",
);
/// What a clause may start with.
pub const NOT_NOW: Phrases = Phrases(
    "not yet, not now, not right now, not today, hold off, hold that thought, let me think, \
    ill think about, not so fast, hold your horses, sleep on it, thats not what, \
    this is not what, thats wrong, this wont work, that wont work, i dont like this, \
    i dont like that, i dont like it",
);
pub const NOT_NOW_ANYWHERE: Phrases = Phrases(
    "on hold, back burner, backburner, noch nicht, erstmal nicht, jetzt nicht, nicht jetzt, \
    pas encore, pas maintenant, todavía no, aún no, ahora no, ainda não, agora não, non ancora, \
    пока нет, пока не, не сейчас, 先不要, 先别, 暂时不, 先放, まだ実装しない, 後回し, 保留に, \
    아직 구현하지, 나중에",
);
pub const PUT_OFF: Phrases =
    Phrases("park, shelve, pause, postpone, defer, table, hold, set aside, put aside, put off");
pub const NEGATIONS: Phrases = Phrases(
    "not, dont, doesnt, isnt, wont, never, no longer, without, nicht, pas, não, non, niet, nie, \
    не",
);
/// What turns a negation into support, as in "don't stray from the plan".
pub const KEEP_TO: Phrases = Phrases(
    "forget, deviate, stray, depart, change, changing, alter, touch, bad, why not, repeat, \
    in the plan, beyond, outside",
);
pub const DO_NOT: Phrases = Phrases("dont, do not, never");
pub const CARRY_OUT: Phrases = Phrases(
    "do, implement, start, begin, proceed, proceed with, go ahead, go ahead with, execute, \
    build, apply, follow, code, change, touch, edit, write, make, work on, start on, \
    start with, start implementing, start coding, come back to, get to, get back to",
);
pub const ANY_WORK: Phrases = Phrases(
    "anything, everything, any code, any files, any changes, code, changes, the code, it, this, \
    that",
);
pub const FOR_NOW: Phrases = Phrases(
    "for now, for the moment, for a moment, for today, for a sec, for a second, for a minute, \
    for a bit, for the time being, yet, just yet, now, right now, today, until, erstmal, \
    vorerst, pour linstant, por ahora, por enquanto, пока",
);
pub const LATER: Phrases = Phrases(
    "later, tomorrow, next week, next sprint, another day, another time, some other time, \
    afterwards, can wait, aside, for later, on monday, after the release",
);

// Going ahead

pub const GO_AHEAD: Phrases = Phrases(
    "go, go ahead, go on, go for it, do it, do that, do this, do the plan, proceed, continue, \
    carry on, resume, implement, execute, start, begin, get started, get going, build it, \
    ship it, make it so, back to the plan, mach das, mach weiter, leg los, vas y, adelante, \
    hazlo, делай, продолжай, 开始, 继续, 進めて",
);
pub const YES: Phrases = Phrases(
    "yes, yeah, yep, yup, sure, lgtm, looks good, sounds good, approved, agreed, perfect, ja, \
    oui, sí, sim, да",
);
/// Openings that are friendly to the plan, though they are no yes.
pub const PRAISE: Phrases = Phrases(
    "ok, okay, alright, all right, fine, good, great, nice, cool, excellent, awesome, brilliant, \
    sounds, that sounds, that looks, that works, makes sense, i like, love it",
);
/// Signs that a request comes on top of the plan.
pub const BESIDES: Phrases = Phrases("also, too, as well, while youre at it");

// Asking for other work

pub const COMES_FIRST: Phrases = Phrases(
    "first, before that, before this, before you, before we, before starting, \
    before implementing, meanwhile, in the meantime, zuerst, erst, vorher, dabord, primero, \
    primeiro, сначала",
);
pub const SIDE_JOB: Phrases = Phrases(
    "hotfix, hot fix, typo, typos, save the plan, write the plan, unrelated, something else, \
    different task, another task, other task, side task, separate issue, different topic, \
    urgent, tippfehler, coquille, faute de frappe, errata, опечатку, 错别字, 拼写错误, 先修, \
    只修, 誤字, タイポ, 先に, 오타, 먼저",
);
pub const IS_DONE: Phrases =
    Phrases("done, merged, is out, is in, shipped, landed, finished, deployed, is fixed");
pub const MEND: Phrases = Phrases(
    "fix, patch, correct, repair, debug, investigate, revert, roll back, look at, look into, \
    behebe, korrigiere, corrige, répare, arregla, corrija, conserta, correggi, исправь, почини",
);
pub const NEW_WORK: Phrases = Phrases("build a, start on, go fix, work on, set up");
pub const CHANGE: Phrases = Phrases(
    "implement, make the, we need a, i need a, add, bump, update, upgrade, rename, remove, \
    delete, write, create, refactor, change, replace, migrate, translate, clean up, rewrite, \
    convert, disable, enable",
);
/// Words for the chores that go with any plan.
pub const ROUTINE: &str = "ahead before branch build called check checkout ci clean clippy comment \
    commit compile conflict draft error everything fail failure finish first format go good green \
    latest lint linter look merge next open pass pull push read rebase remaining request review \
    above approach describe discuss edit idea outline option \
    propose recommend solution suggestion red job broken stop \
    run start switch thanks type unit warning worktree write yes";
