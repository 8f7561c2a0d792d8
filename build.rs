//! Links the release binary so that it starts quickly on Linux, where it runs on every turn.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let has_dynamic_glibc = setting("TARGET").ends_with("-linux-gnu")
        && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if has_dynamic_glibc && setting("PROFILE") == "release" {
        // At a random address, the loader has to rewrite 80 pages of tables before `main`.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With its own unwinder, the binary needs no shared library but libc.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
