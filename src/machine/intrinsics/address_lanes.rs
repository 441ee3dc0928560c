//! The vector intrinsics that compute with addresses and touch no memory.

use super::effects::misfit;
use super::masked::scalar;
use crate::domain::Bits;
use crate::lower::Call;
use crate::machine::Machine;
use crate::machine::instructions::pointer::int_to_pointer;
use crate::memory::{Lane, Value};
use crate::rules::Scalar;
use crate::stop::Step;

impl Machine<'_> {
    /// LangRef, `llvm.vp.ptrtoint` and `llvm.vp.inttoptr`.
    pub(in crate::machine) fn cast_pointers(&mut self, call: &Call, arguments: &[Value]) -> Step<Value> {
        let (types, [lanes, mask, length]) = (&call.contract.result_shape.lanes, arguments) else {
            return Err(misfit());
        };
        if lanes.len() != types.len() {
            return Err(misfit());
        }
        let mut result = Value::new();
        for ((lane, ty), enabled) in lanes.iter().zip(types).zip(self.enabled(mask, Some(length), types.len())?) {
            let cast = if ty.is_pointer() {
                int_to_pointer(lane, ty.width)
            } else {
                self.pointer_to_int(lane, true, ty.width)?
            };
            result.push(cast.poison_if(&enabled.bits.not().or(&enabled.poison)));
        }
        Ok(result)
    }

    /// LangRef, `llvm.loop.dependence.war.mask` and `raw.mask`: the lanes that end before the other access starts.
    pub(in crate::machine) fn dependence_mask(
        &mut self,
        store_is_first: bool,
        call: &Call,
        arguments: &[Value],
    ) -> Step<Value> {
        let (types, [first, second, size]) = (&call.contract.result_shape.lanes, arguments) else {
            return Err(misfit());
        };
        let (first, second, size) = (scalar(first)?, scalar(second)?, scalar(size)?.bits.as_u64().ok_or_else(misfit)?);
        if first.width() != second.width() || types.iter().any(|ty| ty.width != 1) {
            return Err(misfit());
        }
        let [a, b] = [first, second].map(|pointer| self.pointer_to_int(pointer, false, pointer.width()));
        let (a, b) = (a?.scalar(), b?.scalar());
        let bytes = |lanes: usize| a.bits.like(u128::from(size) * lanes as u128);
        let (difference, span) = (b.bits.sub(&a.bits), bytes(types.len()));
        let distance = difference.sign_bit().select(&difference.neg(), &difference);
        let wraps = distance.ult(&span).and(&a.bits.uadd_overflows(&span).or(&b.bits.uadd_overflows(&span)));
        let is_harmless = if store_is_first { difference.is_zero() } else { difference.sle(&bytes(0)) };
        let lane = |index| Scalar::computed(is_harmless.or(&bytes(index).ult(&distance)), [&a, &b]).poison_if(&wraps);
        Ok((0..types.len()).map(lane).map(Lane::from).collect())
    }
}
