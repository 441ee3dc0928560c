//! Alias scopes, as terms that both sides share.

use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::Graph;
use crate::compare::proof::simulation::memory::tags::Tags;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::ir::Metadata;
use crate::lower::{Aliasing, Callee, OpKind};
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
}

/// What tells a scope from the others, as its number does not.
#[derive(Default)]
struct Mentions<'a> {
    /// Without what copying adds to it.
    name: String,
    /// The names of the blocks and of the results where it occurs.
    places: FxHashSet<&'a str>,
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
        Self { registers: [old_registers, new_registers], pairs }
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

fn mentions<'a>(graph: &Graph<'a>) -> (IndexSet<(u32, u32)>, IndexMap<u32, Mentions<'a>>) {
    let (mut registers, mut all) = (IndexSet::new(), IndexMap::<u32, Mentions>::new());
    for position in graph.positions() {
        let (op, function) = (graph.op(position), graph.frame(position).function);
        let (declared, aliasing) = match &op.kind {
            OpKind::Load(access) | OpKind::Store(access) => (&[][..], &access.aliasing),
            OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. } => (&[][..], &access.aliasing),
            OpKind::Call(call) => {
                (if let Callee::DeclareScopes(own) = &call.callee { &own[..] } else { &[] }, &call.aliasing)
            }
            _ => continue,
        };
        let result = graph.instruction(position).result.map(|local| &*function.local(local).name);
        let places = result.into_iter().chain([&**function.label(op.block)]).filter(|own| own.parse::<u32>().is_err());
        let used = aliasing.iter().flat_map(|own| own.scopes.iter().map(|(_, scope)| scope).chain(&own.excluded));
        for &scope in declared.iter().chain(used) {
            registers.insert((graph.frame_number(position), scope));
            let named = || Mentions { name: name_of(graph, scope), ..Mentions::default() };
            all.entry(scope).or_insert_with(named).places.extend(places.clone());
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
    pub fn tags(&mut self, state: &State, side: Side, aliasing: Option<&Aliasing>) -> Rc<Tags> {
        let Some(aliasing) = aliasing else { return Rc::default() };
        let graph = &self.graphs[side as usize];
        let frame = graph.frame_number(state[side].at.position);
        let current =
            |scope: &u32| state[side].registers[&self.scopes.register(side, frame, *scope)][0].bits.clone();
        let (scopes, excluded) = (
            aliasing.scopes.iter().map(|(domain, scope)| (*domain, current(scope))).collect(),
            aliasing.excluded.iter().map(current).collect(),
        );
        let typed = if self.options.semantics.tbaa == Tbaa::Ub { aliasing.typed.clone() } else { Vec::new() };
        Rc::new(Tags { typed, scopes, excluded, is_invariant: aliasing.invariant })
    }

    /// A scope begins, and stands for the other side's next one that it is paired with.
    pub fn declare(&mut self, state: &mut State, side: Side, frame: u32, scope: u32, is_implicit: bool) {
        let operation = self.results.number(format!("scope {:?} {is_implicit}", self.scopes.in_before(side, scope)));
        self.declarations.insert(operation);
        let (token, _) = self.choose(state, side, operation, Data::new(), |this| {
            Data::from_iter([Datum::number(this.names.fresh(SCOPE_WIDTH))])
        });
        state[side].registers.insert(self.scopes.register(side, frame, scope), token);
    }

    /// Until it is declared, a scope lasts for the call.
    pub fn open_scopes(&mut self, state: &mut State, side: Side, frame: u32) {
        for scope in self.scopes.in_frame(side, frame) {
            self.declare(state, side, frame, scope, true);
        }
    }
}
