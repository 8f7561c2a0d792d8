//! Tests against the real clients. `.ci/run` says where they are.

mod claude;
mod codex;
mod completions;
mod copilot;
mod forges;
mod gitea;
mod model;
mod opencode;
mod routing;
mod skills;
mod windows;
mod wine;
mod work_trees;
