//! Makes small random functions.
//!
//! A function grows backwards from its result, so every instruction is live. It keeps to a few types and to a few
//! related constants, and uses its values again, because that is what an optimizer's patterns ask for. Each function
//! draws its own subset of the features, so that none is crowded out by the others.

mod constants;
mod control;
mod float;
mod integer;
mod memory;
mod types;
mod vector;

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::Serialize;

pub use self::constants::integer as integer_constant;
use self::memory::Memory;
use self::types::{Scalar, Ty, Value};
use super::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Feature {
    /// Such as nsw, exact, inbounds and nnan
    Flags,
    /// The constant undef
    Undef,
    /// The constant poison
    Poison,
    Floats,
    Vectors,
    Memory,
    Branches,
    Loops,
    /// Calls to unknown functions, and assumptions
    Calls,
}

/// How often a function has each feature.
const SHARES: [(Feature, f64); 9] = [
    (Feature::Flags, 0.8),
    (Feature::Undef, 0.04),
    (Feature::Poison, 0.1),
    (Feature::Floats, 0.2),
    (Feature::Vectors, 0.22),
    (Feature::Memory, 0.15),
    (Feature::Branches, 0.2),
    (Feature::Loops, 0.12),
    (Feature::Calls, 0.12),
];
const MAX_PARAMETERS: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Generator {
    /// The major version of LLVM that must be able to read the functions.
    pub llvm: u32,
    pub without: BTreeSet<Feature>,
}

impl Generator {
    /// A module with a function for each name. With a target, the vectorizers and the cost models take part.
    pub fn module(&self, functions: impl Iterator<Item = (String, Random)>, has_target: bool) -> String {
        let mut declarations = BTreeSet::new();
        let mut text = if has_target { self.target() } else { String::new() };
        for (name, random) in functions {
            text += &Builder::new(self, random, &mut declarations).function(&name);
        }
        text + &Vec::from_iter(declarations).join("\n") + "\n"
    }

    /// The layout is the one that this version would upgrade an older one to.
    fn target(&self) -> String {
        let wide = if self.llvm >= 18 { "-i128:128" } else { "" };
        let layout = format!("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64{wide}-f80:128-n8:16:32:64-S128");
        format!("target datalayout = \"{layout}\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\n")
    }
}

/// One way to compute a value of a type, and its weight.
type Production<'a> = (u32, fn(&mut Builder<'a>, Ty) -> Value);

struct Builder<'a> {
    random: Random,
    llvm: u32,
    features: BTreeSet<Feature>,
    declarations: &'a mut BTreeSet<String>,
    /// The widths and the lane count that most values have.
    integer: Scalar,
    float: Scalar,
    lanes: u32,
    /// The constants so far, which later ones are made from.
    numbers: Vec<i128>,
    parameters: Vec<(Value, String)>,
    /// The instructions that dominate the place where the next one goes.
    in_scope: Vec<Value>,
    memory: Memory,
    /// The start of the entry block, and the rest.
    prologue: Vec<String>,
    lines: Vec<String>,
    block: String,
    names: u32,
    /// How many more instructions may be begun, and how many are waiting for their operands.
    fuel: u32,
    depth: u32,
}

impl<'a> Builder<'a> {
    fn new(generator: &Generator, mut random: Random, declarations: &'a mut BTreeSet<String>) -> Self {
        let drawn = SHARES.into_iter().filter(|&(_, share)| random.random_bool(share)).map(|(feature, _)| feature);
        let features: BTreeSet<_> = drawn.filter(|feature| !generator.without.contains(feature)).collect();
        let has_structure =
            [Feature::Memory, Feature::Branches, Feature::Loops].iter().any(|one| features.contains(one));
        Self {
            llvm: generator.llvm,
            features,
            declarations,
            integer: types::integer(&mut random),
            float: types::float(&mut random),
            lanes: pick(&mut random, &[2, 2, 2, 3, 4, 4]),
            numbers: Vec::new(),
            parameters: Vec::new(),
            in_scope: Vec::new(),
            memory: Memory::default(),
            prologue: Vec::new(),
            lines: Vec::new(),
            block: "entry".into(),
            names: 0,
            fuel: random.random_range(if has_structure { 4..14 } else { 2..9 }),
            depth: 0,
            random,
        }
    }

