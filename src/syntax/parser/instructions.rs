//! Instructions that compute a value, and the constant expressions that share their grammar.

use super::cursor::{Few, fitted};
use super::types::WrittenType;
use super::{Parsed, Parser};
use crate::ir::{BinaryOp, CastOp, Constant, Expression, Flags, Operand, Operation, Type, TypeId, Value};
use crate::syntax::lexer::Token;

/// An operation, its result type and its flags.
pub(super) type Typed = (Operation, TypeId, Flags);

/// How a value-computing operation is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Instruction,
    /// In parentheses, with every operand constant and typed.
    Expression,
}

/// The operations that some version of LLVM allows in a constant.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Pure {
    GetElementPtr,
    ICmp,
    FCmp,
    Select,
    FNeg,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    #[strum(disabled)]
    Binary(BinaryOp),
    #[strum(disabled)]
    Cast(CastOp),
}

impl Pure {
    fn named(word: &str) -> Option<Self> {
        word.parse().or_else(|_| word.parse().map(Self::Binary)).or_else(|_| word.parse().map(Self::Cast)).ok()
    }

    fn allowed_flags(self) -> Flags {
        use BinaryOp::*;
        match self {
            Self::Binary(Add | Sub | Mul | Shl) | Self::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Self::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Self::Binary(Or) => Flags::DISJOINT,
            Self::Binary(op) if op.is_float() => Flags::FAST,
            Self::Cast(CastOp::ZExt) => Flags::NNEG,
            Self::Cast(CastOp::UiToFp) => Flags::NNEG | Flags::FAST,
            Self::Cast(CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp) | Self::FCmp | Self::Select | Self::FNeg => {
                Flags::FAST
            }
            Self::ICmp => Flags::SAMESIGN,
            Self::GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            _ => Flags::empty(),
        }
    }
}

