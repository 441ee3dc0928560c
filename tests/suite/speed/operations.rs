//! Each scalar operation on each pair of boundary values, all three ways.
//!
//! A result goes frozen into a checksum, so poison in the wrong place changes that too.

use super::run_every_way;
use crate::common::check_all;

const WIDTHS: [u32; 8] = [1, 7, 8, 16, 24, 32, 40, 64];
const DOUBLES: [f64; 12] =
    [0.0, -0.0, 1.0, -0.5, 0.1, -129.0, 255.9, 2147483648.0, -9223372036854775808.0, 1e300, f64::INFINITY, f64::NAN];

fn integers(width: u32) -> Vec<u64> {
    let (top, shift) = (1u64 << (width - 1), u64::from(width));
    let all = [0, 1, 3, shift - 1, shift, 1 << (width / 2), top - 1, top, top + 1, u64::MAX, 0x9e37_79b9_7f4a_7c15];
    all.map(|value| value & u64::MAX >> (64 - width)).to_vec()
}

/// Each operation has `A` and `B` for its operands, and is given with its result's type.
fn program(ty: &str, values: &[String], operations: &[(String, String)]) -> String {
    let (count, mut body, mut number) = (values.len(), String::new(), 0);
    // Constants are operands too, as their code differs.
    for second in ["%b", &values[2], &values[count - 2], &values[count - 1]] {
        for (operation, result) in operations.iter().filter(|(operation, _)| second == "%b" || operation.contains('B'))
        {
            let widened = match &**result {
                "float" => format!("bitcast float %f{number} to i32  %w{number} = zext i32 %c{number} to i64"),
                "double" | "i64" => format!("bitcast {result} %f{number} to i64  %w{number} = add i64 %c{number}, 0"),
                _ => format!("zext {result} %f{number} to i64  %w{number} = add i64 %c{number}, 0"),
            };
            // A block with two ways in can be entered from the handler of the operation before it.
            body += &format!(
                "br i1 %odd, label %l{number}, label %l{number}
                 l{number}: %r{number} = {}
                 %f{number} = freeze {result} %r{number}  %c{number} = {widened}
                 %m{number} = mul i64 %s{number}, 1000003  %s{} = add i64 %m{number}, %w{number}\n",
                operation.replace('A', "%a").replace('B', second),
                number + 1,
            );
            number += 1;
        }
    }
    let values: Vec<_> = values.iter().map(|value| format!("{ty} {value}")).collect();
    format!(
        "@values = constant [{count} x {ty}] [{}]
         define i64 @sum({ty} %a, {ty} %b, i64 %s0, i1 %odd) {{ {body} ret i64 %s{number} }}
         define i64 @all() {{
         entry: br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %loop]  %sum = phi i64 [0, %entry], [%more, %loop]
           %row = udiv i32 %i, {count}  %p = getelementptr {ty}, ptr @values, i32 %row  %a = load {ty}, ptr %p
           %column = urem i32 %i, {count}  %q = getelementptr {ty}, ptr @values, i32 %column  %b = load {ty}, ptr %q
           %odd = trunc i32 %i to i1
           %more = call i64 @sum({ty} %a, {ty} %b, i64 %sum, i1 %odd)
           %next = add i32 %i, 1  %again = icmp ult i32 %next, {}
           br i1 %again, label %loop, label %done
         done: ret i64 %more
         }}",
        values.join(", "),
        count * count,
    )
}

fn check(ty: &str, values: &[String], operations: &[(String, String)]) -> Result<(), String> {
    let report = run_every_way("--function all", &program(ty, values, operations));
    let report = report.map_err(|difference| format!("{ty} {difference}"))?;
    if report["kind"] == "return" { Ok(()) } else { Err(format!("{ty}: {report}")) }
}

fn each(names: &str, flags: &[&str], operation: impl Fn(&str, &str) -> (String, String)) -> Vec<(String, String)> {
    names
        .split(' ')
        .flat_map(|name| flags.iter().map(move |flags| (name, flags)))
        .map(|(a, b)| operation(a, b))
        .collect()
}

