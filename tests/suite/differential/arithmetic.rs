//! Random steps that compute on integers, floats and vectors. None can be UB.

use super::builder::{Builder, I1, I32, I64, Value};
use super::types::{BFLOAT, Type};

pub const STEPS: &[fn(&mut Builder)] = &[
    integer_instruction,
    integer_instruction,
    integer_intrinsic,
    integer_intrinsic,
    fixed_point,
    float_instruction,
    float_instruction,
    float_intrinsic,
    float_intrinsic,
    comparison,
    conversion,
    conversion,
    lanes,
    reduction,
    vector_intrinsic,
    predicated,
];

pub fn some_lanes(b: &mut Builder) -> Option<u32> {
    Some(b.pick(&[2, 3, 4, 8]))
}

pub fn maybe_lanes(b: &mut Builder) -> Option<u32> {
    if b.below(4) == 0 { some_lanes(b) } else { None }
}

pub fn any_type(b: &mut Builder) -> Type {
    let lanes = maybe_lanes(b);
    b.ty(lanes, Type::random)
}

/// A right operand that makes `op` neither UB nor poison.
fn right_operand(b: &mut Builder, op: &str, left: &Value) -> Value {
    let ty = left.ty;
    if op.contains("sh") {
        return b.value_below(ty, ty.width());
    }
    let right = b.value(ty);
    if ty.is_float() || !(op.contains("div") || op.contains("rem")) {
        return right;
    }
    let mut bad = b.compare("icmp eq", &right, &Value::splat(ty, 0));
    if op.starts_with('s') {
        let least = b.compare("icmp eq", left, &Value::splat(ty, -1i128 << (ty.width() - 1)));
        let minus_one = b.compare("icmp eq", &right, &Value::splat(ty, -1));
        let overflows = b.binary("and", &least, &minus_one);
        bad = b.binary("or", &bad, &overflows);
    }
    b.select(&bad, &Value::splat(ty, 1), &right)
}

/// For `i1`, one is minus one, so no divisor is safe with every dividend.
fn integer_op(b: &mut Builder, ty: Type) -> &'static str {
    let op = b.pick_word("add sub mul udiv sdiv urem srem shl lshr ashr and or xor");
    if ty.width() == 1 && matches!(op, "sdiv" | "srem") { "xor" } else { op }
}

fn integer_instruction(b: &mut Builder) {
    let lanes = maybe_lanes(b);
    let ty = b.ty(lanes, Type::random_int);
    let op = integer_op(b, ty);
    let flag = b.flag(match op {
        "add" | "sub" | "mul" | "shl" => "nuw nsw",
        "udiv" | "sdiv" | "lshr" | "ashr" => "exact",
        "or" => "disjoint",
        _ => "",
    });
    let left = b.value(ty);
    let right = right_operand(b, op, &left);
    let result = b.binary(&format!("{op} {flag}"), &left, &right);
    b.keep_unless(!flag.is_empty(), result);
}

fn integer_intrinsic(b: &mut Builder) {
    let lanes = maybe_lanes(b);
    let ty = b.ty(lanes, Type::random_int);
    let name = b.pick_word(
        "smin umin smax umax abs scmp ucmp ctpop ctlz cttz bswap bitreverse fshl fshr clmul sadd.sat uadd.sat ssub.sat
         usub.sat sshl.sat ushl.sat sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow
         smul.with.overflow umul.with.overflow",
    );
    let (mut arguments, mut fields, mut risky) = (vec![b.value(ty)], vec![ty], false);
    match name {
        "bswap" if !ty.width().is_multiple_of(16) => return,
        _ if is_beyond_llvm(name, ty) => return,
        "ctpop" | "bswap" | "bitreverse" => {}
        "abs" | "ctlz" | "cttz" => {
            risky = b.below(4) == 0;
            arguments.push(Value::splat(I1, risky));
        }
        "fshl" | "fshr" => arguments.extend([b.value(ty), b.value(ty)]),
        _ => arguments.push(right_operand(b, name, &arguments[0].clone())),
    }
    if name.ends_with("overflow") {
        fields.push(ty.of_ints(1));
    } else if name.ends_with("cmp") {
        fields[0] = ty.of_ints(b.pick(&[8, 32]));
    }
    b.call_for_fields(name, &fields, &arguments).into_iter().for_each(|field| b.keep_unless(risky, field));
}

fn fixed_point(b: &mut Builder) {
    let name = b.pick_word("smul.fix.sat umul.fix.sat sdiv.fix.sat udiv.fix.sat");
    // LLVM 22 for x86-64 crashes on some divisions of `i64`.
    let ty = Type::int(b.pick(&[4, 8, 16, 32, if name.contains("div") { 48 } else { 64 }]));
    let left = b.value(ty);
    let arguments = [left.clone(), right_operand(b, name, &left), Value::splat(I32, b.below(ty.width()))];
    let result = b.call(name, ty, &arguments);
    b.keep(result);
}

