//! Constants: boundaries, masks, and neighbours of those that a function already has.

use rand::Rng;

use super::{Builder, Feature, Random, Scalar, Ty, Value, pick};

/// The signed value of a constant of this width, which is at most 64. It may be made from one of `earlier`.
pub fn integer(random: &mut Random, width: u32, earlier: &[i128]) -> i128 {
    let (sign, bit) = (1i128 << (width - 1), 1i128 << random.random_range(0..width));
    let value = match random.random_range(0..100) {
        0..30 if !earlier.is_empty() => {
            let old = pick(random, earlier);
            pick(random, &[old, old, old, old + 1, old - 1, -old, !old, old * 2, old >> 1])
        }
        0..58 => pick(random, &[0, 0, 0, 1, 1, -1, -1, 2, -2, 3]),
        58..70 => pick(random, &[sign, sign, sign - 1, sign - 1, sign + 1, i128::from(width) - 1, width.into()]),
        70..88 => pick(random, &[bit, bit, bit - 1, -bit, !bit]),
        88..96 => random.random_range(-16..32),
        _ => random.random(),
    };
    (value << (128 - width)) >> (128 - width)
}

impl Builder<'_> {
    pub(super) fn constant(&mut self, ty: Ty) -> Value {
        self.constant_from(ty, |builder| match ty.scalar {
            Scalar::Int(width) => {
                let number = integer(&mut builder.random, width, &builder.numbers);
                builder.numbers.push(number);
                number.to_string()
            }
            float => format!("{:#018X}", builder.float_constant(float).to_bits()),
        })
    }

    /// A constant whose lanes `lane` gives. They are mostly the same, but for some that are undef or poison.
    pub(super) fn constant_from(&mut self, ty: Ty, lane: impl Fn(&mut Self) -> String) -> Value {
        let first = lane(self);
        let Some(lanes) = ty.lanes else { return Value::new(ty, self.undefined(0.15).unwrap_or(first)) };
        let is_splat = self.chance(0.65);
        let element = |_| {
            let text = self.undefined(0.3).unwrap_or_else(|| if is_splat { first.clone() } else { lane(self) });
            Value::new(ty.scalar, text).to_string()
        };
        Value::new(ty, format!("<{}>", (0..lanes).map(element).collect::<Vec<_>>().join(", ")))
    }

    fn undefined(&mut self, probability: f64) -> Option<String> {
        let words = [(Feature::Undef, "undef"), (Feature::Poison, "poison")];
        words
            .into_iter()
            .find(|&(feature, _)| self.has(feature) && self.chance(probability))
            .map(|(_, word)| word.into())
    }

    /// The format holds it exactly.
    fn float_constant(&mut self, format: Scalar) -> f64 {
        let (largest, least_normal, least) = match format {
            Scalar::Half => (65504.0, 1.0 / 16384.0, 1.0 / 16_777_216.0),
            Scalar::Float => (f32::MAX.into(), f32::MIN_POSITIVE.into(), f32::from_bits(1).into()),
            _ => (f64::MAX, f64::MIN_POSITIVE, f64::from_bits(1)),
        };
        let magnitude = match self.random.random_range(0..10) {
            0..6 => self.pick(&[0.0, 0.0, 0.0, 1.0, 1.0, 2.0, f64::INFINITY]),
            6..9 => self.pick(&[0.5, 1.5, 3.0, 4.0, 7.0, 127.0, 128.0, 255.0, 256.0, 2048.0, 32768.0]),
            _ => self.pick(&[largest, least_normal, least, f64::NAN]),
        };
        if self.chance(0.35) { -magnitude } else { magnitude }
    }
}
