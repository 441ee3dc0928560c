//! Holds an access to the metadata that relates it to others.

use std::sync::Arc;

use crate::caveat::Caveat;
use crate::ir::Access as Mode;
use crate::lower::Aliasing;
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::stop::Step;

impl Machine<'_> {
    /// The optimizer takes memory to hold what a volatile load has just given.
    pub(in crate::machine) fn note_plain_access(&mut self, place: &Place) {
        if self.was_surprising(place) {
            self.note(Caveat::SurprisingVolatile);
        }
    }

    /// Whether a volatile load of some of these bytes gave what they did not hold.
    pub(in crate::machine) fn was_surprising(&self, place: &Place) -> bool {
        let surprising = &self.state.records.surprising;
        !surprising.is_empty() && !surprising.overlaps(place).is_false()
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
        self.doubt_types(place, &aliasing.typed, writes);
        if aliasing.scopes.is_empty() && aliasing.excluded.is_empty() {
            Ok(())
        } else {
            self.check_scopes(place, writes)
        }
    }
}
