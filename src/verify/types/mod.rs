//! The `types` check: everything is used as its type allows.

mod attributes;
mod calls;
mod globals;
mod memory;
mod metadata;
mod values;

use rustc_hash::FxHashSet;

use super::Findings;
use crate::ir::{
    Attribute, Constant, Flags, Function, Global, Instruction, LocalId, Module, Operand, Operation, Positions, Span,
    Type, TypeId, Types, Value,
};
use crate::syntax::{print_name, print_type};

/// The lists of attributes that fit a position, by address. A few are shared by most calls.
pub(super) type Placed = FxHashSet<(*const Attribute, Positions)>;

pub(super) fn check(module: &Module, global: &Global, placed: &mut Placed, findings: &mut Findings) {
    let mut checker = Checker { module, types: &module.types, placed, findings, span: global.span };
    checker.global(global);
    if let Some(function) = global.as_function() {
        checker.body(global, function);
    }
}

struct Checker<'a> {
    module: &'a Module,
    types: &'a Types,
    placed: &'a mut Placed,
    findings: &'a mut Findings,
    /// What is being checked.
    span: Span,
}

impl Checker<'_> {
    fn require(&mut self, holds: bool, message: &str) {
        if !holds {
            self.findings.add(self.span, message);
        }
    }

    /// Reports "`subject` must be `wanted`, not `ty`".
    fn require_kind(&mut self, holds: bool, subject: &str, wanted: &str, ty: TypeId) {
        if !holds && !self.findings.is_full() {
            self.findings.add(self.span, format!("{subject} must be {wanted}, not `{}`", print_type(self.module, ty)));
        }
    }

    fn require_type(&mut self, subject: &str, found: TypeId, wanted: TypeId) {
        if found != wanted && !self.findings.is_full() {
            self.require_kind(false, subject, &format!("`{}`", print_type(self.module, wanted)), found);
        }
    }

    fn require_pointer(&mut self, subject: &str, ty: TypeId) {
        self.require_kind(self.is_pointer(ty), subject, "a pointer", ty);
    }

    fn require_integer(&mut self, subject: &str, ty: TypeId) {
        self.require_kind(matches!(self.types[ty], Type::Int(_)), subject, "an integer", ty);
    }

    fn require_sized(&mut self, subject: &str, ty: TypeId) {
        self.require_kind(self.module.is_sized(ty), subject, "a type with a size", ty);
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Pointer(_))
    }

    /// Whether fast-math flags and `nofpclass` apply to it.
    fn holds_floats(&self, mut ty: TypeId) -> bool {
        if let Type::Struct { fields, .. } = &self.types[ty] {
            return fields.iter().all(|&field| field == fields[0])
                && fields.first().is_some_and(|&field| self.types.float_format(field).is_some());
        }
        while let Type::Array { element, .. } = self.types[ty] {
            ty = element;
        }
        self.types.float_format(ty).is_some()
    }

    fn body(&mut self, global: &Global, function: &Function) {
        let is_alloca = |instruction: &&Instruction| matches!(instruction.operation, Operation::Alloca { .. });
        let allocas: FxHashSet<LocalId> =
            function.instructions().filter(is_alloca).filter_map(|alloca| alloca.result).collect();
        for instruction in function.instructions() {
            let Instruction { operation, ty, .. } = instruction;
            self.span = instruction.span;
            let callee = operation.call().map(|call| &call.callee);
            operation.for_each_operand(|operand| match operand.value {
                Value::Local(_) => self.local(function, operand),
                Value::Constant(Constant::Int(_)) => {}
                _ => self.constants(operand, callee.is_some_and(|callee| std::ptr::eq(callee, operand))),
            });
            instruction.for_each_described(&mut |operand| self.local(function, operand));
            self.value_operation(operation, *ty);
            self.memory_operation(operation, *ty);
            self.control_operation(function, operation);
            if let Some(call) = operation.call() {
                self.call(call, global, &allocas);
            }
            if instruction.flags.intersects(Flags::FAST)
                && !matches!(operation, Operation::FCmp { .. } | Operation::Binary { .. })
            {
                self.require_kind(self.holds_floats(*ty), "a result with fast-math flags", "floating-point", *ty);
            }
            self.attachments(instruction);
        }
    }

    fn local(&mut self, function: &Function, operand: &Operand) {
        let Value::Local(local) = operand.value else { return };
        let local = function.local(local);
        if local.ty != operand.ty && local.ty != TypeId::VOID && !self.findings.is_full() {
            let [defined, used] = [local.ty, operand.ty].map(|ty| print_type(self.module, ty));
            self.findings.add(
                self.span,
                format!("`{}` has type `{defined}`, but is used as `{used}`", print_name("%", &local.name)),
            );
        }
    }

    fn constants(&mut self, operand: &Operand, is_callee: bool) {
        operand.for_each_constant(&mut |ty, constant| match constant {
            Constant::Global(id)
            | Constant::DsoLocalEquivalent(id)
            | Constant::NoCfi(id)
            | Constant::BlockAddress(id, _) => {
                let global = self.module.global(*id);
                if self.types.address_space(ty) != Some(global.address_space) {
                    let (name, space) = (print_name("@", &global.name), global.address_space);
                    self.require_kind(false, &format!("`{name}`"), &format!("a pointer to address space {space}"), ty);
                }
                let is_bundled = global.name.starts_with("llvm.objc.");
                self.require(is_callee || is_bundled || !global.is_intrinsic(), "an intrinsic can only be called");
            }
            Constant::InlineAsm(_) => self.require(is_callee, "inline assembly can only be called"),
            Constant::Expression(expression) => self.value_operation(&expression.operation, ty),
            _ => {}
        });
    }

    fn control_operation(&mut self, function: &Function, operation: &Operation) {
        match operation {
            Operation::Ret(value) => {
                self.require_type(
                    "what this function returns",
                    value.as_ref().map_or(TypeId::VOID, |value| value.ty),
                    function.result,
                );
            }
            Operation::CondBr { condition, .. } => self.require_type("the condition", condition.ty, TypeId::I1),
            Operation::IndirectBr { address, .. } => self.require_pointer("the address", address.ty),
            Operation::Switch { value, cases, .. } => {
                let is_whole = matches!(self.types[value.ty], Type::Int(_) | Type::Byte(_));
                self.require_kind(is_whole, "what a `switch` tests", "an integer", value.ty);
                let mut seen = FxHashSet::default();
                for (case, _) in cases {
                    self.require_type("a case", case.ty, value.ty);
                    match case.as_integer() {
                        Some(number) if !seen.insert(number) => {
                            self.findings.add(self.span, format!("the case {number} occurs twice"))
                        }
                        number => self.require(number.is_some(), "a case must be an integer literal"),
                    }
                }
            }
            Operation::LandingPad { cleanup, clauses } => {
                self.require(*cleanup || !clauses.is_empty(), "a `landingpad` needs `cleanup` or a clause");
                for clause in clauses {
                    match (clause.filter, clause.value.ty) {
                        (true, ty) => {
                            self.require_kind(matches!(self.types[ty], Type::Array { .. }), "a filter", "an array", ty)
                        }
                        (false, ty) => self.require_pointer("what is caught", ty),
                    }
                }
            }
            _ => {}
        }
    }
}
