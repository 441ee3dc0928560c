//! Jumps, branches and switches, and the phi moves on their edges.

use super::builder::{Builder, Label, Operand, global};
use super::cursor::{Cursor, Position};
use super::gist::Control;
use super::handler::{Handler, decline, rarely, require};
use super::instruction::{Detail, GlobalAddress, Local};
use crate::domain::{BitVec, Bits};
use crate::lower::{Edge, Register, Source};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;

/// The most moves in one instruction.
const MOVES: usize = 3;
/// A switch gets a dense table if that has no more than this many entries for each case.
const SPARSENESS: u64 = 32;

/// From a value to an entry of the switch's table, where entry 0 is the default.
pub enum Cases {
    Dense { least: u64, entries: Vec<u32> },
    Sorted(Vec<(u64, u32)>),
}

impl Builder<'_> {
    pub fn jump_to(&mut self, label: Label) {
        self.emit(jump::<0>, &[]).does(Control::Jump(0));
        self.link(self.instructions.len() - 1, 0, label);
    }

    /// All that can decline comes before the first move, since a move may overwrite what the edge reads.
    pub fn edge(&mut self, edge: &Edge) -> Option<()> {
        let (mut pending, mut numbers) = (Vec::new(), Vec::new());
        for (register, source) in &edge.moves {
            for (index, lane) in self.lanes(source)?.into_iter().enumerate() {
                let target = Local::first_of(*register).plus(index);
                match lane {
                    Operand::Number(_) => numbers.push((target, lane)),
                    _ => pending.push([target, self.slot(lane)]),
                }
            }
        }
        let is_read = |target: &Local| pending.iter().any(|[_, source]| source == target);
        let (late, early): (Vec<_>, Vec<_>) = numbers.into_iter().partition(|(target, _)| is_read(target));
        early.into_iter().for_each(|(target, number)| self.put(target, number));
        let moves = self.in_sequence(pending)?;
        let (first, last) = moves.split_at(moves.len().saturating_sub(if late.is_empty() { MOVES } else { 0 }));
        for moves in first.chunks(MOVES) {
            self.emit([moving::<1>, moving::<2>, moving::<3>][moves.len() - 1], moves.as_flattened())
                .does(Control::Moves(moves.len() as u8));
        }
        late.into_iter().for_each(|(target, number)| self.put(target, number));
        self.emit([jump::<0>, jump::<1>, jump::<2>, jump::<3>][last.len()], last.as_flattened())
            .does(Control::Jump(last.len() as u8));
        self.link(self.instructions.len() - 1, 0, Label::Op(edge.target));
        Some(())
    }

    /// Orders moves, each a target and a source, so that none overwrites what a later one reads.
    fn in_sequence(&mut self, mut pending: Vec<[Local; 2]>) -> Option<Vec<[Local; 2]>> {
        // This takes quadratic time.
        require(pending.len() <= 256)?;
        pending.retain(|[target, source]| target != source);
        let mut moves = Vec::new();
        while !pending.is_empty() {
            match pending.iter().position(|[target, _]| pending.iter().all(|[_, source]| source != target)) {
                Some(free) => moves.push(pending.swap_remove(free)),
                None => {
                    let spare = self.scratch(1);
                    moves.push([spare, std::mem::replace(&mut pending[0][1], spare)]);
                }
            }
        }
        Some(moves)
    }

    /// Makes one way of an instruction follow an edge, by instructions that this adds if it has moves.
    pub fn link_edge(&mut self, instruction: usize, way: usize, edge: &Edge) {
        if edge.moves.is_empty() {
            return self.link(instruction, way, Label::Op(edge.target));
        }
        self.link(instruction, way, Label::Instruction(self.instructions.len()));
        self.or_decline(|builder| builder.edge(edge));
    }

    pub fn branch(&mut self, condition: &Source, edges: &[Edge; 2]) -> Option<()> {
        let condition = self.slot_of(condition)?;
        // An edge that goes back is the likelier one.
        let ways = if edges[1].target <= self.op { [1, 0] } else { [0, 1] };
        let moving = ways.into_iter().find_map(|way| Some((way, self.few_moves(&edges[way])?)));
        if let (Some(branching), Some(last)) = (self.branching, self.instructions.last_mut())
            && last.slots[0] == condition
        {
            last.handler = branching[usize::from(moving.is_some())];
        }
        let index = self.instructions.len();
        self.emit(if moving.is_some() { branch::<true> } else { branch::<false> }, &[condition]).does(Control::Branch);
        for (way, edge) in edges.iter().enumerate() {
            let Some((_, moves)) = moving.filter(|(own, _)| *own == way) else {
                self.link_edge(index, way, edge);
                continue;
            };
            self.instructions[index].slots[2..].copy_from_slice(moves.as_flattened());
            self.instructions[index].moves[way] = true;
            self.link(index, way, Label::Op(edge.target));
        }
        Some(())
    }

    /// The moves of an edge that has two between scalar registers, or has one and then makes that twice.
    fn few_moves(&self, edge: &Edge) -> Option<[[Local; 2]; 2]> {
        let slots = |(target, source): &(Register, Source)| match *source {
            Source::Register(source) if source.count == 1 && self.code.slots[source.first as usize].width <= 64 => {
                Some([Local::first_of(*target), self.place(source)])
            }
            _ => None,
        };
        require(edge.moves.len() <= 2)?;
        Some([slots(edge.moves.first()?)?, slots(edge.moves.last()?)?])
    }

    pub fn switch(&mut self, value: &Source, cases: &[(BitVec, Edge)], default: &Edge) -> Option<()> {
        let cases = cases.iter().map(|(case, edge)| Some((case.to_u64().filter(|_| case.width() <= 64)?, edge)));
        let value = self.slot_of(value)?;
        self.jump_table(switch, value, cases.collect::<Option<_>>()?, Some(default));
        Some(())
    }

    /// It switches on the offset of the address in its function.
    pub fn indirect_branch(&mut self, address: &Source, edges: &[Edge]) -> Option<()> {
        require(self.width_of(address)? == 64)?;
        let address = self.slot_of(address)?;
        let mut cases: Vec<_> = edges.iter().map(|edge| (1 + u64::from(edge.block.0), edge)).collect();
        cases.sort_by_key(|(offset, _)| *offset);
        let index = self.instructions.len();
        self.jump_table(indirect_branch, address, cases, None);
        self.instructions[index].global = GlobalAddress { symbol: self.code.symbol, offset: 0 };
        Some(())
    }

    /// The cases are sorted. With no default, any other value is declined.
    fn jump_table(&mut self, handler: Handler, value: Local, cases: Vec<(u64, &Edge)>, default: Option<&Edge>) {
        let mut edges = indexmap::IndexMap::from([(default.map(|edge| edge.target), default)]);
        let entries =
            cases.into_iter().map(|(case, edge)| (case, edges.insert_full(Some(edge.target), Some(edge)).0 as u32));
        let cases = Cases::new(entries.collect());
        let control = if default.is_some() { Control::Switch } else { Control::IndirectBranch };
        let instruction = self.emit(handler, &[value]).does(control);
        (instruction.table, instruction.detail) = (edges.len() as u32, Detail::Cases(Box::new(cases)));
        let table = self.instructions.len();
        edges.iter().for_each(|_| _ = self.emit(jump::<0>, &[]).does(Control::Jump(0)));
        for (entry, edge) in (table..).zip(edges.values()) {
            match edge {
                Some(edge) => self.link_edge(entry, 0, edge),
                None => {
                    self.link(entry, 0, Label::Instruction(self.instructions.len()));
                    self.emit(decline, &[]);
                }
            }
        }
    }
}

