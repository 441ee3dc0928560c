//! Terminators and the instructions of exception handling, after their opcode.

use super::{Parsed, Parser};
use crate::ir::{BlockId, Clause, Operand, Operation, TypeId};
use crate::syntax::lexer::Token;

impl Parser<'_> {
    pub(super) fn block_reference(&mut self) -> Parsed<BlockId> {
        let name = self.local_name()?;
        Ok(self.scope.label(name))
    }

    /// `label %name`
    pub(super) fn target(&mut self) -> Parsed<BlockId> {
        self.after_word("label", Self::block_reference)
    }

    pub(super) fn after_word<T>(&mut self, word: &str, target: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect_word(word)?;
        target(self)
    }

    pub(super) fn ret(&mut self) -> Parsed<Operation> {
        let ty = self.result_type()?.ty;
        Ok(Operation::Ret((ty != TypeId::VOID).then(|| self.value(ty)).transpose()?))
    }

    pub(super) fn branch(&mut self) -> Parsed<Operation> {
        if self.word == "label" {
            return Ok(Operation::Br(self.target()?));
        }
        let condition = self.operand()?;
        Ok(Operation::CondBr {
            condition,
            then: self.after_comma(Self::target)?,
            otherwise: self.after_comma(Self::target)?,
        })
    }

    pub(super) fn switch(&mut self) -> Parsed<Operation> {
        let (value, default) = (self.operand()?, self.after_comma(Self::target)?);
        self.expect(Token::OpenBracket)?;
        let mut cases = Vec::new();
        while !self.eat(Token::CloseBracket) {
            cases.push((self.operand()?, self.after_comma(Self::target)?));
        }
        Ok(Operation::Switch { value, default, cases })
    }

    pub(super) fn indirect_branch(&mut self) -> Parsed<Operation> {
        Ok(Operation::IndirectBr { address: self.operand()?, targets: self.after_comma(Self::targets)? })
    }

    pub(super) fn targets(&mut self) -> Parsed<Vec<BlockId>> {
        self.list(Token::OpenBracket, Self::target)
    }

    pub(super) fn landing_pad(&mut self) -> Parsed<(Operation, TypeId)> {
        let (ty, cleanup) = (self.ty()?, self.eat_word("cleanup"));
        let mut clauses = Vec::new();
        while let Some(kind) = self.eat_one_of(&["catch", "filter"]) {
            clauses.push(Clause { filter: kind == "filter", value: self.typed_constant()? });
        }
        Ok((Operation::LandingPad { cleanup, clauses }, ty))
    }

    pub(super) fn pad(&mut self, build: fn(Operand, Vec<Operand>) -> Operation) -> Parsed<(Operation, TypeId)> {
        Ok((build(self.token_after("within")?, self.list(Token::OpenBracket, Self::operand)?), TypeId::TOKEN))
    }

    pub(super) fn catch_switch(&mut self) -> Parsed<Operation> {
        Ok(Operation::CatchSwitch {
            parent: self.token_after("within")?,
            handlers: self.targets()?,
            unwind: self.unwind()?,
        })
    }

    pub(super) fn catch_return(&mut self) -> Parsed<Operation> {
        Ok(Operation::CatchRet { pad: self.token_after("from")?, target: self.after_word("to", Self::target)? })
    }

    pub(super) fn cleanup_return(&mut self) -> Parsed<Operation> {
        Ok(Operation::CleanupRet { pad: self.token_after("from")?, unwind: self.unwind()? })
    }

    fn token_after(&mut self, word: &str) -> Parsed<Operand> {
        self.expect_word(word)?;
        self.value(TypeId::TOKEN)
    }

    fn unwind(&mut self) -> Parsed<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.target().map(Some) }
    }
}
