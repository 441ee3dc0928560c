//! Decides whether BEFORE can answer every choice of AFTER's.

mod guess;
mod invert;
mod mirror;
mod oracle;
mod search;
mod split;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use self::oracle::{Oracle, Undecided};
use self::search::Search;
use crate::budget::Budget;
use crate::domain::{Bits, Model, Term, Variable, variables};
use crate::solver::Solver;

/// For all inputs and fixed variables of AFTER that meet the premises, there are values of
/// `before_fixed` such that, for all values of `after_loose`, some of `before_loose` make `allowed` true.
///
/// A variable that is in none of the three lists is a fixed one of AFTER.
#[derive(Clone, Debug)]
pub struct Claim {
    pub premises: Vec<Term>,
    /// Facts about inputs that hold whatever the variables are. Each is used once a model breaks it.
    pub axioms: Vec<Term>,
    pub allowed: Term,
    pub before_fixed: Vec<Variable>,
    pub after_loose: Vec<Variable>,
    pub before_loose: Vec<Variable>,
    /// What to guess for a variable of BEFORE, the likeliest first.
    pub hints: Vec<(Variable, Term)>,
    /// Further terms that are worth guessing.
    pub candidates: Vec<Term>,
}

impl Default for Claim {
    fn default() -> Self {
        Self {
            premises: Vec::new(),
            axioms: Vec::new(),
            allowed: Term::truth(true),
            before_fixed: Vec::new(),
            after_loose: Vec::new(),
            before_loose: Vec::new(),
            hints: Vec::new(),
            candidates: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Decision {
    Holds,
    /// The models agree on the inputs and on AFTER's fixed variables. No one choice of BEFORE's fixed
    /// variables allows all the values that they give to AFTER's loose ones.
    Fails(Vec<Model>),
    Unknown,
}

/// The solver is left with this `budget`.
pub fn decide(claim: &Claim, solver: &mut Solver, jobs: usize, budget: Budget) -> Decision {
    if claim.allowed.is_true() {
        return Decision::Holds;
    }
    let chosen: FxHashSet<_> = claim.before_fixed.iter().chain(&claim.before_loose).copied().collect();
    let mut oracle = Oracle::new(claim, solver, jobs, budget);
    let mut decision = Decision::Holds;
    for part in split::independent_parts(&claim.allowed, &chosen).into_iter().filter(|part| !part.is_true()) {
        match decide_part(claim, part, &chosen, &mut oracle) {
            Ok(None) => {}
            Ok(Some(models)) => return Decision::Fails(models),
            Err(Undecided) => decision = Decision::Unknown,
        }
    }
    decision
}

/// The models that show a failure, if there is one.
fn decide_part(
    claim: &Claim,
    allowed: Term,
    chosen: &FxHashSet<Variable>,
    oracle: &mut Oracle,
) -> Result<Option<Vec<Model>>, Undecided> {
    let present = variables(std::slice::from_ref(&allowed));
    let refused = match present.iter().filter(|variable| chosen.contains(variable)).count() {
        0 => allowed.not(),
        count if count == present.len() && !allowed.has_input() => Term::truth(oracle.satisfy(&[allowed])?.is_none()),
        _ => return Search::new(claim, allowed, oracle).run(),
    };
    Ok(oracle.satisfy_with_axioms(&[&claim.premises[..], &[refused]].concat())?.map(|model| vec![model]))
}
