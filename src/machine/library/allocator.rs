//! Functions that `allockind` declares to be an allocator's, as Rust's are.
//!
//! On a concrete input such a function allocates or frees and does nothing else, which is one thing that it may do. A
//! proof has to allow for all the others, so there it stays unknown code.

use smallvec::smallvec;

use crate::domain::Bits;
use crate::ir::{AllocKind, Attribute, Marker};
use crate::lower::{Op, SymbolId};
use crate::machine::Machine;
use crate::memory::{Allocator, Lane, ObjectKind, Value};
use crate::rules::Ub;
use crate::stop::Step;

const HEAP: ObjectKind = ObjectKind::Heap(Allocator::Malloc);
/// Where no argument gives the alignment.
const USUAL_ALIGN: u64 = 16;

/// What the attributes say, with the positions of the arguments.
pub struct Signature {
    kind: AllocKind,
    /// Their product is the size.
    factors: Vec<usize>,
    align: Option<usize>,
    pointer: Option<usize>,
}

impl Machine<'_> {
    /// Nothing, unless the attributes of the current call and of its callee say all that it does.
    pub(super) fn allocator_signature(&self, op: &Op, callee: SymbolId, arguments: &[Value]) -> Option<Signature> {
        self.world.as_ref().filter(|world| !world.is_symbolic())?;
        let (declared, call) =
            (self.program.function(callee)?, self.program.instruction(self.site())?.operation.call()?);
        let attributes = || call.attributes.iter().chain(declared.attributes.iter());
        let kind =
            attributes().find_map(|own| if let Attribute::AllocKind(kind) = own { Some(*kind) } else { None })?;
        let factors = attributes().find_map(|own| match *own {
            Attribute::AllocSize { size, count } => {
                Some([size].into_iter().chain(count).map(|own| own as usize).collect())
            }
            _ => None,
        });
        let marked = |marker| {
            let on_call = call.arguments.iter().position(|own| own.attributes.has(marker));
            on_call.or_else(|| declared.parameters.iter().position(|own| own.attributes.has(marker)))
        };
        let (align, pointer) = (marked(Marker::AllocAlign), marked(Marker::AllocPtr));
        let signature = Signature { kind, factors: factors.unwrap_or_default(), align, pointer };
        let mut named = signature.factors.iter().chain(&align).chain(&pointer);
        let gives_object =
            matches!(&op.shape.lanes[..], [lane] if lane.is_pointer() && lane.width == self.program.pointer_width());
        let fits = match kind.contains(AllocKind::FREE) {
            true => pointer.is_some() && op.shape.lanes.is_empty(),
            false => {
                gives_object && !signature.factors.is_empty() && kind.contains(AllocKind::REALLOC) == pointer.is_some()
            }
        };
        (fits && named.all(|index| arguments.get(*index).is_some_and(|own| own.len() == 1))).then_some(signature)
    }

    /// LangRef, `allockind`.
    pub(super) fn call_allocator(&mut self, signature: &Signature, arguments: &[Value]) -> Step<Value> {
        let old = signature.pointer.map(|index| &arguments[index][0]);
        if let Some(old) = old.filter(|_| signature.kind.contains(AllocKind::FREE)) {
            return self.free(old, HEAP).map(|()| Value::new());
        }
        let mut number = |index: usize| {
            self.require_number(&arguments[index][0], Ub::UndefinedSize).map(|own| own.to_u64().unwrap_or(u64::MAX))
        };
        let size =
            signature.factors.iter().try_fold(1, |size: u128, index| Step::Ok(size * u128::from(number(*index)?)))?;
        let align = signature.align.map_or(Ok(USUAL_ALIGN), number)?;
        // The optimizer may drop a call that has to fail, and take it to have succeeded.
        if !align.is_power_of_two() || size >> (self.program.pointer_width() - 1) != 0 {
            self.note(crate::caveat::Caveat::LibraryVaries);
        }
        if !align.is_power_of_two() || self.allocation_fails(size)? {
            return Ok(smallvec![Lane::constant(self.program.pointer_width(), 0)]);
        }
        let is_blank = signature.kind.intersects(AllocKind::UNINITIALIZED | AllocKind::REALLOC);
        self.state.memory.count_store();
        let new =
            self.allocate_here(HEAP, size as u64, align, signature.kind.contains(AllocKind::ZEROED) || !is_blank)?;
        if let Some(old) = old
            && !self.is_null(old, Ub::UndefinedAddress)?
        {
            let (_, old_size) = self.freeable(old, HEAP)?;
            let kept = self.concretize(&old_size.resize(64, false))?.low_u64().min(size as u64);
            self.copy(&new, old, kept, false)?;
            self.free(old, HEAP)?;
        }
        Ok(smallvec![new])
    }
}
