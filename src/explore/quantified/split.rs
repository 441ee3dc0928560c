//! Parts of a condition that can be satisfied independently: the lanes of a vector, bytes of memory.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::domain::{Bits, Op, Term, Variable, subterms_where};

/// Conditions whose conjunction is `condition`, no two of which share a `chosen` variable.
///
/// The first has none at all.
pub fn independent_parts(condition: &Term, chosen: &FxHashSet<Variable>) -> Vec<Term> {
    if chosen.is_empty() {
        return vec![condition.clone()];
    }
    let holders = holders(condition, chosen);
    let conjuncts = conjuncts(condition, &holders);
    let mut groups: Vec<usize> = (0..conjuncts.len()).collect();
    let mut first_reader: FxHashMap<&Term, usize> = FxHashMap::default();
    for (index, (_, core)) in conjuncts.iter().enumerate() {
        let mut pending = vec![core];
        while let Some(term) = pending.pop() {
            if !holders.contains(term) {
                continue;
            }
            match first_reader.insert(term, index) {
                None => pending.extend(term.operands()),
                Some(other) => {
                    let (from, to) = (leader(&mut groups, index), leader(&mut groups, other));
                    groups[from] = to;
                }
            }
        }
    }
    let mut parts = vec![Term::truth(true); conjuncts.len() + 1];
    for (index, (excuse, core)) in conjuncts.iter().enumerate() {
        let part = if holders.contains(core) { leader(&mut groups, index) + 1 } else { 0 };
        parts[part] = parts[part].and(&excuse.or(core));
    }
    parts
}

fn leader(groups: &mut [usize], mut member: usize) -> usize {
    while groups[member] != member {
        groups[member] = groups[groups[member]];
        member = groups[member];
    }
    member
}

/// The subterms in which one of the variables occurs.
pub fn holders(root: &Term, variables: &FxHashSet<Variable>) -> FxHashSet<Term> {
    let mut holders = FxHashSet::default();
    for term in subterms_where(std::slice::from_ref(root), |term| term.has_loose() || term.has_fixed()) {
        let is_one = term.as_variable().is_some_and(|variable| variables.contains(&variable));
        if is_one || term.operands().iter().any(|operand| holders.contains(operand)) {
            holders.insert(term.clone());
        }
    }
    holders
}

/// Each conjunct as a disjunction of an excuse, which is no holder, and the rest.
fn conjuncts(condition: &Term, holders: &FxHashSet<Term>) -> Vec<(Term, Term)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(Term::truth(false), condition.clone())];
    while let Some((excuse, term)) = pending.pop() {
        if !seen.insert((excuse.clone(), term.clone())) {
            continue;
        }
        match term.parts() {
            (Op::And, parts) if holders.contains(&term) => {
                pending.extend(parts.iter().rev().map(|part| (excuse.clone(), part.clone())));
            }
            (Op::Not, [negated]) if negated.op() == Op::And => {
                let (open, closed): (Vec<_>, Vec<_>) =
                    negated.operands().iter().partition(|part| holders.contains(part));
                match open[..] {
                    [only] if only.op() == Op::Not => {
                        pending.push((closed.iter().fold(excuse, |all, part| all.or(&part.not())), only.not()));
                    }
                    _ => found.push((excuse, term)),
                }
            }
            _ => found.push((excuse, term)),
        }
    }
    found
}
