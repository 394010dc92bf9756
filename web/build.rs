//! Sets the linker flags that depend on the build profile.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let env_is = |name, value| env::var(name).is_ok_and(|actual| actual == value);
    if !env_is("CARGO_CFG_TARGET_ARCH", "wasm32") {
        return;
    }
    if env_is("OPT_LEVEL", "0") {
        // Unoptimised Leptos code copies whole views on the stack, and overflows the default 1 MiB.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    } else {
        // The relocations tell `cargo xtask dist` which data each function needs.
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
