//! Tests against the real clients. `.ci/run` says where they are.

mod claude;
mod codex;
mod forges;
mod gitea;
mod model;
mod windows;
mod wine;
mod work_trees;
