//! The executions of one call, and the outcomes that they add up to.

use indexmap::IndexMap;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::outcome::output;
use super::values::{Alternative, Collector, satisfy};
use super::{End, Gap, Outcome, Outcomes, Output, Pointees, Sampler, Values, Witness, enumerate};
use crate::budget::{Budget, Limit};
use crate::domain::{BitVec, Model, Term, variables};
use crate::host::is_embedded;
use crate::lower::{LaneType, Source, SymbolId};
use crate::machine::Executable;
use crate::machine::{Chooser, Ending, Execution, Hazard, Machine, Options, Record};
use crate::memory::Lane;
use crate::solver::Solver;
use crate::stop::Cut;

/// The default limit of a survey, which keeps the output of every execution.
const MAX_OUTPUT: u64 = 1 << 24;
/// Paths get few steps at first, so that a long one does not take the time of the others.
const STEP_ROUNDS: [u64; 3] = [1 << 18, 1 << 24, u64::MAX];

/// A call with all its arguments.
#[derive(Clone)]
pub struct Subject<'a> {
    pub program: &'a Executable,
    pub function: SymbolId,
    pub arguments: &'a [Source],
    pub options: Options,
}

impl Subject<'_> {
    pub fn start<'m>(&'m self, chooser: &'m mut dyn Chooser, solver: &'m mut Solver) -> Machine<'m> {
        let mut machine = self.program.machine(&self.options, chooser, solver, None);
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
    /// The limits that it has unless others are given.
    pub fn budget() -> Budget {
        let mut budget = Budget::default();
        budget.output = MAX_OUTPUT;
        budget
    }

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
    pub fn exhaustive(subject: &Subject, solver: &mut Solver) -> Self {
        let (mut survey, mut round) = (Self::new(subject), subject.clone());
        let budget = subject.options.budget;
        for steps in STEP_ROUNDS {
            round.options.budget = budget.search_steps(steps);
            let found = enumerate(solver, budget, &mut |chooser, solver| survey.execute(&round, chooser, solver));
            let is_short = |execution: &Execution| execution.ending == Ending::Cut(Cut::Limit(Limit::SearchSteps));
            let is_last = !found.executions.iter().any(is_short);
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
            if let Err(limit) = subject.options.budget.check_time() {
                Gap::Cut(Cut::Limit(limit), None).add_to(&mut survey.gaps);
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
        if let Some(own) = execution.stack.iter().rposition(|site| !is_embedded(subject.program, site.symbol)) {
            execution.stack.truncate(own + 1);
        }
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

    /// The solver is left with this `budget`.
    pub fn outcomes(&mut self, solver: &mut Solver, budget: Budget) -> Outcomes {
        solver.set_budget(budget);
        let abrupt = self.abrupt_outcomes(solver);
        let mut by_output = IndexMap::<_, Vec<_>>::new();
        for (index, execution) in self.executions.iter().enumerate() {
            if let Some(alternative) = returned(index, execution) {
                by_output.entry(output(&execution.record, &execution.ending)).or_default().push(alternative);
            }
        }
        let (mut list, types) = (Vec::new(), Pointees::flat_types(&self.types));
        for (output, alternatives) in by_output {
            let mut collector = Collector { types: &types, solver, budget, found: Vec::new(), missed: None };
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::host;
    use crate::lower::Target;

    /// Its padding is copied but never used, and its floats are numbers.
    const NO_CHOICES: &str = r#"
        @format = constant [4 x i8] c"%f\0A\00"
        declare i32 @printf(ptr, ...)
        declare ptr @malloc(i64)
        define i32 @f() {
        entry:
          %from = alloca { i8, double }
          %to = call ptr @malloc(i64 16)
          store { i8, double } { i8 3, double 1.5 }, ptr %from
          call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
          %field = getelementptr inbounds { i8, double }, ptr %to, i64 0, i32 1
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %x = load double, ptr %field
          %y = fdiv double %x, 3.0
          store double %y, ptr %field
          call i32 (ptr, ...) @printf(ptr @format, double %y)
          %next = add nsw i32 %i, 1
          %frozen = freeze i32 %next
          %more = icmp slt i32 %frozen, 100
          br i1 %more, label %loop, label %done
        done:
          %r = sdiv i32 %i, 7
          ret i32 %r
        }"#;

    fn solver_calls(text: &str) -> u64 {
        let program =
            host::link(vec![Arc::new(crate::syntax::parse("test", text).unwrap())], Target::default()).unwrap();
        let function = program.named("f").unwrap();
        let subject = Subject { program: &program.into(), function, arguments: &[], options: Options::default() };
        let solver = &mut Solver::default();
        let outcomes = Survey::exhaustive(&subject, solver).outcomes(solver, Budget::default());
        assert!(outcomes.gaps.is_empty() && outcomes.list[0].end.kind() == "return", "{outcomes:?}");
        solver.calls()
    }

    #[test]
    fn a_program_with_no_choice_never_calls_the_solver() {
        assert_eq!(solver_calls(NO_CHOICES), 0);
        assert_ne!(solver_calls(&NO_CHOICES.replace("sdiv i32 %i", "urem i32 undef")), 0);
    }
}
