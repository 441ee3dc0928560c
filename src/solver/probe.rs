//! The search for a model by evaluation: earlier models first, then repairs to the last one, then seeded guesses.

use rand::seq::{IteratorRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

use crate::domain::{BitVec, Bits, Model, Op, Tape, Term};

/// Operations that guessing, and clearing a model, may each evaluate.
const MAX_STEPS: usize = 20_000;
const MAX_GUESSES: usize = 24;
/// How many values a repair may change, for each condition and at most.
const MOVES: (usize, usize) = (12, 200);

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

    /// Makes one false condition true after another, each by carrying that wish down to one variable or input.
    ///
    /// A question is mostly the last one with a few more conditions, and this takes a fraction of the time of a circuit.
    pub fn repair(&mut self, near: &Model) -> Option<Model> {
        let (mut model, mut random, mut steps) = (near.clone(), Xoshiro256PlusPlus::seed_from_u64(0), 0);
        let conditions = self.tape.run(|leaf, arguments| near.value_of(leaf, arguments)).count();
        let moves = (MOVES.0 * conditions).min(MOVES.1);
        for _ in 0..moves {
            let Some(broken) = self.tape.false_roots().choose(&mut random) else { return self.confirm(&model) };
            if let Some((leaf, value)) = self.leaf_for(broken, &mut random) {
                steps += self.tape.change(leaf, value, &mut model);
            }
            if steps > MAX_STEPS {
                break;
            }
        }
        None
    }

    /// The slot of a variable or an input, and a value for it that may make the condition in `slot` true.
    fn leaf_for(&self, mut slot: usize, random: &mut impl Rng) -> Option<(usize, BitVec)> {
        let mut wish = BitVec::truth(true);
        loop {
            let operation = self.tape.operation(slot);
            if matches!(operation.op, Op::Variable(_) | Op::Input(_)) {
                return Some((slot, wish));
            }
            let mut free: SmallVec<[usize; 8]> =
                (0..operation.operands.len()).filter(|index| operation.are_free[*index]).collect();
            free.shuffle(random);
            let offer =
                |index| Some((self.tape.operand_slot(slot, index), operation.operand_for(index, &wish, random)?));
            (slot, wish) = free.into_iter().find_map(offer)?;
        }
    }

    /// Sets to zero each variable and input that the conditions let go.
    pub fn prefer_zeros(&mut self, mut model: Model) -> Model {
        self.tape.run(|leaf, arguments| model.value_of(leaf, arguments)).for_each(drop);
        let leaves: Vec<_> = self.tape.terms().enumerate().filter(|(_, term)| term.operands().is_empty()).collect();
        let mut steps = 0;
        for (slot, leaf) in leaves {
            let value = model.value_of(leaf, &[]);
            if value.is_true() && steps < MAX_STEPS {
                steps += self.tape.change(slot, BitVec::zero(leaf.width()), &mut model);
                if self.tape.false_roots().next().is_some() {
                    steps += self.tape.change(slot, value, &mut model);
                }
            }
        }
        self.confirm(&model).unwrap_or(model)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Variable, VariableKind};

    fn variable(id: u32) -> Term {
        Term::variable(Variable { kind: VariableKind::Fixed, id, width: 64 })
    }

    #[test]
    fn a_repair_meets_conditions_that_no_guess_does() {
        let (x, y, cell) = (variable(0), variable(1), |at: &Term| Term::input(7, 64, std::slice::from_ref(at)));
        let conditions = [
            x.add(&y).equals(&x.like(0x1234_5678)),
            y.xor(&y.like(0xff00)).equals(&y.like(77)),
            cell(&x).equals(&cell(&y).add(&x.like(99))),
        ];
        assert_eq!(Probe::new(&conditions).guess(&Model::default()), None);
        let model = Probe::new(&conditions).repair(&Model::default()).unwrap();
        assert!(model.evaluate_all(&conditions).iter().all(BitVec::is_true));
    }

    #[test]
    fn a_repair_gives_up_on_a_contradiction() {
        let (x, y) = (variable(0), variable(1));
        assert_eq!(Probe::new(&[x.ult(&y), y.ult(&x)]).repair(&Model::default()), None);
    }
}
