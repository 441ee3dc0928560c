//! One side of the module: its copies, the stand-ins for unknown code, and the function that runs it.

use indexmap::IndexMap;

use super::body::Body;
use super::copy::{Copy, own_name};
use super::program::{Common, runner_name};
use crate::compare::evidence::{Evidence, Local, Visit};
use crate::compare::{Closure, Side};
use crate::host;
use crate::ir::{Attribute, Call, Function, GlobalId, Linkage, Marker, Module, TypeId};
use crate::lower::Program;
use crate::machine::{Ending, Event, Execution, UnknownCall, global_layout, has_known_contents};
use crate::memory::{Behaviour, FIRST_ESCAPED, Value};
use crate::report::compare::names::Names;
use crate::syntax::{print_attribute, print_name, print_type, print_type_definitions};

const MAX_VISITS: usize = 256;

pub struct Part<'a> {
    pub evidence: &'a Evidence<'a>,
    pub side: Side,
    pub copy: Copy,
    execution: &'a Execution,
    roles: Vec<(GlobalId, Role)>,
    /// For each callee by its name in the world, the calls that it gets, each with its place among all calls.
    calls: IndexMap<u32, Vec<(usize, &'a Visit)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Copied,
    /// An intrinsic, or a function of the library that means what it does.
    Known,
    StandIn,
    /// A variable whose contents are the input's.
    Input,
}

impl<'a> Part<'a> {
    pub fn new(evidence: &'a Evidence<'a>, side: Side) -> Result<Self, String> {
        let (pair, [before, after]) = (evidence.setting.pair, &evidence.visits);
        let visits = before.as_ref().zip(after.as_ref()).ok_or("the executions are too long to follow")?;
        let (program, visits): (_, [_; 2]) = (pair.program(side), visits.into());
        let execution =
            if side == Side::After { Some(&evidence.offending) } else { evidence.before.executions.first() };
        let copy = Copy::new(program.main_module(), side, visits.iter().any(|own| !own.is_empty()));
        let execution = execution.ok_or("the search was interrupted")?;
        let mut part = Self { evidence, side, copy, execution, roles: Vec::new(), calls: IndexMap::new() };
        if visits[side as usize].len() > MAX_VISITS {
            return Err("there are too many calls to unknown code".into());
        }
        for (position, visit) in visits[side as usize].iter().enumerate() {
            let callee = part
                .callee(visit)
                .ok_or("a program cannot stand in for inline assembly, nor for a callee that is no object")?;
            part.calls.entry(callee).or_default().push((position, visit));
        }
        let root = program.symbol(pair.version(side).function).global;
        for &id in &Closure::of(program.main_module(), [root]).globals {
            let (role, name) = (part.role(id), &program.main_module().global(id).name);
            part.copy.module.globals[id.index()].name = match role {
                Role::Copied | Role::StandIn => own_name(side, name),
                Role::Known => name.clone(),
                Role::Input => format!("input.{name}").into(),
            };
            part.roles.push((id, role));
        }
        Ok(part)
    }

