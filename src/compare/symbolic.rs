//! The world of every input at once: each answer is an uninterpreted term.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::claim::{Extent, Stage};
use super::input::{Input, Region, Spot};
use super::pair::{Pair, Space};
use crate::domain::{BitVec, Bits, Model, Term};
use crate::machine::disjoint;
use crate::memory::{ID_WIDTH, Part, Place, Preparation, Question, Trait, World};

/// Leaving out an axiom can only lose a proof. Only so many objects get any, and fewer are related to the others.
const MAX_OBJECTS: usize = 128;
const MAX_RELATED_OBJECTS: usize = 48;
/// Where a proof can put the local objects that only BEFORE has.
pub const SPARE_SIZE: u64 = 1 << 20;

/// The inputs that one round of a proof is about.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub undef: bool,
    pub poison: bool,
    /// The answer to [`Question::OutputStall`].
    pub stall: u64,
}

pub struct Symbolic<'a> {
    pair: &'a Pair,
    scope: Scope,
    /// The arguments that BEFORE needs to be well defined.
    defined: FxHashSet<Place>,
    objects: IndexSet<Term>,
    addresses: IndexSet<Term>,
    uses_spare: bool,
    /// Whether an argument could have been undef.
    pub admits_undef: bool,
    /// Why agreement would prove nothing.
    pub flaw: Option<&'static str>,
}

fn name(question: Question, width: u32, argument_widths: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (question, width).hash(&mut hasher);
    argument_widths.for_each(|width| width.hash(&mut hasher));
    hasher.finish()
}

fn unknown(question: Question, arguments: &[Term], width: u32) -> Term {
    Term::input(name(question, width, arguments.iter().map(Term::width)), width, arguments)
}

/// No wider than it can be, which says for free that a size is not negative.
fn geometry_width(space: Space, question: Question) -> u32 {
    if question == Question::Size { space.index_width - 1 } else { space.pointer_width }
}

impl<'a> Symbolic<'a> {
    pub fn new(pair: &'a Pair, scope: Scope) -> Self {
        let (defined, objects, addresses) = Default::default();
        Self { pair, scope, defined, objects, addresses, uses_spare: false, admits_undef: false, flaw: None }
    }

    /// What is true of all inputs.
    pub fn axioms(&self) -> Vec<Term> {
        let (space, extents, mut axioms) = (self.pair.space, self.extents(), Vec::new());
        let last_address = Term::ones(space.pointer_width).resize(64, false);
        let fits = |(base, size): &Extent| base.ule(&last_address.sub(size));
        let spare = (self.spare(), Term::constant(64, SPARE_SIZE.into()));
        for (index, (id, extent)) in self.objects.iter().zip(&extents).enumerate().take(MAX_OBJECTS) {
            let (base, size) = extent;
            axioms.push(id.is_zero().implies(&base.or(size).is_zero()));
            axioms.push(fits(extent));
            if !space.null_is_valid {
                axioms.push(base.is_zero().implies(&id.is_zero()));
            }
            axioms.extend(self.uses_spare.then(|| disjoint((base, size), (&spare.0, &spare.1))));
            for (other, (other_base, other_size)) in
                self.objects.iter().zip(&extents).take(index.min(MAX_RELATED_OBJECTS))
            {
                axioms.push(id.equals(other).or(&disjoint((base, size), (other_base, other_size))));
            }
            for address in self.addresses.iter().take(MAX_RELATED_OBJECTS) {
                let found = unknown(Question::ObjectAt, std::slice::from_ref(address), ID_WIDTH - 1).zext(ID_WIDTH);
                axioms.push(address.sub(base).ult(size).and(&id.sign_bit().not()).implies(&found.equals(id)));
            }
            axioms.extend(self.global_axioms(id));
        }
        axioms.extend(self.uses_spare.then(|| fits(&spare).and(&spare.0.is_zero().not())));
        axioms.retain(|axiom| !axiom.is_true());
        axioms
    }

    /// A pointer from the input may lead to a global, and then finds it as the code does.
    fn global_axioms(&self, id: &Term) -> Vec<Term> {
        let Some(global) = id.as_u64().and_then(|id| self.pair.globals.get(id as u32)) else { return Vec::new() };
        let questions = [Question::Base, Question::Size, Question::Has(Trait::ReadOnly), Question::Has(Trait::Heap)];
        let agrees = |question| self.about(question, id).equals(&self.about_any(question, id));
        let least = Term::constant(64, global.size.into()).ule(&self.about(Question::Size, id));
        questions.into_iter().map(agrees).chain([least]).collect()
    }

