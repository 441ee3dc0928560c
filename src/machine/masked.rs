//! Vector loads and stores that touch only some lanes.

use super::Machine;
use super::access::Demand;
use super::effects::misfit;
use super::pointer::advanced;
use crate::domain::Bits;
use crate::ir::Access as Mode;
use crate::lower::{Call, Promises, Shape};
use crate::memory::{Lane, Value};
use crate::rules::Ub;
use crate::rules::intrinsic::{Effect, active_lanes};
use crate::stop::{Step, Stop};

/// Where the lanes lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    /// Each in its place in a vector.
    Vector,
    /// The active ones side by side.
    Packed,
    /// Each behind its own pointer.
    Scattered,
    /// A number of bytes apart, which is the operand after the pointer.
    Strided,
}

impl Machine<'_> {
    /// LangRef, "Masked Vector" intrinsics and the `llvm.vp` loads and stores.
    pub(super) fn access_masked(&mut self, effect: Effect, call: &Call, arguments: &[Value]) -> Step<Value> {
        use Effect::*;
        let spacing = match effect {
            ExpandLoad | CompressStore => Spacing::Packed,
            MaskedGather | MaskedScatter | VpGather | VpScatter => Spacing::Scattered,
            VpStridedLoad | VpStridedStore => Spacing::Strided,
            _ => Spacing::Vector,
        };
        let stores =
            matches!(effect, MaskedStore | MaskedScatter | CompressStore | VpStore | VpScatter | VpStridedStore);
        let has_length = matches!(effect, VpLoad | VpStore | VpGather | VpScatter | VpStridedLoad | VpStridedStore);
        let at_pointer = usize::from(stores);
        let at_mask = at_pointer + 1 + usize::from(spacing == Spacing::Strided);
        let (Some(mask), after) = (arguments.get(at_mask), arguments.get(at_mask + 1)) else { return Err(misfit()) };
        let (pointers, shape) = (
            &arguments[at_pointer],
            if stores { &call.contract.parameters[0].shape } else { &call.contract.result_shape },
        );
        let pointer_count = if spacing == Spacing::Scattered { mask.len() } else { 1 };
        if shape.lanes.len() != mask.len()
            || pointers.len() != pointer_count
            || mask.iter().any(|lane| lane.width() != 1)
        {
            return Err(misfit());
        }
        let element = Shape::scalar(*shape.lanes.first().ok_or_else(misfit)?);
        if shape.lanes[0].width % 8 != 0 {
            return Err(Stop::unsupported("a masked access to lanes that are not whole bytes"));
        }

        let mut active: Vec<_> = mask.iter().map(Lane::scalar).collect();
        let mut result: Value = match after {
            Some(passed) if !has_length && !stores => passed.clone(),
            _ => shape.lanes.iter().map(|ty| Lane::poison(ty.width)).collect(),
        };
        if has_length {
            active =
                active_lanes(self, &active, &after.and_then(|length| length.first()).ok_or_else(misfit)?.scalar())?;
        }
        if result.len() != active.len() {
            return Err(misfit());
        }
        let mut done = 0;
        for (index, is_active) in active.into_iter().enumerate() {
            let is_active = self.require_defined(&is_active.into(), Ub::UndefinedSize)?;
            if !self.decide(&is_active.bits)? {
                continue;
            }
            let pointer = match spacing {
                Spacing::Vector => advanced(&pointers[0], index as u64 * element.size),
                Spacing::Packed => advanced(&pointers[0], done * element.size),
                Spacing::Scattered => pointers[index].clone(),
                Spacing::Strided => {
                    let (base, stride) = (&pointers[0], arguments[at_pointer + 1].first().ok_or_else(misfit)?);
                    let offset = stride.bits.resize(base.width(), true).mul(&base.bits.like(index as u128));
                    Lane { bits: base.bits.add(&offset), ..base.clone() }.poison_if(&stride.poison)
                }
            };
            done += 1;
            let mode = if stores { Mode::WRITE } else { Mode::READ };
            let place = self
                .locate(&pointer, Demand { mode, null_is_valid: call.null_is_valid, ..Demand::probe(element.size) })?;
            if stores {
                self.write_value(&place, &element, &arguments[0][index..=index])?;
            } else {
                result[index] = self.read_value(&place, &element, &Promises::default())?.remove(0);
            }
        }
        Ok(if stores { Value::new() } else { result })
    }
}
