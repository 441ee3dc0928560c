//! Random steps that use memory, aggregates and control flow. None can be UB.

use super::arithmetic::{any_type, some_lanes};
use super::builder::{Builder, I1, I32, I64, Value};
use super::types::{BFLOAT, DOUBLE, FLOAT, Type, X86_FP80};

pub const STEPS: &[fn(&mut Builder)] = &[bytes, bytes, fields, branch, repeat, calls, addresses];

/// The widest access is to half of a buffer.
const BUFFER: u32 = 128;

fn pointer(name: &str) -> (String, String) {
    ("ptr".into(), name.into())
}

fn argument(value: Value) -> (String, String) {
    (value.ty.to_string(), value.name)
}

/// A type of whole bytes, of which any bits are a value.
fn plain_type(b: &mut Builder) -> Type {
    let ty = any_type(b);
    if ty.width().is_multiple_of(8) && ty.element != X86_FP80 && ty.count() <= 8 { ty } else { ty.scalar().of_ints(24) }
}

/// Near the start of `buffer`, so that accesses overlap, and a multiple of `align` bytes into it.
fn address(b: &mut Builder, buffer: &str, align: u32) -> String {
    let index = b.value_below(I32, 16 / align);
    let flag = b.flag("inbounds nusw nuw");
    b.named(format!("getelementptr {flag} [{align} x i8], ptr {buffer}, {index}"))
}

fn bytes(b: &mut Builder) {
    let buffer = b.named(format!("alloca [{BUFFER} x i8], align 16"));
    fill(b, &buffer, Value::splat(I32, BUFFER));
    for _ in 0..2 + b.below(3) {
        let access = b.pick(&[store, store, copy, atomic, float_atomic, masked, scattered]);
        access(b, &buffer);
    }
    let (ty, from) = (plain_type(b), address(b, &buffer, 1));
    let loaded = b.emit(ty, format!("load {ty}, ptr {from}, align 1"));
    b.keep(loaded);
    let [end, start] = [from, buffer].map(|pointer| b.emit(I64, format!("ptrtoint ptr {pointer} to i64")));
    let distance = b.binary("sub", &end, &start);
    b.absorb(&distance);
}

fn fill(b: &mut Builder, to: &str, length: Value) {
    let arguments = [pointer(to), argument(b.value(Type::int(8))), argument(length), argument(Value::splat(I1, false))];
    let call = b.call_text("memset", "void", &arguments);
    b.line(call);
}

fn store(b: &mut Builder, buffer: &str) {
    let (ty, to) = (plain_type(b), address(b, buffer, 1));
    let value = b.value(ty);
    b.line(format!("store {value}, ptr {to}, align 1"));
    // SROA would make a vector of these, and LLVM 22 misfolds a `bitcast` in which neither lane size divides the other.
    if !ty.width().is_power_of_two() {
        b.line(barrier(buffer));
    }
}

fn copy(b: &mut Builder, buffer: &str) {
    let (to, from, length) = (address(b, buffer, 1), address(b, buffer, 1), b.value_below(I32, 24));
    if b.below(3) == 0 {
        return fill(b, &to, length);
    }
    let call = b.call_text(
        "memmove",
        "void",
        &[pointer(&to), pointer(&from), argument(length), argument(Value::splat(I1, false))],
    );
    b.line(call);
}

fn atomic(b: &mut Builder, buffer: &str) {
    let ty = Type::int(b.pick(&[8, 16, 32, 64]));
    let (at, value, other) = (address(b, buffer, 8), b.value(ty), b.value(ty));
    let op =
        b.pick_word("cmpxchg xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat");
    let old = if op == "cmpxchg" {
        let pair = b.named(format!("cmpxchg ptr {at}, {value}, {other} seq_cst seq_cst"));
        b.emit(ty, format!("extractvalue {{ {ty}, i1 }} {pair}, 0"))
    } else {
        b.emit(ty, format!("atomicrmw {op} ptr {at}, {value} seq_cst"))
    };
    b.keep(old);
}

