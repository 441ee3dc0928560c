//! Where poison and undef came from, found by watching an execution again, one step at a time.

mod culprit;
mod scene;

use rustc_hash::FxHashMap;

pub use self::culprit::culprits;
pub use self::scene::{Operand, Scene};
use super::{Pointee, Subject};
use crate::host::ThreadId;
use crate::lower::{Callee, Computation, Op, OpKind, Program, Register, Site, Source};
use crate::machine::Machine;
use crate::memory::{Lane, Objects, Tag};
use crate::rules::Uninitialized;
use crate::rules::intrinsic::Effect;

/// The most bytes of one access whose origins are kept.
const MAX_BYTES: u64 = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The instruction made it of other values, as a broken promise does.
    Computed(Site),
    /// The instruction has it as a constant.
    Written(Site),
    /// The instruction read it from bytes of the object that nothing had defined.
    Uninitialized(Site, Pointee),
    /// The load races with a store of another thread.
    Raced(Site),
    /// The outermost function was given it.
    Argument(usize),
    /// It was there before the first step that was watched.
    Unwatched,
}

/// An origin, whether what it gave is poison rather than undef, and the last hop that it made.
type Taint = (Origin, bool, Option<usize>);

type Frames = Vec<(Site, FxHashMap<u32, Taint>)>;

/// A step that put poison or undef in a register or in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub step: u64,
    pub site: Site,
}

/// Follows a machine that has just started, or else knows nothing of what came before.
pub struct Tracer<'a> {
    program: &'a Program,
    fresh_memory_is_poison: bool,
    /// Whether it missed the first steps.
    is_late: bool,
    /// For each frame, where it is and the taints of its registers, by first slot.
    frames: Frames,
    thread: ThreadId,
    /// Those of the other threads.
    parked: FxHashMap<ThreadId, Frames>,
    memory: FxHashMap<(Tag, u64), Taint>,
    /// Each with the one before it.
    hops: Vec<(Hop, Option<usize>)>,
    now: Hop,
}

impl<'a> Tracer<'a> {
    pub fn new(subject: &Subject<'a>, machine: &Machine) -> Self {
        let mut tracer = Self {
            program: subject.program,
            fresh_memory_is_poison: subject.options.semantics.uninitialized == Uninitialized::Poison,
            is_late: machine.steps() > 0,
            frames: untainted_frames(machine),
            thread: machine.thread(),
            parked: FxHashMap::default(),
            memory: FxHashMap::default(),
            hops: Vec::new(),
            now: Hop { step: 0, site: Site::global(subject.function) },
        };
        if let (0, [_], Ok(code)) = (machine.steps(), &tracer.frames[..], subject.program.code(subject.function)) {
            let parameters = subject.program.function(subject.function).map_or(0, |own| own.parameters.len());
            for (index, &register) in code.registers.iter().take(parameters).enumerate() {
                tracer.assign(machine, register, &[], Origin::Argument(index));
            }
        }
        tracer
    }

    /// Of a register of the frame at `depth`, if it holds poison or undef.
    pub fn origin(&self, depth: usize, register: Register) -> Option<Origin> {
        Some(self.frames.get(depth)?.1.get(&register.first)?.0)
    }

    /// Whether the last step made the poison or undef that it put in the register.
    pub fn has_just_made(&self, depth: usize, register: Register) -> bool {
        let taint = self.frames.get(depth).and_then(|frame| frame.1.get(&register.first));
        matches!(taint, Some(&(Origin::Computed(_), _, Some(hop))) if self.hops[hop] == (self.now, None))
    }

    /// The way that it came there from its origin, oldest first.
    pub fn path(&self, depth: usize, register: Register) -> Vec<Hop> {
        let last = self.frames.get(depth).and_then(|frame| frame.1.get(&register.first)?.2);
        let mut path: Vec<_> =
            std::iter::successors(last, |&hop| self.hops[hop].1).map(|hop| self.hops[hop].0).collect();
        path.reverse();
        path
    }

