//! The phrases by which a prompt is read: in lower case, and without apostrophes.

use super::Phrases;

/// What people say before they come to the point.
pub const FILLERS: Phrases = Phrases(
    "actually, ok, okay, no, nah, nope, hmm, oh, well, so, and, but, now, then, just, only, \
    please, pls, lets, let us, can you, could you, would you, can we, you can, we can, we should, \
    i think, i want you to, i need you to, i want to, id like you to, go ahead and, quickly, sorry, \
    you know what, on second thought, bitte, nein, doch, non, mejor, não, нет, давай",
);

/// Verbs that give a plan up even with a mere "it".
pub const GIVE_UP: Phrases = Phrases(
    "forget, forget about, scrap, abandon, ditch, discard, give up on, throw away, throw out, \
    dont implement, do not implement, dont bother with, vergiss, verwirf, oublie, abandonne, \
    laisse tomber, olvida, olvídate de, olvídate del, descarta, abandona, esquece, esqueça, \
    dimentica, lascia perdere, забудь, забудь про, забудь о, забудь об",
);
/// Verbs that give a plan up only where they name it.
pub const LEAVE_OUT: Phrases = Phrases(
    "drop, cancel, ignore, disregard, skip, never mind, nevermind, nvm, scratch, kill, toss, bin, \
    trash, abort, reject, dont do, do not do, dont follow, do not follow, not do, annule, cancela, \
    ignora, ignoriere, annulla, отмени",
);
pub const THE: Phrases = Phrases(
    "the, that, this, your, our, my, whole, entire, old, previous, earlier, original, current, \
    den, diesen, le, ce, el, ese, este, o, esse, il, quel, questo, этот, этом",
);
pub const PLAN: Phrases =
    Phrases("plan, idea, approach, proposal, thing, plano, piano, план, плане");
pub const IT: Phrases = Phrases(
    "it, that, this, all that, all this, all of that, all of this, everything, es, das, ça, eso, isso, это",
);
/// Whole statements that a plan is given up.
pub const GIVEN_UP: Phrases = Phrases(
    "were not doing this, were not doing that, we are not doing this, we wont do this, \
    we wont be doing this, plan is dead, plan is off, plan is cancelled, plan is canceled, \
    plan is obsolete, olvídalo, 放弃这个计划, 放弃计划, 取消计划, 忘掉这个计划, 不做了, \
    計画は中止, 計画は忘れて, 계획은 취소, 계획 취소",
);
pub const ENTIRELY: Phrases = Phrases(
    "entirely, completely, altogether, all, above, please, for good, after all, anymore, bitte, 吧",
);
pub const FOR_NOW: Phrases = Phrases(
    "for now, for the moment, for a moment, for today, for a sec, for a second, for a minute, yet, \
    just yet, now, right now, today, until, erstmal, vorerst, pour linstant, por ahora, por enquanto, пока",
);
pub const NEXT_CLAUSE: Phrases =
    Phrases("and, then, just, only, instead, i, we, lets, its, because, und, et, y, e, и");

/// Phrases that put the plan off, wherever they stand.
pub const NOT_NOW: Phrases = Phrases(
    "not yet, not now, not right now, not today, hold off, on hold, dont start, do not start, \
    something else, hotfix, noch nicht, jetzt nicht, nicht jetzt, pas encore, pas maintenant, \
    todavía no, aún no, ahora no, ainda não, agora não, non ancora, пока нет, пока не надо, \
    не сейчас, 先不要, 先别, 暂时不, まだ実装しないで, 아직",
);
/// Phrases that put the plan off when they are a whole clause.
pub const STOP: Phrases = Phrases(
    "stop, later, maybe later, never mind, nevermind, scratch that, cancel, später, plus tard, \
    más tarde, depois, потом, позже, 算了",
);
/// Signs that something is to be done before the plan.
pub const COMES_FIRST: Phrases = Phrases(
    "first, before that, before this, before you, before we, before starting, before implementing, \
    meanwhile, in the meantime, unrelated, zuerst, vorher, dabord, primero, primeiro, сначала",
);

pub const GO_AHEAD: Phrases = Phrases(
    "go ahead, go for it, do it, proceed, continue, carry on, implement it, implement this, \
    implement that, implement the plan, implement the following plan, ship it",
);
pub const THEN_GO_AHEAD: Phrases = Phrases(
    "then implement, then go ahead, then do it, then proceed, then continue, then start, then the plan",
);
pub const YES: Phrases =
    Phrases("yes, yeah, yep, sure, lgtm, looks good, sounds good, approved, ja, oui, sí, sim, да");
pub const PARTS_OF_A_PLAN: Phrases = Phrases("plan, step, steps, phase, as planned, as proposed");

pub const TASK_VERBS: Phrases = Phrases(
    "fix, add, bump, update, upgrade, rename, remove, delete, write, create, refactor, change, \
    implement, investigate, debug, build, make, move, replace, revert, migrate, translate, correct, \
    look at, look into, set up, clean up, rewrite, convert, disable, enable, patch, work on",
);
/// Words for the chores that go with any plan.
pub const ROUTINE: &str = "actually ahead all before branch build check ci clean commit compile \
    comment conflict draft error everything fail failure finish first format go good green lint linter \
    look merge next ok okay open pass pull push readme rebase remaining request rest review run start sure \
    thanks unit warning worktree write yes";