fn float_instruction(b: &mut Builder) {
    let lanes = maybe_lanes(b);
    let ty = b.ty(lanes, Type::random_float);
    let (op, flag) = (b.pick_word("fadd fsub fmul fdiv frem fneg"), b.flag("nnan ninf nsz"));
    let left = b.value(ty);
    let right = if op == "fneg" { String::new() } else { format!(", {}", b.value(ty).name) };
    let result = b.emit(ty, format!("{op} {flag} {left}{right}"));
    b.keep_unless(!flag.is_empty(), result);
}

/// Whether LLVM 22 for x86-64 crashes on the intrinsic at this type, or gets it wrong.
fn is_beyond_llvm(name: &str, ty: Type) -> bool {
    match name {
        "minimum" | "maximum" | "minimumnum" | "maximumnum" => ty.width() > 64,
        "modf" => ty.width() == 16 || ty.lanes.is_some(),
        "canonicalize" | "frexp" => ty.lanes.is_some(),
        // The overflow bits are wrong where the sum is used too.
        "sadd.with.overflow" | "uadd.with.overflow" => (ty.count(), ty.width()) == (8, 8),
        // At -O0, a constant magnitude can lose the sign.
        "copysign" => ty.element == BFLOAT,
        _ => false,
    }
}

fn float_intrinsic(b: &mut Builder) {
    let lanes = maybe_lanes(b);
    let ty = b.ty(lanes, Type::random_float);
    let name = b.pick_word(
        "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize copysign minnum maxnum minimum maximum
         minimumnum maximumnum fma fmuladd ldexp frexp modf is.fpclass fptosi.sat fptoui.sat lround lrint",
    );
    if is_beyond_llvm(name, ty) {
        return;
    }
    let (mut arguments, mut fields) = (vec![b.value(ty)], vec![ty]);
    match name {
        "fma" | "fmuladd" => arguments.extend([b.value(ty), b.value(ty)]),
        "ldexp" => arguments.push(b.value(ty.of_ints(32))),
        "frexp" => fields.push(ty.of_ints(32)),
        "modf" => fields.push(ty),
        "is.fpclass" => {
            arguments.push(Value::splat(I32, b.below(1024)));
            fields[0] = ty.of_ints(1);
        }
        "fptosi.sat" | "fptoui.sat" => fields[0] = b.ty(lanes, Type::random_int),
        "lround" | "lrint" => fields[0] = ty.of_ints(64),
        _ if name == "copysign" || name.starts_with("min") || name.starts_with("max") => arguments.push(b.value(ty)),
        _ => {}
    }
    if matches!(name, "minnum" | "maxnum") {
        // The C library, which LLVM calls for these, does not put -0 below +0 as LangRef does.
        let is_equal = b.compare("fcmp oeq", &arguments[0], &arguments[1]);
        arguments[1] = b.select(&is_equal, &arguments[0], &arguments[1]);
    }
    b.call_for_fields(name, &fields, &arguments).into_iter().for_each(|field| b.keep(field));
}

fn comparison(b: &mut Builder) {
    let ty = any_type(b);
    let (op, flag, predicate) = match ty.is_float() {
        true => (
            "fcmp",
            b.flag("nnan ninf"),
            b.pick_word("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"),
        ),
        false => ("icmp", b.flag("samesign"), b.pick_word("eq ne ugt uge ult ule sgt sge slt sle")),
    };
    let (left, right) = (b.value(ty), b.value(ty));
    let holds = b.compare(&format!("{op} {flag} {predicate}"), &left, &right);
    let chosen = b.ty(ty.lanes, Type::random);
    let (then, otherwise) = (b.value(chosen), b.value(chosen));
    let result = b.select(&holds, &then, &otherwise);
    b.keep_unless(!flag.is_empty(), result);
}

fn conversion(b: &mut Builder) {
    let from = any_type(b);
    let to = Type::random(&mut b.random, from.lanes);
    let narrows = to.width() < from.width();
    let op = match (from.is_float(), to.is_float()) {
        _ if from.width() == to.width() => "bitcast",
        (false, false) if narrows => "trunc",
        (false, false) => b.pick_word("zext sext"),
        (false, true) => b.pick_word("sitofp uitofp"),
        (true, false) => b.pick_word("fptosi fptoui"),
        // No runtime library has this one.
        (true, true) if to.element == BFLOAT && from.width() > 64 => return,
        (true, true) if narrows => "fptrunc",
        (true, true) => "fpext",
    };
    let flag = b.flag(match op {
        "trunc" => "nuw nsw",
        "zext" | "uitofp" => "nneg",
        _ => "",
    });
    let value = b.value(from);
    let result = b.cast(&format!("{op} {flag}"), &value, to);
    b.keep_unless(!flag.is_empty() || op.starts_with("fpto"), result);
}

