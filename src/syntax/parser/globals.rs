//! What stands at the top level of a module.

use super::instructions::Form;
use super::{Parsed, Parser, Symbol};
use crate::ir::{DataLayout, Global, GlobalId, GlobalKind, Linkage, Name, Span, TypeId, Variable};
use crate::syntax::lexer::Token;
use crate::syntax::names::is_number;

impl Parser<'_> {
    pub(super) fn entity(&mut self) -> Parsed<()> {
        let start = self.start;
        let token = self.token;
        match token {
            Token::Local => return self.type_definition(),
            Token::Global => return self.global_definition(),
            Token::Comdat => return self.comdat_definition(),
            Token::MetadataNumber => return self.metadata_definition(),
            Token::MetadataName => return self.named_metadata(),
            Token::Summary => return self.skip_summary_entry(),
            _ if self.eat_word("define") => return self.function(start, true),
            _ if self.eat_word("declare") => return self.function(start, false),
            _ if self.eat_word("attributes") => return self.attribute_group(),
            _ if self.eat_word("target") => return self.target_property(),
            _ if self.eat_word("source_filename") => self.module.source_filename = Some(self.assigned_string()?),
            _ if self.eat_word("module") => return self.after_word("asm", Self::module_assembly),
            _ if self.word.starts_with("uselistorder") => return self.skip_use_list_order(),
            _ => return Err(self.expected("`define`, `declare`, a global, a type or metadata")),
        }
        Ok(())
    }

    /// LLVM 23 names the processor that the lines are for, which is dropped.
    fn module_assembly(&mut self) -> Parsed<()> {
        if self.token == Token::OpenParen {
            self.list(Token::OpenParen, |p| p.expect(Token::Label).and_then(|_| p.string()))?;
        }
        loop {
            let line = self.string()?;
            self.module.assembly.push(line);
            if self.token != Token::String {
                return Ok(());
            }
        }
    }

    pub(super) fn skip_use_list_order(&mut self) -> Parsed<()> {
        if self.eat_word("uselistorder_bb") {
            self.global_reference()?;
            self.after_comma(|p| p.name(Token::Local))?;
        } else {
            self.after_word("uselistorder", Self::operand)?;
        }
        self.after_comma(|p| p.list(Token::OpenBrace, Self::number::<u32>)).map(drop)
    }

    fn skip_summary_entry(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(Token::Equals)?;
        self.skip_summary_field()
    }

    fn skip_summary_field(&mut self) -> Parsed<()> {
        while self.eat(Token::Label)
            || self.peek().0 == Token::Colon && self.eat(Token::Word) && self.eat(Token::Colon)
            || self.eat_one_of(&["readonly", "writeonly"]).is_some() && self.token == Token::Summary
        {}
        match self.token {
            open @ (Token::OpenParen | Token::OpenBracket) => {
                self.nested(|p| p.list(open, Self::skip_summary_field)).map(drop)
            }
            Token::Word | Token::Integer | Token::String | Token::Summary => self.expect(self.token).map(drop),
            _ => Err(self.expected("a field of a summary")),
        }
    }

    fn assigned_string(&mut self) -> Parsed<Name> {
        self.expect(Token::Equals)?;
        self.string()
    }

    fn target_property(&mut self) -> Parsed<()> {
        let start = self.start;
        if self.eat_word("triple") {
            let triple = self.assigned_string()?;
            if self.module.layout.text.is_none() {
                self.module.layout = DataLayout::for_triple(&triple);
            }
            self.module.triple = Some(triple);
        } else {
            let text = self.after_word("datalayout", Self::assigned_string)?;
            self.module.layout = DataLayout::parse(&text).map_err(|error| self.error_at(start, error.to_string()))?;
        }
        Ok(())
    }

    fn comdat_definition(&mut self) -> Parsed<()> {
        let start = self.start;
        let name = Name::from(self.name(Token::Comdat)?);
        self.define(Symbol::Comdat(name.clone()), start)?;
        self.expect(Token::Equals)?;
        self.expect_word("comdat")?;
        let kind = self.eat_one_of(&["any", "exactmatch", "largest", "nodeduplicate", "noduplicates", "samesize"]);
        let kind = kind.ok_or_else(|| self.expected("a selection kind such as `any`"))?;
        self.module.comdats.push((name, kind.replace("noduplicates", "nodeduplicate").into()));
        Ok(())
    }

    /// Reads the name that a global is defined with, and reserves its place.
    pub(super) fn defined_global(&mut self) -> Parsed<(GlobalId, Name)> {
        let start = self.start;
        let mut name = Name::from(self.name(Token::Global)?);
        if name.is_empty() {
            name = self.next_global_number.to_string().into();
        }
        self.define(Symbol::Global(name.clone()), start)?;
        if is_number(&name) {
            self.next_global_number = self.number_after(start, name.parse().ok(), self.next_global_number)?;
        }
        let placeholder = || Global::external(name.clone(), TypeId::VOID, Span::default());
        let id = self.module.global_named(&name).unwrap_or_else(|| self.module.add_global(placeholder()));
        self.groups.owner = Some(id);
        Ok((id, name))
    }

    /// The next free number after an unnamed value, whose own must be at least `least`.
    pub(super) fn number_after(&self, start: usize, number: Option<u32>, least: u64) -> Parsed<u64> {
        match number.map(u64::from) {
            Some(number) if number >= least => Ok(number + 1),
            _ => Err(self.error_at(start, format!("unnamed values are numbered upward: the next number is {least}"))),
        }
    }

    /// The keywords that every kind of global may start with, and whether a linkage is among them.
    pub(super) fn linkage_keywords(&mut self, global: &mut Global) -> bool {
        let linkage = self.eat_keyword();
        global.linkage = linkage.unwrap_or_default();
        global.dso_local = self.eat_one_of(&["dso_local", "dso_preemptable"]) == Some("dso_local");
        global.visibility = self.eat_keyword().unwrap_or_default();
        global.dll_storage = self.eat_one_of(&["dllimport", "dllexport"]);
        linkage.is_some()
    }

    fn global_definition(&mut self) -> Parsed<()> {
        let start = self.start;
        let (id, name) = self.defined_global()?;
        self.expect(Token::Equals)?;
        let mut global = Global::external(name, TypeId::VOID, Span::default());
        let has_linkage = self.linkage_keywords(&mut global);
        if self.eat_word("thread_local") {
            let model = |p: &mut Self| {
                p.eat_one_of(&["localdynamic", "initialexec", "localexec"]).ok_or_else(|| p.expected("a TLS model"))
            };
            global.thread_local =
                Some(if self.token == Token::OpenParen { self.in_parentheses(model)? } else { "generaldynamic" });
        }
        global.unnamed_addr = self.eat_keyword();
        match self.eat_one_of(&["alias", "ifunc"]) {
            Some(kind) => self.alias(&mut global, kind)?,
            None => self.variable(&mut global, has_linkage)?,
        }
        while self.eat(Token::Comma) {
            if !self.global_property(&mut global)? {
                return Err(self.expected("a property such as `align` or `section`"));
            }
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.attributes = self.function_attributes(None)?;
        }
        self.module.globals[id.index()] = Global { span: self.span_from(start), ..global };
        Ok(())
    }

    fn variable(&mut self, global: &mut Global, has_linkage: bool) -> Parsed<()> {
        global.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let kind = self.eat_one_of(&["global", "constant"]).ok_or_else(|| self.expected("`global` or `constant`"))?;
        let ty = self.ty()?;
        let is_declaration = has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        let initializer = (!is_declaration).then(|| self.value(ty)).transpose()?;
        global.value_type = ty;
        global.kind = GlobalKind::Variable(Variable {
            constant: kind == "constant",
            externally_initialized,
            initializer,
            attributes: Default::default(),
        });
        Ok(())
    }

    fn alias(&mut self, global: &mut Global, kind: &str) -> Parsed<()> {
        let start = self.start;
        global.value_type = self.ty()?;
        let target = if self.eat(Token::Comma) && self.at_expression() {
            self.expression()?
        } else {
            self.jump(start);
            let (ty, target) = self.type_and_pointer(Form::Expression)?;
            global.value_type = ty;
            target
        };
        global.address_space = self.module.types.address_space(target.ty).unwrap_or(0);
        global.kind = if kind == "alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
        Ok(())
    }

    /// Reads one property, if one is next.
    pub(super) fn global_property(&mut self, global: &mut Global) -> Parsed<bool> {
        const SANITIZERS: [&str; 4] =
            ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag"];
        let start = self.start;
        if self.token == Token::MetadataName {
            global.metadata.push(self.attachment()?);
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("prefalign") {
            self.in_parentheses(Self::alignment)?;
        } else if self.eat_word("comdat") {
            let is_named = self.token == Token::OpenParen;
            let name =
                if is_named { self.in_parentheses(|p| p.name(Token::Comdat))?.into() } else { global.name.clone() };
            self.mention(Symbol::Comdat(name.clone()), start)?;
            global.comdat = Some(name);
        } else if let Some(key) = self.eat_one_of(&["section", "partition", "gc", "code_model"]) {
            global.properties.push((key, Some(self.string()?)));
        } else if let Some(key) = self.eat_one_of(&SANITIZERS) {
            global.properties.push((key, None));
        }
        Ok(self.start != start)
    }
}
