//! Makes a counterexample's input as plain as it can be and still be one.

use std::time::Duration;

use crate::budget::Budget;
use crate::compare::input::witness::Refutation;
use crate::compare::input::{Datum, Given, Input, Region};
use crate::compare::pair::Pair;
use crate::compare::refinement::grounds::Disproof;
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::world::concrete::Concrete;
use crate::domain::{BitVec, Bits, FloatFormat, Rounding};
use crate::explore::Witness;
use crate::memory::{Behaviour, Question};

/// Finding the bug matters more than how it looks.
const MAX_ATTEMPTS: usize = 160;

/// Objects are aligned to this unless the counterexample needs otherwise.
const PLAIN_ALIGNMENT: u64 = 64;

struct Shrinker<'a> {
    pair: &'a Pair,
    judge: Judge<'a>,
    /// What is tried next starts from it.
    best: Refutation,
    disproof: Disproof,
    attempts: usize,
    budget: Budget,
}

/// The values get `time`, and then the objects get as much.
pub fn shrink(pair: &Pair, disproof: Disproof, time: Duration) -> Disproof {
    let mut shrinker = Shrinker::new(pair, disproof, time);
    shrinker.plain_choices();
    shrinker.plain_environment();
    shrinker.plain_data();
    let mut shrinker = Shrinker::new(pair, shrinker.disproof, time);
    shrinker.small_objects();
    shrinker.disproof
}

impl<'a> Shrinker<'a> {
    fn new(pair: &'a Pair, disproof: Disproof, time: Duration) -> Self {
        let budget = pair.budget().within(time);
        Self {
            pair,
            judge: Judge::new(pair, budget),
            best: disproof.refutation().clone(),
            disproof,
            attempts: 0,
            budget,
        }
    }

    fn is_spent(&self) -> bool {
        self.attempts >= MAX_ATTEMPTS || self.budget.is_late()
    }

    fn accepts(&mut self, input: Input, choices: &Witness) -> bool {
        if self.is_spent() || (&input, choices) == (&self.best.input, &self.best.choices) {
            return false;
        }
        self.attempts += 1;
        let mut world = Concrete::fixed(self.pair, input);
        let Finding::Refuted(found) = self.judge.replay(&mut world, choices) else { return false };
        self.best = found.refutation().clone();
        self.disproof = found;
        true
    }

    fn edit(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut input = self.best.input.clone();
        change(&mut input);
        self.accepts(input, &self.best.choices.clone())
    }

    fn plain_choices(&mut self) {
        if !self.accepts(self.best.input.clone(), &Witness::default()) {
            let mut choices = self.best.choices.clone();
            choices.layout_seed = 0;
            self.accepts(self.best.input.clone(), &choices);
        }
    }

    fn plain_environment(&mut self) {
        self.best.input.facts.retain(|_, answer| *answer != 0);
        if self.edit(|input| input.facts.clear()) {
            return;
        }
        let mut questions: Vec<Question> = self.best.input.facts.keys().map(|(question, _)| *question).collect();
        questions.dedup();
        for question in questions {
            if self.edit(|input| input.facts.retain(|(own, _), _| *own != question)) {
                continue;
            }
            let key = (question, Vec::new());
            if let (Question::Behaviour { .. } | Question::Treatment { .. }, Some(&bits)) =
                (question, self.best.input.facts.get(&key))
            {
                for part in Behaviour::from_bits_truncate(bits as u16) {
                    self.edit(|input| {
                        _ = input.facts.entry(key.clone()).and_modify(|own| *own &= !u64::from(part.bits()))
                    });
                }
                // Where either way of not returning will do, the report always names the same one.
                self.edit(|input| {
                    let unwinds = input.facts.get_mut(&key).filter(|own| **own == u64::from(Behaviour::UNWINDS.bits()));
                    unwinds.into_iter().for_each(|own| *own = Behaviour::NEVER_RETURNS.bits().into());
                });
            }
        }
    }

