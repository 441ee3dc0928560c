//! Undef as a set: whether it matters, fixing it, and keeping its terms small.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::budget::Cap;
use crate::caveat::Caveat;
use crate::domain::{
    BitVec, Bits, Model, Op, Term, Variable, VariableKind, collapse, rename_loose, rewrite, subterms, variables,
};
use crate::machine::Machine;
use crate::memory::{Lane, Provenance, Renaming, Value};
use crate::rules::{Choice, Domain, PoisonMode, Scalar, Ub, UndefMode};
use crate::solver::Answer;
use crate::stop::Step;

const ELIMINATION_ROUNDS: usize = 40;

fn loose_variables(terms: &[Term]) -> Vec<Variable> {
    variables(terms).into_iter().filter(|variable| variable.kind == VariableKind::Loose).collect()
}

fn with_loose(term: &Term, mut value: impl FnMut(Variable) -> Term) -> Term {
    rename_loose(std::slice::from_ref(term), &mut |variable| Some(value(variable))).remove(0)
}

/// One of the values that it may be.
pub fn without_undef(term: &Term) -> Term {
    known_variation(term).map_or_else(|| with_loose(term, |variable| Term::zero(variable.width)), |(_, value)| value)
}

/// One of the objects that a pointer may have. For a pointer from the input, it is the one that it has if it is no set.
pub fn one_object(provenance: &Provenance) -> Provenance {
    provenance.map_loose(&mut |term| match term.width() {
        1 => with_loose(term, |variable| Term::zero(variable.width)),
        _ => without_undef(term),
    })
}

/// Whether undef can change the term, and what it is where it cannot, if its form shows that.
fn known_variation(term: &Term) -> Option<(Term, Term)> {
    if !term.has_loose() {
        return Some((Term::truth(false), term.clone()));
    }
    let has_one_loose_operand = || term.operands().iter().filter(|operand| operand.has_loose()).count() == 1;
    match term.parts() {
        // An input is given undef only to pick a member of a set, which has two or more.
        (Op::Variable(_) | Op::Input(_), _) => Some((Term::truth(true), Term::zero(term.width()))),
        (Op::Select, [condition, then, otherwise]) if !condition.has_loose() => {
            let ((then_varies, then), (other_varies, other)) = (known_variation(then)?, known_variation(otherwise)?);
            let value = match (then_varies.is_true(), other_varies.is_true()) {
                (true, _) => other,
                (_, true) => then,
                _ => condition.select(&then, &other),
            };
            Some((condition.select(&then_varies, &other_varies), value))
        }
        (op @ (Op::Concat | Op::Xor | Op::Add), operands) if op == Op::Concat || has_one_loose_operand() => {
            let parts = operands.iter().map(known_variation);
            parts.reduce(|low, high| {
                let ((low_varies, low), (high_varies, high)) = (low?, high?);
                let value = match op {
                    Op::Concat => high.concat(&low),
                    Op::Xor => low.xor(&high),
                    _ => low.add(&high),
                };
                Some((low_varies.or(&high_varies), value))
            })?
        }
        _ => None,
    }
}

/// The condition on inputs and fixed choices under which undef has a part in the term.
pub fn reads_undef(term: &Term) -> Term {
    if !term.has_loose() {
        return Term::truth(false);
    }
    let read = |term: &Term, inner: &[&Term]| {
        let own =
            |index: usize| if term.operands()[index].has_loose() { inner[index].clone() } else { Term::truth(false) };
        match term.parts() {
            (Op::Variable(_), _) => Term::truth(true),
            (Op::Select, [condition, ..]) if !condition.has_loose() => condition.select(&own(1), &own(2)),
            _ => (0..inner.len()).fold(Term::truth(false), |any, index| any.or(&own(index))),
        }
    };
    rewrite(std::slice::from_ref(term), Term::has_loose, read).remove(0)
}

/// The same, for any of the tests that a condition is made of, even one that the others overrule.
pub fn tests_undef(condition: &Term) -> Term {
    match condition.parts() {
        (Op::And | Op::Or | Op::Not, tests) if condition.has_loose() => {
            tests.iter().fold(Term::truth(false), |any, test| any.or(&tests_undef(test)))
        }
        _ => reads_undef(condition),
    }
}

/// For each lane, whether no other depends on the same undef.
fn has_own_undef(value: &Value) -> SmallVec<[bool; 8]> {
    let is_entangled = value.iter().any(|lane| lane.provenance.has_loose());
    if is_entangled || value.len() == 1 {
        return smallvec![!is_entangled; value.len()];
    }
    let owned: Vec<_> = value.iter().map(|lane| loose_variables(std::slice::from_ref(&lane.bits))).collect();
    let mut seen = FxHashSet::default();
    let shared: FxHashSet<&Variable> = owned.iter().flatten().filter(|variable| !seen.insert(**variable)).collect();
    owned.iter().map(|own| !own.iter().any(|variable| shared.contains(variable))).collect()
}

fn value_in(model: &Model, variable: Variable) -> Term {
    model.evaluate(&Term::variable(variable)).into()
}

