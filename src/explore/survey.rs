//! The executions of one call, and the outcomes that they add up to.

use std::time::Instant;

use indexmap::IndexMap;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::outcome::output;
use super::values::{Alternative, Collector, satisfy};
use super::{End, Gap, Limits, Outcome, Outcomes, Output, Pointees, Sampler, Values, Witness, enumerate};
use crate::domain::{BitVec, Model, Term, variables};
use crate::lower::{LaneType, Program, Source, SymbolId};
use crate::machine::{Chooser, Ending, Execution, Hazard, Machine, Options, Record};
use crate::memory::Lane;
use crate::solver::{Solver, interrupted};
use crate::stop::{Cut, Limit};

/// Paths get few steps at first, so that a long one does not take the time of the others.
const STEP_ROUNDS: [u64; 3] = [1 << 18, 1 << 24, u64::MAX];

/// A call with all its arguments.
#[derive(Clone)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub function: SymbolId,
    pub arguments: &'a [Source],
    pub options: Options,
}

impl Subject<'_> {
    pub fn start<'m>(&'m self, chooser: &'m mut dyn Chooser, solver: &'m mut Solver) -> Machine<'m> {
        let mut machine = Machine::new(self.program, &self.options, chooser, solver, None);
        machine.start(self.function, Some(self.arguments));
        machine
    }

    pub fn result_types(&self) -> Vec<LaneType> {
        let result = self.program.function(self.function).map(|function| function.result);
        result.and_then(|ty| self.program.shape(self.function, ty).ok()).unwrap_or_default().lanes.to_vec()
    }
}

/// In the values that its executions return, pointers are flattened.
pub struct Survey {
    pub(super) executions: Vec<Execution>,
    pub pointees: Pointees,
    pub(super) gaps: Vec<Gap>,
    layout_seed: u64,
    types: Vec<LaneType>,
}

impl Survey {
    fn new(subject: &Subject) -> Self {
        let (layout_seed, types) = (subject.options.layout_seed, subject.result_types());
        Self { executions: Vec::new(), pointees: Pointees::default(), gaps: Vec::new(), layout_seed, types }
    }

    /// The one execution that a chooser leads to.
    pub fn single(subject: &Subject, chooser: &mut dyn Chooser, solver: &mut Solver) -> Self {
        let mut survey = Self::new(subject);
        let execution = survey.execute(subject, chooser, solver);
        survey.note_gaps(&execution);
        survey.executions.push(execution);
        survey
    }

    /// Every execution.
    pub fn exhaustive(subject: &Subject, paths: usize, solver: &mut Solver) -> Self {
        let (mut survey, mut round) = (Self::new(subject), subject.clone());
        let limits = Limits { paths, deadline: subject.options.deadline };
        for steps in STEP_ROUNDS {
            round.options.max_steps = steps.min(subject.options.max_steps);
            let found = enumerate(solver, limits, &mut |chooser, solver| survey.execute(&round, chooser, solver));
            let is_short = |execution: &Execution| execution.ending == Ending::Cut(Cut::Limit(Limit::Steps));
            let is_last = steps >= subject.options.max_steps || !found.executions.iter().any(is_short);
            if found.incomplete.is_none() {
                survey.executions.clear();
            }
            if is_last {
                found.executions.iter().for_each(|execution| survey.note_gaps(execution));
                found.incomplete.into_iter().for_each(|cut| Gap::Cut(cut, None).add_to(&mut survey.gaps));
            }
            survey.executions.extend(found.executions);
            if is_last {
                break;
            }
        }
        survey
    }

