//! Globals, each made when it is first mentioned.

use std::rc::Rc;

use super::Memory;
use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Global, Linkage};
use crate::lower::{Program, Site, SymbolId};
use crate::machine::Machine;
use crate::memory::{Byte, Contents, ID_WIDTH, Lane, Life, ObjectKind, Provenance, Tag, encode};
use crate::stop::{Step, Stop};

/// LLVM takes a larger definition to have this alignment, unless it states one.
const LARGE_GLOBAL: u64 = 16;

#[derive(Clone, Default)]
pub struct Globals {
    /// By symbol. It is `Tag::NONE`, or missing, for one that has not been made.
    tags: Vec<Tag>,
    /// Those that still lack their contents. Initializers can refer to each other in long chains.
    pending: Vec<SymbolId>,
    initializing: bool,
}

impl Memory {
    /// Exchanges the object that a `thread_local` global stands for.
    pub fn swap_global(&mut self, symbol: SymbolId, tag: &mut Tag) {
        let tags = &mut self.globals.tags;
        tags.resize(tags.len().max(symbol.0 as usize + 1), Tag::NONE);
        std::mem::swap(&mut tags[symbol.0 as usize], tag);
    }

    /// Ends the current thread's copy of one.
    pub fn destroy_global(&mut self, tag: Tag) {
        self.destroy(tag);
    }
}

/// The size and alignment of a global. A function has a byte for itself and one for each block.
pub fn global_layout(program: &Program, symbol: SymbolId) -> (Option<u64>, u64) {
    let (module, global) = (program.module(symbol), program.global(symbol));
    if let Some(function) = global.as_function() {
        let least = module.layout.function_pointer_align.map_or(1, |(align, _)| align);
        return (Some(1 + function.blocks.len() as u64), global.align.unwrap_or(1).max(least));
    }
    let (ty, size) = (global.value_type, module.alloc_size(global.value_type, program.target.vscale));
    let natural = match module.preferred_align(ty).filter(|_| global.is_defined()) {
        Some(align) if size > Some(LARGE_GLOBAL) => Some(align.max(LARGE_GLOBAL)),
        preferred => preferred.or(module.abi_align(ty)),
    };
    (size, global.align.or(natural).unwrap_or(1))
}

pub fn is_constant(global: &Global) -> bool {
    global.as_variable().is_none_or(|variable| variable.constant)
}

/// Whether its initializer is what a function finds in it.
pub fn has_known_contents(global: &Global, starts_program: bool) -> bool {
    global.as_variable().is_some_and(|variable| {
        variable.initializer.is_some()
            && !variable.externally_initialized
            && (starts_program || variable.constant && !global.linkage.is_interposable())
    })
}

impl Machine<'_> {
    pub(in crate::machine) fn symbol_pointer(&mut self, symbol: SymbolId, offset: u32, width: u32) -> Step<Lane> {
        let global = self.program.global(symbol);
        if global.linkage == Linkage::ExternWeak {
            match (self.host_function(symbol), &self.world) {
                (None, None) => return Ok(Lane::constant(width, 0)),
                (Some(_), None) => {}
                (_, Some(_)) => self.note(Caveat::WeakSymbol),
            }
        }
        self.note_in_comparison((offset > 0).then_some(Caveat::BlockAddress));
        let tag = self.global_tag(symbol)?;
        let pointer = match Provenance::Known(tag).outside_id() {
            Some(id) => self.outside_pointer(id, &Term::zero(width))?,
            None => self.pointer_to(tag, width)?,
        };
        Ok(crate::machine::instructions::pointer::advanced(&pointer, offset.into()))
    }

    pub(in crate::machine) fn global_tag(&mut self, symbol: SymbolId) -> Step<Tag> {
        let index = symbol.0 as usize;
        if let Some(tag) = self.state.memory.globals.tags.get(index).filter(|tag| **tag != Tag::NONE) {
            return Ok(*tag);
        }
        let (global, (size, align)) = (self.program.global(symbol), global_layout(self.program, symbol));
        let tag = match &self.world {
            Some(world) => Tag::outside(world.global(&global.name).into()),
            None => {
                let tag = self.allocate(
                    ObjectKind::Global(symbol),
                    size.unwrap_or(0),
                    align,
                    Site::global(symbol),
                    Life::Alive,
                )?;
                self.state.memory[tag].writable = !is_constant(global);
                tag
            }
        };
        let globals = &mut self.state.memory.globals;
        globals.tags.resize(globals.tags.len().max(index + 1), Tag::NONE);
        globals.tags[index] = tag;
        if has_known_contents(global, self.world.is_none() || self.options.starts_program) {
            globals.pending.push(symbol);
        }
        if !std::mem::replace(&mut globals.initializing, true) {
            while let Some(next) = self.state.memory.globals.pending.pop() {
                self.initialize(next)?;
            }
            self.state.memory.globals.initializing = false;
        }
        Ok(tag)
    }

    fn initialize(&mut self, symbol: SymbolId) -> Step {
        let initializer = self.program.initializer(symbol).map_err(Stop::unsupported)?;
        let size = global_layout(self.program, symbol)
            .0
            .filter(|size| *size <= self.options.budget.memory)
            .ok_or(Limit::Memory)?;
        let mut contents = Contents::zeroed(size as usize);
        for (ranges, byte) in [(&initializer.undef, Byte::Undef), (&initializer.poison, Byte::Poison)] {
            ranges.iter().for_each(|range| contents.fill(range.start as usize..range.end as usize, &byte));
        }
        for (offset, bytes) in &initializer.strings {
            contents.write_plain(*offset as usize, bytes);
        }
        for (offset, shape, source) in &initializer.values {
            let value = self.read(source)?;
            let bytes = encode(shape, &value, self.program.big_endian(), &mut |width| self.state.names.loose(width));
            contents.write(*offset as usize, &bytes);
        }
        match self.state.memory.globals.tags[symbol.0 as usize] {
            tag if tag.is_outside() => {
                _ = self.state.open.bytes_mut().initialized.insert(tag.index() as u32, Rc::new(contents))
            }
            tag => self.state.memory[tag].contents = contents,
        }
        Ok(())
    }

    /// The global that a pointer is based on.
    pub(in crate::machine) fn symbol_behind(&self, provenance: &Provenance) -> Option<SymbolId> {
        let tag = provenance.as_tag()?;
        match (&self.world, self.state.memory.get(tag).map(|object| object.kind)) {
            (Some(world), _) if tag.is_outside() => self.program.named(world.global_name(tag.index() as u32)?),
            (_, Some(ObjectKind::Global(symbol))) => Some(symbol),
            _ => None,
        }
    }

    /// The world's name for a global.
    pub(in crate::machine) fn global_id(&mut self, symbol: SymbolId) -> Term {
        let name = &self.program.global(symbol).name;
        Term::constant(ID_WIDTH, self.world().global(name).into())
    }
}
