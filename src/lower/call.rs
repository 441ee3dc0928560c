//! Calls and intrinsics.

use super::constant::Constants;
use super::{Call, Callee, Contract, Edge, Lowered, Source, metadata};
use crate::caveat::Caveat;
use crate::ir::{self, Constant, Instruction, Marker, TailCall};
use crate::rules::intrinsic::{self, Effect, Resolution};
use crate::support;

impl Constants<'_> {
    pub fn call(
        &self,
        instruction: &Instruction,
        call: &ir::Call,
        edges: Option<[Edge; 2]>,
    ) -> Lowered<(Call, Vec<Source>)> {
        let mut operands = self.sources(call.arguments.iter().map(|argument| &argument.operand))?;
        let declared = call.callee.as_global().map(|global| self.module.global(global));
        let is_foreign = |global: &&ir::Global| global.is_intrinsic() && !intrinsic::is_documented(&global.name);
        let foreign = declared.filter(is_foreign).filter(|_| self.program.target.watches_types);
        // It does nothing to memory as a program sees it, and may still not be removed.
        let is_cache_flush =
            |global: &&ir::Global| self.program.target.watches_types && &*global.name == "llvm.clear_cache";
        let callee = match (call.callee.as_constant(), declared) {
            (Some(Constant::InlineAsm(assembly)), _) => self.assembly(assembly, instruction, call),
            (_, Some(global)) if foreign.is_some() || is_cache_flush(&global) => {
                Callee::UnknownAssembly(global.name.clone())
            }
            (_, Some(global)) if global.is_intrinsic() => self.intrinsic(&global.name, instruction, call)?,
            _ => match self.source(&call.callee)? {
                Source::Symbol(symbol, _) if self.program.function(symbol).is_some() => Callee::Direct(symbol),
                pointer => {
                    operands.push(pointer);
                    Callee::Indirect
                }
            },
        };
        let mut contract = Contract::of_call(self.module, call, self.environment.vscale)?;
        self.add_promises(instruction, &mut contract.result);
        if let Some(Constant::InlineAsm(assembly)) = call.callee.as_constant() {
            contract.nounwind |= !assembly.keywords.iter().any(|keyword| &**keyword == "unwind");
        }
        if foreign.is_some() {
            contract.result.caveat = Some(Caveat::ForeignIntrinsic);
        }
        let is_variadic = contract.variadic;
        let aliasing = self.aliasing(instruction);
        let is_opaque = matches!(callee, Callee::Direct(_) | Callee::Indirect | Callee::UnknownAssembly(_));
        let may_have_body = matches!(callee, Callee::Indirect) || declared.is_some_and(|global| global.is_defined());
        if self.program.target.watches_types && may_have_body && aliasing.is_some() {
            contract.result.caveat = Some(Caveat::AliasingOnCall);
        }
        if declared.is_some_and(|global| global.is_defined())
            && call.bundles.iter().any(|bundle| &*bundle.tag != "funclet")
        {
            contract.result.caveat.get_or_insert(Caveat::OperandBundle);
        }
        let has_marks = self.program.target.watches_types && is_opaque;
        let leaves_default_space =
            |argument: &ir::Argument| self.module.types.address_space(argument.operand.ty).is_some_and(|own| own != 0);
        let null_is_valid = self.null_is_valid || !is_opaque && call.arguments.iter().any(leaves_default_space);
        let bundles = call.bundles.iter().map(|bundle| Ok((bundle.tag.clone(), self.sources(&bundle.operands)?)));
        let declared_no_builtin = declared
            .and_then(|global| global.as_function())
            .is_some_and(|function| function.attributes.has(Marker::NoBuiltin));
        let ignores = |key: &str| self.attributes.string(key).is_some();
        let ignores_library =
            ignores("no-builtins") || declared.is_some_and(|global| ignores(&format!("no-builtin-{}", global.name)));
        let lowered = Call {
            callees: if matches!(callee, Callee::Indirect) { self.callees(instruction)? } else { None },
            callee,
            contract,
            bundles: bundles.collect::<Lowered<_>>()?,
            edges: edges.map(Box::new),
            labels: Vec::new(),
            forwards: call.tail == Some(TailCall::MustTail) && is_variadic,
            float_flags: self.float_flags(instruction.ty, instruction.flags),
            tail: matches!(call.tail, Some(TailCall::Tail | TailCall::MustTail)),
            no_builtin: (declared_no_builtin || call.attributes.has(Marker::NoBuiltin))
                && !call.attributes.has(Marker::Builtin)
                || ignores_library,
            marks: has_marks.then(|| support::marks_of_call(self.module, instruction, call)).unwrap_or_default().into(),
            aliasing,
            null_is_valid,
        };
        Ok((lowered, operands))
    }

    fn intrinsic(&self, name: &str, instruction: &Instruction, call: &ir::Call) -> Lowered<Callee> {
        let flags = metadata::flags(instruction);
        let site = intrinsic::Call { arguments: &call.arguments, result: instruction.ty, flags };
        if name.starts_with("llvm.vscale") {
            self.check_vscale()?;
        }
        Ok(match intrinsic::resolve(self.module, name, &site, &self.environment) {
            Resolution::Pure(rule) => Callee::Pure(Box::new(rule)),
            Resolution::Rearrange(picks) => Callee::Rearrange(picks),
            Resolution::Effect(Effect::NoAliasScopeDecl) => {
                match call.arguments.first().and_then(|list| list.operand.as_constant()) {
                    Some(Constant::Metadata(list)) => {
                        Callee::DeclareScopes(self.module.tuple(list).iter().filter_map(metadata::number).collect())
                    }
                    _ => Callee::Effect(Effect::Nothing),
                }
            }
            Resolution::Effect(effect) => Callee::Effect(effect),
            Resolution::Unsupported(reason) => return Err(format!("@{name} ({reason})")),
        })
    }
}
