//! One execution, watched step by step.

use super::watcher::Lately;
use super::{Inquiry, Span, output};
use crate::compare::input::Given;
use crate::compare::pair::Side;
use crate::domain::{Bits, Term};
use crate::explore::{Replay, Witness};
use crate::host::is_embedded;
use crate::lower::{Callee, Op, OpKind, Piece, Program, Site, Source};
use crate::machine::{Execution, Machine};
use crate::memory::{Behaviour, FIRST_ESCAPED, Tag, Value};
use crate::rules::intrinsic::Effect;

/// A longer execution is not recorded.
pub const MAX_STEPS: u64 = 1 << 16;

#[derive(Default)]
pub struct Recording {
    /// Each with its step.
    pub results: Vec<(u64, Site, Value)>,
    pub stores: Vec<Store>,
    /// Each step that added to the events, with their number and the length of the last one's output.
    pub events: Vec<(u64, (usize, usize))>,
    pub visits: Vec<Visit>,
    /// Whether another execution could have other values.
    pub has_choices: bool,
}

pub struct Store {
    pub step: u64,
    pub object: u32,
    pub bytes: std::ops::Range<u64>,
    pieces: Vec<Piece>,
}

/// A call to unknown code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    pub site: Site,
    /// One that writes nothing is none.
    pub event: Option<u32>,
    pub behaviour: Behaviour,
    /// Empty if it gave none, or only poison for the poison that it was given.
    pub result: Vec<Given>,
}

impl Recording {
    /// The scalars that were stored, the latest first.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.stores.iter().rev().flat_map(|store| {
            let whole = store.pieces.iter().filter(|piece| piece.count == 1 || piece.lane.width % 8 == 0);
            whole.flat_map(move |piece| {
                let offset =
                    move |lane: u32| store.bytes.start + piece.offset + u64::from(lane * (piece.lane.width / 8));
                (0..piece.count).map(move |lane| Span { object: store.object, offset: offset(lane), ty: piece.lane })
            })
        })
    }

    fn note_events(&mut self, machine: &Machine) {
        let events = &machine.record().events;
        let progress = (events.len(), output(events.last()).len());
        if progress != self.events.last().map_or((0, 0), |(_, known)| *known) {
            self.events.push((machine.steps(), progress));
        }
    }

    /// Of the operation at `site`, which has just ended in the innermost frame.
    fn note_result(&mut self, program: &Program, machine: &Machine, site: Site) {
        let may_unwind = |op: &Op| matches!(&op.kind, OpKind::Call(call) if call.edges.is_some());
        if let Some(op) = program.op(site).filter(|op| op.result.count > 0 && !may_unwind(op))
            && !is_embedded(program, site.symbol)
        {
            self.results.push((machine.steps(), site, machine.register(machine.depth() - 1, op.result)));
        }
    }
}

impl Inquiry<'_> {
    pub(super) fn record(&mut self, side: Side, choices: &Witness) -> (Execution, Option<Recording>) {
        let (pair, options, lately) = (&self.found.pair, self.found.options(side), self.world.lately.clone());
        let (program, mut chooser, mut recording) = (pair.program(side), Replay(choices), Recording::default());
        let mut machine = pair.start(side, &options, &mut chooser, &mut self.solver, &mut self.world);
        let (mut callers, mut local_stores, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        lately.take();
        while machine.ending().is_none() && machine.steps() < MAX_STEPS {
            machine.switch_thread();
            let (site, depth) = (machine.site(), machine.depth());
            let Some(op) = program.op(site) else { break };
            let target = written(op).map(|(operand, pieces)| (local_place(&machine, op, operand), pieces));
            let goes_on = machine.step();
            let Lately { call, result, access } = lately.take();
            match (target, access) {
                (Some((Some((tag, bytes)), pieces)), _) => local_stores.push((tag, machine.steps(), bytes, pieces)),
                (Some((None, pieces)), Some((object, offset, size))) => {
                    let bytes = offset..offset.saturating_add(size);
                    recording.stores.push(Store { step: machine.steps(), object, bytes, pieces });
                }
                _ => {}
            }
            calls.extend(call.filter(|_| matches!(op.kind, OpKind::Call(_))).map(|call| (site, call, result)));
            recording.note_events(&machine);
            callers.resize(callers.len().max(depth), site);
            callers[depth - 1] = site;
            if goes_on && machine.depth() + usize::from(matches!(op.kind, OpKind::Return)) == depth {
                recording.note_result(program, &machine, callers[machine.depth() - 1]);
            }
        }
        let is_whole = machine.ending().is_some();
        let escaped = local_stores.into_iter().filter_map(|(tag, step, bytes, pieces)| {
            let object = machine.objects().get(tag)?.escaped.filter(|id| *id >= FIRST_ESCAPED)?;
            Some(Store { step, object, bytes, pieces })
        });
        recording.stores.extend(escaped);
        recording.stores.sort_by_key(|store| store.step);
        let execution = machine.finish();
        drop(machine);
        recording.has_choices = execution.record.choice_count > 0;
        let visits = calls.into_iter().map(|(site, (event, behaviour), slots)| {
            let result = slots.iter().map(|slot| self.world.given(slot)).collect();
            Visit { site, event, behaviour, result }
        });
        recording.visits = visits.collect();
        (execution, is_whole.then_some(recording))
    }
}

/// The operand that an operation writes through, and the scalars that it puts there.
fn written(op: &Op) -> Option<(usize, Vec<Piece>)> {
    match &op.kind {
        OpKind::Store(access) => Some((1, access.shape.pieces.to_vec())),
        OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. } => Some((0, access.shape.pieces.to_vec())),
        OpKind::Call(call)
            if matches!(call.callee, Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset)) =>
        {
            Some((0, Vec::new()))
        }
        _ => None,
    }
}

/// The bytes that an operation is about to write, if they are in one of the execution's own objects.
fn local_place(machine: &Machine, op: &Op, operand: usize) -> Option<(Tag, std::ops::Range<u64>)> {
    let number = |source: &Source| match source {
        Source::Register(register) => machine.register(machine.depth() - 1, *register).first()?.bits.as_u64(),
        Source::Bits(bits) => bits.to_u64(),
        _ => None,
    };
    let Source::Register(register) = op.operands[operand] else { return None };
    let pointer = machine.register(machine.depth() - 1, register).into_iter().next()?;
    let tag = pointer.provenance.as_tag().filter(|tag| tag.is_local())?.with_loan(0);
    let base: Term = machine.objects().get(tag)?.address();
    let offset = pointer.bits.resize(64, false).sub(&base).as_u64()?;
    let size = match &op.kind {
        OpKind::Store(access) | OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. } => access.shape.size,
        _ => number(op.operands.get(2)?)?,
    };
    Some((tag, offset..offset.saturating_add(size)))
}
