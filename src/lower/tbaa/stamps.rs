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

/// What a store leaves on its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoreStamp {
    /// It also tells where the store is.
    pub stamp: TypeStamp,
    /// That of a load with the same tag.
    pub ty: TypeStamp,
}

impl StoreStamp {
    pub const NONE: Self = Self { stamp: 0, ty: 0 };
}

impl Program {
    /// Nothing, if the numbers have run out.
    pub fn load_stamp(&self, tag: &TypePath) -> Option<TypeStamp> {
        self.stamp(tag, None)
    }

    pub fn store_stamp(&self, tag: &TypePath, site: Site) -> Option<StoreStamp> {
        Some(StoreStamp { stamp: self.stamp(tag, Some(site))?, ty: self.load_stamp(tag)? })
    }

    /// The last number is left for memory's own use.
    fn stamp(&self, tag: &TypePath, store: Option<Site>) -> Option<TypeStamp> {
        let mut all = self.stamps.lock();
        let store = store.filter(|_| all.len() < MAX_SITES || all.contains(&(tag.clone(), store)));
        (all.insert_full((tag.clone(), store)).0 + 1).try_into().ok().filter(|stamp| *stamp < TypeStamp::MAX)
    }

    /// The tag and the store that a stamp stands for.
    pub fn stamped(&self, stamp: TypeStamp) -> Option<(TypePath, Option<Site>)> {
        self.stamps.lock().get_index(usize::from(stamp).checked_sub(1)?).cloned()
    }
}
