//! Random programs that pass pointers into one array down a chain of calls, under random promises.
//!
//! Each value goes frozen into the exit status, so poison where there should be none changes that.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const FUNCTIONS: usize = 4;
const WIDTHS: [u32; 8] = [1, 8, 16, 24, 32, 32, 64, 64];
const NUMBERS: [i64; 12] = [0, 1, -1, 2, 3, 7, 31, 127, -128, 0x7fff_ffff, -0x8000_0000, i64::MAX];
const MODULE: &str = "@array = global [160 x i8] zeroinitializer, align 16
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @llvm.lifetime.start.p0(ptr)
!0 = !{!0}
!1 = !{!1, !0}
!2 = !{!1}
";

struct Writer {
    random: StdRng,
    text: String,
    names: usize,
    /// One in so many chances to promise something is taken.
    caution: u32,
    numbers: Vec<String>,
    pointers: Vec<String>,
    checksum: String,
}

impl Writer {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.random).unwrap().clone()
    }

    fn promise(&mut self, promises: &[&'static str]) -> &'static str {
        if self.random.random_ratio(1, self.caution) { self.pick(promises) } else { "" }
    }

    fn effect(&mut self, instruction: String) {
        self.text += &format!("  {instruction}\n");
    }

    fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        self.effect(format!("%v{} = {instruction}", self.names));
        format!("%v{}", self.names)
    }

    fn pointer(&mut self) -> String {
        self.pointers.choose(&mut self.random).unwrap().clone()
    }

    fn number(&mut self, width: u32) -> String {
        if self.random.random_ratio(1, 3) {
            return (self.pick(&NUMBERS) << (64 - width) >> (64 - width)).to_string();
        }
        let number = self.numbers.choose(&mut self.random).unwrap().clone();
        if width == 64 { number } else { self.value(format!("trunc i64 {number} to i{width}")) }
    }

    /// Makes a value part of the checksum, and an operand for later.
    fn keep(&mut self, width: u32, value: String) {
        let frozen = self.value(format!("freeze i{width} {value}"));
        let mut widen = |value: String| {
            let cast = self.pick(&["zext", "sext", "zext nneg"]);
            if width == 64 { value } else { self.value(format!("{cast} i{width} {value} to i64")) }
        };
        let (frozen, value) = (widen(frozen), widen(value));
        let frozen = self.value(format!("freeze i64 {frozen}"));
        let product = self.value(format!("mul i64 {}, 1000003", self.checksum));
        self.checksum = self.value(format!("add i64 {product}, {frozen}"));
        let operand = if self.random.random_ratio(1, 6) { value } else { frozen };
        self.numbers.push(operand);
    }

    fn arithmetic(&mut self) {
        let width = self.pick(&WIDTHS);
        let (ty, a, b) = (format!("i{width}"), self.number(width), self.number(width));
        let (width, instruction) = match self.random.random_range(0..6) {
            0 | 1 => {
                let op = self.pick(&["add", "sub", "mul", "shl"]);
                (width, format!("{op} {} {ty} {a}, {b}", self.pick(&["", "nsw", "nuw", "nuw nsw"])))
            }
            2 => (width, format!("{} {ty} {a}, {b}", self.pick(&["lshr", "ashr exact", "and", "or disjoint", "xor"]))),
            3 => {
                let predicate = self.pick(&["eq", "ne", "ult", "uge", "slt", "sge", "samesign ugt", "samesign sle"]);
                (1, format!("icmp {predicate} {ty} {a}, {b}"))
            }
            4 => (
                width,
                format!("call {ty} @llvm.{}.{ty}({ty} {a}, {ty} {b})", self.pick(&["smin", "umax", "usub.sat"])),
            ),
            _ => {
                let frozen = self.value(format!("freeze {ty} {b}"));
                let divisor = self.value(format!("or {ty} {frozen}, 1"));
                (width, format!("{} {ty} {a}, {divisor}", self.pick(&["udiv", "urem", "udiv exact"])))
            }
        };
        let value = self.value(instruction);
        self.keep(width, value);
    }

    fn float(&mut self) {
        let ty = self.pick(&["float", "double"]);
        let [a, b] = [16, 32].map(|width| {
            let number = self.number(width);
            self.value(format!("sitofp i{width} {number} to {ty}"))
        });
        let op = self.pick(&["fadd", "fsub nsz", "fmul", "fdiv", "fdiv nnan"]);
        let result = self.value(format!("{op} {ty} {a}, {b}"));
        let suffix = if ty == "float" { "f32" } else { "f64" };
        let result = self.value(format!("call {ty} @llvm.fmuladd.{suffix}({ty} {result}, {ty} {a}, {ty} {b})"));
        let width = if ty == "float" { 32 } else { 64 };
        let bits = self.value(format!("bitcast {ty} {result} to i{width}"));
        self.keep(width, bits);
    }

    fn access(&mut self) {
        let (width, pointer) = (self.pick(&WIDTHS[1..]), self.pointer());
        let align = if width == 24 { 1 } else { self.pick(&[1, width / 8]) };
        let scope = self.promise(&[", !alias.scope !2", ", !noalias !2"]);
        if self.random.random() {
            let value = self.number(width);
            self.effect(format!("store i{width} {value}, ptr {pointer}, align {align}{scope}"));
        } else {
            let value = self.value(format!("load i{width}, ptr {pointer}, align {align}{scope}"));
            self.keep(width, value);
        }
    }

    fn statement(&mut self, function: usize) {
        let (p, q, size) = (self.pointer(), self.pointer(), self.pick(&[0, 3, 8, 16]));
        match self.random.random_range(0..24) {
            0..4 => self.arithmetic(),
            4 => self.float(),
            5..12 => self.access(),
            12..15 => {
                let (flags, index) =
                    (self.pick(&["", "inbounds", "inbounds nuw", "nuw"]), self.pick(&[0, 1, 1, 2, 8, 12]));
                let index =
                    if self.random.random() { self.value(format!("add i64 {index}, 0")) } else { index.to_string() };
                let moved = self.value(format!("getelementptr {flags} i64, ptr {p}, i64 {index}"));
                self.pointers.push(moved);
            }
            15 => self.effect(format!("call void @llvm.memmove.p0.p0.i64(ptr {p}, ptr {q}, i64 {size}, i1 false)")),
            16 => self.effect(format!("call void @llvm.memset.p0.i64(ptr {p}, i8 5, i64 {size}, i1 false)")),
            17 => {
                let old = self.value("load ptr, ptr %variable".into());
                self.effect(format!("store ptr {p}, ptr %variable"));
                self.pointers.push(old);
            }
            18 => {
                let predicate = self.pick(&["eq", "ult", "uge"]);
                let holds = self.value(format!("icmp {predicate} ptr {p}, {q}"));
                self.keep(1, holds);
            }
            19 => {
                let line =
                    self.pick(&["experimental.noalias.scope.decl(metadata !2)", "lifetime.start.p0(ptr %local)"]);
                self.effect(format!("call void @llvm.{line}"));
            }
            _ if function + 1 < FUNCTIONS => {
                let (tail, own) =
                    (self.promise(&["tail"]), self.promise(&["nonnull", "readonly", "dereferenceable(16)"]));
                let result = self.value(format!("{tail} call {{ptr, i64}} @f{}(ptr {own} {p}, ptr {q})", function + 1));
                let [pointer, number] =
                    [0, 1].map(|field| self.value(format!("extractvalue {{ptr, i64}} {result}, {field}")));
                self.pointers.push(pointer);
                self.keep(64, number);
            }
            _ => self.access(),
        }
    }

    /// Its body is a loop, with its counter in a variable.
    fn function(&mut self, index: usize) {
        let [a, b] = [(); 2].map(|()| {
            let access = self.promise(&[
                "readonly",
                "writeonly",
                "initializes((0, 8))",
                "dead_on_return",
                "byval([96 x i8]) align 8",
            ]);
            let captures =
                self.promise(&["captures(none)", "captures(ret: address, provenance)", "captures(read_provenance)"]);
            format!("{} {access} {captures}", self.promise(&["noalias"]))
        });
        let memory =
            self.promise(&["memory(argmem: readwrite)", "memory(read, argmem: readwrite)", "memory(write)", "nofree"]);
        self.text += &format!(
            "define {{ptr, i64}} @f{index}(ptr {a} %a, ptr {b} %b) {memory} {{
entry:
  %counter = alloca i32
  %variable = alloca ptr
  %local = alloca [128 x i8], align 16
  call void @llvm.lifetime.start.p0(ptr %local)
  store i32 0, ptr %counter
  store ptr %a, ptr %variable
  br label %loop
loop:
  %sum = phi i64 [{index}, %entry], [%sum.next, %loop]
"
        );
        self.pointers = ["%a", "%a", "%b", "%b", "%local", "@array"][..self.pick(&[4, 5, 6])]
            .iter()
            .map(|name| name.to_string())
            .collect();
        (self.numbers, self.checksum) = (vec!["%sum".into()], "%sum".into());
        (0..self.random.random_range(3..14)).for_each(|_| self.statement(index));
        self.pointers.retain(|pointer| pointer != "%local");
        let (returned, rounds) = (self.pointer(), self.random.random_range(1..4));
        self.text += &format!(
            "  %sum.next = xor i64 {}, 5
  %round = load i32, ptr %counter
  %next = add nsw i32 %round, 1
  store i32 %next, ptr %counter
  %stored = load i32, ptr %counter
  %again = icmp slt i32 %stored, {rounds}
  br i1 %again, label %loop, label %done
done:
  %first = insertvalue {{ptr, i64}} poison, ptr {returned}, 0
  %both = insertvalue {{ptr, i64}} %first, i64 %sum.next, 1
  ret {{ptr, i64}} %both
}}
",
            self.checksum
        );
    }
}

pub fn program(seed: u64) -> String {
    let mut random = StdRng::seed_from_u64(seed);
    let (caution, second) = (random.random_range(2..10), 8 * random.random_range(0..4));
    let (numbers, pointers, checksum) = Default::default();
    let mut writer = Writer { random, text: MODULE.into(), names: 0, caution, numbers, pointers, checksum };
    (0..FUNCTIONS).for_each(|index| writer.function(index));
    writer.text
        + &format!(
            "define i32 @main() {{
  %result = call {{ptr, i64}} @f0(ptr @array, ptr getelementptr (i8, ptr @array, i64 {second}))
  %checksum = extractvalue {{ptr, i64}} %result, 1
  %reduced = urem i64 %checksum, 113
  %status = trunc i64 %reduced to i32
  ret i32 %status
}}
"
        )
}
