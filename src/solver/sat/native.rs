//! CaDiCaL, wherever C++ can be compiled.

use super::Sat;
use crate::budget::Budget;

pub type Engine = cadical::Solver<Deadline>;

pub struct Deadline(Budget);

impl cadical::Callbacks for Deadline {
    fn terminate(&mut self) -> bool {
        self.0.is_late()
    }
}

impl Sat for Engine {
    fn add_clause(&mut self, clause: &[i32]) {
        self.add_clause(clause.iter().copied());
    }

    fn solve(&mut self, assumptions: &[i32], conflicts: Option<u64>, budget: Budget) -> Option<bool> {
        self.set_callbacks(Some(Deadline(budget)));
        self.set_limit("conflicts", conflicts.and_then(|limit| limit.try_into().ok()).unwrap_or(-1)).ok()?;
        self.solve_with(assumptions.iter().copied())
    }

    fn value(&self, literal: i32) -> Option<bool> {
        self.value(literal)
    }
}
