//! What metadata promises of an access, in terms that mean the same on both sides.

use crate::domain::Term;
use crate::lower::{TypePath, TypedPart};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags {
    /// With offsets from the start of the access.
    pub typed: Vec<TypedPart>,
    /// Each with its domain. A scope is a term that stands for one execution of its declaration.
    pub scopes: Vec<(u32, Term)>,
    pub excluded: Vec<Term>,
    pub is_invariant: bool,
}

impl Tags {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The type of all the bytes, if they have one.
    fn path(&self) -> Option<&TypePath> {
        self.typed.iter().find(|part| part.size == u64::MAX).map(|part| &part.path)
    }

    fn domains(&self) -> impl Iterator<Item = Vec<&Term>> {
        let members = |domain: u32| self.scopes.iter().filter(move |(own, _)| *own == domain).map(|(_, scope)| scope);
        self.scopes.iter().map(move |(domain, _)| members(*domain).collect())
    }

    /// Whether it is UB for the two to touch the same byte, where one of them writes.
    pub fn excludes(&self, other: &Self) -> bool {
        let shuts_out = |a: &Self, b: &Self| a.domains().any(|all| all.iter().all(|scope| b.excluded.contains(scope)));
        self.path().zip(other.path()).is_some_and(|(a, b)| !a.may_alias(b))
            || shuts_out(self, other)
            || shuts_out(other, self)
    }

    /// Whether the scopes of `stronger` exclude all that these do. `same` says when two scopes are one.
    pub fn scopes_follow_from(&self, stronger: &Self, same: &mut dyn FnMut(&Term, &Term) -> bool) -> bool {
        let mut is_among = |scope: &Term, all: &[&Term]| all.contains(&scope) || all.iter().any(|own| same(scope, own));
        let excluded: Vec<&Term> = stronger.excluded.iter().collect();
        (stronger.is_invariant || !self.is_invariant)
            && self.excluded.iter().all(|scope| is_among(scope, &excluded))
            && self.domains().all(|own| stronger.domains().any(|all| all.iter().all(|scope| is_among(scope, &own))))
    }

    /// Whether the types of `stronger`, which is for the same bytes, exclude all that these do.
    pub fn types_follow_from(&self, stronger: &Self) -> bool {
        self.typed.iter().all(|part| {
            let mut alike = stronger.typed.iter().filter(|own| (own.offset, own.size) == (part.offset, part.size));
            alike.any(|own| part.path.generalizes(&own.path))
        })
    }

    /// Whether the type of `stronger` at its offset excludes all that the type here does at `offset`.
    pub fn type_follows_from(&self, offset: u64, (stronger, its_offset): (&Self, u64)) -> bool {
        let is_at = |part: &&TypedPart, offset: u64| offset >= part.offset && offset - part.offset < part.size;
        let mut own = self.typed.iter().filter(|part| is_at(part, offset));
        own.all(|own| {
            stronger.typed.iter().filter(|part| is_at(part, its_offset)).any(|part| own.path.generalizes(&part.path))
        })
    }
}
