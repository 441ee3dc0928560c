//! The terms that stand for the parts of an input, and the way from a model of them to a concrete input.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Given, Input, Region, Spot};
use crate::compare::pair::Space;
use crate::domain::{BitVec, Bits, Model, Term};
use crate::memory::{ID_WIDTH, Part, Place, Question};

fn name(question: Question, width: u32, argument_widths: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (question, width).hash(&mut hasher);
    argument_widths.for_each(|width| width.hash(&mut hasher));
    hasher.finish()
}

pub fn unknown(question: Question, arguments: &[Term], width: u32) -> Term {
    Term::input(name(question, width, arguments.iter().map(Term::width)), width, arguments)
}

/// No wider than it can be, which says for free that a size is not negative.
pub fn geometry_width(space: Space, question: Question) -> u32 {
    if question == Question::Size { space.index_width - 1 } else { space.pointer_width }
}

/// The answers that a model gives, for making a concrete input like it.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    pub model: &'a Model,
    pub space: Space,
    pub stall: u64,
}

impl Guide<'_> {
    pub fn ask(self, question: Question, arguments: &[BitVec], width: u32) -> BitVec {
        let name = name(question, width, arguments.iter().map(BitVec::width));
        self.model.inputs.get(&(name, arguments.to_vec())).cloned().unwrap_or_else(|| BitVec::zero(width))
    }

    pub fn says(self, question: Question, arguments: &[BitVec]) -> bool {
        self.ask(question, arguments, 1).is_true()
    }

    /// The set that a lane is, if the model makes it undef.
    pub fn set(self, place: Place, arguments: &[BitVec], width: u32) -> Option<Given> {
        if !self.says(Question::Lane(place, Part::Undef), arguments) {
            return None;
        }
        let bits = self.ask(Question::Lane(place, Part::Bits), arguments, width);
        let member =
            name(Question::Lane(place, Part::Member), width, arguments.iter().map(BitVec::width).chain([width]));
        let listed =
            self.model.inputs.iter().filter(|((own, given), _)| *own == member && given.starts_with(arguments));
        let mut members: Vec<BitVec> =
            listed.map(|(_, difference)| bits.xor(difference)).chain([bits.clone()]).collect();
        members.sort();
        members.dedup();
        Some(if members.len() > 1 { Given::Among(members) } else { Given::Undef })
    }

    pub fn object(self, place: Place, arguments: &[BitVec]) -> u32 {
        self.ask(Question::Lane(place, Part::Object), arguments, place.object_width()).low_u64() as u32
    }

    pub fn object_at(self, address: u64) -> u32 {
        self.ask(Question::ObjectAt, &[BitVec::constant(64, address.into())], ID_WIDTH - 1).low_u64() as u32
    }

    pub fn region(self, object: u32) -> Region {
        let id = [BitVec::constant(ID_WIDTH, object.into())];
        let [origin, size] =
            [Question::Base, Question::Size].map(|own| self.ask(own, &id, geometry_width(self.space, own)).low_u64());
        Region { origin, size, ..Region::default() }
    }

    /// How the machine names a byte.
    pub fn byte(input: &Input, spot: Spot) -> [BitVec; 2] {
        let offset = spot.offset.wrapping_sub(input.region(spot.object).start) as u64;
        [BitVec::constant(ID_WIDTH, spot.object.into()), BitVec::constant(64, offset.into())]
    }

    pub fn bytes(self, input: &Input, first: Spot, count: u32, part: Part) -> Vec<BitVec> {
        let (question, width) =
            (Question::Lane(Place::Memory { epoch: first.epoch }, part), if part == Part::Bits { 8 } else { 1 });
        let spots = (0..count).map(|index| Spot { offset: first.offset.wrapping_add(index.into()), ..first });
        spots.map(|spot| self.ask(question, &Self::byte(input, spot), width)).collect()
    }

    pub fn fact(self, input: &Input, question: Question, arguments: &[u64]) -> u64 {
        match *arguments {
            _ if question == Question::OutputStall => return self.stall,
            [] => return self.ask(question, &[], question.fact_width()).low_u64(),
            [object] => self.says(question, &[BitVec::constant(ID_WIDTH, object.into())]),
            [object, offset] => {
                self.says(question, &Self::byte(input, Spot { epoch: 0, object: object as u32, offset: offset as i64 }))
            }
            _ => self.says(question, &[]),
        }
        .into()
    }
}
