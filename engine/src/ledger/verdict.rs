//! What the user has made of one version of a plan, and how that changes.

use crate::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its approval dialog is open.
    Awaited,
    /// Its dialog was closed without an answer.
    Dismissed,
    /// A draft from plan mode, in an agent that reports no verdict.
    Unreported,
    /// It needs no verdict: it was marked in an ordinary reply, added, or sent by `sync`.
    Marked,
    /// The agent reported that the user accepted it.
    Accepted,
    /// No acceptance was reported, but a session went on to do its work.
    CarriedOut,
    /// It was refused, or another version was taken instead.
    Rejected,
    /// The user gave it up, or took back the turn that made it.
    Withdrawn,
}

/// Something that bears on a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// The agent opens an approval dialog.
    Shown,
    /// The agent proposes it in plan mode, and will not report the answer.
    Drafted,
    /// The agent marks it in an ordinary reply.
    Marked,
    Accepted,
    Refused,
    /// The session goes on, and no answer to the dialog was reported.
    DialogClosed,
    /// The dialog of another version opens.
    DialogReplaced,
    /// The user accepts an earlier version.
    PassedOver,
    CarriedOut,
    Withdrawn,
    /// The user has it posted.
    Released,
}

impl Verdict {
    /// The table of transitions.
    pub fn after(self, sign: Sign) -> Self {
        use Verdict::*;
        match (self, sign) {
            (_, Sign::Withdrawn) => Withdrawn,
            (_, Sign::PassedOver) => Rejected,
            (_, Sign::Accepted) => Accepted,
            // An approval that clears the context is logged as a refusal in the old session.
            (Accepted | CarriedOut, _) => self,
            (_, Sign::Marked | Sign::Released) => Marked,
            (Withdrawn, Sign::Refused) => Withdrawn,
            (_, Sign::Refused) => Rejected,
            (Marked, _) => Marked,
            (_, Sign::Shown) => Awaited,
            (_, Sign::Drafted) => Unreported,
            (Awaited, Sign::DialogClosed) => Dismissed,
            (Awaited | Dismissed, Sign::DialogReplaced) => Rejected,
            (Awaited | Dismissed | Unreported, Sign::CarriedOut) => CarriedOut,
            (_, Sign::DialogClosed | Sign::DialogReplaced | Sign::CarriedOut) => self,
        }
    }

    /// The verdict of a version of which this is the first sign.
    pub fn first(sign: Sign) -> Self {
        Self::Awaited.after(sign)
    }

    /// Whether the version may go out by itself.
    pub fn is_approved(self) -> bool {
        matches!(self, Self::Marked | Self::Accepted | Self::CarriedOut)
    }

    /// Whether the user has turned it down.
    pub fn has_fallen(self) -> bool {
        matches!(self, Self::Rejected | Self::Withdrawn)
    }

    /// The nearest of the words that plugins and `show --json` use.
    pub fn status(self) -> Status {
        match self {
            Self::Awaited | Self::Dismissed => Status::Pending,
            Self::Unreported | Self::Marked => Status::Proposed,
            Self::Accepted | Self::CarriedOut => Status::Accepted,
            Self::Rejected | Self::Withdrawn => Status::Rejected,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Sign;
    use super::Verdict::{self, *};

    const VERDICTS: [Verdict; 8] =
        [Awaited, Dismissed, Unreported, Marked, Accepted, CarriedOut, Rejected, Withdrawn];

    /// What each of [`VERDICTS`] becomes.
    fn after(sign: Sign) -> [Verdict; 8] {
        VERDICTS.map(|verdict| verdict.after(sign))
    }

    #[test]
    fn proposing_again_reopens_what_is_not_approved() {
        for (sign, new) in [(Sign::Shown, Awaited), (Sign::Drafted, Unreported)] {
            assert_eq!(after(sign), [new, new, new, Marked, Accepted, CarriedOut, new, new]);
        }
    }

    #[test]
    fn a_mark_or_the_users_word_approves_without_claiming_acceptance() {
        for sign in [Sign::Marked, Sign::Released] {
            assert_eq!(
                after(sign),
                [Marked, Marked, Marked, Marked, Accepted, CarriedOut, Marked, Marked]
            );
        }
    }

    #[test]
    fn acceptance_withdrawal_and_being_passed_over_count_in_any_state() {
        assert_eq!(after(Sign::Accepted), [Accepted; 8]);
        assert_eq!(after(Sign::Withdrawn), [Withdrawn; 8]);
        assert_eq!(after(Sign::PassedOver), [Rejected; 8]);
    }

    #[test]
    fn a_refusal_does_not_undo_an_acceptance() {
        assert_eq!(
            after(Sign::Refused),
            [Rejected, Rejected, Rejected, Rejected, Accepted, CarriedOut, Rejected, Withdrawn]
        );
    }

    #[test]
    fn a_dialog_that_ends_affects_only_the_version_that_it_showed() {
        assert_eq!(after(Sign::DialogClosed)[..2], [Dismissed, Dismissed]);
        assert_eq!(after(Sign::DialogReplaced)[..2], [Rejected, Rejected]);
        for sign in [Sign::DialogClosed, Sign::DialogReplaced] {
            assert_eq!(after(sign)[2..], VERDICTS[2..]);
        }
    }

    #[test]
    fn work_approves_an_open_version_but_never_a_fallen_one() {
        assert_eq!(after(Sign::CarriedOut)[..3], [CarriedOut; 3]);
        assert_eq!(after(Sign::CarriedOut)[3..], VERDICTS[3..]);
    }
}