impl Cases {
    fn new(sorted: Vec<(u64, u32)>) -> Self {
        match (sorted.first(), sorted.last()) {
            (Some(&(least, _)), Some(&(most, _))) if (most - least) / SPARSENESS < sorted.len() as u64 => {
                let mut entries = vec![0; (most - least) as usize + 1];
                sorted.iter().for_each(|(case, entry)| entries[(case - least) as usize] = *entry);
                Self::Dense { least, entries }
            }
            _ => Self::Sorted(sorted),
        }
    }

    #[inline(always)]
    fn entry(&self, value: u64) -> u32 {
        let entry = match self {
            Self::Dense { least, entries } => {
                usize::try_from(value.wrapping_sub(*least)).ok().and_then(|index| entries.get(index)).copied()
            }
            Self::Sorted(cases) => cases.binary_search_by_key(&value, |(case, _)| *case).ok().map(|at| cases[at].1),
        };
        entry.unwrap_or(0)
    }
}

/// Makes the instruction's first `count` moves, or those before the first of a lane that is not held in place.
#[inline(always)]
fn move_in_place(at: Cursor, count: usize) -> Result<(), usize> {
    for index in 0..count {
        let slot = at.get(2 * index + 1);
        if slot.tag == Slot::BOXED {
            return Err(index);
        }
        at.set(2 * index, slot);
    }
    Ok(())
}

