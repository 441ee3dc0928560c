//! The variables of a proof: plain ones, and the elements of sets.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::members::without_members;
use super::{Data, Datum, rewritten};
use crate::domain::{
    BitVec, Bits, Op, Term, Variable, VariableKind, replace_elements, substitute, subterms_where, variables,
};

/// The low bits of an element's name tell it from the others of its source.
const COPY_BITS: u32 = 8;
/// A value that needs more elements of one source becomes a source of its own.
const MAX_COPIES: u32 = 6;
/// Undef itself is used over and over, for each byte of padding.
const MAX_COPIES_OF_UNDEF: u32 = 200;

struct Plain {
    born: u32,
    /// The source that `freeze` took it from.
    member_of: Option<u32>,
    /// Whether it is the address or the size of an object that is known by nothing else.
    is_extent: bool,
}

struct Source {
    born: u32,
    witness: Term,
    /// Whether it is known to have every value.
    is_undef: bool,
}

#[derive(Default)]
pub struct Names {
    /// It goes up with each round of a loop, so that what is older stays the same in that loop.
    pub clock: u32,
    /// Whether two uses had to share an element, after which nothing is proved.
    pub is_exhausted: bool,
    plain: Vec<Plain>,
    sources: Vec<Source>,
    undef: FxHashMap<u32, Term>,
    summaries: FxHashMap<Datum, Datum>,
    elements: FxHashMap<Term, Rc<[Variable]>>,
    variables: FxHashMap<Term, Rc<[Variable]>>,
    samples: FxHashMap<Term, BitVec>,
    witnesses: FxHashMap<Term, Term>,
}

fn element(source: u32, copy: u32, width: u32) -> Variable {
    Variable { kind: VariableKind::Fixed, id: Variable::FIRST_ELEMENT | source << COPY_BITS | copy, width }
}

impl Names {
    pub fn fresh(&mut self, width: u32) -> Term {
        self.born_at(self.clock, width)
    }

    pub fn born_at(&mut self, born: u32, width: u32) -> Term {
        self.plain.push(Plain { born, member_of: None, is_extent: false });
        Term::variable(Variable { kind: VariableKind::Fixed, id: self.plain.len() as u32 - 1, width })
    }

    pub fn extent(&mut self, born: u32, width: u32) -> Term {
        let variable = self.born_at(born, width);
        self.plain.last_mut().expect("one was just made").is_extent = true;
        variable
    }

    pub fn is_extent(&self, variable: Variable) -> bool {
        !variable.is_element() && self.plain[variable.id as usize].is_extent
    }

    /// An element of a new set that nothing is known about.
    pub fn set(&mut self, born: u32, width: u32) -> Term {
        let witness = self.born_at(born, width);
        self.source(Source { born, witness, is_undef: false })
    }

    fn source(&mut self, source: Source) -> Term {
        let first = element(self.sources.len() as u32, 0, source.witness.width());
        self.sources.push(source);
        Term::variable(first)
    }

    pub fn undef(&mut self, width: u32) -> Term {
        if !self.undef.contains_key(&width) {
            let first = self.source(Source { born: 0, witness: Term::zero(width), is_undef: true });
            self.undef.insert(width, first);
        }
        self.undef[&width].clone()
    }

    /// The source of an element, or of a member that `freeze` took.
    pub fn source_of(&self, variable: Variable) -> Option<u32> {
        match variable.is_element() {
            true => Some((variable.id - Variable::FIRST_ELEMENT) >> COPY_BITS),
            false => self.plain[variable.id as usize].member_of,
        }
    }

    fn behind(&self, element: Variable) -> &Source {
        &self.sources[((element.id - Variable::FIRST_ELEMENT) >> COPY_BITS) as usize]
    }

    pub fn is_undef(&self, element: Variable) -> bool {
        self.behind(element).is_undef
    }

    pub fn variables(&mut self, term: &Term) -> Rc<[Variable]> {
        if let Some(known) = self.variables.get(term) {
            return known.clone();
        }
        self.variables.entry(term.clone()).or_insert(variables(std::slice::from_ref(term)).into()).clone()
    }

