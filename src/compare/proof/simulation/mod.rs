//! The proof of one function by simulation: both sides go from stop to stop together, and each piece is executed once.
//!
//! `docs/proofs.md` says how it goes and why it is sound. A side stops at the cut of a loop, at a store to shared
//! memory, at a call and at its end. BEFORE runs first, and what would be UB for it becomes a fact. AFTER follows, and
//! what would be UB for it is a debt that the facts have to pay.

mod attempts;
mod attributes;
mod events;
mod execute;
mod facts;
mod failure;
mod functions;
mod graph;
mod induction;
mod instances;
mod meeting;
mod memory;
mod plan;
mod pool;
mod reasoner;
mod reshaping;
mod state;
mod substitution;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::failure::Failure;
pub use self::functions::{Simulations, Unfinished};

use self::execute::{Results, Scopes};
use self::failure::{Obstacle, Piece, Proving};
use self::graph::{Graph, Route};
use self::induction::{Head, Relation};
use self::memory::history::{Change, History};
use self::memory::objects::{Argument, Objects};
use self::plan::{Plan, Question};
use self::reasoner::{Effort, Reasoner};
use self::state::{Location, Selector, State};
use self::values::{Data, Datum, Names};
use crate::budget::Budget;
use crate::caveat::Caveats;
use crate::compare::analysis::closure::is_atomic;
use crate::compare::pair::Side;
use crate::domain::{Bits, Term, Variable};
use crate::ir::Access as Mode;
use crate::lower::{Aliasing, LaneKind, Shape};
use crate::machine::Options;
use crate::memory::ID_WIDTH;
use crate::rules::Uninitialized;
use crate::solver::Solver;

/// The machine names its choices from here, apart from the variables of the proof.
const FIRST_CHOICE: u32 = 1 << 30;

/// One attempt, under one plan.
struct Simulation<'a> {
    graphs: &'a [Graph<'a>; 2],
    plan: &'a Plan,
    options: Options,
    budget: Budget,
    names: Names,
    objects: Objects<'a>,
    history: History,
    reasoner: Reasoner<'a>,
    results: Results,
    scopes: Scopes,
    /// The operations among the choices that declare a scope.
    declarations: FxHashSet<u32>,
    /// The conditions that BEFORE has gone both ways on.
    forks: FxHashSet<Term>,
    /// The terms that BEFORE has computed, the latest last.
    spellings: indexmap::IndexSet<Term, rustc_hash::FxBuildHasher>,
    /// The debts that a little effort did not pay.
    hard_debts: FxHashSet<Term>,
    /// By private object, the metadata of AFTER's accesses to it.
    private_promises: FxHashMap<usize, Vec<(Range<i64>, Aliasing)>>,
    /// For two shared stack objects, whether they are ever alive together in AFTER.
    overlaps: FxHashMap<[usize; 2], Term>,
    /// The result of a call that only gives one, and whether BEFORE makes it.
    pure_calls: FxHashMap<events::PureCall, (Data, Term)>,
    /// What was left of the guesses when a pair of loops was last met.
    relations: FxHashMap<[Location; 2], Relation>,
    /// For each loop whose round is being followed.
    heads: Vec<Head>,
    /// The sets that AFTER takes to have one member each, on its way to a loop that it has unrolled or vectorized.
    count: FxHashSet<Term>,
    /// The variables in the counts of such loops, and those for how many rounds they have made.
    counting: FxHashSet<Variable>,
    /// Whether no attribute of AFTER forbids it to read what is there to read.
    may_read_anything: bool,
    /// Whether none forbids it to read what it may write.
    may_read_written: bool,
    /// Whether the code that either side runs here has an atomic operation, so that a race may give undef for what it has just stored.
    has_atomics: bool,
    caveats: Caveats,
    piece: Piece,
    loops_met: Vec<Route>,
    /// The stops of AFTER that have been matched with one of BEFORE.
    matched: FxHashSet<Location>,
}

