//! How often a forge is asked for a pull request. This is pure: the time is passed in.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// 12 at once and then one every 26.1 s make at most 150 look-ups in any hour.
const WATCHER: Rate = Rate { burst: 12, interval: SignedDuration::from_millis(26_100) };
const HOOKS: Rate = Rate { burst: 5, interval: SignedDuration::from_secs(15) };
/// For this long after a push, a pull request is likely to be opened.
const EAGER: SignedDuration = SignedDuration::from_mins(10);
const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(2);
const LONGEST_EAGER_PAUSE: SignedDuration = SignedDuration::from_secs(20);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(4);

#[derive(Clone, Copy)]
struct Rate {
    burst: i32,
    interval: SignedDuration,
}

/// An allowance of look-ups, kept as the time at which it will be full again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Allowance(Timestamp);

impl Allowance {
    /// A time over an hour ahead means that the clock was put back, so the allowance counts as
    /// full.
    fn full_at(self, now: Timestamp) -> Timestamp {
        if self.0.duration_since(now) > SignedDuration::from_hours(1) {
            now
        } else {
            self.0.max(now)
        }
    }

    fn has_one(self, rate: Rate, now: Timestamp) -> bool {
        self.full_at(now).duration_since(now) <= rate.interval * (rate.burst - 1)
    }

    fn charge(&mut self, rate: Rate, now: Timestamp) {
        self.0 = self.full_at(now) + rate.interval;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// The last push, or when a plan last became ready.
    eager_since: Timestamp,
    /// `None` if nobody has asked since.
    asked_at: Option<Timestamp>,
    watcher: Allowance,
    hooks: Allowance,
}

impl Pace {
    pub fn eager_since(&self) -> Timestamp {
        self.eager_since
    }

    pub fn note_push(&mut self, now: Timestamp) {
        self.eager_since = now;
        self.asked_at = None;
    }

    /// Refills the hooks' allowance, which is only meant to limit look-ups that find nothing.
    pub fn note_post(&mut self) {
        self.hooks = Allowance::default();
    }

    /// A delivery could not get as far as asking. It is repeated no sooner than one that did.
    pub fn note_failure(&mut self, now: Timestamp) {
        self.take_for_hook(now);
        self.asked_at = Some(now);
    }

    pub fn may_hook_ask(&self, now: Timestamp) -> bool {
        self.hooks.has_one(HOOKS, now)
    }

    /// Counts a hook's look-up, if it may make one.
    pub fn take_for_hook(&mut self, now: Timestamp) -> bool {
        let may_ask = self.may_hook_ask(now);
        if may_ask {
            self.hooks.charge(HOOKS, now);
            self.asked_at = Some(now);
        }
        may_ask
    }

    pub fn may_watcher_ask(&self, now: Timestamp) -> bool {
        let has_paused = |asked_at: Timestamp| {
            let age = asked_at.duration_since(self.eager_since);
            let longest = if age < EAGER { LONGEST_EAGER_PAUSE } else { LONGEST_PAUSE };
            asked_at > now
                || now.duration_since(asked_at) >= (age / 4).clamp(SHORTEST_PAUSE, longest)
        };
        self.asked_at.is_none_or(has_paused) && self.watcher.has_one(WATCHER, now)
    }

    /// Counts the watcher's look-up, if one is due.
    pub fn take_for_watcher(&mut self, now: Timestamp) -> bool {
        let may_ask = self.may_watcher_ask(now);
        if may_ask {
            self.charge_watcher(1, now);
            self.asked_at = Some(now);
        }
        may_ask
    }

    pub fn charge_watcher(&mut self, look_ups: usize, now: Timestamp) {
        (0..look_ups).for_each(|_| self.watcher.charge(WATCHER, now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3600;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + second).unwrap()
    }

    /// The seconds at which a watcher that ticks once a second asks, over three hours.
    fn look_ups(is_push: impl Fn(i64) -> bool) -> Vec<i64> {
        let mut pace = Pace::default();
        let asks = |&second: &i64| {
            if is_push(second) {
                pace.note_push(at(second));
            }
            pace.take_for_watcher(at(second))
        };
        (0..3 * HOUR).filter(asks).collect()
    }

    fn most_in_an_hour(seconds: &[i64]) -> usize {
        let from =
            |start: &i64| seconds.iter().filter(|it| (*start..=start + HOUR).contains(it)).count();
        seconds.iter().map(from).max().unwrap()
    }

    #[test]
    fn the_pause_is_under_30_seconds_after_a_push_and_under_5_minutes_later() {
        let seconds = look_ups(|second| second == 0);
        for pair in seconds.windows(2) {
            assert!(pair[1] - pair[0] <= if pair[0] < 600 { 27 } else { 240 }, "{pair:?}");
        }
        assert!(most_in_an_hour(&seconds) <= 50, "{seconds:?}");
    }

    #[test]
    fn no_stream_of_pushes_makes_more_than_150_look_ups_in_an_hour() {
        for period in [1, 7, 60, 590] {
            let seconds = look_ups(|second| second % period == 0);
            assert!(most_in_an_hour(&seconds) <= 150, "every {period} s");
            assert!(seconds.windows(2).all(|pair| pair[1] - pair[0] <= 27), "every {period} s");
        }
    }

    #[test]
    fn hooks_ask_five_times_in_a_row_and_then_every_15_seconds() {
        let mut pace = Pace::default();
        let seconds: Vec<_> = (0..50).filter(|&second| pace.take_for_hook(at(second))).collect();
        assert_eq!(seconds, [0, 1, 2, 3, 4, 15, 30, 45]);
    }

    #[test]
    fn a_clock_that_is_put_back_stops_nothing() {
        let mut pace = Pace::default();
        pace.note_push(at(48 * HOUR));
        while pace.take_for_hook(at(48 * HOUR)) {}
        pace.charge_watcher(20, at(48 * HOUR));
        assert!(pace.may_hook_ask(at(0)) && pace.may_watcher_ask(at(0)));
    }
}
