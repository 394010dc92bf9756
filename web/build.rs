//! Flags for the linker that depend on the profile.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| env::var(name).is_ok_and(|it| it == value);
    if !is("CARGO_CFG_TARGET_ARCH", "wasm32") {
        return;
    }
    if is("OPT_LEVEL", "0") {
        // Unoptimised, Leptos copies whole views about, and the usual megabyte is too little.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    } else {
        // They tell `cargo xtask dist` which data each function needs.
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
