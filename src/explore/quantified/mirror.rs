//! Pairs BEFORE's variables with AFTER's by finding the terms that the two have in common.
//!
//! An optimizer leaves most of a function alone. Where BEFORE chooses as AFTER does in the same
//! place, those parts become one term, and the solver is left with the part that changed.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::domain::{Bits, Op, Term, Variable, subterms_where};

/// The most terms of one sum or product that are put in order.
const MAX_MEMBERS: usize = 16;

#[derive(Clone, Copy)]
struct Shape {
    /// The same for terms that differ only in the names of their variables.
    hash: u64,
    has_chosen: bool,
    has_others: bool,
}

/// A partner of the same kind for each `chosen` variable that has a counterpart, with the depth of their likeness.
pub fn counterparts(roots: &[Term], chosen: &FxHashSet<Variable>) -> FxHashMap<Variable, (Variable, u32)> {
    let mut terms = subterms_where(roots, has_variables);
    let mut mirror = Mirror::default();
    terms.iter().for_each(|term| mirror.measure(term, chosen));
    terms.sort_by_key(|term| std::cmp::Reverse(term.depth()));
    let mut theirs = FxHashMap::<u64, Vec<&Term>>::default();
    for term in terms.iter().filter(|term| !mirror.shapes[**term].has_chosen) {
        theirs.entry(mirror.hash(term)).or_default().push(term);
    }
    for term in terms {
        if !mirror.shapes[term].has_others
            && !mirror.matched.contains(term)
            && let Some(alike) = theirs.get(&mirror.hash(term))
        {
            let unused = alike.iter().find(|other| !mirror.matched.contains(**other));
            mirror.unify(term, unused.unwrap_or(&alike[0]));
        }
    }
    mirror.partners
}

fn has_variables(term: &Term) -> bool {
    term.has_loose() || term.has_fixed()
}

#[derive(Default)]
struct Mirror<'a> {
    shapes: FxHashMap<&'a Term, Shape>,
    matched: FxHashSet<&'a Term>,
    partners: FxHashMap<Variable, (Variable, u32)>,
}

impl<'a> Mirror<'a> {
    fn hash(&self, term: &Term) -> u64 {
        self.shapes.get(term).map_or_else(|| FxBuildHasher.hash_one(term), |shape| shape.hash)
    }

    /// Its operands have been measured.
    fn measure(&mut self, term: &'a Term, chosen: &FxHashSet<Variable>) {
        let shape = if let Some(variable) = term.as_variable() {
            let has_chosen = chosen.contains(&variable);
            Shape { hash: FxBuildHasher.hash_one((variable.kind, variable.width)), has_chosen, has_others: !has_chosen }
        } else {
            let hashes: Vec<_> = self.members(term).into_iter().map(|member| self.hash(member)).collect();
            let operands = || term.operands().iter().filter_map(|operand| self.shapes.get(operand));
            Shape {
                hash: FxBuildHasher.hash_one((family(term), term.width(), hashes)),
                has_chosen: operands().any(|shape| shape.has_chosen),
                has_others: operands().any(|shape| shape.has_others),
            }
        };
        self.shapes.insert(term, shape);
    }

    /// Its operands, in an order and a grouping that the names of variables have no part in.
    fn members(&self, mut term: &'a Term) -> Vec<&'a Term> {
        let (op, mut members) = (family(term), Vec::new());
        while let (Op::Add | Op::Mul, [rest, last]) = (op, term.operands())
            && family(rest) == op
            && members.len() < MAX_MEMBERS
        {
            members.push(last);
            term = rest;
        }
        members.extend(term.operands());
        if op.commutes() || matches!(op, Op::Add | Op::And | Op::Or | Op::Xor | Op::Equals) {
            members.sort_by_key(|member| self.hash(member));
        }
        members
    }

    fn unify(&mut self, own: &'a Term, other: &'a Term) {
        let (depth, mut pending) = (own.depth(), vec![(own, other)]);
        while let Some((own, other)) = pending.pop() {
            if !has_variables(own) || !self.matched.insert(own) {
                continue;
            }
            self.matched.insert(other);
            match own.as_variable().zip(other.as_variable()) {
                Some((own, other)) if (own.kind, own.width) == (other.kind, other.width) => {
                    self.partners.insert(own, (other, depth));
                }
                _ => pending.extend(self.members(own).into_iter().zip(self.members(other))),
            }
        }
    }
}

fn family(term: &Term) -> Op {
    if term.op() == Op::Sub { Op::Add } else { term.op() }
}
