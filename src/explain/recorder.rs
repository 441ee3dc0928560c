//! Steps a machine, and says what each step changed.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::cause::{self, Cause};
use super::memory::{Memory, ObjectPicture};
use super::picture::{Painter, ValuePicture};
use crate::explore::Subject;
use crate::explore::origin::Tracer;
use crate::host::{ThreadId, is_embedded};
use crate::ir::{BlockId, LocalId, Operation, TypeId, printable};
use crate::lower::{OpKind, Program, Register, Site, Source};
use crate::machine::{ChoicePoint, Ending, Machine, Stamp};
use crate::report::{place, shorten};
use crate::rules::Choice;
use crate::syntax::print_name;

const MAX_LEVEL: usize = 12;
const OUTPUT_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Step {
    /// Zero for the outermost call.
    pub number: u64,
    /// How many steps are left out before it, other than those of the host library.
    pub skipped: u64,
    pub thread: ThreadId,
    pub line: u32,
    pub instruction: String,
    /// For a load among threads, the store that it read.
    pub source: Option<Store>,
    /// Its result, the way that it went, or how it ended the execution.
    pub effect: String,
    /// How many calls of the user's own functions it is in, up to a limit.
    #[serde(skip)]
    pub level: usize,
    /// The innermost frame after it, and whether that is a new one.
    depth: usize,
    function: String,
    is_call: bool,
    /// Those that it set.
    pub registers: Vec<Binding>,
    /// After steps that are left out, some that those may have set.
    recalled: Vec<Binding>,
    pub cause: Option<Cause>,
    /// Those that changed.
    pub objects: Vec<ObjectPicture>,
    pub output: String,
    pub choice: Option<Made>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Store {
    /// Nothing for one that was made before there were threads.
    pub step: Option<u64>,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Binding {
    name: String,
    /// Where it is defined.
    line: u32,
    #[serde(flatten)]
    pub value: ValuePicture,
}

/// The choices of one step.
#[derive(Clone, Debug, Serialize)]
pub struct Made {
    pub kinds: Vec<String>,
    /// What came of them.
    pub taken: String,
    #[serde(skip)]
    pub points: Vec<ChoicePoint>,
}

impl Step {
    pub fn after_gap(self, skipped: u64) -> Self {
        Self { skipped, ..self }
    }
}

pub struct Recorder<'a> {
    painter: &'a Painter<'a>,
    subject: &'a Subject<'a>,
    pub tracer: Tracer<'a>,
    /// Where each frame is, outermost first.
    frames: Vec<Site>,
    thread: ThreadId,
    /// For each step that was watched while there were threads, the line of the user's code that it was in.
    lines: FxHashMap<u64, u32>,
    memory: Memory<'a>,
    /// Whether no step has been described since some were left out.
    is_behind: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(painter: &'a Painter<'a>, subject: &'a Subject<'a>, machine: &Machine) -> Self {
        let tracer = Tracer::new(subject, machine);
        Self {
            painter,
            subject,
            tracer,
            frames: machine.stack(),
            thread: machine.thread(),
            lines: FxHashMap::default(),
            memory: Memory::new(painter),
            is_behind: false,
        }
    }

    fn program(&self) -> &'a Program {
        self.subject.program
    }

    fn is_own(&self, site: Site) -> bool {
        !is_embedded(self.program(), site.symbol)
    }

    /// The outermost call, of a machine that has just made it.
    pub fn entry(&mut self, machine: &mut Machine) -> Option<Step> {
        let site = Site::global(self.subject.function);
        self.is_own(site).then(|| self.describe(machine, site, true, 0))
    }

    /// Takes note of where the machine is, after steps that only the tracer saw.
    pub fn catch_up(&mut self, machine: &mut Machine) {
        machine.take_output();
        (self.frames, self.thread, self.is_behind) = (machine.stack(), machine.thread(), true);
        self.memory.catch_up(machine);
    }

    /// Nothing for a step that stays inside the host library.
    pub fn step(&mut self, machine: &mut Machine) -> Option<Step> {
        machine.switch_thread();
        if machine.thread() != self.thread {
            (self.frames, self.thread) = (machine.stack(), machine.thread());
        }
        let (site, depth, choices) = (machine.site(), machine.depth(), machine.record().choices.len());
        *self.frames.last_mut()? = site;
        let level = self.level();
        let op = self.program().op(site);
        op.into_iter().for_each(|op| self.memory.before(machine, op));
        if self.tracer.step(machine) && !machine.is_thread_stopped() {
            op.into_iter().for_each(|op| self.memory.after(machine, op));
        }
        self.frames.resize(machine.depth().max(1), Site::global(machine.site().symbol));
        if let Some(own) = self.frames.iter().rfind(|frame| machine.has_threads() && self.is_own(**frame)) {
            self.lines.insert(machine.steps(), self.program().span(if self.is_own(site) { site } else { *own }).line);
        }
        let shown = match machine.ending() {
            _ if self.is_own(site) => site,
            None if machine.current_wait().is_some() => {
                self.frames.iter().copied().rfind(|&frame| self.is_own(frame))?
            }
            Some(_) => self.frames.iter().copied().rfind(|&frame| self.is_own(frame))?,
            None => self.frames.last().copied().filter(|&frame| self.is_own(frame))?,
        };
        let step = self.describe(machine, shown, machine.depth() > depth, choices);
        Some(if shown == site { Step { level, ..step } } else { step })
    }

    fn level(&self) -> usize {
        self.frames.iter().filter(|&&frame| self.is_own(frame)).take(MAX_LEVEL).count()
    }

    fn describe(&mut self, machine: &mut Machine, site: Site, is_call: bool, earlier_choices: usize) -> Step {
        let (program, now) = (self.program(), machine.site());
        let (mut parts, mut registers) = (Vec::new(), Vec::new());
        match machine.ending() {
            Some(ending) => parts.push(self.ending(machine, ending)),
            None if machine.is_thread_stopped() => {
                parts.extend(machine.current_wait().map(|wait| format!("waits for {wait}")))
            }
            None if !self.is_own(now) => {}
            None => {
                let (way, locals) = if is_call { self.parameters(site, now) } else { self.results(now) };
                registers.extend(locals.into_iter().filter_map(|(local, line)| self.bind(machine, local, line)));
                let is_plain = way.is_none() && !is_call && self.frames.last() == Some(&site);
                parts.extend(way.map(|way| format!("→ {way}")));
                parts.extend(registers.iter().map(|Binding { name, value, .. }| match is_plain {
                    true => value.text.clone(),
                    false => format!("{name} = {}", value.text),
                }));
            }
        }
        let is_running = machine.ending().is_none() && self.is_own(now) && !machine.is_thread_stopped();
        let recalled =
            if is_running && std::mem::take(&mut self.is_behind) { self.earlier_locals(now) } else { Vec::new() };
        let recalled = recalled.into_iter().filter_map(|(local, line)| self.bind(machine, local, line)).collect();
        let effect = parts.join(", ");
        let output: Vec<u8> = machine.take_output().into_iter().flat_map(|(_, bytes)| bytes).collect();
        let lines: Vec<_> = output.split(|&byte| byte == b'\n').map(printable).collect();
        Step {
            number: machine.steps(),
            skipped: 0,
            thread: machine.thread(),
            line: program.span(site).line,
            instruction: instruction(program, site),
            source: self.source(machine, site),
            level: self.level(),
            depth: machine.depth(),
            function: place::name(program, now.symbol),
            is_call,
            registers,
            recalled,
            cause: is_running.then(|| self.cause(machine, site, is_call)).flatten(),
            objects: self.memory.changed(machine),
            output: shorten(&lines.join("\n"), OUTPUT_CHARACTERS),
            choice: self.made(machine, earlier_choices, &effect),
            effect,
        }
    }

    fn source(&self, machine: &Machine, site: Site) -> Option<Store> {
        let (OpKind::Load(access) | OpKind::CmpXchg { access, .. } | OpKind::AtomicRmw { access, .. }) =
            &self.program().op(site)?.kind
        else {
            return None;
        };
        let Some(Stamp { thread, step }) = machine.last_source() else {
            let text = "reads what was there before".into();
            return (access.atomic && machine.has_threads()).then_some(Store { step: None, text });
        };
        let verb = if machine.has_just_raced() { "races with" } else { "reads" };
        let place = self.lines.get(&step).map_or_else(|| format!("step {step}"), |line| format!("line {line}"));
        Some(Store { step: Some(step), text: format!("{verb} {place} of thread {thread}") })
    }

    pub fn ending(&self, machine: &Machine, ending: &Ending) -> String {
        match ending {
            Ending::Return(lanes) => {
                let function = self.subject.function;
                let ty = self.program().function(function).map_or(TypeId::VOID, |own| own.result);
                format!("return {}", self.painter.value(function, ty, lanes, machine.objects()).text)
            }
            Ending::Unwind(_) => "unwind".into(),
            Ending::Exit(status) => format!("exit {status}"),
            Ending::Trap => "trap".into(),
            Ending::Diverge => "diverge".into(),
            Ending::Ub(rule) => format!("ub: {rule}"),
            Ending::Cut(cut) => format!("stopped: {}", printable(cut.to_string().as_bytes())),
        }
    }

    /// The callee if `site` is a call to it, and its parameters with their line.
    fn parameters(&self, site: Site, now: Site) -> (Option<String>, Vec<(LocalId, u32)>) {
        let program = self.program();
        let count = program.function(now.symbol).map_or(0, |callee| callee.parameters.len() as u32);
        let line = program.global(now.symbol).span.line;
        let callee = program.instruction(site).map(|_| place::name(program, now.symbol));
        (callee, (0..count).map(|index| (LocalId(index), line)).collect())
    }

    /// The block that the innermost frame jumped to, if any, and the locals that it set.
    fn results(&self, now: Site) -> (Option<String>, Vec<(LocalId, u32)>) {
        let program = self.program();
        let finished = self.frames.last().and_then(|&site| Some((site, program.instruction(site)?, program.op(site)?)));
        let (Some((site, instruction, op)), Some(function), Some(next)) =
            (finished, program.function(now.symbol), program.op(now))
        else {
            return (None, Vec::new());
        };
        let normal = match &op.kind {
            OpKind::Call(call) => call.edges.as_ref().map(|edges| edges[0].target),
            _ => None,
        };
        let has_result = now.op == normal.unwrap_or(site.op + 1);
        let block = (!instruction.operation.successors().is_empty()).then(|| function.block(next.block));
        let phis = block.iter().flat_map(|block| &block.instructions);
        let phis = phis.take_while(|phi| matches!(phi.operation, Operation::Phi(_)));
        let set = has_result.then_some(instruction).into_iter().chain(phis);
        let locals = set.filter_map(|own| Some((own.result?, own.span.line))).collect();
        (block.map(|block| print_name("%", &block.name)), locals)
    }

    fn bind(&mut self, machine: &Machine, local: LocalId, line: u32) -> Option<Binding> {
        let (program, symbol) = (self.program(), machine.site().symbol);
        let lanes = machine.register(machine.depth() - 1, program.code(symbol).ok()?.registers[local.index()]);
        let local = program.function(symbol)?.local(local);
        lanes.iter().for_each(|lane| lane.provenance.for_each_tag(&mut |tag| self.memory.watch(machine, tag)));
        let value = self.painter.value(symbol, local.ty, &lanes, machine.objects());
        Some(Binding { name: print_name("%", &local.name), line, value })
    }

    /// Why the step from `site` made poison, if it did.
    fn cause(&self, machine: &Machine, site: Site, is_call: bool) -> Option<Cause> {
        let (program, depth) = (self.program(), machine.depth().checked_sub(1)?);
        let made = |register: Register| {
            let value = machine.register(depth, register);
            let is_poison = value.iter().any(|lane| !lane.poison.is_false());
            (is_poison && self.tracer.has_just_made(depth, register)).then_some(value)
        };
        let call = |site: Site| if let OpKind::Call(call) = &program.op(site)?.kind { Some(call) } else { None };
        if is_call {
            let callee = machine.site().symbol;
            let (own, registers) = (program.contract(callee).ok()?, &program.code(callee).ok()?.registers);
            let is_spoiled = |&index: &usize| match self.subject.arguments.get(index).filter(|_| machine.steps() == 0) {
                Some(Source::Bits(_)) => {
                    machine.register(depth, registers[index]).iter().any(|lane| lane.poison.is_true())
                }
                _ => made(registers[index]).is_some(),
            };
            let index = (0..own.parameters.len()).find(is_spoiled)?;
            let contracts = [own].into_iter().chain(call(site).map(|call| &call.contract));
            let promises = contracts.filter_map(|contract| Some(&contract.parameters.get(index)?.promises));
            return cause::broken_promise(promises, &format!("argument {}", index + 1));
        }
        let finished = *self.frames.last()?;
        let result = made(program.op(finished)?.result)?;
        match &program.op(site)?.kind {
            OpKind::Return => {
                let promises = [&program.contract(site.symbol).ok()?.result, &call(finished)?.contract.result];
                cause::broken_promise(promises, "the result")
            }
            // The world's bytes can be poison with no step to make them so.
            OpKind::Load(access) if self.painter.names.is_none() => {
                cause::broken_promise([&access.promises], "what is loaded")
            }
            _ => cause::of_result(program, machine, site, &result),
        }
    }

    /// The locals that are sure to be set before an operation: those of the entry block and of its own.
    fn earlier_locals(&self, site: Site) -> Vec<(LocalId, u32)> {
        let (Some(function), Some(op)) = (self.program().function(site.symbol), self.program().op(site)) else {
            return Vec::new();
        };
        let entry = function.block(BlockId::ENTRY).instructions.iter().filter(|_| op.block != BlockId::ENTRY);
        let earlier = entry.chain(&function.block(op.block).instructions[..op.index as usize]);
        let results = earlier.filter(|own| !own.operation.is_terminator());
        let results = results.filter_map(|own| Some((own.result?, own.span.line)));
        self.parameters(site, site).1.into_iter().chain(results).collect()
    }

    fn made(&self, machine: &Machine, earlier: usize, effect: &str) -> Option<Made> {
        // The column of the next step shows which thread was chosen.
        let choices =
            machine.record().choices.get(earlier..)?.iter().filter(|(point, _)| point.choice != Choice::Thread);
        let choices = Some(choices.collect::<Vec<_>>()).filter(|choices| !choices.is_empty())?;
        let mut kinds: Vec<_> = choices.iter().map(|(point, _)| point.choice.to_string()).collect();
        kinds.dedup();
        // A global is placed by the step that first mentions it, so no result shows where.
        let globals = choices.iter().filter_map(|(point, answer)| {
            let is_global = point.choice == Choice::Address && point.site == Site::global(point.site.symbol);
            let address = answer.as_u64().filter(|_| is_global)?;
            Some(format!("{} at {address:#x}", place::name(self.program(), point.site.symbol)))
        });
        let taken: Vec<_> = globals.chain((!effect.is_empty()).then(|| effect.into())).collect();
        let taken = if taken.is_empty() { "go on".into() } else { taken.join(", ") };
        Some(Made { kinds, taken, points: choices.iter().map(|(point, _)| *point).collect() })
    }
}

/// As it was written. A function stands for the call that enters it.
pub fn instruction(program: &Program, site: Site) -> String {
    match program.instruction(site) {
        Some(_) => place::text(program, site),
        None => format!("enter {}", place::name(program, site.symbol)),
    }
}
