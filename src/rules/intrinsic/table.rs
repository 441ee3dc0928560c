//! Every intrinsic that LangRef documents, and some of the targets', with what we do about it. Names are without `llvm.`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::rearrange::Order;
use super::target::{FAMILIES, TargetOperation};
use super::vector::VectorOperation;
use super::{Effect, MaskedAccess, Operation, Spacing, Tally};
use crate::domain::{Rounding, Transcendental};
use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate};
use crate::rules::float::library::OnNan;
use crate::rules::integer::bounded::FixedPoint;
use crate::rules::integer::{Arithmetic, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Plain(Operation),
    Predicated(Operation),
    Constrained(Operation),
    Vector(VectorOperation),
    Target(TargetOperation),
    Rearrange(Order),
    Effect(Effect),
    Unsupported(&'static str),
}

/// The entry for a name as it is called, with `llvm.` before it and its types after it.
pub(super) fn find(name: &str) -> Option<Entry> {
    let name = name.strip_prefix("llvm.")?;
    let mut prefixes = std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
    // NEON has other operations that start with the same names: on floats, and by one lane.
    let is_other = |part: &str| part.starts_with("lane") || ["f16", "f32", "f64"].iter().any(|own| part.ends_with(own));
    prefixes
        .find_map(|prefix| TABLE.get(prefix))
        .copied()
        .filter(|_| !(name.contains(".neon.") && name.split('.').any(is_other)))
}

/// The operation on lanes called `name`, in whichever forms it exists. Of two, the floating-point one.
pub(super) fn operation(name: &str) -> Option<Operation> {
    OPERATIONS.iter().rfind(|row| row.0 == name).map(|row| row.2)
}

pub(super) static TABLE: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| {
    let mut table = BTreeMap::new();
    let mut add = |prefix: &str, names: &str, entry| {
        table.extend(names.split_whitespace().map(|name| (format!("{prefix}{name}"), entry)));
    };
    for &(name, forms, operation) in OPERATIONS {
        let all = [
            (PLAIN, "", Entry::Plain(operation)),
            (VP, "vp.", Entry::Predicated(operation)),
            (CONSTRAINED, "experimental.constrained.", Entry::Constrained(operation)),
        ];
        all.into_iter().filter(|form| forms & form.0 != 0).for_each(|(_, prefix, entry)| add(prefix, name, entry));
    }
    for &(name, operation) in REDUCTIONS {
        add("vector.reduce.", name, Entry::Vector(VectorOperation::Reduce(operation)));
        add("experimental.vector.reduce.", name, Entry::Vector(VectorOperation::Reduce(operation)));
        add("vp.reduce.", name, Entry::Vector(VectorOperation::PredicatedReduce(operation)));
    }
    for factor in 2..=8 {
        add("vector.interleave", &factor.to_string(), Entry::Rearrange(Order::Interleave(factor)));
        add("vector.deinterleave", &factor.to_string(), Entry::Rearrange(Order::Deinterleave(factor)));
    }
    for &(load, store, spacing) in MASKED {
        for (name, stores) in [(load, false), (store, true)] {
            add(
                "",
                name,
                Entry::Effect(Effect::Masked(MaskedAccess { stores, spacing, has_length: name.contains("vp.") })),
            );
        }
    }
    VECTORS.iter().for_each(|&(names, operation)| add("", names, Entry::Vector(operation)));
    for (prefix, operations) in FAMILIES {
        operations.iter().for_each(|&(names, operation)| add(prefix, names, Entry::Target(operation)));
    }
    ORDERS.iter().for_each(|&(names, order)| add("", names, Entry::Rearrange(order)));
    EFFECTS.iter().for_each(|&(names, effect)| add("", names, Entry::Effect(effect)));
    UNSUPPORTED.iter().for_each(|&(names, reason)| add("", names, Entry::Unsupported(reason)));
    table
});

/// The forms of an operation: `NAME`, `vp.NAME` and `experimental.constrained.NAME`.
const PLAIN: u8 = 1;
const VP: u8 = 2;
const CONSTRAINED: u8 = 4;
const ALL: u8 = PLAIN | VP | CONSTRAINED;

