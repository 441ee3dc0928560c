//! How reports name functions and places in them.

use super::debug_info::{inlined_at, source_location};
use crate::ir::printable;
use crate::lower::{Program, Site, SymbolId};
use crate::syntax::{print_name, readable_name};

/// Such as `@main`, or `square(int)` for a name that is mangled.
pub fn name(program: &Program, symbol: SymbolId) -> String {
    readable_name(&program.global(symbol).name)
}

/// Such as `%sum`, if the instruction has a result.
pub fn result_name(program: &Program, site: Site) -> Option<String> {
    Some(print_name("%", &program.function(site.symbol)?.local(program.instruction(site)?.result?).name))
}

/// Such as `program.ll:12`, or with debug information `program.ll:12 (program.c:3:5)`.
pub fn line(program: &Program, site: Site) -> String {
    let file = printable(program.module(site.symbol).source.name.as_bytes());
    let calls = inlined_at(program, site).into_iter().map(|call| format!("inlined at {call}"));
    let source = Vec::from_iter(source_location(program, site).into_iter().chain(calls)).join(", ");
    let line = program.span(site).line;
    if source.is_empty() { format!("{file}:{line}") } else { format!("{file}:{line} ({source})") }
}

/// The instruction as it was written, cut short if it is long.
pub fn text(program: &Program, site: Site) -> String {
    super::shorten(&program.module(site.symbol).source.excerpt(program.span(site)), 160)
}

/// Such as `program.ll:12 in @main: ret i32 0`.
pub fn describe(program: &Program, site: Site) -> String {
    format!("{} in {}: {}", line(program, site), name(program, site.symbol), text(program, site))
}
