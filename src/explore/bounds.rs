//! A short description of a large set of values, and whether it is exact.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::quantified::{Claim, Decision, decide};
use super::values::{Alternative, Concrete, all, satisfy, unused_id};
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, FloatFormat, Term, Variable, VariableKind, variables};
use crate::lower::{LaneKind, LaneType};
use crate::memory::Lane;
use crate::rules::Scalar;
use crate::solver::Solver;

/// A summary is still true, so a description is not worth more time than this for each of its stages.
const PATIENCE: Duration = Duration::from_secs(1);
const MAX_BISECTIONS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueSet {
    pub scalars: Vec<ScalarSet>,
    /// Whether every combination of the scalars' values occurs. If not, the set is some part of them.
    pub exact: bool,
    /// One that does not, if one was found.
    pub lacks: Option<Concrete>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScalarSet {
    pub may_be_poison: bool,
    /// What holds of the other values, if there are any.
    pub facts: Option<Vec<Fact>>,
}

/// Ranges include both ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Pattern { known: BitVec, ones: BitVec },
    Unsigned(BitVec, BitVec),
    Signed(BitVec, BitVec),
    IsNan(FloatFormat, bool),
    Equals(BitVec),
}

impl Fact {
    /// Whether it is a range that leaves out less than a sixteenth of all values.
    fn says_little(&self) -> bool {
        let (Self::Unsigned(low, high) | Self::Signed(low, high)) = self else { return false };
        high.sub(low).not().leading_zeros().low_u64() >= 4
    }

    fn holds(&self, bits: &Term) -> Term {
        let term = |value: &BitVec| Term::from(value.clone());
        match self {
            Self::Pattern { known, ones } => bits.and(&term(known)).equals(&term(ones)),
            Self::Unsigned(low, high) => term(low).ule(bits).and(&bits.ule(&term(high))),
            Self::Signed(low, high) => term(low).sle(bits).and(&bits.sle(&term(high))),
            Self::IsNan(format, is_nan) => bits.is_nan(*format).equals(&Term::truth(*is_nan)),
            Self::Equals(value) => bits.equals(&term(value)),
        }
    }
}

impl ScalarSet {
    fn contains(&self, scalar: &Scalar<Term>) -> Term {
        let facts = self.facts.as_ref().map(|facts| all(facts.iter().map(|fact| fact.holds(&scalar.bits))));
        scalar.poison.select(&Term::truth(self.may_be_poison), &facts.unwrap_or(Term::truth(false)))
    }
}

/// The solver is left with this `budget`.
pub fn bound(alternatives: &[Alternative], types: &[LaneType], solver: &mut Solver, budget: Budget) -> ValueSet {
    let soon = || budget.within(PATIENCE);
    let union = Union::new(alternatives);
    solver.set_budget(soon());
    let scalars: Vec<_> = union.scalars.iter().zip(types).map(|(scalar, ty)| union.hull(scalar, *ty, solver)).collect();
    let (claim, wanted) = union.fills(&scalars);
    let (exact, lacks) = match decide(&claim, solver, 1, soon()) {
        Decision::Holds => (true, None),
        Decision::Fails(models) => (false, models.first().map(|model| wanted.evaluate(model))),
        Decision::Unknown => (false, None),
    };
    solver.set_budget(budget);
    let concise = |(set, ty): (ScalarSet, &LaneType)| ScalarSet {
        facts: set.facts.map(|mut facts| {
            facts.retain(|fact| exact || !fact.says_little());
            without_repeats(facts, ty.width)
        }),
        ..set
    };
    ValueSet { scalars: scalars.into_iter().zip(types).map(concise).collect(), exact, lacks }
}

/// What the terms know of themselves, which takes no solver.
pub fn outline(alternative: &Alternative) -> ValueSet {
    let own = |scalar: &Scalar<Term>| {
        let (zeros, ones) = scalar.bits.known_bits();
        let known = zeros.or(&ones);
        let facts = match scalar.bits.is_constant() {
            true => vec![Fact::Equals(ones)],
            false => Vec::from_iter(known.is_true().then_some(Fact::Pattern { known, ones })),
        };
        ScalarSet { may_be_poison: !scalar.poison.is_false(), facts: (!scalar.poison.is_true()).then_some(facts) }
    };
    let mut seen = FxHashSet::default();
    let is_free = |bits: &Term| bits.is_constant() || bits.as_variable().is_some_and(|own| seen.insert(own));
    let exact = alternative.path.is_empty()
        && alternative.scalars.iter().all(|scalar| scalar.poison.is_constant())
        && alternative.scalars.iter().map(|scalar| &scalar.bits).all(is_free);
    ValueSet { scalars: alternative.scalars.iter().map(own).collect(), exact, lacks: None }
}

/// The values that one lane can have.
pub fn hull(lane: &Lane, ty: LaneType, solver: &mut Solver) -> ValueSet {
    let budget = solver.budget();
    bound(&[Alternative { execution: 0, path: Vec::new(), scalars: vec![lane.scalar()] }], &[ty], solver, budget)
}

/// All the alternatives as one, with a variable that picks among them.
struct Union {
    path: Term,
    scalars: Vec<Scalar<Term>>,
    unused_id: u32,
}

