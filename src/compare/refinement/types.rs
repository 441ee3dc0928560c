//! Whether AFTER's `!tbaa` tags forbid other code an access that BEFORE's allow.
//!
//! They do not if BEFORE accesses each tagged byte too, with a tag that sets at least as much apart.

use super::footprint::{Index, MAX_PAIRS};
use super::matching::Matcher;
use super::ordering::excuse;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::Traffic;
use crate::memory::{Trait, World};

impl Matcher<'_> {
    pub(super) fn types(&mut self, before: &Traffic, after: &Traffic) {
        let mut pairs = 0;
        for (path, accesses) in after.typed.iter().filter(|_| before.has_all_types()) {
            let stronger = || before.typed.iter().filter(|(own, _)| *own == path || path.generalizes(own));
            let is_kept = |access| stronger().any(|(_, all)| all.contains_key(access));
            let changed: Vec<_> = accesses.iter().filter(|(access, _)| !is_kept(*access)).collect();
            if changed.is_empty() {
                continue;
            }
            let index = Index::new(stronger().flat_map(|(_, all)| all.keys()));
            for (new, &site) in changed {
                let is_constant = <dyn World>::has(self.world, &new.object, Trait::ReadOnly);
                for offset in new.offsets() {
                    let mut is_bound = is_constant.clone();
                    for old in index.candidates(new, &offset) {
                        let has = old.has(&new.object, &offset);
                        pairs += usize::from(!has.is_constant());
                        is_bound = is_bound.or(&has);
                    }
                    if pairs > MAX_PAIRS {
                        return self.agreement.waive(&Term::truth(true), Caveat::ManyStores);
                    }
                    self.agreement.waive(&is_bound.not(), excuse(Caveat::NewType, site, None));
                }
            }
        }
    }
}
