//! The numbers that two functions mention and the blocks that differ, which are where their behaviour is likeliest to change.

use indexmap::IndexSet;
use num_bigint::BigInt;

use super::changes::{Changed, changed_blocks};
use super::closure::{Closure, operands};
use crate::domain::{BitVec, Bits, FloatFormat};
use crate::ir::{Attribute, CastOp, Constant, Operation, Type};

const MAX_CONSTANTS: usize = 256;

#[derive(Debug, Default)]
pub struct Hints {
    pub integers: Vec<BitVec>,
    pub floats: Vec<(FloatFormat, BitVec)>,
    pub characters: Vec<u8>,
    /// Those that BEFORE's accesses need, in rising order. There is at least one.
    pub alignments: Vec<u64>,
    /// Whether BEFORE holds two pointers against each other, or takes one for a number.
    pub has_ranges: bool,
    /// Of BEFORE and of AFTER.
    pub changed: [Changed; 2],
}

impl Hints {
    pub fn new(closures: &[Closure; 2]) -> Self {
        let (mut integers, mut floats, mut characters) = (IndexSet::new(), IndexSet::new(), IndexSet::new());
        for closure in closures {
            for operand in closure.members().flat_map(operands) {
                operand.for_each_constant(
                    &mut |ty, constant| match (constant, closure.module.types.float_format(ty)) {
                        (Constant::Int(own), _) if integers.len() < MAX_CONSTANTS => {
                            integers.insert(bits(own.width(), own.to_bigint()));
                        }
                        (Constant::Float(own), Some(format)) if floats.len() < MAX_CONSTANTS => {
                            floats.insert((format, bits(own.width(), own.to_bigint())));
                        }
                        (Constant::Bytes(bytes), _) => characters.extend(bytes.iter().take(MAX_CONSTANTS)),
                        _ => {}
                    },
                );
            }
            let widths = closure.instructions().filter_map(|own| closure.module.types.int_width(own.ty));
            integers.extend(widths.filter(|width| *width > 1).map(|width| BitVec::signed_min(width).zext(width + 1)));
            for function in closure.functions() {
                let parameters = function.parameters.iter().map(|parameter| &parameter.attributes);
                for attribute in parameters.chain([&function.result_attributes]).flat_map(|own| own.iter()) {
                    if let Attribute::Range { low, high } = attribute {
                        integers.extend([low, high].map(|end| bits(end.width(), end.to_bigint())));
                    }
                }
            }
        }
        let accesses = closures[0].instructions().filter_map(|instruction| match &instruction.operation {
            Operation::Load { access, .. } | Operation::Store { access, .. } => Some(access.align),
            Operation::CmpXchg { access, .. } | Operation::AtomicRmw { access, .. } => Some(access.align),
            other => other.call()?.arguments.iter().filter_map(|argument| argument.attributes.align()).max(),
        });
        let mut alignments: Vec<u64> = accesses.chain([1]).collect();
        alignments.sort_unstable();
        alignments.dedup();
        Self {
            integers: integers.into_iter().collect(),
            floats: floats.into_iter().collect(),
            characters: characters.into_iter().collect(),
            alignments,
            has_ranges: closures[0].instructions().any(|own| match &own.operation {
                Operation::ICmp { left, right, .. } => {
                    right.as_local().is_some() && matches!(closures[0].module.types[left.ty], Type::Pointer(_))
                }
                Operation::Cast { op, .. } => *op == CastOp::PtrToInt,
                _ => false,
            }),
            changed: changed_blocks(closures),
        }
    }
}

fn bits(width: u32, value: BigInt) -> BitVec {
    BitVec::from_bigint(width, &value)
}
