//! Terms for the chosen variables that make a goal true at one point, and at as many others as can be.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{invert, split};
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Model, Op, Tape, Term, Variable, substitute, subterms, subterms_where};

/// A term for each chosen variable, in their order. None mentions a chosen variable.
pub type Guess = Vec<Term>;

const MAX_CANDIDATES: usize = 24;
const NEARBY_POINTS: usize = 20;
const EARLIER_POINTS: usize = 6;
/// The most operations to evaluate in one climb.
const MAX_WORK: usize = 1 << 20;

pub fn apply(variables: &[Variable], guess: &[Term], terms: &[Term]) -> Vec<Term> {
    if variables.is_empty() {
        return terms.to_vec();
    }
    let values: FxHashMap<_, _> = variables.iter().zip(guess).collect();
    substitute(terms, &mut |variable| values.get(&variable).copied().cloned())
}

/// Guesses that pair the chosen variables with their `partners`, the likeliest first.
///
/// Two uses of one undef argument stand in the same place, beside the same operands. Variables in
/// like places go together, and otherwise those of one width.
pub fn pairings(goal: &Term, chosen: &[Variable], partners: &[Variable]) -> Vec<Guess> {
    let mut places: FxHashMap<Variable, (Op, Vec<Term>)> = FxHashMap::default();
    for parent in subterms_where(std::slice::from_ref(goal), |term| term.has_loose() || term.has_fixed()) {
        for own in parent.operands() {
            if let Some(variable) = own.as_variable() {
                let beside = || parent.operands().iter().filter(|other| *other != own).cloned().collect();
                places.entry(variable).or_insert_with(|| (parent.op(), beside()));
            }
        }
    }
    let (mut by_place, mut by_width) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for &partner in partners {
        by_place.entry((partner.width, places.get(&partner))).or_default().push(partner);
        by_width.entry(partner.width).or_default().push(partner);
    }
    let pair = |pick: fn(usize, usize) -> usize| {
        let mut taken = FxHashMap::<Variable, usize>::default();
        let partner = |variable: &Variable| {
            let like = by_place.get(&(variable.width, places.get(variable))).or_else(|| by_width.get(&variable.width));
            like.map_or(Term::zero(variable.width), |like| {
                let count = taken.entry(like[0]).or_default();
                *count += 1;
                Term::variable(like[pick(*count - 1, like.len())])
            })
        };
        chosen.iter().map(partner).collect()
    };
    let mut guesses = Vec::new();
    for pick in [|own, all| own % all, |own, all| all - 1 - own % all, |_, _| 0, |_, all| all - 1] {
        let guess: Guess = pair(pick);
        if !guesses.contains(&guess) {
            guesses.push(guess);
        }
    }
    guesses
}

/// Hill climbing over guesses, one variable at a time.
pub struct Climber<'a> {
    goal: &'a Term,
    chosen: &'a [Variable],
    positions: FxHashMap<Variable, usize>,
    /// Each is a term for the variable at a position. It may mention chosen variables.
    moves: Vec<(usize, Term)>,
    /// The first must be satisfied. The others measure how general a guess is.
    points: Vec<Model>,
    budget: Budget,
}

impl<'a> Climber<'a> {
    /// The last of the `failures` is the point to satisfy. `suggested` terms are tried first.
    pub fn new(
        goal: &'a Term,
        chosen: &'a [Variable],
        suggested: &[(Variable, Term)],
        candidates: &[Term],
        failures: &[Model],
        budget: Budget,
    ) -> Self {
        let positions: FxHashMap<_, _> = chosen.iter().copied().zip(0..).collect();
        let holders = split::holders(goal, &chosen.iter().copied().collect());
        let mut given = subterms(std::slice::from_ref(goal));
        given.retain(|term| !holders.contains(term));
        let (leaves, inner): (Vec<_>, Vec<_>) =
            given.iter().partition(|term| matches!(term.op(), Op::Variable(_) | Op::Input(_)));
        let mut moves = suggested.to_vec();
        for &variable in chosen {
            let width = variable.width;
            let terms = candidates.iter().chain(leaves.iter().copied()).chain(inner.iter().rev().copied());
            let terms = terms.filter(|term| term.width() == width).take(MAX_CANDIDATES).cloned();
            let bounds = [Term::zero(width), Term::ones(width), Term::constant(width, 1)];
            let bounds = bounds.into_iter().chain([Term::signed_min(width), Term::signed_max(width)]);
            moves.extend(terms.chain(bounds).map(|term| (variable, term)));
        }
        moves.extend(invert::solutions(goal, &holders));
        let mut seen = FxHashSet::default();
        let moves = moves.into_iter().filter_map(|(variable, term)| Some((*positions.get(&variable)?, term)));
        let moves = moves.filter(|change| seen.insert(change.clone())).collect();
        let mut points: Vec<_> = failures.iter().rev().take(1 + EARLIER_POINTS).cloned().collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(failures.len() as u64);
        let nearby: Vec<_> = (0..NEARBY_POINTS).map(|_| nearby(&points[0], &leaves, &mut random)).collect();
        points.extend(nearby);
        Self { goal, chosen, positions, moves, points, budget }
    }

