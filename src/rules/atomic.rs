//! What the orderings mean, and what an atomic read-modify-write leaves in memory.

use super::float::library::{self, OnNan};
use super::float::{self, Context};
use super::integer::{self, Sign, bounded};
use super::{Domain, Scalar, Step};
use crate::domain::Bits;
use crate::ir::{AtomicOrdering, BinaryOp, Flags, Name, RmwOp};

/// LangRef, `syncscope`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    SingleThread,
    Target(Name),
    #[default]
    System,
}

impl Scope {
    /// Whether it is sure to take in all the threads that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        self == other || *self == Self::System || *other == Self::SingleThread
    }
}

/// LangRef, "Atomic Memory Ordering Constraints".
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Order {
    /// Nothing for a plain access.
    pub ordering: Option<AtomicOrdering>,
    pub scope: Scope,
}

impl Order {
    pub const MONOTONIC: Self = Self { ordering: Some(AtomicOrdering::Monotonic), scope: Scope::System };
    pub const RELEASE: Self = Self { ordering: Some(AtomicOrdering::Release), scope: Scope::System };
    pub const SEQ_CST: Self = Self { ordering: Some(AtomicOrdering::SeqCst), scope: Scope::System };

    pub fn new(ordering: Option<AtomicOrdering>, scope: Option<&Name>) -> Self {
        let scope = match scope {
            Some(name) if &**name == "singlethread" => Scope::SingleThread,
            Some(name) if !name.is_empty() => Scope::Target(name.clone()),
            _ => Scope::System,
        };
        Self { ordering, scope }
    }

    /// Whether it is `monotonic` at least.
    pub fn is_ordered(&self) -> bool {
        self.ordering.is_some_and(|ordering| ordering != AtomicOrdering::Unordered)
    }

    pub fn is_for_all_threads(&self) -> bool {
        self.scope == Scope::System
    }

    /// Whether it has that strength, for the threads in its scope.
    pub fn is_at_least(&self, least: AtomicOrdering) -> bool {
        use AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
        self.ordering.is_some_and(|own| match least {
            Unordered => true,
            Monotonic => own != Unordered,
            Acquire | Release | AcqRel => own == least || matches!(own, AcqRel | SeqCst),
            SeqCst => own == SeqCst,
        })
    }

    /// This and the next two are for any thread.
    pub fn acquires(&self) -> bool {
        self.is_for_all_threads() && self.is_at_least(AtomicOrdering::Acquire)
    }

    pub fn releases(&self) -> bool {
        self.is_for_all_threads() && self.is_at_least(AtomicOrdering::Release)
    }

    pub fn is_seq_cst(&self) -> bool {
        self.is_for_all_threads() && self.is_at_least(AtomicOrdering::SeqCst)
    }
}

/// The instruction that computes the same, if there is one.
pub fn instruction(op: RmwOp) -> Option<BinaryOp> {
    match op {
        RmwOp::Add => Some(BinaryOp::Add),
        RmwOp::Sub => Some(BinaryOp::Sub),
        RmwOp::And => Some(BinaryOp::And),
        RmwOp::Or => Some(BinaryOp::Or),
        RmwOp::Xor => Some(BinaryOp::Xor),
        _ => None,
    }
}

/// LangRef, `atomicrmw`. There is a `context` if the values are floats, and then `op` is one for floats.
pub fn update<D: Domain>(
    d: &mut D,
    op: RmwOp,
    context: Option<Context>,
    old: &Scalar<D::Bits>,
    operand: &Scalar<D::Bits>,
) -> Step<D> {
    let (x, y) = (&old.bits, &operand.bits);
    let both = [old, operand];
    if let Some(op) = instruction(op) {
        return integer::binary(d, op, Flags::empty(), old, operand);
    }
    let result = |bits| Ok(Scalar::computed(bits, both));
    match (op, context) {
        (RmwOp::Nand, _) => result(x.and(y).not()),
        (RmwOp::Min, _) => Ok(bounded::min(Sign::Signed, old, operand)),
        (RmwOp::Max, _) => Ok(bounded::max(Sign::Signed, old, operand)),
        (RmwOp::UMin, _) => Ok(bounded::min(Sign::Unsigned, old, operand)),
        (RmwOp::UMax, _) => Ok(bounded::max(Sign::Unsigned, old, operand)),
        (RmwOp::UIncWrap, _) => result(x.ult(y).select(&x.add(&x.like(1)), &x.like(0))),
        (RmwOp::UDecWrap, _) => result(x.is_zero().or(&y.ult(x)).select(y, &x.sub(&x.like(1)))),
        (RmwOp::USubCond, _) => result(x.ult(y).select(x, &x.sub(y))),
        (RmwOp::USubSat, _) => Ok(bounded::saturating_sub(Sign::Unsigned, old, operand)),
        (RmwOp::FAdd, Some(context)) => float::binary(d, BinaryOp::FAdd, context, old, operand),
        (RmwOp::FSub, Some(context)) => float::binary(d, BinaryOp::FSub, context, old, operand),
        (RmwOp::FMin, Some(context)) => library::min(d, context, OnNan::NumberIfQuiet, both),
        (RmwOp::FMax, Some(context)) => library::max(d, context, OnNan::NumberIfQuiet, both),
        (RmwOp::FMinimum, Some(context)) => library::min(d, context, OnNan::Nan, both),
        (RmwOp::FMaximum, Some(context)) => library::max(d, context, OnNan::Nan, both),
        (RmwOp::FMinimumNum, Some(context)) => library::min(d, context, OnNan::Number, both),
        (RmwOp::FMaximumNum, Some(context)) => library::max(d, context, OnNan::Number, both),
        (RmwOp::Xchg, _) => Ok(operand.clone()),
        _ => unreachable!("a floating-point operation on integers"),
    }
}
