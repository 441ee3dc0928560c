//! Sets of values as a person wants to read them: `any i32`, `0..=2`, `0b????_??00`.

use super::value::{self, ANY};
use crate::domain::{BitVec, Bits};
use crate::explore::{Concrete, Fact, Pointee, Pointees, ScalarSet, Values};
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
            Values::Many(set) => {
                let lacks = set.lacks.clone().map(|value| format!(", but never {}", self.values(&Values::One(value))));
                format!("some of {}{}", self.product(&set.scalars), lacks.unwrap_or_default())
            }
        }
    }

    /// What a value is, if it is one float and its spelling hides that.
    pub fn meaning(&self, values: &Values) -> Option<String> {
        let (Values::One(value), [LaneType { kind: LaneKind::Float(format), .. }]) = (values, &self.types[..]) else {
            return None;
        };
        value::float_meaning(*format, value[0].as_ref()?)
    }

    /// Distinct values in one description, if they are all the combinations of their lanes' integers.
    pub fn together(&self, values: &[&Concrete]) -> Option<String> {
        let (mut texts, mut combinations) = (Vec::new(), 1usize);
        for (index, &ty) in self.types.iter().enumerate() {
            let mut own: Vec<_> = values.iter().map(|value| value[index].as_ref()).collect();
            own.sort_by_cached_key(|bits| bits.map(BitVec::to_bigint));
            own.dedup();
            if ty.is_pointer() || own.len() > 1 && !matches!(ty.kind, LaneKind::Int) {
                return None;
            }
            combinations = combinations.saturating_mul(own.len());
            let numbers: Vec<_> = own.iter().copied().flatten().collect();
            let mut parts = if numbers.is_empty() { Vec::new() } else { integers(ty, &numbers) };
            parts.extend(own[0].is_none().then(|| "poison".into()));
            texts.push(parts.join(if self.types.len() == 1 { ", " } else { " or " }));
        }
        (combinations == values.len()).then(|| self.compose(texts))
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

/// Distinct integers in signed order, as one pattern or as ranges.
fn integers(ty: LaneType, values: &[&BitVec]) -> Vec<String> {
    let first = values[0];
    let varying = values.iter().fold(first.like(0), |varying, value| varying.or(&value.xor(first)));
    let is_pattern =
        values.len().is_power_of_two() && varying.count_ones().low_u64() == u64::from(values.len().ilog2());
    let runs: Vec<_> = values.chunk_by(|a, b| a.add(&a.like(1)) == **b).collect();
    let run = |run: &[&BitVec]| match run {
        [low, _, .., high] => vec![format!("{}..={}", value::bits(ty, low), value::bits(ty, high))],
        few => few.iter().map(|bits| value::bits(ty, bits)).collect(),
    };
    match runs.len() {
        _ if is_pattern && varying == BitVec::ones(ty.width) => vec![ANY.into()],
        5.. if is_pattern => vec![value::pattern(&varying.not(), &first.and(&varying.not()))],
        _ => runs.into_iter().flat_map(run).collect(),
    }
}

/// The values that the facts hold of, without their type.
pub fn describe(ty: LaneType, facts: &[Fact]) -> String {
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
    let text = facts.iter().rev().map(fact).collect::<Vec<_>>().join(" and ").replace("and with", "with");
    if facts.is_empty() { ANY.into() } else { text }
}
