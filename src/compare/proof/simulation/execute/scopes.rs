//! Alias scopes, as terms that both sides share.

use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::Graph;
use crate::compare::proof::simulation::memory::tags::Tags;
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Bits, Term};
use crate::ir::Metadata;
use crate::lower::{Aliasing, Callee, Op, OpKind};
use crate::rules::Tbaa;

/// The width of the terms that stand for scopes.
const SCOPE_WIDTH: u32 = 31;
/// How many scopes of one name are considered for a partner.
const MAX_ALIKE: usize = 256;
const FIRST_SCOPE: u32 = 1 << 31;

pub struct Scopes {
    /// By side, each frame and scope. Its register says which execution of its declaration is the last.
    registers: [IndexSet<(u32, u32)>; 2],
    /// For a scope of AFTER, the one of BEFORE that it seems to be, or to be a copy of. This is not trusted.
    pairs: FxHashMap<u32, u32>,
    /// The scopes of AFTER that set some accesses apart.
    binding: FxHashSet<u32>,
    /// For each of those that is declared, its term until it is.
    undeclared: FxHashMap<u32, Option<Term>>,
    /// Whether any of those has no pair.
    pub(super) has_inlined: bool,
    /// The executions of such a scope's declaration: with the scope, and once it is tied to a loan, with that.
    unbound: FxHashMap<Term, u32>,
    bound: FxHashMap<Term, Term>,
    /// By loan, the scope that has been tied to it.
    claims: FxHashMap<Term, u32>,
}

/// What tells a scope from the others, as its number does not.
#[derive(Default)]
struct Mentions<'a> {
    /// Without what copying adds to it.
    name: String,
    /// The names of the blocks and of the results where it occurs.
    places: FxHashSet<&'a str>,
    has_members: bool,
    is_excluded: bool,
    is_declared: bool,
}

impl Scopes {
    pub fn of(graphs: &[Graph; 2]) -> Self {
        let [(old_registers, old), (new_registers, new)] = graphs.each_ref().map(mentions);
        let mut candidates = Vec::new();
        for (index, own) in new.values().enumerate() {
            let alike = old.values().enumerate().filter(|(_, other)| other.name == own.name).take(MAX_ALIKE);
            candidates.extend(alike.map(|(at, other)| {
                let shared = own.places.intersection(&other.places).count();
                (Reverse(shared), own.places.len() + other.places.len() - 2 * shared, index, at)
            }));
        }
        candidates.sort_unstable_by_key(|&(shared, apart, index, at)| (shared, apart * shared.0.min(1), index, at));
        let (mut pairs, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for allows_copies in [false, true] {
            for &(_, _, index, at) in &candidates {
                if !pairs.contains_key(&new.keys()[index]) && (taken.insert(at) || allows_copies) {
                    pairs.insert(new.keys()[index], old.keys()[at]);
                }
            }
        }
        let binding: FxHashSet<u32> =
            new.iter().filter(|(_, own)| own.has_members && own.is_excluded).map(|(scope, _)| *scope).collect();
        let has_inlined = binding.iter().any(|own| !pairs.contains_key(own));
        let (unbound, bound, claims) = Default::default();
        let undeclared = binding.iter().filter(|scope| new[*scope].is_declared).map(|scope| (*scope, None)).collect();
        Self {
            registers: [old_registers, new_registers],
            pairs,
            binding,
            undeclared,
            has_inlined,
            unbound,
            bound,
            claims,
        }
    }

    fn in_before(&self, side: Side, scope: u32) -> Option<u32> {
        if side == Side::Before { Some(scope) } else { self.pairs.get(&scope).copied() }
    }

    fn register(&self, side: Side, frame: u32, scope: u32) -> u32 {
        let index = self.registers[side as usize].get_index_of(&(frame, scope));
        FIRST_SCOPE + index.expect("each scope that is mentioned has a register") as u32
    }

    fn in_frame(&self, side: Side, frame: u32) -> Vec<u32> {
        self.registers[side as usize].iter().filter(|(own, _)| *own == frame).map(|(_, scope)| *scope).collect()
    }
}

fn declared_by(op: &Op) -> &[u32] {
    match &op.kind {
        OpKind::Call(call) => {
            if let Callee::DeclareScopes(own) = &call.callee {
                own
            } else {
                &[]
            }
        }
        _ => &[],
    }
}

pub fn aliasing_of(op: &Op) -> Option<&Aliasing> {
    match &op.kind {
        OpKind::Load(access) | OpKind::Store(access) => access.aliasing.as_deref(),
        OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. } => access.aliasing.as_deref(),
        OpKind::Call(call) => call.aliasing.as_deref(),
        _ => None,
    }
}

