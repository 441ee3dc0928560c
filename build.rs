//! Tells the fast path whether the compiler can be relied on to turn tail calls into jumps, and whether it can make
//! machine code.
//!
//! That holds for the tests' build too, so that they run the same dispatch as a release.

fn main() {
    let is = |name, values: &[&str]| std::env::var(name).is_ok_and(|value| values.contains(&&*value));
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(tail_calls, native)");
    // Elsewhere a handler's cursor is passed on the stack.
    let is_unix = is("CARGO_CFG_TARGET_FAMILY", &["unix"]);
    if is("OPT_LEVEL", &["1", "2", "3"]) && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]) && is_unix {
        println!("cargo::rustc-cfg=tail_calls");
    }
    let is_x86_64 = is("CARGO_CFG_TARGET_ARCH", &["x86_64"]) && is("CARGO_CFG_TARGET_POINTER_WIDTH", &["64"]);
    if is_x86_64 && is("CARGO_CFG_TARGET_OS", &["linux", "macos", "freebsd"]) {
        println!("cargo::rustc-cfg=native");
    }
}
