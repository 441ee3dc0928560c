//! The stack objects whose addresses go nowhere, cell by cell.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cells::{self, Cell};
use crate::compare::proof::simulation::values::{Datum, Names};
use crate::domain::{Bits, Term};
use crate::lower::LaneType;

/// The offset of the cell that says whether an object is alive. Shared objects have one too.
const LIFE: i64 = -1;

/// By object and offset. Where there is no cell, a live object is blank and any other is poison.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Private {
    pub cells: BTreeMap<(usize, i64), Cell>,
    /// Whether blank memory is poison, and not undef.
    pub starts_as_poison: bool,
}

impl Private {
    pub fn is_alive(&self, object: usize) -> Term {
        self.cells.get(&(object, LIFE)).map_or(Term::truth(false), |cell| cell.datum.bits.clone())
    }

    /// Starts or ends its life, and forgets what it held.
    pub fn reset(&mut self, object: usize, is_alive: bool) {
        for offset in self.overlapping(object, &(0..i64::MAX)).map(|cell| cell.offset).collect::<Vec<_>>() {
            self.cells.remove(&(object, offset));
        }
        self.cells.insert(
            (object, LIFE),
            Cell { offset: LIFE, ty: LaneType::int(1), datum: Datum::number(Term::truth(is_alive)) },
        );
    }

    fn overlapping(&self, object: usize, range: &Range<i64>) -> impl Iterator<Item = &Cell> {
        let first = self
            .cells
            .range((object, 0)..(object, range.start))
            .next_back()
            .filter(|(_, cell)| cell.end() > range.start);
        first.into_iter().chain(self.cells.range((object, range.start)..(object, range.end))).map(|(_, cell)| cell)
    }

    fn blank(&self, names: &mut Names, object: usize, range: Range<i64>, ty: Option<LaneType>) -> Vec<Cell> {
        if range.is_empty() {
            return Vec::new();
        }
        cells::blank(names, range, ty, &self.is_alive(object).not().or(&Term::truth(self.starts_as_poison)))
    }

    /// Cells that cover just the range.
    pub fn read(&self, names: &mut Names, object: usize, range: Range<i64>, ty: Option<LaneType>) -> Vec<Cell> {
        let written = cells::slice(names, self.overlapping(object, &range), range.clone());
        let (mut all, mut end) = (Vec::new(), range.start);
        let ty = ty.filter(|_| written.is_empty());
        for cell in written {
            all.extend(self.blank(names, object, end..cell.offset, None));
            end = cell.end();
            all.push(cell);
        }
        all.extend(self.blank(names, object, end..range.end, ty));
        all
    }

    pub fn write(&mut self, names: &mut Names, object: usize, range: Range<i64>, new: Vec<Cell>) {
        let old: Vec<Cell> = self.overlapping(object, &range).cloned().collect();
        old.iter().for_each(|cell| _ = self.cells.remove(&(object, cell.offset)));
        let rests = [0..range.start, range.end..i64::MAX].map(|rest| cells::slice(names, old.iter(), rest));
        self.cells.extend(rests.into_iter().flatten().chain(new).map(|cell| ((object, cell.offset), cell)));
    }

    /// Gives both the same layout, and keeps what each holds. It says whether this one has changed.
    pub fn align_with(&mut self, names: &mut Names, other: &mut Self) -> bool {
        let mut has_changed = false;
        loop {
            let own = self.adopt_layout(names, other);
            has_changed |= own;
            if !other.adopt_layout(names, self) && !own {
                return has_changed;
            }
        }
    }

    /// Fills its gaps with cells like those of `other`, and cuts into bytes what lies across them.
    fn adopt_layout(&mut self, names: &mut Names, other: &Self) -> bool {
        let mut has_changed = false;
        for (&(object, offset), model) in &other.cells {
            if self.cells.get(&(object, offset)).is_some_and(|own| own.ty == model.ty) {
                continue;
            }
            let range = offset..model.end();
            let new = match self.overlapping(object, &range).next() {
                None => self.blank(names, object, range.clone(), Some(model.ty)),
                Some(_) => {
                    self.read(names, object, range.clone(), None).iter().flat_map(|cell| cell.bytes(names)).collect()
                }
            };
            has_changed |=
                new.iter().any(|cell| self.cells.get(&(object, cell.offset)).is_none_or(|own| own.ty != cell.ty));
            self.write(names, object, range, new);
        }
        has_changed
    }

    pub fn merge(&mut self, names: &mut Names, selector: &Term, mut other: Self) {
        self.align_with(names, &mut other);
        for (own, other) in self.cells.values_mut().zip(other.cells.values()) {
            own.datum = Datum::select(selector, &own.datum, &other.datum);
        }
    }
}
