//! Atomic operations, on one thread.

use smallvec::smallvec;

use super::Machine;
use super::access::{Demand, Place};
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, BinaryOp, Flags, IntPredicate, RmwOp};
use crate::lower::Access;
use crate::memory::{Lane, Value};
use crate::rules::float::library::{self, OnNan};
use crate::rules::float::{self, Context};
use crate::rules::integer::{self, Sign, bounded};
use crate::rules::{Choice, Domain, Scalar, Ub};
use crate::stop::{Step, Stop};

impl Machine<'_> {
    fn begin_atomic(&mut self, access: &Access, pointer: &Lane) -> Step<(Place, Value)> {
        self.state.interactions += 1;
        if access.volatile {
            self.state.record.caveats.unchecked = Some("a volatile atomic operation");
        }
        let place = self.locate(pointer, Demand::of(access, Mode::all()))?;
        self.check_metadata(&place, access, Mode::all())?;
        let old = self.read_value(&place, &access.shape, &access.promises)?;
        Ok((place, old))
    }

    /// LangRef, `cmpxchg`. Whether it stores hangs on the comparison, as a branch would.
    pub(super) fn compare_exchange(&mut self, access: &Access, weak: bool, operands: &[Value]) -> Step<Value> {
        let (place, old) = self.begin_atomic(access, &operands[0][0])?;
        let equal = self.compare_pointers(IntPredicate::Eq, Flags::empty(), &old[0], &operands[1][0])?;
        let equal = self.require_defined(&equal, Ub::BranchOnUndefined)?.bits;
        let spurious = self.choose(Choice::WeakExchange, 1, &equal.and(&Term::truth(weak)))?;
        let succeeds = self.decide(&equal.and(&spurious.not()))?;
        if succeeds {
            self.write_value(&place, &access.shape, &operands[2])?;
        }
        Ok(smallvec![old[0].clone(), Lane::defined(Term::truth(succeeds))])
    }

    /// LangRef, `atomicrmw`.
    pub(super) fn read_modify_write(&mut self, access: &Access, op: RmwOp, context: Option<Context>, operands: &[Value]) -> Step<Value> {
        let (place, old) = self.begin_atomic(access, &operands[0][0])?;
        let mut new = operands[1].clone();
        for (lane, old) in new.iter_mut().zip(&old).filter(|_| op != RmwOp::Xchg) {
            *lane = match context {
                Some(context) => self.modify_float(op, context, &old.scalar(), &lane.scalar())?,
                None => self.modify_integer(op, &old.scalar(), &lane.scalar())?,
            }
            .into();
        }
        self.write_value(&place, &access.shape, &new)?;
        Ok(old)
    }

    fn modify_integer(&mut self, op: RmwOp, old: &Scalar<Term>, operand: &Scalar<Term>) -> Step<Scalar<Term>> {
        let (a, b) = (&old.bits, &operand.bits);
        let from = |bits| Scalar { bits, poison: old.poison.or(&operand.poison) };
        let mut binary = |op| integer::binary(self, op, Flags::empty(), old, operand);
        Ok(match op {
            RmwOp::Add => binary(BinaryOp::Add)?,
            RmwOp::Sub => binary(BinaryOp::Sub)?,
            RmwOp::And => binary(BinaryOp::And)?,
            RmwOp::Or => binary(BinaryOp::Or)?,
            RmwOp::Xor => binary(BinaryOp::Xor)?,
            RmwOp::Nand => from(a.and(b).not()),
            RmwOp::Max => bounded::max(Sign::Signed, old, operand),
            RmwOp::Min => bounded::min(Sign::Signed, old, operand),
            RmwOp::UMax => bounded::max(Sign::Unsigned, old, operand),
            RmwOp::UMin => bounded::min(Sign::Unsigned, old, operand),
            RmwOp::UIncWrap => from(a.ult(b).select(&a.add(&a.like(1)), &a.like(0))),
            RmwOp::UDecWrap => from(a.is_zero().or(&b.ult(a)).select(b, &a.sub(&a.like(1)))),
            RmwOp::USubCond => from(a.ult(b).select(a, &a.sub(b))),
            RmwOp::USubSat => bounded::saturating_sub(Sign::Unsigned, old, operand),
            _ => return Err(Stop::unsupported("this `atomicrmw` on integers")),
        })
    }

    fn modify_float(&mut self, op: RmwOp, context: Context, old: &Scalar<Term>, operand: &Scalar<Term>) -> Step<Scalar<Term>> {
        match op {
            RmwOp::FAdd => float::binary(self, BinaryOp::FAdd, context, old, operand),
            RmwOp::FSub => float::binary(self, BinaryOp::FSub, context, old, operand),
            RmwOp::FMax => library::max(self, context, OnNan::XNUM, [old, operand]),
            RmwOp::FMin => library::min(self, context, OnNan::XNUM, [old, operand]),
            RmwOp::FMaximum => library::max(self, context, OnNan::XIMUM, [old, operand]),
            RmwOp::FMinimum => library::min(self, context, OnNan::XIMUM, [old, operand]),
            RmwOp::FMaximumNum => library::max(self, context, OnNan::XBOTH, [old, operand]),
            RmwOp::FMinimumNum => library::min(self, context, OnNan::XBOTH, [old, operand]),
            _ => Err(Stop::unsupported("this `atomicrmw` on floats")),
        }
    }
}
