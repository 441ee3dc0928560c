//! When an access stays in its object, is aligned, and overlaps another. Offsets and sizes have 64 bits.

use crate::domain::Bits;

/// How far `address` is past `base`.
#[inline(always)]
pub fn offset_from<B: Bits>(address: &B, base: &B) -> B {
    address.sub(&base.trunc(address.width())).resize(64, false)
}

/// LangRef, "Pointer Aliasing Rules": whether any of `needed` bytes from `offset` on is outside `size` bytes.
#[inline(always)]
pub fn is_out_of_bounds<B: Bits>(offset: &B, needed: u64, size: &B) -> B {
    let needed = size.like(needed.into());
    size.ult(&needed).or(&size.sub(&needed).ult(offset))
}

/// LangRef, `load`, `store` and `align`. Zero asks for nothing, as one does.
#[inline(always)]
pub fn is_misaligned<B: Bits>(address: &B, align: u64) -> B {
    address.and(&address.like(align.saturating_sub(1).into())).is_zero().not()
}

/// Whether two ranges of one object share a byte. Each is an offset and a size that is not zero.
#[inline(always)]
pub fn overlap<B: Bits>((a, a_size): (&B, u64), (b, b_size): (&B, u64)) -> B {
    let distance = a.sub(b).add(&a.like((a_size - 1).into()));
    distance.ult(&distance.like(u128::from(a_size) + u128::from(b_size) - 1))
}

/// LangRef, `llvm.memcpy`: two ranges of one object have to be the same, or apart.
#[inline(always)]
pub fn is_overlapping_copy<B: Bits>(source: &B, target: &B, size: u64) -> B {
    overlap((source, size), (target, size)).and(&source.differs(target))
}

/// LangRef, "Allocated Objects": whether two objects, each given by its address and size, share no byte.
pub fn disjoint<B: Bits>((a, a_size): (&B, &B), (b, b_size): (&B, &B)) -> B {
    a.add(a_size).ule(b).or(&b.add(b_size).ule(a)).or(&a_size.is_zero()).or(&b_size.is_zero())
}
