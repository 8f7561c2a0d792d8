//! The redactors built into plan-to-git.
