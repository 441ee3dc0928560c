//! Traversal and rewriting of terms, in an order that is the same in every run, and without recursion.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Term, Variable};

/// Each subterm that is not a constant, once, after its operands.
pub fn subterms(roots: &[Term]) -> Vec<Term> {
    subterms_where(roots, |_| true).into_iter().cloned().collect()
}

/// Like [`subterms`], but it neither lists nor looks inside a term that `enter` refuses.
pub fn subterms_where<'a>(roots: &'a [Term], enter: impl Fn(&Term) -> bool) -> Vec<&'a Term> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(&'a Term, bool)> = roots.iter().rev().map(|root| (root, false)).collect();
    while let Some((term, operands_done)) = pending.pop() {
        if operands_done {
            order.push(term);
        } else if !term.is_constant() && enter(term) && seen.insert(term) {
            pending.push((term, true));
            pending.extend(term.operands().iter().rev().map(|operand| (operand, false)));
        }
    }
    order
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
    let mut done: FxHashMap<&Term, Term> = FxHashMap::default();
    for term in subterms_where(roots, enter) {
        let operands: SmallVec<[_; 3]> = term.operands().iter().map(|old| done.get(old).unwrap_or(old)).collect();
        let new = rebuild(term, &operands);
        drop(operands);
        done.insert(term, new);
    }
    roots.iter().map(|root| done.get(root).unwrap_or(root).clone()).collect()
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