impl Machine<'_> {
    /// Whether `condition` holds for some value of the undef in it.
    pub(in crate::machine) fn may(&mut self, condition: &Term) -> Step<Term> {
        if !condition.has_loose() {
            return Ok(condition.clone());
        }
        if !condition.has_fixed() && !condition.has_input() {
            return Ok(Term::truth(self.example(std::slice::from_ref(condition))?.is_some()));
        }
        if !condition.has_input()
            && let Some(exact) = self.eliminate_loose(condition)?
        {
            return Ok(exact);
        }
        // Callers go on to UB or poison, which allow anything, so the choices that miss add nothing.
        self.note(Caveat::TangledUndef);
        Ok(Renaming::new(|width| self.state.names.fixed(width)).term(condition))
    }

    fn example(&mut self, conditions: &[Term]) -> Step<Option<Model>> {
        match self.solver.check(conditions) {
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unsat => Ok(None),
            Answer::Unknown => Err(self.solver.limit().into()),
        }
    }

    /// Gathers instances of `condition` until they cover every case in which it can hold.
    fn eliminate_loose(&mut self, condition: &Term) -> Step<Option<Term>> {
        let terms = subterms(std::slice::from_ref(condition));
        let loose = loose_variables(std::slice::from_ref(condition));
        let mut guesses = vec![with_loose(condition, |variable| Term::ones(variable.width))];
        guesses.push(with_loose(condition, |variable| Term::signed_min(variable.width)));
        guesses.push(with_loose(condition, |variable| Term::signed_max(variable.width)));
        for term in terms.iter().filter(|term| !term.has_loose() && loose.iter().any(|own| own.width == term.width())) {
            let fitting = |variable: Variable| {
                if variable.width == term.width() { term.clone() } else { Term::zero(variable.width) }
            };
            guesses.push(with_loose(condition, fitting));
        }
        let mut covered = with_loose(condition, |variable| Term::zero(variable.width));
        for _ in 0..ELIMINATION_ROUNDS {
            let Some(model) = self.example(&[condition.clone(), covered.not()])? else { return Ok(Some(covered)) };
            let guess = guesses.iter().find(|guess| model.evaluate(guess).is_true()).cloned();
            covered =
                covered.or(&guess.unwrap_or_else(|| with_loose(condition, |variable| value_in(&model, variable))));
        }
        Ok(None)
    }

    /// Whether undef can change `bits`, and what they are where it cannot.
    pub(in crate::machine) fn variation(&mut self, bits: &Term) -> Step<(Term, Term)> {
        if let Some(known) = known_variation(bits) {
            return Ok(known);
        }
        let one = with_loose(bits, |variable| Term::zero(variable.width));
        let differs_at_ones = with_loose(bits, |variable| Term::ones(variable.width)).differs(&one).is_true();
        if differs_at_ones || bits.undef_mask().is_some_and(|(_, mask)| mask.is_true()) {
            return Ok((Term::truth(true), one));
        }
        Ok((self.may(&bits.differs(&one))?, one))
    }

    /// Whether one of the values is a set of several.
    pub(super) fn any_varies(&mut self, values: &[&Scalar<Term>]) -> Step<Term> {
        let mut any = Term::truth(false);
        for value in values {
            let varies = self.variation(&value.bits)?.0;
            if varies.is_true() {
                return Ok(varies);
            }
            // The second follows from the first, and spares the solver the inputs that have no undef.
            any = any.or(&varies.and(&reads_undef(&value.bits)));
        }
        Ok(any)
    }

    /// The lane, if it is well defined, and else UB.
    pub(in crate::machine) fn require_defined(&mut self, lane: &Lane, rule: Ub) -> Step<Lane> {
        self.ub_if(&lane.poison, rule)?;
        if !lane.has_loose() {
            return Ok(Lane::pointer(lane.bits.clone(), lane.provenance.clone()));
        }
        let (varies, bits) = self.variation(&lane.bits)?;
        self.ub_if(&varies, rule)?;
        Ok(Lane::pointer(bits, one_object(&lane.provenance)))
    }

    /// A size or the like, which has to be well defined and known.
    pub(in crate::machine) fn require_number(&mut self, lane: &Lane, rule: Ub) -> Step<BitVec> {
        let lane = self.require_defined(lane, rule)?;
        self.concretize(&lane.bits)
    }

    /// LangRef, `freeze`: each lane becomes one value that it may be, and poison any value at all.
    pub(in crate::machine) fn settle(&mut self, choice: Choice, value: Value) -> Step<Value> {
        let mut fixed: FxHashMap<Variable, Term> = FxHashMap::default();
        let mut lanes = Value::new();
        // What the wishes granted so far say about undef that later lanes may share.
        let mut shared = (Vec::new(), Model::default());
        let has_undef = value.iter().any(Lane::has_loose);
        let are_alone = if has_undef { has_own_undef(&value) } else { smallvec![true; value.len()] };
        let sharing = are_alone.iter().filter(|is_alone| !**is_alone).count();
        for (lane, is_alone) in value.into_iter().zip(are_alone) {
            let point = self.next_point(choice, lane.width());
            if lane.poison.is_false() && !lane.has_loose() {
                lanes.push(lane);
                continue;
            }
            let mut own = Default::default();
            let (granted, example) = if is_alone { &mut own } else { &mut shared };
            let poison = self.may(&lane.poison)?;
            let wish = self.chooser.choose(&point).map(Term::from);
            let mut fix = |term: &Term| match &wish {
                None => with_loose(term, |own| {
                    fixed.entry(own).or_insert_with(|| self.state.names.fixed(own.width)).clone()
                }),
                Some(_) => with_loose(term, |own| value_in(example, own)),
            };
            let (mut bits, mut provenance) = (fix(&lane.bits), lane.provenance.map_loose(&mut fix));
            if let Some(wish) = wish.as_ref().filter(|_| lane.bits.has_loose() && !poison.is_true()) {
                if let Some((known, mask)) = lane.bits.undef_mask().filter(|_| is_alone) {
                    bits = wish.and(&mask.into()).or(&known.into());
                } else if !is_alone && sharing > Cap::SharedUndefLanes.count() {
                    // Each is put to the solver together with all before it.
                    return Err(Cap::SharedUndefLanes.into());
                } else {
                    granted.push(lane.bits.equals(wish));
                    match self.example(granted)? {
                        Some(model) => *example = model,
                        None => _ = granted.pop(),
                    }
                    if granted.is_empty() {
                        *example = spread(&lane.bits, wish);
                    }
                    let mut fix = |term: &Term| with_loose(term, |own| value_in(example, own));
                    (bits, provenance) = (fix(&lane.bits), lane.provenance.map_loose(&mut fix));
                    granted.push(lane.bits.equals(&bits));
                }
            }
            if !poison.is_false() {
                bits = poison.select(&wish.unwrap_or_else(|| self.state.names.fixed(lane.width())), &bits);
                provenance = Provenance::select(&poison, &Provenance::NONE, &provenance);
            }
            self.record_choice(point, &bits);
            lanes.push(Lane::pointer(bits, provenance));
        }
        Ok(lanes)
    }

    /// What becomes of every result before it is kept.
    #[inline]
    pub(in crate::machine) fn normalize(&mut self, value: Value) -> Step<Value> {
        // Where undef is settled at once, even a known lane counts as a choice point.
        let is_done = self.options.semantics.undef == UndefMode::PerUse && value.iter().all(Lane::is_known);
        if is_done { Ok(value) } else { self.normalize_open(value) }
    }

    fn normalize_open(&mut self, mut value: Value) -> Step<Value> {
        for lane in &mut value {
            if !lane.poison.is_false() && self.options.semantics.poison == PoisonMode::Undef {
                *lane = Lane::select(&lane.poison, &Lane::defined(self.state.names.loose(lane.width())), lane);
                lane.poison = Term::truth(false);
            }
            if lane.poison.has_loose() {
                lane.poison = self.may(&lane.poison)?;
            }
            if lane.poison.is_true() {
                *lane = Lane::poison(lane.width());
            }
            if u64::from(lane.bits.depth().max(lane.poison.depth())) > Cap::TermDepth.value() {
                return Err(Cap::TermDepth.into());
            }
            if lane.provenance.leaves(Cap::PointerObjects.count()) == Cap::PointerObjects.count() {
                return Err(Cap::PointerObjects.into());
            }
        }
        if self.options.semantics.undef == UndefMode::PerValue {
            let poison: Vec<Term> =
                value.iter_mut().map(|lane| std::mem::replace(&mut lane.poison, Term::truth(false))).collect();
            let settled = self.settle(Choice::Undef, value)?;
            return Ok(settled.into_iter().zip(&poison).map(|(lane, poison)| lane.poison_if(poison)).collect());
        }
        if value.iter().any(Lane::has_loose) {
            self.collapse_lanes(&mut value)?;
        }
        Ok(value)
    }

    /// Only a lane whose undef is its own can be replaced by another with the same set of values.
    fn collapse_lanes(&mut self, value: &mut Value) -> Step {
        let are_alone = has_own_undef(value);
        for (lane, is_alone) in value.iter_mut().zip(are_alone).filter(|(lane, _)| lane.bits.has_loose()) {
            if is_alone && let Some(smaller) = collapse(&lane.bits, &mut |width| self.state.names.loose(width)) {
                lane.bits = smaller;
            }
            if lane.bits.depth() > 8 && lane.bits.has_loose() && lane.bits.size() > Cap::UndefTerm.count() {
                return Err(Cap::UndefTerm.into());
            }
        }
        Ok(())
    }
}

/// Values for the undef in `bits`, drawn from a wish that cannot be granted as it is.
fn spread(bits: &Term, wish: &Term) -> Model {
    let seed = Model::default().evaluate(wish);
    let mut model = Model::default();
    for (index, variable) in (0u128..).zip(loose_variables(std::slice::from_ref(bits))) {
        let turned = seed.lshr(&seed.like(index % u128::from(seed.width())));
        model.variables.insert(variable, turned.resize(variable.width, false));
    }
    model
}
