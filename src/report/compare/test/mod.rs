//! A counterexample as a program of its own.
//!
//! Each side gets a copy of its functions and constants, and both share the objects of the input. The program is run
//! before it is handed out, so one that does not show a difference is never written.

mod body;
mod copy;
mod program;
mod show;
mod side;
mod trial;

use self::program::Text;
use super::{Account, names::Names};
use crate::compare::evidence::Evidence;
use crate::compare::{Counterexample, Side};
use crate::report::place;

/// The text of a module, or else why no program can show the counterexample.
pub fn test(found: &Counterexample) -> Result<String, String> {
    if found.pair.is_whole_program {
        return Err("both sides are whole programs already, so `mayhap run` on each shows the difference".into());
    }
    let mut evidence = Evidence::of(found);
    let account = Account::from_evidence(found, &mut evidence);
    if evidence.setting.heap_is_short {
        return Err("a program cannot make an allocation fail".into());
    }
    if evidence.setting.output_stall.is_some() {
        return Err("a program cannot make its output never come back".into());
    }
    let has_modes = !evidence.setting.rounding_modes.is_empty() || evidence.setting.denormals != Default::default();
    if has_modes || found.kind == crate::compare::Mismatch::FloatEnvironment {
        return Err("a program has no portable way to the floating-point environment".into());
    }
    let text = Text::of(&evidence)?;
    let instructions = trial::run(found, &text)?;
    let [before, after] = Side::BOTH.map(|side| {
        let names = Names { setting: &evidence.setting, side, locals: &[] };
        place::name(names.program(), found.pair.version(side).function)
    });
    let title = format!("A counterexample to {before} -> {after}: {}.", found.kind.summary());
    let comments = [vec![title], account.lines(), vec![String::new()], instructions].concat();
    let comments = comments.iter().map(|line| format!("; {line}").trim_end().to_string() + "\n");
    Ok(format!("{}\n{}", comments.collect::<String>(), text.module))
}
