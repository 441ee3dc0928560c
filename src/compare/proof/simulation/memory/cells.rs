//! The contents of memory as scalars at offsets. They are cut into bytes only where two layouts disagree.

use super::objects::{from_lane, to_lane};
use crate::compare::proof::simulation::values::{Data, Datum, Names};
use crate::domain::{Bits, Op, Term};
use crate::lower::{LaneKind, LaneType, Shape};
use crate::memory::{Byte, decode, encode};

pub const BYTE: LaneType = LaneType { kind: LaneKind::Byte, width: 8 };

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub offset: i64,
    pub ty: LaneType,
    pub datum: Datum,
}

pub fn size_of(ty: LaneType) -> u64 {
    ty.width.div_ceil(8).into()
}

impl Cell {
    pub fn end(&self) -> i64 {
        self.offset.wrapping_add(size_of(self.ty) as i64)
    }

    pub fn moved(self, by: i64) -> Self {
        Self { offset: self.offset.wrapping_add(by), ..self }
    }

    pub fn bytes(&self, names: &mut Names) -> Vec<Self> {
        if self.ty == BYTE {
            return vec![self.clone()];
        }
        let encoded = encode(&Shape::scalar(self.ty), &[to_lane(&self.datum)], false, &mut |width| names.undef(width));
        let byte = |(offset, byte): (i64, &Byte)| {
            let parts = from_lane(&byte.parts(|| names.undef(8)));
            Self { offset, ty: BYTE, datum: Datum { poison: parts.poison.trunc(1), ..parts } }
        };
        (self.offset..).zip(&encoded).map(byte).collect()
    }
}

/// Where each lane lies, unless several share a byte.
pub fn layout(shape: &Shape) -> Option<Vec<(i64, LaneType)>> {
    let lanes = shape.pieces.iter().flat_map(|piece| {
        let is_apart = piece.count == 1 || piece.lane.width % 8 == 0;
        (0..u64::from(piece.count))
            .map(move |index| is_apart.then(|| ((piece.offset + index * size_of(piece.lane)) as i64, piece.lane)))
    });
    lanes.collect()
}

/// What a store leaves, with undef for its padding.
pub fn stored(names: &mut Names, shape: &Shape, value: &[Datum]) -> Option<Vec<Cell>> {
    let mut cells: Vec<Cell> = Vec::new();
    for (&(offset, ty), datum) in layout(shape)?.iter().zip(value) {
        let start = cells.last().map_or(0, Cell::end);
        cells.extend(blank(names, start..offset, None, &Term::truth(false)));
        cells.push(Cell { offset, ty, datum: datum.clone() });
    }
    let start = cells.last().map_or(0, Cell::end);
    cells.extend(blank(names, start..shape.size as i64, None, &Term::truth(false)));
    Some(cells)
}

/// Undef, or else poison, as one cell of the type or as bytes.
pub fn blank(names: &mut Names, range: std::ops::Range<i64>, ty: Option<LaneType>, poison: &Term) -> Vec<Cell> {
    let ty = ty.unwrap_or(BYTE);
    let datum = match poison.is_true() {
        true => Datum::poison(ty.width),
        false => Datum { poison: poison.clone(), ..Datum::number(names.undef(ty.width)) },
    };
    range.step_by(size_of(ty) as usize).map(|offset| Cell { offset, ty, datum: datum.clone() }).collect()
}

/// The parts of the cells that lie in the range.
pub fn slice<'c>(names: &mut Names, cells: impl Iterator<Item = &'c Cell>, range: std::ops::Range<i64>) -> Vec<Cell> {
    let mut inside = Vec::new();
    for cell in cells.filter(|cell| cell.offset < range.end && cell.end() > range.start) {
        match cell.offset >= range.start && cell.end() <= range.end {
            true => inside.push(cell.clone()),
            false => inside.extend(cell.bytes(names).into_iter().filter(|byte| range.contains(&byte.offset))),
        }
    }
    inside
}

/// Whether `next` goes on with the value that `last` is a byte of.
fn continues(last: &Cell, next: &Cell) -> bool {
    let slices = (last.datum.bits.parts(), next.datum.bits.parts());
    (last.ty, next.ty) == (BYTE, BYTE)
        && matches!(slices, ((Op::Extract(low), a), (Op::Extract(high), b)) if a == b && low < high)
}

/// What a load gives from cells that cover just its bytes.
pub fn assemble(names: &mut Names, cells: &[Cell], ty: LaneType) -> Datum {
    if let [only] = cells.iter().as_slice()
        && only.ty == ty
    {
        return only.datum.clone();
    }
    let undef = Datum::number(names.undef(8));
    if cells.iter().all(|cell| cell.datum == undef) {
        return Datum::number(names.undef(ty.width));
    }
    let mut uses: Vec<Data> = Vec::new();
    for run in cells.chunk_by(continues) {
        uses.push(run.iter().flat_map(|cell| cell.bytes(names)).map(|byte| byte.datum).collect());
    }
    names.separate(&mut uses);
    let byte = |datum: &Datum| Byte::new(datum.bits.clone(), datum.poison.sext(8), to_lane(datum).provenance);
    let bytes: Vec<Byte> = uses.iter().flatten().map(byte).collect();
    let mut datum = from_lane(&decode(&Shape::scalar(ty), &bytes, false, &mut |width| names.undef(width))[0]);
    if ty.width.is_multiple_of(8) {
        // The same condition, in a form that does not depend on how the bytes were cut.
        datum.poison = uses.iter().flatten().fold(Term::truth(false), |any, byte| any.or(&byte.poison));
    }
    datum
}

/// The cells of `then` where the condition holds, and else those of `otherwise`. Both cover the same bytes.
pub fn select(names: &mut Names, condition: &Term, then: &[Cell], otherwise: &[Cell]) -> Vec<Cell> {
    let is_alike = then.iter().map(|cell| cell.ty).eq(otherwise.iter().map(|cell| cell.ty));
    let [then, otherwise]: [Vec<Cell>; 2] = [then, otherwise]
        .map(|cells| if is_alike { cells.to_vec() } else { cells.iter().flat_map(|cell| cell.bytes(names)).collect() });
    let choose = |(a, b): (Cell, Cell)| Cell { datum: Datum::select(condition, &a.datum, &b.datum), ..a };
    then.into_iter().zip(otherwise).map(choose).collect()
}