    /// Its value where each variable is a small number of its own. Terms that agree on it are worth comparing.
    pub fn sample(&mut self, term: &Term) -> BitVec {
        let value = |leaf: &Term| {
            let spare = 64 - leaf.width().min(30).saturating_sub(2);
            let number = FxBuildHasher.hash_one(leaf).wrapping_mul(0x9e37_79b9_7f4a_7c15).checked_shr(spare);
            // Addresses are aligned, so that dividing their distance is exact.
            BitVec::constant(leaf.width(), (number.unwrap_or(0) << if leaf.width() == 64 { 4 } else { 0 }).into())
        };
        let witness = [self.witness_of(term)];
        let known =
            |samples: &FxHashMap<Term, BitVec>, own: &Term| own.as_constant().unwrap_or_else(|| &samples[own]).clone();
        for own in subterms_where(&witness, |own| !self.samples.contains_key(own)) {
            let operands: Vec<BitVec> = own.operands().iter().map(|operand| known(&self.samples, operand)).collect();
            let sample = if operands.is_empty() || matches!(own.op(), Op::Input(_)) {
                value(own)
            } else {
                own.op().evaluate(own.width(), &operands.iter().collect::<Vec<_>>())
            };
            self.samples.insert(own.clone(), sample);
        }
        known(&self.samples, &witness[0])
    }

    /// When its youngest variable came to be.
    pub fn birth(&mut self, term: &Term) -> u32 {
        let born =
            |own: &Variable| if own.is_element() { self.behind(*own).born } else { self.plain[own.id as usize].born };
        let all = self.variables.get(term).cloned().unwrap_or_else(|| variables(std::slice::from_ref(term)).into());
        let birth = all.iter().map(born).max().unwrap_or(0);
        self.variables.insert(term.clone(), all);
        birth
    }

