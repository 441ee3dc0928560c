//! The objects of a pointer that is a set. Each member may have its own, which is a function of its address.
//!
//! The object of the witness is the *origin* of them all: what holds of how they may alias is said of that.

use super::Names;
use crate::domain::{Bits, Op, Term, rewrite};
use crate::memory::ID_WIDTH;

const OBJECT: u64 = 1;
const BASE: u64 = 2;
const SIZE: u64 = 3;

/// The origin and the address, for the object of a member other than the witness.
pub fn as_member(object: &Term) -> Option<(&Term, &Term)> {
    match object.parts() {
        (Op::Input(OBJECT), [origin, address]) => Some((origin, address)),
        _ => None,
    }
}

/// The address and size of such an object, given the address of its origin.
pub fn extent_of_member(origin_base: &Term, address: &Term) -> (Term, Term) {
    let key = [origin_base.clone(), address.clone()];
    (Term::input(BASE, 64, &key), Term::input(SIZE, 63, &key).zext(64))
}

/// The same, with the origin in place of each member's object.
pub fn without_members(object: &Term) -> Term {
    let rebuild = |term: &Term, operands: &[&Term]| match as_member(term) {
        Some(_) => operands[0].clone(),
        None => term.with_operands(operands),
    };
    let is_object = |term: &Term| term.width() == ID_WIDTH && term.has_input();
    rewrite(std::slice::from_ref(object), is_object, rebuild).remove(0)
}

impl Names {
    /// The object of an unknown pointer with these bits.
    pub fn object_of_member(&mut self, origin: Term, address: &Term) -> Term {
        if origin.is_constant() || !address.has_element() {
            return origin;
        }
        let other = Term::input(OBJECT, ID_WIDTH, &[origin.clone(), address.resize(64, false)]);
        address.equals(&self.witness_of(address)).select(&origin, &other)
    }
}
