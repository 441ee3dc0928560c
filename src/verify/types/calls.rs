//! Calls against their signatures, and against the intrinsics that they name.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::ir::{Call, Constant, Global, LocalId, Marker, TailCall, TypeId};
use crate::verify::intrinsics;

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &Call, caller: &Global, allocas: &FxHashSet<LocalId>) {
        let Some(signature) = self.types.signature(call.signature) else { return };
        let (wanted, given) = (signature.parameters.len(), call.arguments.len());
        if given < wanted || given > wanted && !signature.variadic {
            return self
                .findings
                .add(self.span, format!("the call's type has {wanted} parameters, but it passes {given}"));
        }
        for (argument, &parameter) in call.arguments.iter().zip(&*signature.parameters) {
            self.require_type("an argument", argument.operand.ty, parameter);
        }
        let arguments = call.arguments.iter().map(|argument| (argument.operand.ty, &argument.attributes));
        self.signature_attributes(&call.attributes, (signature.result, &call.result_attributes), arguments);

        match call.callee.as_global().map(|callee| self.module.global(callee)).filter(|callee| callee.is_intrinsic()) {
            Some(intrinsic) => self.intrinsic_call(call, intrinsic, allocas),
            None => {
                let is_special = |ty: &TypeId| matches!(*ty, TypeId::METADATA | TypeId::TOKEN);
                self.require(
                    !signature.parameters.iter().any(is_special),
                    "only an intrinsic can take metadata or a token",
                );
                if call.tail == Some(TailCall::MustTail) {
                    self.must_tail(call, caller);
                }
            }
        }
    }

    fn intrinsic_call(&mut self, call: &Call, intrinsic: &Global, allocas: &FxHashSet<LocalId>) {
        if call.signature != intrinsic.value_type {
            return self.require_type("the type of a call to this intrinsic", call.signature, intrinsic.value_type);
        }
        if let Some(problem) = intrinsics::problem(self.module, &intrinsic.name, call) {
            return self.findings.add(self.span, problem);
        }
        for (argument, parameter) in
            call.arguments.iter().zip(intrinsic.as_function().into_iter().flat_map(|function| &function.parameters))
        {
            let operand = &argument.operand;
            if parameter.attributes.has(Marker::ImmArg) && self.types.vector_length(operand.ty).is_none() {
                let is_literal = matches!(
                    operand.as_constant(),
                    Some(Constant::Int(_) | Constant::Float(_) | Constant::Expression(_))
                );
                self.require(is_literal, "an `immarg` argument must be a literal");
            }
            if intrinsic.name.starts_with("llvm.lifetime.") {
                let is_alloca = operand.as_local().is_some_and(|local| allocas.contains(&local));
                self.require(
                    is_alloca || operand.as_constant() == Some(&Constant::Poison),
                    "a lifetime marker must name an `alloca`",
                );
            }
        }
    }

    fn must_tail(&mut self, call: &Call, caller: &Global) {
        let Some(function) = caller.as_function() else { return };
        self.require(
            call.convention == function.convention,
            "a `musttail` call must have its caller's calling convention",
        );
        if !matches!(call.convention.to_string().as_str(), "tailcc" | "swifttailcc") {
            self.require_type("the type of a `musttail` call", call.signature, caller.value_type);
        }
    }
}
