//! `errno` as one of the world's objects, which the caller can read and a pointer may lead to.

use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, FloatClasses};
use crate::lower::{Call, Contract, LaneKind, LaneType, Op, Shape};
use crate::machine::Machine;
use crate::machine::memory::access::{Holder, Place};
use crate::memory::{Byte, ERRNO, ID_WIDTH, Lane, Value, encode};
use crate::rules::{Choice, Domain, Ub, float};
use crate::stop::Step;

/// What `errno` expands to in the C libraries of Linux, Apple's systems, Android and Windows.
const LOCATORS: [&str; 4] = ["__errno_location", "__error", "__errno", "_errno"];
/// `EDOM` and `ERANGE`, which all of those agree on.
const DOMAIN: u128 = 33;
const RANGE: u128 = 34;

pub fn is_locator(name: &str, call: &Contract) -> bool {
    LOCATORS.contains(&name)
        && call.parameters.is_empty()
        && matches!(call.result_shape.lanes[..], [ty] if ty.is_pointer())
}

impl Machine<'_> {
    pub(in crate::machine) fn errno_id(&mut self) -> Term {
        Term::constant(ID_WIDTH, self.world().global(ERRNO).into())
    }

    pub(in crate::machine) fn errno_pointer(&mut self, width: u32) -> Step<Lane> {
        let id = self.errno_id();
        self.outside_pointer(id, &Term::zero(width))
    }

    /// What a function of `math.h` that gave `result` leaves in `errno`, unless its attributes say that it leaves nothing.
    ///
    /// A domain error is reported. An infinite result may be, as LLVM turns `pow(x, 2)` into a product.
    pub(in crate::machine) fn report_math_error(
        &mut self,
        op: &Op,
        (call, declared): (&Call, &Contract),
        arguments: &[Value],
        result: &Value,
    ) -> Step {
        let ([result], [LaneType { kind: LaneKind::Float(format), .. }]) = (&result[..], &op.shape.lanes[..]) else {
            return Ok(());
        };
        if !(call.contract.memory.errno & declared.memory.errno).contains(Mode::WRITE) {
            return Ok(());
        }
        let types = call.contract.parameters.iter().flat_map(|parameter| &parameter.shape.lanes);
        let floats: Vec<_> =
            arguments.iter().flatten().zip(types).filter(|(_, ty)| ty.kind == LaneKind::Float(*format)).collect();
        let is = |lane: &Lane, classes| float::is_class(*format, &lane.bits, classes);
        let none_is =
            |classes| floats.iter().fold(Term::truth(true), |none, (lane, _)| none.and(&is(lane, classes).not()));
        let is_domain_error = is(result, FloatClasses::NAN).and(&none_is(FloatClasses::NAN));
        let overflows = is(result, FloatClasses::INF).and(&none_is(FloatClasses::NAN | FloatClasses::INF));
        let reports = self.choose_for(&[&result.scalar()], Choice::Unspecified, 1, &overflows)?;
        let is_range_error = overflows.and(&reports);
        let is_error = is_domain_error.or(&is_range_error);
        if self.state.records.loans().scopes.iter().any(|scope| !scope.memory.errno.contains(Mode::WRITE)) {
            return self.ub_if(&is_domain_error.and(&result.poison.not()), Ub::MemoryEffects);
        }
        // A call that may be rewritten says nothing reliable, though no rewrite need make it fail. Nor does one that
        // has broken its promise not to fail.
        let may_be_rewritten = op.flags.intersects(float::REWRITES) && !self.avoids_disputes();
        let kept = call.float_flags.map_or(result.scalar(), |context| context.keep_promises(result.scalar()));
        let is_open = Term::truth(may_be_rewritten).or(&kept.poison);
        let changes = is_error.or(&is_open);
        if changes.is_false() {
            return Ok(());
        }
        let code = Lane::defined(is_domain_error.select(&Term::constant(32, DOMAIN), &Term::constant(32, RANGE)));
        let shape = Shape::scalar(LaneType::int(32));
        let place =
            Place { holder: Holder::Outside(self.errno_id()), offset: Term::zero(64), size: shape.size, loan: None };
        let old = self.peek(&place)?;
        let fresh = &mut |width| self.state.names.loose(width);
        let new = encode(&shape, &[code.poison_if(&is_open)], self.program.big_endian(), fresh);
        let bytes: Vec<Byte> = new.iter().zip(&old).map(|(new, old)| Byte::select(&changes, new, old, fresh)).collect();
        self.poke(&place, &bytes)
    }
}
