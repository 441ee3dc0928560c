//! The `noalias` arguments of the callees that BEFORE executes in place, which inlining turns into scopes.
//!
//! Such an argument gets a variable for its object, the *loan*, which travels with every pointer that is based on it.
//! Its value is the object, so it is taken off wherever the object is what matters. One that gets where it cannot be
//! followed counts as captured.

use rustc_hash::FxHashMap;

use super::objects::{Captured, Objects};
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Term, substitute};

pub struct Loan {
    /// The object, with no loan in it.
    object: Term,
    /// The name that inlining gives its scope.
    pub name: String,
    /// Of the loans that were running when it began, those that it may be based on, and those that it is.
    possible: Vec<Term>,
    certain: Vec<Term>,
}

pub type Loans = FxHashMap<Term, Loan>;

impl Objects<'_> {
    /// The same without its loans.
    pub fn plain(&self, object: &Term) -> Term {
        if self.loans.is_empty() || object.is_constant() {
            return object.clone();
        }
        let behind = &mut |variable| self.loans.get(&Term::variable(variable)).map(|loan| loan.object.clone());
        substitute(std::slice::from_ref(object), behind).remove(0)
    }

    pub fn plain_datum(&self, datum: &Datum) -> Datum {
        Datum { object: self.plain(&datum.object), ..datum.clone() }
    }

    pub fn plain_data(&self, data: &[Datum]) -> Data {
        data.iter().map(|datum| self.plain_datum(datum)).collect()
    }

    /// Makes `loan` stand for a pointer's object.
    pub fn lend(&mut self, loan: &Term, name: String, object: &Term, running: &[Term], captured: &Captured) {
        let possible = running.iter().filter(|own| self.may_be_based_on(object, own, captured)).cloned().collect();
        let is_based = |own: &&Term| self.is_based_on_any(object, std::slice::from_ref(*own));
        let certain = running.iter().filter(is_based).cloned().collect();
        self.loans.insert(loan.clone(), Loan { object: self.plain(object), name, possible, certain });
    }

    pub fn may_be_based_on(&mut self, object: &Term, loan: &Term, captured: &Captured) -> bool {
        let behind = self.loans[loan].object.clone();
        let roots = self.origins(&behind);
        self.origins(object).iter().any(|origin| match self.loans.get(origin) {
            Some(own) => origin == loan || own.possible.contains(loan),
            None if self.plain(origin) != *origin => true,
            None => captured.contains(loan) && (self.is_unknown(origin) || roots.contains(origin)),
        })
    }

    /// Whether a pointer that has an object at all is based on one of these.
    pub fn is_based_on_any(&mut self, object: &Term, loans: &[Term]) -> bool {
        let is_among =
            |origin: &Term, own: &Loan| loans.contains(origin) || own.certain.iter().any(|own| loans.contains(own));
        let origins = self.origins(object);
        origins
            .iter()
            .all(|origin| origin.is_false() || self.loans.get(origin).is_some_and(|own| is_among(origin, own)))
    }

    /// All the loans that are captured with a pointer.
    pub fn loans_in(&self, object: &Term) -> Vec<Term> {
        if self.loans.is_empty() {
            return Vec::new();
        }
        let variables = crate::domain::variables(std::slice::from_ref(object)).into_iter().map(Term::variable);
        let with_older = |own: Term| Some(self.loans.get(&own)?.possible.iter().cloned().chain([own]));
        variables.filter_map(with_older).flatten().collect()
    }
}
