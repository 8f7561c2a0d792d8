//! The time and the memory that a set of rules shares.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use fancy_regex::Expr;
use plan_to_git_engine::{Cause, Error, Result};

use super::rule::{MAX_COMPILED_BYTES, too_slow};

/// What one rule may take to compile or to search, and as much again for each megabyte.
const TIME_PER_RULE: Duration = Duration::from_secs(1);
/// All rules together may take this many times as long.
const RULES_AT_THE_LIMIT: u32 = 2;
/// What each text adds to the time that is left, so that a long import does not run out.
const TIME_PER_TEXT: Duration = Duration::from_millis(50);

const REPOSITORY_MIB: usize = 64;
/// Estimates of what is compiled, in bytes.
const PER_RULE: usize = 32 << 10;
const PER_BYTE: usize = 200;
const PER_CLASS: usize = 1 << 10;
const PER_DIGIT_CLASS: usize = 8 << 10;
const PER_UNICODE_CLASS: usize = 64 << 10;

/// The time that is left, over compiling and all texts.
pub struct Time(Mutex<Duration>);

impl Time {
    pub fn new() -> Self {
        Self(Mutex::new(TIME_PER_RULE * RULES_AT_THE_LIMIT))
    }

    fn update(&self, change: impl FnOnce(Duration) -> Duration) -> Duration {
        let mut left = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *left = change(*left);
        *left
    }

    /// Adds the time for a text. What quick searches save up is capped.
    pub fn allow_for(&self, text: &str) {
        let cap = rule_limit(text.len()) * RULES_AT_THE_LIMIT;
        let for_its_size = cap - rule_limit(0) * RULES_AT_THE_LIMIT;
        self.update(|left| (left + TIME_PER_TEXT + for_its_size).min(cap.max(left)));
    }

    /// Does one rule's work on a text of this size, or gives up on it.
    ///
    /// The backtrack limit does not bound the time in look-arounds, and a search cannot be
    /// interrupted, so its thread is left behind.
    pub fn spend<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let left = self.update(|left| left);
        let used_up = || {
            Error::new("the rules of its file take too long together")
                .hint("simplify or remove some rules")
        };
        if left.is_zero() {
            return Err(used_up());
        }
        let started = Instant::now();
        let (sender, receiver) = mpsc::channel();
        let run = move || drop(sender.send(work()));
        thread::Builder::new().spawn(run).cause("cannot start a thread")?;
        let outcome = receiver.recv_timeout(left.min(rule_limit(bytes)));
        self.update(|left| left.saturating_sub(started.elapsed()));
        match outcome {
            Ok(result) => Ok(result),
            Err(_) if left < rule_limit(bytes) => Err(used_up()),
            Err(_) => Err(too_slow("it takes too long")),
        }
    }
}

fn rule_limit(bytes: usize) -> Duration {
    TIME_PER_RULE + TIME_PER_RULE.mul_f64(bytes as f64 / 1e6)
}

/// The bytes that are left for compiled rules. `None` is no limit.
pub struct Memory(Option<usize>);

impl Memory {
    pub fn unlimited() -> Self {
        Self(None)
    }

    pub fn of_a_repository() -> Self {
        Self(Some(REPOSITORY_MIB << 20))
    }

    pub fn reserve_pattern(&mut self, pattern: &str) -> Result<()> {
        // Compiling reports a pattern that does not parse, and refuses one that is too large.
        let size = || Expr::parse_tree(pattern).map_or(0, |tree| estimate(&tree.expr));
        self.reserve(|| size().min(MAX_COMPILED_BYTES))
    }

    pub fn reserve_literals(&mut self, literals: &[String]) -> Result<()> {
        self.reserve(|| literals.iter().map(|literal| literal.len() * PER_BYTE).sum())
    }

    fn reserve(&mut self, size: impl FnOnce() -> usize) -> Result<()> {
        let Some(left) = &mut self.0 else { return Ok(()) };
        let too_much = || {
            Error::new(format!("the repository's rules need over {REPOSITORY_MIB} MiB together"))
                .hint(r"remove some, or write `[A-Za-z0-9_]` for a repeated `\w`")
        };
        *left = left.checked_sub(PER_RULE + size()).ok_or_else(too_much)?;
        Ok(())
    }
}

/// About how large a pattern is once compiled, which the library does not tell. A counted
/// repetition is written out, and a Unicode class such as `\w` has hundreds of ranges.
fn estimate(expr: &Expr) -> usize {
    let parts = expr.children_iter().map(estimate).fold(0, usize::saturating_add);
    match expr {
        Expr::Literal { val, .. } => val.len() * PER_BYTE,
        Expr::Delegate { inner: class, .. } => {
            let has = |escapes: &[&str]| escapes.iter().any(|escape| class.contains(escape));
            let ranges = if has(&[r"\w", r"\W", r"\p", r"\P"]) {
                PER_UNICODE_CLASS
            } else if has(&[r"\d", r"\D"]) {
                PER_DIGIT_CLASS
            } else {
                PER_CLASS
            };
            ranges + class.len() * PER_BYTE
        }
        Expr::Repeat { lo, hi: usize::MAX, .. } => parts.saturating_mul(*lo.max(&1)),
        Expr::Repeat { hi, .. } => parts.saturating_mul(*hi),
        // A call is written out too, to a depth that only compiling shows.
        Expr::SubroutineCall(_) => MAX_COMPILED_BYTES / 4,
        Expr::Concat(_) | Expr::Alt(_) | Expr::Group(_) => parts,
        _ => parts.saturating_add(PER_CLASS),
    }
}
