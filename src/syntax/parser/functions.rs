//! Function headers and bodies.

use bstr::ByteSlice;
use thin_vec::ThinVec;

use super::cursor::fitted_from;
use super::scope::LocalName;
use super::{Parsed, Parser};
use crate::ir::{
    Attachment, Block, BlockId, Function, Global, GlobalKind, Instruction, Parameter, Signature, Span, TypeId,
};
use crate::syntax::lexer::Token;
use crate::syntax::names::is_number;

impl<'a> Parser<'a> {
    /// What follows `define` or `declare`.
    pub(super) fn function(&mut self, start: usize, has_body: bool) -> Parsed<()> {
        self.scope.reset();
        let mut global = Global::external("".into(), TypeId::VOID, Span::default());
        while !has_body && self.token == Token::MetadataName {
            global.metadata.push(self.attachment()?);
        }
        self.linkage_keywords(&mut global);
        let (convention, result_attributes) = (self.calling_convention()?, self.value_attributes(None)?);
        let result = self.result_type()?.ty;
        let (id, name) = self.defined_global()?;
        global.name = name;
        let (parameters, variadic) = self.parameter_list(Self::parameter)?;
        let types = parameters.iter().map(|parameter| parameter.ty).collect();
        global.value_type = self.signature_type(start, Signature { result, parameters: types, variadic })?;
        global.unnamed_addr = self.eat_keyword();
        global.address_space = self.address_space()?.unwrap_or(self.module.layout.program_address_space);
        let attributes = self.function_attributes(None)?;
        let mut function =
            Function { convention, attributes, result_attributes, ..Function::declared(result, parameters, variadic) };
        while (has_body || self.token != Token::MetadataName) && self.function_property(&mut global, &mut function)? {}
        global.span = self.span_from(start);
        if has_body {
            self.scope.is_open = true;
            let blocks = self.body();
            self.scope.is_open = false;
            function.blocks = blocks?;
        }
        self.scope.close(&mut function);
        self.module.globals[id.index()] = Global { kind: GlobalKind::Function(function.into()), ..global };
        Ok(())
    }

    fn function_property(&mut self, global: &mut Global, function: &mut Function) -> Parsed<bool> {
        let slot = match self.word {
            "prefix" => &mut function.prefix,
            "prologue" => &mut function.prologue,
            "personality" => &mut function.personality,
            _ => return self.global_property(global),
        };
        self.advance();
        *slot = Some(self.typed_constant()?);
        Ok(true)
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let written = self.written_type()?;
        let attributes = self.value_attributes(written.pointee)?;
        let start = self.start;
        let name = (self.token == Token::Local).then(|| self.local_name()).transpose()?;
        let name = self.defined_name(start, name)?;
        self.scope.define_parameter(name, written.ty);
        Ok(Parameter { ty: written.ty, attributes })
    }

