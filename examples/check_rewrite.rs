//! Tests a peephole rule for every constant, as the test suite of an optimizer might.
//!
//!     cargo run --example check_rewrite

use mayhap::{Error, Module, Options, Verdict, compare};

fn function(instruction: &str) -> Result<Module, Error> {
    Module::parse("rule.ll", format!("define i8 @f(i8 %x) {{\n  %r = {instruction}\n  ret i8 %r\n}}"))
}

fn main() -> Result<(), Error> {
    for shift in 0..8 {
        let (old, new) = (format!("mul nsw i8 %x, {}", 1 << shift), format!("shl nsw i8 %x, {shift}"));
        let comparison = compare(&function(&old)?, "f", &function(&new)?, "f", &Options::default())?;
        println!("{old:20} -> {new:20} {}", comparison.verdict);
        if comparison.verdict == Verdict::Counterexample {
            println!("\n{comparison}");
        }
    }
    Ok(())
}
