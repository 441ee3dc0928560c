//! Calls and intrinsics.

use super::assembly::barrier_intrinsic;
use super::constant::Constants;
use super::{Call, Callee, Contract, Edge, Lowered, Source, metadata};
use crate::caveat::Caveat;
use crate::ir::{self, Constant, Flags, Instruction, Marker, TailCall};
use crate::rules::Environment;
use crate::rules::float::{Context, REWRITES, allowed_ulps};
use crate::rules::intrinsic::{self, Effect, MaskedAccess, Resolution, Spacing};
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
            (_, Some(global)) if global.is_intrinsic() => match barrier_intrinsic(&global.name) {
                Some(barrier) if instruction.result.is_none() => barrier,
                _ => self.intrinsic(&global.name, instruction, call)?,
            },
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
        if let Callee::Effect(effect) = callee
            && let Some((pointer, align)) = self.default_alignment(effect, instruction, call)
            && call.arguments.get(pointer).is_some_and(|argument| argument.attributes.align().is_none())
        {
            contract.parameters[pointer].promises.align = align;
        }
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
        let ignores_bundles = declared.is_some_and(|global| global.is_defined())
            || !is_opaque && !matches!(callee, Callee::Effect(Effect::Assume));
        if ignores_bundles && call.bundles.iter().any(|bundle| &*bundle.tag != "funclet") {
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
            float_flags: self.call_context(instruction),
            tail: matches!(call.tail, Some(TailCall::Tail | TailCall::MustTail)),
            no_builtin: (declared_no_builtin || call.attributes.has(Marker::NoBuiltin))
                && !call.attributes.has(Marker::Builtin)
                || ignores_library,
            marks: if has_marks {
                support::marks_of_call(self.module, instruction, call).into()
            } else {
                Default::default()
            },
            aliasing,
            null_is_valid,
        };
        Ok((lowered, operands))
    }

    /// What its flags, its function's attributes and `!fpmath` say of a call, if anything.
    fn call_context(&self, instruction: &Instruction) -> Option<Context> {
        let flags = instruction.flags | self.environment.implied_flags & REWRITES;
        let context = Context { ulps: allowed_ulps(self.module, instruction), ..self.context(instruction.ty, flags)? };
        Some(context).filter(|own| own.flags.intersects(Flags::FAST) || own.ulps > 0)
    }

    /// LangRef, `llvm.vp.load` and its kin: the pointer argument, and the alignment that it has unless the call says.
    fn default_alignment(&self, effect: Effect, instruction: &Instruction, call: &ir::Call) -> Option<(usize, u64)> {
        let types = &self.module.types;
        let (pointer, accessed) = match effect {
            Effect::FirstFaultingLoad => (0, types.member(instruction.ty, 0)?),
            Effect::Masked(MaskedAccess { stores, spacing, has_length: true }) => {
                let vector = if stores { call.arguments.first()?.operand.ty } else { instruction.ty };
                (usize::from(stores), if spacing == Spacing::Vector { vector } else { types.scalar(vector) })
            }
            _ => return None,
        };
        Some((pointer, self.module.abi_align(accessed)?))
    }

    fn intrinsic(&self, name: &str, instruction: &Instruction, call: &ir::Call) -> Lowered<Callee> {
        let site = intrinsic::Call { arguments: &call.arguments, result: instruction.ty, flags: instruction.flags };
        let environment = Environment { ulps: allowed_ulps(self.module, instruction), ..self.environment };
        if name.starts_with("llvm.vscale") {
            self.check_vscale()?;
        }
        Ok(match intrinsic::resolve(self.module, name, &site, &environment) {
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
