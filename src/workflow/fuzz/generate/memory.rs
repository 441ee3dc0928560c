//! Loads and stores, through parameters and on the stack.

use rand::Rng;

use super::{Builder, Scalar, Ty, Value, pick};

/// The size of an object on the stack. It has room for the largest value at the largest constant index.
const STACK_BYTES: u32 = 128;
const MAX_OBJECTS: usize = 3;

#[derive(Default)]
pub struct Memory {
    /// The declarations of the pointers among the parameters.
    pub parameters: Vec<String>,
    /// Each is a pointer to bytes.
    objects: Vec<String>,
    /// The counters of the loops around this place.
    pub counters: Vec<Value>,
}

impl Builder<'_> {
    fn pointer_to(&self, ty: impl std::fmt::Display) -> String {
        if self.llvm < 15 { format!("{ty}*") } else { "ptr".into() }
    }

    fn object(&mut self) -> String {
        let count = self.memory.objects.len();
        if count >= MAX_OBJECTS || (count > 0 && self.chance(0.65)) {
            return pick(&mut self.random, &self.memory.objects);
        }
        let (name, bytes) = (self.fresh("%p"), self.pointer_to("i8"));
        if self.chance(0.25) {
            let (array, whole) = (format!("[{STACK_BYTES} x i8]"), self.fresh("%p"));
            let (fill, memset) = (self.pick(&[0, 1, -1]), self.memory_intrinsic("memset", 1, "i8"));
            self.prologue.extend([
                format!("  {whole} = alloca {array}, align 8"),
                format!("  {name} = bitcast {} {whole} to {bytes}", self.pointer_to(&array)),
                format!("  call void {memset}({bytes} {name}, i8 {fill}, i64 {STACK_BYTES}, i1 false)"),
            ]);
        } else {
            let attributes =
                self.pick(&["", "", "", "noalias ", "noalias ", "nonnull ", "dereferenceable(32) align 8 "]);
            self.memory.parameters.push(format!("{bytes} {attributes}{name}"));
        }
        self.memory.objects.push(name.clone());
        name
    }

    /// Declares it, and gives its name. `second` is the type of its second parameter.
    fn memory_intrinsic(&mut self, name: &str, pointers: usize, second: &str) -> String {
        let name = format!("@llvm.{name}{}.i64", if self.llvm < 15 { ".p0i8" } else { ".p0" }.repeat(pointers));
        self.declarations.insert(format!("declare void {name}({}, {second}, i64, i1)", self.pointer_to("i8")));
        name
    }

    /// A pointer, with its type, to an element of some object seen as an array of `ty`.
    fn address(&mut self, ty: Ty) -> String {
        let (mut name, pointer) = (self.object(), self.pointer_to(ty));
        let mut step = |builder: &mut Self, instruction: &dyn Fn(&str) -> String| {
            let next = builder.fresh("%p");
            builder.lines.push(format!("  {next} = {}", instruction(&name)));
            name = next;
        };
        if self.llvm < 15 {
            step(self, &|base| format!("bitcast i8* {base} to {pointer}"));
        }
        for _ in 0..self.pick(&[0, 1, 1, 1, 2]) {
            let (index, flags) = (self.index(), self.flags(&[("inbounds", 0), ("nuw", 19)]));
            step(self, &|base| format!("getelementptr{flags} {ty}, {pointer} {base}, {index}"));
        }
        if self.chance(0.12) {
            let (condition, other) = (self.condition(self.integer.into()), self.address(ty));
            step(self, &|base| format!("select {condition}, {pointer} {base}, {other}"));
        }
        format!("{pointer} {name}")
    }

    fn index(&mut self) -> Value {
        if !self.memory.counters.is_empty() && self.chance(0.6) {
            return pick(&mut self.random, &self.memory.counters);
        }
        if self.chance(0.75) {
            return Value::new(Scalar::Int(64), self.pick(&[0, 1, 1, 1, 2, 3]));
        }
        let value = self.value(self.integer.into());
        let byte = self.resized(value, Scalar::Int(8).into());
        self.emit(byte.ty, format!("and {byte}, 3"))
    }

    fn alignment(&mut self, ty: Ty) -> u32 {
        if self.chance(0.5) { 1 } else { 1 << (ty.scalar.width() / 8).trailing_zeros() }
    }

    pub(super) fn load(&mut self, ty: Ty) -> Value {
        if self.fuel > 0 && self.chance(0.6) {
            self.write();
        }
        let (address, align) = (self.address(ty), self.alignment(ty));
        self.emit(ty, format!("load {ty}, {address}, align {align}"))
    }

    pub(super) fn write(&mut self) {
        self.fuel = self.fuel.saturating_sub(1);
        let line = if self.chance(0.85) { self.store() } else { self.write_range() };
        self.lines.push(line);
    }

    fn store(&mut self) -> String {
        let mut ty = self.any_type();
        if !ty.scalar.is_bytes() || self.chance(0.15) {
            ty.scalar = Scalar::Int(self.pick(&[8, 8, 16, 32]));
        }
        let (value, address, align) = (self.operand(ty, 0.3), self.address(ty), self.alignment(ty));
        format!("  store {value}, {address}, align {align}")
    }

    fn write_range(&mut self) -> String {
        let (byte, name) = (Ty::from(Scalar::Int(8)), self.pick(&["memset", "memcpy", "memmove"]));
        let (callee, source) = match name {
            "memset" => (self.memory_intrinsic(name, 1, "i8"), self.operand(byte, 0.7).to_string()),
            _ => (self.memory_intrinsic(name, 2, &self.pointer_to(byte)), self.address(byte)),
        };
        let (target, length) = (self.address(byte), self.random.random_range(0..=9));
        format!("  call void {callee}({target}, {source}, i64 {length}, i1 false)")
    }
}
