//! Random numbers for inputs: small ones, the functions' own constants, boundaries, and earlier draws.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::compare::analysis::hints::Hints;
use crate::domain::{BitVec, Bits, FloatFormat, Rounding};
use crate::lower::{LaneKind, LaneType, Promises};
use crate::rules::float::is_class;

const REMEMBERED: usize = 16;
/// How often to draw before giving up on a value that keeps its promises.
const ATTEMPTS: usize = 12;

pub struct Values<'a> {
    pub random: Xoshiro256PlusPlus,
    hints: &'a Hints,
    /// The chance of a small number, which gets past bounds and overflow checks and ends loops.
    calm: f64,
    /// That chance for integer arguments, and for all other data.
    calms: [f64; 2],
    /// Whether small numbers start at 1, so that a long loop can divide by all of them.
    shuns_zero: bool,
    earlier: Vec<BitVec>,
}

impl<'a> Values<'a> {
    pub fn new(mut random: Xoshiro256PlusPlus, hints: &'a Hints) -> Self {
        let calms = [(); 2].map(|()| [1.0, 0.85, 0.5, 0.2, 0.2, 0.0][random.random_range(0..6)]);
        Self { shuns_zero: random.random_bool(0.15), random, hints, calm: calms[0], calms, earlier: Vec::new() }
    }

    pub fn calm_down(&mut self) {
        self.calms = self.calms.map(|calm| 0.75 + calm / 4.0);
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    pub fn draw(&mut self, ty: LaneType, promises: &Promises, is_argument: bool) -> BitVec {
        self.calm = self.calms[usize::from(!is_argument || ty.kind != LaneKind::Int)];
        let mut value = self.any(ty);
        for _ in 0..ATTEMPTS {
            let is_excluded = match (ty.kind, promises.excluded_classes) {
                (LaneKind::Float(format), Some(classes)) => is_class(format, &value, classes).is_true(),
                _ => false,
            };
            if is_excluded {
                value = self.any(ty);
            }
        }
        if let Some((low, high)) = promises.ranges.choose(&mut self.random).filter(|(low, _)| low.width() == ty.width) {
            let span = high.sub(low);
            value = match self.random.random_range(0..4) {
                _ if value.sub(low).ult(&span).is_true() => value,
                0 => high.sub(&high.like(1)),
                _ => low.add(&value.urem(&span)),
            };
        }
        if self.earlier.len() == REMEMBERED {
            self.earlier.swap_remove(self.random.random_range(0..REMEMBERED));
        }
        self.earlier.push(value.clone());
        value
    }

    fn any(&mut self, ty: LaneType) -> BitVec {
        match ty.kind {
            LaneKind::Float(format) => self.float(format),
            LaneKind::Byte => self.character(),
            LaneKind::Int if ty.width == 8 && self.chance(0.15) => self.character(),
            LaneKind::Int | LaneKind::Pointer(_) => self.integer(ty.width),
        }
    }

    pub fn integer(&mut self, width: u32) -> BitVec {
        if width == 1 {
            return BitVec::truth(self.chance(0.5));
        }
        if self.chance(self.calm) {
            return self.small(width);
        }
        let near = match self.random.random_range(0..18) {
            0..=4 => self.hinted(width),
            5 => self.hinted(width).sub(&self.hinted(width)),
            6 => self.hinted(width).xor(&BitVec::sample(width, &mut self.random)),
            7 => BitVec::constant(width, 1).shl(&self.hinted(width)),
            8..=10 => self.remembered(width).unwrap_or_else(|| self.small(width)),
            11 => self.uniform(width).lshr(&BitVec::constant(width, self.random.random_range(0..width).into())),
            12 => self.uniform(width),
            13 => self.hinted(width).mul(&self.hinted(width)),
            14 => self.small(width).not(),
            _ => return BitVec::sample(width, &mut self.random),
        };
        match self.random.random_range(0..10) {
            0 => near.add(&near.like(1)),
            1 => near.sub(&near.like(1)),
            2 => near.neg(),
            3 => near.not(),
            _ => near,
        }
    }

    fn small(&mut self, width: u32) -> BitVec {
        let most = [2, 2, 4, 4, 8, 8, 20, 70, 300][self.random.random_range(0..9)];
        let value = BitVec::constant(width, self.random.random_range(self.shuns_zero.into()..=most));
        if most <= 4 && self.chance(0.15) { value.neg() } else { value }
    }

    fn uniform(&mut self, width: u32) -> BitVec {
        let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| self.random.random()).collect();
        BitVec::from_le_bytes(width, &bytes)
    }

    fn hinted(&mut self, width: u32) -> BitVec {
        let signed = self.chance(0.75);
        self.hints.integers.choose(&mut self.random).map_or(BitVec::zero(width), |hint| hint.resize(width, signed))
    }

    fn remembered(&mut self, width: u32) -> Option<BitVec> {
        self.earlier.choose(&mut self.random).map(|earlier| earlier.resize(width, true))
    }

    /// Strings have to end, and to agree with each other now and then.
    fn character(&mut self) -> BitVec {
        let code = match self.random.random_range(0..8) {
            0 | 1 => 0,
            2..=4 => self.hints.characters.choose(&mut self.random).copied().unwrap_or(b'a'),
            5 => self.random.random_range(b'a'..=b'c'),
            _ => return self.integer(8),
        };
        BitVec::constant(8, code.into())
    }

    fn float(&mut self, format: FloatFormat) -> BitVec {
        let (width, rounding) = (format.width(), Rounding::default());
        let convert = |from: FloatFormat, bits: &BitVec| {
            if from == format { bits.clone() } else { bits.float_convert(from, format, rounding) }
        };
        let double = |value: f64| convert(FloatFormat::Double, &BitVec::constant(64, value.to_bits().into()));
        // In the other formats, not every pattern is a number.
        let is_plain = !matches!(width, 80 | 128) || format == FloatFormat::Fp128;
        let special = [0.0, 0.0, 1.0, f64::INFINITY, f64::NAN, 0.5, 2.0, 0.1];
        let magnitude = match self.random.random_range(0..10) {
            // One infinity or NaN in an array would hide all that a loop does with the rest.
            0 | 1 if !self.chance(0.95 * self.calm) => double(special[self.random.random_range(0..special.len())]),
            _ if self.chance(self.calm) => {
                // Sums of tenths are rounded, and so show a change of order.
                let parts = if self.chance(0.5) { 10.0 } else { 4.0 };
                double(f64::from(self.random.random_range(0..40)) / parts)
            }
            2 | 3 => {
                self.hints.floats.choose(&mut self.random).map_or(double(1.0), |(from, bits)| convert(*from, bits))
            }
            4 => self.integer(64).int_to_float(true, format, rounding),
            5 => double(self.random.random_range(0.0..10.0)),
            6 if is_plain => self.remembered(width).unwrap_or_else(|| double(3.0)),
            _ if format == FloatFormat::BFloat => BitVec::sample(32, &mut self.random).extract(16, 16),
            _ if is_plain => BitVec::sample(width, &mut self.random),
            _ => convert(FloatFormat::Double, &BitVec::sample(64, &mut self.random)),
        };
        match self.random.random_range(0..12) {
            0 if is_plain => magnitude.add(&magnitude.like(1)),
            1 if is_plain => magnitude.sub(&magnitude.like(1)),
            2..=5 if is_plain || width == 80 => magnitude.xor(&BitVec::signed_min(width)),
            _ => magnitude,
        }
    }
}
