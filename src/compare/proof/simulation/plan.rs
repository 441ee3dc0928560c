//! What an attempt takes for given about how the two sides correspond.
//!
//! Nothing here is trusted: under a wrong plan, a proof fails.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulation;
use super::failure::{Proving, Remedy, unsupported};
use super::graph::{Graph, Loop, Position, Route};
use super::memory::objects::{FIRST_LOCAL, Local, WILD};
use super::memory::pending::MAX_BLOCK;
use super::reshaping::{is_unrolled, paced_loops, wide_counters};
use super::state::State;
use crate::compare::pair::Side;
use crate::ir::{BlockId, Name};
use crate::lower::{Callee, Computation, OpKind, Program, Source, SymbolId};
use crate::machine::Options;
use crate::rules::intrinsic::Effect;

/// Two functions, and the inputs to prove them for.
pub struct Question<'a> {
    pub programs: [&'a Program; 2],
    pub functions: [SymbolId; 2],
    pub options: Options,
    pub undef_inputs: bool,
    pub poison_inputs: bool,
    /// If it is given, only the executions in which no loop goes round more often count.
    pub bound: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It is cut at its header.
    Header,
    /// It is cut where rotation would put its header.
    PastTest,
    /// AFTER has no such loop, and waits.
    Alone,
    /// It has no cut.
    Unrolled,
}

#[derive(Clone, Default)]
pub struct Plan {
    entered: FxHashSet<Route>,
    shared: FxHashSet<(Side, Route)>,
    /// The later ones overrule the earlier.
    pairs: Vec<[Route; 2]>,
    /// The stack objects of AFTER for which no partner is guessed.
    parted: FxHashSet<Route>,
    /// For the loops of BEFORE, by header.
    pub treatments: FxHashMap<Route, Treatment>,
    /// The sides that make a first round of such a loop before the induction.
    pub peeled: FxHashMap<Route, &'static [Side]>,
    /// Whether AFTER has rotated loops, so that every loop is cut as if it were rotated.
    has_fewer_top_tests: bool,
    /// The same, so that a test at the top belongs to the round before.
    pub cuts_past_tests: bool,
    /// Whether counters are taken to stay within ranges, in every loop or in those that have changed.
    pub guesses_ranges: bool,
    guesses_ranges_in_changed: bool,
    /// Whether the counters of every loop are taken to go by the number of rounds.
    pub counts_rounds: bool,
    /// The loops of BEFORE for which they are in any case.
    pub paced: Vec<usize>,
    /// The headers of those that seem to be unrolled in full, unless that guess has failed.
    pub unrolled: Vec<Position>,
    cuts_all: bool,
    pub bound: Option<u32>,
}

impl Plan {
    pub fn with_bound(bound: Option<u32>) -> Self {
        Self { bound, ..Self::default() }
    }

    /// One that takes no loop to be unrolled before it has failed on that loop.
    pub fn cutting_all() -> Self {
        Self { cuts_all: true, ..Self::default() }
    }

    /// Goes by what AFTER seems to have done to the loops.
    pub fn adapt_to(&mut self, graphs: &[Graph; 2]) {
        let [old, new] = graphs.each_ref().map(|graph| graph.loops.iter().filter(|own| own.is_top_tested).count());
        self.has_fewer_top_tests = new < old;
        self.paced = if self.bound.is_none() { paced_loops(graphs) } else { Vec::new() };
        let unrolled =
            (0..graphs[0].loops.len()).filter(|index| !self.paced.contains(index) && is_unrolled(graphs, *index));
        self.unrolled = unrolled.filter(|_| !self.cuts_all).map(|index| graphs[0].loops[index].header).collect();
        // That a counter may be widened rests on its range.
        let has_widened = wide_counters(&graphs[0]) < wide_counters(&graphs[1])
            && !self.has_fewer_top_tests
            && allocas(&graphs[0]).len() == allocas(&graphs[1]).len();
        self.guesses_ranges_in_changed |= has_widened;
    }

