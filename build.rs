//! Tells the fast path whether the compiler can be relied on to turn tail calls into jumps.
//!
//! That holds for the tests' build too, so that they run the same dispatch as a release.

fn main() {
    let is = |name, values: &[&str]| std::env::var(name).is_ok_and(|value| values.contains(&&*value));
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(tail_calls)");
    if is("OPT_LEVEL", &["1", "2", "3"]) && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]) {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