const OPERATIONS: &[(&str, u8, Operation)] = {
    use Operation::*;
    use Sign::{Signed, Unsigned};
    const fn function(function: self::Transcendental) -> Operation {
        Operation::Transcendental(function)
    }
    const fn fixed(divides: bool, sign: Sign, saturates: bool) -> Operation {
        Operation::FixedPoint(self::FixedPoint { divides, sign, saturates })
    }
    use self::Transcendental as T;
    &[
        ("add", VP, Binary(BinaryOp::Add)),
        ("sub", VP, Binary(BinaryOp::Sub)),
        ("mul", VP, Binary(BinaryOp::Mul)),
        ("sdiv", VP, Binary(BinaryOp::SDiv)),
        ("udiv", VP, Binary(BinaryOp::UDiv)),
        ("srem", VP, Binary(BinaryOp::SRem)),
        ("urem", VP, Binary(BinaryOp::URem)),
        ("shl", VP, Binary(BinaryOp::Shl)),
        ("lshr", VP, Binary(BinaryOp::LShr)),
        ("ashr", VP, Binary(BinaryOp::AShr)),
        ("and", VP, Binary(BinaryOp::And)),
        ("or", VP, Binary(BinaryOp::Or)),
        ("xor", VP, Binary(BinaryOp::Xor)),
        ("icmp", VP, Compare(IntPredicate::Eq)),
        ("trunc", VP, Cast(CastOp::Trunc)),
        ("zext", VP, Cast(CastOp::ZExt)),
        ("sext", VP, Cast(CastOp::SExt)),
        ("smin", PLAIN | VP, Min(Signed)),
        ("umin", PLAIN | VP, Min(Unsigned)),
        ("smax", PLAIN | VP, Max(Signed)),
        ("umax", PLAIN | VP, Max(Unsigned)),
        ("abs", PLAIN | VP, Abs),
        ("scmp", PLAIN, ThreeWay(Signed)),
        ("ucmp", PLAIN, ThreeWay(Unsigned)),
        ("sadd.with.overflow", PLAIN, WithOverflow(Arithmetic::Add, Signed)),
        ("uadd.with.overflow", PLAIN, WithOverflow(Arithmetic::Add, Unsigned)),
        ("ssub.with.overflow", PLAIN, WithOverflow(Arithmetic::Sub, Signed)),
        ("usub.with.overflow", PLAIN, WithOverflow(Arithmetic::Sub, Unsigned)),
        ("smul.with.overflow", PLAIN, WithOverflow(Arithmetic::Mul, Signed)),
        ("umul.with.overflow", PLAIN, WithOverflow(Arithmetic::Mul, Unsigned)),
        ("sadd.sat", PLAIN | VP, SaturatingAdd(Signed)),
        ("uadd.sat", PLAIN | VP, SaturatingAdd(Unsigned)),
        ("ssub.sat", PLAIN | VP, SaturatingSub(Signed)),
        ("usub.sat", PLAIN | VP, SaturatingSub(Unsigned)),
        ("sshl.sat", PLAIN, SaturatingShl(Signed)),
        ("ushl.sat", PLAIN, SaturatingShl(Unsigned)),
        ("smul.fix", PLAIN, fixed(false, Signed, false)),
        ("umul.fix", PLAIN, fixed(false, Unsigned, false)),
        ("smul.fix.sat", PLAIN, fixed(false, Signed, true)),
        ("umul.fix.sat", PLAIN, fixed(false, Unsigned, true)),
        ("sdiv.fix", PLAIN, fixed(true, Signed, false)),
        ("udiv.fix", PLAIN, fixed(true, Unsigned, false)),
        ("sdiv.fix.sat", PLAIN, fixed(true, Signed, true)),
        ("udiv.fix.sat", PLAIN, fixed(true, Unsigned, true)),
        ("ctpop", PLAIN | VP, CountOnes),
        ("ctlz", PLAIN | VP, LeadingZeros),
        ("cttz", PLAIN | VP, TrailingZeros),
        ("bswap", PLAIN | VP, SwapBytes),
        ("bitreverse", PLAIN | VP, ReverseBits),
        ("fshl", PLAIN | VP, FunnelShiftLeft),
        ("fshr", PLAIN | VP, FunnelShiftRight),
        ("clmul", PLAIN, CarrylessMultiply),
        ("fadd", VP | CONSTRAINED, Binary(BinaryOp::FAdd)),
        ("fsub", VP | CONSTRAINED, Binary(BinaryOp::FSub)),
        ("fmul", VP | CONSTRAINED, Binary(BinaryOp::FMul)),
        ("fdiv", VP | CONSTRAINED, Binary(BinaryOp::FDiv)),
        ("frem", VP | CONSTRAINED, Binary(BinaryOp::FRem)),
        ("fcmp", VP | CONSTRAINED, FloatCompare(FloatPredicate::False)),
        ("fcmps", CONSTRAINED, SignalingCompare(FloatPredicate::False)),
        ("fptrunc", VP | CONSTRAINED, Cast(CastOp::FpTrunc)),
        ("fpext", VP | CONSTRAINED, Cast(CastOp::FpExt)),
        ("fptosi", VP | CONSTRAINED, Cast(CastOp::FpToSi)),
        ("fptoui", VP | CONSTRAINED, Cast(CastOp::FpToUi)),
        ("sitofp", VP | CONSTRAINED, Cast(CastOp::SiToFp)),
        ("uitofp", VP | CONSTRAINED, Cast(CastOp::UiToFp)),
        ("fptosi.sat", PLAIN, SaturatingCast(Signed)),
        ("fptoui.sat", PLAIN, SaturatingCast(Unsigned)),
        ("fptrunc.round", PLAIN, DirectedTruncate),
        ("convert.to.fp16", PLAIN, ToHalfBits),
        ("convert.from.fp16", PLAIN, FromHalfBits),
        ("fneg", VP, Negate),
        ("fabs", PLAIN | VP, FloatAbs),
        ("copysign", PLAIN | VP, CopySign),
        ("sqrt", ALL, Sqrt),
        ("fma", ALL, FusedMultiplyAdd),
        ("fmuladd", ALL, MultiplyAdd),
        ("floor", ALL, Round(Some(Rounding::Down))),
        ("ceil", ALL, Round(Some(Rounding::Up))),
        ("trunc", PLAIN | CONSTRAINED, Round(Some(Rounding::TowardZero))),
        ("roundtozero", VP, Round(Some(Rounding::TowardZero))),
        ("round", ALL, Round(Some(Rounding::NearestAway))),
        ("roundeven", ALL, Round(Some(Rounding::NearestEven))),
        ("rint", ALL, RoundInexactly),
        ("nearbyint", ALL, Round(None)),
        ("lround", PLAIN | CONSTRAINED, RoundToInteger(Some(Rounding::NearestAway))),
        ("llround", PLAIN | CONSTRAINED, RoundToInteger(Some(Rounding::NearestAway))),
        ("lrint", ALL, RoundToInteger(None)),
        ("llrint", ALL, RoundToInteger(None)),
        ("minnum", ALL, FloatMin(OnNan::NumberIfQuiet)),
        ("maxnum", ALL, FloatMax(OnNan::NumberIfQuiet)),
        ("minimum", ALL, FloatMin(OnNan::Nan)),
        ("maximum", ALL, FloatMax(OnNan::Nan)),
        ("minimumnum", PLAIN, FloatMin(OnNan::Number)),
        ("maximumnum", PLAIN, FloatMax(OnNan::Number)),
        ("canonicalize", PLAIN, Canonicalize),
        ("is.fpclass", PLAIN | VP, IsClass),
        ("ldexp", PLAIN | CONSTRAINED, Scale),
        ("frexp", PLAIN, SplitExponent),
        ("modf", PLAIN, SplitIntegral),
        ("powi", PLAIN | CONSTRAINED, IntegerPower),
        ("sincos", PLAIN, SinCos),
        ("sincospi", PLAIN, SinCosPi),
        ("sin", PLAIN | CONSTRAINED, function(T::Sin)),
        ("cos", PLAIN | CONSTRAINED, function(T::Cos)),
        ("tan", PLAIN | CONSTRAINED, function(T::Tan)),
        ("asin", PLAIN | CONSTRAINED, function(T::Asin)),
        ("acos", PLAIN | CONSTRAINED, function(T::Acos)),
        ("atan", PLAIN | CONSTRAINED, function(T::Atan)),
        ("atan2", PLAIN | CONSTRAINED, function(T::Atan2)),
        ("sinh", PLAIN | CONSTRAINED, function(T::Sinh)),
        ("cosh", PLAIN | CONSTRAINED, function(T::Cosh)),
        ("tanh", PLAIN | CONSTRAINED, function(T::Tanh)),
        ("pow", PLAIN | CONSTRAINED, function(T::Pow)),
        ("exp", PLAIN | CONSTRAINED, function(T::Exp)),
        ("exp2", PLAIN | CONSTRAINED, function(T::Exp2)),
        ("exp10", PLAIN, function(T::Exp10)),
        ("log", PLAIN | CONSTRAINED, function(T::Log)),
        ("log2", PLAIN | CONSTRAINED, function(T::Log2)),
        ("log10", PLAIN | CONSTRAINED, function(T::Log10)),
    ]
};

