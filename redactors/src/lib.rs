//! The redactors built into plan-to-git.

mod accents;
mod custom;
mod known_values;
mod paths;
mod secrets;

#[cfg(test)]
mod testing;
