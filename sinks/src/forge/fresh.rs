//! What a search has found and the engine has not asked for yet.
//!
//! One search answers `shortlist`, `target` and `merged`. Each answer is given once and only while
//! it is fresh, so a retry asks the forge again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

const FRESH_FOR: Duration = Duration::from_secs(30);

/// One answer for each branch.
pub struct FreshAnswers<T>(HashMap<String, (Instant, T)>);

impl<T> Default for FreshAnswers<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> FreshAnswers<T> {
    pub fn put(&mut self, branch: &str, answer: T, now: Instant) {
        self.0.insert(branch.to_owned(), (now, answer));
    }

    pub fn take(&mut self, branch: &str, now: Instant) -> Option<T> {
        let (found_at, answer) = self.0.remove(branch)?;
        (now.duration_since(found_at) < FRESH_FOR).then_some(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_given_once_and_only_while_it_is_fresh() {
        let (mut answers, now) = (FreshAnswers::default(), Instant::now());
        answers.put("cache", 1, now);
        answers.put("audit", 2, now);
        assert_eq!([answers.take("cache", now), answers.take("cache", now)], [Some(1), None]);
        assert_eq!(answers.take("audit", now + FRESH_FOR), None);
    }
}