    fn about_any(&self, question: Question, id: &Term) -> Term {
        match question {
            Question::Has(_) => unknown(question, std::slice::from_ref(id), 1),
            _ => {
                unknown(question, std::slice::from_ref(id), geometry_width(self.pair.space, question)).resize(64, false)
            }
        }
    }

    fn about(&self, question: Question, id: &Term) -> Term {
        let any = self.about_any(question, id);
        match (question, id.as_u64().and_then(|id| self.pair.globals.get(id as u32))) {
            // An object that unknown code can reach, and leaves alone, covers one that it cannot.
            (Question::Has(Trait::Hidden), _) | (Question::Has(Trait::Heap), Some(_)) => Term::truth(false),
            (Question::Has(Trait::ReadOnly), Some(global)) => Term::truth(global.is_constant),
            (Question::Base, Some(global)) => any.and(&any.like((global.align - 1).into()).not()),
            (Question::Size, Some(global)) if !global.is_open_ended => any.like(global.size.into()),
            _ => any,
        }
    }

    fn spare(&self) -> Term {
        let any = unknown(Question::SpareAddress, &[], self.pair.space.pointer_width).resize(64, false);
        any.and(&any.like((SPARE_SIZE - 1).into()).not())
    }

    pub fn guide<'m>(&self, model: &'m Model) -> Guide<'m> {
        Guide { model, space: self.pair.space, stall: self.scope.stall }
    }
}

impl World for Symbolic<'_> {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        match (question, arguments) {
            (Question::Base | Question::Size | Question::Has(_), [id]) => {
                let global = id.as_u64().and_then(|id| self.pair.globals.get(id as u32));
                if global.is_some_and(|global| global.is_incomparable || global.is_altered) {
                    self.flaw = Some("AFTER has changed or removed a global");
                }
                self.objects.extend((!matches!(question, Question::Has(_))).then(|| id.clone()));
                return self.about(question, id);
            }
            (Question::Lane(place, Part::Undef | Part::Poison), _) if self.defined.contains(&place) => {
                return Term::truth(false);
            }
            (Question::Lane(_, Part::Undef), _) => {
                self.admits_undef = true;
                if !self.scope.undef {
                    return Term::truth(false);
                }
            }
            (Question::Lane(Place::Argument { .. } | Place::Memory { epoch: 0 }, Part::Poison), _)
                if !self.scope.poison =>
            {
                return Term::truth(false);
            }
            (Question::ObjectAt, [address]) => _ = self.addresses.insert(address.clone()),
            (Question::OutputStall, _) => return Term::constant(width, self.scope.stall.into()),
            _ => {}
        }
        unknown(question, arguments, width)
    }

    fn prepare(&mut self, _preparation: Preparation) {}

    fn is_symbolic(&self) -> bool {
        true
    }

    fn global(&self, name: &str) -> u32 {
        self.pair.globals.id(name)
    }

    fn global_name(&self, id: u32) -> Option<&str> {
        self.pair.globals.name(id)
    }
}

impl Symbolic<'_> {
    /// Leaves out the inputs in which BEFORE has UB as soon as it is called.
    pub fn respect(&mut self, contract: &crate::lower::Contract) {
        for (index, parameter) in (0..).zip(&contract.parameters).filter(|(_, own)| own.promises.needs_defined()) {
            self.defined.extend((0..parameter.shape.lanes.len() as u32).map(|lane| Place::Argument { index, lane }));
        }
    }
}

impl Stage for Symbolic<'_> {
    fn extents(&self) -> Vec<Extent> {
        self.objects.iter().map(|id| (self.about(Question::Base, id), self.about(Question::Size, id))).collect()
    }

    fn spare_address(&mut self) -> Option<Term> {
        self.uses_spare = self.pair.space.pointer_width >= 32;
        self.uses_spare.then(|| self.spare())
    }
}

/// The answers that a model gives, for making a concrete input like it.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    model: &'a Model,
    space: Space,
    stall: u64,
}

impl Guide<'_> {
    pub fn ask(self, question: Question, arguments: &[BitVec], width: u32) -> BitVec {
        let name = name(question, width, arguments.iter().map(BitVec::width));
        self.model.inputs.get(&(name, arguments.to_vec())).cloned().unwrap_or_else(|| BitVec::zero(width))
    }

    pub fn says(self, question: Question, arguments: &[BitVec]) -> bool {
        self.ask(question, arguments, 1).is_true()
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
            [object] => self.says(question, &[BitVec::constant(ID_WIDTH, object.into())]),
            [object, offset] => {
                self.says(question, &Self::byte(input, Spot { epoch: 0, object: object as u32, offset: offset as i64 }))
            }
            _ => self.says(question, &[]),
        }
        .into()
    }
}
