//! Cuts functions out of a module's text, and leaves the rest as it was written.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::ir::{Constant, Global, GlobalId, Module, Operand};

/// Where a function is in the text, with its body.
pub fn extent(module: &Module, global: &Global) -> Range<usize> {
    let start = global.span.start as usize;
    let Some(last) = global.as_function().and_then(|function| function.blocks.last()?.instructions.last()) else {
        return start..global.span.end as usize;
    };
    // Only metadata and comments lie between the last instruction and the closing brace.
    let (text, mut end, mut depth) = (&module.source.text, last.span.end as usize, 1);
    while depth > 0 && end < text.len() {
        let up_to = |byte| text[end + 1..].find_byte(byte).map_or(text.len() - end - 1, |length| length + 1);
        match text[end] {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b';' => end += up_to(b'\n'),
            b'"' => end += up_to(b'"'),
            _ => {}
        }
        end += 1;
    }
    start..end
}

/// The text of a function.
pub fn definition<'a>(module: &'a Module, name: &str) -> Option<&'a [u8]> {
    Some(&module.source.text[extent(module, module.global(module.global_named(name)?))])
}

/// Every operand in a global's definition.
pub fn operands(global: &Global) -> impl Iterator<Item = &Operand> {
    let instructions = global.as_function().into_iter().flat_map(|function| function.instructions());
    global.operands().chain(instructions.flat_map(|instruction| instruction.operation.operands()))
}

/// The module without the functions that neither `roots` nor any variable leads to.
pub fn around(module: &Module, roots: &[String]) -> Vec<u8> {
    let variables = module.globals_in_order().filter(|(_, global)| global.as_function().is_none()).map(|(id, _)| id);
    let mut pending: Vec<GlobalId> =
        roots.iter().filter_map(|name| module.global_named(name)).chain(variables).collect();
    let mut needed = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if needed.insert(id) {
            operands(module.global(id)).for_each(|operand| {
                operand.for_each_constant(&mut |_, constant| pending.extend(global_in(constant)));
            });
        }
    }
    // The parser makes up declarations of intrinsics, which have the place of a call or of another declaration.
    let mut places: FxHashSet<_> = needed.iter().map(|&id| module.global(id).span).collect();
    let is_written = |global: &Global| !module.source.bytes(global.span).starts_with(b"@");
    let unneeded = module.globals_in_order().filter(|(_, global)| is_written(global) && places.insert(global.span));
    let text = &module.source.text;
    tidy(&splice(text, 0..text.len(), unneeded.map(|(_, global)| (extent(module, global), String::new()))))
}

fn global_in(constant: &Constant) -> Option<GlobalId> {
    match constant {
        Constant::Global(id)
        | Constant::BlockAddress(id, _)
        | Constant::DsoLocalEquivalent(id)
        | Constant::NoCfi(id) => Some(*id),
        _ => None,
    }
}

/// `text[whole]` with some ranges replaced. They are in order, and apart.
pub fn splice(text: &[u8], whole: Range<usize>, edits: impl Iterator<Item = (Range<usize>, String)>) -> Vec<u8> {
    let (mut spliced, mut kept) = (Vec::new(), whole.start);
    for (range, replacement) in edits {
        spliced.extend_from_slice(&text[kept..range.start]);
        spliced.extend_from_slice(replacement.as_bytes());
        kept = range.end;
    }
    spliced.extend_from_slice(&text[kept..whole.end]);
    spliced
}

/// Without the comments that LLVM writes, the source's name, and the empty lines that are not between globals.
pub fn tidy(text: &[u8]) -> Vec<u8> {
    let is_noise = |line: &[u8]| line.trim_start().starts_with(b";") || line.starts_with(b"source_filename");
    let mut lines: Vec<&[u8]> = Vec::new();
    for line in text.lines().filter(|line| !is_noise(line)).map(|line| line.trim_end()) {
        let label = line.split_once_str("; preds = ").map(|(label, _)| label.trim_end());
        let line = label.filter(|label| label.ends_with(b":") && !label.contains(&b'"')).unwrap_or(line);
        if line.is_empty() || line.ends_with(b":") {
            lines.pop_if(|previous| previous.is_empty());
        }
        lines.push(line);
    }
    [bstr::join("\n", lines).trim(), b"\n"].concat()
}
