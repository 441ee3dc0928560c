use super::recipe::{ROUNDINGS, Recipe, assignments, fixed, loose, model, random};
use crate::domain::term::live_nodes;
use crate::domain::{
    BitVec, Bits, FloatFormat, FloatOp, Model, Op, Rounding, Tape, Term, rename_loose, substitute, variables,
};

/// Simplified terms have the plain values, and their facts hold.
fn check(recipe: &Recipe, leaves: &[Term], points: impl Iterator<Item = Vec<BitVec>>) {
    let terms = recipe.run(leaves);
    let mut tape = Tape::new(&terms);
    for point in points {
        let model = model(leaves, &point);
        let values = tape.run(|leaf, _| model.value_of(leaf, &[]));
        for (step, ((term, value), expected)) in terms.iter().zip(values).zip(recipe.run(&point)).enumerate() {
            let ((zeros, ones), (min, max)) = (term.known_bits(), term.range());
            let facts_hold = !value.and(&zeros).is_true() && value.and(&ones) == ones && (&min..=&max).contains(&value);
            assert!(*value == expected && facts_hold, "step {step} at {point:?} is {term:?} in {recipe:?}");
        }
    }
}

#[test]
fn simplification_keeps_every_value_at_small_widths() {
    for seed in 0..3000 {
        let width = seed as u32 % 4 + 1;
        let leaves = [fixed(0, width), fixed(1, width.min(3)), fixed(2, if width < 3 { width } else { 1 })];
        check(&Recipe::integers(&mut random(seed), &leaves, 30), &leaves, assignments(&leaves));
    }
}

#[test]
fn simplification_keeps_sampled_values() {
    for seed in 0..4000 {
        let random = &mut random(seed);
        let width = [8, 16, 32, 64, 100][seed as usize % 5];
        let leaves = [fixed(0, width), fixed(1, width)];
        let format = [FloatFormat::Half, FloatFormat::Float].into_iter().find(|format| format.width() == width);
        let recipe = match format {
            Some(format) if seed % 2 == 0 => Recipe::floats(random, &leaves, format, 20),
            _ => Recipe::integers(random, &leaves, 30),
        };
        check(&recipe, &leaves, (0..16).map(|_| vec![BitVec::sample(width, random), BitVec::sample(width, random)]));
    }
}

#[test]
fn a_constant_step_overflows_where_the_values_do() {
    for width in 1..=4 {
        let leaves = [fixed(0, width)];
        for (point, step) in
            assignments(&leaves).flat_map(|point| (0..1 << width).map(move |step| (point.clone(), step)))
        {
            let (step, model) = (BitVec::constant(width, step), model(&leaves, &point));
            let either_way =
                [leaves[0].sadd_overflows(&step.clone().into()), Term::from(step.clone()).sadd_overflows(&leaves[0])];
            assert_eq!(model.evaluate_all(&either_way), [(); 2].map(|()| point[0].sadd_overflows(&step)));
        }
    }
}

#[test]
fn the_low_bits_of_a_sum_are_compared_without_what_cannot_reach_them() {
    let leaves = [fixed(0, 5), fixed(1, 5)];
    let [base, index] = &leaves;
    let at = |stride: u128, offset: u128| base.add(&index.mul(&base.like(stride))).add(&base.like(offset));
    assert_eq!(at(8, 16).trunc(3).is_zero(), base.trunc(3).is_zero());
    for (stride, offset, bits) in
        (0..17).flat_map(|stride| (0..32).map(move |offset| (stride, offset, 1 + offset as u32 % 4)))
    {
        let (sum, wanted) = (at(stride, offset), Term::constant(bits, 1));
        for model in assignments(&leaves).step_by(7).map(|point| model(&leaves, &point)) {
            let plain = model.evaluate(&sum).trunc(bits).equals(&BitVec::constant(bits, 1));
            assert_eq!(model.evaluate(&sum.trunc(bits).equals(&wanted)), plain);
        }
    }
}

#[test]
fn offsets_from_an_aligned_base_fold() {
    let base = fixed(0, 44).concat(&Term::zero(4)).zext(64);
    let at = |offset| base.add(&base.like(offset));
    for (near, far) in [(4, 8), (4, 40), (32, 100)] {
        assert_eq!(at(far).sub(&at(near)).as_u64(), Some((far - near) as u64));
        assert!(at(near).equals(&at(far)).is_false());
        assert!(at(near).ult(&at(far)).is_true());
        assert!(at(far).and(&base.like(3)).is_false());
        assert_eq!(at(near).add(&base.like(far)), at(near + far));
    }
    let index = fixed(1, 32).sext(64).mul(&base.like(12));
    assert_eq!(at(8).add(&index).sub(&at(8)), index);
    assert_eq!(at(32).or(&base.like(1)).sub(&base).as_u64(), Some(33));
}

#[test]
fn equal_values_written_differently_meet() {
    let (x, y, z, c) = (fixed(0, 32), fixed(1, 32), fixed(2, 32), fixed(3, 1));
    let k = |value| x.like(value);
    let pairs = [
        (x.add(&y).add(&k(1)).add(&z), z.add(&k(1)).add(&y.add(&x))),
        (x.mul(&k(8)), x.shl(&k(3))),
        (x.add(&y).mul(&k(4)), y.shl(&k(2)).add(&x.shl(&k(2)))),
        (x.mul(&y).mul(&z).neg(), z.mul(&x.neg()).mul(&y)),
        (x.udiv(&k(16)), x.lshr(&k(4))),
        (x.urem(&k(256)), x.trunc(8).zext(32)),
        (x.sub(&x.sdiv(&y).mul(&y)), x.srem(&y)),
        (x.xor(&y).xor(&x.not()), y.not()),
        (x.sub(&y).is_zero(), y.equals(&x)),
        (c.select(&k(3), &k(5)).ult(&k(4)), c.clone()),
        (x.sub(&c.zext(32)), x.add(&c.sext(32))),
        (c.or(&x.is_zero()).not().and(&c), Term::truth(false)),
    ];
    for (left, right) in pairs {
        assert_eq!(left, right);
    }
}