impl Union {
    fn new(alternatives: &[Alternative]) -> Self {
        let (first, id) = (&alternatives[0], unused_id(alternatives));
        let mut union =
            Self { path: all(first.path.iter().cloned()), scalars: first.scalars.clone(), unused_id: id + 1 };
        let index = fixed(id, alternatives.len().ilog2() + 1);
        for (alternative, position) in alternatives.iter().zip(0..).skip(1) {
            let picked = Scalar::defined(index.equals(&index.like(position)));
            union.path = picked.bits.select(&all(alternative.path.iter().cloned()), &union.path);
            union.scalars.iter_mut().zip(&alternative.scalars).for_each(|(rest, own)| *rest = picked.select(own, rest));
        }
        union
    }

    /// The tightest facts that the solver can show.
    fn hull(&self, scalar: &Scalar<Term>, ty: LaneType, solver: &mut Solver) -> ScalarSet {
        let may_be_poison = satisfy(solver, &[self.path.clone(), scalar.poison.clone()]) != Ok(None);
        let mut probe = Probe { solver, given: scalar.is_defined_and(&self.path), bits: &scalar.bits };
        let facts = match probe.value_where(Term::truth(true)) {
            Err(()) => Some(Vec::new()),
            Ok(first) => first.map(|first| probe.facts(first, ty)),
        };
        ScalarSet { may_be_poison, facts }
    }

    /// That each value within the sets is one of the union's, and the variables for such a value.
    fn fills(&self, sets: &[ScalarSet]) -> (Claim, Alternative) {
        let mut value = Alternative { execution: 0, path: Vec::new(), scalars: Vec::new() };
        let (mut premises, mut matches) = (Vec::new(), vec![self.path.clone()]);
        for ((own, set), id) in self.scalars.iter().zip(sets).zip((self.unused_id..).step_by(2)) {
            let poison = fixed(id + 1, 1).and(&Term::truth(set.may_be_poison));
            let wanted = Scalar { bits: fixed(id, own.bits.width()), poison };
            premises.push(set.contains(&wanted));
            matches.push(wanted.poison.select(&own.poison, &own.is_defined_and(&own.bits.equals(&wanted.bits))));
            value.scalars.push(wanted);
        }
        let allowed = all(matches);
        let mut before_loose = variables(std::slice::from_ref(&allowed));
        before_loose.retain(|variable| variable.id < self.unused_id);
        (Claim { premises, allowed, before_loose, ..Claim::default() }, value)
    }
}

fn fixed(id: u32, width: u32) -> Term {
    Term::variable(Variable { kind: VariableKind::Fixed, id, width })
}

struct Probe<'a> {
    solver: &'a mut Solver,
    given: Term,
    bits: &'a Term,
}

impl Probe<'_> {
    /// An error if the solver cannot tell.
    fn value_where(&mut self, condition: Term) -> Result<Option<BitVec>, ()> {
        let model = satisfy(self.solver, &[self.given.clone(), condition]).map_err(drop)?;
        Ok(model.map(|model| model.evaluate(self.bits)))
    }

    fn facts(&mut self, first: BitVec, ty: LaneType) -> Vec<Fact> {
        let known = self.constant_bits(&first).unwrap_or_else(|()| first.like(0));
        if known == BitVec::ones(ty.width) {
            return vec![Fact::Equals(first)];
        }
        let mut facts = vec![Fact::Pattern { ones: first.and(&known), known }];
        if let LaneKind::Float(format) = ty.kind {
            let fact = Fact::IsNan(format, first.is_nan(format).is_true());
            facts.extend((self.value_where(fact.holds(self.bits).not()) == Ok(None)).then_some(fact));
            return facts;
        }
        let (zero, sign) = (first.like(0), BitVec::signed_min(ty.width));
        let [low, high, least, most] =
            [zero.clone(), zero.not(), sign.clone(), sign.not()].map(|end| self.nearest(end, &first));
        facts.extend([Fact::Unsigned(low, high), Fact::Signed(least, most)]);
        facts
    }

    fn constant_bits(&mut self, first: &BitVec) -> Result<BitVec, ()> {
        let mut known = BitVec::ones(first.width());
        let pattern = |known: &BitVec| Fact::Pattern { known: known.clone(), ones: first.and(known) };
        if self.value_where(self.bits.equals(&first.not().into()))?.is_some() {
            return Ok(known.not());
        }
        while let Some(other) = self.value_where(pattern(&known).holds(self.bits).not())? {
            known = known.and(&other.xor(first).not());
        }
        Ok(known)
    }

    /// A bound on the side of `end`, by bisection of the distance from it in the order that makes it least.
    fn nearest(&mut self, end: BitVec, first: &BitVec) -> BitVec {
        let distance = self.bits.xor(&end.clone().into());
        let (mut low, mut high, mut middle) = (first.like(0), first.xor(&end), first.like(0));
        for _ in 0..MAX_BISECTIONS {
            if low == high {
                break;
            }
            match self.value_where(distance.ule(&middle.clone().into())) {
                Ok(Some(value)) => high = value.xor(&end),
                Ok(None) => low = middle.add(&middle.like(1)),
                Err(()) => break,
            }
            middle = low.add(&high.sub(&low).lshr(&low.like(1)));
        }
        low.xor(&end)
    }
}

/// Drops each fact that follows from the others, the earliest first.
fn without_repeats(mut facts: Vec<Fact>, width: u32) -> Vec<Fact> {
    let (bits, mut solver) = (fixed(0, width), Solver::new(Budget::default().within(PATIENCE)));
    for fact in facts.clone() {
        let conditions =
            facts.iter().map(|other| if *other == fact { other.holds(&bits).not() } else { other.holds(&bits) });
        if satisfy(&mut solver, &conditions.collect::<Vec<_>>()) == Ok(None) {
            facts.retain(|other| *other != fact);
        }
    }
    facts
}
