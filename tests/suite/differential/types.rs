//! Random types, and constants that favour their edges.

use std::fmt;

use rand::Rng;
use rand::seq::IndexedRandom;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub fn pick<T: Copy>(random: &mut Random, options: &[T]) -> T {
    *options.choose(random).unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Int(u32),
    /// With the widths of its exponent and its fraction.
    Float(&'static str, u32, u32),
}

pub const HALF: Element = Element::Float("half", 5, 10);
pub const BFLOAT: Element = Element::Float("bfloat", 8, 7);
pub const FLOAT: Element = Element::Float("float", 8, 23);
pub const DOUBLE: Element = Element::Float("double", 11, 52);
pub const X86_FP80: Element = Element::Float("x86_fp80", 15, 63);
pub const FP128: Element = Element::Float("fp128", 15, 112);

/// A scalar, or a vector if it has `lanes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub element: Element,
    pub lanes: Option<u32>,
}

impl Type {
    pub const fn int(width: u32) -> Self {
        Self { element: Element::Int(width), lanes: None }
    }

    pub fn random_int(random: &mut Random, lanes: Option<u32>) -> Self {
        let widths: &[u32] =
            if lanes.is_some() { &[1, 8, 16, 32, 64] } else { &[1, 3, 8, 8, 13, 16, 32, 32, 48, 63, 64, 64, 65, 128] };
        Self { element: Element::Int(pick(random, widths)), lanes }
    }

    pub fn random_float(random: &mut Random, lanes: Option<u32>) -> Self {
        let all = [FLOAT, DOUBLE, FLOAT, DOUBLE, HALF, BFLOAT, X86_FP80, FP128];
        Self { element: pick(random, if lanes.is_some() { &all[2..5] } else { &all }), lanes }
    }

    pub fn random(random: &mut Random, lanes: Option<u32>) -> Self {
        if random.random_bool(0.6) { Self::random_int(random, lanes) } else { Self::random_float(random, lanes) }
    }

    pub fn is_float(self) -> bool {
        matches!(self.element, Element::Float(..))
    }

    /// Of one lane.
    pub fn width(self) -> u32 {
        match self.element {
            Element::Int(width) => width,
            X86_FP80 => 80,
            Element::Float(_, exponent, fraction) => 1 + exponent + fraction,
        }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn scalar(self) -> Self {
        Self { lanes: None, ..self }
    }

    /// As many lanes, each an integer.
    pub fn of_ints(self, width: u32) -> Self {
        Self { element: Element::Int(width), ..self }
    }

    /// A constant with `lane` in each lane.
    pub fn splat(self, lane: impl fmt::Display) -> String {
        self.lanes.map_or_else(|| lane.to_string(), |_| format!("splat ({} {lane})", self.scalar()))
    }

    pub fn constant(self, random: &mut Random) -> String {
        let scalar = self.scalar();
        match (self.lanes, self.element) {
            (Some(count), _) => {
                let lanes: Vec<_> = (0..count).map(|_| format!("{scalar} {}", scalar.constant(random))).collect();
                format!("<{}>", lanes.join(", "))
            }
            (None, Element::Int(width)) => {
                let spare = 128 - width;
                (edgy_bits(random, width).cast_signed() << spare >> spare).to_string()
            }
            (None, Element::Float(_, exponent, fraction)) => self.float_constant(random, exponent, fraction),
        }
    }

    fn float_constant(self, random: &mut Random, exponent_width: u32, fraction_width: u32) -> String {
        let (sign, top) = (u128::from(random.random_bool(0.4)), (1u128 << exponent_width) - 1);
        let exponent = match random.random_range(0..12) {
            0 => 0,
            1 => top,
            2 => pick(random, &[1, top - 1]),
            3 => random.random_range(0..top),
            4 => (top / 2 + pick(random, &[7, 8, 15, 16, 31, 32, 63, 64])).min(top - 1),
            _ => top / 2 - 3 + random.random_range(0..10),
        };
        let fraction = edgy_bits(random, fraction_width);
        let bits = (sign << exponent_width | exponent) << fraction_width | fraction;
        match self.element {
            HALF => format!("0xH{bits:04X}"),
            BFLOAT => format!("0xR{bits:04X}"),
            FLOAT if exponent == top => format!("0x{:016X}", (sign << 11 | 0x7ff) << 52 | fraction << 29),
            FLOAT => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            X86_FP80 => format!("0xK{:04X}{:016X}", sign << 15 | exponent, u128::from(exponent != 0) << 63 | fraction),
            FP128 => format!("0xL{:032X}", bits.rotate_left(64)),
            _ => format!("0x{bits:016X}"),
        }
    }
}

fn edgy_bits(random: &mut Random, width: u32) -> u128 {
    let near = random.random_range(-2..=2);
    let bits = match random.random_range(0..8) {
        0 => 0,
        1 => 0u128.wrapping_add_signed(near),
        2 => (1u128 << (width - 1)).wrapping_add_signed(near),
        3 => 1 << random.random_range(0..width),
        4 => random.random::<u128>() >> random.random_range(128 - width..128),
        _ => random.random(),
    };
    bits & u128::MAX >> (128 - width)
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.element) {
            (Some(count), _) => write!(formatter, "<{count} x {}>", self.scalar()),
            (None, Element::Int(width)) => write!(formatter, "i{width}"),
            (None, Element::Float(name, ..)) => formatter.write_str(name),
        }
    }
}
