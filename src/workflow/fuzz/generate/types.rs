//! The types of generated values.

use std::fmt::{self, Display, Formatter};

use super::{Random, pick};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Half,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
}

/// A name or a constant. It is displayed with its type.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Ty,
    pub text: String,
}

/// Narrow integers are the most common, as a few inputs reach all their corners.
pub fn integer(random: &mut Random) -> Scalar {
    Scalar::Int(pick(random, &[1, 2, 3, 4, 4, 5, 8, 8, 8, 8, 8, 8, 8, 16, 16, 32, 32, 32, 64]))
}

pub fn float(random: &mut Random) -> Scalar {
    pick(random, &[Scalar::Half, Scalar::Float, Scalar::Float, Scalar::Double])
}

impl Scalar {
    pub const BOOL: Self = Self::Int(1);

    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Half => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Self::Int(_))
    }

    /// Whether it fills whole bytes.
    pub fn is_bytes(self) -> bool {
        self.width().is_multiple_of(8)
    }
}

impl Ty {
    pub fn with(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub fn width(self) -> u32 {
        self.scalar.width() * self.lanes.unwrap_or(1)
    }

    /// As the names of intrinsics have it.
    pub fn mangled(self) -> String {
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{lanes}{}{}", if self.scalar.is_float() { 'f' } else { 'i' }, self.scalar.width())
    }
}

impl Value {
    pub fn new(ty: impl Into<Ty>, text: impl ToString) -> Self {
        Self { ty: ty.into(), text: text.to_string() }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: None }
    }
}

impl Display for Ty {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (Some(lanes), scalar) => write!(formatter, "<{lanes} x {}>", Self::from(scalar)),
            (None, Scalar::Int(width)) => write!(formatter, "i{width}"),
            (None, Scalar::Half) => formatter.write_str("half"),
            (None, Scalar::Float) => formatter.write_str("float"),
            (None, Scalar::Double) => formatter.write_str("double"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.ty, self.text)
    }
}
