//! The stores that only one side has made so far, and how they become part of the shared history.

use std::rc::Rc;

use super::cells::{self, Cell};
use super::history::{Answers, Content, Moment, Query, Write};
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::failure::{Obstacle, Proving};
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::Datum;
use crate::domain::{Bits, Term};

const MAX_PENDING: usize = 80;
/// The most bytes that are handled one by one.
pub const MAX_BLOCK: u64 = 512;

fn query(write: &Write) -> Query {
    Query { place: write.place.clone(), ty: None, tags: write.tags.clone(), captured: write.captured.clone() }
}

impl Simulation<'_> {
    /// Memory as one side sees it.
    pub fn present(&mut self, state: &State, side: Side) -> Moment {
        state[side]
            .pending
            .iter()
            .fold(state.memory, |moment, write| self.history.after(moment, write, self.names.clock))
    }

    pub fn postpone(&mut self, state: &mut State, side: Side, write: Write) -> Proving {
        let pending = &mut state[side].pending;
        pending.retain(|earlier| !write.place.contains(&earlier.place));
        pending.push(Rc::new(write));
        if pending.len() > MAX_PENDING { Obstacle::Memory.into() } else { Ok(()) }
    }

    /// Moves to the shared history each store that both sides have made, and that nothing pending has to precede.
    pub fn reconcile(&mut self, state: &mut State) {
        let mut index = 0;
        while let Some(old) = state[Side::Before].pending.get(index).cloned() {
            let twin = state[Side::After].pending.iter().position(|new| new.place == old.place);
            let Some(twin) = twin.filter(|twin| self.are_twins(state, [index, *twin])) else {
                index += 1;
                continue;
            };
            state[Side::Before].pending.remove(index);
            state[Side::After].pending.remove(twin);
            state.memory = self.history.after(state.memory, &old, self.names.clock);
        }
        for side in Side::BOTH {
            let mut index = 0;
            while index < state[side].pending.len() {
                let Some(parts) = self.parts_of(state, side, index) else {
                    index += 1;
                    continue;
                };
                let indices = if side == Side::Before { [vec![index], parts] } else { [parts, vec![index]] };
                for &old in &indices[0] {
                    state.memory =
                        self.history.after(state.memory, &state[Side::Before].pending[old], self.names.clock);
                }
                for (half, own) in state.halves.iter_mut().zip(indices) {
                    own.into_iter().rev().for_each(|at| _ = half.pending.remove(at));
                }
            }
        }
    }

    /// The other side's stores that together are the twin of one, as where stores have become a fill or a vector.
    fn parts_of(&mut self, state: &State, side: Side, index: usize) -> Option<Vec<usize>> {
        let (whole, others) = (&state[side].pending[index], &state[side.other()].pending);
        let parts: Vec<usize> = (0..others.len()).filter(|at| whole.place.contains(&others[*at].place)).collect();
        let size: u64 = parts.iter().map(|at| others[*at].place.size).sum();
        if parts.len() < 2 || size != whole.place.size {
            return None;
        }
        let cells_of =
            |write: &Write| if let Content::Cells(cells) = &write.content { Some(cells.clone()) } else { None };
        let mut pieces = parts.iter().map(|at| cells_of(&others[*at])).collect::<Option<Vec<_>>>()?.concat();
        pieces.sort_by_key(|cell| cell.offset);
        let is_tiled = pieces.windows(2).all(|both| both[0].end() == both[1].offset);
        let mut cells = [cells_of(whole)?, pieces];
        cells.rotate_left(side as usize);
        let olds: Vec<&Rc<Write>> =
            if side == Side::Before { vec![whole] } else { parts.iter().map(|at| &others[*at]).collect() };
        let beside = (0..*parts.last()?).filter(|at| !parts.contains(at)).map(|at| &others[at]);
        let mut earlier = state[side].pending[..index].iter().chain(beside);
        let is_free = !earlier.any(|earlier| olds.iter().any(|old| self.may_overlap(earlier, &query(old))));
        (is_tiled && is_free && self.cells_allow(state, &cells[0], &cells[1])).then_some(parts)
    }

    fn are_twins(&mut self, state: &State, indices: [usize; 2]) -> bool {
        let [old, new] = Side::BOTH.map(|side| &state[side].pending[indices[side as usize]]);
        let mut earlier = Side::BOTH.into_iter().flat_map(|side| &state[side].pending[..indices[side as usize]]);
        // BEFORE's tags are the ones that the history gets.
        !earlier.any(|earlier| self.may_overlap(earlier, &query(old)))
            && match (&old.content, &new.content) {
                (Content::Blank { is_poison: true }, _) => true,
                (Content::Blank { .. }, Content::Blank { is_poison }) => !is_poison,
                (Content::Cells(old), Content::Cells(new)) => self.cells_allow(state, old, new),
                _ => false,
            }
    }

    /// Each cell of BEFORE has to allow what AFTER has in its bytes.
    fn cells_allow(&mut self, state: &State, old: &[Cell], new: &[Cell]) -> bool {
        let mut bytes = Term::truth(true);
        for cell in old {
            let mut others = cells::slice(&mut self.names, new.iter(), cell.offset..cell.end());
            // An integer's bytes have no provenance, and loading those of a pointer as one would hide that.
            let has_pointers = others.iter().any(|other| !other.datum.object.is_false());
            if has_pointers && others.iter().any(|other| other.ty != cell.ty)
                || cell.ty.is_pointer() && others[0].ty != cell.ty
            {
                others = others.iter().flat_map(|other| other.bytes(&mut self.names)).collect();
                for (old, new) in cell.bytes(&mut self.names).iter().zip(&others) {
                    bytes = bytes.and(&self.byte_allows(&old.datum, &new.datum));
                }
                continue;
            }
            let other = cells::assemble(&mut self.names, &others, cell.ty);
            if cell.ty == cells::BYTE {
                bytes = bytes.and(&self.byte_allows(&cell.datum, &other));
            } else if !self.allows(state, std::slice::from_ref(&cell.datum), &[other], Effort::Full) {
                return false;
            }
        }
        self.proves(state, &bytes, Effort::Full)
    }

    /// A zero byte is not null, so its object counts.
    fn byte_allows(&mut self, old: &Datum, new: &Datum) -> Term {
        let [old, new] = [old, new].map(|byte| [Datum { bits: Term::truth(true).concat(&byte.bits), ..byte.clone() }]);
        self.names.ways_to_allow(&old, &new).swap_remove(0).and(&self.captures_no_more(&old, &new))
    }

    /// Shows that BEFORE's memory allows AFTER's, but for the writes that may stay pending, and then shares it.
    pub fn settle(&mut self, state: &mut State, stays: &dyn Fn(&Self, &Write) -> bool) -> Proving {
        self.reconcile(state);
        if Side::BOTH.iter().all(|side| state[*side].pending.iter().all(|write| stays(self, write))) {
            return Ok(());
        }
        let due = &mut state.clone();
        Side::BOTH.into_iter().for_each(|side| due[side].pending.retain(|write| !stays(self, write)));
        let all = || Side::BOTH.into_iter().flat_map(|side| &state[side].pending);
        for staying in all().filter(|write| stays(self, write)).collect::<Vec<_>>() {
            if due.halves.iter().flat_map(|half| &half.pending).any(|write| self.may_overlap(write, &query(staying))) {
                return Obstacle::Memory.into();
            }
        }
        let moments = Side::BOTH.map(|side| self.present(due, side));
        for side in Side::BOTH {
            for write in &due[side].pending {
                let is_open = side == Side::Before && write.content == (Content::Blank { is_poison: true });
                if !is_open && !self.agree_on(due, moments, write, side) {
                    return Err(self.memory_differs(state));
                }
            }
        }
        state.memory = moments[0];
        Side::BOTH.into_iter().for_each(|side| state[side].pending.retain(|write| stays(self, write)));
        Ok(())
    }

    fn agree_on(&mut self, state: &State, moments: [Moment; 2], write: &Write, side: Side) -> bool {
        // LangRef, `initializes`: a store that changes nothing still counts.
        let counts_stores =
            self.graphs[1].frames[0].contract.parameters.iter().any(|own| !own.loan.initializes.is_empty());
        let is_stored = |offset: i64| {
            state[Side::After].pending.iter().any(|own| own.place.contains(&write.place.part(offset..offset + 1)))
        };
        if write.place.size > MAX_BLOCK || counts_stores && side == Side::Before && !write.place.range().all(is_stored)
        {
            return false;
        }
        let query = Query { captured: state.captured.clone(), ..query(write) };
        let old = self.read(moments[0], &query, &mut Answers::default());
        // Null has no object to keep, as a zero byte has.
        let null = old.first().filter(|cell| old.len() == 1 && cell.ty.is_pointer() && cell.datum.bits.is_false());
        let new = self.read(moments[1], &Query { ty: null.map(|cell| cell.ty), ..query }, &mut Answers::default());
        old == new || self.cells_allow(state, &old, &new)
    }
}
