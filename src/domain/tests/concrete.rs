use num_bigint::BigInt;

use super::recipe::{BINARY, PREDICATES, ROUNDINGS, UNARY, float_ops, random};
use crate::domain::FloatFormat::{self, *};
use crate::domain::{BitVec, Bits, FloatOp, Op, Rounding, Transcendental, Word, softfloat};

/// The operation on unbounded integers.
fn by_definition(op: Op, a: &BitVec, b: &BitVec) -> BigInt {
    let width = a.width();
    let (x, y, s, t) = (BigInt::from(a.to_biguint()), BigInt::from(b.to_biguint()), a.to_bigint(), b.to_bigint());
    let distance = b.to_u64().unwrap_or(u64::MAX).min(width.into());
    let half = BigInt::from(1) << (width - 1);
    match op {
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul => x * y,
        Op::URem | Op::SRem if !b.is_true() => x,
        Op::SDiv if !b.is_true() && a.is_negative() => 1.into(),
        Op::UDiv | Op::SDiv if !b.is_true() => (-1).into(),
        Op::UDiv => x / y,
        Op::URem => x % y,
        Op::SDiv => s / t,
        Op::SRem => s % t,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Not => !x,
        Op::Shl => x << distance,
        Op::LShr => x >> distance,
        Op::AShr => s >> distance,
        Op::Equals => (x == y).into(),
        Op::Ult => (x < y).into(),
        Op::Slt => (s < t).into(),
        Op::UMulOverflows => (x * y >= half * 2).into(),
        Op::SMulOverflows => (!(-&half..half).contains(&(s * t))).into(),
        Op::CountOnes => (0..width).filter(|&bit| a.bit(bit)).count().into(),
        Op::LeadingZeros => (0..width).rev().take_while(|&bit| !a.bit(bit)).count().into(),
        Op::TrailingZeros => (0..width).take_while(|&bit| !a.bit(bit)).count().into(),
        Op::SExt => s,
        Op::Extract(low) => x >> low,
        _ => y << width | x,
    }
}

#[test]
fn words_and_vectors_compute_as_integers_do() {
    let random = &mut random(1);
    for width in [1, 2, 3, 8, 31, 32, 33, 63, 64, 65, 127, 128, 129, 300] {
        let mut ops: Vec<_> = BINARY.iter().chain(&UNARY).map(|&op| (op, width)).collect();
        ops.extend(PREDICATES.map(|op| (op, 1)));
        ops.extend([(Op::SExt, width + 7), (Op::Concat, 2 * width), (Op::Extract(width / 3), width.div_ceil(2))]);
        for _ in 0..300 {
            let (a, b) = (BitVec::sample(width, random), BitVec::sample(width, random));
            assert_eq!(BitVec::from_le_bytes(width, &a.to_biguint().to_bytes_le()), a);
            for &(op, result) in &ops {
                let expected = BitVec::from_bigint(result, &by_definition(op, &a, &b));
                assert_eq!(op.apply(result, &[&a, &b]), expected, "{op:?} {a:?} {b:?}");
                if width.max(result) <= 64 {
                    let (x, y) = (Word::new(width, a.low_u64()), Word::new(width, b.low_u64()));
                    assert_eq!(BitVec::from(op.apply(result, &[&x, &y])), expected, "{op:?} {a:?} {b:?}");
                    assert_eq!(BitVec::from(x.sadd_overflows(&y)), a.sadd_overflows(&b));
                    assert_eq!(BitVec::from(x.ssub_overflows(&y)), a.ssub_overflows(&b));
                }
            }
        }
    }
}

