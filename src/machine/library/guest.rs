//! The machine as the host library sees it.

use smallvec::smallvec;

use crate::budget::{Budget, Limit};
use crate::caveat::Caveat;
use crate::domain::{BitVec, Bits, Term};
use crate::host::{Guest, HEAP_ALIGN, MALLOC, Setup, State, Stream, is_embedded};
use crate::ir::Type;
use crate::lower::OpKind;
use crate::lower::{LaneKind, LaneType, Program, Shape, SymbolId};
use crate::machine::Machine;
use crate::machine::choices::undef::one_object;
use crate::machine::instructions::pointer::advanced;
use crate::machine::memory::access::{Demand, Holder};
use crate::memory::{Allocator, Behaviour, Byte, Lane, ObjectKind, Question, Renaming, Tag, Value};
use crate::rules::float::Context;
use crate::rules::intrinsic::Pure;
use crate::rules::{Choice, Domain, Ub};
use crate::stop::{Step, Stop};

impl Machine<'_> {
    /// Each byte as an `i8`, with its undef renamed.
    fn byte_lanes(&mut self, pointer: &Lane, size: u64) -> Step<Result<Vec<u8>, Value>> {
        if size == 0 {
            return Ok(Ok(Vec::new()));
        }
        let place = self.locate_argument(pointer, Demand::read(size))?;
        if let Some(plain) = self.plain_bytes(&place).map(<[u8]>::to_vec)
            && self.check_promises(&place, crate::ir::Access::READ)?.is_empty()
        {
            return Ok(Ok(plain));
        }
        let bytes = self.read_bytes(&place)?;
        bytes.iter().try_for_each(|byte| self.expose(&byte.provenance()))?;
        let mut renaming = Renaming::new(|width| self.state.names.loose(width));
        let mut lane = |byte: &Byte| {
            let parts = byte.renamed(&mut renaming).parts(|| renaming.fresh(8));
            Lane::defined(parts.bits).poison_if(&parts.poison.is_zero().not())
        };
        Ok(Err(bytes.iter().map(&mut lane).collect()))
    }

    fn numbers(&mut self, lanes: &[Lane]) -> Step<Vec<u8>> {
        lanes.iter().map(|lane| Ok(self.number(lane)?.low_u64() as u8)).collect()
    }
}

