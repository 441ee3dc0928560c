//! The blocks that one side can run: which have changed, which were reached, and how near each is to one that was not.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::compare::analysis::changes::Changed;
use crate::compare::input::Input;
use crate::compare::pair::Version;
use crate::ir::{Block, BlockId, Operation};
use crate::lower::SymbolId;
use crate::machine::Trace;

/// What is left of a block's pull one block earlier.
const FADE: f32 = 0.6;
/// The pull of a callee's block, where one of the function's own has 1.
const CALLEE_PULL: f32 = 0.1;

#[derive(Default)]
pub struct Place {
    pub function: SymbolId,
    pub block: u32,
    /// Whether it is in the function that is compared.
    pub is_own: bool,
    /// Whether it has changed, and an execution without UB might enter it.
    is_changed: bool,
    /// Whether calls by name lead to it. Any other block counts only once it has run.
    is_called: bool,
    pub successors: Vec<usize>,
    /// With the blocks that call it.
    predecessors: Vec<usize>,
    pub is_explored: bool,
    /// The inputs that ran it and were matched.
    pub matches: u64,
    pub is_proved: bool,
    /// A bit for each order of magnitude of the times that one input has run it.
    repeats: u64,
    /// An input that runs it: one that was matched, if there is any.
    pub visitor: Option<Rc<Input>>,
    /// How often the search has started from that input.
    pub starts: u32,
    /// How much there is to gain by entering it.
    pub pull: f32,
}

impl Place {
    /// Whether it is part of the change that has to be checked.
    pub fn counts(&self) -> bool {
        self.is_changed && (self.is_called || self.is_explored)
    }

    pub fn is_wanted(&self) -> bool {
        self.counts() && self.matches == 0 && !self.is_proved
    }

    pub fn worth(&self) -> f32 {
        if self.is_own { 1.0 } else { CALLEE_PULL }
    }
}

/// What an input has brought, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    #[default]
    Nothing,
    /// A loop ran another number of times.
    Repeats,
    CalleeBlock,
    OwnBlock,
}

pub struct Map {
    /// Where the blocks of each function start.
    starts: FxHashMap<SymbolId, usize>,
    pub places: Vec<Place>,
    /// The places that some input has entered.
    pub explored: Vec<usize>,
    has_current_pulls: bool,
}

