//! `errno` as one of the world's objects, which the caller can read and a pointer may lead to.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::host::{self, MathErrors};
use crate::lower::{Call, Contract, LaneKind, LaneType, Op, Shape};
use crate::machine::Machine;
use crate::machine::memory::access::{Holder, Place};
use crate::memory::{Byte, ERRNO, ID_WIDTH, Lane, ObjectKind, Value, encode};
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

    /// With no world, it is a global of the host library.
    pub(in crate::machine) fn is_errno(&mut self, holder: &Holder) -> Term {
        match holder {
            Holder::Outside(id) => id.equals(&self.errno_id()),
            Holder::Local(tag) => {
                let variable = self.program.named(host::ERRNO_VARIABLE).map(ObjectKind::Global);
                Term::truth(Some(self.state.memory.objects().kind(*tag)) == variable)
            }
        }
    }

    pub(in crate::machine) fn errno_pointer(&mut self, width: u32) -> Step<Lane> {
        let id = self.errno_id();
        self.outside_pointer(id, &Term::zero(width))
    }

    /// What a function of `math.h` that gave `result` leaves in `errno`, unless its attributes say that it leaves nothing.
    ///
    /// C leaves open whether an underflow is reported, and LLVM drops some other reports with no leave from LangRef.
    /// BEFORE may do without those, and no proof rests on that. AFTER makes them all, as it does with glibc.
    pub(in crate::machine) fn report_math_error(
        &mut self,
        name: &str,
        op: &Op,
        call: &Call,
        arguments: &[Value],
        result: &Value,
    ) -> Step {
        let types = call.contract.parameters.iter().flat_map(|parameter| &parameter.shape.lanes);
        let lanes = arguments.iter().flatten().zip(types);
        let Some((first, LaneType { kind: LaneKind::Float(format), .. })) = lanes.clone().next() else { return Ok(()) };
        // `sincos` has no result.
        let result = result.first().unwrap_or(first);
        if !self.expects_errno {
            return Ok(());
        }
        let floats: Vec<_> =
            lanes.filter(|(_, ty)| ty.kind == LaneKind::Float(*format)).map(|(lane, _)| &lane.bits).collect();
        let MathErrors { domain, overflow, underflow } = MathErrors::of(name, *format, &floats, &result.bits);
        let has_poison = arguments.iter().flatten().fold(Term::truth(false), |any, lane| any.or(&lane.poison));
        let fails = domain.or(&overflow).or(&underflow).and(&has_poison.not());

        // A call that breaks its flags may have become another, which fails in another way or not at all.
        let kept = call.float_flags.map_or(result.scalar(), |context| context.keep_promises(result.scalar()));
        let breaks_flags = kept.poison.and(&has_poison.not());
        let may_be_silent = underflow.or(&overflow.and(&Term::truth(host::may_overflow_silently(name))));
        let may_be_silent = may_be_silent.or(&Term::truth(host::may_fail_silently(name)));
        let is_optional = breaks_flags.or(&may_be_silent.and(&fails));
        // One that may be rewritten says nothing reliable, though no rewrite need make it fail.
        let may_be_rewritten = Term::truth(op.flags.intersects(float::REWRITES));
        let is_free = Term::truth(!self.avoids_disputes());
        if !is_optional.or(&may_be_rewritten).or(&has_poison.and(&is_free.not())).is_false() {
            self.note(Caveat::OptionalErrno);
        }
        let mut differs = |when: &Term| -> Step<Term> {
            let when = when.and(&is_free);
            Ok(self.choose_for(&[&result.scalar()], Choice::Unspecified, 1, &when)?.and(&when))
        };
        let (reports, is_domain) = (fails.xor(&differs(&is_optional)?), domain.xor(&differs(&breaks_flags)?));
        if self.state.records.loans().forbid_writing_errno() {
            // A rewrite may bring in a call that fails, and poison may become an argument that does.
            let is_excused = may_be_rewritten.and(&is_free.not());
            return self.ub_if(&reports.and(&is_excused.not()).or(&has_poison.and(&is_free)), Ub::MemoryEffects);
        }
        let is_open = may_be_rewritten.or(&has_poison).and(&is_free);
        let changes = reports.or(&is_open);
        if changes.is_false() {
            return Ok(());
        }
        let code = Lane::defined(is_domain.select(&Term::constant(32, DOMAIN), &Term::constant(32, RANGE)));
        let shape = Shape::scalar(LaneType::int(32));
        let place =
            Place { holder: Holder::Outside(self.errno_id()), offset: Term::zero(64), size: shape.size, loan: Some(0) };
        self.count_as_written(&place, &changes)?;
        let old = self.peek(&place)?;
        let fresh = &mut |width| self.state.names.loose(width);
        let new = encode(&shape, &[code.poison_if(&is_open)], self.program.big_endian(), fresh);
        let bytes: Vec<Byte> = new.iter().zip(&old).map(|(new, old)| Byte::select(&changes, new, old, fresh)).collect();
        self.poke(&place, &bytes)
    }
}
