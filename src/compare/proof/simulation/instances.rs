//! A fact holds for all elements of its sets. These are the instances of it that rule out a solution.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::values::Names;
use crate::domain::{BitVec, Model, Tape, Term, Variable, replace_elements};

const TRIES: usize = 24;
const MAX_FOUND: usize = 4;
/// Over all the facts and tries.
const MAX_STEPS: usize = 200_000;

/// Each element becomes a member of its set that the question mentions, or the witness.
pub fn broken_instances(names: &mut Names, question: &[Term], facts: &[Term], model: &Model) -> Vec<Term> {
    let mut members: FxHashMap<u32, Vec<Term>> = FxHashMap::default();
    for own in crate::domain::variables(question) {
        names
            .source_of(own)
            .into_iter()
            .for_each(|source| members.entry(source).or_default().push(Term::variable(own)));
    }
    let (mut random, mut found, mut steps) = (Xoshiro256PlusPlus::seed_from_u64(0), Vec::new(), 0);
    for fact in facts.iter().filter(|fact| fact.has_element()).map(std::slice::from_ref) {
        let options = |own: &Variable| {
            let asked = names.source_of(*own).and_then(|source| members.get(&source)).into_iter().flatten().cloned();
            (*own, asked.chain([names.witness_of_element(*own)]).collect::<Vec<Term>>())
        };
        let elements = crate::domain::variables(fact).into_iter().filter(|own| own.is_element());
        let options: Vec<(Variable, Vec<Term>)> = elements.collect::<Vec<_>>().iter().map(options).collect();
        let (count, mut tape) = (options.iter().fold(1, |all, (_, own)| TRIES.min(all * own.len())), Tape::new(fact));
        for _ in 0..TRIES.min(2 * count) {
            let pick = |(own, all): &(Variable, Vec<Term>)| Some((*own, all.choose(&mut random)?.clone()));
            let chosen: FxHashMap<Variable, Term> = options.iter().filter_map(pick).collect();
            let value = |leaf: &Term, arguments: &[&BitVec]| match leaf.as_variable().and_then(|own| chosen.get(&own)) {
                Some(member) => model.evaluate(member),
                None => model.value_of(leaf, arguments),
            };
            steps += tape.terms().len();
            if !tape.run(value).all(BitVec::is_true) {
                found.extend(replace_elements(fact, &mut |own| chosen.get(&own).cloned()));
                break;
            }
        }
        if found.len() == MAX_FOUND || steps > MAX_STEPS {
            break;
        }
    }
    found
}
