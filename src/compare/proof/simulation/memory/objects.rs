//! The objects that pointers are based on: their names, their extents, and which of them can be the same.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loans::Loans;
use crate::compare::proof::simulation::graph::Position;
use crate::compare::proof::simulation::values::members::{as_member, extent_of_member};
use crate::compare::proof::simulation::values::{Datum, Names};
use crate::domain::{Bits, Op, Term};
use crate::lower::{Program, SymbolId};
use crate::machine::{global_layout, is_constant};
use crate::memory::{ID_WIDTH, Lane, Preparation, Provenance, Question, Tag, World};

/// The names below this are for globals.
pub const FIRST_LOCAL: u32 = 0x6000;
/// What a pointer from `inttoptr` is based on.
pub const WILD: u32 = 0x7fff;

/// The objects that a pointer of unknown origin may be based on, among those where that is not a given.
pub type Captured = Rc<FxHashSet<Term>>;

/// A stack object of one side, or one of each side that stand for each other.
pub struct Local {
    pub size: u64,
    pub align: u64,
    pub allocas: [Option<Position>; 2],
    pub is_shared: bool,
    pub starts_dormant: bool,
}

pub struct Argument {
    pub address: Term,
    pub dereferenceable: u64,
    pub is_noalias: bool,
    pub is_read_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Nothing,
    /// A stack object, or the result of a call that promises a new one.
    Own,
    NoAlias,
    Global,
    Argument,
    Unknown,
}

pub struct Objects<'a> {
    programs: [&'a Program; 2],
    pub locals: Vec<Local>,
    pub arguments: FxHashMap<Term, Argument>,
    pub fresh: FxHashSet<Term>,
    pub loans: Loans,
    extents: FxHashMap<Term, (Term, Term)>,
    origins: FxHashMap<Term, Rc<[Term]>>,
    /// By address, the object that a pointer from `inttoptr` is in.
    wild: FxHashMap<Term, Term>,
}

pub fn id(number: u32) -> Term {
    Term::constant(ID_WIDTH, number.into())
}

