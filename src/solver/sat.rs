//! Gates as clauses, for a SAT solver behind a small interface.

#[cfg(not(target_family = "wasm"))]
mod native;
mod portable;

#[cfg(not(target_family = "wasm"))]
use self::native::Engine as StrongEngine;
#[cfg(target_family = "wasm")]
use self::portable::Engine as StrongEngine;
use super::GaveUp;
use super::gates::{Gate, Gates, Wire};
use crate::budget::Budget;

/// An incremental SAT solver. Literals are as in DIMACS.
trait Sat {
    fn add_clause(&mut self, clause: &[i32]);
    /// `None` at either limit.
    fn solve(&mut self, assumptions: &[i32], conflicts: Option<u64>, budget: Budget) -> Option<bool>;
    /// In the solution just found, if it matters there.
    fn value(&self, literal: i32) -> Option<bool>;
}

/// A SAT solver that holds just the gates that it has been asked about.
pub struct Instance {
    sat: Box<dyn Sat>,
    /// By gate, and zero for one that is not here.
    variables: Vec<i32>,
    count: i32,
}

/// For many small questions, on which BatSat takes up to half of CaDiCaL's time.
impl Default for Instance {
    fn default() -> Self {
        Self { sat: Box::new(portable::Engine::default()), variables: Vec::new(), count: 0 }
    }
}

impl Instance {
    /// For one hard question, where simplifying the clauses pays.
    pub fn strong() -> Self {
        Self { sat: Box::new(StrongEngine::default()), variables: Vec::new(), count: 0 }
    }

    pub fn size(&self) -> usize {
        self.count as usize
    }

    /// The solver tries true first, so that a negative literal makes zero the first guess.
    fn literal(&self, wire: Wire) -> i32 {
        let variable = self.variables.get(wire.gate()).copied().unwrap_or(0);
        if wire.is_negated() { variable } else { -variable }
    }

    /// Brings in the wires and all that they depend on.
    pub fn include(&mut self, gates: &Gates, wires: &[Wire], budget: Budget) -> Result<(), GaveUp> {
        self.variables.resize(gates.all().len(), 0);
        let mut pending: Vec<_> = wires.iter().map(|wire| wire.gate()).collect();
        while let Some(&index) = pending.last() {
            let gate = &gates.all()[index];
            if let Some(missing) = gate.inputs().iter().find(|input| self.variables[input.gate()] == 0) {
                pending.push(missing.gate());
                continue;
            }
            pending.pop();
            if self.variables[index] == 0 {
                self.count += 1;
                self.variables[index] = self.count;
                self.define(-self.count, gate);
                if self.count % 4096 == 0 && budget.is_late() {
                    return Err(GaveUp);
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, out: i32, gate: &Gate) {
        let [a, b, c] = std::array::from_fn(|at| gate.inputs().get(at).map_or(0, |&input| self.literal(input)));
        let clauses: &[&[i32]] = match gate {
            Gate::False => &[&[-out]],
            // Mentioning the variable makes the solver give it a value.
            Gate::Free => &[&[out, -out]],
            Gate::And(_) => &[&[-out, a], &[-out, b], &[out, -a, -b]],
            Gate::Xor(_) => &[&[-out, a, b], &[-out, -a, -b], &[out, -a, b], &[out, a, -b]],
            Gate::Mux(_) => {
                &[&[-out, -a, b], &[-out, a, c], &[out, -a, -b], &[out, a, -c], &[-out, b, c], &[out, -b, -c]]
            }
            Gate::Majority(_) => {
                &[&[-out, a, b], &[-out, a, c], &[-out, b, c], &[out, -a, -b], &[out, -a, -c], &[out, -b, -c]]
            }
        };
        clauses.iter().for_each(|clause| self.sat.add_clause(clause));
    }

    /// Makes included wires true for good.
    pub fn assert(&mut self, wires: &[Wire]) {
        wires.iter().for_each(|&wire| self.sat.add_clause(&[self.literal(wire)]));
    }

    /// The same for at least one of them.
    pub fn assert_any(&mut self, wires: &[Wire]) {
        let clause: Vec<i32> = wires.iter().map(|&wire| self.literal(wire)).collect();
        self.sat.add_clause(&clause);
    }

    /// Whether the included wires can all be true.
    pub fn solve(&mut self, wires: &[Wire], conflicts: Option<u64>, budget: Budget) -> Option<bool> {
        let assumptions: Vec<_> = wires.iter().map(|&wire| self.literal(wire)).collect();
        self.sat.solve(&assumptions, conflicts, budget)
    }

    /// In the solution just found. A gate that is not here counts as false.
    pub fn value(&self, wire: Wire) -> bool {
        let variable = self.literal(wire).abs();
        wire.is_negated() != (variable != 0 && self.sat.value(variable) == Some(false))
    }
}
