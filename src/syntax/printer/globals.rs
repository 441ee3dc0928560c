//! The top level of a module.

use super::instructions::convention;
use super::values::{address_space, braces};
use super::{Printer, commas, joined, optional, when, words};
use crate::ir::{Function, Global, GlobalKind, Linkage, LocalId, Name, Operand, Type, Variable, Visibility};
use crate::syntax::print_name;

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

fn linkage_keywords(global: &Global) -> String {
    let is_implied = global.linkage == Linkage::External && (global.is_defined() || global.as_function().is_some());
    words![
        when(!is_implied, global.linkage.into()),
        when(global.dso_local, "dso_local"),
        when(global.visibility != Visibility::Default, global.visibility.into()),
        optional(global.dll_storage),
    ]
}

/// In the order that a function's header needs.
fn properties(global: &Global) -> impl Iterator<Item = String> {
    let written = move |is_gc: bool| {
        let chosen = global.properties.iter().filter(move |(key, _)| (*key == "gc") == is_gc);
        chosen.map(|(key, value)| words![key, optional(value.as_ref().map(|value| format!("\"{value}\"")))])
    };
    let comdat = global.comdat.as_ref().map(|name| format!("comdat({})", print_name("$", name)));
    written(false).chain(comdat).chain(global.align.map(|align| format!("align {align}"))).chain(written(true))
}

impl Printer<'_> {
    pub(super) fn module(self) -> String {
        let module = self.module;
        let setting = |key: &str, value: &Option<Name>| value.as_ref().map(|value| format!("{key} = \"{value}\""));
        let header = [
            setting("source_filename", &module.source_filename),
            setting("target datalayout", &module.layout.text),
            setting("target triple", &module.triple),
        ];
        let assembly = module.assembly.iter().map(|line| format!("module asm \"{line}\""));
        let comdats = module.comdats.iter().map(|(name, kind)| format!("{} = comdat {kind}", print_name("$", name)));
        let named =
            module.named_metadata.iter().map(|(name, nodes)| format!("!{name} = !{{{}}}", self.metadata_list(nodes)));
        let nodes =
            module.metadata.sorted().into_iter().map(|(number, node)| format!("!{number} = {}", self.node(node)));
        let globals: Vec<_> = module.globals_in_order().map(|(_, global)| global).collect();
        let is_one_line = |global: &Global| global.as_function().is_none_or(|function| !function.is_defined());
        let paragraphs = globals.chunk_by(|first, second| is_one_line(first) && is_one_line(second));
        let globals = paragraphs.map(|globals| lines(globals.iter().map(|global| self.global(global))));
        let opening = [lines(header.into_iter().flatten().chain(assembly)), self.type_definitions(), lines(comdats)];
        joined("\n", opening.into_iter().chain(globals).chain([lines(named.chain(nodes))]))
    }

    pub(super) fn type_definitions(self) -> String {
        let definition = |(id, ty): (_, &Type)| match ty {
            Type::Opaque(_) => Some(format!("{} = type opaque", self.ty(id))),
            Type::Struct { name: Some(_), fields, packed } => {
                Some(format!("{} = type {}", self.ty(id), braces(self.types(fields), *packed)))
            }
            _ => None,
        };
        let mut definitions: Vec<_> = self.module.types.iter().filter_map(definition).collect();
        definitions.sort();
        lines(definitions)
    }

    pub(super) fn global(self, global: &Global) -> String {
        let indirect =
            |kind, target: &Operand| format!("{kind} {}, {}", self.ty(global.value_type), self.aliasee(target));
        let (definition, attributes) = match &global.kind {
            GlobalKind::Function(function) => {
                return Printer { function: Some(function), ..self }.function(global, function);
            }
            GlobalKind::Variable(variable) => (self.variable(global, variable), self.attributes(&variable.attributes)),
            GlobalKind::Alias(target) => (indirect("alias", target), String::new()),
            GlobalKind::IFunc(target) => (indirect("ifunc", target), String::new()),
        };
        let thread_local =
            global.thread_local.map(|model| format!("thread_local({model})").replace("(generaldynamic)", ""));
        let start = words![
            print_name("@", &global.name),
            "=",
            linkage_keywords(global),
            optional(thread_local),
            optional(global.unnamed_addr),
            definition
        ];
        words![commas([start, commas(properties(global)), self.attachments(", ", &global.metadata)]), attributes]
    }

    /// An expression stands here without its type.
    fn aliasee(self, target: &Operand) -> String {
        match target.as_constant() {
            Some(crate::ir::Constant::Expression(_)) => self.value(target),
            _ => self.operand(target),
        }
    }

    fn variable(self, global: &Global, variable: &Variable) -> String {
        words![
            address_space(global.address_space, 0),
            when(variable.externally_initialized, "externally_initialized"),
            if variable.constant { "constant" } else { "global" },
            self.ty(global.value_type),
            optional(variable.initializer.as_ref().map(|initializer| self.value(initializer))),
        ]
    }

    fn function(self, global: &Global, function: &Function) -> String {
        let parameters = function.parameters.iter().zip(0..).map(|(parameter, index)| {
            let name = function.is_defined().then(|| self.local(LocalId(index)));
            words![self.ty(parameter.ty), self.attributes(&parameter.attributes), optional(name)]
        });
        let parameters = commas(parameters.chain([when(function.variadic, "...").into()]));
        let constant =
            |key: &str, value: &Option<Operand>| optional(value.as_ref().map(|value| words![key, self.operand(value)]));
        let header = words![
            linkage_keywords(global),
            convention(function.convention),
            self.attributes(&function.result_attributes),
            self.ty(function.result),
            format!("{}({parameters})", print_name("@", &global.name)),
            optional(global.unnamed_addr),
            address_space(global.address_space, self.module.layout.program_address_space),
            self.attributes(&function.attributes),
            joined(" ", properties(global)),
            constant("prefix", &function.prefix),
            constant("prologue", &function.prologue),
            constant("personality", &function.personality),
        ];
        let attachments = self.attachments(" ", &global.metadata);
        if !function.is_defined() {
            return words!["declare", attachments, header];
        }
        let blocks = function.blocks.iter().map(|block| {
            let statements = block.instructions.iter().flat_map(|instruction| {
                let records = instruction.debug_records.iter();
                let records =
                    records.map(|record| format!("    #{}({})", record.kind, self.metadata_list(&record.arguments)));
                records.chain([format!("  {}", self.instruction(instruction, true))])
            });
            format!("{}:\n{}", print_name("", &block.name), lines(statements))
        });
        format!("{} {{\n{}}}", words!["define", header, attachments], joined("\n", blocks))
    }
}