#[test]
fn bytes_glue_back_together() {
    let (x, y, c) = (fixed(0, 32), fixed(1, 32), fixed(2, 1));
    let glue = |byte: &dyn Fn(u32) -> Term| [8, 16, 24].into_iter().fold(byte(0), |low, at| byte(at).concat(&low));
    let (narrow, odd) = (x.trunc(8).zext(32), x.trunc(12));
    let choice = c.select(&x.like(0x100), &x.like(0x1_0001));
    let sum = narrow.add(&y.trunc(8).zext(32));
    for value in [x.add(&y), x.not(), sum.not(), sum, odd.sext(32), odd.zext(32), c.sext(32), c.select(&x, &y), choice]
    {
        assert_eq!(glue(&|at| value.extract(at, 8)), value);
    }
    assert_eq!(glue(&|at| c.select(&x.extract(at, 8), &y.extract(at, 8))), c.select(&x, &y));
}

#[test]
fn floats_ignore_which_nan_they_get() {
    let format = FloatFormat::Float;
    let compute = |op, a: &Term, b: &Term| Term::float_op(op, format, Rounding::NearestEven, &[a, b]);
    let (x, y, sign) = (fixed(0, 32), fixed(1, 32), Term::signed_min(32));
    let preferred = x.like(0x7fc0_0000);
    let (sum, nan) = (compute(FloatOp::Add, &x, &y), fixed(2, 32).or(&preferred));
    let chosen = sum.replace_nan(format, &nan);
    assert_eq!(compute(FloatOp::Mul, &chosen, &x), compute(FloatOp::Mul, &x, &sum));
    assert_eq!(compute(FloatOp::Add, &chosen.xor(&sign), &x), compute(FloatOp::Sub, &x, &sum));
    assert_eq!(chosen.is_nan(format), sum.is_nan(format));
    assert_eq!(compute(FloatOp::Div, &x, &nan), preferred);
    assert!(x.float_less(format, &preferred.replace_nan(format, &nan)).is_false());
}

/// Arithmetic in `wide` on what came from halves, then on what came from integers.
fn through_conversions<B: Bits>(op: FloatOp, wide: FloatFormat, rounding: Rounding, a: &B, b: &B) -> [B; 2] {
    let compute = |format, operands: [B; 2]| {
        let count = if matches!(op, FloatOp::Sqrt | FloatOp::RoundToIntegral) { 1 } else { 2 };
        B::float_op(op, format, rounding, &operands.each_ref()[..count])
    };
    let half = FloatFormat::Half;
    let widened = [a, b].map(|value| value.float_convert(half, wide, rounding));
    let integers = [a.trunc(12).int_to_float(true, half, rounding), b.trunc(11).int_to_float(false, half, rounding)];
    [compute(wide, widened).float_convert(wide, half, rounding), compute(half, integers)]
}

#[test]
fn exact_conversions_move_out_of_arithmetic() {
    use FloatOp::*;
    let (random, leaves) = (&mut random(0), [fixed(0, 16), fixed(1, 16)]);
    let wide = FloatFormat::Float;
    for op in [Add, Sub, Mul, Div, Rem, Sqrt, RoundToIntegral] {
        for rounding in ROUNDINGS {
            let terms = through_conversions(op, wide, rounding, &leaves[0], &leaves[1]);
            assert!(rounding != Rounding::NearestEven || matches!(terms[0].op(), Op::Float(..)), "{terms:?}");
            for _ in 0..1000 {
                let point = [BitVec::sample(16, random), BitVec::sample(16, random)];
                let expected = through_conversions(op, wide, rounding, &point[0], &point[1]);
                assert_eq!(model(&leaves, &point).evaluate_all(&terms), expected, "{op:?} {rounding:?} {point:?}");
            }
        }
    }
}

#[test]
fn deep_terms_are_walked_and_freed() {
    let (x, y) = (loose(0, 32), fixed(1, 32));
    let step = |value: Term, round| value.ult(&y).select(&value.mul(&value), &value.add(&y.like(round)));
    let deep = (1..20_000).fold(x.clone(), step);
    assert_eq!(variables(std::slice::from_ref(&deep)).len(), 2);
    assert_eq!(rename_loose(std::slice::from_ref(&deep), &mut |_| Some(loose(2, 32)))[0].depth(), deep.depth());
    let zeroed = substitute(std::slice::from_ref(&deep), &mut |_| Some(y.like(0)));
    assert_eq!(zeroed[0], Model::default().evaluate(&deep).into());
    drop(deep);
    assert_eq!(live_nodes(), 2);
}

#[test]
fn specializing_turns_an_input_into_its_table() {
    let (x, y) = (fixed(0, 2), fixed(1, 2));
    let term = Term::input(7, 2, &[x.add(&y)]);
    let mut values = model(std::slice::from_ref(&y), &[BitVec::constant(2, 1)]);
    values.inputs.insert((7, vec![BitVec::constant(2, 3)]), BitVec::constant(2, 2));
    let table = values.specialize(&[term], &|variable| variable.id == 0).remove(0);
    let at = |value| model(std::slice::from_ref(&x), &[BitVec::constant(2, value)]).evaluate(&table).low_u64();
    assert_eq!([0, 1, 2, 3].map(at), [0, 0, 2, 0]);
}
