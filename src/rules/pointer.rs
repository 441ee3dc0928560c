//! Pointer arithmetic, and which comparisons of pointers do not hang on where the objects lie.

use super::Scalar;
use crate::domain::Bits;
use crate::ir::{Flags, IntPredicate};

/// LangRef, `inbounds`: whether an offset is in an object of `size` bytes, or at its end.
#[inline(always)]
pub fn is_in_bounds<B: Bits>(offset: &B, size: &B) -> B {
    offset.ule(size)
}

/// LangRef, `getelementptr`: an address as the indices are added to it, one by one.
pub struct Walk<B> {
    flags: Flags,
    /// In the index type.
    pub address: B,
    /// Whether any index is not zero.
    pub moves: B,
    total: B,
    poison: B,
    /// Whether the address has wrapped in a way that the flags forbid.
    wraps: B,
    /// Whether a step has gone down, which is how an address that stays in bounds breaks `nuw`.
    descends: B,
}

impl<B: Bits> Walk<B> {
    #[inline(always)]
    pub fn new(base: &Scalar<B>, flags: Flags, index_width: u32) -> Self {
        let no = B::truth(false);
        let (address, total) = (base.bits.trunc(index_width), B::zero(index_width));
        Self { flags, address, moves: no.clone(), total, poison: base.poison.clone(), wraps: no.clone(), descends: no }
    }

    #[inline(always)]
    pub fn advance(&mut self, index: &Scalar<B>, stride: u64) {
        let (width, given) = (self.address.width(), &index.bits);
        let (count, stride) = (given.resize(width, true), B::constant(width, stride.into()));
        let offset = count.mul(&stride);
        let next = self.address.add(&offset);
        let loses_bits = |signed| {
            if given.width() > width { count.resize(given.width(), signed).differs(given) } else { B::truth(false) }
        };
        self.poison = self.poison.or(&index.poison);
        if self.flags.contains(Flags::NUSW) {
            let overflows = loses_bits(true).or(&count.smul_overflows(&stride)).or(&self.total.sadd_overflows(&offset));
            self.poison = self.poison.or(&overflows);
            self.wraps = self.wraps.or(&next.ult(&self.address).xor(&offset.sign_bit()));
        }
        if self.flags.contains(Flags::NUW) {
            let overflows =
                loses_bits(false).or(&count.umul_overflows(&stride)).or(&self.total.uadd_overflows(&offset));
            self.poison = self.poison.or(&overflows);
            self.wraps = self.wraps.or(&next.ult(&self.address));
            self.descends = self.descends.or(&offset.sign_bit());
        }
        self.moves = self.moves.or(&given.is_zero().not());
        self.total = self.total.add(&offset);
        self.address = next;
    }

    /// The result. Address bits above the index type stay as they are in `base`.
    #[inline(always)]
    pub fn pointer(&self, base: &B) -> Scalar<B> {
        let low = self.address.width();
        let bits = if low < base.width() {
            base.extract(low, base.width() - low).concat(&self.address)
        } else {
            self.address.clone()
        };
        Scalar { bits, poison: self.poison.clone() }
    }

    /// Whether the result is also poison for where it went.
    ///
    /// `inside` is whether every stop was in bounds of the object, and `unbounded` whether the object
    /// is unknown. No object wraps around, so inside one its address does not matter.
    #[inline(always)]
    pub fn breaks_bounds(&self, inside: &B, unbounded: &B) -> B {
        let outside = if self.flags.contains(Flags::INBOUNDS) {
            unbounded.select(&self.wraps, &self.moves)
        } else {
            self.wraps.clone()
        };
        inside.select(&self.descends, &outside)
    }
}

/// Where a pointer points, as far as that is known with no address. `O` names an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement<O> {
    Null,
    /// At a byte of a live object, which no other live object has.
    Inside(O),
    /// At the end of an object, or in one that is not alive.
    InBounds(O),
    /// Based on an object, but perhaps out of its bounds.
    BasedOn(O),
    Unknown,
}

impl<O: Copy + Eq> Placement<O> {
    pub fn in_object(object: O, offset: Option<u64>, size: u64, is_alive: bool) -> Self {
        match offset {
            Some(offset) if offset < size && is_alive => Self::Inside(object),
            Some(offset) if offset <= size => Self::InBounds(object),
            _ => Self::BasedOn(object),
        }
    }

    /// Such a pointer is not null, wherever its object lies.
    pub fn is_in_bounds(self) -> bool {
        matches!(self, Self::Inside(_) | Self::InBounds(_))
    }

    fn object(self) -> Option<O> {
        match self {
            Self::Inside(object) | Self::InBounds(object) | Self::BasedOn(object) => Some(object),
            Self::Null | Self::Unknown => None,
        }
    }
}

/// What two pointers can be compared by, in place of their addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Offsets,
    /// As if the first were the lower, or the higher.
    Less,
    Greater,
}

/// LangRef, `icmp`: nothing, unless the result is the same wherever the objects lie.
pub fn order<O: Copy + Eq>(predicate: IntPredicate, flags: Flags, a: Placement<O>, b: Placement<O>) -> Option<Order> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt};
    let is_equality = matches!(predicate, Eq | Ne);
    match (a, b) {
        _ if matches!(predicate, Sge | Sgt | Sle | Slt) || flags.contains(Flags::SAMESIGN) => None,
        _ if a.object().is_some() && a.object() == b.object() => {
            (is_equality || a.is_in_bounds() && b.is_in_bounds()).then_some(Order::Offsets)
        }
        (Placement::Inside(_), Placement::Inside(_)) => is_equality.then_some(Order::Less),
        (_, Placement::Null) => a.is_in_bounds().then_some(Order::Greater),
        (Placement::Null, _) => b.is_in_bounds().then_some(Order::Less),
        _ => None,
    }
}
