//! What the redactors' tests share.

use plan_to_git_engine::{Redaction, Redactor};
use proptest::test_runner::{Config, RngSeed};

pub fn redact_with(redactor: impl Redactor + 'static, text: &str) -> String {
    Redaction::new(vec![Box::new(redactor)]).redact(text).unwrap().to_string()
}

/// The same cases on every run, unless `PROPTEST_RNG_SEED` asks for others.
pub fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match config.rng_seed {
        RngSeed::Random => Config { rng_seed: RngSeed::Fixed(1), ..config },
        RngSeed::Fixed(_) => config,
    }
}