    fn moved(&mut self, (origin, is_poison, last): Taint) -> Taint {
        if self.hops.last() != Some(&(self.now, last)) {
            self.hops.push((self.now, last));
        }
        (origin, is_poison, Some(self.hops.len() - 1))
    }

    /// One step of the machine, and whether there is more to do.
    pub fn step(&mut self, machine: &mut Machine) -> bool {
        machine.switch_thread();
        if machine.thread() != self.thread {
            let frames = self.parked.remove(&machine.thread()).unwrap_or_else(|| untainted_frames(machine));
            self.parked.insert(self.thread, std::mem::replace(&mut self.frames, frames));
            self.thread = machine.thread();
        }
        let (site, frames) = (machine.site(), self.frames.len());
        let Some(op) = self.program.op(site).filter(|_| frames > 0) else { return machine.step() };
        (self.frames[frames - 1].0, self.now) = (site, Hop { step: machine.steps() + 1, site });
        let mut inherited: Vec<_> = op.operands.iter().map(|operand| self.taint(machine, site, operand)).collect();
        if !machine.step() {
            return false;
        }
        // A call that waits has done nothing, and one that ends its thread leaves nothing.
        if machine.is_thread_stopped() {
            return true;
        }
        let own = self.follow(machine, site, op, &mut inherited);
        self.frames.resize_with(machine.depth(), || (machine.site(), FxHashMap::default()));
        if self.frames.len() > frames {
            let parameters = self.program.function(machine.site().symbol).map_or(0, |callee| callee.parameters.len());
            let registers =
                self.program.code(machine.site().symbol).map_or(&[][..], |code| &code.registers[..parameters]);
            registers
                .iter()
                .zip(inherited)
                .for_each(|(&register, taint)| self.assign(machine, register, &[taint], own));
        } else if let Some((caller, op)) =
            self.frames.last().and_then(|&(site, _)| Some((site, self.program.op(site)?)))
        {
            self.assign(machine, op.result, &inherited, own);
            let moves = op.edges().find(|edge| edge.target == machine.site().op).map_or(&[][..], |edge| &edge.moves);
            let taints: Vec<_> = moves.iter().map(|(_, source)| self.taint(machine, caller, source)).collect();
            moves.iter().zip(taints).for_each(|((phi, _), taint)| self.assign(machine, *phi, &[taint], own));
        }
        true
    }

    /// Follows taints through the `select` or the access just executed, and says where a new taint would be from.
    fn follow(&mut self, machine: &Machine, site: Site, op: &Op, inherited: &mut Vec<Option<Taint>>) -> Origin {
        let depth = self.frames.len() - 1;
        let lane = |index: usize| match op.operands.get(index)? {
            Source::Register(register) => machine.register(depth, *register).first().cloned(),
            Source::Bits(bits) => Some(Lane::defined(bits.clone().into())),
            &Source::Symbol(symbol, _) => global(machine.objects(), symbol),
            _ => None,
        };
        let place =
            |index| lane(index).and_then(|lane| Some((lane.provenance.as_tag()?.with_loan(0), lane.bits.as_u64()?)));
        let is_poison = self.fresh_memory_is_poison;
        let unwritten = |tag| (Origin::Uninitialized(site, Pointee::of(machine.objects(), tag).0), is_poison, None);
        match &op.kind {
            OpKind::Compute(Computation::Select(_)) if op.result.count == 1 => {
                if let Some(condition) =
                    lane(0).filter(|lane| lane.poison.is_false()).and_then(|lane| lane.bits.as_u64())
                {
                    *inherited = vec![inherited[2 - condition as usize]];
                }
            }
            OpKind::Load(_) if machine.has_just_raced() => {
                inherited.clear();
                return Origin::Raced(site);
            }
            OpKind::Load(access) => {
                if let Some((tag, address)) = place(0) {
                    let stored = bytes(tag, address, access.shape.size).map(|byte| self.memory.get(&byte).copied());
                    let earlier = (self.is_late && !is_poison).then_some((Origin::Unwatched, true, None));
                    *inherited = stored.chain([Some(unwritten(tag)), earlier]).filter(Option::is_some).collect();
                }
            }
            OpKind::Store(access) => {
                let stored = inherited[0].map(|taint| self.moved(taint));
                for byte in place(1).into_iter().flat_map(|(tag, address)| bytes(tag, address, access.shape.size)) {
                    _ = match stored {
                        Some(taint) => self.memory.insert(byte, taint),
                        None => self.memory.remove(&byte),
                    };
                }
            }
            OpKind::Call(call) if matches!(call.callee, Callee::Effect(Effect::Memcpy | Effect::Memmove)) => {
                if let (Some(to), Some(from), Some(size)) =
                    (place(0), place(1), lane(2).and_then(|lane| lane.bits.as_u64()))
                {
                    let copied = bytes(from.0, from.1, size)
                        .map(|byte| self.memory.get(&byte).copied().unwrap_or(unwritten(from.0)));
                    let copied: Vec<_> = copied.collect();
                    let copied: Vec<_> = copied.into_iter().map(|taint| self.moved(taint)).collect();
                    self.memory.extend(bytes(to.0, to.1, size).zip(copied));
                }
            }
            _ => {}
        }
        Origin::Computed(site)
    }