impl Guest for Machine<'_> {
    fn state(&mut self) -> &mut State {
        self.use_process();
        self.state.host()
    }

    fn setup(&self) -> &Setup {
        &self.options.setup
    }

    fn program(&self) -> &Program {
        self.program
    }

    fn has_world(&self) -> bool {
        self.world.is_some()
    }

    fn budget(&self) -> Budget {
        self.options.budget
    }

    fn defined(&mut self, lane: &Lane) -> Step<Term> {
        // A loop that the optimizer turns into `strlen` is defined on a byte of which only some bits are undef.
        let is_partly_undef = lane.bits.has_loose() && lane.bits.as_variable().is_none() && lane.poison.is_false();
        self.note_in_comparison((lane.width() == 8 && is_partly_undef).then_some(Caveat::PartlyUndefText));
        Ok(self.require_defined(lane, Ub::Noundef)?.bits)
    }

    fn decide(&mut self, condition: &Term) -> Step<bool> {
        Machine::decide(self, condition)
    }

    fn number(&mut self, lane: &Lane) -> Step<BitVec> {
        let bits = self.defined(lane)?;
        if bits.has_input() { Err(Limit::Values.into()) } else { self.concretize(&bits) }
    }

    fn address(&mut self, pointer: &Lane) -> Step<u64> {
        self.expose(&pointer.provenance)?;
        Ok(self.number(pointer)?.low_u64())
    }

    fn is_null(&mut self, pointer: &Lane) -> Step<bool> {
        Machine::is_null(self, pointer, Ub::Noundef)
    }

    fn choose(&mut self, operands: &[Lane], choice: Choice, width: u32) -> Step<Term> {
        let operands: Vec<_> = operands.iter().map(Lane::scalar).collect();
        self.choose_for(&Vec::from_iter(&operands), choice, width, &Term::truth(true))
    }

    fn float_context(&self) -> Option<Context> {
        if let OpKind::Call(call) = &self.op().kind { call.float_flags } else { None }
    }

    fn apply(&mut self, rule: &Pure, arguments: &[Lane]) -> Step<Value> {
        self.apply_pure(rule, &arguments.iter().map(|lane| smallvec![lane.clone()]).collect::<Vec<_>>())
    }

    fn load(&mut self, pointer: &Lane, ty: LaneType) -> Step<Lane> {
        Ok(self.load_unaligned(pointer, &Shape::scalar(ty))?.remove(0))
    }

    /// C wants the pointer aligned, and the optimizer counts on that where it folds `strtol` or `remquo`.
    fn store(&mut self, pointer: &Lane, ty: LaneType, value: &Lane) -> Step {
        let stored = match ty.kind {
            LaneKind::Float(format) => Type::Float(format),
            LaneKind::Pointer(space) => Type::Pointer(space),
            _ => Type::Int(ty.width),
        };
        let align = self.world.as_ref().and_then(|_| self.program.main_module().abi_align_of(&stored)).unwrap_or(1);
        self.store_aligned(pointer, align, &Shape::scalar(ty), std::slice::from_ref(value))
    }

    fn read(&mut self, pointer: &Lane, size: u64) -> Step<Vec<u8>> {
        self.byte_lanes(pointer, size)?.or_else(|lanes| self.numbers(&lanes))
    }

    fn read_until(&mut self, pointer: &Lane, terminator: u8, limit: u64) -> Step<Vec<u8>> {
        let mut text = Vec::new();
        while (text.len() as u64) < limit {
            let next = advanced(pointer, text.len() as u64);
            let ahead = self.look_ahead(&next, limit - text.len() as u64)?;
            let run = ahead.iter().position(|byte| *byte == terminator).map_or(ahead.len().max(1), |end| end + 1);
            text.extend(Guest::read(self, &next, run as u64)?);
            if text.pop_if(|last| *last == terminator).is_some() {
                break;
            }
        }
        Ok(text)
    }

    fn look_ahead(&mut self, pointer: &Lane, most: u64) -> Step<Vec<u8>> {
        self.check_clock()?;
        let mut place = self.locate_argument(pointer, Demand::read(1))?;
        let (Holder::Local(tag), Some(offset)) = (&place.holder, place.offset.as_u64()) else { return Ok(Vec::new()) };
        let most = most.min(self.state.memory[*tag].size - offset);
        let plain = [256, 32, 4].into_iter().find_map(|size| {
            place.size = most.min(size);
            self.plain_bytes(&place).map(<[u8]>::to_vec)
        });
        Ok(plain.unwrap_or_default())
    }

    fn has_fixed_size(&mut self, pointer: &Lane) -> Step<bool> {
        let leaf = self.resolve(&pointer.provenance)?;
        Ok(leaf.as_tag().is_some_and(Tag::is_local) || self.symbol_behind(&leaf).is_some())
    }

    fn read_any(&mut self, pointer: &Lane, size: u64) -> Step<Vec<u8>> {
        self.byte_lanes(pointer, size)?.or_else(|lanes| {
            let settled = self.settle(Choice::Undef, lanes)?;
            self.numbers(&settled)
        })
    }

    fn write(&mut self, pointer: &Lane, bytes: &[u8]) -> Step {
        if bytes.is_empty() {
            return Ok(());
        }
        let place = self.locate_argument(pointer, Demand::write(bytes.len() as u64))?;
        self.write_plain(&place, bytes)
    }

    fn write_own(&mut self, pointer: &Lane, bytes: &[u8]) -> Step {
        let place = self.locate_argument(pointer, Demand::write(bytes.len() as u64))?;
        self.count_as_written(&place, &Term::truth(true))?;
        self.poke(&place, &bytes.iter().copied().map(Byte::plain).collect::<Vec<_>>())
    }

    fn copy(&mut self, target: &Lane, source: &Lane, size: u64, may_overlap: bool) -> Step {
        Machine::copy(self, target, source, size, may_overlap)
    }

    fn fill(&mut self, target: &Lane, byte: &Lane, size: u64) -> Step {
        Machine::fill(self, target, byte, size)
    }

    fn require_dereferenceable(&mut self, pointer: &Lane, size: u64) -> Step {
        if size == 0 { Ok(()) } else { self.locate_argument(pointer, Demand::probe(size)).map(drop) }
    }

    fn allocation_fails(&mut self, size: u128) -> Step<bool> {
        Machine::allocation_fails(self, size)
    }

    fn allocate(&mut self, kind: ObjectKind, size: u64, align: u64, zeroed: bool) -> Step<Lane> {
        self.state.memory.count_store();
        self.allocate_here(kind, size, align, zeroed)
    }

    fn allocation_size(&mut self, pointer: &Lane, kind: ObjectKind) -> Step<u64> {
        let (_, size) = self.freeable(pointer, kind)?;
        Ok(self.concretize(&size)?.low_u64())
    }

    fn reallocate(&mut self, old: &Lane, kept: u64, size: u64) -> Step<Lane> {
        let kind = ObjectKind::Heap(Allocator::Malloc);
        // Where the machine picks the addresses, the object moves, which shows the most faults.
        if self.options.plain {
            let new = Guest::allocate(self, kind, size, HEAP_ALIGN, false)?;
            Machine::copy(self, &new, old, kept, false)?;
            return Machine::free(self, old, kind).map(|()| new);
        }
        let source = self.locate_for_call(old, Demand::read(kept))?;
        let bytes = self.read_bytes(&source)?;
        Machine::free(self, old, kind)?;
        let new = Guest::allocate(self, kind, size, HEAP_ALIGN, false)?;
        let target = self.locate(&new, Demand::write(kept))?;
        self.write_bytes(&target, &bytes).map(|()| new)
    }

    fn free(&mut self, pointer: &Lane, kind: ObjectKind) -> Step {
        Machine::free(self, pointer, kind)
    }

    fn free_own(&mut self, pointer: &Lane) -> Step {
        self.free_after(pointer, MALLOC, |_, _| Ok(()))
    }

    fn guard(&mut self, pointer: &Lane, is_guarded: bool) {
        if let Some(tag) = pointer.provenance.as_tag().filter(|tag| tag.is_local()) {
            self.state.memory[tag].guarded = is_guarded;
        }
    }

    fn symbol_address(&mut self, symbol: SymbolId) -> Step<Lane> {
        self.symbol_pointer(symbol, 0, self.program.pointer_width())
    }

    fn symbol_at(&mut self, pointer: &Lane) -> Option<SymbolId> {
        self.symbol_behind(&pointer.provenance)
    }

    fn next_argument(&mut self, list: &mut Lane, ty: LaneType) -> Step<Lane> {
        Ok(self.next_passed_argument(list, &Shape::scalar(ty))?.remove(0))
    }

    fn mark(&mut self) -> u64 {
        self.mark_jump()
    }

    /// Whichever function writes it, the same byte of output is the one that never comes back.
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Step {
        if !bytes.is_empty()
            && self.state.records.loans().forbidden_here().contains(Behaviour::WRITES_OWN_STATE | Behaviour::WRITES)
        {
            return Err(Ub::MemoryEffects.into());
        }
        self.use_process();
        let before = self.state.open.output_bytes();
        let stall = self.world.as_deref_mut().and_then(|world| world.ask(Question::OutputStall, &[], 64).as_u64());
        let written =
            stall.and_then(|stall| stall.checked_sub(before)).filter(|count| (1..=bytes.len() as u64).contains(count));
        let bytes = &bytes[..written.map_or(bytes.len(), |count| count as usize)];
        self.state.open.count_output(bytes.len() as u64);
        self.state.path.interact();
        if self.state.open.output_bytes() > self.options.budget.output {
            return Err(Limit::Output.into());
        }
        self.state.path.add_output(stream, bytes);
        if written.is_some() { Err(Stop::Diverge) } else { Ok(()) }
    }

    fn touch_stream(&mut self, file: &Lane) {
        one_object(&file.provenance).outside_id().into_iter().for_each(|object| self.state.open.touch_stream(object));
    }

    fn expects_errno(&self) -> bool {
        self.expects_errno
    }

    fn forbids_errno(&self) -> bool {
        let is_forbidden = self.world.is_none() && self.state.records.loans().forbid_writing_errno();
        self.expects_errno && is_forbidden && !is_embedded(self.program, self.frame().code.symbol)
    }

    fn set_callers_errno(&mut self, code: i64) -> Step {
        let errno = self.errno_pointer(self.program.pointer_width())?;
        let code = code as i32;
        Guest::write(self, &errno, &if self.program.big_endian() { code.to_be_bytes() } else { code.to_le_bytes() })
    }

    fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        Machine::take_output(self)
    }

    fn output_fails(&mut self) -> Term {
        self.world.as_deref_mut().map_or(Term::truth(false), |world| world.ask(Question::OutputFails, &[], 1))
    }

    fn note_deletion(&mut self, told: Vec<Term>) {
        self.state.path.note_deletion(told);
    }

    fn note(&mut self, caveat: Caveat) {
        if caveat == Caveat::LibraryVaries {
            self.state.open.forget_result();
        }
        Machine::note(self, caveat);
    }
}