    /// BEFORE enters each callee that AFTER does not call at all.
    pub fn graphs<'a>(&self, question: &Question<'a>) -> Proving<[Graph<'a>; 2]> {
        let [before, after] = question.programs;
        let new = Graph::new(after, question.functions[1], &|_, _| false).map_err(unsupported)?;
        let called: FxHashSet<&Name> = new.callees().map(|symbol| &after.global(symbol).name).collect();
        let enters = |route: &Route, callee: SymbolId| {
            self.entered.contains(route) || !called.contains(&before.global(callee).name)
        };
        Ok([Graph::new(before, question.functions[0], &enters).map_err(unsupported)?, new])
    }

    /// Whether that changed anything.
    pub fn apply(&mut self, remedy: Remedy) -> bool {
        match remedy {
            Remedy::Enter(route) => self.entered.insert(route),
            Remedy::Share(side, route) => self.shared.insert((side, route)),
            Remedy::Part(route) => self.parted.insert(route),
            Remedy::Pair(routes) => {
                self.pairs.push(routes);
                true
            }
        }
    }

    pub fn has_tried(&self, pair: &[Route; 2]) -> bool {
        self.pairs.contains(pair)
    }

    pub fn has_guessed_partner(&self, new: &Route) -> bool {
        !self.pairs.iter().any(|[_, own]| own == new)
    }

    pub fn treatment(&self, graph: &Graph, own: &Loop, side: Side) -> Treatment {
        let chosen = (side == Side::Before && !self.treatments.is_empty())
            .then(|| self.treatments.get(&graph.route(own.header)));
        match chosen.flatten() {
            _ if self.bound.is_some() => Treatment::Unrolled,
            Some(treatment) => *treatment,
            None if side == Side::Before && self.unrolled.contains(&own.header) => Treatment::Unrolled,
            None if (self.has_fewer_top_tests || self.cuts_past_tests) && own.is_top_tested => Treatment::PastTest,
            None => Treatment::Header,
        }
    }

    /// The stack objects of both sides. Those whose addresses get out are shared, each with the likeliest partner.
    pub fn locals(&self, graphs: &[Graph; 2]) -> Proving<Vec<Local>> {
        let [mut old, mut new] = Side::BOTH.map(|side| allocas(&graphs[side as usize]));
        let is_inlined = graphs[0].frames.len() > 1;
        let are_as_many = old.len() == new.len();
        [&mut old, &mut new].into_iter().for_each(|all| {
            all.sort_by_key(|own| (own.escape.filter(|_| is_inlined).unwrap_or(u32::MAX), own.position))
        });
        let fits = |old: &Alloca, new: &Alloca| {
            old.size == new.size && old.align <= new.align && (new.starts_alive || !old.starts_alive)
        };
        let mut locals = Vec::new();
        let mut pair = |old: Alloca, new: Alloca| {
            let allocas = [Some(old.position), Some(new.position)];
            locals.push(Local {
                size: new.size,
                align: new.align,
                allocas,
                is_shared: true,
                starts_dormant: !old.starts_alive,
            });
        };
        for routes in self.pairs.iter().rev() {
            let found = old
                .iter()
                .position(|own| own.route == routes[0])
                .zip(new.iter().position(|own| own.route == routes[1]));
            if let Some((first, second)) = found.filter(|(first, second)| fits(&old[*first], &new[*second])) {
                pair(old.remove(first), new.remove(second));
            }
        }
        let must_share = |side: Side, own: &Alloca| self.shared.contains(&(side, own.route.clone()));
        let score = |old: &Alloca, new: &Alloca| {
            let is_named_alike = old.name == new.name && (old.name.is_some() || are_as_many && old.route == new.route);
            let is_wanted = new.escape.is_some()
                || must_share(Side::After, new)
                || must_share(Side::Before, old) && (is_named_alike || old.name.is_none());
            (fits(old, new) && is_wanted && !self.parted.contains(&new.route))
                .then(|| 2 * u32::from(is_named_alike) + u32::from(old.escape.is_some() == new.escape.is_some()))
        };
        for least in (0..4).rev() {
            let mut index = 0;
            while index < new.len() {
                match old.iter().position(|own| score(own, &new[index]) >= Some(least)) {
                    Some(found) => pair(old.remove(found), new.remove(index)),
                    None => index += 1,
                }
            }
        }
        for (side, own) in old.iter().map(|own| (Side::Before, own)).chain(new.iter().map(|own| (Side::After, own))) {
            let allocas = Side::BOTH.map(|other| (other == side).then_some(own.position));
            locals.push(Local {
                size: own.size,
                align: own.align,
                allocas,
                is_shared: must_share(side, own),
                starts_dormant: !own.starts_alive,
            });
        }
        let symbols = graphs[0].program.symbols.len() + graphs[1].program.symbols.len();
        if locals.len() >= (WILD - FIRST_LOCAL) as usize
            || symbols >= FIRST_LOCAL as usize
            || locals.iter().any(|own| own.size >> 48 != 0)
        {
            return Err(unsupported("so many globals, or so many or so large stack objects"));
        }
        Ok(locals)
    }
}

