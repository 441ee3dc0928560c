//! Conditions as propositional logic, with each comparison an atom that may be true or false.
//!
//! It is much weaker than [`super::Solver`], and costs little however many conditions there are.

use rustc_hash::FxHashMap;

use super::gates::{Gates, Wire};
use super::sat::Instance;
use crate::budget::Budget;
use crate::domain::{Bits, Op, Term, subterms_where};

const CONFLICTS: u64 = 500;
const QUESTIONS_PER_LOOK: u64 = 8;

#[derive(Default)]
pub struct Skeleton {
    gates: Gates,
    wires: FxHashMap<Term, Wire>,
    instance: Instance,
    questions: u64,
}

/// A condition, as one skeleton knows it.
#[derive(Clone, Copy)]
pub struct Formula(Wire);

fn is_connective(term: &Term) -> bool {
    term.width() == 1 && matches!(term.op(), Op::And | Op::Or | Op::Xor | Op::Not | Op::Select)
}

impl Skeleton {
    /// Whether the conditions contradict each other by their form alone.
    pub fn refutes(&mut self, conditions: &[Formula], budget: Budget) -> bool {
        let wires: Vec<Wire> = conditions.iter().map(|formula| formula.0).collect();
        // A solution gives every gate a value, so those of conditions that are no longer asked about have to go.
        self.questions += 1;
        if self.questions.is_multiple_of(QUESTIONS_PER_LOOK) && self.instance.size() > 2 * self.gates.cone_size(&wires)
        {
            self.instance = Instance::default();
        }
        self.instance.include(&self.gates, &wires, budget).is_ok()
            && self.instance.solve(&wires, Some(CONFLICTS), budget) == Some(false)
    }

    pub fn formula(&mut self, condition: &Term) -> Formula {
        Formula(self.wire(condition))
    }

    /// That all the parts hold if the guard does.
    pub fn implication(&mut self, guard: &Term, parts: &[Formula]) -> Formula {
        let all = parts.iter().fold(Wire::constant(true), |all, part| self.gates.and(all, part.0));
        let guard = self.wire(guard);
        Formula(self.gates.or(!guard, all))
    }

    fn wire(&mut self, condition: &Term) -> Wire {
        if let Some(wire) = self.wires.get(condition) {
            return *wire;
        }
        let is_new = |term: &Term| is_connective(term) && !self.wires.contains_key(term);
        for term in subterms_where(std::slice::from_ref(condition), is_new) {
            let operands: Vec<[Wire; 1]> = term.operands().iter().map(|operand| [self.atom(operand)]).collect();
            let operands: Vec<&[Wire]> = operands.iter().map(|wire| &wire[..]).collect();
            let wires = self.gates.operate(term.op(), 1, &operands).expect("a connective has a circuit");
            self.wires.insert(term.clone(), wires[0]);
        }
        self.atom(condition)
    }

    fn atom(&mut self, term: &Term) -> Wire {
        if term.is_constant() {
            return Wire::constant(term.is_true());
        }
        *self.wires.entry(term.clone()).or_insert_with(|| self.gates.free())
    }
}