    pub fn program(&self) -> &'a Program {
        self.evidence.setting.pair.program(self.side)
    }

    pub fn names<'n>(&'n self, locals: &'n [Local]) -> Names<'n> {
        Names { setting: &self.evidence.setting, side: self.side, locals }
    }

    fn call(&self, visit: &Visit) -> Option<&'a Call> {
        self.program().instruction(visit.site)?.operation.call()
    }

    fn event(execution: &'a Execution, visit: &Visit) -> Option<&'a UnknownCall> {
        let Event::Call(call) = execution.record.events.get(visit.event? as usize)? else { return None };
        Some(call)
    }

    fn callee(&self, visit: &Visit) -> Option<u32> {
        let (globals, module) = (&self.evidence.setting.pair.globals, self.program().main_module());
        let id = match (Self::event(self.execution, visit), self.call(visit)?.callee.as_global()) {
            (Some(event), _) if event.name.is_empty() => {
                event.arguments[0][0].provenance.outside_id()?.as_u64()? as u32
            }
            (Some(event), _) => globals.id(&event.name),
            (None, callee) => globals.id(&module.global(callee?).name),
        };
        Some(id).filter(|id| *id != 0)
    }

    fn role(&self, id: GlobalId) -> Role {
        let (pair, program) = (self.evidence.setting.pair, self.program());
        let (global, symbol) = (program.main_module().global(id), program.symbol_of(0, id));
        let is_library = |own| host::is_library(&global.name, own) || host::find(&global.name, own, program).is_some();
        match global.as_function() {
            _ if global.name.starts_with("_ZTI") && !global.is_defined() => Role::Known,
            None if global.as_variable().is_some()
                && !has_known_contents(global, pair.options(self.side).starts_program) =>
            {
                Role::Input
            }
            Some(_) if self.calls.contains_key(&pair.globals.id(&global.name)) => Role::StandIn,
            _ if global.is_defined() => Role::Copied,
            _ if global.is_intrinsic() || program.contract(symbol).is_ok_and(is_library) => Role::Known,
            _ if global.name.contains("personality") => Role::Known,
            _ => Role::StandIn,
        }
    }

    /// Whether an object of the input is called, and so has to be a function.
    pub fn is_called(&self, object: u32) -> bool {
        self.calls.contains_key(&object)
    }

    /// Whether the object is made at run time, so that the variable of its name only holds its address.
    pub fn has_handle(&self, id: u32) -> bool {
        id >= FIRST_ESCAPED || self.evidence.setting.objects.iter().any(|object| object.id == id && object.is_on_heap)
    }

    fn global(&self, id: u32) -> Option<GlobalId> {
        self.program().main_module().global_named(self.evidence.setting.pair.globals.name(id)?)
    }

    /// Without its `@`.
    pub fn object_name(&self, id: u32) -> String {
        let setting = &self.evidence.setting;
        let own = self.global(id).filter(|global| self.roles.iter().any(|(known, _)| known == global));
        match (own, setting.pair.globals.name(id), id.checked_sub(FIRST_ESCAPED)) {
            (Some(global), ..) => self.copy.module.global(global).name.to_string(),
            (_, Some(name), _) => format!("input.{name}"),
            (.., Some(index)) => format!("local.{}", index + 1),
            _ if self.is_called(id) => own_name(self.side, &format!("object.{}", setting.number(id))).to_string(),
            _ => format!("object.{}", setting.number(id)),
        }
    }

    /// The keywords that say where a variable lies, with a space after each.
    pub fn storage(&self, id: u32) -> String {
        let global = self.global(id).map(|global| self.program().main_module().global(global));
        let space =
            global.map(|own| own.address_space).filter(|space| *space != 0).map(|space| format!("addrspace({space}) "));
        let thread = global.and_then(|own| own.thread_local).map(|_| "thread_local ");
        format!("{}{}", thread.unwrap_or_default(), space.unwrap_or_default())
    }

    pub fn copies(&mut self, common: &mut Common) -> Vec<String> {
        common.types.extend(print_type_definitions(&self.copy.module).lines().map(String::from));
        let (program, mut definitions) = (self.program(), Vec::new());
        for (index, (id, role)) in self.roles.clone().into_iter().enumerate() {
            let name = self.copy.module.global(id).name.to_string();
            let linkage = if index == 0 { Linkage::External } else { Linkage::Internal };
            match role {
                Role::Copied => definitions.push(self.copy.print(id, linkage, true)),
                Role::Known if name.starts_with("llvm.dbg.") => {}
                Role::Known => {
                    _ = common.declarations.entry(name).or_insert(self.copy.print(id, Linkage::External, false))
                }
                Role::Input => {
                    let (size, align) = global_layout(program, program.symbol_of(0, id));
                    let storage =
                        self.storage(self.evidence.setting.pair.globals.id(&program.main_module().global(id).name));
                    let definition =
                        format!("{storage}global [{} x i8] zeroinitializer, align {align}", size.unwrap_or(0));
                    common
                        .variables
                        .insert(name.clone(), format!("{} = internal {definition}", print_name("@", &name)));
                }
                Role::StandIn => {}
            }
        }
        definitions
    }

    pub fn stand_ins(&mut self, common: &mut Common) -> Result<Vec<String>, String> {
        let (globals, module) = (&self.evidence.setting.pair.globals, self.program().main_module());
        let mut headers = Vec::new();
        for (id, _) in self.roles.clone().into_iter().filter(|(_, role)| *role == Role::StandIn) {
            let header = self.copy.print(id, Linkage::Internal, false).replacen("declare", "define", 1);
            headers.push((globals.id(&module.global(id).name), header, module.global(id).value_type));
        }
        for (&id, calls) in self.calls.iter().filter(|(id, _)| globals.get(**id).is_none()) {
            let call = self.call(calls[0].1).ok_or("a callee is called in an unknown way")?;
            let (name, ty) = (print_name("@", &self.object_name(id)), print_type(module, call.signature));
            let result =
                module.types.signature(call.signature).map(|own| print_type(module, own.result)).unwrap_or_default();
            let header =
                format!("define internal {} {result} {name}{}", call.convention, ty[result.len()..].trim_start());
            headers.push((id, header, call.signature));
        }
        Ok(headers.into_iter().map(|(id, header, ty)| self.stand_in(id, &header, ty, common)).collect())
    }

    /// It does what the input says for the call that it is, counting the calls to all stand-ins.
    fn stand_in(&self, id: u32, header: &str, ty: TypeId, common: &mut Common) -> String {
        let (module, calls) = (self.program().main_module(), self.calls.get(&id).map_or(&[][..], Vec::as_slice));
        let (parameters, result) =
            module.types.signature(ty).map_or((&[][..], TypeId::VOID), |own| (&own.parameters[..], own.result));
        let counter = common.variable("calls", "i32");
        let mut body = Body::new(self, common);
        body.label("entry");
        if !calls.is_empty() {
            let count = body.assign(format!("load i32, ptr {counter}"));
            let next = body.assign(format!("add i32 {count}, 1"));
            let cases: String =
                calls.iter().map(|(position, _)| format!(" i32 {0}, label %call.{0}", position + 1)).collect();
            body.push(format!("store i32 {next}, ptr {counter}"));
            body.push(format!("switch i32 {next}, label %other [{cases} ]"));
            for (position, visit) in calls {
                body.label(&format!("call.{}", position + 1));
                self.act(&mut body, id, visit, parameters, result);
            }
            body.label("other");
        }
        body.push(if result == TypeId::VOID {
            "ret void".into()
        } else {
            format!("ret {} zeroinitializer", print_type(module, result))
        });
        body.finish(header)
    }

    fn act(&self, body: &mut Body, callee: u32, visit: &'a Visit, parameters: &[TypeId], result: TypeId) {
        let (evidence, module) = (self.evidence, self.program().main_module());
        if let Some(event) = visit.event {
            body.say(&format!("  call {}(", self.names(&[]).object(callee)));
            let passed = |call: &'a UnknownCall| &call.arguments[usize::from(call.name.is_empty())..];
            let own = Self::event(self.execution, visit);
            let locals = own.map(|call| Local::escaped(&call.memory.escaped)).unwrap_or_default();
            for (index, (&ty, value)) in parameters.iter().zip(own.map_or(&[][..], passed)).enumerate() {
                let calls = evidence.before.executions.iter().filter_map(|before| Self::event(before, visit));
                let allowed: Vec<&Value> = calls.filter_map(|call| passed(call).get(index)).collect();
                body.say(if index == 0 { "" } else { ", " });
                body.show_value(&format!("%{index}"), ty, value, &allowed, &locals);
            }
            body.say(")\n");
            own.into_iter().for_each(|call| body.find_locals(&call.memory));
            let escaped = own.into_iter().flat_map(|call| (FIRST_ESCAPED..).zip(&call.memory.escaped));
            escaped.filter(|(_, local)| !local.kept.is_false()).for_each(|(id, _)| body.keep(id));
            if evidence.focus.event == Some(event as usize) {
                body.show_memory(self.execution);
            }
            if let Some(answer) = evidence.setting.answers.get(&event) {
                answer.writes.iter().for_each(|cell| body.store(cell));
                answer.frees.iter().for_each(|object| body.free(*object));
            }
        }
        let declared =
            self.global(callee).and_then(|id| module.function(id)).into_iter().flat_map(|own| &own.parameters);
        let passed = self.call(visit).into_iter().flat_map(|call| &call.arguments).map(|own| &own.attributes);
        let mut attributes = declared.map(|own| &own.attributes).enumerate().chain(passed.enumerate());
        if visit.behaviour.contains(Behaviour::IS_UB) {
            body.push("unreachable".into());
        } else if visit.behaviour.contains(Behaviour::NEVER_RETURNS) {
            body.leave("  never comes back\n");
        } else if visit.behaviour.contains(Behaviour::UNWINDS) {
            body.throw();
        } else {
            let value = match attributes.find(|(_, own)| own.has(Marker::Returned)) {
                Some((index, _)) => format!("{} %{index}", print_type(module, result)),
                None if visit.result.is_empty() && result != TypeId::VOID => {
                    format!("{} poison", print_type(module, result))
                }
                None => body.givens(result, &visit.result),
            };
            body.push(format!("ret {value}"));
        }
    }

    pub fn runner(&self, common: &mut Common) -> Result<String, String> {
        let (evidence, program, id) = (self.evidence, self.program(), self.roles[0].0);
        let (module, name) = (program.main_module(), print_name("@", &self.copy.module.global(id).name));
        let function = module.function(id).ok_or("the function is gone")?;
        let counter = (!self.calls.is_empty()).then(|| common.variable("calls", "i32"));
        let mut body = Body::new(self, common);
        body.label("entry");
        counter.into_iter().for_each(|counter| body.push(format!("store i32 0, ptr {counter}")));
        let objects = || evidence.setting.objects.iter().filter(|own| !own.is_read_only && !self.is_called(own.id));
        objects().for_each(|object| body.clear(object));
        objects().flat_map(|object| &object.cells).for_each(|cell| body.store(cell));
        let arguments = function.parameters.iter().zip(&evidence.setting.arguments).enumerate();
        let arguments =
            arguments.map(|(index, (own, value))| passed(module, function, index, body.givens(own.ty, value)));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let ty = print_type(module, if function.variadic { module.global(id).value_type } else { function.result });
        let call = format!("{} {ty} {name}({arguments})", function.convention).replacen("ccc ", "", 1);
        let call =
            if function.result == TypeId::VOID { format!("call {call}") } else { format!("%result = call {call}") };

        body.say(&format!("{}:\n", self.side));
        let unwinds = matches!(self.execution.ending, Ending::Unwind(_));
        if unwinds {
            body.push(format!("{} to label %returned unwind label %unwound", call.replacen("call ", "invoke ", 1)));
            body.label("unwound");
            body.assign("landingpad { ptr, i32 } catch ptr null".into());
            body.say("  unwind\n");
            body.show_memory_at_end(self.execution);
            body.push("ret void".into());
            body.label("returned");
        } else {
            body.push(call);
        }
        body.say("  return ");
        if let Ending::Return(value) = &self.execution.ending {
            let returned =
                |execution: &'a Execution| if let Ending::Return(own) = &execution.ending { Some(own) } else { None };
            let locals = self.execution.memory.as_ref().map(|view| Local::escaped(&view.escaped)).unwrap_or_default();
            let allowed: Vec<_> = evidence.before.executions.iter().filter_map(returned).collect();
            body.show_value("%result", function.result, value, &allowed, &locals);
        }
        body.say("\n");
        if !unwinds {
            body.show_memory_at_end(self.execution);
        }
        body.push("ret void".into());
        let personality = if unwinds { " personality ptr @__gxx_personality_v0" } else { "" };
        let text = body.finish(&format!("define internal void {}(){personality}", runner_name(self.side)));
        if unwinds {
            common.library("i32", "__gxx_personality_v0", "...");
        }
        Ok(text)
    }
}

/// An argument with the attributes that say how it is passed.
fn passed(module: &Module, function: &Function, index: usize, value: String) -> String {
    let parameter = &function.parameters[index];
    let is_abi = |own: &&Attribute| {
        matches!(own, Attribute::Typed(..) | Attribute::Is(Marker::ZeroExt | Marker::SignExt | Marker::InReg))
    };
    let attributes: String =
        parameter.attributes.iter().filter(is_abi).map(|own| format!(" {}", print_attribute(module, own))).collect();
    let (ty, rest) = value.split_at(print_type(module, parameter.ty).len().min(value.len()));
    format!("{ty}{attributes}{rest}")
}
