//! What two modules show to the linker and to other modules, apart from what their functions do.

use rustc_hash::FxHashSet;

use super::closure::for_each_global;
use crate::ir::{Constant, Global, GlobalId, GlobalKind, Linkage, Module, Name, Operand, Operation, UnnamedAddr};
use crate::support::{self, Kind, Mark, Marks, Meaning, Row};
use crate::syntax::{print_constant, print_name, print_type};

/// The code generator and the linker act on these. A pass may add to them.
const LINKED_METADATA: [&str; 3] = ["llvm.module.flags", "llvm.linker.options", "llvm.dependent-libraries"];
/// These go with the debug information or the profile.
const DEBUG_FLAGS: [&str; 5] = ["Debug Info Version", "Dwarf Version", "debug-info-", "CG Profile", "ProfileSummary"];

/// Each global that has changed in a way that others can see, with the change.
pub fn changes(modules @ [before, after]: [&Module; 2]) -> Vec<(Name, String)> {
    let mut changes = Vec::new();
    for (id, old) in before.globals_in_order().filter(|(_, old)| !old.linkage.is_local() && !old.is_intrinsic()) {
        let change = match after.global_named(&old.name) {
            _ if old.linkage == Linkage::Appending => change_of_list(modules, &old.name),
            Some(new) => change_of_global(modules, [id, new]),
            None => (!is_discardable(old)).then(|| format!("AFTER does not define {}", name(old))),
        };
        changes.extend(change.map(|change| (old.name.clone(), change)));
    }
    for (_, new) in after.globals_in_order().filter(|(_, new)| !is_discardable(new)) {
        let change = match before.global_named(&new.name).map(|id| before.global(id)) {
            None if new.linkage == Linkage::Appending => change_of_list(modules, &new.name),
            // No code that was linked with BEFORE can use it.
            None if new.as_variable().is_some_and(|variable| variable.constant) => None,
            old => old
                .is_none_or(|old| old.linkage.is_local())
                .then(|| format!("AFTER exports {}, and BEFORE does not", name(new))),
        };
        changes.extend(change.map(|change| (new.name.clone(), change)));
    }
    if before.assembly != after.assembly {
        changes.push(("module asm".into(), "AFTER has other `module asm`".into()));
    }
    if before.triple.as_ref().zip(after.triple.as_ref()).is_some_and(|(old, new)| old != new) {
        changes.push(("target triple".into(), "AFTER has another `target triple`".into()));
    }
    for list in LINKED_METADATA {
        let [old, new] = modules.map(|module| named_nodes(module, list));
        let lost =
            old.into_iter().find(|node| !new.contains(node) && !DEBUG_FLAGS.iter().any(|flag| node.contains(flag)));
        changes.extend(lost.map(|node| (list.into(), format!("AFTER drops `{node}` from !{list}"))));
    }
    changes
}

fn named_nodes(module: &Module, name: &str) -> Vec<String> {
    let nodes = module.named_metadata.iter().filter(|(own, _)| &**own == name).flat_map(|(_, nodes)| nodes);
    nodes.map(|node| support::metadata_text(module, node)).collect()
}

/// Whether no other module can count on this one to define it.
fn is_discardable(global: &Global) -> bool {
    let is_spare = matches!(global.linkage, Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::AvailableExternally);
    is_spare || global.linkage.is_local() || !global.is_defined()
}

/// A change to anything but the attributes and the body of a function. The two need not have one name.
pub fn change_of_global(modules: [&Module; 2], ids: [GlobalId; 2]) -> Option<String> {
    let [old, new] = [0, 1].map(|side| modules[side].global(ids[side]));
    if old.linkage.is_local() && new.linkage.is_local() || old.name != new.name {
        let own = |side: usize| of_contents(modules[side], modules[side].global(ids[side]));
        return own(0).changes_to(&own(1)).next().map(|change| change.describe(name(new)));
    }
    if old.is_defined() && !new.is_defined() {
        return (!is_discardable(old) || old.linkage.is_local())
            .then(|| format!("AFTER does not define {}", name(old)));
    }
    if !old.is_defined() && new.is_defined() {
        return Some(format!("AFTER defines {}, which BEFORE only declares", name(old)));
    }
    let [known, marks] = [0, 1].map(|side| properties(modules[side], modules[side].global(ids[side])));
    let change = known.changes_to(&marks).next().map(|change| change.describe(name(new)));
    change.or_else(|| change_of_alignment(modules, [old, new])).or_else(|| {
        let is_same =
            value(old).zip(value(new)).is_none_or(|(old, new)| are_alike(modules, [old, new], &mut Default::default()));
        let what = if old.as_variable().is_some() { "initializer" } else { "target" };
        (!is_same).then(|| format!("AFTER gives {} another {what}", name(new)))
    })
}

/// A definition may get more, and a declaration may assume less.
fn change_of_alignment(modules: [&Module; 2], globals @ [old, _]: [&Global; 2]) -> Option<String> {
    let [known, align] = [0, 1].map(|side| {
        let natural = globals[side].as_variable().and_then(|_| modules[side].abi_align(globals[side].value_type));
        globals[side].align.or(natural).unwrap_or(1)
    });
    let is_own = old.is_defined() && !old.linkage.is_interposable();
    let is_safe = align == known || if align > known { is_own } else { !old.is_defined() };
    (!is_safe).then(|| format!("AFTER changes the `align` of {} from {known} to {align}", name(old)))
}

fn value(global: &Global) -> Option<&Operand> {
    global.operands().next().filter(|_| global.as_function().is_none())
}