fn any_vector(b: &mut Builder) -> Value {
    let lanes = some_lanes(b);
    let ty = b.ty(lanes, Type::random);
    b.value(ty)
}

fn lanes(b: &mut Builder) {
    let vector = any_vector(b);
    let ty = vector.ty;
    let index = b.value_below(I32, ty.count());
    let result = match b.below(3) {
        0 => b.emit(ty.scalar(), format!("extractelement {vector}, {index}")),
        1 => {
            let lane = b.value(ty.scalar());
            b.emit(ty, format!("insertelement {vector}, {lane}, {index}"))
        }
        _ => {
            let (other, result) = (b.value(ty), Type { lanes: some_lanes(b), ..ty });
            let mask: Vec<_> = (0..result.count()).map(|_| format!("i32 {}", b.below(2 * ty.count()))).collect();
            b.emit(result, format!("shufflevector {vector}, {other}, {} <{}>", result.of_ints(32), mask.join(", ")))
        }
    };
    b.keep(result);
}

/// The mask and the length of a `vp.*` intrinsic.
fn predicate(b: &mut Builder, ty: Type) -> [Value; 2] {
    [b.value(ty.of_ints(1)), b.value_below(I32, ty.count() + 1)]
}

fn reduction(b: &mut Builder) {
    let vector = any_vector(b);
    let ty = vector.ty;
    let op = b.pick_word(if ty.is_float() {
        "fadd fmul fminimum fmaximum"
    } else {
        "add mul and or xor smin umin smax umax"
    });
    let (family, arguments) = match (b.below(3), op) {
        (0, _) => ("vp", [[b.value(ty.scalar()), vector], predicate(b, ty)].concat()),
        (_, "fadd" | "fmul") => ("vector", vec![b.value(ty.scalar()), vector]),
        _ => ("vector", vec![vector]),
    };
    let result = b.call(&format!("{family}.reduce.{op}"), ty.scalar(), &arguments);
    b.keep(result);
}

fn vector_intrinsic(b: &mut Builder) {
    let vector = any_vector(b);
    let (ty, count) = (vector.ty, vector.ty.count());
    let (mask, double) = (ty.of_ints(1), Type { lanes: Some(2 * count), ..ty });
    let name = b.pick_word(
        "vector.reverse vector.splice.left vector.splice.right vector.interleave2 vector.deinterleave2 vector.insert
         vector.extract experimental.vector.compress experimental.vector.extract.last.active experimental.cttz.elts
         get.active.lane.mask vp.merge",
    );
    let half = Value::splat(I64, count * b.below(2));
    let (fields, arguments) = match name.rsplit('.').next().unwrap() {
        "reverse" => (vec![ty], vec![vector]),
        "left" | "right" => (vec![ty], vec![vector, b.value(ty), Value::splat(I32, b.below(count))]),
        "interleave2" => (vec![double], vec![vector, b.value(ty)]),
        "deinterleave2" => (vec![ty, ty], vec![b.value(double)]),
        "insert" => (vec![double], vec![b.value(double), vector, half]),
        "extract" => (vec![ty], vec![b.value(double), half]),
        "compress" => (vec![ty], vec![vector, b.value(mask), b.value(ty)]),
        "active" => (vec![ty.scalar()], vec![vector, b.value(mask), b.value(ty.scalar())]),
        "elts" => (vec![I32], vec![b.value(mask), Value::splat(I1, false)]),
        "mask" => (vec![mask], vec![b.value(I32), b.value(I32)]),
        _ => (vec![ty], vec![b.value(mask), vector, b.value(ty), b.value_below(I32, count + 1)]),
    };
    b.call_for_fields(name, &fields, &arguments).into_iter().for_each(|field| b.keep(field));
}

/// The lanes that are off are poison, so they are replaced.
fn predicated(b: &mut Builder) {
    let left = any_vector(b);
    let ty = left.ty;
    let op = if ty.is_float() { b.pick_word("fadd fsub fmul fdiv") } else { integer_op(b, ty) };
    let right = right_operand(b, op, &left);
    let [mask, length] = predicate(b, ty);
    let partial = b.call(&format!("vp.{op}"), ty, &[left.clone(), right, mask.clone(), length.clone()]);
    let result = b.call("vp.merge", ty, &[mask, partial, left, length]);
    b.keep(result);
}