const REDUCTIONS: &[(&str, Operation)] = &[
    ("add", Operation::Binary(BinaryOp::Add)),
    ("mul", Operation::Binary(BinaryOp::Mul)),
    ("and", Operation::Binary(BinaryOp::And)),
    ("or", Operation::Binary(BinaryOp::Or)),
    ("xor", Operation::Binary(BinaryOp::Xor)),
    ("smin", Operation::Min(Sign::Signed)),
    ("umin", Operation::Min(Sign::Unsigned)),
    ("smax", Operation::Max(Sign::Signed)),
    ("umax", Operation::Max(Sign::Unsigned)),
    ("fadd", Operation::Binary(BinaryOp::FAdd)),
    ("fmul", Operation::Binary(BinaryOp::FMul)),
    ("fmin", Operation::FloatMin(OnNan::NumberIfQuiet)),
    ("fmax", Operation::FloatMax(OnNan::NumberIfQuiet)),
    ("fminimum", Operation::FloatMin(OnNan::Nan)),
    ("fmaximum", Operation::FloatMax(OnNan::Nan)),
];

const VECTORS: &[(&str, VectorOperation)] = {
    use VectorOperation::*;
    const ADD: Operation = Operation::Binary(BinaryOp::Add);
    const FADD: Operation = Operation::Binary(BinaryOp::FAdd);
    &[
        ("experimental.vector.reduce.v2.fadd", Reduce(FADD)),
        ("experimental.vector.reduce.v2.fmul", Reduce(Operation::Binary(BinaryOp::FMul))),
        ("vector.partial.reduce.add experimental.vector.partial.reduce.add", PartialReduce(ADD)),
        ("vector.partial.reduce.fadd", PartialReduce(FADD)),
        ("matrix.multiply", MatrixMultiply),
        ("stepvector experimental.stepvector", Steps),
        ("vscale", Vscale),
        ("experimental.get.vector.length", VectorLength),
        ("get.active.lane.mask", ActiveLaneMask),
        ("experimental.cttz.elts", TrailingZeroLanes),
        ("vp.cttz.elts", PredicatedTrailingZeroLanes),
        ("experimental.vector.extract.last.active", LastActive),
        ("experimental.vector.compress", Compress),
        ("experimental.vector.match", Match),
        ("vp.select", Select),
        ("vp.merge", Merge),
        ("experimental.vp.splat", Splat),
        ("experimental.vp.reverse", Reverse),
        ("experimental.vp.splice", Splice),
        ("experimental.widenable.condition allow.ubsan.check allow.runtime.check", Either),
    ]
};

