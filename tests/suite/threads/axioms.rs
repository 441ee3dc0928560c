//! C++20's rules for atomics, read as plainly as can be: every graph is made, and then held against each rule.

use std::collections::BTreeSet;

use super::litmus::{Kind, Operation, Ordering, PLACES};

/// For each operation, the set of those that it is related to.
#[derive(Clone, PartialEq)]
struct Relation(Vec<u32>);

impl Relation {
    fn of(size: usize, holds: impl Fn(usize, usize) -> bool) -> Self {
        Self((0..size).map(|a| (0..size).filter(|b| holds(a, *b)).map(|b| 1 << b).sum()).collect())
    }

    fn has(&self, a: usize, b: usize) -> bool {
        self.0[a] >> b & 1 == 1
    }

    fn or(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own | other).collect())
    }

    fn then(&self, next: &Self) -> Self {
        let after = |set: &u32| (0..self.0.len()).filter(|b| set >> b & 1 == 1).fold(0, |all, b| all | next.0[b]);
        Self(self.0.iter().map(after).collect())
    }

    fn closure(&self) -> Self {
        let longer = self.or(&self.then(self));
        if longer == *self { longer } else { longer.closure() }
    }

    fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|a| !self.has(a, a))
    }
}

struct Graph<'a> {
    operations: &'a [Operation],
    /// For each operation that reads, the one whose store it reads. Nothing stands for the initial zero.
    sources: &'a [Option<usize>],
    /// For each place, its stores in modification order.
    orders: &'a [Vec<usize>],
}

fn read_by(operations: &[Operation], sources: &[Option<usize>], index: usize) -> u64 {
    sources[index].map_or(0, |source| operations[source].value)
}

fn writes(operations: &[Operation], sources: &[Option<usize>], index: usize) -> bool {
    match operations[index].kind {
        Kind::Store | Kind::Swap => true,
        Kind::Exchange(expected) => read_by(operations, sources, index) == expected,
        Kind::Load | Kind::Fence => false,
    }
}

