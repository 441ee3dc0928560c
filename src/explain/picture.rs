//! Values and bytes as they are shown: in words, and bit by bit.
//!
//! A bit is written `0`, `1`, `?` for undef or `p` for poison.

use serde::Serialize;

use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Term};
use crate::explore::{Fact, hull};
use crate::ir::TypeId;
use crate::lower::{LaneKind, LaneType, Program, SymbolId};
use crate::memory::{Byte, Lane, Life, Object, ObjectKind, Objects};
use crate::report::compare::Names;
use crate::report::{place, sets, shorten, value};
use crate::solver::Solver;

const VALUE_CHARACTERS: usize = 160;
/// A wider value is shown in words only.
const MAX_BITS: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Defined,
    Undef,
    Poison,
}

#[derive(Clone, Debug, Serialize)]
pub struct ValuePicture {
    pub text: String,
    /// That of its worst lane.
    pub state: State,
    /// For each lane.
    bits: Vec<String>,
}

pub struct Painter<'a> {
    pub program: &'a Program,
    /// Once it is spent, a set of values is no longer worked out.
    pub budget: Budget,
    /// In a comparison, what the objects of the input are called.
    pub names: Option<Names<'a>>,
}

impl Painter<'_> {
    pub fn value(&self, symbol: SymbolId, ty: TypeId, lanes: &[Lane], objects: &Objects) -> ValuePicture {
        let types = self.program.shape(symbol, ty).unwrap_or_default().lanes;
        let (texts, lanes): (Vec<_>, Vec<_>) =
            types.iter().zip(lanes).map(|(&ty, lane)| self.lane(ty, lane, objects)).unzip();
        let state = lanes.iter().map(state).max().unwrap_or(State::Defined);
        let text = value::compose(self.program.module(symbol), ty, self.program.target.vscale, texts);
        let note = match (&types[..], &lanes[..], state) {
            (_, _, State::Undef) if !text.contains("undef") => Some("undef".into()),
            ([LaneType { kind: LaneKind::Float(format), .. }], [lane], State::Defined) => {
                lane.bits.as_constant().and_then(|bits| value::float_meaning(*format, bits))
            }
            _ => None,
        };
        let has_bits =
            types.iter().map(|ty| ty.width).sum::<u32>() <= MAX_BITS && !types.iter().any(|ty| ty.is_pointer());
        ValuePicture {
            text: shorten(&text, VALUE_CHARACTERS) + &note.map(|note| format!(" ({note})")).unwrap_or_default(),
            state,
            bits: lanes
                .iter()
                .filter(|_| has_bits)
                .map(|lane| bits(&lane.bits, &lane.poison.sext(lane.width())))
                .collect(),
        }
    }

    /// Its words, and the lane itself without any undef that cannot change it.
    fn lane(&self, ty: LaneType, lane: &Lane, objects: &Objects) -> (String, Lane) {
        let object = lane.provenance.as_tag().filter(|tag| tag.is_local()).and_then(|tag| objects.get(tag));
        if let Some(object) = object.filter(|_| ty.is_pointer() && lane.poison.is_false()) {
            return (self.pointer(object, &lane.bits), lane.clone());
        }
        if let Some(names) = self.names.filter(|_| ty.is_pointer() && lane.poison.is_false()) {
            let (id, base) = names.target(&lane.provenance);
            if let Some(id) = id.as_u64().filter(|&id| id != 0) {
                let offset = Lane::defined(lane.bits.sub(&base.trunc(ty.width)));
                let offset = value::lane(self.program, LaneType::int(ty.width), &offset, None);
                return (names.pointer(id as u32, ty.width, &offset), lane.clone());
            }
        }
        let is_tangled = lane.bits.has_loose() && lane.bits.undef_mask().is_none() && lane.poison.is_false();
        if is_tangled && !self.budget.is_late() {
            let set = hull(lane, ty, &mut Solver::new(self.budget));
            if let Some(facts) = &set.scalars[0].facts {
                let text = sets::describe(ty, facts);
                return match &facts[..] {
                    [Fact::Equals(only)] => (text, Lane::defined(only.clone().into())),
                    [] if set.exact => ("undef".into(), lane.clone()),
                    [] => ("partly undef".into(), lane.clone()),
                    _ => (if set.exact { text } else { format!("some of {text}") }, lane.clone()),
                };
            }
        }
        (value::lane(self.program, ty, lane, Some(objects)), lane.clone())
    }

    /// Such as `to %buffer+4`, with the address where the execution has chosen one.
    fn pointer(&self, object: &Object, address: &Term) -> String {
        let offset = address.sub(&object.address().trunc(address.width()));
        let offset = match offset.as_constant().and_then(BitVec::to_i64) {
            Some(0) => String::new(),
            Some(offset) => format!("{offset:+}"),
            None => "+undef".into(),
        };
        let chosen = address.as_u64().filter(|_| object.chosen).map(|address| format!(" at {address:#x}"));
        let life = if object.life == Life::Freed { " (dead)" } else { "" };
        format!("to {}{offset}{}{life}", self.name(object), chosen.unwrap_or_default())
    }

    /// That of its global, or of the register that first pointed to it.
    pub fn name(&self, object: &Object) -> String {
        match object.kind {
            ObjectKind::Global(symbol) => place::name(self.program, symbol),
            ObjectKind::Static => "the library's memory".into(),
            _ => place::result_name(self.program, object.site).unwrap_or_else(|| "a copy".into()),
        }
    }
}

fn state(lane: &Lane) -> State {
    match lane {
        _ if !lane.poison.is_false() => State::Poison,
        _ if lane.has_loose() => State::Undef,
        _ => State::Defined,
    }
}

pub fn byte(byte: &Byte) -> String {
    match byte {
        Byte::Known(value, tag) => format!("{}{value:02x}", if tag.is_local() || tag.is_outside() { "*" } else { "" }),
        Byte::Undef => "??".into(),
        Byte::Poison => "pp".into(),
        Byte::Term(parts) => match bits(&parts.bits, &parts.poison) {
            bits if bits.bytes().all(|bit| bit == b'?') => "??".into(),
            bits => bits,
        },
    }
}

/// The highest first.
fn bits(bits: &Term, poison_mask: &Term) -> String {
    let ((zeros, ones), (clean, _)) = (bits.known_bits(), poison_mask.known_bits());
    let bit = |index| match (clean.bit(index), zeros.bit(index), ones.bit(index)) {
        (false, ..) => 'p',
        (_, true, _) => '0',
        (_, _, true) => '1',
        _ => '?',
    };
    (0..bits.width()).rev().map(bit).collect()
}
