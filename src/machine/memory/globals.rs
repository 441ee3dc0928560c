//! Globals, each made when it is first mentioned.

use std::rc::Rc;

use super::Memory;
use crate::budget::Limit;
use crate::domain::{Bits, Term};
use crate::ir::{Global, GlobalKind, Linkage};
use crate::lower::{Program, Site, SymbolId};
use crate::machine::Machine;
use crate::memory::{Byte, Contents, ID_WIDTH, Lane, Life, ObjectKind, Provenance, Question, Tag, encode};
use crate::rules::{Choice, Domain, Ub};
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
    match &global.kind {
        GlobalKind::Variable(variable) => variable.constant,
        // Only one that the linker may replace is an object of its own.
        GlobalKind::Alias(_) => !global.linkage.is_interposable(),
        GlobalKind::Function(_) | GlobalKind::IFunc(_) => true,
    }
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
        if global.linkage == Linkage::ExternWeak && self.is_absent(symbol)? {
            return Ok(Lane::constant(width, 0));
        }
        let tag = self.global_tag(symbol)?;
        let pointer = match Provenance::Known(tag).outside_id() {
            Some(id) => self.outside_pointer(id, &Term::zero(width))?,
            None => self.pointer_to(tag, width)?,
        };
        self.keep_absolute_symbol(symbol, &pointer.bits)?;
        Ok(crate::machine::instructions::pointer::advanced(&pointer, offset.into()))
    }

    /// Whether nothing defines a weak symbol.
    fn is_absent(&mut self, symbol: SymbolId) -> Step<bool> {
        if self.world.is_none() {
            return Ok(self.host_function(symbol).is_none());
        }
        let id = self.global_id(symbol);
        let is_absent = self.world().ask(Question::IsAbsent, &[id], 1);
        self.decide(&is_absent)
    }

    /// LangRef, "`absolute_symbol` Metadata": no input puts it outside its ranges.
    fn keep_absolute_symbol(&mut self, symbol: SymbolId, address: &Term) -> Step {
        let mut attachments = self.program.global(symbol).metadata.iter().filter(|_| self.world.is_some());
        let Some(ranges) = attachments.find(|own| own.kind.to_string() == "absolute_symbol") else { return Ok(()) };
        let bounds: Vec<_> =
            self.program.module(symbol).tuple_integers(&ranges.node).map(|own| address.like(own.low_u128())).collect();
        let is_outside =
            |range: &[Term]| range[0].differs(&range[1]).and(&range[1].sub(&range[0]).ule(&address.sub(&range[0])));
        let outside = bounds.chunks_exact(2).map(is_outside).reduce(|all, one| all.and(&one));
        self.ub_if(&outside.unwrap_or(Term::truth(false)), Ub::FalseAssumption)
    }

    /// The world's name for a global, or for a constant that it has been merged with.
    fn merged_id(&mut self, symbol: SymbolId) -> Step<u32> {
        let name = &self.program.global(symbol).name;
        let id = self.world().global(name);
        for twin in self.world().twins(id).to_vec() {
            if self.chooses_alternative(Choice::Unspecified)? {
                return Ok(twin);
            }
        }
        Ok(id)
    }

    pub(in crate::machine) fn global_tag(&mut self, symbol: SymbolId) -> Step<Tag> {
        let index = symbol.0 as usize;
        if let Some(tag) = self.state.memory.globals.tags.get(index).filter(|tag| **tag != Tag::NONE) {
            return Ok(*tag);
        }
        let (global, (size, align)) = (self.program.global(symbol), global_layout(self.program, symbol));
        let tag = match &self.world {
            Some(_) => Tag::outside(self.merged_id(symbol)?.into()),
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
        let starts_initialized = self.world.as_ref().is_none_or(|world| world.starts_initialized(tag.index() as u32));
        if has_known_contents(global, starts_initialized || self.options.starts_program) {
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
        let poisoned: u64 = initializer.poison.iter().map(|range| range.end - range.start).sum();
        self.require_room(Contents::cost(size).saturating_add(poisoned.saturating_mul(Contents::ODD_BYTE_COST)))?;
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
