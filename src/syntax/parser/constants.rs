//! Operands and constants.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{Parsed, Parser, Symbol};
use crate::ir::{Constant, Global, GlobalId, InlineAsm, Integer, Name, Operand, Type, TypeId, Value};
use crate::syntax::float::parse_float;
use crate::syntax::lexer::Token;
use crate::syntax::{Diagnostic, limits, name_bytes, print_type};

impl<'a> Parser<'a> {
    /// A type and a value.
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: TypeId) -> Parsed<Operand> {
        if self.token != Token::Local || matches!(ty, TypeId::LABEL | TypeId::METADATA) {
            return Ok(Operand::constant(ty, self.constant(ty)?));
        }
        if !self.scope.is_open {
            return Err(self.error("a local value cannot be used outside a function"));
        }
        let name = self.local_name()?;
        Ok(Operand { ty, value: Value::Local(self.scope.local(name)) })
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<Operand> {
        let ty = self.ty()?;
        Ok(Operand::constant(ty, self.constant(ty)?))
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Parsed<Constant> {
        let start = self.start;
        let constant = match (self.token, &self.module.types[ty]) {
            (Token::Integer, &(Type::Int(width) | Type::Byte(width))) => Some(Constant::Int(self.integer(width)?)),
            (token, &Type::Float(format))
                if token == Token::Float
                    || self.standalone && (token == Token::Integer || matches!(self.word, "inf" | "nan")) =>
            {
                parse_float(format, self.literal()?)
                    .map(|bits| Constant::Float(Integer::from_u128(format.width(), bits)))
            }
            (Token::Global, Type::Pointer(_)) => Some(Constant::Global(self.global_reference()?)),
            (Token::Local, Type::Label) if self.scope.is_open => Some(Constant::Label(self.name(Token::Local)?.into())),
            (_, Type::Metadata) => Some(Constant::Metadata(self.metadata()?.into())),
            (Token::Integer | Token::Float | Token::Global, _) | (_, Type::Label | Type::Function(_)) => {
                self.advance();
                None
            }
            (Token::Word, _) => self.nested(|p| p.word_constant(ty))?,
            _ => self.nested(|p| p.aggregate(ty))?,
        };
        constant.ok_or_else(|| self.misfit(start, ty))
    }

    #[cold]
    fn misfit(&self, start: usize, ty: TypeId) -> Box<Diagnostic> {
        self.error_at(start, format!("this is not a value of type `{}`", print_type(self.module, ty)))
    }

    fn literal(&mut self) -> Parsed<&'a str> {
        if self.spelling().len() > limits::LITERAL_LENGTH {
            return Err(
                self.error(format!("this number is longer than the limit of {} digits", limits::LITERAL_LENGTH))
            );
        }
        Ok(str::from_utf8(self.expect(self.token)?).unwrap_or_default())
    }

    /// A literal that does not fit is truncated, as in LLVM, unless it stands alone.
    pub(super) fn integer(&mut self, width: u32) -> Parsed<Integer> {
        if self.token != Token::Integer {
            return Err(self.expected("an integer"));
        }
        if !self.standalone
            && let Some(small) = self.eat_numeral(Token::Integer)
        {
            return Ok(Integer::from_i64(width, small.into()));
        }
        let start = self.start;
        let text = self.literal()?;
        if let (Ok(small), false) = (text.parse(), self.standalone) {
            return Ok(Integer::from_i64(width, small));
        }
        let (digits, radix) = text.split_once('x').map_or((text, 10), |(_, digits)| (digits, 16));
        let mut value = BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default();
        if text.starts_with('s') && value.bits() > 0 {
            value -= BigInt::from(1) << value.bits();
        }
        let integer = Integer::from_bigint(width, value.clone());
        if self.standalone && integer.to_bigint() != value && BigInt::from(integer.to_biguint()) != value {
            return Err(self.error_at(start, format!("{text} does not fit in {width} bits")));
        }
        Ok(integer)
    }

    pub(super) fn global_reference(&mut self) -> Parsed<GlobalId> {
        let start = self.start;
        let name = self.name(Token::Global)?;
        if let Some(id) = self.module.global_named(&name) {
            return Ok(id);
        }
        let name = Name::from(name);
        self.mention(Symbol::Global(name.clone()), start)?;
        Ok(self.module.add_global(Global::external(name, TypeId::VOID, self.span_from(start))))
    }

    /// Gives `None` if it is not of type `ty`.
    fn word_constant(&mut self, ty: TypeId) -> Parsed<Option<Constant>> {
        let (start, word) = (self.start, self.word);
        let is_pointer = matches!(self.module.types[ty], Type::Pointer(_));
        if self.at_expression() {
            let expression = self.expression()?;
            self.require_type(start, expression.ty, ty)?;
            return Ok(expression.as_constant().cloned());
        }

        self.advance();
        let (constant, fits) = match word {
            "true" | "false" => (Constant::Int(Integer::from_i64(1, (word == "true").into())), ty == TypeId::I1),
            "null" => (Constant::Null, is_pointer),
            "none" => (Constant::NoneToken, ty == TypeId::TOKEN),
            "undef" => (Constant::Undef, true),
            "poison" => (Constant::Poison, true),
            "zeroinitializer" => (self.zero(ty), true),
            "c" => {
                let quoted = self.expect(Token::String)?;
                let bytes = name_bytes(&quoted[1..quoted.len() - 1]);
                let types = &self.module.types;
                let fits = matches!(types[ty], Type::Array { element, length }
                    if length == bytes.len() as u64 && matches!(types[element], Type::Int(8) | Type::Byte(8)));
                (Constant::Bytes(bytes.into()), fits)
            }
            "splat" => {
                let lane = self.in_parentheses(Self::typed_constant)?;
                let fits = lane.ty != ty && lane.ty == self.module.types.scalar(ty);
                (Constant::Splat(lane.into()), fits)
            }
            "blockaddress" => {
                let (function, block) =
                    self.in_parentheses(|p| Ok((p.global_reference()?, p.after_comma(|p| p.name(Token::Local))?)))?;
                self.module.has_block_addresses = true;
                (Constant::BlockAddress(function, Arc::new(block.into())), is_pointer)
            }
            "dso_local_equivalent" => (Constant::DsoLocalEquivalent(self.global_reference()?), is_pointer),
            "no_cfi" => (Constant::NoCfi(self.global_reference()?), is_pointer),
            "ptrauth" => (Constant::PtrAuth(self.list(Token::OpenParen, Self::typed_constant)?.into()), is_pointer),
            "asm" => (self.inline_asm()?, is_pointer),
            _ => {
                self.jump(start);
                return Err(self.expected("a value"));
            }
        };
        Ok(fits.then_some(constant))
    }

    fn zero(&self, ty: TypeId) -> Constant {
        match self.module.types[ty] {
            Type::Int(width) | Type::Byte(width) => Constant::Int(Integer::from_i64(width, 0)),
            Type::Float(format) => Constant::Float(Integer::from_i64(format.width(), 0)),
            Type::Pointer(_) => Constant::Null,
            Type::Token => Constant::NoneToken,
            _ => Constant::Zero,
        }
    }

    fn inline_asm(&mut self) -> Parsed<Constant> {
        let keywords = ["sideeffect", "alignstack", "inteldialect", "unwind"];
        let keywords = keywords.into_iter().filter(|keyword| self.eat_word(keyword)).map(Name::from).collect();
        let (text, constraints) = (self.string()?, self.after_comma(Self::string)?);
        Ok(Constant::InlineAsm(InlineAsm { keywords, text, constraints }.into()))
    }

    /// Gives `None` if it is not of type `ty`.
    fn aggregate(&mut self, ty: TypeId) -> Parsed<Option<Constant>> {
        let (open, is_struct) = (self.token, self.at_struct());
        let (members, is_packed) = match open {
            _ if is_struct => self.struct_body(Self::typed_constant)?,
            Token::OpenBracket | Token::OpenAngle => (self.list(open, Self::typed_constant)?, false),
            Token::Local => return Err(self.error("a constant cannot contain a local value")),
            _ => return Err(self.expected("a value")),
        };
        let all = |element, length| members.len() as u64 == length && members.iter().all(|member| member.ty == element);
        let fits = match self.module.types[ty] {
            Type::Struct { ref fields, packed, .. } => {
                is_struct && packed == is_packed && fields.iter().eq(members.iter().map(|member| &member.ty))
            }
            Type::Array { element, length } => open == Token::OpenBracket && all(element, length),
            Type::Vector { element, length, scalable: false } => {
                open == Token::OpenAngle && !is_struct && all(element, length.into())
            }
            _ => false,
        };
        Ok(fits.then(|| Constant::Aggregate(members.into())))
    }
}
