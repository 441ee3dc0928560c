//! Counterexample-guided search for BEFORE's choices.
//!
//! It looks for a point at which every guess so far fails. If there is none, the guesses are a proof.
//! If there is one, either some new guess covers it, or it is a real failure.

use rustc_hash::FxHashSet;

use super::guess::{Climber, Guess, apply, pairings};
use super::mirror::counterparts;
use super::{Claim, Oracle, Undecided};
use crate::domain::{Bits, Model, Term, Variable, variables};

const MAX_ROUNDS: usize = 96;
/// So few chosen bits can be tried one value at a time.
const FEW_BITS: u64 = 9;
/// How often to guess the fixed variables again although the loose ones still make progress.
const FIXED_PERIOD: usize = 4;
/// A likeness of terms that are no deeper says less than a hint does.
const SHALLOW: u32 = 2;

/// A guess for BEFORE's fixed variables, with an adversary of its own.
struct Attempt {
    fixed: Guess,
    /// Its copy of AFTER's loose variables. The guesses of later attempts may depend on it.
    copies: Vec<Term>,
    /// The guesses for BEFORE's loose variables, in terms of the originals of all the others.
    replies: Vec<Guess>,
}

pub struct Search<'a, 'b> {
    claim: &'a Claim,
    oracle: &'a mut Oracle<'b>,
    allowed: Term,
    fixed: Vec<Variable>,
    adverse: Vec<Variable>,
    loose: Vec<Variable>,
    attempts: Vec<Attempt>,
    /// The premises, and that each guess fails.
    query: Vec<Term>,
    /// The points that have called for a new guess of each kind.
    fixed_failures: Vec<Model>,
    loose_failures: Vec<Model>,
    fixed_pairings: Vec<Guess>,
    loose_pairings: Vec<Guess>,
}

impl<'a, 'b> Search<'a, 'b> {
    /// For one independent part of the claim.
    pub fn new(claim: &'a Claim, allowed: Term, oracle: &'a mut Oracle<'b>) -> Self {
        let mut others: FxHashSet<_> = variables(std::slice::from_ref(&allowed)).into_iter().collect();
        let mut present = |all: &[Variable]| all.iter().copied().filter(|one| others.remove(one)).collect::<Vec<_>>();
        let (mut fixed, adverse) = (present(&claim.before_fixed), present(&claim.after_loose));
        let mut loose = present(&claim.before_loose);
        let mut after_fixed: Vec<_> = others.into_iter().collect();
        after_fixed.sort();
        let mut fixed_pairings = pairings(&allowed, &fixed, &after_fixed);
        let mut loose_pairings = pairings(&allowed, &loose, if adverse.is_empty() { &after_fixed } else { &adverse });
        if adverse.is_empty() {
            // With no adversary between them, the two kinds are chosen together.
            let joined = |(loose, fixed): (&Guess, &Guess)| [&loose[..], fixed].concat();
            let count = loose_pairings.len().max(fixed_pairings.len());
            loose_pairings =
                loose_pairings.iter().cycle().zip(fixed_pairings.iter().cycle()).take(count).map(joined).collect();
            loose.append(&mut fixed);
            fixed_pairings = vec![Vec::new()];
        }
        Self {
            claim,
            oracle,
            allowed,
            fixed,
            adverse,
            loose,
            attempts: Vec::new(),
            query: claim.premises.clone(),
            fixed_failures: Vec::new(),
            loose_failures: Vec::new(),
            fixed_pairings,
            loose_pairings,
        }
    }

    /// The models that show a failure, if there is one.
    pub fn run(mut self) -> Result<Option<Vec<Model>>, Undecided> {
        self.begin();
        let bits: u64 = self.fixed.iter().chain(&self.loose).map(|variable| u64::from(variable.width)).sum();
        for round in 1..=MAX_ROUNDS + if bits <= FEW_BITS { 1 << bits } else { 0 } {
            let Some(point) = self.oracle.satisfy_with_axioms(&self.query)? else { return Ok(None) };
            let mut replied = false;
            for attempt in (0..self.attempts.len()).rev() {
                replied = replied || self.reply(attempt, &point)?;
            }
            let tries_fixed = !replied || !self.fixed.is_empty() && round % FIXED_PERIOD == 0;
            if tries_fixed && !self.attempt_again(&point)? {
                let samples = self.attempts.iter().map(|attempt| with(&point, &self.adverse, &attempt.copies));
                return Ok(Some(samples.collect()));
            }
            if self.oracle.is_late() {
                break;
            }
        }
        Err(Undecided)
    }

    /// For each variable, its counterpart in a like term, or else its hint, or else its likeliest pairing.
    fn begin(&mut self) {
        let roots = [&self.claim.premises[..], std::slice::from_ref(&self.allowed)].concat();
        let chosen = self.claim.before_fixed.iter().chain(&self.claim.before_loose).copied().collect();
        let counterparts = counterparts(&roots, &chosen);
        let likeliest = |variables: &[Variable], pairing: &Guess| {
            let pick = |(variable, paired): (&Variable, &Term)| {
                let hint = self.claim.hints.iter().find(|(own, _)| own == variable).map(|(_, hint)| hint);
                match counterparts.get(variable) {
                    Some(&(other, depth)) if depth > SHALLOW || hint.is_none() => Term::variable(other),
                    _ => hint.unwrap_or(paired).clone(),
                }
            };
            variables.iter().zip(pairing).map(pick).collect::<Guess>()
        };
        let (fixed, reply) =
            (likeliest(&self.fixed, &self.fixed_pairings[0]), likeliest(&self.loose, &self.loose_pairings[0]));
        let zeros: Vec<_> = self.adverse.iter().map(|one| Term::zero(one.width)).collect();
        let fixed = apply(&self.adverse, &zeros, &fixed);
        self.fixed_pairings.insert(0, fixed.clone());
        self.loose_pairings.insert(0, reply.clone());
        self.add_attempt(fixed, self.adverse.iter().copied().map(Term::variable).collect(), vec![reply]);
    }

