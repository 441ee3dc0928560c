//! Two modules, and which of their functions are compared with each other.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::callers_of_internal_functions;
use super::closure::Closure;
use super::concrete::Concrete;
use super::hints::Hints;
use super::judge::{Finding, Judge, Refutation};
use super::pair::{Pair, Side};
use super::task::Task;
use super::{CompareError, Comparison, Coverage, Settings, Verdict, witness};
use crate::ir::{GlobalId, Module, Name};
use crate::lower::{Program, Target};
use crate::syntax::print_name;

pub struct Modules {
    pub(super) modules: [Arc<Module>; 2],
    /// By `vscale`.
    programs: Mutex<FxHashMap<u32, [Arc<Program>; 2]>>,
    pub(super) share_a_language: OnceLock<bool>,
    /// BEFORE's internal functions that are only ever called, each with its callers.
    callers: OnceLock<FxHashMap<GlobalId, Vec<GlobalId>>>,
}

impl Modules {
    /// Both are verified. They may be the same one.
    pub fn new(before: Arc<Module>, after: Arc<Module>) -> Self {
        let (programs, share_a_language, callers) = Default::default();
        Self { modules: [before, after], programs, share_a_language, callers }
    }

    /// The functions that both define, but for the internal ones that a caller among them stands for.
    pub fn pairs(&self) -> Vec<Name> {
        let both =
            self.modules[0].defined_functions().filter(|(_, global, _)| self.find(Side::After, &global.name).is_ok());
        both.filter(|(id, ..)| self.outer_callers(*id).is_empty()).map(|(_, global, _)| global.name.clone()).collect()
    }

    pub fn compare(&self, before: &str, after: &str, settings: &Settings) -> Result<Comparison, CompareError> {
        let task = self.task(before, after, settings)?;
        let direct = task.compare();
        let callers = if before == after { self.outer_callers(task.functions[0]) } else { Vec::new() };
        if direct.verdict <= Verdict::Tested || callers.is_empty() {
            return Ok(direct);
        }
        // An interprocedural pass may have used what it knows of the calls.
        let through = callers.iter().map(|caller| {
            self.task(caller, caller, settings).map(|own| Task { deadline: task.deadline, ..own }.compare())
        });
        let worst = through.collect::<Result<Vec<_>, _>>()?.into_iter().max_by_key(|comparison| comparison.verdict);
        let Some(mut worst) = worst else { return Ok(direct) };
        worst.reason += &format!(" ({} is internal, and was checked through its callers)", print_name("@", before));
        Ok(worst)
    }

    /// Checks the one input and execution of a witness.
    pub fn replay(
        &self,
        before: &str,
        after: &str,
        settings: &Settings,
        word: &str,
    ) -> Result<Comparison, CompareError> {
        let (task, stored) = (self.task(before, after, settings)?, witness::read(word).map_err(CompareError::Witness)?);
        if let Some(reason) = task.obstacle() {
            return Ok(task.comparison(Verdict::Inconclusive, reason));
        }
        let pair = if stored.is_whole_program { task.whole_program() } else { Some(task.pair(stored.vscale)) };
        let pair = pair.filter(|pair| witness::fits(pair, &stored.refutation.input));
        let pair = pair.ok_or(CompareError::Witness("it is for other functions".into()))?;
        let mut world = Concrete::fixed(&pair, stored.refutation.input);
        let finding = Judge::new(&pair, Some(task.deadline)).replay(&mut world, &stored.refutation.choices);
        let (undefined, undecided) =
            ((finding == Finding::Undefined).into(), matches!(finding, Finding::Undecided(_)).into());
        let comparison = match finding {
            Finding::Refuted(choices) => task.refuted(pair.clone(), Refutation { input: world.input, choices }),
            Finding::Matched => task.comparison(Verdict::Tested, "BEFORE allows the execution of the witness".into()),
            Finding::Undefined => {
                task.comparison(Verdict::Inconclusive, "BEFORE has UB on the input of the witness".into())
            }
            Finding::Undecided(doubt) => task.comparison(Verdict::Inconclusive, doubt.describe(&pair)),
        };
        Ok(Comparison { coverage: Coverage { inputs: 1, undefined, undecided, ..Coverage::default() }, ..comparison })
    }

    /// The two functions as the search runs them, unless they cannot be given the same input.
    pub(super) fn stage(
        &self,
        before: &str,
        after: &str,
        settings: &Settings,
    ) -> Result<Option<(Arc<Pair>, Hints)>, CompareError> {
        let task = self.task(before, after, settings)?;
        let pair = || task.whole_program().unwrap_or_else(|| task.pair(task.vscales().0[0]));
        Ok(task.obstacle().is_none().then(|| (pair(), Hints::new(&task.closures))))
    }

    pub(super) fn programs(&self, vscale: u32) -> [Arc<Program>; 2] {
        let target = Target { vscale, watches_types: true };
        let lower = || self.modules.clone().map(|module| Arc::new(Program::single(module, target)));
        self.programs.lock().unwrap_or_else(PoisonError::into_inner).entry(vscale).or_insert_with(lower).clone()
    }

    fn find(&self, side: Side, name: &str) -> Result<GlobalId, CompareError> {
        let module = &self.modules[side as usize];
        let found = module.global_named(name).filter(|id| module.function(*id).is_some_and(|own| own.is_defined()));
        found.ok_or_else(|| CompareError::NoSuchFunction {
            file: module.source.name.clone(),
            name: print_name("@", name),
        })
    }

    fn task<'a>(&'a self, before: &str, after: &str, settings: &'a Settings) -> Result<Task<'a>, CompareError> {
        let functions = [self.find(Side::Before, before)?, self.find(Side::After, after)?];
        let closures = [0, 1].map(|side| {
            // A program starts with all its variables, whether or not it mentions them.
            let variables = self.modules[side]
                .globals_in_order()
                .filter(|(_, own)| before == "main" && own.as_variable().is_some());
            Closure::of(&self.modules[side], [functions[side]].into_iter().chain(variables.map(|(id, _)| id)))
        });
        let deadline = Instant::now() + settings.timeout.min(Duration::from_secs(u32::MAX.into()));
        Ok(Task { modules: self, functions, closures, settings, deadline })
    }

    /// The functions of both sides through which alone an internal function can be reached.
    fn outer_callers(&self, function: GlobalId) -> Vec<Name> {
        let callers = self.callers.get_or_init(|| callers_of_internal_functions(&self.modules[0]));
        let (mut outer, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([function]), vec![function]);
        while let Some(callee) = pending.pop() {
            for &caller in callers.get(&callee).into_iter().flatten().filter(|caller| seen.insert(**caller)) {
                let name = &self.modules[0].global(caller).name;
                match callers.contains_key(&caller) {
                    true => pending.push(caller),
                    false => outer.extend(self.find(Side::After, name).is_ok().then(|| name.clone())),
                }
            }
        }
        outer
    }
}
