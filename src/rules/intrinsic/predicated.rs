//! LangRef, "Vector Predication Intrinsics": a mask and a length say which lanes are computed.

use super::{LaneRule, Lanes};
use crate::domain::Bits;
use crate::rules::{Domain, Scalar, Ub};

/// For each lane, whether `mask` enables it and it lies below `length`.
pub fn active_lanes<D: Domain>(
    d: &mut D,
    mask: &[Scalar<D::Bits>],
    length: &Scalar<D::Bits>,
) -> Result<Lanes<D>, D::Stop> {
    check_length(d, length, mask.len())?;
    Ok(below(mask, length))
}

pub(super) fn check_length<D: Domain>(d: &mut D, length: &Scalar<D::Bits>, lanes: usize) -> Result<(), D::Stop> {
    d.ub_if(&index::<D::Bits>(lanes).ult(&length.bits).or(&length.poison), Ub::VectorLength)
}

/// `mask`, turned off from lane `length` on.
pub(super) fn below<B: Bits>(mask: &[Scalar<B>], length: &Scalar<B>) -> Vec<Scalar<B>> {
    let off = Scalar::defined(B::truth(false));
    mask.iter().enumerate().map(|(lane, on)| is_below(lane, length).select(on, &off)).collect()
}

pub(super) fn is_below<B: Bits>(lane: usize, length: &Scalar<B>) -> Scalar<B> {
    length.with(index::<B>(lane).ult(&length.bits))
}

/// A lane's number, as wide as a vector length.
pub(super) fn index<B: Bits>(lane: usize) -> B {
    B::constant(32, lane as u128)
}

/// Makes the lanes that are not active poison.
pub(super) fn only<B: Bits>(active: &[Scalar<B>], lanes: &[Scalar<B>]) -> Vec<Scalar<B>> {
    active.iter().zip(lanes).map(|(active, lane)| active.select(lane, &Scalar::poison(lane.bits.width()))).collect()
}

/// Gives the lanes that are surely not active an operand on which `rule` cannot be UB.
fn shield<B: Bits>(rule: &LaneRule, active: &Scalar<B>, operand: &Scalar<B>) -> Scalar<B> {
    Scalar::defined(active.bits.or(&active.poison)).select(operand, &rule.harmless(operand.bits.width()))
}

/// `rule` on the active lanes, and poison on the others.
pub(super) fn lanewise<D: Domain>(d: &mut D, rule: &LaneRule, arguments: &[Lanes<D>]) -> Result<Lanes<D>, D::Stop> {
    let (operands, predicate) = arguments.split_at(arguments.len() - 2);
    let active = active_lanes(d, &predicate[0], &predicate[1][0])?;
    let shielded =
        |lanes: &Lanes<D>| active.iter().zip(lanes).map(|(active, lane)| shield(rule, active, lane)).collect();
    let results = rule.lift(d, &operands.iter().map(shielded).collect::<Vec<_>>())?;
    Ok(only(&active, &results))
}