    fn add_attempt(&mut self, fixed: Guess, copies: Vec<Term>, replies: Vec<Guess>) {
        self.attempts.push(Attempt { fixed, copies, replies: Vec::new() });
        for reply in replies {
            self.add_reply(self.attempts.len() - 1, reply);
        }
    }

    fn add_reply(&mut self, attempt: usize, reply: Guess) {
        let attempt = &mut self.attempts[attempt];
        let outer = [&self.fixed[..], &self.adverse].concat();
        let mut values = [&attempt.fixed[..], &attempt.copies].concat();
        values.extend(apply(&outer, &values, &reply));
        let all = [&outer[..], &self.loose].concat();
        self.query.push(apply(&all, &values, std::slice::from_ref(&self.allowed))[0].not());
        self.oracle.instantiate_axioms(&all, &values);
        attempt.replies.push(reply);
    }

    /// Adds a guess for the loose variables that saves the attempt at the point, if there is one.
    fn reply(&mut self, index: usize, point: &Model) -> Result<bool, Undecided> {
        if self.loose.is_empty() {
            return Ok(false);
        }
        let attempt = &self.attempts[index];
        let outer = [&self.fixed[..], &self.adverse].concat();
        self.loose_failures.push(with(point, &outer, &[&attempt.fixed[..], &attempt.copies].concat()));
        let starts: Vec<_> = attempt.replies.iter().rev().take(2).chain(&self.loose_pairings).cloned().collect();
        let Claim { hints, candidates, .. } = self.claim;
        let problem = Problem { goal: &self.allowed, chosen: &self.loose, hints, candidates, starts: &starts };
        let Some(reply) = problem.solve(&self.loose_failures, self.oracle)? else {
            self.loose_failures.pop();
            return Ok(false);
        };
        self.add_reply(index, reply);
        Ok(true)
    }

    /// Adds a guess for the fixed variables that stands up to every adversary at the point, if there is one.
    fn attempt_again(&mut self, point: &Model) -> Result<bool, Undecided> {
        if self.fixed.is_empty() {
            return Ok(false);
        }
        let (mut goal, mut chosen) = (Term::truth(true), self.fixed.clone());
        let inner = [&self.adverse[..], &self.loose].concat();
        for attempt in &self.attempts {
            let loose = self.oracle.copies(&self.loose);
            chosen.extend(loose.iter().filter_map(Term::as_variable));
            goal = goal
                .and(&apply(&inner, &[&attempt.copies[..], &loose].concat(), std::slice::from_ref(&self.allowed))[0]);
        }
        let start = |fixed: &Guess| {
            let outer = [&self.fixed[..], &self.adverse].concat();
            let reply = |attempt: &Attempt| apply(&outer, &[&fixed[..], &attempt.copies].concat(), &attempt.replies[0]);
            fixed.iter().cloned().chain(self.attempts.iter().flat_map(reply)).collect()
        };
        let latest = self.attempts.last().expect("the search begins with an attempt");
        let starts: Vec<_> = [&latest.fixed].into_iter().chain(&self.fixed_pairings).map(start).collect();
        self.fixed_failures.push(point.clone());
        let Claim { hints, candidates, .. } = self.claim;
        let problem = Problem { goal: &goal, chosen: &chosen, hints, candidates, starts: &starts };
        let Some(mut fixed) = problem.solve(&self.fixed_failures, self.oracle)? else { return Ok(false) };
        fixed.truncate(self.fixed.len());
        if self.attempts.iter().all(|attempt| attempt.fixed != fixed) {
            let (copies, replies) =
                (self.oracle.copies(&self.adverse), latest.replies.iter().take(4).cloned().collect());
            self.add_attempt(fixed, copies, replies);
        }
        Ok(true)
    }
}

struct Problem<'a> {
    goal: &'a Term,
    chosen: &'a [Variable],
    hints: &'a [(Variable, Term)],
    candidates: &'a [Term],
    starts: &'a [Guess],
}

impl Problem<'_> {
    /// A guess that satisfies the goal at the last of the `failures`, unless no values do.
    fn solve(&self, failures: &[Model], oracle: &mut Oracle) -> Result<Option<Guess>, Undecided> {
        let point = failures.last().expect("a failure called for this guess");
        let chosen: FxHashSet<_> = self.chosen.iter().collect();
        let specialized = point.specialize(std::slice::from_ref(self.goal), &|variable| chosen.contains(&variable));
        if specialized[0].is_false() {
            return Ok(None);
        }
        let climber = Climber::new(self.goal, self.chosen, self.hints, self.candidates, failures, oracle.budget);
        if let Some(guess) = climber.climb(self.starts) {
            return Ok(Some(guess));
        }
        let Some(values) = oracle.satisfy(&specialized)? else { return Ok(None) };
        let constants: Guess = self.chosen.iter().map(|&one| values.evaluate(&Term::variable(one)).into()).collect();
        Ok(Some(climber.climb(std::slice::from_ref(&constants)).unwrap_or(constants)))
    }
}

/// The point, where the variables have the values that the terms have at it.
fn with(point: &Model, variables: &[Variable], terms: &[Term]) -> Model {
    let mut changed = point.clone();
    changed.variables.extend(variables.iter().copied().zip(point.evaluate_all(terms)));
    changed
}