    fn plain_data(&mut self) {
        self.edit(|input| input.cells.clear());
        // Runs of cells go first, as a loop may have read many that do not matter.
        let mut length = self.best.input.cells.len() / 2;
        while length > 0 && self.attempts < MAX_ATTEMPTS / 2 {
            let spots: Vec<_> = self.best.input.cells.keys().copied().collect();
            for run in spots.chunks(length) {
                self.edit(|input| input.cells.retain(|spot, _| !(run[0]..=run[run.len() - 1]).contains(spot)));
            }
            length /= 2;
        }
        let pointers: Vec<bool> = self.best.input.lanes.keys().map(|slot| slot.is_pointer).collect();
        let data: Vec<Datum> = self.best.input.data().cloned().collect();
        for (index, datum) in data.iter().enumerate().take(MAX_ATTEMPTS) {
            for value in plainer(datum, pointers.get(index).copied().unwrap_or(false)) {
                if self.edit(|input| input.data_mut().skip(index).take(1).for_each(|own| own.value = value.clone())) {
                    break;
                }
            }
        }
    }

    /// Drops the objects that nothing leads to, cuts the others down and moves them together.
    fn small_objects(&mut self) {
        let globals = self.pair.globals.count();
        self.edit(|input| {
            let used: Vec<u32> = input.data().map(|datum| datum.value.object()).collect();
            input.regions.retain(|id, _| *id <= globals || used.contains(id));
            let is_gone = |object: u32| object < crate::memory::FIRST_ESCAPED && !input.regions.contains_key(&object);
            input.cells = input.cells.clone().into_iter().filter(|(spot, _)| !is_gone(spot.object)).collect();
        });
        let mut world = Concrete::fixed(self.pair, self.best.input.clone());
        self.judge.replay(&mut world, &self.best.choices);
        world.tighten();
        for (id, region) in world.input.regions {
            let least = self.pair.globals.get(id).map_or(region, |global| Region { size: global.size, ..region });
            self.edit(|input| _ = input.regions.insert(id, least));
        }
        _ = self.pack(|_| PLAIN_ALIGNMENT) || self.pack(|region| 1 << region.origin.trailing_zeros().min(8));
    }

    fn pack(&mut self, alignment: fn(&Region) -> u64) -> bool {
        let (pair, space, before) = (self.pair, self.pair.space, self.best.input.regions.clone());
        let mut is_packed = false;
        let is_accepted = self.edit(|input| {
            let mut packed = Input::default();
            for (id, region) in &input.regions {
                let least = pair.globals.get(*id).map(|global| global.align);
                let align = least.unwrap_or(1).max(alignment(region));
                let Some(placed) = packed.place(space, *region, align) else { return };
                packed.regions.insert(*id, placed);
            }
            is_packed = packed.regions == before;
            input.regions = packed.regions;
        });
        is_accepted || is_packed
    }
}

/// The plainest first, and none that is no plainer than the datum.
fn plainer(datum: &Datum, is_pointer: bool) -> Vec<Given> {
    let width = datum.width;
    let number = |value: i64| match datum.float.filter(|format| *format != FloatFormat::PpcFp128) {
        Some(format) => BitVec::constant(64, value as u64 as u128).int_to_float(true, format, Rounding::default()),
        None => BitVec::constant(64, value as u64 as u128).resize(width, true),
    };
    let mut values: Vec<Given> = match datum.value {
        Given::Pointer { object, .. } => vec![Given::NULL, Given::Pointer { object, offset: 0 }],
        Given::AmongOffsets { object, .. } => vec![Given::NULL, Given::Pointer { object, offset: 0 }, Given::Undef],
        _ if is_pointer => vec![Given::NULL],
        _ => [0, 1, -1, 2].map(number).into_iter().map(Given::Bits).collect(),
    };
    if let (Given::Bits(bits), None) = (&datum.value, datum.float) {
        let highest = bits.like(1).shl(&bits.like((width - 1).into()).sub(&bits.leading_zeros()));
        let rounder = [bits.and(&bits.like(0xf)), highest, BitVec::signed_max(width), bits.and(&bits.like(0xff))];
        values.extend(rounder.map(Given::Bits));
    }
    values.extend(matches!(datum.value, Given::Among(_)).then_some(Given::Undef));
    values.dedup();
    values.into_iter().take_while(|value| *value != datum.value).collect()
}
