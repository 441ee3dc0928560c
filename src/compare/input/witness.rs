//! A counterexample as one word that can be pasted into a shell.
//!
//! The word is `c1-` and then, in URL-safe Base64, four fields in the `postcard` format: the `vscale`,
//! whether the whole program ran, AFTER's choices as `outcomes` writes them, and the input. That format goes by
//! position, so the fields and variants of an input keep their order. Four bytes may follow, which are a hash of what
//! the input takes for granted about the functions.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::{Given, Input, Slot};
use crate::compare::pair::{Pair, Side, Version};
use crate::domain::Bits;
use crate::explore::Witness;
use crate::memory::{FIRST_ESCAPED, Place};
use crate::syntax::{limits, print_type};

const PREFIX: &str = "c1-";

/// An input, and the choices with which AFTER does what BEFORE does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    pub input: Input,
    pub choices: Witness,
}

pub struct Stored {
    pub vscale: u32,
    pub is_whole_program: bool,
    pub refutation: Refutation,
    seal: Option<Seal>,
}

type Seal = [u8; 4];

/// Of BEFORE's type, and of which globals the objects are that the input gives values to or points at.
fn seal(pair: &Pair, input: &Input) -> Seal {
    let Version { program, function, .. } = pair.version(Side::Before);
    let mut text = print_type(program.module(*function), program.global(*function).value_type);
    let objects = input.cells.keys().map(|spot| spot.object).chain(input.data().map(|datum| datum.value.object()));
    for object in objects.collect::<BTreeSet<_>>() {
        text.extend(["\n", pair.globals.name(object).unwrap_or_default()]);
    }
    (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32).to_le_bytes()
}

pub fn write(pair: &Pair, refutation: &Refutation) -> String {
    let fields = (pair.vscale(), pair.is_whole_program, refutation.choices.to_string(), &refutation.input);
    let bytes = postcard::to_stdvec(&(fields, seal(pair, &refutation.input)))
        .expect("every sequence in an input has a known length");
    format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes))
}

pub fn read(word: &str) -> Result<Stored, String> {
    let text = word.trim().strip_prefix(PREFIX).ok_or(format!("one from `compare` starts with `{PREFIX}`"))?;
    let damaged = |error: &dyn std::fmt::Display| format!("it is damaged or cut short ({error})");
    let bytes = URL_SAFE_NO_PAD.decode(text).map_err(|error| damaged(&error))?;
    let ((vscale, is_whole_program, choices, input), rest): ((u32, bool, String, Input), _) =
        postcard::take_from_bytes(&bytes).map_err(|error| damaged(&error))?;
    let seal = (!rest.is_empty()).then(|| rest.try_into()).transpose().map_err(|_| damaged(&"its end is wrong"))?;
    let choices = choices.parse().map_err(|error| damaged(&error))?;
    Ok(Stored { vscale: vscale.max(1), is_whole_program, refutation: Refutation { input, choices }, seal })
}

/// Whether the input is one that these functions can be given. A witness may be for others.
pub fn fits(pair: &Pair, stored: &Stored) -> bool {
    let input = &stored.refutation.input;
    stored.seal.is_none_or(|own| own == seal(pair, input))
        && has_parameters_for(pair, input)
        && is_possible(pair, input)
}

/// Whether an execution asked for no lane that the witness should have had: an argument, or an answer that it has in
/// another type. `asked` is its input with all that was asked for added.
pub fn was_complete(stored: &Input, asked: &Input) -> bool {
    let is_misfit = |slot: &Slot| {
        matches!(slot.place, Place::Argument { .. })
            || stored.lanes.keys().any(|own| own.place == slot.place && own.arguments == slot.arguments)
    };
    !asked.lanes.keys().any(|slot| !stored.lanes.contains_key(slot) && is_misfit(slot))
}

fn has_parameters_for(pair: &Pair, input: &Input) -> bool {
    let Version { program, function, .. } = pair.version(Side::Before);
    let Ok(contract) = program.contract(*function) else { return false };
    input.lanes.keys().all(|slot| {
        let Place::Argument { index, lane } = slot.place else { return true };
        match contract.parameters.get(index as usize) {
            Some(parameter) => (lane as usize) < parameter.shape.lanes.len(),
            None => contract.variadic && index as usize == contract.fixed,
        }
    })
}

fn is_possible(pair: &Pair, input: &Input) -> bool {
    let has_room = input.regions.iter().all(|(id, region)| {
        let suits = |global: &crate::compare::pair::globals::Shared| {
            let has_size = if global.is_open_ended { region.size >= global.size } else { region.size == global.size };
            has_size && region.base().is_multiple_of(global.align)
        };
        (1..FIRST_ESCAPED).contains(id)
            && input.has_room(pair.space, *id, region)
            && pair.globals.get(*id).is_none_or(suits)
    });
    let is_whole = |value: &Given, width: u32| match *value {
        Given::Bits(ref bits) => bits.width() == width,
        Given::Pointer { object, .. } => object == 0 || object >= FIRST_ESCAPED || input.regions.contains_key(&object),
        Given::Among(ref members) => members.len() > 1 && members.iter().all(|bits| bits.width() == width),
        Given::AmongOffsets { object, offsets } => {
            input.regions.contains_key(&object) && offsets[0] != offsets[1] && width <= 128
        }
        Given::Poison | Given::Undef => true,
    };
    has_room
        && input.lanes.iter().all(|(slot, datum)| is_whole(&datum.value, slot.width))
        && input.cells.values().all(|datum| datum.width <= limits::INTEGER_WIDTH && is_whole(&datum.value, datum.width))
}

/// A width, and the value in hexadecimal.
pub mod bits {
    use num_bigint::BigUint;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::domain::{BitVec, Bits};

    pub fn serialize<S: Serializer>(bits: &BitVec, to: S) -> Result<S::Ok, S::Error> {
        (bits.width(), format!("{:x}", bits.to_biguint())).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BitVec, D::Error> {
        let (width, digits) = <(u32, String)>::deserialize(from)?;
        let value =
            BigUint::parse_bytes(digits.as_bytes(), 16).filter(|_| (1..=super::limits::INTEGER_WIDTH).contains(&width));
        value.map(|value| BitVec::from_biguint(width, &value)).ok_or(D::Error::custom("not a number"))
    }
}

/// A list of what [`bits`] writes.
pub mod members {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::domain::BitVec;

    #[derive(Serialize, Deserialize)]
    struct Member(#[serde(with = "super::bits")] BitVec);

    pub fn serialize<S: Serializer>(members: &[BitVec], to: S) -> Result<S::Ok, S::Error> {
        members.iter().cloned().map(Member).collect::<Vec<_>>().serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<BitVec>, D::Error> {
        Ok(Vec::<Member>::deserialize(from)?.into_iter().map(|member| member.0).collect())
    }
}