fn in_software(op: Op, width: u32, operands: &[BitVec]) -> BitVec {
    let bits = std::array::from_fn(|index| operands.get(index).and_then(BitVec::to_u128).unwrap_or(0));
    let result = match op {
        Op::Float(op, format, rounding) => softfloat::operate(op, format, rounding, bits),
        Op::FloatConvert(from, to, rounding) => softfloat::convert(bits[0], from, to, rounding),
        Op::SignedToFloat(to, rounding) => softfloat::from_integer(&operands[0].to_bigint(), to, rounding),
        Op::UnsignedToFloat(to, rounding) => softfloat::from_integer(&bits[0].into(), to, rounding),
        Op::FloatToInt { format, signed } => {
            return BitVec::from_bigint(width, &softfloat::to_integer(bits[0], format, signed, width).0);
        }
        Op::FloatFitsInt { format, signed, width } => softfloat::to_integer(bits[0], format, signed, width).1.into(),
        Op::FloatLess(format) => softfloat::compare(format, bits[0], bits[1]).is_some_and(|x| x.is_lt()).into(),
        Op::FloatEquals(format) => softfloat::compare(format, bits[0], bits[1]).is_some_and(|x| x.is_eq()).into(),
        _ => softfloat::is_nan(op.operand_format().unwrap(), bits[0]).into(),
    };
    BitVec::constant(width, result)
}

#[test]
fn host_floats_agree_with_software() {
    let random = &mut random(2);
    for (format, other) in [(Float, Double), (Double, Float)] {
        for round in 0..6000 {
            let rounding = if round % 2 == 0 { Rounding::NearestEven } else { ROUNDINGS[round % 5] };
            for (op, width, operands) in float_ops(format, rounding, round as u32 / 2 % 64 + 1, other) {
                let operands: Vec<_> = operands.iter().map(|&width| BitVec::sample(width, random)).collect();
                let on_host = op.apply(width, &operands.iter().collect::<Vec<_>>());
                assert_eq!(on_host, in_software(op, width, &operands), "{op:?} {operands:?}");
            }
        }
    }
}

fn number(value: f64, format: FloatFormat) -> BitVec {
    BitVec::constant(64, value.to_bits().into()).float_convert(Double, format, Rounding::NearestEven)
}

#[test]
fn every_format_takes_any_bits_and_has_one_nan_result() {
    let random = &mut random(3);
    for format in [Half, BFloat, X86Fp80, Fp128, PpcFp128] {
        for round in 0..200 {
            for (op, width, operands) in float_ops(format, ROUNDINGS[round % 5], round as u32 + 1, format) {
                let operands: Vec<_> = operands.iter().map(|&width| BitVec::sample(width, random)).collect();
                let result = op.apply(width, &operands.iter().collect::<Vec<_>>());
                if matches!(op, Op::Float(..) | Op::FloatConvert(..)) && result.is_nan(format).is_true() {
                    assert_eq!(result, number(f64::NAN, format), "{op:?} {operands:?}");
                }
            }
        }
        let root = BitVec::float_op(FloatOp::Sqrt, format, Rounding::Up, &[&number(2.25, format)]);
        assert_eq!(root, number(1.5, format));
        let power = BitVec::transcendental(Transcendental::Pow, format, &[&number(2.0, format), &number(5.0, format)]);
        assert_eq!(power, number(32.0, format));
    }
}

#[test]
fn wide_results_are_rounded_once() {
    let root = |format, rounding| BitVec::float_op(FloatOp::Sqrt, format, rounding, &[&number(2.0, format)]).to_u128();
    assert_eq!(root(Fp128, Rounding::NearestEven), Some(0x3fff_6a09_e667_f3bc_c908_b2fb_1366_ea95));
    assert_eq!(root(Fp128, Rounding::Up), Some(0x3fff_6a09_e667_f3bc_c908_b2fb_1366_ea96));
    assert_eq!(root(X86Fp80, Rounding::NearestEven), Some(0x3fff_b504_f333_f9de_6484));

    let above_tie = BitVec::from_bigint(300, &((BigInt::from((1u64 << 53) + 1) << 200) + 1));
    let rounded = above_tie.int_to_float(false, Double, Rounding::NearestEven);
    assert_eq!(rounded.float_to_int(Double, false, 300).to_bigint(), BigInt::from((1u64 << 53) + 2) << 200);
}
