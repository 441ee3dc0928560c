//! Operands, and the constants among them.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};

use super::{Flags, GlobalId, LocalId, Metadata, Name, Operation, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// The type as written at this use.
    pub ty: TypeId,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Local(LocalId),
    Constant(Constant),
}

impl Operand {
    pub fn constant(ty: TypeId, constant: Constant) -> Self {
        Self { ty, value: Value::Constant(constant) }
    }

    pub fn as_local(&self) -> Option<LocalId> {
        match self.value {
            Value::Local(local) => Some(local),
            Value::Constant(_) => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match &self.value {
            Value::Constant(constant) => Some(constant),
            Value::Local(_) => None,
        }
    }

    pub fn as_integer(&self) -> Option<&Integer> {
        match self.as_constant()? {
            Constant::Int(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn as_global(&self) -> Option<GlobalId> {
        match self.as_constant()? {
            Constant::Global(global) => Some(*global),
            _ => None,
        }
    }

    /// Visits this operand if it is a constant, and every constant inside it, each with its type.
    #[inline(always)]
    pub fn for_each_constant<'a>(&'a self, visit: &mut impl FnMut(TypeId, &'a Constant)) {
        if let Some(constant) = self.as_constant() {
            constant.visit_with_parts(self.ty, visit);
        }
    }

    /// The value of an integer constant, or the one value in all lanes of a constant vector.
    pub fn uniform_u64(&self) -> Option<u64> {
        match self.as_constant()? {
            Constant::Int(integer) => integer.to_u64(),
            Constant::Zero => Some(0),
            Constant::Splat(lane) => lane.uniform_u64(),
            Constant::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => lanes.first()?.uniform_u64(),
            _ => None,
        }
    }
}

/// Its type is that of the [`Operand`] which holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Of an integer or byte type.
    Int(Integer),
    /// The bits that `bitcast` would give.
    Float(Integer),
    Null,
    /// The token `none`.
    NoneToken,
    Undef,
    Poison,
    /// `zeroinitializer`. A scalar is never this, but `Int`, `Float` or `Null`.
    Zero,
    /// A struct, array or vector.
    Aggregate(Arc<[Operand]>),
    /// `c"..."`.
    Bytes(Arc<[u8]>),
    Splat(Arc<Operand>),
    Global(GlobalId),
    /// The function, and the name of one of its blocks.
    BlockAddress(GlobalId, Arc<Name>),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(Arc<[Operand]>),
    InlineAsm(Arc<InlineAsm>),
    /// A `metadata` argument.
    Metadata(Arc<Metadata>),
    /// A `label` argument.
    Label(Name),
    Expression(Arc<Expression>),
}

impl Constant {
    fn visit_with_parts<'a>(&'a self, ty: TypeId, visit: &mut impl FnMut(TypeId, &'a Self)) {
        visit(ty, self);
        match self {
            Self::Aggregate(parts) | Self::PtrAuth(parts) => {
                parts.iter().for_each(|part| part.for_each_constant(visit))
            }
            Self::Splat(lane) => lane.for_each_constant(visit),
            Self::Expression(expression) => {
                expression.operation.operands().into_iter().for_each(|operand| operand.for_each_constant(visit));
            }
            _ => {}
        }
    }
}

/// An instruction whose operands are all constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub operation: Operation,
    pub flags: Flags,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// Such as `sideeffect`.
    pub keywords: Vec<Name>,
    pub text: Name,
    pub constraints: Name,
}

/// A bit pattern of any width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(Signedly);

/// The signed reading is kept, so that a wide `-1` takes no room.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Signedly {
    Small(u32, i64),
    Large(u32, Arc<BigInt>),
}

impl Integer {
    /// `value`, sign-extended or truncated to `width`.
    pub fn from_i64(width: u32, value: i64) -> Self {
        let spare = 64u32.saturating_sub(width.max(1));
        Self(Signedly::Small(width, (value << spare) >> spare))
    }

    /// `value`, zero-extended or truncated to `width`.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_i64(width, value as i64) } else { Self::from_bigint(width, value.into()) }
    }

    /// `value` modulo two to the `width`.
    pub fn from_bigint(width: u32, mut value: BigInt) -> Self {
        if value.bits() >= u64::from(width) {
            let modulus = BigInt::from(1) << width;
            value &= &modulus - 1;
            if value.bits() == u64::from(width) {
                value -= modulus;
            }
        }
        Self(value.to_i64().map_or_else(|| Signedly::Large(width, value.into()), |small| Signedly::Small(width, small)))
    }

    pub fn width(&self) -> u32 {
        let (Signedly::Small(width, _) | Signedly::Large(width, _)) = self.0;
        width
    }

    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Signedly::Small(_, value) => Some(value),
            Signedly::Large(..) => None,
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        if self.width() <= 128 { self.low_u128().to_u64() } else { self.to_bigint().to_u64() }
    }

    /// The low 128 bits of the unsigned value.
    pub fn low_u128(&self) -> u128 {
        let bits = match &self.0 {
            Signedly::Small(_, value) => i128::from(*value) as u128,
            Signedly::Large(_, value) => (&**value & BigInt::from(u128::MAX)).to_u128().unwrap_or_default(),
        };
        bits & (u128::MAX >> 128u32.saturating_sub(self.width().max(1)))
    }

    /// The signed value.
    pub fn to_bigint(&self) -> BigInt {
        match &self.0 {
            Signedly::Small(_, value) => BigInt::from(*value),
            Signedly::Large(_, value) => BigInt::clone(value),
        }
    }

    /// The unsigned value.
    pub fn to_biguint(&self) -> BigUint {
        let value = self.to_bigint();
        let unsigned = if value.is_negative() { value + (BigInt::from(1) << self.width()) } else { value };
        unsigned.into_parts().1
    }
}

/// Signed decimal.
impl std::fmt::Display for Integer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Signedly::Small(_, value) => value.fmt(formatter),
            Signedly::Large(_, value) => value.fmt(formatter),
        }
    }
}
