//! LangRef, `getelementptr`: the arithmetic and its flags, apart from what the object's bounds are.

use crate::domain::Bits;
use crate::ir::Flags;
use crate::rules::Scalar;

/// An address as the indices are added to it, one by one.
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
