//! The answer to a comparison. This is the one place where `refines` and `counterexample` are made, and each needs
//! its grounds: a [`Proof`] or a [`Disproof`].

use std::sync::Arc;

use crate::compare::input::witness::{self, Refutation};
use crate::compare::pair::Pair;
use crate::compare::refinement::grounds::{Disproof, Proof};
use crate::compare::refinement::mismatch::Mismatch;
use crate::compare::search::coverage::Coverage;
use crate::ir::Name;

/// The answer to a comparison, ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every input and every choice was covered.
    Refines,
    /// Some inputs were matched, and none was a counterexample.
    Tested,
    /// Nothing useful was checked.
    Inconclusive,
    /// On some input, AFTER has an outcome that BEFORE does not allow.
    Counterexample,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub before: Name,
    pub after: Name,
    pub reason: String,
    pub coverage: Coverage,
    conclusion: Conclusion,
}

#[derive(Clone, Debug)]
enum Conclusion {
    Proved,
    Tested,
    Inconclusive,
    Refuted(Counterexample),
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub kind: Mismatch,
    /// For `--replay`.
    pub witness: String,
    pub pair: Arc<Pair>,
    pub refutation: Refutation,
}

impl Comparison {
    fn new([before, after]: [Name; 2], conclusion: Conclusion, reason: String) -> Self {
        Self { before, after, reason, coverage: Coverage::default(), conclusion }
    }

    pub(super) fn proved(names: [Name; 2], proof: Proof) -> Self {
        Self::new(names, Conclusion::Proved, proof.method().to_string())
    }

    pub(super) fn refuted(names: [Name; 2], pair: Arc<Pair>, disproof: Disproof, kind: Mismatch) -> Self {
        let refutation = disproof.into_refutation();
        let found = Counterexample { kind, witness: witness::write(&pair, &refutation), pair, refutation };
        Self::new(names, Conclusion::Refuted(found), kind.summary().into())
    }

    pub(super) fn tested(names: [Name; 2], reason: impl Into<String>) -> Self {
        Self::new(names, Conclusion::Tested, reason.into())
    }

    pub(super) fn inconclusive(names: [Name; 2], reason: impl Into<String>) -> Self {
        Self::new(names, Conclusion::Inconclusive, reason.into())
    }

    pub(super) fn with_coverage(self, mut coverage: Coverage) -> Self {
        if self.verdict() == Verdict::Refines {
            coverage.changes.iter_mut().for_each(|change| change.missed.clear());
        }
        Self { coverage, ..self }
    }

    pub fn verdict(&self) -> Verdict {
        match self.conclusion {
            Conclusion::Proved => Verdict::Refines,
            Conclusion::Tested => Verdict::Tested,
            Conclusion::Inconclusive => Verdict::Inconclusive,
            Conclusion::Refuted(_) => Verdict::Counterexample,
        }
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Conclusion::Refuted(found) = &self.conclusion { Some(found) } else { None }
    }
}
