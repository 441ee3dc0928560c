//! The terms that an execution has depended on, each with its value under the input.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::compare::pair::Side;
use crate::domain::{BitVec, Bits, Op, Term, Variable, VariableKind, subterms_where};
use crate::explore::Sampler;
use crate::machine::{ChoicePoint, Chooser, Need, Turn};

/// The variables for the parts of the input come after those of both sides.
const FIRST_PART: u32 = 2 * Side::VARIABLES;

pub type NodeId = usize;

/// What a part of the input holds.
pub struct Value {
    pub bits: BitVec,
    pub is_pointer: bool,
}

/// By the number of the part. The world adds to it while the machine runs.
pub type Values = Rc<RefCell<Vec<Value>>>;

pub fn part_variable(part: usize, width: u32) -> Term {
    Term::variable(Variable { kind: VariableKind::Fixed, id: FIRST_PART + part as u32, width })
}

pub struct Node {
    pub term: Term,
    pub value: BitVec,
    pub operands: SmallVec<[NodeId; 3]>,
    pub users: SmallVec<[NodeId; 2]>,
    /// The part of the input that it is.
    pub part: Option<usize>,
    /// Whether it depends on a part that is a pointer, and on one that is not.
    pub has_pointer: bool,
    pub has_number: bool,
    /// For each side, the first condition that it is.
    pub first_uses: [Option<usize>; 2],
}

impl Node {
    pub fn is_free(&self) -> bool {
        self.has_pointer || self.has_number
    }
}

/// A term whose value the machine needed.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub node: NodeId,
    pub side: Side,
    pub turn: Turn,
    /// Whether the value was other than zero.
    pub holds: bool,
    /// Whether AFTER needed it and BEFORE did not.
    pub is_one_sided: bool,
    /// Whether it depends on anything but pointers.
    pub has_number: bool,
}

/// Operands come before their users.
pub struct Graph {
    pub nodes: Vec<Node>,
    ids: FxHashMap<Term, NodeId>,
    values: Values,
    pub conditions: Vec<Condition>,
    /// What the questions about it have cost, in the time of a step.
    pub work: u64,
}

impl Graph {
    pub fn new(values: Values) -> Self {
        Self { nodes: Vec::new(), ids: FxHashMap::default(), values, conditions: Vec::new(), work: 0 }
    }

    pub fn add(&mut self, term: &Term) -> NodeId {
        for new in subterms_where(std::slice::from_ref(term), |own| !self.ids.contains_key(own)) {
            self.node_for(new);
        }
        self.node_for(term)
    }

    /// Its operands are constants, or have their nodes.
    fn node_for(&mut self, term: &Term) -> NodeId {
        if let Some(id) = self.ids.get(term) {
            return *id;
        }
        let operands: SmallVec<[NodeId; 3]> = term.operands().iter().map(|operand| self.node_for(operand)).collect();
        let part = term.as_variable().and_then(|own| own.id.checked_sub(FIRST_PART)).map(|part| part as usize);
        let value = match (part, term.op()) {
            (Some(part), _) => self.values.borrow()[part].bits.clone(),
            (_, Op::Constant | Op::Variable(_) | Op::Input(_)) => {
                term.as_constant().cloned().unwrap_or_else(|| BitVec::zero(term.width()))
            }
            _ => self.evaluate(term, &operands),
        };
        let is_pointer = part.map(|part| self.values.borrow()[part].is_pointer);
        let has_pointer = is_pointer == Some(true) || operands.iter().any(|own| self.nodes[*own].has_pointer);
        let has_number = is_pointer == Some(false) || operands.iter().any(|own| self.nodes[*own].has_number);
        let (id, users, first_uses) = (self.nodes.len(), SmallVec::new(), [None; 2]);
        for &operand in &operands {
            if self.nodes[operand].is_free() {
                self.nodes[operand].users.push(id);
            }
        }
        self.nodes.push(Node { term: term.clone(), value, operands, users, part, has_pointer, has_number, first_uses });
        self.ids.insert(term.clone(), id);
        id
    }

    pub fn evaluate(&self, term: &Term, operands: &[NodeId]) -> BitVec {
        let values: SmallVec<[&BitVec; 4]> = operands.iter().map(|operand| self.value(*operand)).collect();
        term.op().evaluate(term.width(), &values)
    }

    pub fn value(&self, node: NodeId) -> &BitVec {
        &self.nodes[node].value
    }

    pub fn term(&self, node: NodeId) -> &Term {
        &self.nodes[node].term
    }

    pub fn first_use(&self, node: NodeId, side: Side) -> Option<usize> {
        self.nodes[node].first_uses[side as usize]
    }

    /// The nodes that these depend on, with themselves.
    pub fn cone(&self, roots: &[NodeId]) -> Vec<NodeId> {
        let (mut seen, mut cone) = (FxHashSet::from_iter(roots.iter().copied()), roots.to_vec());
        for next in 0.. {
            let Some(&node) = cone.get(next) else { break };
            cone.extend(
                self.nodes[node].operands.iter().filter(|own| self.nodes[**own].is_free() && seen.insert(**own)),
            );
        }
        cone
    }

    pub fn parts_of(&self, node: NodeId) -> Vec<usize> {
        self.cone(&[node]).into_iter().filter_map(|own| self.nodes[own].part).collect()
    }
}

/// The chooser that goes where the input leads.
pub struct Follower<'a> {
    pub graph: &'a mut Graph,
    pub side: Side,
    pub sampler: Sampler,
}

impl Chooser for Follower<'_> {
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec> {
        self.sampler.choose(point)
    }

    fn follow(&mut self, term: &Term, turn: Turn) -> Option<BitVec> {
        let (graph, side) = (&mut *self.graph, self.side);
        let whole = graph.add(term);
        let value = graph.value(whole).clone();
        // A condition and its opposite are one question.
        let node =
            if term.op() == Op::Not && turn.need != Need::Number { graph.nodes[whole].operands[0] } else { whole };
        let (index, own) = (graph.conditions.len(), &mut graph.nodes[node]);
        let is_first = *own.first_uses[side as usize].get_or_insert(index) == index;
        let is_fault = turn.need == Need::Hazard && value.is_true();
        if own.is_free() && (is_first || is_fault || turn.need == Need::Way) {
            let (is_one_sided, has_number) = (own.first_uses[0].is_none(), own.has_number);
            graph.conditions.push(Condition { node, side, turn, holds: value.is_true(), is_one_sided, has_number });
        }
        Some(value)
    }
}