fn masked(b: &mut Builder, buffer: &str) {
    let ty = Type { lanes: some_lanes(b), ..Type::int(b.pick(&[8, 16, 32, 64])) };
    let (at, mask, lanes) = (pointer(&address(b, buffer, 8)), argument(b.value(ty.of_ints(1))), argument(b.value(ty)));
    let name = b.pick_word("masked.load masked.expandload masked.store masked.compressstore");
    if name.ends_with("load") {
        let call = b.call_text(name, &ty.to_string(), &[at, mask, lanes]);
        let loaded = b.emit(ty, call);
        b.keep(loaded);
    } else {
        let call = b.call_text(name, "void", &[lanes, at, mask]);
        b.line(call);
    }
}

fn float_atomic(b: &mut Builder, buffer: &str) {
    let ty = Type { element: b.pick(&[FLOAT, DOUBLE]), lanes: None };
    let (at, value) = (address(b, buffer, 8), b.value(ty));
    let op = b.pick_word("xchg fadd fsub fminimum fmaximum");
    b.named(format!("atomicrmw {op} ptr {at}, {value} seq_cst"));
}

fn scattered(b: &mut Builder, buffer: &str) {
    let ty = Type { lanes: some_lanes(b), ..Type::int(b.pick(&[8, 16, 32, 64])) };
    let indices = b.value_below(ty.of_ints(32), 3);
    let pointers = b.named(format!("getelementptr i64, ptr {buffer}, {indices}"));
    let (pointers, mask) = ((format!("<{} x ptr>", ty.count()), pointers), argument(b.value(ty.of_ints(1))));
    let (name, arguments) = match b.pick_word("gather scatter add uadd.sat umax umin") {
        "gather" => {
            let arguments = [pointers, mask, argument(b.value(ty))];
            let call = b.call_text("masked.gather", &ty.to_string(), &arguments);
            let loaded = b.emit(ty, call);
            return b.keep(loaded);
        }
        "scatter" => ("masked.scatter".into(), [argument(b.value(ty)), pointers, mask]),
        tally => (format!("experimental.vector.histogram.{tally}"), [pointers, argument(b.value(ty.scalar())), mask]),
    };
    // LLVM 22's alias analysis misses that a histogram accesses memory, and so miscompiles what is around it.
    let call = b.call_text(&name, "void", &arguments);
    [barrier(buffer), call, barrier(buffer)].into_iter().for_each(|line| b.line(line));
}

/// Keeps the optimizer from knowing what the buffer holds.
fn barrier(buffer: &str) -> String {
    format!("call void asm sideeffect \"\", \"r,~{{memory}}\"(ptr {buffer})")
}

/// Compares and masks two pointers into one object, after one has been through an integer.
fn addresses(b: &mut Builder) {
    let buffer = b.named(format!("alloca [{BUFFER} x i8], align 16"));
    let (left, right) = (address(b, &buffer, 1), address(b, &buffer, 2));
    let number = b.emit(I64, format!("ptrtoint ptr {left} to i64"));
    let left = b.named(format!("inttoptr {number} to ptr"));
    let mask = Value::splat(I64, b.pick(&[-1, -2, -8]));
    let call = b.call_text("ptrmask", "ptr", &[pointer(&right), argument(mask)]);
    let (right, predicate) = (b.named(call), b.pick_word("eq ne ult ule ugt uge"));
    let holds = b.emit(I1, format!("icmp {predicate} ptr {left}, {right}"));
    b.keep(holds);
}

/// Passes a copy by `byval`, and a number through a variadic list.
fn calls(b: &mut Builder) {
    let ty = b.pick(&[I32, I64, Type { element: DOUBLE, lanes: None }]);
    let (name, count) = (format!("@pick_{ty}"), b.value_below(I32, 10));
    b.require(format!(
        "define {ty} {name}(ptr byval({ty}) align 8 %copy, i32 %count, ...) {{
entry:
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  br label %test
test:
  %done = phi i32 [ 0, %entry ], [ %next, %take ]
  %more = icmp ult i32 %done, %count
  br i1 %more, label %take, label %end
take:
  %taken = va_arg ptr %list, {ty}
  store {ty} %taken, ptr %copy
  %next = add i32 %done, 1
  br label %test
end:
  %last = load {ty}, ptr %copy
  ret {ty} %last
}}
"
    ));
    let (slot, first) = (b.named(format!("alloca {ty}, align 8")), b.value(ty));
    b.line(format!("store {first}, ptr {slot}"));
    let rest = [(); 9].map(|()| b.value(ty).to_string()).join(", ");
    let picked =
        b.emit(ty, format!("call {ty} (ptr, i32, ...) {name}(ptr byval({ty}) align 8 {slot}, {count}, {rest})"));
    let original = b.emit(ty, format!("load {ty}, ptr {slot}"));
    b.keep(picked);
    b.absorb(&original);
}

