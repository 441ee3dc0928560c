//! What two functions say of floating point: the environment that they run in, and the rewrites that they allow.
//!
//! A rewrite flag changes no strict result, so executions do not show that AFTER has gained one. Here the instructions
//! of both sides are numbered by the expressions that they compute, and their flags are compared.

use std::hash::{BuildHasher, Hash};
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::closure::Closure;
use crate::compare::pair::Side;
use crate::domain::{FloatFormat, Rounding};
use crate::ir::{
    Attributes, BinaryOp, CastOp, Constant, Flags, Function, Instruction, Marker, Module, Operand, Operation, Span,
};
use crate::machine::Options;
use crate::rules::Environment;
use crate::rules::float::latitude::Formula;
use crate::rules::float::{self, REWRITES, allowed_ulps};
use crate::rules::intrinsic::{self, RoundingMode};

/// Something that lets the optimizer change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Licence {
    Flag(Flags),
    /// `!fpmath` with an error of at least so many units in the last place.
    Error(u16),
}

impl std::fmt::Display for Licence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag(flag) => flag.iter_names().try_for_each(|(name, _)| formatter.write_str(&name.to_lowercase())),
            Self::Error(_) => formatter.write_str("!fpmath"),
        }
    }
}

/// An instruction whose result is used, and is one that a licence can change.
struct Rounder {
    expression: u64,
    /// The flags that would mean something on it, and those of them that it has.
    relevant: Flags,
    flags: Flags,
    ulps: u16,
    span: Span,
}

impl Rounder {
    fn licences(&self) -> impl Iterator<Item = Licence> {
        self.flags.iter().map(Licence::Flag).chain((self.ulps > 0).then_some(Licence::Error(self.ulps)))
    }