    /// The name of a value or a block that is being defined: the next number, if it has none.
    fn defined_name(&mut self, start: usize, name: Option<LocalName<'a>>) -> Parsed<LocalName<'a>> {
        let least = self.scope.next_number;
        let number = match name {
            Some(LocalName::Number(number)) => Some(number),
            Some(LocalName::Text(text)) if is_number(&text) => None,
            Some(LocalName::Text(text)) if !text.is_empty() => return Ok(LocalName::Text(text)),
            _ => u32::try_from(least).ok(),
        };
        match self.number_after(start, number, least) {
            Ok(next) => self.scope.next_number = next,
            // A second definition is for the verifier to report.
            Err(_) if number.is_some_and(|number| self.scope.defines(number)) || !self.errors.is_empty() => {}
            Err(error) => return Err(error),
        }
        Ok(LocalName::Number(number.unwrap_or(u32::MAX)))
    }

    fn body(&mut self) -> Parsed<Vec<Block>> {
        self.expect(Token::OpenBrace)?;
        if self.token == Token::CloseBrace {
            return Err(self.error("a function's body needs at least one block"));
        }
        let mut blocks = Vec::new();
        while !self.eat(Token::CloseBrace) {
            let start = self.start;
            match self.word {
                _ if self.token == Token::End || matches!(self.word, "define" | "declare") => {
                    return Err(self.expected("`}`"));
                }
                "uselistorder" => self.skip_use_list_order()?,
                _ => {
                    if let Err(error) = self.statement(&mut blocks) {
                        self.recover(*error, start, starts_statement);
                        if self.token == Token::End {
                            break;
                        }
                    }
                }
            }
        }
        self.spare_instructions = end_block(&mut blocks).unwrap_or_default();
        Ok(fitted_from(&mut blocks))
    }

    /// A label or an instruction.
    fn statement(&mut self, blocks: &mut Vec<Block>) -> Parsed<()> {
        let is_label = self.token == Token::Label;
        let is_complete = |block: &Block| block.instructions.last().is_some_and(|last| last.operation.is_terminator());
        if is_label || blocks.last().is_none_or(is_complete) {
            let (start, span) = (self.start, self.token_span());
            let written = is_label.then(|| self.expect(Token::Label)).transpose()?;
            let name = self.defined_name(start, written.map(|text| LocalName::of(&text[..text.len() - 1])))?;
            let name = self.scope.define_label(name, BlockId(blocks.len() as u32));
            let instructions = end_block(blocks).unwrap_or_else(|| std::mem::take(&mut self.spare_instructions));
            blocks.push(Block { name, instructions, span });
        }
        if !is_label {
            let index = blocks.len() - 1;
            self.scope.position = (index, blocks[index].instructions.len());
            blocks[index].instructions.push(self.instruction()?);
        }
        Ok(())
    }

    fn instruction(&mut self) -> Parsed<Instruction> {
        let mut debug_records = ThinVec::new();
        while self.token == Token::DebugRecord {
            debug_records.push(self.debug_record()?);
        }
        let start = self.start;
        let mut name = None;
        if self.token == Token::Local {
            name = Some(self.local_name()?);
            self.expect(Token::Equals)?;
        }
        let (operation, ty, flags) = self.operation()?;
        let span = self.span_from(start);
        let mut result = None;
        if ty != TypeId::VOID {
            let name = self.defined_name(start, name)?;
            result = Some(self.scope.define(name, ty));
        } else if name.is_some() {
            return Err(self.error_at(start, "this instruction gives no value, so it cannot have a name"));
        }
        let metadata = if self.token == Token::Comma { self.attachments()? } else { ThinVec::new() };
        Ok(Instruction { result, ty, operation, flags, metadata, debug_records, span })
    }

    fn attachments(&mut self) -> Parsed<ThinVec<Attachment>> {
        let mut read = std::mem::take(&mut self.spare_attachments);
        while self.token == Token::Comma {
            if self.printed_attachments(&mut read).is_none() {
                read.push(self.after_comma(Self::attachment)?);
            }
        }
        let mut attachments = ThinVec::with_capacity(read.len());
        read.drain(..).for_each(|attachment| attachments.push(attachment));
        self.spare_attachments = read;
        Ok(attachments)
    }
}

/// Gives the list in which the last block was read, for the next one.
fn end_block(blocks: &mut [Block]) -> Option<Vec<Instruction>> {
    let instructions = &mut blocks.last_mut()?.instructions;
    let lasting = fitted_from(instructions);
    Some(std::mem::replace(instructions, lasting))
}

/// Whether a line surely does not continue the instruction before it.
fn starts_statement(line: &[u8]) -> bool {
    let first = line.fields().next().unwrap_or_default();
    let opcodes = ["}", "br", "ret", "store", "call", "switch", "unreachable", "define"];
    first.starts_with(b"%") || first.ends_with(b":") || opcodes.iter().any(|opcode| opcode.as_bytes() == first)
}