const ORDERS: &[(&str, Order)] = &[
    ("vector.insert experimental.vector.insert", Order::Insert),
    ("vector.extract experimental.vector.extract", Order::Extract),
    ("vector.reverse experimental.vector.reverse", Order::Reverse),
    ("experimental.vector.interleave2", Order::Interleave(2)),
    ("experimental.vector.deinterleave2", Order::Deinterleave(2)),
    ("vector.splice.left", Order::SpliceLeft),
    ("vector.splice.right", Order::SpliceRight),
    ("vector.splice experimental.vector.splice", Order::Splice),
    ("matrix.transpose", Order::Transpose),
];

const EFFECTS: &[(&str, Effect)] = &[
    ("memcpy memcpy.inline memcpy.element.unordered.atomic", Effect::Memcpy),
    ("memmove memmove.element.unordered.atomic", Effect::Memmove),
    ("memset memset.inline memset.element.unordered.atomic", Effect::Memset),
    ("experimental.memset.pattern", Effect::MemsetPattern),
    ("lifetime.start", Effect::LifetimeStart),
    ("lifetime.end", Effect::LifetimeEnd),
    ("invariant.start", Effect::InvariantStart),
    ("invariant.end", Effect::InvariantEnd),
    ("stacksave", Effect::StackSave),
    ("stackrestore", Effect::StackRestore),
    ("assume", Effect::Assume),
    ("trap ubsantrap", Effect::Trap),
    ("debugtrap", Effect::DebugTrap),
    ("nvvm.exit", Effect::Exit),
    ("va_start", Effect::VaStart),
    ("va_end", Effect::VaEnd),
    ("va_copy", Effect::VaCopy),
    ("ptrmask", Effect::PtrMask),
    ("objectsize", Effect::ObjectSize),
    ("is.constant", Effect::IsConstant),
    (
        "expect expect.with.probability ssa.copy launder.invariant.group strip.invariant.group annotation
         ptr.annotation threadlocal.address arithmetic.fence",
        Effect::Identity,
    ),
    (
        "dbg donothing prefetch fake.use var.annotation codeview.annotation pcmarker reloc.none pseudoprobe
         clear_cache",
        Effect::Nothing,
    ),
    ("sideeffect x86.sse2.pause", Effect::SideEffect),
    ("experimental.noalias.scope.decl", Effect::NoAliasScopeDecl),
    ("load.relative", Effect::LoadRelative),
    ("eh.typeid.for", Effect::TypeIdFor),
    ("get.rounding flt.rounds", Effect::GetRounding),
    ("set.rounding", Effect::SetRounding),
    ("vp.load.ff", Effect::FirstFaultingLoad),
    ("experimental.vector.histogram.add", Effect::Histogram(Tally::Add)),
    ("experimental.vector.histogram.uadd.sat", Effect::Histogram(Tally::SaturatingAdd)),
    ("experimental.vector.histogram.umax", Effect::Histogram(Tally::Max)),
    ("experimental.vector.histogram.umin", Effect::Histogram(Tally::Min)),
    ("matrix.column.major.load", Effect::Matrix { stores: false }),
    ("matrix.column.major.store", Effect::Matrix { stores: true }),
    ("vp.ptrtoint vp.inttoptr", Effect::PredicatedPointerCast),
    ("loop.dependence.war.mask", Effect::DependenceMask { store_is_first: false }),
    ("loop.dependence.raw.mask", Effect::DependenceMask { store_is_first: true }),
];

