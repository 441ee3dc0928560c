//! Metadata that relates accesses: scoped `noalias` and `!tbaa`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::byte_set::Accesses;
use crate::caveat::Caveat;
use crate::ir::Access as Mode;
use crate::lower::{Aliasing, TypePath};
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::stop::Step;

/// What has been accessed with each type.
pub type TypeLog = FxHashMap<TypePath, Accesses>;

impl Machine<'_> {
    /// The optimizer takes memory to hold what a volatile load has just given.
    pub(in crate::machine) fn note_plain_access(&mut self, place: &Place) {
        let surprising = &self.state.records.surprising;
        if !surprising.is_empty() && !surprising.overlaps(place).is_false() {
            self.note(Caveat::SurprisingVolatile);
        }
    }

    pub(in crate::machine) fn check_metadata(
        &mut self,
        place: &Place,
        aliasing: Option<&Arc<Aliasing>>,
        mode: Mode,
    ) -> Step {
        let Some(aliasing) = aliasing else { return Ok(()) };
        let writes = mode.contains(Mode::WRITE);
        if aliasing.invariant {
            self.note_invariant_load(place);
        }
        for part in aliasing.typed.iter().filter(|part| part.offset < place.size) {
            let place = Place { size: part.size.min(place.size - part.offset), ..place.byte(part.offset) };
            let others = self.state.records.types.iter().filter(|(other, _)| !other.may_alias(&part.path));
            let conflicts: Vec<_> = others.map(|(_, accesses)| accesses.conflicts(&place, writes)).collect();
            conflicts.into_iter().for_each(|conflict| self.state.path.doubt(conflict));
            self.state.records.types.entry(part.path.clone()).or_default().insert(&place, writes);
        }
        if aliasing.scopes.is_empty() && aliasing.excluded.is_empty() {
            Ok(())
        } else {
            self.check_scopes(place, writes)
        }
    }
}
