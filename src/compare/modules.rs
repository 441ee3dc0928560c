//! Two modules, and the comparison of a function of one with a function of the other.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::closure::{Closure, for_each_global};
use super::concrete::Concrete;
use super::hints::Hints;
use super::judge::{Finding, Judge, Refutation};
use super::pair::{Pair, Side, Version};
use super::shrink::shrink;
use super::strategy::{Conclusion, Strategy};
use super::{CompareError, Comparison, Counterexample, Coverage, Settings, Verdict, identity, witness};
use crate::host;
use crate::ir::{Attribute, GlobalId, Module, Name};
use crate::lower::{Program, Target};
use crate::machine::Options;
use crate::memory::FIRST_ESCAPED;
use crate::syntax::{print_name, print_type};

/// Where the functions leave `vscale` open, these stand for all its values.
const USUAL_VSCALES: [u32; 3] = [2, 1, 4];
const MAX_PROVED_VSCALE: u32 = 16;
/// A program this short is also compared as a function, which can give a proof.
const SHORT_PROGRAM: u64 = 20_000;
/// Shrinking may go on this long, even past the time limit.
const SHRINKING: Duration = Duration::from_millis(500);

pub struct Modules {
    modules: [Arc<Module>; 2],
    /// By `vscale`.
    programs: Mutex<FxHashMap<u32, [Arc<Program>; 2]>>,
    share_a_language: OnceLock<bool>,
    /// BEFORE's internal functions that are only ever called, each with its callers.
    callers: OnceLock<FxHashMap<GlobalId, Vec<GlobalId>>>,
}

