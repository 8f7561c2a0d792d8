//! Tests of the whole binary, each in a sealed home with a scratch repository.
#![cfg(unix)]
#![allow(dead_code)]

mod common;
mod delivery;
mod live;
