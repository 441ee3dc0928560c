//! Code for jumps, branches and switches, and what is known where they lead.

use dynasmrt::DynamicLabel;

use super::compiler::{Compiler, Flag, RAX, RCX};
use super::facts::Facts;
use super::layout::{FUEL, UNPAID};
use crate::machine::fast::control::Cases;
use crate::machine::fast::gist::{Control, Gist};
use crate::machine::fast::instruction::{Detail, Instruction, Local};

/// So many cases are tried one by one.
const FEW_CASES: usize = 3;

/// How an instruction is reached.
#[derive(Default)]
pub struct Place {
    /// Whether handlers are expected to go on from here.
    pub is_entry: bool,
    jumps: u32,
    /// What the first jump to it costs. That is paid just before it.
    cost: u8,
    /// Before the payment, and after.
    labels: Option<[DynamicLabel; 2]>,
    /// Those of its only jump.
    facts: Option<Box<Facts>>,
}

impl Place {
    pub fn follows_only(&self) -> bool {
        !self.is_entry && self.jumps == 0
    }
}

impl Compiler<'_> {
    pub fn find_places(&mut self) {
        self.places.resize_with(self.code.len(), Place::default);
        self.places[0].is_entry = true;
        for index in 0..self.code.len() {
            let at = self.at(index);
            let ways = match (at.gist, &at.detail) {
                (Gist::Control(Control::Jump(_)), _) => 1,
                (Gist::Control(Control::Branch), _) => 2,
                (_, Detail::Call(_)) => {
                    self.places[self.code.target(index, 0)].is_entry = true;
                    0
                }
                _ => 0,
            };
            for way in 0..ways {
                let labels = self.labels();
                let place = &mut self.places[self.code.target(index, way)];
                place.jumps += 1;
                if place.labels.is_none() {
                    (place.labels, place.cost) = (Some(labels), at.costs[way]);
                }
            }
        }
    }

    /// Starts on the current instruction, unless no code reaches it. It gives whether nothing is taken as known there.
    pub fn arrive(&mut self) -> Option<bool> {
        let (index, place) = (self.index, &mut self.places[self.index]);
        let (facts, is_entry, cost) = (place.facts.take(), place.is_entry, place.cost);
        let Some([before, after]) = place.labels else {
            if is_entry {
                self.facts = Facts::default();
            }
            return (is_entry || self.runs_on).then_some(is_entry);
        };
        if self.runs_on && cost > 0 {
            emit!(self; jmp =>after);
        }
        emit!(self; =>before);
        self.pay(index, cost);
        emit!(self; =>after);
        let facts = facts.filter(|_| !is_entry && !self.runs_on);
        let is_entry = facts.is_none();
        self.facts = facts.map_or_else(Facts::default, |facts| *facts);
        Some(is_entry)
    }

    fn pay(&mut self, target: usize, cost: u8) {
        if cost > 0 {
            let position = self.code.at(target).address() as i64;
            let stop = self.rarely(move |compiler| {
                emit!(compiler; mov BYTE [rdi + UNPAID], cost as i8; mov rax, QWORD position; ret);
            });
            emit!(self; sub QWORD [rdi + FUEL], cost.into(); js =>stop);
        }
    }

    /// Where to jump to take a way of an instruction, with what is known now.
    fn way(&mut self, index: usize, way: usize) -> DynamicLabel {
        let (target, cost) = (self.code.target(index, way), self.at(index).costs[way]);
        let place = &mut self.places[target];
        if place.jumps == 1 && target > self.index {
            place.facts = Some(Box::new(self.facts.at_rest()));
        }
        let [before, after] = place.labels.expect("each way was counted");
        if cost == place.cost {
            return before;
        }
        self.rarely(move |compiler| {
            compiler.pay(target, cost);
            emit!(compiler; jmp =>after);
        })
    }

    fn is_next(&self, way: usize) -> bool {
        let (target, cost) = (self.code.target(self.index, way), self.at(self.index).costs[way]);
        target == self.index + 1 && cost == self.places[target].cost
    }

    fn take(&mut self, way: usize) {
        let label = self.way(self.index, way);
        if !self.is_next(way) {
            emit!(self; jmp =>label);
        }
    }

    pub fn control(&mut self, at: &Instruction, control: Control, in_flags: Option<(Local, Flag)>) -> Option<()> {
        match control {
            Control::Moves(count) => {
                self.moves(&at.slots[..2 * usize::from(count)]);
                return Some(());
            }
            Control::Jump(count) => {
                self.moves(&at.slots[..2 * usize::from(count)]);
                self.take(0);
            }
            Control::Branch => self.branch(at, in_flags),
            Control::Switch | Control::IndirectBranch => self.switch(at, control)?,
        }
        self.runs_on = false;
        Some(())
    }

    /// Each is a target and a source. They cannot be made twice, so all tests come first.
    fn moves(&mut self, slots: &[Local]) {
        let (moves, _) = slots.as_chunks();
        for (index, [_, source]) in moves.iter().enumerate() {
            if moves[..index].iter().all(|[target, _]| target != source) {
                self.require_in_place(*source);
            }
        }
        moves.iter().for_each(|&[target, source]| self.copy(target, source));
    }

    fn branch(&mut self, at: &Instruction, in_flags: Option<(Local, Flag)>) {
        let condition = at.slots[0];
        let flag = in_flags.filter(|(slot, _)| *slot == condition).map(|(_, flag)| flag).unwrap_or_else(|| {
            self.require_number(condition);
            emit!(self; cmp QWORD [rdx + condition.bits()], 0);
            Flag::Differs
        });
        let last = at.moves.iter().position(|moves| *moves).unwrap_or(usize::from(!self.is_next(0)));
        let first = self.way(self.index, 1 - last);
        self.jump_if(if last == 1 { flag } else { flag.opposite() }, first);
        if at.moves[last] {
            let [_, _, first, first_source, second, second_source] = at.slots;
            self.require_in_place(first_source);
            if second == first {
                self.copy(first, first_source);
            } else {
                self.require_in_place(second_source);
                let known = self.fetch(second_source, [8, 9]);
                self.copy(first, first_source);
                emit!(self; mov rax, r8);
                self.give(second, known, 9);
            }
        }
        self.take(last);
    }

    fn switch(&mut self, at: &Instruction, control: Control) -> Option<()> {
        let (value, Detail::Cases(cases)) = (at.slots[0], &at.detail) else { return None };
        if control == Control::IndirectBranch {
            self.fetch_global(at.global)?;
            let exit = self.exit();
            emit!(self; cmp rcx, [rdx + value.tag()]; jne =>exit; neg rax; add rax, [rdx + value.bits()]);
        } else {
            self.require_number(value);
            self.fetch(value, [RAX, RCX]);
        }
        let labels: Vec<_> = (1..=at.table as usize).map(|entry| self.way(self.index + entry, 0)).collect();
        match &**cases {
            Cases::Dense { least, entries } if entries.iter().filter(|entry| **entry != 0).count() > FEW_CASES => {
                let targets: Vec<_> = entries.iter().map(|entry| labels[*entry as usize]).collect();
                self.jump_table(*least, targets, labels[0]);
            }
            Cases::Dense { least, entries } => {
                let cases =
                    (0..).zip(entries).filter(|(_, entry)| **entry != 0).map(|(at, entry)| (least + at, *entry));
                self.search(&Vec::from_iter(cases), &labels);
            }
            Cases::Sorted(cases) => self.search(cases, &labels),
        }
        Some(())
    }

    fn jump_table(&mut self, least: u64, targets: Vec<DynamicLabel>, default: DynamicLabel) {
        let count = targets.len() as u64;
        let table = self.rarely(|compiler| targets.into_iter().for_each(|target| emit!(compiler; .rel32 =>target)));
        self.constant(RCX, least);
        emit!(self; sub rax, rcx);
        self.constant(RCX, count);
        emit!(self
            ; cmp rax, rcx; jae =>default
            ; lea rcx, [=>table]; lea rcx, [rcx + rax * 4]
            ; movsxd rax, DWORD [rcx]; add rax, rcx; jmp rax
        );
    }

    /// For the value in `rax`, among sorted cases that each have an entry of `labels`.
    fn search(&mut self, cases: &[(u64, u32)], labels: &[DynamicLabel]) {
        if cases.len() <= FEW_CASES {
            for &(case, entry) in cases {
                self.constant(RCX, case);
                emit!(self; cmp rax, rcx; je =>labels[entry as usize]);
            }
            return emit!(self; jmp =>labels[0]);
        }
        let ((low, high), [above]) = (cases.split_at(cases.len() / 2), self.labels());
        self.constant(RCX, high[0].0);
        emit!(self; cmp rax, rcx; jae =>above);
        self.search(low, labels);
        emit!(self; =>above);
        self.search(high, labels);
    }
}
