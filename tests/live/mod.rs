//! Tests against the real clients. `.ci/run` says where they are.

mod claude;
mod codex;
mod completions;
mod copilot;
mod forges;
mod gitea;
mod model;
mod opencode;
mod plan_files;
mod routing;
mod skills;
mod windows;
mod wine;
mod work_trees;
