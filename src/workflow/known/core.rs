//! Reduces a failing function to the instructions that go wrong.
//!
//! `llvm-reduce` takes a minute over that, and does not tell which instructions of the original are left. Here each
//! keeps its place, and one that goes leaves its result behind as a parameter.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::form;
use crate::compare::Settings;
use crate::ir::{
    Attribute, Constant, Function, Global, Instruction, Integer, MetadataKind, Module, Operand, Operation,
};
use crate::syntax::{print_instruction, print_module, print_name, print_type};
use crate::workflow::blame::Needs;
use crate::workflow::check::{Case, Checker};
use crate::workflow::{excerpt, optimizer};

/// Starts the name of a parameter that a value is stored to, only so that it shows.
const OBSERVER: &str = "shown.";
/// What each candidate gets. Most do not fail.
const MAX_INPUTS: u64 = 300;
const CANDIDATE_TIME: Duration = Duration::from_secs(2);
/// A function that is not reduced by then has no form.
const TIME: Duration = Duration::from_secs(120);

pub struct Core {
    pub form: String,
    pub needs: Option<Needs>,
    pub function: String,
    /// The module that it was found in, without its instructions.
    pub rest: Arc<Module>,
}

#[derive(Clone)]
enum Fate {
    /// Perhaps with fewer flags or successors.
    Stays(Box<Instruction>),
    Goes,
    /// It goes, and this operand of it is stored in its place.
    Shows(Operand),
}

impl Core {
    /// Poison may come in as an input wherever `allowed` has that, in place of the instructions that made it.
    pub fn of(case: &Case, allowed: &Settings) -> Result<Option<Self>> {
        let mut defined = case.input.defined_functions().map(|(_, global, _)| &*global.name);
        let sole = defined.next().filter(|_| defined.next().is_none());
        let Some(function) = case.failure.function().or(sole) else { return Ok(None) };
        let Some(module) = plain(&case.input, function) else { return Ok(None) };
        let settings = Settings {
            poison_inputs: allowed.poison_inputs,
            undef_inputs: allowed.undef_inputs && Needs::of(case) == Some(Needs::Undef),
            proves: true,
            max_inputs: Some(MAX_INPUTS),
            timeout: CANDIDATE_TIME,
            ..allowed.clone()
        };
        let Some(draft) = Draft::new(&module, function) else { return Ok(None) };
        let checker = Checker { settings, ..case.checker.clone() };
        let fates = draft.untouched();
        let Some(smallest) = draft.case(&checker, &fates)? else { return Ok(None) };
        let mut reduction = Reduction { draft: &draft, checker, fates, smallest };
        if !reduction.finish()? {
            return Ok(None);
        }
        let Some(rest) = draft.module(&draft.without(&reduction.fates)) else { return Ok(None) };
        let smallest = reduction.smallest.narrowed();
        Ok(Some(Self {
            form: form::of(&smallest, function),
            needs: Needs::of(&smallest),
            function: function.into(),
            rest,
        }))
    }
}

pub fn is_observer(function: &Function, instruction: &Instruction) -> bool {
    let Operation::Store { pointer, .. } = &instruction.operation else { return false };
    pointer.as_local().is_some_and(|local| function.local(local).name.starts_with(OBSERVER))
}

/// With one line for each instruction of the function, a name for each of its values, and leave to write memory.
fn plain(module: &Module, name: &str) -> Option<Arc<Module>> {
    let mut module = module.clone();
    let id = module.global_named(name)?;
    module.globals[id.index()].metadata.clear();
    let function = module.globals[id.index()].as_function_mut()?;
    function.locals.iter_mut().enumerate().for_each(|(index, local)| local.name = format!("v{index}").into());
    function.blocks.iter_mut().enumerate().for_each(|(index, block)| block.name = format!("b{index}").into());
    let attributes = function.attributes.iter().filter(|attribute| !matches!(attribute, Attribute::Memory(_)));
    function.attributes = attributes.cloned().collect::<Vec<_>>().into();
    for instruction in function.instructions_mut() {
        instruction.debug_records.clear();
        instruction.metadata.retain(|attachment| attachment.kind != MetadataKind::Dbg);
    }
    optimizer::read(&module.source.name, print_module(&module)).ok()
}

/// A function, and the texts that can be made of it.
struct Draft<'a> {
    module: &'a Module,
    global: &'a Global,
    function: &'a Function,
    instructions: Vec<&'a Instruction>,
}

impl<'a> Draft<'a> {
    fn new(module: &'a Module, name: &str) -> Option<Self> {
        let global = module.global(module.global_named(name)?);
        let function = global.as_function()?;
        Some(Self { module, global, function, instructions: function.instructions().collect() })
    }

    fn untouched(&self) -> Vec<Fate> {
        self.instructions.iter().map(|&instruction| Fate::Stays(instruction.clone().into())).collect()
    }

    /// The whole function, but for what stays in `core`.
    fn without(&self, core: &[Fate]) -> Vec<Fate> {
        let mut fates = self.untouched();
        for (fate, kept) in fates.iter_mut().zip(core) {
            let (Fate::Stays(original), Fate::Stays(kept)) = (&mut *fate, kept) else { continue };
            if let (Operation::Switch { value, .. }, Operation::Switch { .. }) =
                (&mut original.operation, &kept.operation)
            {
                let width = self.module.types.int_width(value.ty).unwrap_or(1);
                *value = Operand::constant(value.ty, Constant::Int(Integer::from_i64(width, 0)));
            } else if !kept.operation.is_terminator() {
                *fate = Fate::Goes;
            }
        }
        fates
    }