impl Simulation<'_> {
    pub fn treatment(&self, side: Side, index: usize) -> Treatment {
        let graph = &self.graphs[side as usize];
        self.plan.treatment(graph, &graph.loops[index], side)
    }

    /// For the loops at whose cuts the state is.
    pub fn counts_rounds(&self, state: &State) -> bool {
        self.plan.counts_rounds || state[Side::Before].at.cut.is_some_and(|index| self.plan.paced.contains(&index))
    }

    pub fn guesses_ranges(&self, state: &State) -> bool {
        let [old, new] =
            [0, 1].map(|side| state.halves[side].at.cut.map(|index| self.graphs[side].loops[index].outline));
        self.plan.guesses_ranges || self.counts_rounds(state) || self.plan.guesses_ranges_in_changed && old != new
    }
}

struct Alloca<'a> {
    position: Position,
    route: Route,
    /// Without what inlining adds to it, and unless it is a number.
    name: Option<&'a str>,
    size: u64,
    align: u64,
    starts_alive: bool,
    /// The rank of the first operation by which its address may get out.
    escape: Option<u32>,
}

/// Whether it is alive when the function under test starts.
pub fn starts_alive(graph: &Graph, alloca: Position) -> bool {
    graph.frame(alloca).call.is_none() && matches!(graph.op(alloca).kind, OpKind::Alloca { starts_dormant: false, .. })
}

/// Those that are executed once in a call, and have a fixed size.
fn allocas<'a>(graph: &Graph<'a>) -> Vec<Alloca<'a>> {
    let (mut all, mut roots) = (Vec::<Alloca>::new(), FxHashMap::<u32, usize>::default());
    let mut positions: Vec<Position> = graph.positions().collect();
    positions.sort_by_key(|position| graph.rank(*position));
    for position in positions {
        let (op, frame) = (graph.op(position), graph.frame(position));
        let count = match &op.operands[..] {
            [] => Some(1),
            [Source::Bits(count)] => count.to_u64(),
            _ => None,
        };
        if let (&OpKind::Alloca { size, align, .. }, Some(count), BlockId::ENTRY) = (&op.kind, count, op.block) {
            let name = graph.instruction(position).result.map(|local| &*frame.function.local(local).name);
            let name = name.and_then(|name| name.split(".i").next()).filter(|name| name.parse::<u32>().is_err());
            let (route, starts_alive) = (graph.route(position), starts_alive(graph, position));
            roots.insert(frame.register(op.result), all.len());
            all.push(Alloca {
                position,
                route,
                name,
                size: size.saturating_mul(count),
                align,
                starts_alive,
                escape: None,
            });
        }
        let is_constant = |source: &Source| matches!(source, Source::Bits(_));
        let is_small = |source: &Source| matches!(source, Source::Bits(size) if size.to_u64().is_some_and(|size| size <= MAX_BLOCK));
        for (index, source) in op.sources().enumerate() {
            let Source::Register(register) = source else { continue };
            let Some(&root) = roots.get(&frame.register(*register)).filter(|_| register.count > 0) else { continue };
            match (&op.kind, graph.call(position).map(|call| &call.callee), graph.entered(position)) {
                (_, _, Some(callee)) if index < op.operands.len() => {
                    _ = roots.insert(callee.register(callee.code.registers[index]), root)
                }
                (OpKind::Compute(Computation::Offset { .. }), ..) if op.operands[1..].iter().all(is_constant) => {
                    roots.insert(frame.register(op.result), root);
                }
                (OpKind::Load(access), ..) if !access.volatile && !access.atomic => {}
                (OpKind::Store(access), ..) if index == 1 && !access.volatile && !access.atomic => {}
                (OpKind::Compute(Computation::ComparePointers(_)), ..) => {}
                (_, Some(Callee::Effect(Effect::LifetimeStart | Effect::LifetimeEnd)), _) => {}
                (_, Some(Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset)), _)
                    if op.operands.get(2).is_some_and(is_small) => {}
                _ => _ = all[root].escape.get_or_insert(graph.rank(position)),
            }
        }
    }
    all
}
