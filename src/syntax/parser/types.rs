//! Types. A typed pointer becomes `ptr`, and its pointee lives only as long as old syntax needs it.

use super::cursor::{Few, fitted};
use super::{Parsed, Parser, Symbol};
use crate::ir::{Name, Signature, Type, TypeId};
use crate::syntax::lexer::Token;
use crate::syntax::{limits, print_type};

#[derive(Clone, Copy)]
pub(super) struct WrittenType {
    pub ty: TypeId,
    pub pointee: Option<TypeId>,
}

impl Parser<'_> {
    /// Any type but `void`.
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        Ok(self.written_type()?.ty)
    }

    pub(super) fn written_type(&mut self) -> Parsed<WrittenType> {
        let start = self.start;
        match self.result_type()? {
            WrittenType { ty: TypeId::VOID, .. } => Err(self.error_at(start, "`void` can only be a function's result")),
            written => Ok(written),
        }
    }

    pub(super) fn result_type(&mut self) -> Parsed<WrittenType> {
        let start = self.start;
        let is_opaque_pointer = self.word == "ptr";
        let mut written = match self.token {
            Token::Word if self.word != "target" => WrittenType { ty: self.primitive_type()?, pointee: None },
            Token::Local => self.named_type()?,
            _ => WrittenType { ty: self.nested(Self::compound_type)?, pointee: None },
        };
        loop {
            if self.token == Token::OpenParen {
                written = WrittenType { ty: self.nested(|p| p.function_type(start, written.ty))?, pointee: None };
            } else if self.token == Token::Star || self.word == "addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                self.expect(Token::Star)?;
                if matches!(written.ty, TypeId::VOID | TypeId::LABEL | TypeId::METADATA | TypeId::TOKEN)
                    || is_opaque_pointer
                        && self.module.types.signature(written.ty).is_none()
                        && written.pointee.is_none()
                {
                    return Err(self.error_at(start, "there is no such pointer type: write `ptr`"));
                }
                written = WrittenType { ty: self.pointer_type(space), pointee: Some(written.ty) };
            } else {
                return Ok(written);
            }
        }
    }

    pub(super) fn pointer_type(&mut self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.module.types.intern(Type::Pointer(address_space)) }
    }

    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        let start = self.start;
        let space = self.in_parentheses(|p| match p.token {
            Token::String => Ok(match &*p.string()? {
                "A" => Some(p.module.layout.alloca_address_space),
                "G" => Some(p.module.layout.global_address_space),
                "P" => Some(p.module.layout.program_address_space),
                _ => None,
            }),
            _ => Ok(Some(p.number()?).filter(|&space| space < 1 << 24)),
        })?;
        space.map(Some).ok_or_else(|| self.error_at(start, r#"an address space is a 24-bit number, "A", "G" or "P""#))
    }

    pub(super) fn require_type(&self, start: usize, found: TypeId, expected: TypeId) -> Parsed<()> {
        if found == expected {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|ty| print_type(self.module, ty));
        Err(self.error_at(start, format!("this has type `{found}`, where `{expected}` is needed")))
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let start = self.start;
        let name = Name::from(self.name(Token::Local)?);
        self.expect(Token::Equals)?;
        if !self.eat_word("type") {
            return Err(self.error_at(start, "expected a type's definition: an instruction must be inside a `define`"));
        }
        self.define(Symbol::Type(name.clone()), start)?;
        let opaque = Type::Opaque(name.clone());
        if self.eat_word("opaque") {
            self.module.types.intern(opaque);
        } else if self.at_struct() {
            let id = self.module.types.intern(opaque);
            let (fields, packed) = self.struct_body(Self::member_type)?;
            self.module.types.define_struct(id, fields.into(), packed);
        } else {
            let aliased = self.written_type()?;
            if self.module.types.find(&opaque).is_some() {
                return Err(self.error_at(start, "only a struct type can be used before its definition"));
            }
            let limit = limits::TYPE_ALIAS_LENGTH;
            if print_type(self.module, aliased.ty).len() > limit {
                return Err(
                    self.error_at(start, format!("written out, this type passes the limit of {limit} characters"))
                );
            }
            self.type_aliases.insert(name, aliased);
        }
        Ok(())
    }

    pub(super) fn at_struct(&self) -> bool {
        self.token == Token::OpenBrace || self.token == Token::OpenAngle && self.peek().0 == Token::OpenBrace
    }

    /// The fields of a struct type or constant, and whether it is packed.
    pub(super) fn struct_body<T>(&mut self, field: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let packed = self.eat(Token::OpenAngle);
        let fields = self.list(Token::OpenBrace, field)?;
        if packed {
            self.expect(Token::CloseAngle)?;
        }
        Ok((fields, packed))
    }

    fn primitive_type(&mut self) -> Parsed<TypeId> {
        let ty = match self.word {
            "ptr" => {
                self.advance();
                let space = self.address_space()?;
                return Ok(self.pointer_type(space.unwrap_or(0)));
            }
            "i1" => TypeId::I1,
            "i8" => TypeId::I8,
            "i32" => TypeId::I32,
            "i64" => TypeId::I64,
            "void" => TypeId::VOID,
            "label" => TypeId::LABEL,
            "metadata" => TypeId::METADATA,
            "token" => TypeId::TOKEN,
            word => {
                let ty = match word.split_at(1) {
                    ("i", digits) if crate::syntax::names::is_number(digits) => Type::Int(self.width(digits)?),
                    ("b", digits) if crate::syntax::names::is_number(digits) => Type::Byte(self.width(digits)?),
                    _ if word == "x86_amx" => Type::X86Amx,
                    _ if word == "x86_mmx" => Type::Vector { element: TypeId::I64, length: 1, scalable: false },
                    _ => Type::Float(word.parse().map_err(|_| self.expected("a type"))?),
                };
                self.module.types.intern(ty)
            }
        };
        self.advance();
        Ok(ty)
    }

    fn width(&self, digits: &str) -> Parsed<u32> {
        let width = digits.parse().ok().filter(|width| (1..=limits::INTEGER_WIDTH).contains(width));
        width
            .ok_or_else(|| self.error(format!("a width must be from 1 to the limit of {} bits", limits::INTEGER_WIDTH)))
    }

    fn named_type(&mut self) -> Parsed<WrittenType> {
        let start = self.start;
        let name = Name::from(self.name(Token::Local)?);
        if let Some(&aliased) = self.type_aliases.get(&name) {
            return Ok(aliased);
        }
        let opaque = Type::Opaque(name.clone());
        if self.module.types.find(&opaque).is_none() {
            self.mention(Symbol::Type(name), start)?;
        }
        Ok(WrittenType { ty: self.module.types.intern(opaque), pointee: None })
    }

    fn compound_type(&mut self) -> Parsed<TypeId> {
        let ty = if self.at_struct() {
            let (fields, packed) = self.struct_body(Self::member_type)?;
            Type::Struct { name: None, fields: fields.into(), packed }
        } else if self.eat(Token::OpenBracket) {
            let length = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(Token::CloseBracket)?;
            Type::Array { element, length }
        } else if self.eat(Token::OpenAngle) {
            self.vector_type()?
        } else if self.eat_word("target") {
            self.in_parentheses(Self::target_type)?
        } else {
            return Err(self.expected("a type"));
        };
        Ok(self.module.types.intern(ty))
    }

    fn member_type(&mut self) -> Parsed<TypeId> {
        let start = self.start;
        let ty = self.ty()?;
        match self.module.types[ty] {
            Type::Label | Type::Metadata | Type::Token | Type::Function(_) => {
                Err(self.error_at(start, "a struct or an array cannot hold this type"))
            }
            _ => Ok(ty),
        }
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let start = self.start;
        let length = u32::try_from(self.number::<u128>()?).unwrap_or(0);
        if !(1..=limits::VECTOR_LENGTH).contains(&length) {
            let limit = limits::VECTOR_LENGTH;
            return Err(self.error_at(start, format!("a vector's length must be from 1 to the limit of {limit}")));
        }
        self.expect_word("x")?;
        let start = self.start;
        let element = self.ty()?;
        let (Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Pointer(_) | Type::Target { .. }) =
            self.module.types[element]
        else {
            return Err(self.error_at(start, "a vector holds integers, floats or pointers"));
        };
        self.expect(Token::CloseAngle)?;
        Ok(Type::Vector { element, length, scalable })
    }

    fn target_type(&mut self) -> Parsed<Type> {
        let (name, mut types, mut integers) = (self.string()?, Vec::new(), Vec::new());
        while self.eat(Token::Comma) {
            if self.token == Token::Integer || !integers.is_empty() {
                integers.push(self.number()?);
            } else {
                types.push(self.result_type()?.ty);
            }
        }
        Ok(Type::Target { name, types: types.into(), integers: integers.into() })
    }

    fn function_type(&mut self, start: usize, result: TypeId) -> Parsed<TypeId> {
        let (parameters, variadic) = self.parameter_list(Self::ty)?;
        self.signature_type(start, Signature { result, parameters: parameters.into(), variadic })
    }

    pub(super) fn signature_type(&mut self, start: usize, signature: Signature) -> Parsed<TypeId> {
        let is_function = |ty: &TypeId| self.module.types.signature(*ty).is_some();
        if matches!(signature.result, TypeId::LABEL | TypeId::METADATA) || is_function(&signature.result) {
            return Err(self.error_at(start, "a function cannot return this type"));
        }
        if signature.parameters.iter().any(is_function) {
            return Err(self.error_at(start, "a parameter cannot be a function, only a pointer to one"));
        }
        Ok(self.module.types.intern(Type::Function(signature)))
    }

    /// The items in parentheses, and whether `...` ends them.
    pub(super) fn parameter_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let (mut items, mut variadic) = (Few::new(), false);
        self.list(Token::OpenParen, |p| {
            if variadic {
                return Err(p.error("nothing can follow `...`"));
            }
            variadic = p.eat(Token::Ellipsis);
            if !variadic {
                items.push(item(p)?);
            }
            Ok(())
        })?;
        Ok((fitted(items.drain(..)), variadic))
    }
}
