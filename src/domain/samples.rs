//! Values that are likely to matter: random bits rarely hit a boundary, so these often sit on one.

use rand::Rng;

use super::{BitVec, Bits, FloatFormat};

impl BitVec {
    /// A uniform value, a small one, or one near a power of two or a float's special value.
    pub fn sample(width: u32, random: &mut impl Rng) -> Self {
        let constant = |value: u32| Self::constant(width, value.into());
        let kind = random.random_range(0..8);
        let format = [FloatFormat::Half, FloatFormat::Float, FloatFormat::Double, FloatFormat::Fp128]
            .into_iter()
            .find(|format| format.width() == width);
        let near = match (kind, format) {
            (0, _) => constant(0),
            (1, _) => constant(random.random_range(0..=2 * width)),
            (2, _) => constant(1).shl(&constant(random.random_range(0..width))),
            (3, _) => Self::signed_min(width),
            (4 | 5, Some(format)) => {
                let infinity = (1 << format.exponent_width()) - 1;
                let around = [1, infinity / 2, infinity / 2, infinity][random.random_range(0..4)];
                let exponent = constant(around - 1 + random.random_range(0..3)).shl(&constant(format.fraction_width()));
                exponent.xor(&constant(random.random_range(0..2)).shl(&constant(width - 1)))
            }
            _ => {
                let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| random.random()).collect();
                Self::from_le_bytes(width, &bytes)
            }
        };
        match random.random_range(0..8) {
            0 => near.add(&constant(1)),
            1 => near.sub(&constant(1)),
            2 => near.neg(),
            _ => near,
        }
    }
}
