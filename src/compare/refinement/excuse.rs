//! The differences that the optimizer may make for reasons that are not modelled.
//!
//! No proof gets past one. In a search for a counterexample it covers its own part of the outcome, and the rest only
//! where that may depend on it.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::Site;

/// Which way to err where we do not know what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Prove,
    Refute,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excuse {
    pub caveat: Caveat,
    /// In AFTER.
    pub site: Option<Site>,
    /// What has changed, where there is more to say than the caveat does.
    pub detail: Option<String>,
}

impl From<Caveat> for Excuse {
    fn from(caveat: Caveat) -> Self {
        Self { caveat, site: None, detail: None }
    }
}

impl Excuse {
    /// Whether what it covers is allowed on one input, though no proof may rest on it.
    pub fn is_harmless(&self) -> bool {
        matches!(self.caveat, Caveat::GuessedAddress | Caveat::ForwardedCopy | Caveat::LastBit)
    }

    /// Keeps the first that is not harmless, or else the first.
    pub fn add_to(self, kept: &mut Option<Self>) {
        if kept.as_ref().is_none_or(|kept| kept.is_harmless() && !self.is_harmless()) {
            *kept = Some(self);
        }
    }
}

/// The condition that one outcome allows another, as it is built up.
pub struct Agreement {
    pub purpose: Purpose,
    holds: Term,
    /// Where all that follows is excused.
    abandoned: Term,
    excuse: Option<Excuse>,
    /// The event of AFTER that is being compared.
    pub site: Option<Site>,
}

impl Agreement {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, holds: Term::truth(true), abandoned: Term::truth(false), excuse: None, site: None }
    }

    pub fn require(&mut self, condition: &Term) {
        self.holds = self.holds.and(condition);
    }

    pub fn require_that(&mut self, condition: bool) -> bool {
        self.require(&Term::truth(condition));
        condition
    }

    /// Whether nothing that follows can change it.
    pub fn is_settled(&self) -> bool {
        self.holds.is_false() || self.abandoned.is_true()
    }

    /// For a part that the caller does not compare where `condition` holds. The rest is compared as usual.
    pub fn waive(&mut self, condition: &Term, excuse: impl Into<Excuse>) {
        if !self.holds.and(condition).is_false() {
            self.mention(excuse);
        }
        if self.purpose == Purpose::Prove {
            self.require(&condition.not());
        }
    }

    /// For a difference on which all that follows may depend.
    pub fn abandon(&mut self, condition: &Term, excuse: impl Into<Excuse>) {
        if self.purpose == Purpose::Refute {
            self.abandoned = self.abandoned.or(&self.holds.and(condition));
        }
        self.waive(condition, excuse);
    }

    /// Where `condition` holds, BEFORE allows anything.
    pub fn grant(&mut self, condition: &Term) {
        self.abandoned = self.abandoned.or(condition);
    }

    /// Says that the other purpose may give another condition.
    pub fn mention(&mut self, excuse: impl Into<Excuse>) {
        let excuse = excuse.into();
        Excuse { site: excuse.site.or(self.site), ..excuse }.add_to(&mut self.excuse);
    }

    pub fn finish(self) -> (Term, Option<Excuse>) {
        (self.holds.or(&self.abandoned), self.excuse)
    }
}