    fn taint(&self, machine: &Machine, site: Site, source: &Source) -> Option<Taint> {
        match source {
            Source::Register(register) => {
                let known = self.frames.last()?.1.get(&register.first).copied();
                known.or_else(|| self.unwatched(machine, *register))
            }
            Source::Undef(_) => Some((Origin::Written(site), false, None)),
            Source::Poison(_) => Some((Origin::Written(site), true, None)),
            Source::Aggregate(parts) => parts.iter().find_map(|part| self.taint(machine, site, part)),
            _ => None,
        }
    }

    /// That of a register of the innermost frame which was set before the watch began.
    fn unwatched(&self, machine: &Machine, register: Register) -> Option<Taint> {
        let value = self.is_late.then(|| machine.register(self.frames.len() - 1, register))?;
        let is_poison = value.iter().any(|lane| !lane.poison.is_false());
        (is_poison || value.iter().any(Lane::has_loose)).then_some((Origin::Unwatched, is_poison, None))
    }

    /// Gives a register of the innermost frame the first inherited taint of its kind, or else its own.
    fn assign(&mut self, machine: &Machine, register: Register, inherited: &[Option<Taint>], own: Origin) {
        let Some(depth) = self.frames.len().checked_sub(1).filter(|_| register.count > 0) else { return };
        let value = machine.register(depth, register);
        let is_poison = value.iter().any(|lane| !lane.poison.is_false());
        if is_poison || value.iter().any(Lane::has_loose) {
            let taint = inherited.iter().flatten().find(|taint| taint.1 == is_poison);
            let taint = self.moved(taint.copied().unwrap_or((own, is_poison, None)));
            self.frames[depth].1.insert(register.first, taint);
        } else {
            self.frames[depth].1.remove(&register.first);
        }
    }
}

fn untainted_frames(machine: &Machine) -> Frames {
    machine.stack().into_iter().take(machine.depth()).map(|site| (site, FxHashMap::default())).collect()
}

fn bytes(tag: Tag, address: u64, size: u64) -> impl Iterator<Item = (Tag, u64)> {
    (0..size.min(MAX_BYTES)).map(move |offset| (tag, address.wrapping_add(offset)))
}

fn global(objects: &Objects, symbol: crate::lower::SymbolId) -> Option<Lane> {
    let object = objects.live().find(|object| object.kind == crate::memory::ObjectKind::Global(symbol))?;
    Some(Lane::pointer(object.address(), crate::memory::Provenance::Known(object.tag)))
}