impl Parser<'_> {
    /// An instruction from its opcode on, without its metadata.
    pub(super) fn operation(&mut self) -> Parsed<Typed> {
        let parse: fn(&mut Self) -> Parsed<(Operation, TypeId)> = match self.word {
            "load" => Self::load,
            "store" => Self::store,
            "call" | "tail" | "musttail" | "notail" => return self.call_instruction(),
            "phi" => return self.phi(),
            "alloca" => Self::alloca,
            "cmpxchg" => Self::compare_exchange,
            "atomicrmw" => Self::read_modify_write,
            "fence" => Self::fence,
            "br" => |p| Ok((p.branch()?, TypeId::VOID)),
            "ret" => |p| Ok((p.ret()?, TypeId::VOID)),
            "switch" => |p| Ok((p.switch()?, TypeId::VOID)),
            "indirectbr" => |p| Ok((p.indirect_branch()?, TypeId::VOID)),
            "unreachable" => |_| Ok((Operation::Unreachable, TypeId::VOID)),
            "invoke" => Self::invoke,
            "callbr" => Self::call_branch,
            "resume" => |p| Ok((Operation::Resume(p.operand()?), TypeId::VOID)),
            "landingpad" => Self::landing_pad,
            "catchswitch" => |p| Ok((p.catch_switch()?, TypeId::TOKEN)),
            "catchpad" => |p| p.pad(|parent, arguments| Operation::CatchPad { parent, arguments }),
            "cleanuppad" => |p| p.pad(|parent, arguments| Operation::CleanupPad { parent, arguments }),
            "catchret" => |p| Ok((p.catch_return()?, TypeId::VOID)),
            "cleanupret" => |p| Ok((p.cleanup_return()?, TypeId::VOID)),
            "va_arg" => |p| Ok((Operation::VaArg(p.operand()?), p.after_comma(Self::ty)?)),
            "freeze" => |p| p.operand().map(|value| (Operation::Freeze(value.clone()), value.ty)),
            _ => return self.pure_operation(Form::Instruction),
        };
        self.advance();
        parse(self).map(|(operation, ty)| (operation, ty, Flags::empty()))
    }

    pub(super) fn at_expression(&self) -> bool {
        Pure::named(self.word).is_some()
    }

    pub(super) fn expression(&mut self) -> Parsed<Operand> {
        let (operation, ty, flags) = self.pure_operation(Form::Expression)?;
        Ok(match operation {
            // With typed pointers, almost every global is used through such a cast.
            Operation::Cast { op: CastOp::Bitcast, value } if value.ty == ty && self.is_pointer(ty) => value,
            _ => Operand::constant(ty, Constant::Expression(Expression { operation, flags }.into())),
        })
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.module.types[ty], Type::Pointer(_))
    }

    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        loop {
            let flag = match self.word {
                "nuw" => Flags::NUW,
                "nsw" => Flags::NSW,
                "exact" => Flags::EXACT,
                "disjoint" => Flags::DISJOINT,
                "nneg" => Flags::NNEG,
                "samesign" => Flags::SAMESIGN,
                "inbounds" => Flags::INBOUNDS | Flags::NUSW,
                "nusw" => Flags::NUSW,
                "fast" => Flags::FAST,
                "reassoc" => Flags::REASSOC,
                "nnan" => Flags::NNAN,
                "ninf" => Flags::NINF,
                "nsz" => Flags::NSZ,
                "arcp" => Flags::ARCP,
                "contract" => Flags::CONTRACT,
                "afn" => Flags::AFN,
                _ => return flags,
            };
            if !allowed.contains(flag) {
                return flags;
            }
            flags |= flag;
            self.advance();
        }
    }

    fn pure_operation(&mut self, form: Form) -> Parsed<Typed> {
        let pure = Pure::named(self.word).ok_or_else(|| self.expected("an instruction"))?;
        self.advance();
        let flags = self.flags(pure.allowed_flags());
        let operation = match pure {
            Pure::Binary(op) => {
                let (left, right) = self.enclosed(form, |p| p.pair(form))?;
                Operation::Binary { op, left, right }
            }
            Pure::ICmp => {
                let predicate = self.keyword("a predicate such as `eq` or `slt`")?;
                let (left, right) = self.enclosed(form, |p| p.pair(form))?;
                Operation::ICmp { predicate, left, right }
            }
            Pure::FCmp => {
                let predicate = self.keyword("a predicate such as `oeq` or `ult`")?;
                let (left, right) = self.enclosed(form, |p| p.pair(form))?;
                Operation::FCmp { predicate, left, right }
            }
            Pure::Cast(op) => {
                return self.enclosed(form, |p| {
                    let value = p.operand_in(form)?;
                    p.expect_word("to")?;
                    Ok((Operation::Cast { op, value }, p.ty()?, flags))
                });
            }
            Pure::GetElementPtr => {
                let in_range =
                    if form == Form::Expression && self.eat_word("inrange") { Some(self.offsets()?) } else { None };
                self.enclosed(form, |p| p.element_pointer(form, in_range))?
            }
            _ => self.enclosed(form, |p| p.listed_operation(pure, form))?,
        };
        let ty = self.derived_type(&operation);
        Ok((operation, ty, flags))
    }

    /// One that is a plain list of typed operands.
    fn listed_operation(&mut self, pure: Pure, form: Form) -> Parsed<Operation> {
        let first = self.operand_in(form)?;
        let mut next = || self.after_comma(|p| p.operand_in(form));
        Ok(match pure {
            Pure::Select => Operation::Select { condition: first, then: next()?, otherwise: next()? },
            Pure::ExtractElement => Operation::ExtractElement { vector: first, index: next()? },
            Pure::InsertElement => Operation::InsertElement { vector: first, element: next()?, index: next()? },
            Pure::ShuffleVector => Operation::ShuffleVector { left: first, right: next()?, mask: next()? },
            Pure::InsertValue => {
                Operation::InsertValue { aggregate: first, element: next()?, indices: self.indices()? }
            }
            Pure::ExtractValue => Operation::ExtractValue { aggregate: first, indices: self.indices()? },
            _ => Operation::FNeg(first),
        })
    }

    /// The result type that the operands imply. Where they are ill-typed, any will do.
    fn derived_type(&mut self, operation: &Operation) -> TypeId {
        let types = &mut self.module.types;
        match operation {
            Operation::ICmp { left, .. } | Operation::FCmp { left, .. } => types.with_lanes_of(TypeId::I1, left.ty),
            Operation::Select { then, .. } => then.ty,
            Operation::ExtractElement { vector, .. } => types.scalar(vector.ty),
            Operation::ShuffleVector { left, mask, .. } => types.with_lanes_of(types.scalar(left.ty), mask.ty),
            Operation::ExtractValue { aggregate, indices } => {
                types.nested_member(aggregate.ty, indices).unwrap_or(aggregate.ty)
            }
            Operation::GetElementPtr { base, indices, .. } => {
                let widest =
                    [base].into_iter().chain(indices).find(|operand| types.vector_length(operand.ty).is_some());
                types.with_lanes_of(types.scalar(base.ty), widest.unwrap_or(base).ty)
            }
            _ => operation.operands()[0].ty,
        }
    }

    fn enclosed<T>(&mut self, form: Form, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if form == Form::Expression { self.in_parentheses(inside) } else { inside(self) }
    }

    fn operand_in(&mut self, form: Form) -> Parsed<Operand> {
        let ty = self.ty()?;
        self.value_in(form, ty)
    }

    fn value_in(&mut self, form: Form, ty: TypeId) -> Parsed<Operand> {
        if form == Form::Expression {
            Ok(Operand { ty, value: Value::Constant(self.constant(ty)?) })
        } else {
            self.value(ty)
        }
    }

    fn pair(&mut self, form: Form) -> Parsed<(Operand, Operand)> {
        let left = self.operand_in(form)?;
        let right =
            self.after_comma(|p| if form == Form::Expression { p.typed_constant() } else { p.value(left.ty) })?;
        Ok((left, right))
    }

    fn indices(&mut self) -> Parsed<Vec<u32>> {
        let mut indices = vec![self.after_comma(Self::number)?];
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    /// `(low, high)`
    pub(super) fn offsets(&mut self) -> Parsed<(i64, i64)> {
        self.in_parentheses(|p| Ok((p.number()?, p.after_comma(Self::number)?)))
    }

    /// `T, ptr %p`, or the older `T* %p`.
    pub(super) fn type_and_pointer(&mut self, form: Form) -> Parsed<(TypeId, Operand)> {
        match self.written_type()? {
            WrittenType { ty, pointee: Some(pointee) } if self.token != Token::Comma => {
                self.is_legacy = true;
                Ok((pointee, self.value_in(form, ty)?))
            }
            WrittenType { ty, .. } => Ok((ty, self.after_comma(|p| p.operand_in(form))?)),
        }
    }

    fn element_pointer(&mut self, form: Form, in_range: Option<(i64, i64)>) -> Parsed<Operation> {
        let (source, base) = self.type_and_pointer(form)?;
        let mut indices = Few::new();
        while self.eat_operand_comma() {
            // Before LLVM 19, `inrange` marked an index. LLVM drops that form too.
            _ = form == Form::Expression && self.eat_word("inrange");
            indices.push(self.operand_in(form)?);
        }
        Ok(Operation::GetElementPtr { source, base, indices: fitted(indices.drain(..)), in_range })
    }

    fn phi(&mut self) -> Parsed<Typed> {
        self.advance();
        let (flags, ty) = (self.flags(Flags::FAST), self.ty()?);
        let mut incoming = Few::new();
        while if incoming.is_empty() { self.token == Token::OpenBracket } else { self.eat_operand_comma() } {
            self.expect(Token::OpenBracket)?;
            incoming.push((self.value(ty)?, self.after_comma(Self::block_reference)?));
            self.expect(Token::CloseBracket)?;
        }
        Ok((Operation::Phi(fitted(incoming.drain(..))), ty, flags))
    }
}
