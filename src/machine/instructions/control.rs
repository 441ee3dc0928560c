//! One instruction, and the way to the next.

use smallvec::smallvec;

use crate::caveat::Caveat;
use crate::domain::{BitVec, Bits, Term};
use crate::ir::{Flags, IntPredicate};
use crate::lower::{Edge, Op, OpKind, Source};
use crate::machine::Machine;
use crate::memory::{Lane, Value};
use crate::rules::{BranchOnUndefined, Choice, Domain, Ub};
use crate::stop::{Step, Stop};

impl<'a> Machine<'a> {
    pub(in crate::machine) fn execute(&mut self, op: &'a Op) -> Step {
        self.trace_step(op);
        let mut operands = self.read_all(&op.operands)?;
        self.keep_added_promises(op, &operands)?;
        let value = match &op.kind {
            OpKind::Compute(computation) => self.compute(op, computation, operands)?,
            &OpKind::Alloca { size, align, starts_dormant } => {
                let count = operands.first().map(|count| &count[0]);
                smallvec![self.alloca(size, count, align, starts_dormant, op.shape.lanes[0].width)?]
            }
            OpKind::Load(access) if access.atomic => self.atomic_load(access, &operands[0][0])?,
            OpKind::Store(access) if access.atomic => {
                self.atomic_store(access, &operands[1][0], &operands[0]).map(|()| Value::new())?
            }
            OpKind::Load(access) => self.load(access, &operands[0][0])?,
            OpKind::Store(access) => self.store(access, &operands[1][0], &operands[0]).map(|()| Value::new())?,
            OpKind::CmpXchg { access, weak } => self.compare_exchange(access, *weak, &operands)?,
            OpKind::AtomicRmw { access, op, context } => self.read_modify_write(access, *op, *context, &operands)?,
            OpKind::Fence(order) => self.fence(order).map(|()| Value::new())?,
            OpKind::VaArg => self.va_arg(&operands[0][0], &op.shape)?,
            OpKind::LandingPad { .. } => self.landed(&op.shape)?,
            OpKind::Call(call) => {
                self.note_in_comparison(call.contract.result.caveat);
                if let (Some(callees), Some(target)) = (&call.callees, operands.last()) {
                    self.check_callee(&target[0], callees)?;
                }
                return self.call(op, call, operands);
            }
            OpKind::Return => {
                let value = operands.pop().unwrap_or_default();
                self.note_fresh_result(&value)?;
                return self.leave(value);
            }
            OpKind::Funclet(funclet) => return self.funclet(funclet, &operands),
            OpKind::Resume => return self.resume(operands.remove(0)),
            OpKind::Jump(edge) => return self.jump(edge),
            OpKind::Branch(edges) => {
                let condition = self.branch_operand(&operands[0][0])?;
                let holds = self.decide(&condition)?;
                return self.jump(&edges[usize::from(!holds)]);
            }
            OpKind::Switch { cases, default } => return self.switch(&operands[0][0], cases, default),
            OpKind::IndirectBranch(edges) => return self.indirect_branch(&operands[0][0], edges),
            OpKind::Unreachable => return Err(Ub::Unreachable.into()),
            OpKind::Undefined(rule) => return Err((*rule).into()),
            OpKind::Unsupported(construct) => return Err(Stop::unsupported(construct)),
        };
        self.write(op.result, value)?;
        self.frame_mut().pc += 1;
        Ok(())
    }

    fn keep_added_promises(&mut self, op: &Op, operands: &[Value]) -> Step {
        let broken = self.options.broken_promises.iter().find(|own| (own.block, own.index) == (op.block, op.index));
        let Some((broken, pointer)) = broken.zip(operands.last().and_then(|last| last.first())) else { return Ok(()) };
        let has_object = Term::truth(self.depth() == 1 && !pointer.provenance.is_none()).and(&pointer.poison.not());
        self.ub_if(&has_object.and(&pointer.bits.is_zero().not()), broken.rule)
    }

    pub(in crate::machine) fn jump(&mut self, edge: &Edge) -> Step {
        let values = edge.moves.iter().map(|(_, source)| self.read(source)).collect::<Step<Vec<_>>>()?;
        for ((register, _), value) in edge.moves.iter().zip(values) {
            self.write(*register, value)?;
        }
        self.frame_mut().pc = edge.target;
        Ok(())
    }

    /// LangRef, "`callees` Metadata".
    fn check_callee(&mut self, target: &Lane, callees: &[Source]) -> Step {
        let (target, mut is_listed) = (self.require_defined(target, Ub::UndefinedAddress)?, Term::truth(false));
        for callee in self.read_all(callees)?.iter().flatten().filter(|callee| callee.width() == target.width()) {
            is_listed = is_listed.or(&self.compare_pointers(IntPredicate::Eq, Flags::empty(), &target, callee)?.bits);
        }
        self.ub_if(&is_listed.not(), Ub::Callees)
    }

    /// LangRef, `br` and `switch`, with the `branch-on-undefined` switch.
    fn branch_operand(&mut self, lane: &Lane) -> Step<Term> {
        Ok(match self.options.semantics.branch_on_undefined {
            BranchOnUndefined::Ub => self.require_defined(lane, Ub::BranchOnUndefined)?.bits,
            BranchOnUndefined::Choice => self.settle(Choice::Branch, smallvec![lane.clone()])?.remove(0).bits,
        })
    }

    fn switch(&mut self, lane: &Lane, cases: &[(BitVec, Edge)], default: &Edge) -> Step {
        let value = self.branch_operand(lane)?;
        if let Some(value) = value.as_constant() {
            return self
                .jump(cases.binary_search_by(|(case, _)| case.cmp(value)).map_or(default, |found| &cases[found].1));
        }
        // The cases that share a block share a path.
        let mut groups: indexmap::IndexMap<u32, (Term, &Edge)> = indexmap::IndexMap::new();
        for (case, edge) in cases.iter().filter(|(_, edge)| edge.target != default.target) {
            let (matches, _) = groups.entry(edge.target).or_insert((Term::truth(false), edge));
            *matches = matches.or(&value.equals(&case.clone().into()));
        }
        for (matches, edge) in groups.values() {
            if self.decide(matches)? {
                return self.jump(edge);
            }
        }
        self.jump(default)
    }

    fn indirect_branch(&mut self, address: &Lane, edges: &[Edge]) -> Step {
        let target = self.branch_operand(address)?;
        for edge in edges {
            let label = self.symbol_pointer(self.frame().code.symbol, 1 + edge.block.0, address.width())?;
            if self.decide(&label.bits.equals(&target))? {
                // Only `blockaddress` gives an address that means the same block on both sides.
                if self.resolve(&address.provenance)? != label.provenance {
                    self.note_in_comparison(Some(Caveat::BlockAddress));
                }
                return self.jump(edge);
            }
        }
        Err(Ub::BadIndirectBranch.into())
    }
}
