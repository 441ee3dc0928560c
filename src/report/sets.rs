//! Sets of values as a person wants to read them: `any i32`, `0..=2`, `0b????_??00`.

use super::value::{self, ANY};
use crate::domain::{BitVec, Bits};
use crate::explore::{Fact, Pointee, Pointees, ScalarSet, Values};
use crate::ir::TypeId;
use crate::lower::{LaneKind, LaneType, Program, SymbolId};

/// Writes the results of one function.
pub struct Writer<'a> {
    program: &'a Program,
    function: SymbolId,
    pointees: &'a Pointees,
    ty: TypeId,
    types: Vec<LaneType>,
}

impl<'a> Writer<'a> {
    pub fn new(program: &'a Program, function: SymbolId, pointees: &'a Pointees) -> Self {
        let ty = program.function(function).map_or(TypeId::VOID, |function| function.result);
        Self { program, function, pointees, ty, types: program.shape(function, ty).unwrap_or_default().lanes.to_vec() }
    }

    pub fn values(&self, values: &Values) -> String {
        let single = |bits: &Option<BitVec>| ScalarSet {
            may_be_poison: bits.is_none(),
            facts: bits.clone().map(|bits| vec![Fact::Equals(bits)]),
        };
        match values {
            Values::One(value) => self.product(&value.iter().map(single).collect::<Vec<_>>()),
            Values::Many(set) if set.exact => self.product(&set.scalars),
            Values::Many(set) => format!("some of {}", self.product(&set.scalars)),
        }
    }

    /// Whether the function returns one integer, so that [`Self::integers`] applies.
    pub fn is_integer(&self) -> bool {
        matches!(self.program.module(self.function).types[self.ty], crate::ir::Type::Int(2..))
    }

    /// Distinct integers in signed order, as one pattern or as ranges.
    pub fn integers(&self, values: &[&BitVec]) -> String {
        let (ty, first) = (self.types[0], values[0]);
        let varying = values.iter().fold(first.like(0), |varying, value| varying.or(&value.xor(first)));
        let is_pattern =
            values.len().is_power_of_two() && varying.count_ones().low_u64() == u64::from(values.len().ilog2());
        let runs: Vec<_> = values.chunk_by(|a, b| a.add(&a.like(1)) == **b).collect();
        let run = |run: &&[&BitVec]| match run {
            [low, _, .., high] => format!("{}..={}", value::bits(ty, low), value::bits(ty, high)),
            few => few.iter().map(|bits| value::bits(ty, bits)).collect::<Vec<_>>().join(", "),
        };
        self.compose([match runs.len() {
            _ if is_pattern && varying == BitVec::ones(ty.width) => ANY.into(),
            5.. if is_pattern => value::pattern(&varying.not(), &first.and(&varying.not())),
            _ => runs.iter().map(run).collect::<Vec<_>>().join(", "),
        }])
    }

    fn compose(&self, scalars: impl IntoIterator<Item = String>) -> String {
        value::compose(self.program.module(self.function), self.ty, self.program.target.vscale, scalars)
    }

    fn product(&self, sets: &[ScalarSet]) -> String {
        let mut sets = sets.iter();
        self.compose(self.types.iter().filter_map(|&ty| {
            let number = if ty.is_pointer() { sets.next() } else { None };
            let set = sets.next()?;
            let Some(facts) = &set.facts else { return Some("poison".into()) };
            let text = number.map_or_else(|| describe(ty, facts), |number| self.pointer(ty, number, facts));
            Some(if set.may_be_poison { format!("{text} or poison") } else { text })
        }))
    }

    fn pointer(&self, ty: LaneType, number: &ScalarSet, facts: &[Fact]) -> String {
        let offset = describe(LaneType::int(ty.width), facts);
        let pointee = match number.facts.as_deref() {
            Some([Fact::Equals(number)]) => self.pointees.get(number.low_u64()),
            _ => None,
        };
        match (pointee, facts) {
            (Some(Pointee::Nothing), [] | [Fact::Equals(_)]) => describe(ty, facts),
            (Some(pointee), _) => value::pointer(self.program, pointee, ty.width, &offset),
            (None, _) => format!("to one of several objects, at offset {offset}"),
        }
    }
}

fn describe(ty: LaneType, facts: &[Fact]) -> String {
    let fact = |fact: &Fact| match fact {
        Fact::Equals(bits) => value::bits(ty, bits),
        Fact::Pattern { known, ones } if matches!(ty.kind, LaneKind::Float(_)) => {
            format!("with the bits {}", value::pattern(known, ones))
        }
        Fact::Pattern { known, ones } => value::pattern(known, ones),
        Fact::Unsigned(low, high) => format!("{}..={}", low.to_biguint(), high.to_biguint()),
        Fact::Signed(low, high) => format!("{}..={}", low.to_bigint(), high.to_bigint()),
        Fact::IsNan(_, true) => "any NaN".into(),
        Fact::IsNan(_, false) => "any number".into(),
    };
    if facts.is_empty() { ANY.into() } else { facts.iter().rev().map(fact).collect::<Vec<_>>().join(" and ") }
}
