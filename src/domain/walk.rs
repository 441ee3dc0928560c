//! Traversal and rewriting of terms, in an order that is the same in every run, and without recursion.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Term, Variable};

/// Each subterm that is not a constant, once, after its operands.
pub fn subterms(roots: &[Term]) -> Vec<Term> {
    subterms_where(roots, |_| true).into_iter().cloned().collect()
}

/// Like [`subterms`], but it neither lists nor looks inside a term that `enter` refuses.
pub fn subterms_where(roots: &[Term], enter: impl Fn(&Term) -> bool) -> Vec<&Term> {
    Listing::of(roots, enter).order
}

/// What [`subterms_where`] gives, with the position of each.
pub(super) struct Listing<'a> {
    pub order: Vec<&'a Term>,
    /// Empty while there are few.
    positions: FxHashMap<&'a Term, u32>,
}

impl<'a> Listing<'a> {
    /// Most terms are no larger, and to look through so many is quicker than to make a table.
    const FEW: usize = 12;

    pub fn of(roots: &'a [Term], enter: impl Fn(&Term) -> bool) -> Self {
        let mut listing = Self { order: Vec::with_capacity(Self::FEW), positions: FxHashMap::default() };
        let mut pending: SmallVec<[(&Term, bool); 24]> = roots.iter().rev().map(|root| (root, false)).collect();
        while let Some((term, operands_done)) = pending.pop() {
            if operands_done {
                listing.push(term);
            } else if !term.is_constant() && enter(term) && listing.position(term).is_none() {
                pending.push((term, true));
                term.operands().iter().rev().for_each(|operand| pending.push((operand, false)));
            }
        }
        listing
    }

    fn push(&mut self, term: &'a Term) {
        self.order.push(term);
        if self.order.len() == Self::FEW + 1 {
            self.positions.reserve(4 * Self::FEW);
            self.positions.extend(self.order.iter().copied().zip(0..));
        } else if self.order.len() > Self::FEW {
            self.positions.insert(term, self.order.len() as u32 - 1);
        }
    }

    #[inline]
    pub fn position(&self, term: &Term) -> Option<usize> {
        match self.order.len() {
            _ if term.is_constant() => None,
            ..=Self::FEW => self.order.iter().position(|own| *own == term),
            _ => self.positions.get(term).map(|position| *position as usize),
        }
    }
}

/// In the order of first occurrence.
pub fn variables(roots: &[Term]) -> Vec<Variable> {
    let holders = subterms_where(roots, |term| term.has_loose() || term.has_fixed());
    holders.into_iter().filter_map(Term::as_variable).collect()
}

/// Replaces each subterm that `enter` accepts by what `rebuild` makes of it and its new operands.
pub fn rewrite(
    roots: &[Term],
    enter: impl Fn(&Term) -> bool,
    mut rebuild: impl FnMut(&Term, &[&Term]) -> Term,
) -> Vec<Term> {
    let listing = Listing::of(roots, enter);
    let mut done: Vec<Term> = Vec::with_capacity(listing.order.len());
    for term in &listing.order {
        let operands = term.operands().iter().map(|old| listing.position(old).map_or(old, |at| &done[at]));
        let new = rebuild(term, &operands.collect::<SmallVec<[_; 3]>>());
        done.push(new);
    }
    roots.iter().map(|root| listing.position(root).map_or(root, |at| &done[at]).clone()).collect()
}

fn replace_variables(
    roots: &[Term],
    enter: fn(&Term) -> bool,
    replacement: &mut dyn FnMut(Variable) -> Option<Term>,
) -> Vec<Term> {
    rewrite(roots, enter, |term, operands| {
        term.as_variable().and_then(&mut *replacement).unwrap_or_else(|| term.with_operands(operands))
    })
}

/// Asks once for each variable's replacement, and simplifies what changes.
pub fn substitute(roots: &[Term], replacement: &mut dyn FnMut(Variable) -> Option<Term>) -> Vec<Term> {
    replace_variables(roots, |term| term.has_loose() || term.has_fixed(), replacement)
}

/// [`substitute`] for the loose variables alone.
pub fn rename_loose(roots: &[Term], replacement: &mut dyn FnMut(Variable) -> Option<Term>) -> Vec<Term> {
    replace_variables(roots, Term::has_loose, replacement)
}

/// [`substitute`] for the elements of sets alone.
pub fn replace_elements(roots: &[Term], replacement: &mut dyn FnMut(Variable) -> Option<Term>) -> Vec<Term> {
    replace_variables(roots, Term::has_element, replacement)
}
