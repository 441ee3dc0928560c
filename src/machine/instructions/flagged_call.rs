//! LangRef, "Fast-Math Flags", on a call that is not of a pure intrinsic.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Flags, Name};
use crate::lower::{Call, LaneKind, Op};
use crate::machine::Machine;
use crate::machine::state::execution::FlaggedArgument;
use crate::memory::{Lane, Value};
use crate::rules::float::{self, Context};
use crate::stop::Step;

/// A float among the arguments, with the call's flags in its own format.
struct FloatLane<'v> {
    position: usize,
    lane: &'v Lane,
    context: Context,
    is_scalar: bool,
}

impl FloatLane<'_> {
    /// Of a vector, LangRef does not say which lanes of the result one lane spoils.
    fn spoils_result(&self) -> bool {
        self.is_scalar && self.lane.poison.is_false() && self.context.rules_out(&self.lane.bits).is_true()
    }
}

fn float_lanes<'v>(call: &'v Call, context: Context, arguments: &'v [Value]) -> impl Iterator<Item = FloatLane<'v>> {
    let lanes = arguments.iter().zip(&call.contract.parameters).flat_map(|(argument, parameter)| {
        argument.iter().zip(&parameter.shape.lanes).map(|(lane, ty)| (lane, ty, argument.len() == 1))
    });
    lanes.enumerate().filter_map(move |(position, (lane, ty, is_scalar))| {
        let LaneKind::Float(format) = ty.kind else { return None };
        Some(FloatLane { position, lane, context: Context { format, ..context }, is_scalar })
    })
}

impl Machine<'_> {
    /// Notes the arguments on which the flags bear in a way that LangRef leaves open.
    pub(in crate::machine) fn note_flagged_arguments(&mut self, call: &Call, callee: &Name, arguments: &[Value]) {
        let Some(context) = call.float_flags else { return };
        for FloatLane { position, lane, context, .. } in
            float_lanes(call, context, arguments).filter(|own| !own.spoils_result())
        {
            // Poison may be refined to a value that is ruled out.
            if context.flags.intersects(Flags::NNAN | Flags::NINF) && !lane.poison.is_false() {
                self.note(Caveat::FlaggedArgument);
            }
            if !context.bears_on(&lane.bits).is_false() {
                self.note(Caveat::FlaggedArgument);
                // Only a comparison asks which they were.
                if self.world.is_some() {
                    let (callee, bits) = (callee.clone(), lane.bits.as_constant().cloned());
                    self.state.path.note_flagged_argument(FlaggedArgument { callee, position, bits });
                }
            }
        }
    }

    /// It reads the arguments again, so they are still in the caller's registers.
    pub(super) fn flag_result(&mut self, op: &Op, call: &Call, context: Context, result: &mut Value) -> Step {
        let has_promises = context.flags.intersects(Flags::NNAN | Flags::NINF);
        let arguments = if has_promises { self.read_all(&op.operands)? } else { Vec::new() };
        let is_spoiled = Term::truth(float_lanes(call, context, &arguments).any(|own| own.spoils_result()));
        for lane in result {
            *lane = float::apply_flags(self, context, lane.scalar().poison_if(&is_spoiled))?.into();
        }
        Ok(())
    }
}