impl Map {
    pub fn new(version: &Version, changed: &Changed) -> Self {
        let program = &*version.program;
        let mut functions: Vec<_> = changed.iter().map(|(id, blocks)| (program.symbol_of(0, *id), blocks)).collect();
        functions.sort_unstable_by_key(|(symbol, _)| *symbol);
        let mut map =
            Self { starts: FxHashMap::default(), places: Vec::new(), explored: Vec::new(), has_current_pulls: false };
        for &(function, blocks) in functions.iter().filter(|(_, blocks)| !blocks.is_empty()) {
            map.starts.insert(function, map.places.len());
            let is_own = function == version.function;
            let place = |(block, &is_changed)| Place { function, block, is_own, is_changed, ..Place::default() };
            map.places.extend((0..).zip(blocks).map(place));
        }
        let mut onward = vec![Vec::new(); map.places.len()];
        for (index, onward) in onward.iter_mut().enumerate() {
            let Place { function, block, .. } = map.places[index];
            let Some(block) = program.function(function).map(|own| own.block(BlockId(block))) else { continue };
            map.places[index].successors = block.successors().filter_map(|own| map.index(function, own)).collect();
            map.places[index].is_changed &= !is_always_ub(block, version);
            let callees = block.instructions.iter().filter_map(|own| own.operation.call()?.callee.as_global());
            let callees = callees.map(|id| program.symbol_of(0, id));
            let entered = callees.filter(|callee| !program.global(*callee).linkage.is_interposable());
            onward.extend(entered.filter_map(|callee| map.index(callee, BlockId::ENTRY)));
            onward.extend(&map.places[index].successors);
            onward.iter().for_each(|next| map.places[*next].predecessors.push(index));
        }
        let mut pending = Vec::from_iter(map.index(version.function, BlockId::ENTRY));
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut map.places[index].is_called, true) {
                pending.extend(&onward[index]);
            }
        }
        map
    }

    pub fn index(&self, function: SymbolId, block: BlockId) -> Option<usize> {
        Some(self.starts.get(&function)? + block.index())
    }

    pub fn place(&self, function: SymbolId, block: BlockId) -> Option<&Place> {
        self.places.get(self.index(function, block)?)
    }

    /// The places that an execution entered.
    pub fn visited<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = &'a Place> {
        trace.blocks.keys().filter_map(|(function, block)| self.place(*function, *block))
    }

    pub fn note_proved(&mut self, function: SymbolId) {
        self.places.iter_mut().filter(|place| place.function == function).for_each(|place| place.is_proved = true);
        self.has_current_pulls = false;
    }

    /// `input` is asked for only where it is to be kept.
    pub fn learn(&mut self, trace: &Trace, is_matched: bool, input: &mut dyn FnMut() -> Rc<Input>) -> News {
        let mut news = News::Nothing;
        for (&(function, block), visits) in &trace.blocks {
            let Some(index) = self.index(function, block) else { continue };
            let place = &mut self.places[index];
            place.matches += u64::from(is_matched);
            self.explored.extend((!place.is_explored).then_some(index));
            let is_new = !std::mem::replace(&mut place.is_explored, true) || is_matched && place.matches == 1;
            let magnitude = 1 << magnitude(visits.count).min(63);
            if is_new {
                news = news.max(if place.is_own { News::OwnBlock } else { News::CalleeBlock });
                self.has_current_pulls = false;
            } else if is_matched && place.is_changed && place.repeats & magnitude == 0 {
                news = news.max(News::Repeats);
            }
            place.repeats |= if is_matched { magnitude } else { 0 };
            // An input that has led nowhere so far gives way to another.
            let is_worn = place.starts > 0 && (is_matched || place.matches == 0);
            if is_new || is_worn && trace.general_steps.is_multiple_of(4) {
                place.visitor = Some(input());
            }
        }
        news
    }

    /// Spreads the pull of the blocks that are wanted back along the ways to them.
    pub fn update_pulls(&mut self) {
        if std::mem::replace(&mut self.has_current_pulls, true) {
            return;
        }
        self.places.iter_mut().for_each(|place| place.pull = if place.is_wanted() { place.worth() } else { 0.0 });
        let wanted = || (0..self.places.len()).filter(|index| self.places[*index].is_wanted());
        let mut pending: VecDeque<usize> = wanted().collect();
        while let Some(index) = pending.pop_front() {
            let pull = self.places[index].pull * FADE;
            for position in 0..self.places[index].predecessors.len() {
                let earlier = self.places[index].predecessors[position];
                if self.places[earlier].pull < pull {
                    self.places[earlier].pull = pull;
                    pending.push_back(earlier);
                }
            }
        }
    }

    /// The greatest pull of a successor that no input has entered.
    pub fn frontier(&self, place: &Place) -> f32 {
        let successors = place.successors.iter().map(|index| &self.places[*index]);
        successors.filter(|next| !next.is_explored).map(|next| next.pull).fold(0.0, f32::max)
    }
}

/// Small counts stand for themselves, and larger ones for their number of bits.
pub fn magnitude(count: u64) -> u32 {
    if count <= 16 { count as u32 } else { 13 + count.ilog2() }
}

/// Whether a block leads to `unreachable` with no call that could end the execution first.
fn is_always_ub(block: &Block, version: &Version) -> bool {
    let is_harmless = |callee| {
        let name = &version.program.main_module().global(callee).name;
        ["llvm.assume", "llvm.lifetime."].iter().any(|prefix| name.starts_with(prefix))
    };
    let mut calls = block.instructions.iter().filter_map(|own| own.operation.call());
    block.instructions.last().is_some_and(|last| last.operation == Operation::Unreachable)
        && calls.all(|call| call.callee.as_global().is_some_and(is_harmless))
}
