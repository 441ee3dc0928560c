//! How much of the change several comparisons have checked between them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::compare::{Change, Share};
use crate::report::counted;

/// A callee of several functions counts once, and a block of it is checked if any of them has checked it.
#[derive(Default)]
pub struct Checked(BTreeMap<(String, String), Change>);

impl Checked {
    /// `scope` tells apart the comparisons that are of other modules.
    pub fn add(&mut self, scope: &str, changes: &[Change]) {
        for change in changes {
            let known = self.0.entry((scope.into(), change.function.to_string())).or_insert_with(|| change.clone());
            known.total = known.total.max(change.total);
            known.missed.retain(|block| change.missed.contains(block));
        }
    }

    fn internal(&self) -> impl Iterator<Item = &Change> {
        self.0.values().filter(|change| change.is_internal)
    }

    /// Nothing, if no block has changed.
    pub fn line(&self) -> Option<String> {
        let (all, internal) = (Share::of(self.0.values()), Share::of(self.internal()));
        let functions = counted(self.internal().count(), "internal function");
        let part =
            (internal.total > 0).then(|| format!(", with {} of {} in {functions}", internal.checked(), internal.total));
        (all.total > 0).then(|| format!("checked {all}{}", part.unwrap_or_default()))
    }

    pub fn json(&self) -> Value {
        let share = |share: Share| json!({"total": share.total, "checked": share.checked()});
        let mut report = share(Share::of(self.0.values()));
        report["internal"] = share(Share::of(self.internal()));
        report
    }
}
