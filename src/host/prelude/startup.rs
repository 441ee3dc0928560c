//! The function that a program starts in.

use std::cmp::Ordering;

use crate::ir::{Constant, Global, GlobalId, GlobalKind, Module, Operand, Type};
use crate::lower::Program;

pub const NAME: &str = "__mayhap_start";
const DEFAULT_PRIORITY: u64 = 65535;

/// A function, by its module and its place there.
#[derive(Clone, Copy)]
struct Target(usize, GlobalId);

/// Its IR, or nothing if there is no `main` that it could call.
pub fn function(program: &Program) -> String {
    body(program).map(|body| format!("define void @{NAME}() {{\n{body}  unreachable\n}}\n")).unwrap_or_default()
}

fn body(program: &Program) -> Option<String> {
    let main = program.symbol(program.named("main")?);
    let main = Target(main.module, main.global);
    let module = &program.modules[main.0];
    let result = module.function(main.1).filter(|main| main.is_defined())?.result;

    let mut text = String::from("  %argc = call i32 @__mayhap_argc()\n  %argv = call ptr @__mayhap_argv()\n");
    if program.named("environ").is_some() {
        text += "  call ptr @__mayhap_environment()\n";
    }
    for (index, destructor) in listed(program, "llvm.global_dtors", ".fini_array").enumerate() {
        text += &address(&format!("destructor{index}"), destructor);
        text += &format!("  call void @__mayhap_at_exit(ptr %destructor{index})\n");
    }
    for (index, constructor) in listed(program, "llvm.global_ctors", ".init_array").enumerate() {
        text += &call(program, &format!("constructor{index}"), constructor)?;
    }
    text += &call(program, "main", main)?;
    let int = crate::host::target::int_width(program);
    let Some(width) = module.types.int_width(result) else { return Some(text + "  call void @__mayhap_exit(int 0)\n") };
    Some(text + &resize("status", "main.result", width, int) + "  call void @__mayhap_exit(int %status)\n")
}

fn resize(name: &str, value: &str, from: u32, to: u32) -> String {
    let cast = match from.cmp(&to) {
        Ordering::Less => "zext",
        Ordering::Equal => "bitcast",
        Ordering::Greater => "trunc",
    };
    format!("  %{name} = {cast} i{from} %{value} to i{to}\n")
}

fn address(name: &str, Target(module, global): Target) -> String {
    format!("  %{name} = call ptr @__mayhap_global(i32 {module}, i32 {})\n", global.0)
}

/// Passes as many of `argc`, `argv` and the environment as the function takes.
fn call(program: &Program, name: &str, target: Target) -> Option<String> {
    let module = &program.modules[target.0];
    let function = module.function(target.1)?;
    let mut text = address(name, target);
    let (mut types, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in function.parameters.iter().enumerate() {
        let (ty, value) = match (index, &module.types[parameter.ty]) {
            (0, &Type::Int(width)) => {
                text += &resize(&format!("{name}.argc"), "argc", 32, width);
                (format!("i{width}"), format!("%{name}.argc"))
            }
            (1, Type::Pointer(0)) => ("ptr".to_string(), "%argv".into()),
            (2, Type::Pointer(0)) => {
                text += &format!("  %{name}.environment = call ptr @__mayhap_environment()\n");
                ("ptr".into(), format!("%{name}.environment"))
            }
            _ => return None,
        };
        arguments.push(format!("{ty} {value}"));
        types.push(ty);
    }
    types.extend(function.variadic.then(|| "...".into()));
    let (assignment, result) = match module.types[function.result] {
        Type::Void => (String::new(), "void".into()),
        Type::Int(width) => (format!("%{name}.result = "), format!("i{width}")),
        _ => return None,
    };
    let (convention, types, arguments) = (function.convention.0, types.join(", "), arguments.join(", "));
    Some(text + &format!("  {assignment}call cc {convention} {result} ({types}) %{name}({arguments})\n"))
}

/// The functions in each module's `list` and in its `section`, by rising priority.
fn listed(program: &Program, list: &str, section: &str) -> impl Iterator<Item = Target> {
    let mut all = Vec::new();
    for (index, module) in program.modules.iter().enumerate() {
        let entries = module.globals.iter().flat_map(|global| entries(module, global, list, section));
        all.extend(entries.map(|(priority, function)| (priority, Target(index, function))));
    }
    all.sort_by_key(|&(priority, _)| priority);
    all.into_iter().map(|(_, target)| target)
}

fn entries(module: &Module, global: &Global, list: &str, section: &str) -> Vec<(u64, GlobalId)> {
    let Some(initializer) = global.as_variable().and_then(|variable| variable.initializer.as_ref()) else {
        return Vec::new();
    };
    if *global.name == *list {
        let entry = |entry| Some((elements(entry).first()?.uniform_u64()?, callee(module, elements(entry).get(1)?)?));
        return elements(initializer).iter().filter_map(entry).collect();
    }
    let own = global.properties.iter().find(|(key, _)| *key == "section").and_then(|(_, name)| name.as_deref());
    let Some(suffix) = own.and_then(|own| own.strip_prefix(section)) else { return Vec::new() };
    let priority = suffix.trim_start_matches('.').parse().unwrap_or(DEFAULT_PRIORITY);
    elements(initializer).iter().filter_map(|element| Some((priority, callee(module, element)?))).collect()
}

/// A scalar is its own one element.
fn elements(operand: &Operand) -> &[Operand] {
    if let Some(Constant::Aggregate(elements)) = operand.as_constant() {
        elements
    } else {
        std::slice::from_ref(operand)
    }
}

/// The function that `operand` names, perhaps through an alias.
fn callee(module: &Module, operand: &Operand) -> Option<GlobalId> {
    let global = operand.as_global()?;
    if let GlobalKind::Alias(aliasee) = &module.global(global).kind { aliasee.as_global() } else { Some(global) }
}