/// Whether a scope can have both members and accesses that keep out of it before it is first declared.
fn binds_undeclared(graph: &Graph, scope: u32) -> bool {
    let early = graph.before_any(|position| declared_by(graph.op(position)).contains(&scope));
    let mut all = early.iter().filter_map(|position| aliasing_of(graph.op(*position)));
    all.clone().any(|own| own.excluded.contains(&scope))
        && all.any(|own| own.scopes.iter().any(|(_, own)| *own == scope))
}

fn mentions<'a>(graph: &Graph<'a>) -> (IndexSet<(u32, u32)>, IndexMap<u32, Mentions<'a>>) {
    let (mut registers, mut all) = (IndexSet::new(), IndexMap::<u32, Mentions>::new());
    for position in graph.positions() {
        let (op, function) = (graph.op(position), graph.frame(position).function);
        let (declared, aliasing) = (declared_by(op), aliasing_of(op));
        if declared.is_empty() && aliasing.is_none() {
            continue;
        }
        let result = graph.instruction(position).result.map(|local| &*function.local(local).name);
        let places = result.into_iter().chain([&**function.label(op.block)]).filter(|own| own.parse::<u32>().is_err());
        let used = aliasing.iter().flat_map(|own| own.scopes.iter().map(|(_, scope)| scope).chain(&own.excluded));
        for &scope in declared.iter().chain(used) {
            registers.insert((graph.frame_number(position), scope));
            let named = || Mentions { name: name_of(graph, scope), ..Mentions::default() };
            let own = all.entry(scope).or_insert_with(named);
            own.places.extend(places.clone());
            own.is_declared |= declared.contains(&scope);
            own.has_members |= aliasing.iter().flat_map(|own| &own.scopes).any(|(_, member)| *member == scope);
            own.is_excluded |= aliasing.iter().any(|own| own.excluded.contains(&scope));
        }
    }
    (registers, all)
}

/// Inlining writes "callee: argument", and a pass that copies a scope adds ":" and a word.
fn name_of(graph: &Graph, scope: u32) -> String {
    let node = Metadata::Numbered(scope);
    let name = graph.program.main_module().tuple(&node).iter().find_map(Metadata::as_str).unwrap_or_default();
    let argument = name.rfind(": ").map_or(0, |colon| colon + 1);
    name[..name[argument..].find(':').map_or(name.len(), |end| argument + end)].into()
}