    /// Nothing, if it is not well formed.
    fn module(&self, fates: &[Fate]) -> Option<Arc<Module>> {
        let (mut parameters, mut edits) = (Vec::new(), Vec::new());
        let text = &self.module.source.text;
        for (index, (original, fate)) in self.instructions.iter().zip(fates).enumerate() {
            let end = original.span.end as usize;
            let line = original.span.start as usize..end + text[end..].find_byte(b'\n')?;
            if let (Fate::Goes | Fate::Shows(_), Some(result)) = (fate, original.result) {
                let name = print_name("%", &self.function.local(result).name);
                parameters.push(format!("{} {name}", print_type(self.module, original.ty)));
            }
            let replacement = match fate {
                Fate::Stays(instruction) => print_instruction(self.module, self.function, instruction),
                Fate::Goes => String::new(),
                Fate::Shows(value) => {
                    let (ty, name) = (print_type(self.module, value.ty), &self.function.local(value.as_local()?).name);
                    parameters.push(format!("ptr noalias %{OBSERVER}{index}"));
                    format!("store {ty} %{name}, ptr %{OBSERVER}{index}, align 1")
                }
            };
            edits.push((line, replacement));
        }
        let start = format!("{}(", print_name("@", &self.global.name));
        let list =
            self.global.span.start as usize + self.module.source.bytes(self.global.span).find(&start)? + start.len();
        parameters.extend((text[list] != b')').then(String::new));
        let edits = [(list..list, parameters.join(", "))].into_iter().chain(edits);
        optimizer::read(&self.module.source.name, excerpt::splice(text, 0..text.len(), edits)).ok()
    }

    fn case(&self, checker: &Checker, fates: &[Fate]) -> Result<Option<Case>> {
        self.module(fates).map_or(Ok(None), |module| checker.case(module, Some(&self.global.name)))
    }
}

struct Reduction<'a> {
    draft: &'a Draft<'a>,
    checker: Checker,
    fates: Vec<Fate>,
    smallest: Case,
}

impl Reduction<'_> {
    /// Whether there was time to go on until no step helps.
    fn finish(&mut self) -> Result<bool> {
        let budget = self.checker.optimizer.budget.within(TIME);
        let mut length = self.removable().len() / 2;
        while length > 2 && !budget.is_late() {
            for run in self.removable().rchunks(length).take_while(|_| !budget.is_late()) {
                self.attempt(run, Fate::Goes)?;
            }
            length /= 2;
        }
        // Going round the instructions from the last, until each has been tried since the last gain.
        let count = self.fates.len();
        let mut idle = 0;
        for index in (0..count).rev().cycle() {
            if idle == count || budget.is_late() {
                break;
            }
            idle += 1;
            for fate in self.lesser_fates(index) {
                if self.attempt(&[index], fate)? {
                    idle = 0;
                    break;
                }
            }
        }
        Ok(idle == count)
    }

    fn removable(&self) -> Vec<usize> {
        let stays = |index: &usize| matches!(&self.fates[*index], Fate::Stays(own) if !own.operation.is_terminator());
        (0..self.fates.len()).filter(stays).collect()
    }

    fn lesser_fates(&self, index: usize) -> Vec<Fate> {
        let instruction = match &self.fates[index] {
            Fate::Stays(instruction) => &**instruction,
            Fate::Shows(_) => return vec![Fate::Goes],
            Fate::Goes => return Vec::new(),
        };
        let operation = &instruction.operation;
        if matches!(operation, Operation::CondBr { .. } | Operation::Switch { .. }) {
            let jump = |target| Instruction {
                operation: Operation::Br(target),
                metadata: Default::default(),
                ..instruction.clone()
            };
            return operation.successors().into_iter().map(|target| Fate::Stays(jump(target).into())).collect();
        }
        if operation.is_terminator() {
            return Vec::new();
        }
        let is_computed = |operand: &&Operand| {
            let gives = |fate: &Fate| matches!(fate, Fate::Stays(own) if own.result == operand.as_local());
            operand.as_local().is_some() && self.fates.iter().any(gives)
        };
        let shown = operation.operands().into_iter().filter(is_computed).cloned().map(Fate::Shows);
        let fewer_flags =
            instruction.flags.iter().map(|flag| Instruction { flags: instruction.flags - flag, ..instruction.clone() });
        [Fate::Goes].into_iter().chain(shown).chain(fewer_flags.map(|lesser| Fate::Stays(lesser.into()))).collect()
    }

    fn attempt(&mut self, indices: &[usize], fate: Fate) -> Result<bool> {
        let mut fates = self.fates.clone();
        indices.iter().for_each(|&index| fates[index] = fate.clone());
        let case = self.draft.case(&self.checker, &fates)?.filter(|case| case.failure.is_like(&self.smallest.failure));
        let Some(case) = case else { return Ok(false) };
        (self.fates, self.smallest) = (fates, case);
        Ok(true)
    }
}
