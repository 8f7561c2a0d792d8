//! What the user has made of one version of a plan, and how that changes.

use serde::{Deserialize, Serialize};

use crate::{Event, EventKind, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// The user took back the turn that made it.
    Withdrawn,
}

/// Something that bears on a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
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

impl Signal {
    /// What a plan's status means, given the event in which the plan was found.
    pub fn of(status: Status, event: &Event) -> Self {
        let is_from_tool = matches!(event.kind, EventKind::Plan { .. });
        match status {
            Status::Pending => Self::Shown,
            Status::Rejected => Self::Refused,
            // In plan mode, a model that writes "Accepted Plan" has not heard the user say so.
            Status::Accepted if is_from_tool || !event.plan_mode => Self::Accepted,
            Status::Proposed if !event.plan_mode => Self::Marked,
            Status::Accepted | Status::Proposed => Self::Drafted,
        }
    }
}

impl Verdict {
    /// The table of transitions.
    pub fn after(self, signal: Signal) -> Self {
        use Verdict::*;
        match (self, signal) {
            (_, Signal::Withdrawn) => Withdrawn,
            (_, Signal::PassedOver) => Rejected,
            (_, Signal::Accepted) => Accepted,
            // An approval that clears the context is logged as a refusal in the old session.
            (Accepted | CarriedOut, _) => self,
            (_, Signal::Marked | Signal::Released) => Marked,
            (Withdrawn, Signal::Refused) => Withdrawn,
            (_, Signal::Refused) => Rejected,
            (Marked, _) => Marked,
            (_, Signal::Shown) => Awaited,
            (_, Signal::Drafted) => Unreported,
            (Awaited, Signal::DialogClosed) => Dismissed,
            (Awaited | Dismissed, Signal::DialogReplaced) => Rejected,
            (Awaited | Dismissed | Unreported, Signal::CarriedOut) => CarriedOut,
            (_, Signal::DialogClosed | Signal::DialogReplaced | Signal::CarriedOut) => self,
        }
    }

    /// The verdict of a version of which this is the first signal.
    pub fn first(signal: Signal) -> Self {
        Self::Awaited.after(signal)
    }

    /// Whether the version may go out by itself.
    pub fn is_approved(self) -> bool {
        matches!(self, Self::Marked | Self::Accepted | Self::CarriedOut)
    }

    /// Whether the user has turned it down.
    pub fn is_turned_down(self) -> bool {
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
    use super::Signal;
    use super::Verdict::{self, *};

    const VERDICTS: [Verdict; 8] =
        [Awaited, Dismissed, Unreported, Marked, Accepted, CarriedOut, Rejected, Withdrawn];

    /// What each of [`VERDICTS`] becomes.
    fn after(signal: Signal) -> [Verdict; 8] {
        VERDICTS.map(|verdict| verdict.after(signal))
    }

    #[test]
    fn proposing_again_reopens_what_is_not_approved() {
        for (signal, new) in [(Signal::Shown, Awaited), (Signal::Drafted, Unreported)] {
            assert_eq!(after(signal), [new, new, new, Marked, Accepted, CarriedOut, new, new]);
        }
    }

    #[test]
    fn a_mark_or_the_users_word_approves_without_claiming_acceptance() {
        for signal in [Signal::Marked, Signal::Released] {
            assert_eq!(
                after(signal),
                [Marked, Marked, Marked, Marked, Accepted, CarriedOut, Marked, Marked]
            );
        }
    }

    #[test]
    fn acceptance_withdrawal_and_being_passed_over_count_in_any_state() {
        assert_eq!(after(Signal::Accepted), [Accepted; 8]);
        assert_eq!(after(Signal::Withdrawn), [Withdrawn; 8]);
        assert_eq!(after(Signal::PassedOver), [Rejected; 8]);
    }

    #[test]
    fn a_refusal_does_not_undo_an_acceptance() {
        assert_eq!(
            after(Signal::Refused),
            [Rejected, Rejected, Rejected, Rejected, Accepted, CarriedOut, Rejected, Withdrawn]
        );
    }

    #[test]
    fn a_dialog_that_ends_affects_only_the_version_that_it_showed() {
        assert_eq!(after(Signal::DialogClosed)[..2], [Dismissed, Dismissed]);
        assert_eq!(after(Signal::DialogReplaced)[..2], [Rejected, Rejected]);
        for signal in [Signal::DialogClosed, Signal::DialogReplaced] {
            assert_eq!(after(signal)[2..], VERDICTS[2..]);
        }
    }

    #[test]
    fn work_approves_an_open_version_but_never_one_that_was_turned_down() {
        assert_eq!(after(Signal::CarriedOut)[..3], [CarriedOut; 3]);
        assert_eq!(after(Signal::CarriedOut)[3..], VERDICTS[3..]);
    }
}
