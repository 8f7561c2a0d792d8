//! Tests of the whole binary, each in a sealed home with a scratch repository.
#![cfg(unix)]

mod answers;
mod capture;
mod claude;
mod codex;
mod common;
mod config;
mod control;
mod copilot;
mod cursor;
#[macro_use]
mod delivery;
mod gemini;
mod import;
mod init;
mod live;
mod machines;
mod notify;
mod opencode;
mod output;
mod payload;
mod plan_files;
mod plugins;
mod privacy;
mod redaction;
mod repository_rules;
mod routing;
mod states;
mod store;
mod trust;
mod upgrade;
mod watcher;
mod why;