    /// Nothing, where it would make no difference.
    fn has(&self, licence: Licence) -> Option<bool> {
        match licence {
            Licence::Flag(flag) => self.relevant.contains(flag).then(|| self.flags.contains(flag)),
            Licence::Error(ulps) => Some(self.ulps >= ulps),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Floats {
    /// Names a licence that AFTER has where BEFORE plainly has not.
    pub addition: Option<String>,
    /// Whether BEFORE plainly has each of AFTER's.
    keeps_licences: bool,
    is_observed: bool,
    starts_to_nearest: bool,
    /// Those that BEFORE counts on somewhere.
    roundings: Vec<Rounding>,
    attributes: Attributes,
}

impl Floats {
    pub fn new([before, after]: &[Closure; 2]) -> Self {
        let attributes = before.functions().next().map(|entry| entry.attributes.clone()).unwrap_or_default();
        let (is_strict, own) = (attributes.has(Marker::StrictFp), rounders(before));
        let is_plain = |own: &Instruction| matches!(own.operation, Operation::Binary { op, .. } if op.is_float());
        let has_plain = before.instructions().any(is_plain);
        let arguments = before.instructions().flat_map(|own| own.operation.operands());
        let named = arguments.filter_map(|operand| match operand.as_constant()? {
            Constant::Metadata(text) => RoundingMode::parse(text.as_str()?),
            _ => None,
        });
        let named = named.filter_map(|mode| if let RoundingMode::Static(own) = mode { Some(own) } else { None });
        let roundings = FxHashSet::from_iter(named.chain((has_plain || !is_strict).then_some(Rounding::NearestEven)));
        let observes = |name: &str| {
            ["experimental.constrained.", "get.rounding", "set.rounding", "flt.rounds"]
                .iter()
                .any(|start| name.strip_prefix("llvm.").is_some_and(|rest| rest.starts_with(start)))
        };
        let mut floats = Self {
            addition: None,
            keeps_licences: true,
            is_observed: is_strict || before.members().any(|global| observes(&global.name)),
            starts_to_nearest: has_plain && !is_strict,
            roundings: roundings.into_iter().collect(),
            attributes,
        };
        floats.compare(&own, &rounders(after), all_flags(before));
        floats
    }

    /// `anywhere` are the flags of all of BEFORE's instructions, which the optimizer hands on to those that it makes.
    fn compare(&mut self, before: &[Rounder], after: &[Rounder], anywhere: Flags) {
        for licence in FxHashSet::from_iter(after.iter().flat_map(Rounder::licences)) {
            let [old, new] = [before, after].map(|all| tally(all, licence));
            let is_nowhere = match licence {
                Licence::Flag(flag) => !anywhere.contains(flag),
                Licence::Error(_) => old.values().all(|own| own.with == 0),
            };
            let is_everywhere = !old.is_empty() && old.values().all(|own| own.without == 0);
            for rounder in after.iter().filter(|own| own.has(licence) == Some(true)) {
                let (was, is) = (old.get(&rounder.expression).copied().unwrap_or_default(), new[&rounder.expression]);
                self.keeps_licences &= is_everywhere || was.with > 0 && was.without == 0;
                let has_spread = is.without < was.without && (is.with > was.with || is.without == 0);
                if is_nowhere || has_spread {
                    let line = rounder.span.line;
                    self.addition.get_or_insert(format!(
                        "AFTER adds `{licence}` at line {line}, which lets later passes change the result"
                    ));
                }
            }
        }
    }

    pub fn configure(&self, side: Side, options: &mut Options) {
        let floats = &mut options.floats;
        (floats.is_observed, floats.starts_to_nearest) = (self.is_observed, self.starts_to_nearest);
        floats.attributes = self.attributes.clone();
        floats.allows_no_more = self.keeps_licences;
        if side == Side::After {
            (floats.avoids_disputes, floats.trusted_roundings) = (true, self.roundings.clone());
        }
    }
}

/// How many instructions have a licence, and how many lack it.
#[derive(Clone, Copy, Default)]
struct Tally {
    with: usize,
    without: usize,
}

/// By expression.
fn tally(rounders: &[Rounder], licence: Licence) -> FxHashMap<u64, Tally> {
    let mut all = FxHashMap::<u64, Tally>::default();
    for rounder in rounders {
        match rounder.has(licence) {
            Some(true) => all.entry(rounder.expression).or_default().with += 1,
            Some(false) => all.entry(rounder.expression).or_default().without += 1,
            None => {}
        }
    }
    all
}

fn implied_flags(module: &Module, function: &Function) -> Flags {
    Environment::new(module, &function.attributes, 1).implied_flags
}

fn all_flags(closure: &Closure) -> Flags {
    let implied = closure.functions().map(|function| implied_flags(closure.module, function));
    implied.chain(closure.instructions().map(|own| own.flags)).collect()
}

fn relevant_flags(module: &Module, operation: &Operation) -> Flags {
    match operation {
        Operation::Binary { op, .. } if op.is_float() && *op != BinaryOp::FRem => {
            Formula::Arithmetic(float::operation(*op)).rewrite_flags()
        }
        Operation::FCmp { .. } => Formula::Comparison.rewrite_flags(),
        Operation::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => {
            Formula::Conversion(FloatFormat::Double).rewrite_flags()
        }
        _ => match operation.call().map(|call| call.callee.as_global().map(|callee| module.global(callee))) {
            Some(Some(callee)) if !callee.is_defined() => intrinsic::rewrite_flags(&callee.name),
            Some(None) => Formula::Computed.rewrite_flags(),
            _ => Flags::empty(),
        },
    }
}

fn rounders(closure: &Closure) -> Vec<Rounder> {
    let (module, mut all) = (closure.module, Vec::new());
    for function in closure.functions() {
        let operands = function.instructions().flat_map(|own| own.operation.operands());
        let used: FxHashSet<_> = operands.filter_map(Operand::as_local).collect();
        let mut numbers = Vec::from_iter(0..function.parameters.len() as u64);
        numbers.resize(function.locals.len(), u64::MAX);
        let implied = implied_flags(module, function);
        for instruction in function.instructions() {
            let Some(result) = instruction.result.filter(|result| used.contains(result)) else { continue };
            let expression = number(module, &instruction.operation, &numbers);
            numbers[result.index()] = expression;
            let is_float = |ty| module.types.float_format(ty).is_some();
            let relevant = relevant_flags(module, &instruction.operation);
            if !relevant.is_empty() && instruction.operation.operands().iter().any(|operand| is_float(operand.ty)) {
                let (flags, ulps) =
                    ((instruction.flags | implied) & relevant & REWRITES, allowed_ulps(module, instruction));
                all.push(Rounder { expression, relevant, flags, ulps, span: instruction.span });
            }
        }
    }
    all
}

fn hashed(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The same for the same expression in either module, whatever its flags.
fn number(module: &Module, operation: &Operation, numbers: &[u64]) -> u64 {
    let of_operand = |operand: &&Operand| {
        let mut number = operand.as_local().map_or(0, |local| numbers[local.index()]);
        operand.for_each_constant(&mut |_, constant| match constant {
            Constant::Int(bits) | Constant::Float(bits) => number = hashed((number, bits)),
            Constant::Global(id) => number = hashed((number, &module.global(*id).name)),
            other => number = hashed((number, discriminant(other))),
        });
        number
    };
    let mut operands = Vec::from_iter(operation.operands().iter().map(of_operand));
    match operation {
        Operation::Phi(_) => operands.clear(),
        Operation::Binary { op: BinaryOp::FAdd | BinaryOp::FMul, .. } => operands.sort_unstable(),
        Operation::FCmp { predicate, .. } => operands.push(hashed(predicate)),
        _ => {}
    }
    hashed((operation.opcode().to_string(), operands))
}
