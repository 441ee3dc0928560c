//! Function headers and bodies, and the names that are local to one.

use std::borrow::Cow;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::cursor::{Few, fitted};
use super::{Parsed, Parser};
use crate::ir::{
    Block, BlockId, Function, Global, GlobalKind, Instruction, Local, LocalId, Name, Operation, Parameter, Signature,
    Span, TypeId,
};
use crate::syntax::lexer::Token;
use crate::syntax::names::{canonical_name, is_number};

/// The names of the function that is being read.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub is_open: bool,
    /// The block and the instruction that is being read.
    pub position: (usize, usize),
    locals: Vec<Local>,
    local_ids: FxHashMap<Cow<'a, str>, LocalId>,
    /// In the order of first mention, with each one's block once that is known.
    labels: Vec<(Name, Option<BlockId>)>,
    label_ids: FxHashMap<Cow<'a, str>, BlockId>,
    next_number: u64,
}

impl<'a> Scope<'a> {
    pub fn local(&mut self, name: Cow<'a, str>) -> LocalId {
        *self.local_ids.entry(name).or_insert_with_key(|name| {
            self.locals.push(Local { name: Name::from(&**name), ty: TypeId::VOID });
            LocalId(self.locals.len() as u32 - 1)
        })
    }

    /// An index into `labels`, which stands for the block until the function ends.
    pub fn label(&mut self, name: Cow<'a, str>) -> BlockId {
        *self.label_ids.entry(name).or_insert_with_key(|name| {
            self.labels.push((Name::from(&**name), None));
            BlockId(self.labels.len() as u32 - 1)
        })
    }

    fn close(self, function: &mut Function) {
        function.locals = fitted(self.locals.into_iter());
        let mut missing = |name| {
            function.missing_labels.push(name);
            BlockId((function.blocks.len() + function.missing_labels.len() - 1) as u32)
        };
        let blocks: Vec<_> =
            self.labels.into_iter().map(|(name, block)| block.unwrap_or_else(|| missing(name))).collect();
        let resolve = |label: &mut BlockId| *label = blocks[label.index()];
        for instruction in function.instructions_mut() {
            match &mut instruction.operation {
                Operation::Phi(incoming) => incoming.iter_mut().for_each(|(_, label)| resolve(label)),
                operation => operation.successors_mut().into_iter().for_each(resolve),
            }
        }
    }
}

impl<'a> Parser<'a> {
    /// What follows `define` or `declare`.
    pub(super) fn function(&mut self, start: usize, has_body: bool) -> Parsed<()> {
        self.scope = Scope::default();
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
        std::mem::take(&mut self.scope).close(&mut function);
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
        let name = (self.token == Token::Local).then(|| self.name(Token::Local)).transpose()?;
        let name = self.defined_name(start, name)?;
        // Each parameter has a local of its own, even where two share a name.
        self.scope.locals.push(Local { name: Name::from(&*name), ty: written.ty });
        self.scope.local_ids.entry(name).or_insert(LocalId(self.scope.locals.len() as u32 - 1));
        Ok(Parameter { ty: written.ty, attributes })
    }

    /// The name of a value or a block that is being defined: the next number, if it has none.
    fn defined_name(&mut self, start: usize, name: Option<Cow<'a, str>>) -> Parsed<Cow<'a, str>> {
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| self.scope.next_number.to_string().into());
        if is_number(&name) {
            match self.number_after(start, &name, self.scope.next_number) {
                Ok(next) => self.scope.next_number = next,
                // A second definition is for the verifier to report.
                Err(_)
                    if self
                        .scope
                        .local_ids
                        .get(&name)
                        .is_some_and(|id| self.scope.locals[id.index()].ty != TypeId::VOID) => {}
                Err(_) if !self.errors.is_empty() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(name)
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
        Ok(fitted(blocks.into_iter()))
    }

    /// A label or an instruction.
    fn statement(&mut self, blocks: &mut Vec<Block>) -> Parsed<()> {
        let is_label = self.token == Token::Label;
        let is_complete = |block: &Block| block.instructions.last().is_some_and(|last| last.operation.is_terminator());
        if is_label || blocks.last().is_none_or(is_complete) {
            let (start, span) = (self.start, self.token_span());
            let written = is_label.then(|| self.expect(Token::Label)).transpose()?;
            let name = self.defined_name(start, written.map(|text| canonical_name(&text[..text.len() - 1])))?;
            let label = self.scope.label(name);
            let (name, block) = &mut self.scope.labels[label.index()];
            block.get_or_insert(BlockId(blocks.len() as u32));
            let instructions = end_block(blocks).unwrap_or_else(|| std::mem::take(&mut self.spare_instructions));
            blocks.push(Block { name: name.clone(), instructions, span });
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
            name = Some(self.name(Token::Local)?);
            self.expect(Token::Equals)?;
        }
        let (operation, ty, flags) = self.operation()?;
        let span = self.span_from(start);
        let mut result = None;
        if ty != TypeId::VOID {
            let name = self.defined_name(start, name)?;
            let local = self.scope.local(name);
            let defined = &mut self.scope.locals[local.index()].ty;
            *defined = if *defined == TypeId::VOID { ty } else { *defined };
            result = Some(local);
        } else if name.is_some() {
            return Err(self.error_at(start, "this instruction gives no value, so it cannot have a name"));
        }
        let mut attachments = Few::new();
        while self.eat(Token::Comma) {
            attachments.push(self.attachment()?);
        }
        let mut metadata = ThinVec::with_capacity(attachments.len());
        metadata.extend(attachments.drain(..));
        Ok(Instruction { result, ty, operation, flags, metadata, debug_records, span })
    }
}

/// Gives the list in which the last block was read, for the next one.
fn end_block(blocks: &mut [Block]) -> Option<Vec<Instruction>> {
    let instructions = &mut blocks.last_mut()?.instructions;
    let lasting = fitted(instructions.drain(..));
    Some(std::mem::replace(instructions, lasting))
}

/// Whether a line surely does not continue the instruction before it.
fn starts_statement(line: &[u8]) -> bool {
    let first = line.fields().next().unwrap_or_default();
    let opcodes = ["}", "br", "ret", "store", "call", "switch", "unreachable", "define"];
    first.starts_with(b"%") || first.ends_with(b":") || opcodes.iter().any(|opcode| opcode.as_bytes() == first)
}
