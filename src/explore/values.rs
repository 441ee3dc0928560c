//! The values that some executions can return: one by one if they are few, and else as a set.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::bounds::{ValueSet, bound, outline};
use crate::budget::{Budget, Limit};
use crate::domain::{BitVec, Bits, Model, Tape, Term, Variable, rename_loose, variables};
use crate::lower::LaneType;
use crate::rules::Scalar;
use crate::solver::{Answer, Solver};

/// A set with more values is described, not listed.
pub const MAX_LISTED: usize = 256;
/// How many executions get a description each, where no one description fits them all.
const MAX_APART: usize = 16;
/// A result with more bits that are not constants is only outlined.
const MAX_OPEN_BITS: u64 = 1 << 13;
/// How many operations to evaluate at random in the hope of showing that a set is large.
const SAMPLING_WORK: usize = 1 << 18;
/// The solver finds the plainest choices, and is slower with each value. After so many, most are found by chance.
const ASKED_ONE_BY_ONE: usize = 16;

/// A constant for each scalar, or nothing for poison.
pub type Concrete = Vec<Option<BitVec>>;

/// What one execution returns, under conditions on its open choices.
#[derive(Clone, Debug)]
pub struct Alternative {
    pub execution: usize,
    pub path: Vec<Term>,
    pub scalars: Vec<Scalar<Term>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Values {
    One(Concrete),
    Many(ValueSet),
}

#[derive(Clone, Debug)]
pub struct Found {
    pub values: Values,
    /// Whether the result is not well defined, so that its uses can see other values too.
    pub undef: bool,
    /// One way to get it.
    pub execution: usize,
    pub model: Model,
}

impl Alternative {
    fn given(&self, condition: Term) -> Self {
        Self { path: [&self.path[..], &[condition]].concat(), ..self.clone() }
    }

    /// Each scalar's poison and then its bits.
    fn terms(&self) -> Vec<Term> {
        self.scalars.iter().flat_map(|scalar| [scalar.poison.clone(), scalar.bits.clone()]).collect()
    }

    fn open_bits(&self) -> u64 {
        self.terms().iter().filter(|term| !term.is_constant()).map(|term| u64::from(term.width())).sum()
    }

    pub fn evaluate(&self, model: &Model) -> Concrete {
        concrete(&model.evaluate_all(&self.terms()))
    }

    pub fn is(&self, value: &Concrete) -> Term {
        all(self.scalars.iter().zip(value).map(|(scalar, value)| match value {
            Some(bits) => scalar.is_defined_and(&scalar.bits.equals(&bits.clone().into())),
            None => scalar.poison.clone(),
        }))
    }

    /// Whether a second use can see other bits than the first.
    pub fn varies(&self) -> Term {
        let unused = unused_id(std::slice::from_ref(self));
        let mut again = |variable: Variable| Some(Term::variable(Variable { id: unused + variable.id, ..variable }));
        let bits: Vec<_> = self.scalars.iter().map(|scalar| scalar.bits.clone()).collect();
        let second = rename_loose(&bits, &mut again);
        all(self.scalars.iter().zip(&second).map(|(first, second)| first.poison.or(&first.bits.equals(second)))).not()
    }
}

/// Above the number of every variable in the alternatives.
pub fn unused_id(alternatives: &[Alternative]) -> u32 {
    let terms: Vec<_> = alternatives.iter().flat_map(|one| [one.terms(), one.path.clone()].concat()).collect();
    variables(&terms).iter().map(|variable| variable.id + 1).max().unwrap_or(0)
}

pub fn all(conditions: impl IntoIterator<Item = Term>) -> Term {
    conditions.into_iter().fold(Term::truth(true), |all, condition| all.and(&condition))
}

fn concrete(values: &[BitVec]) -> Concrete {
    values.chunks(2).map(|pair| (!pair[0].is_true()).then(|| pair[1].clone())).collect()
}

pub fn satisfy(solver: &mut Solver, conditions: &[Term]) -> Result<Option<Model>, Limit> {
    if conditions.iter().all(Term::is_constant) {
        return Ok(conditions.iter().all(Term::is_true).then(Model::default));
    }
    match solver.check(conditions) {
        Answer::Sat(model) => Ok(Some(model)),
        Answer::Unsat => Ok(None),
        Answer::Unknown => Err(solver.limit()),
    }
}

pub struct Collector<'a> {
    pub types: &'a [LaneType],
    pub solver: &'a mut Solver,
    pub budget: Budget,
    pub found: Vec<Found>,
    /// Why there may be more.
    pub missed: Option<Limit>,
}

