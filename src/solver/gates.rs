//! A graph of Boolean gates in which no gate is built twice.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Wire {
    type Output = Self;
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Free,
    And([Wire; 2]),
    Xor([Wire; 2]),
    /// The second input where the first is true, else the third.
    Mux([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    pub fn inputs(&self) -> &[Wire] {
        match self {
            Self::False | Self::Free => &[],
            Self::And(inputs) | Self::Xor(inputs) => inputs,
            Self::Mux(inputs) | Self::Majority(inputs) => inputs,
        }
    }
}

pub struct Gates {
    /// Each after its inputs.
    all: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
}

impl Default for Gates {
    fn default() -> Self {
        Self { all: vec![Gate::False], known: FxHashMap::default() }
    }
}

impl Gates {
    pub fn all(&self) -> &[Gate] {
        &self.all
    }

    pub fn free(&mut self) -> Wire {
        self.all.push(Gate::Free);
        Wire(2 * (self.all.len() as u32 - 1))
    }

    fn intern(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.all.push(gate);
            Wire(2 * (self.all.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (Wire::TRUE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == !b => Wire::FALSE,
            (a, b) => self.intern(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let negate = a.is_negated() != b.is_negated();
        let [a, b] = [a.min(b), a.max(b)].map(|wire| wire.negated_if(wire.is_negated()));
        let plain = match (a, b) {
            (Wire::FALSE, _) => b,
            _ if a == b => Wire::FALSE,
            _ => self.intern(Gate::Xor([a, b])),
        };
        plain.negated_if(negate)
    }

    pub fn mux(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        let is_settled = |arm: Wire| arm.is_constant() || arm.gate() == condition.gate();
        if condition.is_negated() {
            self.mux(!condition, otherwise, then)
        } else if condition == Wire::FALSE || then == otherwise {
            otherwise
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else if is_settled(then) {
            let holds = then == Wire::TRUE || then == condition;
            if holds { self.or(condition, otherwise) } else { self.and(!condition, otherwise) }
        } else if is_settled(otherwise) {
            let holds = otherwise == Wire::TRUE || otherwise == !condition;
            if holds { self.or(!condition, then) } else { self.and(condition, then) }
        } else {
            let negate = then.is_negated();
            self.intern(Gate::Mux([condition, then.negated_if(negate), otherwise.negated_if(negate)]))
                .negated_if(negate)
        }
    }

    pub fn majority(&mut self, mut inputs: [Wire; 3]) -> Wire {
        inputs.sort_unstable();
        match inputs {
            [Wire::FALSE, b, c] => self.and(b, c),
            [Wire::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [a, ..] => {
                let negate = a.is_negated();
                self.intern(Gate::Majority(inputs.map(|wire| wire.negated_if(negate)))).negated_if(negate)
            }
        }
    }

    /// How many gates the wires depend on.
    pub fn cone_size(&self, wires: &[Wire]) -> usize {
        let (mut seen, mut count) = (vec![false; self.all.len()], 0);
        let mut pending = wires.to_vec();
        while let Some(wire) = pending.pop() {
            if !std::mem::replace(&mut seen[wire.gate()], true) {
                count += 1;
                pending.extend(self.all[wire.gate()].inputs());
            }
        }
        count
    }
}