/// Each read of a register renames its undef, so two registers may hold the same variables.
#[cold]
#[inline(never)]
fn move_boxed(machine: &mut Machine, at: Cursor, first: usize, count: usize) {
    let base = machine.frame().base as usize;
    for index in first..count {
        let (slot, target, source) = (at.get(2 * index + 1), at.slots[2 * index], at.slots[2 * index + 1]);
        if slot.tag == Slot::BOXED {
            machine.state.thread.registers_mut().copy_boxed(base + target.index(), base + source.index());
        }
        at.set(2 * index, slot);
    }
}

extern "C-unwind" fn moving<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    #[cold]
    #[inline(never)]
    fn finish<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>, first: usize, count: usize) -> Position<'a> {
        move_boxed(machine, at, first, count);
        at.next().run(machine)
    }
    match move_in_place(at, COUNT) {
        Ok(()) => at.next().run(machine),
        Err(first) => finish(machine, at, first, COUNT),
    }
}

extern "C-unwind" fn jump<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    #[cold]
    #[inline(never)]
    fn finish<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>, first: usize, count: usize) -> Position<'a> {
        move_boxed(machine, at, first, count);
        at.take(machine, 0)
    }
    match move_in_place(at, COUNT) {
        Ok(()) => at.take(machine, 0),
        Err(first) => finish(machine, at, first, COUNT),
    }
}

extern "C-unwind" fn branch<'a, const MOVES: bool>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    match at.get(0) {
        Slot { bits, tag: 0 } => branch_on(machine, at, bits, MOVES),
        _ => decline(machine, at),
    }
}

#[inline(always)]
pub fn branch_on<'a, const MOVED: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_, MOVED>,
    condition: u64,
    has_moves: bool,
) -> Position<'a> {
    if condition == 0 {
        return follow(machine, at, 1, has_moves);
    }
    // Were the two ways merged into a conditional move, all that follows would wait for the condition.
    std::hint::black_box(());
    follow(machine, at, 0, has_moves)
}

#[inline(always)]
fn follow<'a, const MOVED: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_, MOVED>,
    way: usize,
    has_moves: bool,
) -> Position<'a> {
    if has_moves && at.moves[way] {
        let (first, second) = (at.get(3), at.get(5));
        if first.tag == Slot::BOXED || second.tag == Slot::BOXED {
            rarely();
            return at.pause();
        }
        at.set(2, first);
        at.set(4, second);
    }
    at.take(machine, way)
}

extern "C-unwind" fn switch<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    match at.get(0) {
        Slot { bits, tag: 0 } => switch_on(machine, at, bits),
        _ => decline(machine, at),
    }
}

extern "C-unwind" fn indirect_branch<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    let (address, function) = (at.get(0), global(machine, at));
    if address.tag == function.tag && function.is_defined() {
        return switch_on(machine, at, address.bits.wrapping_sub(function.bits));
    }
    decline(machine, at)
}

#[inline(always)]
fn switch_on<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>, value: u64) -> Position<'a> {
    let Detail::Cases(cases) = &at.detail else { return decline(machine, at) };
    match at.table_entry(cases.entry(value)) {
        Some(entry) => entry.take(machine, 0),
        None => decline(machine, at),
    }
}
