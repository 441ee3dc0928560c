//! Changes to an input that take no account of the way that it goes.

use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::compare::analysis::hints::Hints;
use crate::compare::input::values::Values;
use crate::compare::input::{Given, Input};
use crate::compare::pair::Pair;
use crate::domain::Bits;
use crate::memory::{Behaviour, Place, Question};

pub fn mutated(pair: &Pair, parent: &Input, hints: &Hints, random: &mut impl Rng) -> Input {
    let (mut input, count) = (parent.clone(), parent.data().count().max(1));
    if random.random_bool(0.5) {
        // What is dropped is made up again when it is asked for.
        let share = (1.5 / count as f64).clamp(0.03, 0.9);
        input.lanes.retain(|_, _| !random.random_bool(share));
        input.cells.retain(|_, _| !random.random_bool(share));
        let kept = if random.random_bool(0.5) { 0.7 } else { 1.0 };
        input.facts.retain(|_, _| random.random_bool(kept));
        return input;
    }
    let mut values = Values::new(Xoshiro256PlusPlus::seed_from_u64(random.random()), hints);
    let cells = input.cells.iter_mut().filter(|(spot, _)| pair.globals.may_hold_anything(spot.object));
    let numbers =
        input.lanes.values_mut().chain(cells.map(|(_, datum)| datum)).filter_map(|datum| match &mut datum.value {
            Given::Bits(bits) if datum.float.is_none() => Some(bits),
            _ => None,
        });
    let changes = random.random_range(1..=1 + count / 6);
    for bits in numbers.choose_multiple(random, changes) {
        *bits = match random.random_range(0..6) {
            0 => bits.add(&bits.like(1)),
            1 => bits.sub(&bits.like(1)),
            2 => bits.xor(&bits.like(1).shl(&bits.like(random.random_range(0..bits.width()).into()))),
            3 => bits.not(),
            _ => values.integer(bits.width()),
        };
    }
    input
}

/// The input without what most often keeps a difference from being judged: unknown code that goes beyond its arguments,
/// and arguments that no call of an internal function passes.
pub fn tamed(pair: &Pair, mut input: Input) -> Input {
    for ((question, _), answer) in &mut input.facts {
        match question {
            Question::Behaviour { .. } => {
                *answer &= !u64::from((Behaviour::READS | Behaviour::WRITES | Behaviour::FREES).bits())
            }
            Question::Callback { .. } | Question::HeapIsShort => *answer = 0,
            _ => {}
        }
    }
    if let Some(sites) = pair.call_sites.as_ref().filter(|_| input.has_unpassed_argument(pair)) {
        input.lanes.retain(|slot, datum| match (slot.place, &datum.value) {
            (Place::Argument { index, .. }, Given::Bits(_)) => {
                sites.usual.get(index as usize).is_none_or(Vec::is_empty)
            }
            (Place::Argument { .. }, value) => value.object() != 0,
            _ => true,
        });
    }
    input
}
