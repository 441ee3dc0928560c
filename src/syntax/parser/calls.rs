//! `call`, `invoke` and `callbr`.

use super::instructions::Typed;
use super::types::WrittenType;
use super::{Parsed, Parser};
use crate::ir::{Argument, Bundle, Call, CallingConvention, Flags, Operand, Operation, Signature, TailCall, TypeId};
use crate::syntax::lexer::Token;

impl Parser<'_> {
    pub(super) fn call_instruction(&mut self) -> Parsed<Typed> {
        let tail = self.eat_keyword();
        self.expect_word("call")?;
        let flags = self.flags(Flags::FAST);
        let (call, ty) = self.call(tail)?;
        Ok((Operation::Call(call), ty, flags))
    }

    pub(super) fn invoke(&mut self) -> Parsed<(Operation, TypeId)> {
        let (call, ty) = self.call(None)?;
        let (normal, unwind) = (self.after_word("to", Self::target)?, self.after_word("unwind", Self::target)?);
        Ok((Operation::Invoke { call, normal, unwind }, ty))
    }

    pub(super) fn call_branch(&mut self) -> Parsed<(Operation, TypeId)> {
        let (call, ty) = self.call(None)?;
        Ok((
            Operation::CallBr { call, fallthrough: self.after_word("to", Self::target)?, targets: self.targets()? },
            ty,
        ))
    }

    pub(super) fn calling_convention(&mut self) -> Parsed<CallingConvention> {
        const FIRST_RISCV_VLS: u32 = 112;
        if self.eat_word("cc") {
            return self.number().map(CallingConvention);
        }
        if self.eat_word("riscv_vls_cc") {
            let width: u32 = if self.token == Token::OpenParen { self.in_parentheses(Self::number)? } else { 128 };
            return Ok(CallingConvention(FIRST_RISCV_VLS + (width / 32).max(1).ilog2()));
        }
        let numbered = self.word.strip_prefix("cc").and_then(|digits| digits.parse().ok()).map(CallingConvention);
        Ok(numbered
            .or_else(|| CallingConvention::from_keyword(self.word))
            .inspect(|_| self.advance())
            .unwrap_or_default())
    }

    /// The call, and its result type.
    fn call(&mut self, tail: Option<TailCall>) -> Parsed<(Box<Call>, TypeId)> {
        let convention = self.calling_convention()?;
        let result_attributes = self.value_attributes(None)?;
        let space = self.address_space()?.unwrap_or(self.module.layout.program_address_space);
        let start = self.start;
        let written = self.result_type()?;
        let pointer = self.pointer_type(space);
        let callee = self.value(pointer)?;
        let (arguments, forwards) = self.parameter_list(Self::argument)?;
        if forwards && tail != Some(TailCall::MustTail) {
            return Err(self.error_at(start, "only a `musttail` call can pass on `...`"));
        }
        let signature = match self.spelled_signature(written, &callee) {
            Some(signature) => signature,
            None => {
                let parameters = arguments.iter().map(|argument| argument.operand.ty).collect();
                self.signature_type(start, Signature { result: written.ty, parameters, variadic: false })?
            }
        };
        let attributes = self.function_attributes(Some(self.scope.position))?;
        let bundles =
            if self.token == Token::OpenBracket { self.list(Token::OpenBracket, Self::bundle)? } else { Vec::new() };
        let result = self.module.types.signature(signature).map_or(written.ty, |signature| signature.result);
        let call = Call { callee, signature, arguments, convention, tail, attributes, result_attributes, bundles };
        Ok((call.into(), result))
    }

    /// The function type of a call, if the text gives more than the result type.
    fn spelled_signature(&self, written: WrittenType, callee: &Operand) -> Option<TypeId> {
        let types = &self.module.types;
        let Some(pointee) = written.pointee else { return types.signature(written.ty).map(|_| written.ty) };
        // Before 2015 a pointer to a function was the callee's type here. Since then it is the result.
        let variadic = types.signature(pointee)?.variadic;
        let is_callee = match callee.as_global().map(|global| self.module.global(global).value_type) {
            Some(TypeId::VOID) => self.is_legacy || variadic,
            Some(declared) => declared == pointee,
            None => self.is_legacy,
        };
        is_callee.then_some(pointee)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let written = self.written_type()?;
        let attributes = self.value_attributes(written.pointee)?;
        Ok(Argument { operand: self.value(written.ty)?, attributes })
    }

    fn bundle(&mut self) -> Parsed<Bundle> {
        Ok(Bundle { tag: self.string()?, operands: self.list(Token::OpenParen, Self::operand)? })
    }
}