/// Each load with its store. Those of vector predication take a length.
const MASKED: &[(&str, &str, Spacing)] = &[
    ("masked.load", "masked.store", Spacing::Vector),
    ("masked.gather", "masked.scatter", Spacing::Scattered),
    ("masked.expandload", "masked.compressstore", Spacing::Packed),
    ("vp.load", "vp.store", Spacing::Vector),
    ("vp.gather", "vp.scatter", Spacing::Scattered),
    ("experimental.vp.strided.load", "experimental.vp.strided.store", Spacing::Strided),
];

const UNSUPPORTED: &[(&str, &str)] = &[
    (
        "gcroot gcread gcwrite experimental.gc.statepoint experimental.gc.result experimental.gc.relocate
         experimental.gc.get.pointer.base experimental.gc.get.pointer.offset",
        "it needs a garbage collector",
    ),
    (
        "returnaddress addressofreturnaddress sponentry stackaddress frameaddress swift.async.context.addr
         localescape localrecover get.dynamic.area.offset stackprotector stackguard call.preallocated.setup
         call.preallocated.arg call.preallocated.teardown",
        "it depends on how a target lays out its stack",
    ),
    (
        "read_register read_volatile_register write_register thread.pointer readcyclecounter readsteadycounter",
        "it uses a register of the target",
    ),
    ("seh.try.begin seh.try.end seh.scope.begin seh.scope.end", "it needs Windows' structured exceptions"),
    (
        "instrprof.increment instrprof.increment.step instrprof.callsite instrprof.timestamp instrprof.cover
         instrprof.value.profile instrprof.mcdc.parameters instrprof.mcdc.tvbitmap.update",
        "it needs the profiling runtime",
    ),
    (
        "set.loop.iterations start.loop.iterations test.set.loop.iterations test.start.loop.iterations
         loop.decrement.reg loop.decrement",
        "it belongs to a target's hardware loops",
    ),
    ("init.trampoline adjust.trampoline", "it writes machine code"),
    (
        "get.fpenv set.fpenv reset.fpenv get.fpmode set.fpmode reset.fpmode",
        "the bits of the floating-point environment are up to the target",
    ),
    ("type.test type.checked.load type.checked.load.relative", "it needs the type metadata of the whole program"),
    ("experimental.deoptimize experimental.guard", "it needs a runtime that deoptimizes"),
    (
        "objc.autorelease objc.autoreleasePoolPop objc.autoreleasePoolPush objc.autoreleaseReturnValue objc.copyWeak
         objc.destroyWeak objc.initWeak objc.loadWeak objc.loadWeakRetained objc.moveWeak objc.release objc.retain
         objc.retainAutorelease objc.retainAutoreleaseReturnValue objc.retainAutoreleasedReturnValue
         objc.retainBlock objc.storeStrong objc.storeWeak",
        "it needs the Objective-C runtime",
    ),
    (
        "preserve.array.access.index preserve.union.access.index preserve.struct.access.index",
        "its offset is relocated when a BPF program is loaded",
    ),
    ("protected.field.ptr", "it depends on how a target encodes pointers"),
];
