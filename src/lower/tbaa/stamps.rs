//! Numbers for typed accesses, small enough for memory to keep one for each byte.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::TypePath;
use crate::lower::{Program, Site, TypeStamp};

/// Past so many, stores with the same tag share a stamp.
const MAX_SITES: usize = 3 << 14;

type Accesses = IndexSet<(TypePath, Option<Site>), FxBuildHasher>;

/// Numbered from 1, as they are first needed.
#[derive(Debug, Default)]
pub struct Stamps(Mutex<Accesses>);

impl Stamps {
    fn lock(&self) -> MutexGuard<'_, Accesses> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Program {
    /// The stamp for a tag, which for a `store` also tells where that is. Nothing, if the numbers have run out.
    pub fn stamp(&self, tag: &TypePath, store: Option<Site>) -> Option<TypeStamp> {
        let mut all = self.stamps.lock();
        let store = store.filter(|_| all.len() < MAX_SITES || all.contains(&(tag.clone(), store)));
        (all.insert_full((tag.clone(), store)).0 + 1).try_into().ok()
    }

    /// The tag and the store that a stamp stands for.
    pub fn stamped(&self, stamp: TypeStamp) -> Option<(TypePath, Option<Site>)> {
        self.stamps.lock().get_index(usize::from(stamp).checked_sub(1)?).cloned()
    }
}