impl Collector<'_> {
    /// Undef results, well-defined ones and poison are kept apart, as they mean different things.
    pub fn collect(&mut self, alternatives: &[Alternative]) {
        let mut kinds: [Vec<Alternative>; 3] = Default::default();
        for alternative in alternatives {
            if alternative.open_bits() > MAX_OPEN_BITS {
                let undef = alternative.scalars.iter().any(|scalar| scalar.bits.has_loose());
                self.add_set(outline(alternative), undef, alternative);
                continue;
            }
            let is_poison = all(alternative.scalars.iter().map(|scalar| scalar.poison.clone()));
            let defined = alternative.given(is_poison.not());
            let is_undef = self.satisfy(&defined.given(defined.varies()).path).is_some();
            kinds[usize::from(!is_undef)].push(defined);
            kinds[2].push(alternative.given(is_poison));
        }
        for (kind, mut alternatives) in kinds.into_iter().enumerate() {
            alternatives.retain(|alternative| self.satisfy(&alternative.path).is_some());
            self.add(&alternatives, kind == 0);
        }
    }

    fn satisfy(&mut self, conditions: &[Term]) -> Option<Model> {
        satisfy(self.solver, conditions).inspect_err(|&limit| self.missed = Some(limit)).ok()?
    }

    fn add(&mut self, alternatives: &[Alternative], undef: bool) {
        let known = self.found.len();
        if !alternatives.iter().any(is_plainly_large) && self.list(alternatives, undef, known + MAX_LISTED) {
            return self.found[known..].sort_by_cached_key(|found| (!found.undef, in_signed_order(&found.values)));
        }
        self.found.truncate(known);
        let set = bound(alternatives, self.types, self.solver, self.budget);
        if !set.exact && (2..=MAX_APART).contains(&alternatives.len()) {
            return alternatives.chunks(1).for_each(|one| self.add(one, undef));
        }
        self.add_set(set, undef, &alternatives[0]);
    }

    fn add_set(&mut self, set: ValueSet, undef: bool, first: &Alternative) {
        let values = Values::Many(set);
        if self.found.iter().all(|found| found.values != values)
            && let Some(model) = self.satisfy(&first.path)
        {
            self.found.push(Found { values, undef, execution: first.execution, model });
        }
    }

    /// Whether it found all the new values before it had more than `most` in all.
    fn list(&mut self, alternatives: &[Alternative], undef: bool, most: usize) -> bool {
        for undef in [true, false].into_iter().skip(usize::from(!undef)) {
            for alternative in alternatives {
                let mut conditions = alternative.path.clone();
                conditions.extend(undef.then(|| alternative.varies()));
                conditions.extend(self.found.iter().filter_map(|found| match &found.values {
                    Values::One(value) => Some(alternative.is(value).not()),
                    Values::Many(_) => None,
                }));
                let (known, mut drawn) = (self.found.len(), Vec::new());
                while let Some(model) = drawn.pop().or_else(|| self.satisfy(&conditions)) {
                    if self.found.len() == most {
                        return false;
                    }
                    let value = alternative.evaluate(&model);
                    conditions.push(alternative.is(&value).not());
                    self.found.push(Found {
                        values: Values::One(value),
                        undef,
                        execution: alternative.execution,
                        model,
                    });
                    if self.found.len() == known + ASKED_ONE_BY_ONE {
                        drawn = draw(alternative, &conditions);
                    }
                }
            }
        }
        true
    }
}

fn in_signed_order(values: &Values) -> Concrete {
    let Values::One(value) = values else { return Vec::new() };
    let shifted =
        |bits: &BitVec| if bits.width() == 1 { bits.clone() } else { bits.xor(&BitVec::signed_min(bits.width())) };
    value.iter().map(|bits| bits.as_ref().map(shifted)).collect()
}

/// Whether random choices already give more values than are listed.
fn is_plainly_large(alternative: &Alternative) -> bool {
    !alternative.terms().iter().all(Term::is_constant) && draw(alternative, &alternative.path).len() > MAX_LISTED
}

/// Random choices that meet the conditions and each give another value, up to one more than are listed.
fn draw(alternative: &Alternative, conditions: &[Term]) -> Vec<Model> {
    let terms = [conditions, &alternative.terms()].concat();
    let (mut tape, mut random, mut seen) = (Tape::new(&terms), Xoshiro256PlusPlus::seed_from_u64(0), BTreeSet::new());
    let draws = (SAMPLING_WORK / tape.terms().len()).clamp(2 * MAX_LISTED, 8 * MAX_LISTED);
    let attempt = |_| {
        let mut model = Model::default();
        let values: Vec<_> = tape
            .run(|leaf, arguments| model.assign(leaf, arguments, || BitVec::sample(leaf.width(), &mut random)))
            .cloned()
            .collect();
        let (held, value) = values.split_at(conditions.len());
        (held.iter().all(BitVec::is_true) && seen.insert(concrete(value))).then_some(model)
    };
    (0..draws).filter_map(attempt).take(MAX_LISTED + 1).collect()
}