impl Graph<'_> {
    fn writes(&self, index: usize) -> bool {
        writes(self.operations, self.sources, index)
    }

    fn is_fence(&self, index: usize) -> bool {
        self.operations[index].kind == Kind::Fence
    }

    fn ordering(&self, index: usize) -> Ordering {
        let has_failed = matches!(self.operations[index].kind, Kind::Exchange(_)) && !self.writes(index);
        if has_failed { Ordering::Monotonic } else { self.operations[index].ordering }
    }

    /// That of a store in its modification order, where the initial one has 0.
    fn position(&self, store: Option<usize>) -> usize {
        store.map_or(0, |store| {
            1 + self.orders[self.operations[store].place].iter().position(|own| *own == store).unwrap()
        })
    }

    fn relation(&self, holds: impl Fn(usize, usize) -> bool) -> Relation {
        Relation::of(self.operations.len(), holds)
    }

    fn only(&self, holds: impl Fn(usize) -> bool) -> Relation {
        self.relation(|a, b| a == b && holds(a))
    }

    fn sequenced_before(&self) -> Relation {
        self.relation(|a, b| a < b && self.operations[a].thread == self.operations[b].thread)
    }

    fn is_read_by(&self) -> Relation {
        self.relation(|a, b| self.sources[b] == Some(a))
    }

    fn has_load_buffering(&self) -> bool {
        !self.sequenced_before().or(&self.is_read_by()).closure().is_irreflexive()
    }

    fn is_consistent(&self) -> bool {
        let reads = |index: usize| self.operations[index].reads();
        let is_atomic = |index: usize| self.position(Some(index)) == self.position(self.sources[index]) + 1;
        if !(0..self.operations.len()).filter(|index| reads(*index) && self.writes(*index)).all(is_atomic) {
            return false;
        }
        let (same, sequenced, is_read_by) = (self.only(|_| true), self.sequenced_before(), self.is_read_by());
        let fences = self.only(|a| self.is_fence(a));

        let sequence = same.or(&is_read_by.then(&self.only(|a| self.writes(a))).closure());
        let release = self.only(|a| self.ordering(a).releases()).then(&same.or(&fences.then(&sequenced)));
        let acquire = same.or(&sequenced.then(&fences)).then(&self.only(|a| self.ordering(a).acquires()));
        let synchronizes = release.then(&sequence).then(&is_read_by).then(&acquire);
        let happens_before = sequenced.or(&synchronizes).closure();

        let is_one_place = |a: usize, b: usize| {
            a != b && !self.is_fence(a) && !self.is_fence(b) && self.operations[a].place == self.operations[b].place
        };
        let is_before_store = |a: usize, b: usize| {
            let own = self.position(if self.writes(a) { Some(a) } else { self.sources[a] });
            self.writes(b) && own < self.position(Some(b))
        };
        let coherence = self.relation(|a, b| is_one_place(a, b) && is_before_store(a, b)).or(&is_read_by).closure();
        if !happens_before.is_irreflexive() || !happens_before.then(&coherence).is_irreflexive() {
            return false;
        }

        let seq_cst = self.only(|a| self.ordering(a) == Ordering::SeqCst);
        let both_seq_cst = seq_cst.then(&synchronizes).then(&seq_cst);
        let strongly = sequenced.or(&both_seq_cst).or(&sequenced.then(&happens_before).then(&sequenced)).closure();
        let by_coherence =
            same.or(&fences.then(&happens_before)).then(&coherence).then(&same.or(&happens_before.then(&fences)));
        seq_cst.then(&strongly.or(&by_coherence)).then(&seq_cst).closure().is_irreflexive()
    }

    fn outcome(&self) -> u64 {
        let reads = (0..self.operations.len()).filter(|index| self.operations[*index].reads());
        let read = reads.map(|index| read_by(self.operations, self.sources, index));
        let left = self.orders.iter().map(|order| order.last().map_or(0, |store| self.operations[*store].value));
        read.chain(left).fold(9, |number, digit| number * 10 + digit)
    }
}

/// Each way of taking one from each list.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |ways, list| {
        ways.iter()
            .flat_map(|way| list.iter().map(move |next| [&way[..], std::slice::from_ref(next)].concat()))
            .collect()
    })
}

fn permutations(items: &[usize]) -> Vec<Vec<usize>> {
    let Some((first, rest)) = items.split_first() else { return vec![Vec::new()] };
    let insertions =
        |order: Vec<usize>| (0..=order.len()).map(move |at| [&order[..at], &[*first], &order[at..]].concat());
    permutations(rest).into_iter().flat_map(insertions).collect()
}

/// The outcomes of the graphs without load buffering, and those of all.
pub fn outcomes(operations: &[Operation]) -> [BTreeSet<u64>; 2] {
    let indices = 0..operations.len();
    let candidates = indices.clone().map(|index| {
        let own = &operations[index];
        let may_be_read = |other: &usize| {
            own.reads()
                && *other != index
                && operations[*other].place == own.place
                && !matches!(operations[*other].kind, Kind::Load | Kind::Fence)
        };
        indices.clone().filter(may_be_read).map(Some).chain([None]).collect()
    });
    let [mut plain, mut all] = [BTreeSet::new(), BTreeSet::new()];
    for sources in &product(candidates) {
        if !sources.iter().flatten().all(|source| writes(operations, sources, *source)) {
            continue;
        }
        let stores = |place| {
            indices
                .clone()
                .filter(move |index| operations[*index].place == place && writes(operations, sources, *index))
        };
        for orders in &product((0..PLACES).map(|place| permutations(&stores(place).collect::<Vec<_>>()))) {
            let graph = Graph { operations, sources, orders };
            if !plain.contains(&graph.outcome()) && graph.is_consistent() {
                all.insert(graph.outcome());
                plain.extend((!graph.has_load_buffering()).then(|| graph.outcome()));
            }
        }
    }
    [plain, all]
}