impl<'a> Objects<'a> {
    pub fn new(programs: [&'a Program; 2], locals: Vec<Local>) -> Self {
        let (arguments, fresh, loans, extents, origins, wild) = Default::default();
        Self { programs, locals, arguments, fresh, loans, extents, origins, wild }
    }

    /// BEFORE's globals come first, and then those that only AFTER has.
    pub fn global_id(&self, name: &str) -> u32 {
        let [before, after] = self.programs;
        let added = || after.named(name).map_or(0, |symbol| 1 + before.symbols.len() as u32 + symbol.0);
        before.named(name).map_or_else(added, |symbol| 1 + symbol.0)
    }

    pub fn global(&self, object: &Term) -> Option<(&'a Program, SymbolId)> {
        let index = u32::try_from(object.as_u64()?).ok().filter(|number| *number < FIRST_LOCAL)?.checked_sub(1)?;
        let known = self.programs[0].symbols.len() as u32;
        Some(if index < known {
            (self.programs[0], SymbolId(index))
        } else {
            (self.programs[1], SymbolId(index - known))
        })
    }

    pub fn local_index(&self, object: &Term) -> Option<usize> {
        Some(object.as_u64()?.checked_sub(FIRST_LOCAL.into())? as usize).filter(|index| *index < self.locals.len())
    }

    pub fn local(&self, object: &Term) -> Option<&Local> {
        self.local_index(object).map(|index| &self.locals[index])
    }

    /// The objects that a term chooses among.
    pub fn origins(&mut self, object: &Term) -> Rc<[Term]> {
        if let Some(known) = self.origins.get(object) {
            return known.clone();
        }
        let mut all = Vec::new();
        match object.parts() {
            (Op::Select, [_, then, otherwise]) => {
                all.extend(self.origins(then).iter().cloned());
                let others: Vec<Term> =
                    self.origins(otherwise).iter().filter(|own| !all.contains(own)).cloned().collect();
                all.extend(others);
            }
            _ => match as_member(object) {
                Some((origin, _)) => all.extend(self.origins(origin).iter().cloned()),
                None => all.push(object.clone()),
            },
        }
        self.origins.entry(object.clone()).or_insert(all.into()).clone()
    }

    fn kind(&self, origin: &Term) -> Kind {
        match (origin.as_u64(), self.arguments.get(origin)) {
            (Some(0), _) => Kind::Nothing,
            (Some(number), _) if number < FIRST_LOCAL.into() => Kind::Global,
            (Some(number), _) if number < WILD.into() => Kind::Own,
            (_, Some(argument)) => {
                if argument.is_noalias {
                    Kind::NoAlias
                } else {
                    Kind::Argument
                }
            }
            _ if self.fresh.contains(origin) => Kind::Own,
            _ => Kind::Unknown,
        }
    }

    pub fn is_unknown(&self, origin: &Term) -> bool {
        self.kind(origin) == Kind::Unknown
    }

    /// Whether other pointers can lead to it only once it is captured.
    pub fn is_guarded(&self, origin: &Term) -> bool {
        matches!(self.kind(origin), Kind::Own | Kind::NoAlias)
    }

    /// Whether the same bytes may be accessed through both without UB, where one access is a write. Each pointer comes
    /// with what had been captured when it was used.
    pub fn may_meet(&mut self, (first, captured): (&Term, &Captured), (second, others): (&Term, &Captured)) -> bool {
        let (firsts, seconds) = (self.origins(first), self.origins(second));
        let meet = |a: &Term, b: &Term| match (self.kind(a), self.kind(b)) {
            (Kind::Nothing, _) | (_, Kind::Nothing) => false,
            _ if a == b => true,
            (Kind::Own | Kind::NoAlias, Kind::Unknown) => others.contains(a),
            (Kind::Unknown, Kind::Own | Kind::NoAlias) => captured.contains(b),
            (Kind::Own | Kind::NoAlias, _) | (_, Kind::Own | Kind::NoAlias) | (Kind::Global, Kind::Global) => false,
            _ => true,
        };
        firsts.iter().any(|a| seconds.iter().any(|b| meet(a, b)))
    }

    /// Whether it is UB for what is read through it to change while the function runs.
    pub fn is_immutable(&mut self, object: &Term) -> bool {
        self.origins(object).iter().all(|origin| {
            self.arguments.get(origin).is_some_and(|own| own.is_noalias && own.is_read_only)
                || self.global(origin).is_some_and(|(program, symbol)| is_constant(program.global(symbol)))
        })
    }

    /// The size and the alignment that it has at least.
    pub fn layout(&self, object: &Term) -> Option<(u64, u64)> {
        let global = self.global(object).map(|(program, symbol)| global_layout(program, symbol));
        global.map(|(size, align)| (size.unwrap_or(0), align)).or(self.local(object).map(|own| (own.size, own.align)))
    }

    /// Its address and size. What is true of them goes to `axioms`.
    pub fn extent(&mut self, names: &mut Names, axioms: &mut Vec<Term>, object: &Term) -> (Term, Term) {
        let object = &self.plain(object);
        if let Some(known) = self.extents.get(object) {
            return known.clone();
        }
        let extent = match object.parts() {
            _ if object.is_false() => (Term::zero(64), Term::zero(64)),
            (Op::Select, [condition, then, otherwise]) => {
                let [a, b] = [then, otherwise].map(|arm| self.extent(names, axioms, arm));
                (condition.select(&a.0, &b.0), condition.select(&a.1, &b.1))
            }
            _ => {
                let born = names.birth(object);
                let (base, mut size) = match as_member(object) {
                    Some((origin, address)) => extent_of_member(&self.extent(names, axioms, origin).0, address),
                    None if object.is_constant() => (names.born_at(born, 64), names.extent(born, 63).zext(64)),
                    None => (names.extent(born, 64), names.extent(born, 63).zext(64)),
                };
                if let Some((least, align)) = self.layout(object) {
                    let is_open_ended = self.global(object).is_some_and(|(program, symbol)| {
                        !program.global(symbol).is_defined() || program.global(symbol).linkage.is_interposable()
                    });
                    size = if is_open_ended { size } else { size.like(least.into()) };
                    let is_aligned = crate::rules::memory::is_misaligned(&base, align).not();
                    axioms.extend([base.is_zero().not(), is_aligned, size.like(least.into()).ule(&size)]);
                }
                axioms.extend([base.ule(&size.not()), base.is_zero().implies(&size.is_zero())]);
                axioms.retain(|axiom| !axiom.is_true());
                (base, size)
            }
        };
        self.extents.insert(object.clone(), extent.clone());
        extent
    }

    /// For the machine to check bounds with, a pointer from `inttoptr` gets the unknown object that it is in.
    pub fn tamed(&mut self, names: &mut Names, pointer: &Datum) -> Datum {
        if !self.origins(&pointer.object).contains(&id(WILD)) {
            return pointer.clone();
        }
        let born = names.birth(&pointer.bits);
        let object = self.wild.entry(pointer.bits.clone()).or_insert_with(|| names.born_at(born, ID_WIDTH));
        Datum { object: object.clone(), ..pointer.clone() }
    }
}

pub fn to_lane(datum: &Datum) -> Lane {
    Lane {
        bits: datum.bits.clone(),
        poison: datum.poison.clone(),
        provenance: Provenance::outside(datum.object.clone()),
    }
}

pub fn from_lane(lane: &Lane) -> Datum {
    let name = &mut |leaf: &Provenance| {
        leaf.outside_id().unwrap_or_else(|| id(if leaf.as_tag() == Some(Tag::WILDCARD) { WILD } else { 0 }))
    };
    Datum { bits: lane.bits.clone(), poison: lane.poison.clone(), object: lane.provenance.fold(name) }
}

/// The world of one action of the machine, in which every object is the world's.
pub struct Surroundings<'s, 'a> {
    pub objects: &'s mut Objects<'a>,
    pub names: &'s mut Names,
    pub axioms: &'s mut Vec<Term>,
}

impl World for Surroundings<'_, '_> {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        match (question, arguments) {
            (Question::Base, [object]) => self.objects.extent(self.names, self.axioms, object).0,
            (Question::Size, [object]) => self.objects.extent(self.names, self.axioms, object).1,
            _ => self.names.fresh(width),
        }
    }

    fn prepare(&mut self, _preparation: Preparation) {}

    fn is_symbolic(&self) -> bool {
        true
    }

    fn global(&self, name: &str) -> u32 {
        self.objects.global_id(name)
    }

    /// With no name, the machine does not lay out the initializer of each global that is accessed.
    fn global_name(&self, _id: u32) -> Option<&str> {
        None
    }
}