    pub fn elements(&mut self, data: &[Datum]) -> Vec<Variable> {
        let mut all = Vec::new();
        for term in data.iter().flat_map(Datum::terms).filter(|term| term.has_element()) {
            let own = self.elements.entry(term.clone()).or_insert_with(|| {
                let holders = subterms_where(std::slice::from_ref(term), Term::has_element);
                holders.into_iter().filter_map(Term::as_variable).collect()
            });
            all.extend(own.iter());
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn witness_of_element(&self, element: Variable) -> Term {
        self.behind(element).witness.clone()
    }

    pub fn witness_of(&mut self, term: &Term) -> Term {
        if !term.has_element() {
            return term.clone();
        }
        if let Some(element) = term.as_variable() {
            return self.witness_of_element(element);
        }
        if let Some(known) = self.witnesses.get(term) {
            return known.clone();
        }
        let order =
            subterms_where(std::slice::from_ref(term), |own| own.has_element() && !self.witnesses.contains_key(own));
        for own in order.into_iter().filter(|own| own.as_variable().is_none()) {
            let operands: Vec<Term> = own.operands().iter().map(|operand| self.witness_of(operand)).collect();
            self.witnesses.insert(own.clone(), own.with_operands(&operands.iter().collect::<Vec<_>>()));
        }
        self.witnesses[term].clone()
    }

    pub fn witness(&mut self, datum: &Datum) -> Datum {
        let [bits, poison, object] = datum.terms().map(|term| self.witness_of(term));
        Datum { bits, poison, object }
    }

    /// The condition, for all elements, that no use of the value sees other bits than another.
    pub fn is_single(&mut self, datum: &Datum) -> Term {
        let one = self.witness(datum);
        datum.bits.equals(&one.bits).and(&without_members(&datum.object).equals(&without_members(&one.object)))
    }

    /// Makes the values independent uses, so that no two share an element.
    pub fn separate(&mut self, values: &mut [Data]) {
        if values.iter().filter(|value| value.iter().any(Datum::is_set)).nth(1).is_none() {
            return;
        }
        let mut taken = FxHashSet::default();
        // Each lane of a splat needs its own.
        let copies = if values.len() > 3 { (MAX_COPIES + values.len() as u32).min(1 << COPY_BITS) } else { MAX_COPIES };
        for value in values {
            if !self.move_away(value, &mut taken, copies) {
                let mut lanes: Vec<Data> = value.iter().map(|lane| Data::from_iter([self.summary(lane)])).collect();
                for lane in &mut lanes {
                    let has_moved = self.move_away(lane, &mut taken, 1 << COPY_BITS);
                    self.is_exhausted |= !has_moved;
                }
                *value = lanes.into_iter().flatten().collect();
            }
        }
    }

    /// Renames the elements of `value` that are taken, unless there are too few names.
    fn move_away(&mut self, value: &mut Data, taken: &mut FxHashSet<Variable>, copies: u32) -> bool {
        let own = self.elements(value);
        let mut moves: FxHashMap<Variable, Variable> = FxHashMap::default();
        for &old in own.iter().filter(|old| taken.contains(old)) {
            let source = (old.id - Variable::FIRST_ELEMENT) >> COPY_BITS;
            let count = if self.is_undef(old) { copies.max(MAX_COPIES_OF_UNDEF) } else { copies };
            let is_free = |new: &Variable| {
                !taken.contains(new) && own.binary_search(new).is_err() && !moves.values().any(|used| used == new)
            };
            let Some(new) = (0..count).map(|copy| element(source, copy, old.width)).find(is_free) else { return false };
            moves.insert(old, new);
        }
        if !moves.is_empty() {
            *value = rewritten(value, |terms| {
                replace_elements(terms, &mut |old| moves.get(&old).copied().map(Term::variable))
            });
        }
        taken.extend(own.into_iter().chain(moves.into_values()));
        true
    }

    /// The same set as a source of its own. Only its witness is still known.
    fn summary(&mut self, datum: &Datum) -> Datum {
        if !datum.is_set() {
            return datum.clone();
        }
        if !self.summaries.contains_key(datum) {
            let one = self.witness(datum);
            let born = datum.terms().into_iter().map(|term| self.birth(term)).max().unwrap_or(0);
            let all = self.source(Source { born, witness: one.poison.concat(&one.bits), is_undef: false });
            let width = datum.bits.width();
            let part =
                |own: &Term, low: u32| if own.has_element() { all.extract(low, own.width()) } else { own.clone() };
            let new =
                Datum { bits: part(&datum.bits, 0), poison: part(&datum.poison, width), object: datum.object.clone() };
            self.summaries.insert(datum.clone(), new);
        }
        self.summaries[datum].clone()
    }

    /// The value with new variables for its choices.
    ///
    /// On a set, each use chooses again. An unknown set of answers covers that, and the one answer for single operands too.
    pub fn choose_anew(&mut self, value: &[Datum], choices: &[Term], may_be_on_set: bool) -> Data {
        let mut answer = |width| if may_be_on_set { self.set(self.clock, width) } else { self.fresh(width) };
        let answers: FxHashMap<_, _> = choices.iter().map(|own| (own.as_variable(), answer(own.width()))).collect();
        rewritten(value, |terms| substitute(terms, &mut |variable| answers.get(&Some(variable)).cloned()))
    }

    /// LangRef, `freeze`: some member of each set, and any value for poison.
    pub fn frozen(&mut self, value: &[Datum]) -> Data {
        let mut members = FxHashMap::default();
        for element in self.elements(value) {
            let member_of = self.source_of(element).filter(|_| !self.is_undef(element));
            members.insert(element, self.fresh(element.width));
            self.plain.last_mut().expect("one was just made").member_of = member_of;
        }
        let fixed = rewritten(value, |terms| replace_elements(terms, &mut |element| members.get(&element).cloned()));
        let settle = |lane: Datum| match lane.poison.is_false() {
            true => lane,
            false => {
                let any = Datum::number(self.fresh(lane.bits.width()));
                Datum::select(&lane.poison, &any, &Datum::pointer(lane.bits, lane.object))
            }
        };
        fixed.into_iter().map(settle).collect()
    }
}
