//! The search for a model by evaluation: earlier models first, then seeded guesses.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::domain::{BitVec, Bits, Model, Tape, Term};

/// Operations that guessing, and clearing a model, may each evaluate.
const MAX_STEPS: usize = 20_000;
const MAX_GUESSES: usize = 24;

pub struct Probe<'a> {
    tape: Tape<'a>,
}

impl<'a> Probe<'a> {
    pub fn new(conditions: &'a [Term]) -> Self {
        Self { tape: Tape::new(conditions) }
    }

    /// The part of `model` that the conditions read, if it satisfies them.
    pub fn confirm(&mut self, model: &Model) -> Option<Model> {
        let holds = self.tape.run(|leaf, arguments| model.value_of(leaf, arguments)).all(BitVec::is_true);
        if holds { self.attempt(|leaf, arguments| model.value_of(leaf, arguments)) } else { None }
    }

    fn attempt(&mut self, mut choose: impl FnMut(&Term, &[&BitVec]) -> BitVec) -> Option<Model> {
        let mut model = Model::default();
        let assign = |leaf: &Term, arguments: &[&BitVec]| model.assign(leaf, arguments, || choose(leaf, arguments));
        let holds = self.tape.run(assign).all(BitVec::is_true);
        holds.then_some(model)
    }

    fn affordable_runs(&self) -> usize {
        MAX_STEPS / self.tape.terms().len().max(1)
    }

    /// Every other guess changes only some of the values in `near`.
    pub fn guess(&mut self, near: &Model) -> Option<Model> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        (0..self.affordable_runs().min(MAX_GUESSES)).find_map(|round| {
            self.attempt(|leaf, arguments| match round % 2 == 0 && random.random() {
                true => near.value_of(leaf, arguments),
                false => BitVec::sample(leaf.width(), &mut random),
            })
        })
    }

    /// Sets to zero each variable and input that the conditions let go.
    pub fn prefer_zeros(&mut self, mut model: Model) -> Model {
        let is_leaf = |term: &&Term| term.operands().is_empty() && model.value_of(term, &[]).is_true();
        let leaves: Vec<_> = self.tape.terms().filter(is_leaf).take(self.affordable_runs()).collect();
        for cleared in leaves {
            let choose = |leaf: &Term, arguments: &[&BitVec]| match leaf == cleared {
                true => BitVec::zero(leaf.width()),
                false => model.value_of(leaf, arguments),
            };
            if let Some(plainer) = self.attempt(choose) {
                model = plainer;
            }
        }
        model
    }
}