#[test]
fn integer_operations_give_the_same() {
    check_all(&WIDTHS, |&width| {
        let ty = format!("i{width}");
        let binary = |op: &str, flags: &str| (format!("{op} {flags} {ty} A, B"), ty.clone());
        let call = |name: &str, rest: &str| (format!("call {ty} @llvm.{name}.{ty}({ty} A{rest})"), ty.clone());
        let cast = |op: &str, flags: &str, to: u32| (format!("{op} {flags} {ty} A to i{to}"), format!("i{to}"));
        let mut operations = [
            each("add sub mul shl", &["", "nsw", "nuw"], binary),
            each("lshr ashr", &["", "exact"], binary),
            each("and xor", &[""], binary),
            each("or", &["", "disjoint"], binary),
            each("eq ne ult uge slt sgt sle", &["", "samesign"], |predicate, flags| {
                (format!("icmp {flags} {predicate} {ty} A, B"), "i1".into())
            }),
            each("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat", &[&format!(", {ty} B")], call),
            each("fshl fshr", &[&format!(", {ty} 1, {ty} B")], call),
            each("abs ctlz cttz", &[", i1 false", ", i1 true"], call),
            each(if width % 16 == 0 { "ctpop bswap" } else { "ctpop" }, &[""], call),
            each("sitofp uitofp", &["float", "double"], |op, to| (format!("{op} {ty} A to {to}"), to.into())),
        ]
        .concat();
        for to in WIDTHS {
            if to < width {
                operations.extend(each("trunc", &["", "nuw", "nsw"], |op, flags| cast(op, flags, to)));
            } else if to > width {
                operations.extend([cast("zext", "", to), cast("zext", "nneg", to), cast("sext", "", to)]);
            }
        }
        let values = |values: Vec<u64>| Vec::from_iter(values.iter().map(u64::to_string));
        check(&ty, &values(integers(width)), &operations)?;

        let divisors = |also: u64| values(integers(width).into_iter().filter(|own| ![0, also].contains(own)).collect());
        check(&ty, &divisors(0), &[each("udiv", &["", "exact"], binary), each("urem", &[""], binary)].concat())?;
        let signed = [each("sdiv", &["", "exact"], binary), each("srem", &[""], binary)].concat();
        if width == 1 { Ok(()) } else { check(&ty, &divisors(1 << (width - 1)), &signed) }
    });
}

#[test]
fn float_operations_give_the_same() {
    check_all(
        &[("float", "f32", "fpext", "double"), ("double", "f64", "fptrunc", "float")],
        |&(ty, suffix, op, other)| {
            let exact = |value: f64| if ty == "float" { f64::from(value as f32) } else { value };
            let values = DOUBLES.map(|value| format!("0x{:016X}", exact(value).to_bits()));
            let call = |name: &str, rest: &str| (format!("call {ty} @llvm.{name}.{suffix}({ty} A{rest})"), ty.into());
            let operations = [
                each("fadd fsub fmul fdiv", &["", "nnan", "ninf", "nsz"], |op, flags| {
                    (format!("{op} {flags} {ty} A, B"), ty.into())
                }),
                each("oeq one olt oge ord ueq une ult uge uno", &["", "nnan"], |predicate, flags| {
                    (format!("fcmp {flags} {predicate} {ty} A, B"), "i1".into())
                }),
                each("fptosi fptoui", &["i1", "i8", "i32", "i64"], |op, to| {
                    (format!("{op} {ty} A to {to}"), to.into())
                }),
                each("fabs sqrt", &[""], call),
                each("copysign minnum maximum", &[&format!(", {ty} B")], call),
                each("fma fmuladd", &[&format!(", {ty} B, {ty} -1.0")], call),
                vec![(format!("fneg {ty} A"), ty.into()), (format!("{op} {ty} A to {other}"), other.into())],
            ];
            check(ty, &values, &operations.concat())
        },
    );
}