    /// The best guess in reach of the best of the `starts`, if it satisfies the first point.
    pub fn climb(&self, starts: &[Guess]) -> Option<Guess> {
        let mut goal = Tape::new(std::slice::from_ref(self.goal));
        let size = goal.terms().len() + 1;
        let values_of = |guess: &Guess| {
            let mut tape = Tape::new(guess);
            let at = |point: &Model| tape.run(|leaf, arguments| point.value_of(leaf, arguments)).cloned().collect();
            self.points.iter().map(at).collect::<Vec<Vec<_>>>()
        };
        let mut score = |values: &[Vec<BitVec>]| {
            let mut holds = (0..values.len()).map(|point| self.evaluate(&mut goal, point, &values[point]).is_true());
            if holds.next() == Some(true) { 1 + holds.filter(|&holds| holds).count() } else { 0 }
        };
        let scored = starts.iter().rev().map(|start| {
            let values = values_of(start);
            (score(&values), start, values)
        });
        let (mut best, start, mut values) = scored.max_by_key(|(score, ..)| *score)?;
        let mut guess = start.clone();
        let mut work = 0;
        for (position, term) in &self.moves {
            if best == self.points.len() {
                break;
            }
            // A constant fits one point, so a term that does as well is likely to fit more.
            let needed = if guess[*position].is_constant() && !term.is_constant() { best.max(1) } else { best + 1 };
            if *term == guess[*position] {
                continue;
            }
            let mut tape = Tape::new(std::slice::from_ref(term));
            let mut changed = Vec::new();
            for (point, values) in values.iter().enumerate() {
                work += size + tape.terms().len();
                changed.push(values.clone());
                changed[point][*position] = self.evaluate(&mut tape, point, values);
                if point == 0 && score(&changed) == 0 {
                    break;
                }
            }
            let new = if changed.len() == values.len() { score(&changed) } else { 0 };
            if new >= needed {
                guess[*position] = apply(self.chosen, &guess, std::slice::from_ref(term)).remove(0);
                (values, best) = (changed, new);
            }
            if work > MAX_WORK || self.budget.is_late() {
                break;
            }
        }
        (best > 0).then_some(guess)
    }

    fn evaluate(&self, tape: &mut Tape, point: usize, values: &[BitVec]) -> BitVec {
        let leaf = |leaf: &Term, arguments: &[&BitVec]| match leaf.as_variable().and_then(|v| self.positions.get(&v)) {
            Some(&position) => values[position].clone(),
            None => self.points[point].value_of(leaf, arguments),
        };
        tape.run(leaf).next().expect("the tape has one root").clone()
    }
}

/// The point with some of its wide leaves changed. Conditions stay, so that it is the same kind of case.
fn nearby(point: &Model, leaves: &[&Term], random: &mut impl Rng) -> Model {
    let mut nearby = Model::default();
    for leaf in leaves.iter().filter(|leaf| leaf.width() > 1) {
        let arguments = point.evaluate_all(leaf.operands());
        let arguments: Vec<_> = arguments.iter().collect();
        let old = point.value_of(leaf, &arguments);
        nearby.assign(leaf, &arguments, || match random.random_range(0..3) {
            0 => BitVec::sample(leaf.width(), random),
            1 => old.xor(&old.like(random.random::<u8>().into())),
            _ => old,
        });
    }
    let mut whole = point.clone();
    whole.variables.extend(nearby.variables);
    whole.inputs.extend(nearby.inputs);
    whole
}
