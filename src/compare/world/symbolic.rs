//! The world of every input at once: each answer is an uninterpreted term.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::SPARE_SIZE;
use crate::caveat::{Caveat, Caveats};
use crate::compare::input::guide::{Guide, geometry_width, unknown};
use crate::compare::pair::Pair;
use crate::compare::pair::globals::State;
use crate::compare::world::{Extent, Stage};
use crate::domain::{Bits, Model, Term};
use crate::machine::disjoint;
use crate::memory::{ID_WIDTH, Part, Place, Preparation, Question, Trait, World};

/// Leaving out an axiom can only lose a proof. Only so many objects get any, and fewer are related to the others.
const MAX_OBJECTS: usize = 128;
const MAX_RELATED_OBJECTS: usize = 48;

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
    /// What makes each set in the input one of two or more values.
    set_axioms: IndexSet<Term>,
    uses_spare: bool,
    /// Whether a part of the input could have been undef.
    pub admits_undef: bool,
    pub caveats: Caveats,
}

impl<'a> Symbolic<'a> {
    pub fn new(pair: &'a Pair, scope: Scope) -> Self {
        let (defined, objects, addresses) = Default::default();
        Self {
            pair,
            scope,
            defined,
            objects,
            addresses,
            set_axioms: IndexSet::new(),
            uses_spare: false,
            admits_undef: false,
            caveats: Caveats::default(),
        }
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
        axioms.extend(self.set_axioms.iter().take(MAX_OBJECTS).cloned());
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

    /// No axiom can speak of every member of a set, so what they say of one object is built into these terms.
    fn extent_of_member(&self, id: &Term) -> Extent {
        let [base, size] = [Question::Base, Question::Size].map(|question| self.about_any(question, id));
        let is_null = base.is_zero().and(&Term::truth(!self.pair.space.null_is_valid));
        let base = is_null.select(&base.like(1), &base);
        let room = Term::ones(self.pair.space.pointer_width).resize(64, false).sub(&base);
        let size = size.ule(&room).select(&size, &room);
        [base, size].map(|own| id.is_zero().select(&own.like(0), &own)).into()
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
            (Question::Base, [id]) if id.has_loose() => return self.extent_of_member(id).0,
            (Question::Size, [id]) if id.has_loose() => return self.extent_of_member(id).1,
            (Question::Base | Question::Size | Question::Has(_), [id]) => {
                let global = id.as_u64().and_then(|id| self.pair.globals.get(id as u32));
                if global.is_some_and(|global| global.is_altered && global.state == State::Shared) {
                    self.caveats.note(Caveat::AlteredGlobal);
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
            (Question::Lane(_, Part::Poison), _) if !self.scope.poison => return Term::truth(false),
            (Question::Lane(_, Part::Member), [.., selector]) if width == 1 => return selector.clone(),
            (Question::Lane(_, Part::Member), [set @ .., selector]) => {
                let is_first = |index| unknown(question, &[set, &[selector.like(index)]].concat(), width).is_zero();
                self.set_axioms.insert(is_first(0).and(&is_first(1).not()));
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

    fn starts_initialized(&self, id: u32) -> bool {
        self.pair.globals.starts_initialized(id)
    }

    fn twins(&self, id: u32) -> &[u32] {
        self.pair.globals.twins(id)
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