    fn function(mut self, name: &str) -> String {
        let mut ty = self.any_type();
        if self.chance(0.25) {
            ty = ty.with(Scalar::BOOL);
        }
        let result = self.instruction(ty);
        self.statements();
        let parameters =
            self.parameters.iter().map(|(value, attributes)| format!("{} {attributes}{}", value.ty, value.text));
        let parameters = parameters.chain(self.memory.parameters.iter().cloned()).collect::<Vec<_>>().join(", ");
        let body = [self.prologue, self.lines, vec![format!("  ret {result}")]].concat().join("\n");
        format!("define {ty} @{name}({parameters}) {{\nentry:\n{body}\n}}\n\n")
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// A weight that counts only with a feature.
    fn weight(&self, feature: Feature, weight: u32) -> u32 {
        if self.has(feature) { weight } else { 0 }
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        pick(&mut self.random, items)
    }

    /// One of those that this version of LLVM has. Each comes with the version that brought it.
    fn pick_known(&mut self, items: &[(&'static str, u32)]) -> &'static str {
        let known: Vec<_> = items.iter().filter(|(_, since)| *since <= self.llvm).map(|(item, _)| *item).collect();
        self.pick(&known)
    }

    /// Some of the flags that this version of LLVM has, each with a space before it.
    fn flags(&mut self, flags: &[(&str, u32)]) -> String {
        let (llvm, share) = (self.llvm, if self.has(Feature::Flags) { 0.35 } else { 0.0 });
        flags
            .iter()
            .filter(|(_, since)| *since <= llvm && self.chance(share))
            .map(|(flag, _)| format!(" {flag}"))
            .collect()
    }

    fn any_type(&mut self) -> Ty {
        let scalar = if self.has(Feature::Floats) && self.chance(0.75) { self.float } else { self.integer };
        Ty { scalar, lanes: (self.has(Feature::Vectors) && self.chance(0.8)).then_some(self.lanes) }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn emit(&mut self, ty: Ty, instruction: String) -> Value {
        let value = Value { ty, text: self.fresh("%v") };
        self.lines.push(format!("  {} = {instruction}", value.text));
        self.in_scope.push(value.clone());
        value
    }

    /// Declares a function, and gives the text of a call to it from the result's type on.
    fn callee(&mut self, result: &str, name: &str, arguments: &[Value]) -> String {
        let list = |part: fn(&Value) -> String| arguments.iter().map(part).collect::<Vec<_>>().join(", ");
        self.declarations.insert(format!("declare {result} @{name}({})", list(|value| value.ty.to_string())));
        format!("{result} @{name}({})", list(Value::to_string))
    }

    /// Calls an intrinsic that is overloaded on its result.
    fn intrinsic(&mut self, ty: Ty, flags: &str, name: &str, arguments: &[Value]) -> Value {
        let call = self.callee(&ty.to_string(), &format!("llvm.{name}.{}", ty.mangled()), arguments);
        self.emit(ty, format!("call{flags} {call}"))
    }

    /// Anything but a constant, as long as there is room for a parameter.
    fn value(&mut self, ty: Ty) -> Value {
        let parameters = self.parameters.iter().map(|(value, _)| value);
        let known: Vec<_> = parameters.chain(&self.in_scope).filter(|value| value.ty == ty).cloned().collect();
        if !known.is_empty() && self.chance(0.3) {
            self.pick(&known)
        } else if self.fuel > 0 && self.chance(0.85f64.powi(self.depth as i32)) {
            self.instruction(ty)
        } else if !known.is_empty() && (self.parameters.len() >= MAX_PARAMETERS || self.chance(0.55)) {
            self.pick(&known)
        } else if self.parameters.len() < MAX_PARAMETERS + 2 {
            self.parameter(ty)
        } else {
            self.constant(ty)
        }
    }

    /// A constant, with the given probability.
    fn operand(&mut self, ty: Ty, probability: f64) -> Value {
        if self.chance(probability) { self.constant(ty) } else { self.value(ty) }
    }

    /// The operands of a binary operation.
    fn operands(&mut self, ty: Ty) -> [Value; 2] {
        let (left, mut right) = (self.value(ty), self.operand(ty, 0.45));
        // The first pass would fold the operation away.
        if left.text == right.text && self.chance(0.85) {
            right = if self.fuel > 0 { self.instruction(ty) } else { self.constant(ty) };
        }
        self.maybe_swapped([left, right], 0.2)
    }

    fn maybe_swapped(&mut self, [first, second]: [Value; 2], probability: f64) -> [Value; 2] {
        if self.chance(probability) { [second, first] } else { [first, second] }
    }

    fn parameter(&mut self, ty: Ty) -> Value {
        let value = Value { ty, text: self.fresh("%a") };
        let attributes = if self.chance(0.2) { "noundef " } else { "" };
        self.parameters.push((value.clone(), attributes.into()));
        value
    }

    fn instruction(&mut self, ty: Ty) -> Value {
        self.fuel = self.fuel.saturating_sub(1);
        self.depth += 1;
        let mut productions = match ty.scalar {
            Scalar::Int(_) => self.integer_productions(ty),
            _ => self.float_productions(),
        };
        productions.extend(self.vector_productions(ty));
        let common: [Production; 5] = [
            (16, Self::select),
            (1, Self::freeze),
            (self.weight(Feature::Memory, if ty.scalar.is_bytes() { 45 } else { 0 }), Self::load),
            (self.weight(Feature::Branches, 35), Self::branch),
            (self.weight(Feature::Loops, if self.depth == 1 { 300 } else { 8 }), Self::repeat),
        ];
        productions.extend(common);
        let (_, production) =
            *productions.choose_weighted(&mut self.random, |(weight, _)| *weight).expect("one has weight");
        let value = production(self, ty);
        self.depth -= 1;
        value
    }

    fn select(&mut self, ty: Ty) -> Value {
        let lanes = ty.lanes.filter(|_| self.chance(0.8));
        // With the arms made first, the condition can be about them.
        let arms = self.operands(ty);
        let [then, otherwise] = self.maybe_swapped(arms, 0.5);
        let condition = self.condition(Ty { lanes, ..ty });
        let flags = if ty.scalar.is_float() { self.fast_math() } else { String::new() };
        self.emit(ty, format!("select{flags} {condition}, {then}, {otherwise}"))
    }

    /// Mostly a comparison of values of the type `about`, and it has as many lanes.
    fn condition(&mut self, about: Ty) -> Value {
        if about.scalar != Scalar::BOOL && self.chance(0.7) {
            self.comparison_of(about)
        } else {
            self.value(about.with(Scalar::BOOL))
        }
    }

    fn freeze(&mut self, ty: Ty) -> Value {
        let value = self.value(ty);
        self.emit(ty, format!("freeze {value}"))
    }

    /// Instructions that are there for their effects.
    fn statements(&mut self) {
        if self.has(Feature::Memory) && self.chance(0.6) {
            self.write();
        }
        if !self.has(Feature::Calls) || self.chance(0.3) {
            return;
        }
        let call = if self.in_scope.is_empty() || self.chance(0.4) {
            let condition = self.condition(self.integer.into());
            self.callee("void", "llvm.assume", &[condition])
        } else {
            let value = pick(&mut self.random, &self.in_scope);
            self.callee("void", &format!("use.{}", value.ty.mangled()), &[value])
        };
        self.lines.push(format!("  call {call}"));
    }
}

pub fn pick<T: Clone>(random: &mut Random, items: &[T]) -> T {
    items.choose(random).expect("there is something to pick").clone()
}
