//! BatSat, which is quick on small questions. As it is plain Rust, it gets all of them in a browser.

use batsat::{ClauseKind, Lit, SolverInterface, Var, lbool};

use super::Sat;
use crate::budget::Budget;

pub type Engine = batsat::Solver<Limits>;

#[derive(Default)]
pub struct Limits {
    conflicts_left: u64,
    budget: Budget,
}

impl batsat::Callbacks for Limits {
    /// Each conflict teaches one clause. The clock is read here, as `stop` is asked at every decision.
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.conflicts_left = if self.budget.is_late() { 0 } else { self.conflicts_left.saturating_sub(1) };
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

/// The signs are turned round, so that true is the first guess here too.
fn literal(dimacs: i32) -> Lit {
    Lit::new(Var::unsafe_from_idx(dimacs.unsigned_abs() - 1), dimacs < 0)
}

/// Brings in the variables that are new.
fn declared(engine: &mut Engine, literals: &[i32]) -> Vec<Lit> {
    literals.iter().for_each(|dimacs| _ = engine.var_of_int(dimacs.unsigned_abs() - 1));
    literals.iter().copied().map(literal).collect()
}

fn truth(value: lbool) -> Option<bool> {
    (value != lbool::UNDEF).then_some(value == lbool::TRUE)
}

impl Sat for Engine {
    fn add_clause(&mut self, clause: &[i32]) {
        let mut clause = declared(self, clause);
        self.add_clause_reuse(&mut clause);
    }

    fn solve(&mut self, assumptions: &[i32], conflicts: Option<u64>, budget: Budget) -> Option<bool> {
        budget.check_time().ok()?;
        *self.cb_mut() = Limits { conflicts_left: conflicts.unwrap_or(u64::MAX).saturating_add(1), budget };
        let assumptions = declared(self, assumptions);
        truth(self.solve_limited(&assumptions))
    }

    fn value(&self, dimacs: i32) -> Option<bool> {
        truth(self.value_lit(literal(dimacs)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::sat::native;

    const VARIABLES: i8 = 6;

    fn small([a, b, c]: [i8; 3]) -> [i32; 3] {
        [a, b, c].map(|any| i32::from(any.rem_euclid(VARIABLES) + 1) * if any < 0 { -1 } else { 1 })
    }

    #[test]
    fn it_agrees_with_cadical_as_clauses_are_added() {
        fn agrees(rounds: Vec<([i8; 3], [i8; 3])>) -> bool {
            let (mut own, mut other, mut clauses) = (Engine::default(), native::Engine::default(), Vec::new());
            rounds.into_iter().all(|(clause, assumed)| {
                let (clause, assumed) = (small(clause), small(assumed));
                Sat::add_clause(&mut own, &clause);
                Sat::add_clause(&mut other, &clause);
                clauses.push(clause);
                let answer = Sat::solve(&mut own, &assumed, None, Budget::default());
                let holds = |literal: &i32| Sat::value(&own, *literal) == Some(true);
                let is_model = || assumed.iter().all(holds) && clauses.iter().all(|clause| clause.iter().any(holds));
                answer == Sat::solve(&mut other, &assumed, None, Budget::default())
                    && (answer != Some(true) || is_model())
            })
        }
        quickcheck::quickcheck(agrees as fn(_) -> _);
    }

    #[test]
    fn it_gives_up_at_the_limit_on_conflicts() {
        // Seven pigeons do not fit in six holes.
        let (mut engine, sits) = (Engine::default(), |pigeon: i32, hole: i32| pigeon * 6 + hole + 1);
        for pigeon in 0..7 {
            Sat::add_clause(&mut engine, &Vec::from_iter((0..6).map(|hole| sits(pigeon, hole))));
            for (other, hole) in (0..pigeon).flat_map(|other| (0..6).map(move |hole| (other, hole))) {
                Sat::add_clause(&mut engine, &[-sits(pigeon, hole), -sits(other, hole)]);
            }
        }
        assert_eq!(Sat::solve(&mut engine, &[], Some(5), Budget::default()), None);
        assert_eq!(Sat::solve(&mut engine, &[], None, Budget::default()), Some(false));
    }
}