fn properties(module: &Module, global: &Global) -> Marks {
    let Global {
        name: _,
        kind,
        value_type,
        address_space,
        linkage,
        visibility,
        dso_local,
        dll_storage,
        thread_local,
        unnamed_addr,
        align: _,
        comdat,
        properties: _,
        metadata: _,
        span: _,
    } = global;
    let mut marks = of_contents(module, global);
    let mut state = |keyword: &str, text: String| add_property(&mut marks, keyword, text);
    state(&linkage.to_string(), linkage.to_string());
    state(&visibility.to_string(), format!("{visibility} visibility"));
    state("addrspace", format!("addrspace({address_space})"));
    dll_storage.iter().for_each(|storage| state(storage, storage.to_string()));
    thread_local.iter().for_each(|model| state("thread_local", format!("thread_local({model})")));
    if let Some((name, selection)) = module.comdats.iter().find(|(name, _)| Some(name) == comdat.as_ref()) {
        state("comdat", format!("comdat(${name}) of kind {selection}"));
    }
    let flags = [
        ("dso_local", *dso_local),
        ("unnamed_addr", *unnamed_addr == Some(UnnamedAddr::Global)),
        ("constant", global.as_variable().is_some_and(|variable| variable.constant)),
        ("alias", matches!(kind, GlobalKind::Alias(_))),
        ("ifunc", matches!(kind, GlobalKind::IFunc(_))),
    ];
    flags.into_iter().filter(|(_, is_set)| *is_set).for_each(|(keyword, _)| state(keyword, keyword.into()));
    if global.is_defined() {
        let size = module.alloc_size(*value_type, 1).filter(|_| global.as_function().is_none());
        state("", size.map_or_else(|| print_type(module, *value_type), |size| format!("a size of {size} bytes")));
    }
    marks
}

/// The properties that matter even where no other module can name it.
fn of_contents(module: &Module, global: &Global) -> Marks {
    let mut marks = support::marks_of_attachments(module, &global.metadata);
    for (keyword, value) in &global.properties {
        add_property(
            &mut marks,
            keyword,
            value.as_ref().map_or(keyword.to_string(), |value| format!("{keyword} \"{value}\"")),
        );
    }
    if let Some(variable) = global.as_variable() {
        if variable.externally_initialized {
            add_property(&mut marks, "externally_initialized", "externally_initialized".into());
        }
        for attribute in variable.attributes.iter() {
            add_property(&mut marks, attribute.keyword(), crate::syntax::print_attribute(module, attribute));
        }
    }
    let Some(function) = global.as_function() else { return marks };
    for (keyword, value) in
        [("prefix", &function.prefix), ("prologue", &function.prologue), ("personality", &function.personality)]
    {
        value.iter().for_each(|value| {
            add_property(&mut marks, keyword, format!("{keyword} {}", print_constant(module, value)))
        });
    }
    marks
}

fn add_property(marks: &mut Marks, keyword: &str, text: String) {
    let Row { meaning, safe } = Row::of(Kind::Property, keyword);
    if meaning != Meaning::Hint {
        marks.state(Mark::whole(text, safe));
    }
}

/// Whether two constants are the same but for the names of the internal variables that they lead to.
fn are_alike(modules: [&Module; 2], constants: [&Operand; 2], assumed: &mut FxHashSet<[GlobalId; 2]>) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let mut mentioned = Vec::new();
        for_each_global(constants[side], &mut |id| mentioned.push(id));
        mentioned
    });
    let text = |side: usize, mentioned: &[GlobalId], is_nameless: bool| {
        let mut names: Vec<_> =
            mentioned.iter().filter(|_| is_nameless).map(|id| name(modules[side].global(*id))).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        names.iter().fold(print_constant(modules[side], constants[side]), |text, name| text.replace(name, "@"))
    };
    let is_same_text =
        [false, true].into_iter().any(|is_nameless| text(0, &old, is_nameless) == text(1, &new, is_nameless));
    is_same_text
        && old.into_iter().zip(new).all(|(old, new)| {
            let [first, second] = [modules[0].global(old), modules[1].global(new)];
            match value(first).zip(value(second)).filter(|_| first.linkage.is_local() && second.linkage.is_local()) {
                Some((first, second)) => !assumed.insert([old, new]) || are_alike(modules, [first, second], assumed),
                None => first.name == second.name,
            }
        })
}

/// `llvm.used` may grow, and a constructor or a destructor that does nothing may go.
pub fn change_of_list(modules: [&Module; 2], list: &str) -> Option<String> {
    let [old, new] = modules.map(|module| entries(module, list));
    let is_kept = if list.ends_with(".used") { old.iter().all(|entry| new.contains(entry)) } else { old == new };
    (!is_kept).then(|| format!("AFTER has other entries in {}", print_name("@", list)))
}

fn entries(module: &Module, list: &str) -> Vec<String> {
    let Some(Constant::Aggregate(entries)) =
        module.global_named(list).and_then(|id| value(module.global(id))?.as_constant())
    else {
        return Vec::new();
    };
    let does_nothing = |entry: &Operand| {
        let Some(Constant::Aggregate(fields)) = entry.as_constant() else { return false };
        let function = fields.get(1).and_then(|field| module.function(field.as_global()?));
        function
            .and_then(|function| function.instructions().next())
            .is_some_and(|first| first.operation == Operation::Ret(None))
    };
    entries.iter().filter(|entry| !does_nothing(entry)).map(|entry| print_constant(module, entry)).collect()
}

fn name(global: &Global) -> String {
    print_name("@", &global.name)
}
