//! What a strong verdict rests on. Each can be made only from the caveats of all the executions behind it.

use crate::caveat::{Caveat, Caveats};
use crate::compare::input::Input;
use crate::compare::input::witness::Refutation;
use crate::compare::pair::Side;
use crate::explore::{Enumeration, Witness};
use crate::machine::Execution;

use super::doubt::Doubt;

/// AFTER refines BEFORE on every input.
#[derive(Clone, Copy, Debug)]
pub struct Proof(Method);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Method {
    #[strum(to_string = "the functions are identical but for names")]
    Identity,
    #[strum(to_string = "BEFORE has UB on every input")]
    AlwaysUb,
    #[strum(to_string = "proved for every input")]
    EveryPath,
}

impl Proof {
    /// `caveats` are those of every execution of either side that the method went by, and of the world that they ran in.
    pub fn new(method: Method, caveats: &Caveats) -> Result<Self, Caveat> {
        caveats.iter().find(|caveat| caveat.blocks_proof()).map_or(Ok(Self(method)), Err)
    }

    pub fn method(self) -> Method {
        self.0
    }

    /// The proof for the inputs of both.
    pub fn and(self, other: Self) -> Self {
        if self.0 == Method::AlwaysUb { other } else { self }
    }
}

/// On one input, AFTER has an outcome that none of BEFORE's allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disproof(Box<Refutation>);

/// All that bears on whether a difference counts.
pub(super) struct Difference<'a> {
    pub input: &'a Input,
    pub before: &'a Enumeration,
    pub after: &'a Execution,
    pub choices: &'a Witness,
    /// Those of the world and of the pair.
    pub caveats: Caveats,
    /// Those for which BEFORE was given every result that they may stand for.
    pub granted: &'a [Caveat],
}

impl Disproof {
    pub(super) fn new(difference: Difference) -> Result<Self, Doubt> {
        let Difference { input, before, after, choices, mut caveats, granted } = difference;
        if let Some(doubt) = Doubt::of_all(Side::Before, before).or_else(|| Doubt::of(Side::After, after)) {
            return Err(doubt);
        }
        caveats.extend(before.executions.iter().chain([after]).flat_map(|execution| execution.record.caveats.iter()));
        let blocker = caveats.iter().find(|caveat| caveat.blocks_counterexample() && !granted.contains(caveat));
        match blocker {
            Some(caveat) => Err(Doubt::Caveat(caveat)),
            None => Ok(Self(Box::new(Refutation { input: input.clone(), choices: choices.clone() }))),
        }
    }

    pub fn refutation(&self) -> &Refutation {
        &self.0
    }

    pub fn into_refutation(self) -> Refutation {
        *self.0
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::machine::{Ending, Record};

    fn trap(caveat: Option<Caveat>) -> Execution {
        let mut record = Record::default();
        record.caveats.extend(caveat);
        Execution { ending: Ending::Trap, stack: Vec::new(), record, memory: None, steps: 0 }
    }

    #[test]
    fn each_caveat_blocks_what_it_says_wherever_it_is_noted() {
        for caveat in Caveat::iter() {
            let proof = Proof::new(Method::EveryPath, &Caveats::from_iter([caveat]));
            assert_eq!(proof.err(), caveat.blocks_proof().then_some(caveat));
            for [in_before, in_after, in_world] in
                [[Some(caveat), None, None], [None, Some(caveat), None], [None, None, Some(caveat)]]
            {
                let disproof = Disproof::new(Difference {
                    input: &Input::default(),
                    before: &Enumeration { executions: vec![trap(None), trap(in_before)], incomplete: None },
                    after: &trap(in_after),
                    choices: &Witness::default(),
                    caveats: Caveats::from_iter(in_world),
                    granted: &[],
                });
                assert_eq!(disproof.err(), caveat.blocks_counterexample().then_some(Doubt::Caveat(caveat)));
            }
        }
    }
}