/// Builds a struct, stores it whole, and reads one field and its offset.
fn fields(b: &mut Builder) {
    let types = [(); 3].map(|()| any_type(b));
    let list = format!("{{ {}, {}, {} }}", types[0], types[1], types[2]);
    let record = if b.below(4) == 0 { format!("<{list}>") } else { list };
    let mut whole = "poison".to_string();
    for (index, ty) in types.into_iter().enumerate() {
        let value = b.value(ty);
        whole = b.named(format!("insertvalue {record} {whole}, {value}, {index}"));
    }
    let (slot, index) = (b.named(format!("alloca {record}")), b.below(3));
    b.line(format!("store {record} {whole}, ptr {slot}"));
    let [field, offset] = [format!("{slot}, i32 0"), "null, i32 1".into()]
        .map(|base| b.named(format!("getelementptr {record}, ptr {base}, i32 {index}")));
    let ty = types[index as usize];
    let loaded = b.emit(ty, format!("load {ty}, ptr {field}, align 1"));
    b.keep(loaded);
    let offset = b.emit(I64, format!("ptrtoint ptr {offset} to i64"));
    b.absorb(&offset);
}

fn start_block(b: &mut Builder, label: &str) {
    b.line(format!("{}:", &label[1..]));
}

fn branch(b: &mut Builder) {
    let (ty, selector) = (any_type(b), b.value_below(Type::int(8), 3));
    // At -O0, LLVM 22 for x86-64 quiets a signalling `bfloat` that goes through a phi.
    let ty = if ty.element == BFLOAT { ty.of_ints(16) } else { ty };
    let arms = [(); 3].map(|()| (b.name(), b.value(ty)));
    let join = b.name();
    b.line(format!("switch {selector}, label {} [ i8 1, label {} i8 2, label {} ]", arms[0].0, arms[1].0, arms[2].0));
    for (label, _) in &arms {
        start_block(b, label);
        b.line(format!("br label {join}"));
    }
    start_block(b, &join);
    let incoming = arms.map(|(label, value)| format!("[ {}, {label} ]", value.name));
    let joined = b.emit(ty, format!("phi {ty} {}", incoming.join(", ")));
    b.keep(joined);
}

/// A loop whose two values trade places, which only works if its phis are read together.
fn repeat(b: &mut Builder) {
    let ty = any_type(b);
    let (first, second, trips) = (b.value(ty), b.value(ty), b.value_below(I32, 6));
    let [before, body, after, left, right, mixed, next] = [(); 7].map(|()| b.name());
    b.line(format!("br label {before}"));
    start_block(b, &before);
    b.line(format!("br label {body}"));
    start_block(b, &body);
    b.line(format!("{right} = phi {ty} [ {}, {before} ], [ {mixed}, {body} ]", second.name));
    b.line(format!("{left} = phi {ty} [ {}, {before} ], [ {right}, {body} ]", first.name));
    let count = b.emit(I32, format!("phi i32 [ 0, {before} ], [ {next}, {body} ]"));
    let op = b.pick_word(if ty.is_float() { "fadd fsub fmul" } else { "add sub mul xor" });
    b.line(format!("{mixed} = {op} {ty} {left}, {right}"));
    b.line(format!("{next} = add {count}, 1"));
    let again = b.compare("icmp ult", &count, &trips);
    b.line(format!("br {again}, label {body}, label {after}"));
    start_block(b, &after);
    b.keep(Value { ty, name: mixed });
}