    /// The outcomes of `count` random executions, the commonest first. Undef in a result is drawn too.
    pub fn sample(subject: &Subject, count: u64, seed: u64, solver: &mut Solver) -> Outcomes {
        let (mut survey, mut sampler) = (Self::new(subject), Sampler::with_addresses(seed));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let (mut tally, mut executions) = (IndexMap::<_, (Witness, u64)>::new(), 0);
        while (executions as u64) < count {
            if interrupted() || subject.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                Gap::Cut(Cut::Limit(Limit::Time), None).add_to(&mut survey.gaps);
                break;
            }
            let execution = survey.execute(subject, &mut sampler, solver);
            if execution.ending == Ending::Cut(Cut::Restart) {
                continue;
            }
            executions += 1;
            survey.note_gaps(&execution);
            let end = End::of(&execution.ending, &execution.stack).or_else(|| {
                let returned = returned(0, &execution)?;
                let bits: Vec<_> = returned.scalars.iter().map(|scalar| scalar.bits.clone()).collect();
                let draws = variables(&bits).into_iter().map(|loose| (loose, BitVec::sample(loose.width, &mut random)));
                let value = returned.evaluate(&Model { variables: draws.collect(), ..Model::default() });
                Some(End::Return {
                    values: Values::One(value),
                    undef: satisfy(solver, &[returned.varies()]) != Ok(None),
                })
            });
            if let Some(end) = end {
                let first = || (survey.witness(&execution.record, &Model::default()), 0);
                tally.entry((end, output(&execution.record, &execution.ending))).or_insert_with(first).1 += 1;
            }
        }
        tally.sort_by(|_, a, _, b| b.1.cmp(&a.1));
        let list = tally.into_iter().map(|((end, output), (witness, count))| Outcome {
            end,
            output,
            witness,
            count: Some(count),
        });
        Outcomes { list: list.collect(), pointees: survey.pointees, gaps: survey.gaps, executions }
    }

    fn execute(&mut self, subject: &Subject, chooser: &mut dyn Chooser, solver: &mut Solver) -> Execution {
        let mut machine = subject.start(chooser, solver);
        let mut execution = machine.finish();
        if let Ending::Return(value) = &mut execution.ending {
            *value = self.pointees.flatten(machine.objects(), &self.types, value).into();
        }
        drop(machine);
        // The solver remembers this answer, and may have no time left for it later.
        _ = satisfy(solver, &execution.record.path);
        execution
    }

    fn note_gaps(&mut self, execution: &Execution) {
        if let Ending::Cut(cut) = &execution.ending {
            Gap::Cut(cut.clone(), execution.stack.last().copied()).add_to(&mut self.gaps);
        }
        Gap::of_caveats(&execution.record.caveats).for_each(|gap| gap.add_to(&mut self.gaps));
    }

    pub(super) fn witness(&self, record: &Record, model: &Model) -> Witness {
        Witness::new(record, model, self.layout_seed)
    }

    /// A model of the conditions. If the solver cannot tell, that is a gap.
    pub(super) fn satisfy(&mut self, solver: &mut Solver, conditions: &[Term]) -> Option<Model> {
        satisfy(solver, conditions)
            .inspect_err(|&limit| Gap::Cut(Cut::Limit(limit), None).add_to(&mut self.gaps))
            .ok()?
    }

    /// The outcomes other than returns.
    pub(super) fn abrupt_outcomes(&mut self, solver: &mut Solver) -> Vec<Outcome> {
        let (executions, mut found) = (std::mem::take(&mut self.executions), IndexMap::new());
        for Execution { ending, stack, record, .. } in &executions {
            let own = End::of(ending, stack).map(|end| ((end, output(record, ending)), None));
            let hazards =
                record.hazards.iter().map(|hazard| ((End::Ub(hazard.rule, hazard.site), Output::new()), Some(hazard)));
            for (outcome, hazard) in own.into_iter().chain(hazards) {
                if !found.contains_key(&outcome)
                    && let Some(model) =
                        self.satisfy(solver, &hazard.map_or_else(|| record.path.clone(), |own| way_to(record, own)))
                {
                    found.insert(outcome, self.witness(record, &model));
                }
            }
        }
        self.executions = executions;
        found.sort_by_cached_key(|(end, _), _| if let End::Ub(_, site) = end { Some(*site) } else { None });
        found.into_iter().map(|((end, output), witness)| Outcome { end, output, witness, count: None }).collect()
    }

    /// The solver is left with this `deadline`.
    pub fn outcomes(&mut self, solver: &mut Solver, deadline: Option<Instant>) -> Outcomes {
        solver.set_deadline(deadline);
        let abrupt = self.abrupt_outcomes(solver);
        let mut by_output = IndexMap::<_, Vec<_>>::new();
        for (index, execution) in self.executions.iter().enumerate() {
            if let Some(alternative) = returned(index, execution) {
                by_output.entry(output(&execution.record, &execution.ending)).or_default().push(alternative);
            }
        }
        let (mut list, types) = (Vec::new(), Pointees::flat_types(&self.types));
        for (output, alternatives) in by_output {
            let mut collector = Collector { types: &types, solver, deadline, found: Vec::new(), missed: None };
            collector.collect(&alternatives);
            collector.missed.into_iter().for_each(|limit| Gap::Cut(Cut::Limit(limit), None).add_to(&mut self.gaps));
            list.extend(collector.found.into_iter().map(|found| Outcome {
                end: End::Return { values: found.values, undef: found.undef },
                output: output.clone(),
                witness: self.witness(&self.executions[found.execution].record, &found.model),
                count: None,
            }));
        }
        list.extend(abrupt);
        Outcomes { list, pointees: self.pointees.clone(), gaps: self.gaps.clone(), executions: self.executions.len() }
    }
}

pub(super) fn returned(index: usize, execution: &Execution) -> Option<Alternative> {
    let Ending::Return(value) = &execution.ending else { return None };
    Some(Alternative {
        execution: index,
        path: execution.record.path.clone(),
        scalars: value.iter().map(Lane::scalar).collect(),
    })
}

/// The conditions under which a hazard happens.
pub(super) fn way_to(record: &Record, hazard: &Hazard) -> Vec<Term> {
    [&record.path[..hazard.prefix], std::slice::from_ref(&hazard.condition)].concat()
}
