//! Dominance, by Lengauer and Tarjan's algorithm, and without recursion.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function};

const NONE: usize = usize::MAX;

pub(super) struct Dominators {
    /// One entry for each edge, in ascending order.
    predecessors: Vec<SmallVec<[BlockId; 4]>>,
    /// A block dominates those whose range starts within its own. An unreachable one has none.
    ranges: Vec<Option<std::ops::Range<usize>>>,
}

impl Dominators {
    /// Edges to missing blocks are left out.
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let successors =
            |block: BlockId| function.block(block).successors().filter(move |target| target.index() < count);
        let mut predecessors = vec![SmallVec::<[BlockId; 4]>::new(); count];
        for block in (0..count as u32).map(BlockId) {
            successors(block).for_each(|target| predecessors[target.index()].push(block));
        }

        let (mut numbers, mut order, mut parents) = (vec![NONE; count], Vec::new(), Vec::new());
        let mut pending = vec![(BlockId::ENTRY, 0)];
        while let Some((block, parent)) = pending.pop() {
            if numbers[block.index()] == NONE {
                numbers[block.index()] = order.len();
                pending.extend(successors(block).map(|target| (target, order.len())));
                order.push(block);
                parents.push(parent);
            }
        }
        let sources = |node: usize| predecessors[order[node].index()].iter().map(|block| numbers[block.index()]);
        let immediate = immediate_dominators(&parents, |node| sources(node).filter(|&source| source != NONE));

        // A dominator comes before its subtree in `order`, so sizes add up backward and ranges divide forward.
        let mut sizes = vec![1; order.len()];
        for node in (1..order.len()).rev() {
            sizes[immediate[node]] += sizes[node];
        }
        let (mut ranges, mut next_free) = (vec![None; count], vec![0; order.len()]);
        for (node, block) in order.iter().enumerate() {
            let start = next_free[immediate[node]];
            next_free[immediate[node]] += sizes[node];
            next_free[node] = start + 1;
            ranges[block.index()] = Some(start..start + sizes[node]);
        }
        Self { predecessors, ranges }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranges.get(block.index()).is_some_and(Option::is_some)
    }

    /// Whether every path from the entry to `block` goes through `dominator`.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let range = |block: BlockId| self.ranges.get(block.index())?.as_ref();
        range(block).is_none_or(|inner| range(dominator).is_some_and(|outer| outer.contains(&inner.start)))
    }

    /// Whether `block` can first be entered by one edge only.
    pub fn has_one_way_in(&self, block: BlockId) -> bool {
        let sources = self.predecessors.get(block.index()).into_iter().flatten();
        sources.filter(|&&source| !self.dominates(block, source)).nth(1).is_none()
    }
}

/// Nodes are numbered in depth-first order, and `parents` is the tree of that search.
fn immediate_dominators<I: Iterator<Item = usize>>(parents: &[usize], sources: impl Fn(usize) -> I) -> Vec<usize> {
    let count = parents.len();
    let mut forest = Forest { ancestor: vec![NONE; count], best: (0..count).collect(), semi: (0..count).collect() };
    let (mut immediate, mut waiting) = (vec![0; count], vec![SmallVec::<[usize; 2]>::new(); count]);
    for node in (1..count).rev() {
        for source in sources(node) {
            let best = forest.best_on_path(source);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        waiting[forest.semi[node]].push(node);
        forest.ancestor[node] = parents[node];
        for child in std::mem::take(&mut waiting[parents[node]]) {
            let best = forest.best_on_path(child);
            immediate[child] = if forest.semi[best] < forest.semi[child] { best } else { parents[node] };
        }
    }
    for node in 1..count {
        if immediate[node] != forest.semi[node] {
            immediate[node] = immediate[immediate[node]];
        }
    }
    immediate
}

struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator between `node` and its root. It compresses the path.
    fn best_on_path(&mut self, node: usize) -> usize {
        let up = |&node: &usize| Some(self.ancestor[node]).filter(|&ancestor| ancestor != NONE);
        let path: SmallVec<[usize; 8]> = std::iter::successors(Some(node), up).collect();
        for &node in path.iter().rev().skip(2) {
            let ancestor = self.ancestor[node];
            if self.semi[self.best[ancestor]] < self.semi[self.best[node]] {
                self.best[node] = self.best[ancestor];
            }
            self.ancestor[node] = self.ancestor[ancestor];
        }
        self.best[node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `goal` can be reached from the entry without passing `avoided`.
    fn reaches(edges: &[[usize; 2]], avoided: usize, goal: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; edges.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block], true) {
                pending.extend(edges[block]);
            }
        }
        seen[goal]
    }

    #[test]
    fn dominance_is_that_every_path_passes() {
        use rand::{Rng, SeedableRng};
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for count in (2..24).cycle().take(500) {
            let edges: Vec<_> = (0..count).map(|_| [0; 2].map(|_| random.random_range(1..count))).collect();
            let block =
                |(name, [a, b]): (usize, &[usize; 2])| format!("b{name}: br i1 undef, label %b{a}, label %b{b}\n");
            let text = format!("define void @f() {{ {} }}", edges.iter().enumerate().map(block).collect::<String>());
            let module = crate::syntax::parse("graph", text).unwrap();
            let dominators = Dominators::new(module.globals[0].as_function().unwrap());
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let found = dominators.dominates(BlockId(a as u32), BlockId(b as u32));
                assert_eq!(found, !reaches(&edges, a, b), "{a} over {b} in {edges:?}");
            }
        }
    }
}
