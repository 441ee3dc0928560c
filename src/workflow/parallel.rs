//! Spreads work over threads.

use crate::budget::Budget;
use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};

use anyhow::Result;

/// Nested constants, types and terms are handled by recursion.
const STACK_BYTES: usize = 256 << 20;

/// Passes the result for each item to `receive`, in the order of the items. Its first error ends the work, and
/// no item is begun once the budget is spent.
pub fn map_in_order<T, R: Send>(
    items: impl Iterator<Item = T> + Send,
    jobs: usize,
    budget: Budget,
    work: impl Fn(T) -> R + Sync,
    mut receive: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let jobs = jobs.min(items.size_hint().1.unwrap_or(jobs));
    let mut items = items.take_while(|_| !budget.is_late());
    if jobs <= 1 {
        return items.try_for_each(|item| receive(work(item)));
    }
    let items = Mutex::new(items.enumerate());
    let next = || items.lock().ok()?.next();
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..jobs {
            let (sender, work) = (sender.clone(), &work);
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                std::iter::from_fn(next).all(|(index, item)| sender.send((index, work(item))).is_ok())
            })?;
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                receive(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
