//! Values to bytes and back, in either byte order.

use smallvec::SmallVec;

use super::{Byte, Lane, Provenance, Renaming, Tag, Value};
use crate::domain::{Bits, Term};
use crate::lower::{LaneKind, Piece, Shape};

pub type Bytes = SmallVec<[Byte; 8]>;

/// Padding, between fields or above an odd width, is undef.
pub fn encode(shape: &Shape, lanes: &[Lane], big_endian: bool, fresh: &mut dyn FnMut(u32) -> Term) -> Bytes {
    let mut bytes: Bytes = std::iter::repeat_n(Byte::Undef, shape.size as usize).collect();
    let mut lanes = lanes;
    for piece in &shape.pieces {
        let (own, rest) = lanes.split_at(piece.count as usize);
        lanes = rest;
        let target = &mut bytes[piece.offset as usize..][..piece.size() as usize];
        if piece.lane.width % 8 == 0 {
            for (lane, target) in own.iter().zip(target.chunks_mut(piece.lane.width as usize / 8)) {
                let mask = lane.poison.sext(8);
                split(target, big_endian, |low| {
                    Byte::new(lane.bits.extract(low, 8), mask.clone(), lane.provenance.clone())
                });
            }
            continue;
        }
        let mut bits = join(own.iter().map(|lane| lane.bits.clone()), big_endian);
        let poison = join(own.iter().map(|lane| lane.poison.sext(lane.width())), big_endian);
        let width = piece.size() as u32 * 8;
        if bits.width() < width {
            bits = fresh(width - bits.width()).concat(&bits);
        }
        let poison = poison.resize(width, true);
        split(target, big_endian, |low| Byte::new(bits.extract(low, 8), poison.extract(low, 8), Provenance::NONE));
    }
    bytes
}

/// It is one use of the bytes, so their loose variables get new names.
pub fn decode(shape: &Shape, bytes: &[Byte], big_endian: bool, fresh: &mut dyn FnMut(u32) -> Term) -> Value {
    let mut renaming = Renaming::new(fresh);
    let mut lanes = Value::new();
    for piece in &shape.pieces {
        let source = &bytes[piece.offset as usize..][..piece.size() as usize];
        let width = piece.lane.width;
        if width % 8 == 0 {
            for source in source.chunks(width as usize / 8) {
                let (bits, poison) = glue(source, big_endian, &mut renaming);
                let provenance = provenance(piece, source, &bits).map_loose(&mut |term| renaming.term(term));
                lanes.push(Lane { bits, poison: poison.is_zero().not(), provenance });
            }
            continue;
        }
        let (bits, poison) = glue(source, big_endian, &mut renaming);
        for index in 0..piece.count {
            let low = width * if big_endian { piece.count - 1 - index } else { index };
            lanes.push(Lane::defined(bits.extract(low, width)).poison_if(&poison.extract(low, width).is_zero().not()));
        }
    }
    lanes
}

fn split(target: &mut [Byte], big_endian: bool, mut byte_from: impl FnMut(u32) -> Byte) {
    for (low, byte) in (0..).step_by(8).zip(target.iter_mut()) {
        *byte = byte_from(low);
    }
    if big_endian {
        target.reverse();
    }
}

/// Concatenates parts that are given in the order of memory.
fn join(parts: impl Iterator<Item = Term>, big_endian: bool) -> Term {
    let joined = parts.reduce(|first, next| if big_endian { first.concat(&next) } else { next.concat(&first) });
    joined.expect("a piece has at least one lane")
}

/// The bits of `source`, and a mask of those that are poison.
fn glue(source: &[Byte], big_endian: bool, renaming: &mut Renaming<impl FnMut(u32) -> Term>) -> (Term, Term) {
    let width = source.len() as u32 * 8;
    if let Some(value) = known(source, big_endian) {
        return (Term::constant(width, value), Term::zero(width));
    }
    if source.iter().all(|byte| *byte == Byte::Undef) {
        return (renaming.fresh(width), Term::zero(width));
    }
    let parts: Vec<Lane> = source.iter().map(|byte| byte.renamed(renaming).parts(|| renaming.fresh(8))).collect();
    let bits = join(parts.iter().map(|part| part.bits.clone()), big_endian);
    (bits, join(parts.into_iter().map(|part| part.poison), big_endian))
}

fn known(source: &[Byte], big_endian: bool) -> Option<u128> {
    let push = |value: u128, byte: &Byte| match byte {
        Byte::Known(byte, _) => Some(value << 8 | u128::from(*byte)),
        _ => None,
    };
    match source.len() {
        17.. => None,
        _ if big_endian => source.iter().try_fold(0, push),
        _ => source.iter().rev().try_fold(0, push),
    }
}

/// A pointer that is read from an integer's bytes is like one from `inttoptr`.
fn provenance(piece: &Piece, source: &[Byte], address: &Term) -> Provenance {
    let first = source[0].provenance();
    match piece.lane.kind {
        LaneKind::Int | LaneKind::Float(_) => Provenance::NONE,
        LaneKind::Byte => first,
        LaneKind::Pointer(_) => {
            let differs = |byte: &Byte| matches!((&first, byte), (Provenance::Known(a), Byte::Known(_, b)) if a != b);
            if (first.is_none() || source.iter().any(differs)) && !address.is_zero().is_true() {
                Provenance::Known(Tag::WILDCARD)
            } else {
                first
            }
        }
    }
}
