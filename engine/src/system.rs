//! Plumbing: files, processes, hashes and git.

pub mod file;
pub mod git;
pub mod hash;
pub mod json;
pub mod process;
