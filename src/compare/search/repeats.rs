//! Inputs that need not be run again. Small numbers are favoured, so a function of few arguments gets many twice.

use rustc_hash::FxHashMap;

use crate::compare::input::{Given, Input};
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::judge::Finding;
use crate::compare::world::concrete::Concrete;
use crate::lower::Contract;

/// With more lanes in its arguments, a function seldom gets the same ones twice.
const MAX_LANES: usize = 4;
const MAX_REMEMBERED: usize = 1 << 12;

pub struct Repeats<'a> {
    /// BEFORE's, with the number of its lanes, if its arguments are a few numbers.
    contract: Option<(&'a Contract, usize)>,
    findings: FxHashMap<Vec<Given>, Finding>,
}

impl<'a> Repeats<'a> {
    pub fn new(pair: &'a Pair) -> Self {
        let version = pair.version(Side::Before);
        let counted = |contract: &'a Contract| {
            let lanes = || contract.parameters.iter().flat_map(|parameter| &parameter.shape.lanes);
            let is_small = lanes().count() <= MAX_LANES && !lanes().any(|lane| lane.is_pointer());
            (is_small && !contract.variadic && !pair.is_whole_program).then(|| (contract, lanes().count()))
        };
        Self {
            contract: version.program.contract(version.function).ok().and_then(counted),
            findings: Default::default(),
        }
    }

    /// What came of the input that this world is about to give, if that is known.
    pub fn recall(&self, world: &mut Concrete) -> Option<&Finding> {
        let (contract, _) = self.contract.filter(|_| !self.findings.is_empty())?;
        world.draw_arguments(contract);
        self.findings.get(&self.arguments(&world.input)?)
    }

    /// For an input on which neither side has made a choice.
    pub fn remember(&mut self, input: &Input, finding: &Finding) {
        if matches!(finding, Finding::Matched | Finding::Undefined) && self.findings.len() < MAX_REMEMBERED {
            self.findings.extend(self.arguments(input).map(|arguments| (arguments, finding.clone())));
        }
    }

    /// Nothing, if there is more to the input than those.
    fn arguments(&self, input: &Input) -> Option<Vec<Given>> {
        let Input { regions, lanes, cells, facts } = input;
        let is_all = lanes.len() == self.contract?.1 && regions.is_empty() && cells.is_empty() && facts.is_empty();
        is_all.then(|| lanes.values().map(|datum| datum.value.clone()).collect())
    }
}