/// One comparison in progress.
struct Task<'a> {
    modules: &'a Modules,
    functions: [GlobalId; 2],
    closures: [Closure<'a>; 2],
    settings: &'a Settings,
    deadline: Instant,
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

fn callers_of_internal_functions(module: &Module) -> FxHashMap<GlobalId, Vec<GlobalId>> {
    let (mut callers, mut address_taken) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    for (id, global) in module.globals_in_order() {
        global.operands().for_each(|operand| for_each_global(operand, &mut |used| _ = address_taken.insert(used)));
        for instruction in global.as_function().into_iter().flat_map(|function| function.instructions()) {
            let callee = instruction.operation.call().and_then(|call| call.callee.as_global());
            callee.into_iter().for_each(|callee| callers.entry(callee).or_default().push(id));
            for operand in instruction.operation.operands().into_iter().skip(callee.is_some().into()) {
                for_each_global(operand, &mut |used| _ = address_taken.insert(used));
            }
        }
    }
    callers.retain(|callee, _| module.global(*callee).linkage.is_local() && !address_taken.contains(callee));
    callers
}

impl Task<'_> {
    fn compare(&self) -> Comparison {
        let [before, after] = &self.modules.modules;
        if self.settings.uses_identity
            && identity::are_identical(&self.closures[0], &self.closures[1])
            && *self
                .modules
                .share_a_language
                .get_or_init(|| Arc::ptr_eq(before, after) || identity::share_a_language(before, after))
        {
            return self.comparison(Verdict::Refines, "the functions are identical but for names".into());
        }
        if let Some(reason) = self.obstacle() {
            return self.comparison(Verdict::Inconclusive, reason);
        }
        let hints = Hints::new(&self.closures);
        let whole = self.whole_program().map(|pair| self.search(&[pair], &hints, false));
        let has_constructors = before.global_named("llvm.global_ctors").is_some();
        match whole {
            Some((whole, steps))
                if whole.verdict == Verdict::Counterexample || steps > SHORT_PROGRAM || has_constructors =>
            {
                whole
            }
            whole => {
                let (vscales, is_exhaustive) = self.vscales();
                let pairs: Vec<_> = vscales.into_iter().map(|vscale| self.pair(vscale)).collect();
                let (open, _) = self.search(&pairs, &hints, is_exhaustive);
                whole.map(|(whole, _)| whole).filter(|_| open.verdict == Verdict::Inconclusive).unwrap_or(open)
            }
        }
    }

    /// With the steps that it took.
    fn search(&self, pairs: &[Arc<Pair>], hints: &Hints, is_exhaustive: bool) -> (Comparison, u64) {
        let mut strategy = Strategy::new(pairs, hints, self.settings, self.deadline, is_exhaustive);
        let (conclusion, coverage) = (strategy.conclude(), strategy.coverage(&self.closures));
        let comparison = match conclusion {
            Conclusion::Proved { is_always_ub: true } => {
                self.comparison(Verdict::Refines, "BEFORE has UB on every input".into())
            }
            Conclusion::Proved { .. } => self.comparison(Verdict::Refines, "proved for every input".into()),
            Conclusion::Refuted(pair, refutation) => {
                let deadline = Instant::now() + SHRINKING;
                let shrunk = shrink(&pair, &mut Judge::new(&pair, Some(deadline)), *refutation, deadline);
                self.refuted(pair, shrunk)
            }
            Conclusion::Open if coverage.matched() > 0 => {
                let reason = if pairs[0].is_whole_program {
                    "the output and the exit status agree"
                } else {
                    "no counterexample among the inputs that were tried"
                };
                self.comparison(Verdict::Tested, reason.into())
            }
            Conclusion::Open => {
                let otherwise = if coverage.inputs == 0 {
                    "there was no time to try an input"
                } else {
                    "BEFORE had UB on every input that was tried"
                };
                self.comparison(Verdict::Inconclusive, coverage.doubt.clone().unwrap_or(otherwise.into()))
            }
        };
        (Comparison { coverage, ..comparison }, strategy.steps())
    }

    fn comparison(&self, verdict: Verdict, reason: String) -> Comparison {
        let [before, after] = [0, 1].map(|side| self.modules.modules[side].global(self.functions[side]).name.clone());
        Comparison { before, after, verdict, reason, counterexample: None, coverage: Coverage::default() }
    }

    fn refuted(&self, pair: Arc<Pair>, refutation: Refutation) -> Comparison {
        let deadline = self.deadline.max(Instant::now() + SHRINKING);
        let kind = Judge::new(&pair, Some(deadline)).classify(&refutation);
        let counterexample = Counterexample { kind, witness: witness::write(&pair, &refutation), pair, refutation };
        Comparison {
            counterexample: Some(counterexample),
            ..self.comparison(Verdict::Counterexample, kind.summary().into())
        }
    }

    /// Why the two cannot be given the same input.
    fn obstacle(&self) -> Option<String> {
        let [before, after] = &self.modules.modules;
        let programs = self.programs(1);
        let [old, new] = [0, 1].map(|side| programs[side].contract(programs[side].symbol_of(0, self.functions[side])));
        let [old_type, new_type] = [0, 1].map(|side| {
            let module = &self.modules.modules[side];
            print_type(module, module.global(self.functions[side]).value_type)
        });
        match (old, new) {
            (Err(construct), _) | (_, Err(construct)) => Some(format!("unsupported: {construct}")),
            (Ok(old), Ok(new)) if !old.fits(new) || (old.fixed, old.variadic) != (new.fixed, new.variadic) => {
                Some(format!("the signatures differ: BEFORE is `{old_type}` and AFTER is `{new_type}`"))
            }
            _ if (before.layout.big_endian, before.layout.pointer(0).width)
                != (after.layout.big_endian, after.layout.pointer(0).width) =>
            {
                Some("the data layouts differ in byte order or pointer size".into())
            }
            _ if self.closures.iter().map(|closure| closure.globals.len()).sum::<usize>()
                >= FIRST_ESCAPED as usize - 1024 =>
            {
                Some("unsupported: more than 30,000 globals within reach of one function".into())
            }
            _ => None,
        }
    }

    /// The values to try, and whether they are all that there can be.
    fn vscales(&self) -> (Vec<u32>, bool) {
        let scales = self.closures.iter().any(|closure| {
            closure
                .members()
                .any(|global| global.name.starts_with("llvm.vscale") || closure.module.is_scalable(global.value_type))
                || closure.module.types.iter().any(|(ty, _)| closure.module.is_scalable(ty) && mentions(closure, ty))
        });
        let ranges = self.closures[0].functions().flat_map(|function| function.attributes.iter());
        let range = ranges
            .into_iter()
            .find_map(|own| if let Attribute::VScaleRange { min, max } = own { Some((*min, *max)) } else { None });
        match (self.settings.vscale, range) {
            (Some(vscale), _) => (vec![vscale], true),
            (None, _) if !scales => (vec![range.map_or(1, |(min, _)| min.max(1))], true),
            (None, Some((min, max))) => {
                let most = max.unwrap_or(min.saturating_mul(4)).min(MAX_PROVED_VSCALE.max(min));
                let powers = std::iter::successors(Some(min.max(1)), |vscale| vscale.checked_mul(2));
                (powers.take_while(|vscale| *vscale <= most.max(1)).collect(), max == Some(most))
            }
            (None, None) => (USUAL_VSCALES.into(), false),
        }
    }

    fn programs(&self, vscale: u32) -> [Arc<Program>; 2] {
        let target = Target { vscale, watches_types: true };
        let lower = || self.modules.modules.clone().map(|module| Arc::new(Program::single(module, target)));
        self.modules.programs.lock().unwrap_or_else(PoisonError::into_inner).entry(vscale).or_insert_with(lower).clone()
    }

    fn is_main(&self) -> bool {
        &*self.modules.modules[0].global(self.functions[0]).name == "main"
    }

    fn pair(&self, vscale: u32) -> Arc<Pair> {
        let programs = self.programs(vscale);
        let versions = [0, 1].map(|side| {
            let function = programs[side].symbol_of(0, self.functions[side]);
            Version { program: programs[side].clone(), function, entry: function }
        });
        let options = Options { starts_program: self.is_main(), ..self.settings.machine.clone() };
        Arc::new(Pair::new(versions, &self.closures, options))
    }

    fn whole_program(&self) -> Option<Arc<Pair>> {
        let target = Target { vscale: self.vscales().0[0], watches_types: true };
        let [before, after] = [0, 1].map(|side| {
            let module =
                Some(&self.modules.modules[side]).filter(|own| &*own.global(self.functions[side]).name == "main")?;
            let program = Arc::new(host::link(vec![module.clone()], target).ok()?);
            Some(Version { function: program.named("main")?, entry: host::start(&program)?, program })
        });
        Some(Arc::new(Pair::new([before?, after?], &self.closures, self.settings.machine.clone())))
    }
}

/// Whether an instruction gives, takes or steps over a value of the type.
fn mentions(closure: &Closure, ty: crate::ir::TypeId) -> bool {
    use crate::ir::Operation::{Alloca, GetElementPtr};
    let in_operation = |operation: &crate::ir::Operation| matches!(operation, Alloca { allocated: own, .. } | GetElementPtr { source: own, .. } if *own == ty);
    let mut found = closure.instructions().any(|own| own.ty == ty || in_operation(&own.operation));
    for operand in closure.members().flat_map(super::closure::operands) {
        found |= operand.ty == ty;
        operand.for_each_constant(&mut |own, constant| {
            found |= own == ty || matches!(constant, crate::ir::Constant::Expression(expression) if in_operation(&expression.operation));
        });
    }
    found
}
