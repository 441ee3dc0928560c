//! Steps through a function twice, with two answers to its one choice.
//!
//!     cargo run --example step

use mayhap::{Call, Error, Module, Options};

const TEXT: &str = "
define i8 @reciprocal(i8 %x) {
  %fixed = freeze i8 %x
  %result = udiv i8 100, %fixed
  ret i8 %result
}";

fn main() -> Result<(), Error> {
    let module = Module::parse("reciprocal.ll", TEXT)?;
    let call = Call::new(&module, "reciprocal", &["poison"], &Options::default())?;
    for answer in [7, 0] {
        let mut machine = call.start(|point| {
            println!("line {} chooses {} bits for {}: {answer}", point.line, point.width, point.kind);
            answer
        });
        while let Some(step) = machine.step() {
            println!("  {:32} {}", step.instruction, step.result.unwrap_or_default());
        }
        println!("{:?}\n", machine.finish()?.ending);
    }
    println!("{}", call.outcomes());
    Ok(())
}
