//! Which element of the new value each element of the old one should be, going by samples. Nothing here is trusted.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::domain::{BitVec, Bits, Model, Tape, Term, Variable, variables};

const SAMPLES: usize = 24;
const SWEEPS: usize = 2;
/// Over the terms, the candidates and the samples.
const MAX_STEPS: usize = 400_000;

/// Improves the choice for one element after another, so that `old` and `new` agree on the most samples.
pub fn fit(old: &[Term], new: &[Term], candidates: &[(Variable, Vec<Variable>)]) -> Option<FxHashMap<Variable, Term>> {
    let tries: usize = candidates.iter().map(|(_, all)| all.len()).sum();
    if tries == candidates.len() || old.iter().map(Term::size).sum::<usize>() * tries * SAMPLES > MAX_STEPS {
        return None;
    }
    let (mut random, leaves) = (Xoshiro256PlusPlus::seed_from_u64(0), variables(&[old, new].concat()));
    let sample = |index: usize| {
        let value = |own: &Variable| (*own, BitVec::constant(own.width, random.random_range(0..2 << (index % 12))));
        let model = Model { variables: leaves.iter().map(value).collect(), ..Model::default() };
        let wanted = model.evaluate_all(new);
        (model, wanted)
    };
    let (samples, mut tape): (Vec<(Model, Vec<BitVec>)>, _) = ((0..SAMPLES).map(sample).collect(), Tape::new(old));
    let mut chosen: FxHashMap<Variable, Term> =
        candidates.iter().map(|(own, all)| (*own, Term::variable(all[0]))).collect();
    let mut misses = |chosen: &FxHashMap<Variable, Term>| {
        let differs = |(model, wanted): &&(Model, Vec<BitVec>)| {
            let value = |leaf: &Term, arguments: &[&BitVec]| {
                model.value_of(leaf.as_variable().and_then(|own| chosen.get(&own)).unwrap_or(leaf), arguments)
            };
            !tape.run(value).eq(wanted)
        };
        samples.iter().filter(differs).count()
    };
    for (element, all) in candidates.iter().cycle().take(SWEEPS * candidates.len()) {
        let best = all.iter().min_by_key(|candidate| {
            chosen.insert(*element, Term::variable(**candidate));
            misses(&chosen)
        });
        chosen.insert(*element, Term::variable(*best?));
    }
    Some(chosen)
}