impl Simulation<'_> {
    /// Of what the side is at. It accesses the `objects` and no others.
    pub fn tags(&mut self, state: &State, side: Side, aliasing: Option<&Aliasing>, objects: &[Term]) -> Rc<Tags> {
        let mut tags = self.stated_tags(state, side, aliasing);
        for (frame, loans) in self.running_loans(state, side) {
            let may_use =
                |loan: &Term| objects.iter().any(|own| self.objects.may_be_based_on(own, loan, &state.captured));
            let (used, unused): (Vec<Term>, Vec<Term>) = loans.into_iter().partition(may_use);
            if objects.iter().all(|own| self.objects.is_based_on_any(own, &used)) {
                tags.scopes.extend(used.into_iter().map(|loan| (u32::MAX - frame, loan)));
            }
            tags.excluded.extend(unused);
        }
        Rc::new(tags)
    }

    /// Of a call that is passed the `objects`, and may access all that has been captured.
    pub fn tags_of_open_call(
        &mut self,
        state: &State,
        side: Side,
        aliasing: Option<&Aliasing>,
        objects: &[Term],
    ) -> Rc<Tags> {
        let mut tags = self.stated_tags(state, side, aliasing);
        for loan in self.running_loans(state, side).into_iter().flat_map(|(_, loans)| loans) {
            let is_passed = objects.iter().any(|own| self.objects.may_be_based_on(own, &loan, &state.captured));
            tags.excluded.extend((!is_passed && !state.captured.contains(&loan)).then_some(loan));
        }
        Rc::new(tags)
    }

    /// What its own metadata says, and that of the calls that it is within.
    fn stated_tags(&self, state: &State, side: Side, aliasing: Option<&Aliasing>) -> Tags {
        let (graph, position) = (&self.graphs[side as usize], state[side].at.position);
        let mut tags = Tags { is_invariant: aliasing.is_some_and(|own| own.invariant), ..Tags::default() };
        if let Some(aliasing) = aliasing.filter(|_| self.options.semantics.tbaa == Tbaa::Ub) {
            tags.typed = aliasing.typed.clone();
        }
        let of_calls =
            graph.calls_around(position).map(|at| (at, graph.call(at).and_then(|call| call.aliasing.as_deref())));
        for (position, aliasing) in [(position, aliasing)].into_iter().chain(of_calls) {
            let Some(aliasing) = aliasing else { continue };
            let current = |scope: &u32| {
                let term =
                    &state[side].registers[&self.scopes.register(side, graph.frame_number(position), *scope)][0].bits;
                self.scopes.bound.get(term).unwrap_or(term).clone()
            };
            // What AFTER says of a scope binds nothing unless it has both members and accesses that keep out of it.
            let is_early =
                |scope: &u32| self.scopes.undeclared.get(scope).is_some_and(|own| *own == Some(current(scope)));
            let binds = |scope: &u32| {
                side == Side::Before
                    || self.scopes.binding.contains(scope) && (!is_early(scope) || binds_undeclared(graph, *scope))
            };
            let is_whole = |domain: u32| aliasing.scopes.iter().all(|(own, scope)| *own != domain || binds(scope));
            let scopes = aliasing.scopes.iter().filter(|(domain, _)| is_whole(*domain));
            tags.scopes.extend(scopes.map(|(domain, scope)| (*domain, current(scope))));
            tags.excluded.extend(aliasing.excluded.iter().filter(|scope| binds(scope)).map(current));
        }
        tags
    }

    /// Whether AFTER's scope stands for BEFORE's. One that inlining has made is tied to the first loan that fits it.
    pub fn is_same_scope(&mut self, state: &State, first: &Term, second: &Term, asks_solver: bool) -> bool {
        let (loan, scope) = if self.objects.loans.contains_key(first) { (first, second) } else { (second, first) };
        let Some(own) = self.objects.loans.get(loan) else {
            let may_be_equal = first.width() == second.width() && (first.depth() > 1 || second.depth() > 1);
            return asks_solver && may_be_equal && self.proves(state, &first.equals(second), Effort::Light);
        };
        // A loan that is younger may be another in each round of a loop.
        if let Some(&number) = self.scopes.unbound.get(scope)
            && name_of(&self.graphs[1], number) == own.name
            && self.names.birth(loan) <= self.names.birth(scope)
            && *self.scopes.claims.entry(loan.clone()).or_insert(number) == number
        {
            self.scopes.unbound.remove(scope);
            self.scopes.bound.insert(scope.clone(), loan.clone());
        }
        self.scopes.bound.get(scope) == Some(loan)
    }

    /// A scope begins, and stands for the other side's next one that it is paired with.
    pub fn declare(&mut self, state: &mut State, side: Side, frame: u32, scope: u32, is_implicit: bool) {
        let operation = self.results.number(format!("scope {:?} {is_implicit}", self.scopes.in_before(side, scope)));
        self.declarations.insert(operation);
        let (token, _) = self.choose(state, side, operation, Data::new(), |this| {
            Data::from_iter([Datum::number(this.names.fresh(SCOPE_WIDTH))])
        });
        if self.scopes.in_before(side, scope).is_none() {
            self.scopes.unbound.insert(token[0].bits.clone(), scope);
        }
        if let Some(own) = self.scopes.undeclared.get_mut(&scope).filter(|_| is_implicit && side == Side::After) {
            *own = Some(token[0].bits.clone());
        }
        state[side].registers.insert(self.scopes.register(side, frame, scope), token);
    }

    /// Until it is declared, a scope lasts for the call.
    pub fn open_scopes(&mut self, state: &mut State, side: Side, frame: u32) {
        for scope in self.scopes.in_frame(side, frame) {
            self.declare(state, side, frame, scope, true);
        }
    }
}