impl<'a> Simulation<'a> {
    fn new(graphs: &'a [Graph<'a>; 2], plan: &'a Plan, question: &Question, solver: &'a mut Solver) -> Proving<Self> {
        let contract = graphs[1].frames[0].contract;
        let readable = contract.memory.throughout();
        let loans = || contract.parameters.iter().map(|parameter| &parameter.loan);
        let may_read_written = readable.contains(Mode::READ) && loans().all(|loan| loan.access.contains(Mode::READ));
        Ok(Self {
            graphs,
            plan,
            options: Options { first_variable: FIRST_CHOICE, records_choices: true, ..question.options.clone() },
            budget: question.options.budget,
            names: Names::default(),
            objects: Objects::new([graphs[0].program, graphs[1].program], plan.locals(graphs)?),
            history: History::default(),
            reasoner: Reasoner::new(solver),
            results: Results::default(),
            scopes: Scopes::of(graphs),
            declarations: FxHashSet::default(),
            forks: FxHashSet::default(),
            spellings: Default::default(),
            hard_debts: FxHashSet::default(),
            private_promises: FxHashMap::default(),
            overlaps: FxHashMap::default(),
            pure_calls: FxHashMap::default(),
            relations: FxHashMap::default(),
            heads: Vec::new(),
            count: FxHashSet::default(),
            counting: FxHashSet::default(),
            may_read_anything: may_read_written && loans().all(|loan| !loan.noalias && loan.initializes.is_empty()),
            may_read_written,
            has_atomics: graphs.iter().any(|graph| {
                let mut all = graph.frames.iter().flat_map(|own| own.function.instructions());
                all.any(|own| is_atomic(graph.program.main_module(), own))
            }),
            caveats: Caveats::default(),
            piece: Piece::default(),
            loops_met: Vec::new(),
            matched: FxHashSet::default(),
        })
    }

    /// The caveats that the proof rests on.
    fn run(mut self, question: &Question) -> Proving<Caveats> {
        let result = self.start(question).and_then(|state| self.resume(state)).and_then(|states| self.explore(states));
        match result {
            Ok(_) if self.names.is_exhausted => {
                Obstacle::Unsupported("so many uses of one value that may be undef".into()).into()
            }
            Ok(_) => Ok(self.caveats),
            Err(mut failure) => {
                if let Err(limit) = self.budget.check_time() {
                    failure = limit.into();
                }
                Err(Box::new(Failure {
                    piece: Some(self.piece),
                    loops_met: self.loops_met,
                    progress: self.matched.len(),
                    ..*failure
                }))
            }
        }
    }

    fn start(&mut self, question: &Question) -> Proving<State> {
        let mut state = State { memory: self.history.add(Change::Start, 0), ..State::default() };
        let mut arguments = Vec::new();
        for parameter in &self.graphs[0].frames[0].contract.parameters {
            let is_open = !parameter.promises.needs_defined();
            let value = self.unknown_value(
                &parameter.shape,
                is_open && question.undef_inputs,
                is_open && question.poison_inputs,
            );
            if let ([pointer], true) = (&value[..], parameter.is_pointer()) {
                let argument = Argument {
                    address: self.names.witness_of(&pointer.bits),
                    dereferenceable: parameter.promises.dereferenceable,
                    is_noalias: parameter.loan.noalias,
                    is_read_only: !parameter.loan.access.contains(Mode::WRITE) && parameter.byval.is_none(),
                };
                self.objects.arguments.insert(self.names.witness_of(&pointer.object), argument);
            }
            arguments.push(value);
        }
        for side in Side::BOTH {
            let (graph, half) = (&self.graphs[side as usize], &mut state[side]);
            half.private.starts_as_poison = self.options.semantics.uninitialized == Uninitialized::Poison;
            for (index, local) in self.objects.locals.iter().enumerate() {
                let is_alive = local.allocas[side as usize].map(|alloca| plan::starts_alive(graph, alloca));
                is_alive.into_iter().for_each(|is_alive| half.private.reset(index, is_alive));
            }
            let frame = &graph.frames[0];
            for (register, value) in
                frame.code.registers.iter().zip(self.pass(&mut state, side, arguments.clone(), frame.contract)?)
            {
                state[side].registers.extend((register.count > 0).then(|| (frame.register(*register), value)));
            }
            self.open_scopes(&mut state, side, 0);
        }
        self.names.clock = 1;
        self.piece.from = self.graphs.each_ref().map(|graph| graph.site(0));
        Ok(state)
    }

    /// Any value of the type.
    fn unknown_value(&mut self, shape: &Shape, may_be_undef: bool, may_be_poison: bool) -> Data {
        let names = &mut self.names;
        let lane = |ty: &crate::lower::LaneType| {
            let bits = if may_be_undef { names.set(names.clock, ty.width) } else { names.fresh(ty.width) };
            let poison = if may_be_poison { names.fresh(1) } else { Term::truth(false) };
            let is_number = matches!(ty.kind, LaneKind::Int | LaneKind::Float(_));
            let origin = if is_number { Term::zero(ID_WIDTH) } else { names.fresh(ID_WIDTH) };
            Datum { object: names.object_of_member(origin, &bits), bits, poison }
        };
        shape.lanes.iter().map(lane).collect()
    }

    /// Runs a piece. In each of the states that come of it, both sides are at a stop.
    fn resume(&mut self, state: State) -> Proving<Vec<State>> {
        self.resume_all(vec![state])
    }

    fn resume_all(&mut self, states: Vec<State>) -> Proving<Vec<State>> {
        let mut stopped = Vec::new();
        for state in self.advance(states, Side::Before)? {
            self.count = self.parts_of_count(&state);
            stopped.extend(self.advance(vec![state], Side::After)?);
            self.count.clear();
        }
        Ok(stopped)
    }

    /// Follows the states until they end, come back to one of the heads, or leave the loop of the last.
    fn explore(&mut self, mut arrivals: Vec<State>) -> Proving<Vec<State>> {
        let (mut queue, mut left) = (BTreeMap::<_, Vec<State>>::new(), Vec::new());
        loop {
            for state in std::mem::take(&mut arrivals) {
                let is_outside = self.heads.last().is_some_and(|head| head.is_left(self.graphs, state.locations()));
                match is_outside || self.heads.iter().any(|head| head.at == state.locations()) {
                    true => left.push(state),
                    false => {
                        queue.entry(Side::BOTH.map(|side| self.order(side, state[side].at))).or_default().push(state)
                    }
                }
            }
            let Some((_, mut states)) = queue.pop_first() else { return Ok(left) };
            states.iter_mut().for_each(|state| self.resume_counters(state));
            for state in self.merge_all(states, Selector::Variable) {
                self.budget.check_time()?;
                self.piece.to = self.sites(&state);
                arrivals.extend(self.meet(state)?);
            }
        }
    }

    fn sites(&self, state: &State) -> [Option<crate::lower::Site>; 2] {
        Side::BOTH.map(|side| self.graphs[side as usize].site(state[side].at.position))
    }

    fn proves(&mut self, state: &State, goal: &Term, effort: Effort) -> bool {
        state.facts.has(goal) || self.reasoner.proves(&mut self.names, &state.facts, goal, effort)
    }

    /// Whether `new` refines `old`.
    fn allows(&mut self, state: &State, old: &[Datum], new: &[Datum], effort: Effort) -> bool {
        let captures_no_more = self.captures_no_more(old, new);
        let ways = self.names.ways_to_allow(old, new);
        let is_allowed = ways.iter().any(|way| self.proves(state, way, effort))
            || effort != Effort::Light && {
                let last = self.names.sampled_way_to_allow(old, new).filter(|way| !ways.contains(way));
                last.is_some_and(|way| self.proves(state, &way, effort))
            };
        is_allowed && self.proves(state, &captures_no_more, effort)
    }

    /// Poison allows any pointer, but for one that AFTER has promised not to capture.
    fn captures_no_more(&self, old: &[Datum], new: &[Datum]) -> Term {
        let parameters = &self.graphs[1].frames[0].contract.parameters;
        let is_restricted = parameters.iter().any(|parameter| !parameter.loan.captures.is_all());
        let lanes = old.iter().zip(new).filter(|(old, new)| is_restricted && old != new);
        lanes.fold(Term::truth(true), |all, (old, new)| {
            all.and(&old.poison.implies(&new.poison.or(&new.object.is_zero())))
        })
    }

    /// Whether no execution gets to this state, going by its last branches.
    fn is_impossible(&mut self, state: &State, effort: Effort) -> bool {
        let last = &state.path[state.path.len().saturating_sub(6)..];
        !last.is_empty() && self.reasoner.is_impossible(&mut self.names, &state.facts, last, effort)
    }

    /// Drops the debts that the facts pay. With little effort, none is tried twice.
    fn pay(&mut self, state: &mut State, effort: Effort) {
        for debt in std::mem::take(&mut state.debts) {
            // With all effort, one debt that is left is enough to fail.
            let is_worth_trying =
                if effort == Effort::Full { state.debts.is_empty() } else { !self.hard_debts.contains(&debt) };
            if !(state.facts.has(&debt) || is_worth_trying && self.proves(state, &debt, effort)) {
                self.hard_debts.insert(debt.clone());
                state.debts.push(debt);
            }
        }
        for debt in std::mem::take(&mut state.owed) {
            if effort == Effort::Full && !state.debts.is_empty() || !self.is_covered(state, &debt, Some(effort)) {
                state.owed.push(debt);
            }
        }
    }

    fn pay_all(&mut self, state: &mut State) -> Proving {
        self.pay(state, Effort::Full);
        match (state.debts.is_empty(), state.owed.is_empty()) {
            (true, true) => Ok(()),
            (true, false) => Err(Obstacle::Access.unless(self.pairing_of_stores(state))),
            (false, _) => Err(self.unpaid(state)),
        }
    }
}
