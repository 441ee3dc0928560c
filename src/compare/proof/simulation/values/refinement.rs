//! When one value allows another: for all elements in the new one, there are elements that make the old one equal.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fitting::fit;
use super::{Datum, Names, rewritten};
use crate::domain::{Bits, Op, Term, Variable, replace_elements};

fn allows_lane(old: &Datum, new: &Datum) -> Term {
    // Null has no object to keep.
    let same_object = old.object.equals(&new.object).or(&old.bits.is_zero());
    old.poison.or(&new.poison.not().and(&old.bits.equals(&new.bits)).and(&same_object))
}

fn allows_under(choices: &FxHashMap<Variable, Term>, old: &[Datum], new: &[Datum]) -> Term {
    let chosen = rewritten(old, |terms| replace_elements(terms, &mut |element| choices.get(&element).cloned()));
    chosen.iter().zip(new).fold(Term::truth(true), |all, (old, new)| all.and(&allows_lane(old, new)))
}

fn have_same_widths(old: &[Datum], new: &[Datum]) -> bool {
    old.iter().map(|lane| lane.bits.width()).eq(new.iter().map(|lane| lane.bits.width()))
}

impl Names {
    /// Conditions of which each, if it holds for all elements, shows that `old` allows `new`. The likeliest is first.
    pub fn ways_to_allow(&mut self, old: &[Datum], new: &[Datum]) -> Vec<Term> {
        if old == new {
            return vec![Term::truth(true)];
        }
        if !have_same_widths(old, new) {
            return Vec::new();
        }
        let mut ways: Vec<Term> = Vec::new();
        for guess in self.guesses(old, new) {
            let way = allows_under(&guess, old, new);
            if !ways.contains(&way) {
                ways.push(way);
            }
        }
        ways
    }

    /// One more such condition, which takes longer to find.
    pub fn sampled_way_to_allow(&mut self, old: &[Datum], new: &[Datum]) -> Option<Term> {
        let (offered, elements) = (self.offered(new), self.elements(old));
        let candidates = |own: Variable| Some((own, offered.get(&self.source_of(own)?)?.clone()));
        let [first, second] = [old, new].map(|all| all.iter().map(|lane| lane.bits.clone()).collect::<Vec<_>>());
        let candidates: Vec<_> = elements.into_iter().filter_map(candidates).collect();
        let choices = have_same_widths(old, new).then(|| fit(&first, &second, &candidates))??;
        Some(allows_under(&choices, old, new))
    }

    /// By source, the members of it that a value mentions.
    fn offered(&mut self, new: &[Datum]) -> FxHashMap<u32, Vec<Variable>> {
        let mut offered: FxHashMap<u32, Vec<Variable>> = FxHashMap::default();
        for term in new.iter().flat_map(Datum::terms) {
            for &variable in self.variables(term).iter() {
                let others = self.source_of(variable).map(|source| offered.entry(source).or_default());
                others
                    .into_iter()
                    .filter(|others| !others.contains(&variable))
                    .for_each(|others| others.push(variable));
            }
        }
        offered.values_mut().for_each(|others| others.sort_unstable());
        offered
    }

    /// Choices for the elements of `old`. One that is left out stays as it is.
    fn guesses(&mut self, old: &[Datum], new: &[Datum]) -> Vec<FxHashMap<Variable, Term>> {
        let own = self.elements(old);
        if own.is_empty() {
            return vec![FxHashMap::default()];
        }
        let offered = self.offered(new);
        let mut fitted = FxHashMap::default();
        if own.iter().any(|element| self.is_undef(*element)) {
            old.iter().zip(new).for_each(|(old, new)| self.fit_undef(&old.bits, &new.bits, &mut fitted));
        }
        let [mut same, mut first, mut last] = [(); 3].map(|()| fitted.clone());
        for group in
            own.chunk_by(|a, b| self.source_of(*a) == self.source_of(*b)).map(<[_]>::to_vec).collect::<Vec<_>>()
        {
            let others = self.source_of(group[0]).and_then(|source| offered.get(&source));
            for (index, &element) in group.iter().enumerate().filter(|(_, own)| !fitted.contains_key(own)) {
                let witness = self.witness_of(&Term::variable(element));
                let pick = |at: usize| others.map_or(witness.clone(), |all| Term::variable(all[at % all.len()]));
                let is_offered = others.is_some_and(|all| all.contains(&element));
                same.insert(element, if is_offered { Term::variable(element) } else { pick(index) });
                first.insert(element, pick(0));
                last.insert(element, pick(group.len() - 1 - index + usize::from(group.len() == 1)));
            }
        }
        let mut unfitted = same.clone();
        unfitted.retain(|element, _| !fitted.contains_key(element));
        vec![same, unfitted, first, last]
    }

    /// Gives the undef in `term` the bits that `wanted` has at its place.
    fn fit_undef(&self, term: &Term, wanted: &Term, fitted: &mut FxHashMap<Variable, Term>) {
        let (mut pending, mut seen) = (vec![(term, wanted.clone())], FxHashSet::default());
        while let Some((term, wanted)) = pending.pop() {
            if !term.has_element() || *term == wanted || !seen.insert(term) {
                continue;
            }
            match term.parts() {
                (Op::Variable(element), _) if self.is_undef(element) => _ = fitted.entry(element).or_insert(wanted),
                (Op::Select, [_, arms @ ..]) | (Op::And | Op::Or | Op::Xor, arms) => {
                    pending.extend(arms.iter().map(|arm| (arm, wanted.clone())));
                }
                (Op::Extract(low), [whole]) => {
                    pending.push((whole, wanted.zext(whole.width()).shl(&whole.like(low.into()))));
                }
                (Op::SExt, [narrow]) => pending.push((narrow, wanted.trunc(narrow.width()))),
                (Op::Concat, pieces) => {
                    let mut low = 0;
                    for piece in pieces {
                        pending.push((piece, wanted.extract(low, piece.width())));
                        low += piece.width();
                    }
                }
                _ => {}
            }
        }
    }
}
