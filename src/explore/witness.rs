//! The answers that make one execution happen, as a word that can be pasted into a shell.
//!
//! The word is `w1` and then fields, each after a dash: `lSEED` for the layout, `aSYMBOL.OP` for a site
//! whose addresses are chosen, and `STEPS.ORDINAL.VALUE` for an answer that is not zero. `STEPS` counts
//! from the answer before, and `VALUE` is in hexadecimal. An answer that ends in `xCOUNT` stands for as
//! many like it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;

use crate::domain::{BitVec, Model};
use crate::lower::{Site, SymbolId};
use crate::machine::{ChoicePoint, Chooser, Record};
use crate::rules::Choice;

const VERSION: &str = "w1";
/// It keeps a short word from standing for a great many answers.
const MAX_RUN: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Witness {
    /// For the machine's options.
    pub layout_seed: u64,
    sites: BTreeSet<Site>,
    /// By step and ordinal.
    answers: BTreeMap<(u64, u32), BigUint>,
}

impl Witness {
    /// The choices that an execution recorded, where those that it left open have their values in `model`.
    pub fn new(record: &Record, model: &Model, layout_seed: u64) -> Self {
        let (points, terms): (Vec<ChoicePoint>, Vec<_>) = record.choices.iter().cloned().unzip();
        let answers = points.iter().zip(model.evaluate_all(&terms)).filter(|(_, value)| value.is_true());
        Self {
            layout_seed,
            sites: points.iter().filter(|point| point.choice == Choice::Address).map(|point| point.site).collect(),
            answers: answers.map(|(point, value)| ((point.step, point.ordinal), value.to_biguint())).collect(),
        }
    }

    pub(super) fn has_answers(&self) -> bool {
        !self.answers.is_empty() || !self.sites.is_empty()
    }

    /// Whether each answer is one to a choice in `record`. That of an execution which was cut short goes up to `end`.
    pub(super) fn answers_only(&self, record: &Record, end: Option<u64>) -> bool {
        let points = || record.choices.iter().map(|(point, _)| point);
        let widths: BTreeMap<_, _> = points().map(|point| ((point.step, point.ordinal), point.width)).collect();
        let sites: BTreeSet<_> =
            points().filter(|point| point.choice == Choice::Address).map(|point| point.site).collect();
        let mut answers = self.answers.iter().filter(|((step, _), _)| end.is_none_or(|end| *step < end));
        answers.all(|(point, value)| widths.get(point).is_some_and(|&width| value.bits() <= width.into()))
            && (end.is_some() || self.sites.is_subset(&sites))
    }

    fn read_field(&mut self, field: &str) -> Option<()> {
        if let Some(seed) = field.strip_prefix('l') {
            self.layout_seed = seed.parse().ok()?;
        } else if let Some(site) = field.strip_prefix('a') {
            let (symbol, op) = site.split_once('.')?;
            self.sites.insert(Site { symbol: SymbolId(symbol.parse().ok()?), op: op.parse().ok()? });
        } else {
            let (field, count) = field.split_once('x').unwrap_or((field, "1"));
            let [steps, ordinal, value] = field.split('.').collect::<Vec<_>>()[..] else { return None };
            for _ in 0..count.parse().ok().filter(|count| (1..=MAX_RUN).contains(count))? {
                let last = self.answers.last_key_value().map_or(0, |((step, _), _)| *step);
                let point = (last.checked_add(steps.parse().ok()?)?, ordinal.parse().ok()?);
                self.answers.insert(point, BigUint::parse_bytes(value.as_bytes(), 16)?);
            }
        }
        Some(())
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(VERSION)?;
        if self.layout_seed != 0 {
            write!(f, "-l{}", self.layout_seed)?;
        }
        self.sites.iter().try_for_each(|site| write!(f, "-a{}.{}", site.symbol.0, site.op))?;
        let mut last = 0;
        let relative = |(&(step, ordinal), value)| (step - std::mem::replace(&mut last, step), ordinal, value);
        let answers: Vec<(u64, u32, &BigUint)> = self.answers.iter().map(relative).collect();
        answers.chunk_by(PartialEq::eq).flat_map(|run| run.chunks(MAX_RUN)).try_for_each(|run| {
            let (steps, ordinal, value) = run[0];
            write!(f, "-{steps}.{ordinal}.{value:x}")?;
            if run.len() > 1 { write!(f, "x{}", run.len()) } else { Ok(()) }
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WitnessError {
    #[error("a witness of this version starts with `{VERSION}`")]
    Version,
    #[error("the witness is damaged at {0:?}")]
    Field(String),
    #[error(
        "the witness does not fit: it answers choices that this call does not make, so it is of another file, function or arguments"
    )]
    Misfit,
}

impl FromStr for Witness {
    type Err = WitnessError;

    fn from_str(text: &str) -> Result<Self, WitnessError> {
        let (mut witness, mut fields) = (Self::default(), text.trim().split('-'));
        if fields.next() != Some(VERSION) {
            return Err(WitnessError::Version);
        }
        fields.try_for_each(|field| witness.read_field(field).ok_or_else(|| WitnessError::Field(field.into())))?;
        Ok(witness)
    }
}

/// Gives a witness's answers. The machine's options need its layout seed as well.
#[derive(Clone, Copy, Debug)]
pub struct Replay<'a>(pub &'a Witness);

impl Chooser for Replay<'_> {
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec> {
        let answer = self.0.answers.get(&(point.step, point.ordinal));
        Some(BitVec::from_biguint(point.width, answer.unwrap_or(&BigUint::ZERO)))
    }

    fn chooses_address(&mut self, site: Site) -> bool {
        self.0.sites.contains(&site)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_witness_survives_being_written() {
        for text in [
            "w1",
            "w1-l7",
            "w1-2.0.1x256-2.0.1x3",
            "w1-a2.4294967295-a3.0-5.0.ff-0.1.1-12.0.123456789abcdef0123456789abcdef01",
        ] {
            assert_eq!(text.parse::<Witness>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_damaged_witness_is_refused() {
        assert_eq!("w2-l1".parse::<Witness>(), Err(WitnessError::Version));
        for text in ["w1-", "w1-1.2", "w1-1.2.x", "w1-a1", "w1-1.0.1x257", "w1-18446744073709551615.0.1-1.0.1"] {
            assert!(matches!(text.parse::<Witness>(), Err(WitnessError::Field(_))), "{text}");
        }
    }
}
