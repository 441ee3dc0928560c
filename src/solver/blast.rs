//! Terms as wires. An opaque operation gets free wires, which can be tied to its circuit later.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::GaveUp;
use super::circuits::gate_estimate;
use super::gates::{Gates, Wire};
use super::lower::lower;
use super::opaque::{Application, expense};
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Op, Term, subterms_where};

const MAX_GATES: usize = 2_000_000;
/// Over all terms, counting those that only pass wires on.
const MAX_WIRES: usize = 32_000_000;

#[derive(Default)]
pub struct Blaster {
    pub gates: Gates,
    pub budget: Budget,
    wires: FxHashMap<Term, Rc<[Wire]>>,
    wire_count: usize,
    /// What stands in for a term that has no circuit of its own.
    lowered: FxHashMap<Term, Term>,
    applications: FxHashMap<Term, Rc<Application>>,
}

fn constant_wires(value: &BitVec) -> Rc<[Wire]> {
    (0..value.width()).map(|bit| Wire::constant(value.bit(bit))).collect()
}

impl Blaster {
    /// Whether what is kept from earlier questions leaves too little room for another.
    pub fn is_crowded(&self) -> bool {
        self.gates.all().len() > MAX_GATES / 4 || self.wire_count > MAX_WIRES / 8
    }

    pub fn blast(&mut self, root: &Term) -> Result<Rc<[Wire]>, GaveUp> {
        for term in subterms_where(std::slice::from_ref(root), |term| !self.wires.contains_key(term)) {
            if self.wires.contains_key(term) {
                continue;
            }
            let wires = if term.as_variable().is_some() || expense(term).is_some() {
                self.free_wires(term)?
            } else if let Some(simpler) = lower(term) {
                self.lowered.insert(term.clone(), simpler.clone());
                self.blast(&simpler)?
            } else {
                self.circuit(term)?
            };
            self.wires.insert(term.clone(), wires);
        }
        Ok(self.wires_of(root))
    }

    /// Of a constant, or of a term that has been blasted.
    pub fn wires_of(&self, term: &Term) -> Rc<[Wire]> {
        term.as_constant().map_or_else(|| self.wires[term].clone(), constant_wires)
    }

    /// The terms that a blasted term's wires were made from.
    pub fn sources<'a>(&'a self, term: &'a Term) -> &'a [Term] {
        self.lowered.get(term).map_or(term.operands(), std::slice::from_ref)
    }

    pub fn application(&mut self, term: &Term) -> Rc<Application> {
        self.applications.entry(term.clone()).or_insert_with(|| Rc::new(Application::of(term))).clone()
    }

    /// That a blasted term lies in its range, which the simplifier may have relied on.
    pub fn within_range(&mut self, term: &Term) -> Wire {
        let (wires, (min, max)) = (self.wires_of(term), term.range());
        let (below, above) =
            (self.gates.less(&wires, &constant_wires(&min)), self.gates.less(&constant_wires(&max), &wires));
        self.gates.and(!below, !above)
    }

    /// That an opaque integer operation has its real result.
    pub fn definition(&mut self, term: &Term) -> Result<Wire, GaveUp> {
        let (real, free) = (self.circuit(term)?, self.wires_of(term));
        Ok(self.gates.equals(&real, &free))
    }

    fn reserve(&mut self, gates: usize, wires: u32) -> Result<(), GaveUp> {
        self.wire_count += wires as usize;
        let is_full = self.gates.all().len().saturating_add(gates) > MAX_GATES || self.wire_count > MAX_WIRES;
        if is_full || self.budget.is_late() { Err(GaveUp) } else { Ok(()) }
    }

    fn free_wires(&mut self, term: &Term) -> Result<Rc<[Wire]>, GaveUp> {
        self.reserve(term.width() as usize, term.width())?;
        let (zeros, ones) = term.known_bits();
        let wire =
            |bit| if zeros.bit(bit) || ones.bit(bit) { Wire::constant(ones.bit(bit)) } else { self.gates.free() };
        Ok((0..term.width()).map(wire).collect())
    }

    fn circuit(&mut self, term: &Term) -> Result<Rc<[Wire]>, GaveUp> {
        let (op, operands) = term.parts();
        self.reserve(gate_estimate(op, operands[0].width()), term.width())?;
        let wires: Vec<_> = operands.iter().map(|operand| self.wires_of(operand)).collect();
        let wires: Vec<_> = wires.iter().map(|wires| &wires[..]).collect();
        let mut result = self.gates.operate(op, term.width(), &wires).ok_or(GaveUp)?;
        if !matches!(op, Op::Extract(_) | Op::Concat) {
            let (zeros, ones) = term.known_bits();
            for (bit, wire) in (0..).zip(&mut result).filter(|(bit, _)| zeros.bit(*bit) || ones.bit(*bit)) {
                *wire = Wire::constant(ones.bit(bit));
            }
        }
        Ok(result.into())
    }
}
