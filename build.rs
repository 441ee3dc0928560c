//! Tells the fast path whether the compiler can be relied on to turn tail calls into jumps.

fn main() {
    let is = |name, values: &[&str]| std::env::var(name).is_ok_and(|value| values.contains(&&*value));
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(tail_calls)");
    if is("OPT_LEVEL", &["2", "3"]) && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]) {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
