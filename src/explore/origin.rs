//! Where poison and undef came from, found by watching an execution again, one step at a time.

use rustc_hash::FxHashMap;

use super::{Pointee, Subject};
use crate::lower::{Callee, Computation, Edge, Op, OpKind, Program, Register, Site, Source};
use crate::machine::{Chooser, Machine, Options};
use crate::memory::{Lane, Objects, Tag, Value};
use crate::rules::Uninitialized;
use crate::rules::intrinsic::Effect;
use crate::solver::Solver;

/// How many steps before the end are watched. Those before them run at full speed.
const WATCHED_STEPS: u64 = 1 << 19;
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
    /// The outermost function was given it.
    Argument(usize),
}

/// An origin, whether what it gave is poison rather than undef, and the last hop that it made.
type Taint = (Origin, bool, Option<usize>);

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
    /// For each frame, where it is and the taints of its registers, by first slot.
    frames: Vec<(Site, FxHashMap<u32, Taint>)>,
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
            frames: machine
                .stack()
                .into_iter()
                .take(machine.depth())
                .map(|site| (site, FxHashMap::default()))
                .collect(),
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
        let (site, frames) = (machine.site(), self.frames.len());
        let Some(op) = self.program.op(site).filter(|_| frames > 0) else { return machine.step() };
        (self.frames[frames - 1].0, self.now) = (site, Hop { step: machine.steps() + 1, site });
        let mut inherited: Vec<_> = op.operands.iter().map(|operand| self.taint(site, operand)).collect();
        if !machine.step() {
            return false;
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
            let moves =
                edges(op).into_iter().find(|edge| edge.target == machine.site().op).map_or(&[][..], |edge| &edge.moves);
            let taints: Vec<_> = moves.iter().map(|(_, source)| self.taint(caller, source)).collect();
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
            OpKind::Load(access) => {
                if let Some((tag, address)) = place(0) {
                    let stored = bytes(tag, address, access.shape.size).map(|byte| self.memory.get(&byte).copied());
                    *inherited = stored.filter(Option::is_some).chain([Some(unwritten(tag))]).collect();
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

    fn taint(&self, site: Site, source: &Source) -> Option<Taint> {
        match source {
            Source::Register(register) => self.frames.last()?.1.get(&register.first).copied(),
            Source::Undef(_) => Some((Origin::Written(site), false, None)),
            Source::Poison(_) => Some((Origin::Written(site), true, None)),
            Source::Aggregate(parts) => parts.iter().find_map(|part| self.taint(site, part)),
            _ => None,
        }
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

fn bytes(tag: Tag, address: u64, size: u64) -> impl Iterator<Item = (Tag, u64)> {
    (0..size.min(MAX_BYTES)).map(move |offset| (tag, address.wrapping_add(offset)))
}

fn global(objects: &Objects, symbol: crate::lower::SymbolId) -> Option<Lane> {
    let object = objects.live().find(|object| object.kind == crate::memory::ObjectKind::Global(symbol))?;
    Some(Lane::pointer(object.address(), crate::memory::Provenance::Known(object.tag)))
}

fn edges(op: &Op) -> Vec<&Edge> {
    match &op.kind {
        OpKind::Jump(edge) => vec![edge],
        OpKind::Branch(edges) => edges.iter().collect(),
        OpKind::Switch { cases, default } => cases.iter().map(|(_, edge)| edge).chain([default]).collect(),
        OpKind::IndirectBranch(edges) => edges.iter().collect(),
        OpKind::Call(call) => call.edges.iter().flat_map(|edges| edges.iter()).collect(),
        _ => Vec::new(),
    }
}

/// The state in which an execution stopped.
pub struct Scene<'a> {
    /// Outermost first.
    pub stack: Vec<Site>,
    pub operands: Vec<Operand>,
    pub objects: &'a Objects,
    pub steps: u64,
}

/// A local value that the last instruction reads.
pub struct Operand {
    pub local: crate::ir::LocalId,
    pub register: Register,
    pub value: Value,
    pub origin: Option<Origin>,
}

impl<'a> Scene<'a> {
    pub fn of(program: &Program, machine: &'a Machine) -> Self {
        let (stack, mut operands) = (machine.stack(), Vec::<Operand>::new());
        if let Some((&site, instruction)) = stack.last().and_then(|site| Some((site, program.instruction(*site)?)))
            && let Ok(code) = program.code(site.symbol)
        {
            for local in instruction.operation.operands().iter().filter_map(|operand| operand.as_local()) {
                let register = code.registers[local.index()];
                if operands.iter().all(|known| known.local != local) {
                    operands.push(Operand {
                        local,
                        register,
                        value: machine.register(stack.len() - 1, register),
                        origin: None,
                    });
                }
            }
        }
        Self { stack, operands, objects: machine.objects(), steps: machine.steps() }
    }

    /// Finds the operands' origins, if any has one. The chooser has to give the same answers as before.
    pub fn trace(&mut self, subject: &Subject, chooser: &mut dyn Chooser) {
        if self
            .operands
            .iter()
            .flat_map(|operand| &operand.value)
            .all(|lane| lane.poison.is_false() && !lane.has_loose())
        {
            return;
        }
        let mut solver = Solver::new(subject.options.budget);
        // A plain run keeps some allocas in registers.
        let subject = &Subject { options: Options { plain: false, ..subject.options.clone() }, ..subject.clone() };
        let mut machine = subject.start(chooser, &mut solver);
        let unwatched = self.steps.saturating_sub(WATCHED_STEPS);
        while machine.steps() < unwatched && machine.run((unwatched - machine.steps()).min(WATCHED_STEPS)) {
            machine.take_output();
        }
        let mut tracer = Tracer::new(subject, &machine);
        while tracer.step(&mut machine) {}
        if machine.steps() == self.steps {
            self.operands
                .iter_mut()
                .for_each(|operand| operand.origin = tracer.origin(self.stack.len() - 1, operand.register));
        }
    }
}
