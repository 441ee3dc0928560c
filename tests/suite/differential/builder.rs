//! Builds one function: its inputs, its instructions, and a digest of all that they compute.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::types::{Random, Type, pick};

/// Displays as an operand with its type.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
}

impl Value {
    pub fn splat(ty: Type, lane: impl Display) -> Self {
        Self { ty, name: ty.splat(lane) }
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.ty, self.name)
    }
}

pub const I1: Type = Type::int(1);
pub const I32: Type = Type::int(32);
pub const I64: Type = Type::int(64);

/// `@case_SEED` and what it needs.
pub struct Case {
    pub seed: u64,
    pub definitions: String,
    pub declarations: BTreeSet<String>,
}

pub struct Builder {
    pub random: Random,
    /// The values that later steps can use. None is poison.
    pool: Vec<Value>,
    /// Each parameter, and the constant that is passed for it.
    inputs: Vec<(Value, Value)>,
    digest: Value,
    body: String,
    names: usize,
    declarations: BTreeSet<String>,
}

impl Builder {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Random::seed_from_u64(seed),
            pool: Vec::new(),
            inputs: Vec::new(),
            digest: Value::splat(I64, 0),
            body: String::new(),
            names: 0,
            declarations: BTreeSet::new(),
        }
    }

    pub fn finish(mut self, seed: u64) -> Case {
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            self.inputs.iter().map(|(parameter, argument)| (parameter.to_string(), argument.to_string())).unzip();
        // Where the body can be inlined, LLVM's constant folder computes it in place of the processor.
        let inlining = self.pick(&["noinline ", ""]);
        let definitions = format!(
            "define i64 @body_{seed}({}) {inlining}{{\n{}  ret {}\n}}\n\
             define i64 @case_{seed}() {{\n  %digest = call i64 @body_{seed}({})\n  ret i64 %digest\n}}\n",
            parameters.join(", "),
            self.body,
            self.digest,
            arguments.join(", "),
        );
        Case { seed, definitions, declarations: self.declarations }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        pick(&mut self.random, options)
    }

    pub fn pick_word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    /// Now and then one of `words`, and mostly nothing.
    pub fn flag(&mut self, words: &'static str) -> &'static str {
        if words.is_empty() || self.random.random_bool(0.8) { "" } else { self.pick_word(words) }
    }

    pub fn below(&mut self, end: u32) -> u32 {
        self.random.random_range(0..end)
    }

    /// A type of the wanted kind, often one that an earlier value has.
    pub fn ty(&mut self, lanes: Option<u32>, fresh: fn(&mut Random, Option<u32>) -> Type) -> Type {
        let fresh = fresh(&mut self.random, lanes);
        let earlier = self
            .pool
            .iter()
            .rev()
            .map(|value| value.ty)
            .find(|ty| ty.lanes == lanes && ty.is_float() == fresh.is_float());
        earlier.filter(|ty| ty.width() <= 128 && self.random.random_bool(0.6)).unwrap_or(fresh)
    }

    /// An earlier value, a constant or a new input.
    pub fn value(&mut self, ty: Type) -> Value {
        let earlier: Vec<_> = self.pool.iter().filter(|value| value.ty == ty).collect();
        if let Some(&value) = earlier.choose(&mut self.random).filter(|_| self.random.random_bool(0.5)) {
            return value.clone();
        }
        let constant = Value { ty, name: ty.constant(&mut self.random) };
        if self.random.random_bool(0.2) {
            return constant;
        }
        let parameter = Value { ty, name: self.name() };
        self.inputs.push((parameter.clone(), constant));
        parameter
    }

    /// An unsigned value less than `end`, which `ty` can hold.
    pub fn value_below(&mut self, ty: Type, end: u32) -> Value {
        let value = self.value(ty);
        self.binary("urem", &value, &Value::splat(ty, end))
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").unwrap();
    }

    /// Names an instruction whose type is not a [`Type`].
    pub fn named(&mut self, instruction: impl Display) -> String {
        let name = self.name();
        self.line(format!("{name} = {instruction}"));
        name
    }

    pub fn emit(&mut self, ty: Type, instruction: impl Display) -> Value {
        Value { ty, name: self.named(instruction) }
    }

    pub fn binary(&mut self, op: &str, a: &Value, b: &Value) -> Value {
        self.emit(a.ty, format!("{op} {a}, {}", b.name))
    }

    pub fn compare(&mut self, op: &str, a: &Value, b: &Value) -> Value {
        Value { ty: a.ty.of_ints(1), ..self.binary(op, a, b) }
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.emit(a.ty, format!("select {condition}, {a}, {b}"))
    }

    pub fn cast(&mut self, op: &str, value: &Value, ty: Type) -> Value {
        if value.ty == ty { value.clone() } else { self.emit(ty, format!("{op} {value} to {ty}")) }
    }

    /// Adds a function that cases share.
    pub fn require(&mut self, text: String) {
        self.declarations.insert(text);
    }

    /// The text of a call to an intrinsic, given the type and the value of each argument.
    pub fn call_text(&mut self, name: &str, result: &str, arguments: &[(String, String)]) -> String {
        let types = arguments.iter().map(|argument| argument.0.as_str()).collect::<Vec<_>>().join(", ");
        // LLVM corrects the suffix, so it only has to tell the overloads apart.
        let suffix =
            format!("{result}_{types}").replace(',', "_").replace(|c: char| !c.is_alphanumeric() && c != '_', "");
        self.require(format!("declare {result} @llvm.{name}.t{suffix}({types})\n"));
        let arguments: Vec<_> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        format!("call {result} @llvm.{name}.t{suffix}({})", arguments.join(", "))
    }

    /// Calls an intrinsic, and gives the fields of its result.
    pub fn call_for_fields(&mut self, name: &str, fields: &[Type], arguments: &[Value]) -> Vec<Value> {
        let arguments: Vec<_> = arguments.iter().map(|value| (value.ty.to_string(), value.name.clone())).collect();
        if let &[ty] = fields {
            let call = self.call_text(name, &ty.to_string(), &arguments);
            return vec![self.emit(ty, call)];
        }
        let result = format!("{{ {} }}", fields.iter().map(Type::to_string).collect::<Vec<_>>().join(", "));
        let call = self.call_text(name, &result, &arguments);
        let whole = self.named(call);
        (0..).zip(fields).map(|(index, &ty)| self.emit(ty, format!("extractvalue {result} {whole}, {index}"))).collect()
    }

    pub fn call(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Value {
        self.call_for_fields(name, &[ty], arguments).remove(0)
    }

    /// Takes a result into the digest, and offers it to later steps.
    pub fn keep(&mut self, value: Value) {
        self.absorb(&value);
        self.pool.push(value);
    }

    /// The same for a result that can be poison if it is `risky`. That one is frozen, and not used again.
    pub fn keep_unless(&mut self, risky: bool, value: Value) {
        if !risky {
            return self.keep(value);
        }
        let frozen = self.emit(value.ty, format!("freeze {value}"));
        self.absorb(&frozen);
    }

    pub fn absorb(&mut self, value: &Value) {
        let width = value.ty.width() * value.ty.count();
        let whole = self.cast("bitcast", value, Type::int(width));
        for low in (0..width).step_by(64) {
            let shifted =
                if low == 0 { whole.clone() } else { self.binary("lshr", &whole, &Value::splat(whole.ty, low)) };
            let word = self.cast(if width < 64 { "zext" } else { "trunc" }, &shifted, I64);
            let turned = self.call("fshl", I64, &[self.digest.clone(), self.digest.clone(), Value::splat(I64, 23)]);
            self.digest = self.binary("add", &turned, &word);
        }
    }
}
