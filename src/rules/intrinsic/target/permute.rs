//! The operations that move lanes to where an argument says.

use super::{BLOCK, Form};
use crate::domain::Bits;
use crate::rules::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permutation {
    /// Within each block. A negative index gives zero.
    Bytes,
    WithinBlocks,
    Whole,
    /// One lane of the second operand goes into the first, and some lanes become zero.
    Insert,
    /// From so many vectors. An index past them gives zero, or else the lane of a first operand.
    Table {
        parts: usize,
        has_default: bool,
    },
}

impl Permutation {
    pub(super) fn signature(self) -> String {
        match self {
            Self::Bytes | Self::WithinBlocks | Self::Whole => "N I > N".into(),
            Self::Insert => "N N # > N".into(),
            Self::Table { parts, has_default } => {
                format!("{}{}I > I", "I ".repeat(has_default.into()), "Im ".repeat(parts))
            }
        }
    }

    pub(super) fn fits(self, arguments: &[Form], result: Form) -> bool {
        match self {
            Self::Bytes => result.has_blocks() && result.width == 8 && arguments[1] == result,
            Self::WithinBlocks => result.has_blocks() && matches!(result.width, 32 | 64),
            Self::Whole => result.lanes > 1,
            Self::Insert => result.lanes == 4,
            Self::Table { .. } => result.width == 8,
        }
    }

    pub(super) fn apply<B: Bits>(self, arguments: &[Vec<Scalar<B>>], immediate: u32) -> Vec<Scalar<B>> {
        let (source, indices) = (&arguments[0], &arguments[arguments.len() - 1]);
        let width = source[0].bits.width();
        let zero = Scalar::defined(B::zero(width));
        match self {
            Self::Bytes | Self::WithinBlocks => {
                let count = (BLOCK / width) as usize;
                let pick = |(lane, index): (usize, &Scalar<B>)| {
                    // A `double` is chosen by the second bit of its index.
                    let picked = lane_at(&source[lane / count * count..][..count], index, u32::from(width == 64));
                    if self == Self::Bytes { index.with(index.bits.sign_bit()).select(&zero, &picked) } else { picked }
                };
                indices.iter().enumerate().map(pick).collect()
            }
            Self::Whole => indices.iter().map(|index| lane_at(source, index, 0)).collect(),
            Self::Insert => {
                let mut lanes = source.clone();
                lanes[immediate as usize >> 4 & 3] = arguments[1][immediate as usize >> 6 & 3].clone();
                (0..)
                    .zip(lanes)
                    .map(|(bit, lane)| if immediate >> bit & 1 == 1 { zero.clone() } else { lane })
                    .collect()
            }
            Self::Table { has_default, .. } => {
                let table = arguments[usize::from(has_default)..arguments.len() - 1].concat();
                let pick = |(lane, index): (usize, &Scalar<B>)| {
                    let is_within = index.bits.zext(16).ult(&B::constant(16, table.len() as u128));
                    index
                        .with(is_within)
                        .select(&lane_at(&table, index, 0), if has_default { &source[lane] } else { &zero })
                };
                indices.iter().enumerate().map(pick).collect()
            }
        }
    }
}

/// By as many bits of `index` as it takes, from bit `low` up.
fn lane_at<B: Bits>(lanes: &[Scalar<B>], index: &Scalar<B>, low: u32) -> Scalar<B> {
    if let [only] = lanes {
        return only.clone();
    }
    let bit = (lanes.len() - 1).ilog2();
    let (lower, upper) = lanes.split_at(1 << bit);
    index.with(index.bits.extract(low + bit, 1)).select(&lane_at(upper, index, low), &lane_at(lower, index, low))
}
