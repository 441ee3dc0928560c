//! Some executions of one call, picked so that each choice is seen to go more than one way.

use std::collections::BTreeSet;

use super::Guide;
use super::walk::Walk;
use crate::explore::Witness;

const MAX_WALKS: usize = 40;
/// The steps that are shown of one execution, and of all together.
pub const WALK_STEPS: usize = 1000;
const ALL_STEPS: usize = 12_000;
/// How many other ways each choice gets, beyond those that the outcomes need.
const BRANCHES: usize = 5;

/// The choices that an execution made: at which step, and what came of each.
type Route = Vec<(u64, String)>;

fn route(walk: &Walk) -> Route {
    walk.steps.iter().filter_map(|step| Some((step.number, step.choice.as_ref()?.taken.clone()))).collect()
}

pub struct Tree<'a> {
    guide: &'a Guide<'a>,
    pub walks: Vec<Walk>,
    /// Whether some way of choosing is known to be left out, or may be.
    pub is_cut: bool,
}

impl<'a> Tree<'a> {
    pub fn new(guide: &'a Guide<'a>) -> Self {
        Self { guide, walks: Vec::new(), is_cut: false }
    }

    /// Its place among the walks, unless there is no room or time for it.
    pub fn add(&mut self, witness: &Witness) -> Option<usize> {
        if let Some(known) = self.walks.iter().position(|walk| walk.witness == *witness) {
            return Some(known);
        }
        let steps: usize = self.walks.iter().map(|walk| walk.steps.len()).sum();
        if self.walks.len() >= MAX_WALKS || steps >= ALL_STEPS || !self.walks.is_empty() && self.guide.is_late() {
            self.is_cut = true;
            return None;
        }
        self.walks.push(self.guide.full_walk(witness, WALK_STEPS));
        Some(self.walks.len() - 1)
    }

    /// Adds other ways for each choice of each walk, those that this adds included.
    pub fn branch(&mut self) {
        let (mut visited, mut next) = (BTreeSet::new(), 0);
        while let Some(walk) = self.walks.get(next).cloned() {
            let mut before = Route::new();
            for (number, made) in walk.steps.iter().filter_map(|step| Some((step.number, step.choice.as_ref()?))) {
                if visited.insert(before.clone()) {
                    let found = self.guide.alternatives(&walk.witness, made);
                    self.is_cut |= !found.is_complete || found.others.len() > BRANCHES;
                    for (taken, witness) in found.others.into_iter().take(BRANCHES) {
                        let way = [&before[..], &[(number, taken)]].concat();
                        if !self.walks.iter().any(|other| route(other).starts_with(&way))
                            && self.add(&witness).is_none()
                        {
                            return;
                        }
                    }
                }
                before.push((number, made.taken.clone()));
            }
            next += 1;
        }
    }
}
