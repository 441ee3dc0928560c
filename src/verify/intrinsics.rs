//! The signatures of the target-independent intrinsics.
//!
//! A pattern has one letter for the result, and then one for each parameter. A `#` makes the next
//! one an immediate. The capitals `I`, `F`, `P`, `V` and `T` all stand for one type, *the* type.
//!
//! | Letter | Type | Letter | Type |
//! |---|---|---|---|
//! | `I` `i` | integer, or a vector of them | `n` | scalar integer |
//! | `F` `f` | float, or a vector of them | `1` `8` `3` `6` | `i1`, `i8`, `i32`, `i64` |
//! | `P` `p` | pointer, or a vector of them | `a` | scalar pointer |
//! | `V` `v` | vector | `e` | a lane of the type |
//! | `T` `t` | any | `m` | `i1` in each lane of the type |
//! | `0` | `void` | `o` | the type with its `m`, as a struct |

use crate::ir::{Call, Constant, Module, Type, TypeId};

/// Those that compute a value from their arguments alone.
#[rustfmt::skip]
fn arithmetic(name: &str) -> Option<&'static str> {
    Some(match name {
        "smax" | "smin" | "umax" | "umin" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat"
        | "clmul" => "III",
        "abs" | "ctlz" | "cttz" => "II#1",
        "bitreverse" | "bswap" | "ctpop" => "II",
        "fshl" | "fshr" => "IIII",
        "scmp" | "ucmp" => "iII",
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => "oII",
        "smul.fix" | "umul.fix" | "sdiv.fix" | "udiv.fix" | "smul.fix.sat" | "umul.fix.sat" | "sdiv.fix.sat"
        | "udiv.fix.sat" => "III#3",
        "sqrt" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "exp10"
        | "log" | "log2" | "log10" | "fabs" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven"
        | "canonicalize" => "FF",
        "pow" | "atan2" | "copysign" | "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum"
            => "FFF",
        "fma" | "fmuladd" => "FFFF",
        "powi" | "ldexp" => "FFi",
        "frexp" | "modf" | "sincos" | "sincospi" => "tF",
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => "iF",
        "is.fpclass" => "mF#3",
        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smax" | "vector.reduce.smin" | "vector.reduce.umax" | "vector.reduce.umin" => "eI",
        "vector.reduce.fmax" | "vector.reduce.fmin" | "vector.reduce.fmaximum" | "vector.reduce.fminimum" => "eF",
        "vector.reduce.fadd" | "vector.reduce.fmul" => "eeF",
        "vector.reverse" => "VV",
        "vector.extract" => "vv#6",
        "vector.insert" => "VVv#6",
        _ => return None,
    })
}

#[rustfmt::skip]
fn other(name: &str) -> Option<&'static str> {
    Some(match name {
        "assume" => "01",
        "expect" => "III",
        "expect.with.probability" => "III#f",
        "trap" | "debugtrap" | "donothing" | "sideeffect" => "0",
        "ubsantrap" => "0#8",
        "memcpy" | "memmove" | "memcpy.inline" => "0aan#1",
        "memset" | "memset.inline" => "0a8n#1",
        "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" => "0aan#3",
        "memset.element.unordered.atomic" => "0a8n#3",
        "lifetime.start" | "lifetime.end" | "stackrestore" | "va_start" | "va_end" => "0a",
        "va_copy" => "0aa",
        "invariant.start" => "a#6a",
        "invariant.end" => "0a#6a",
        "launder.invariant.group" | "strip.invariant.group" | "threadlocal.address" => "PP",
        "stacksave" => "a",
        "ptrmask" => "PPi",
        "objectsize" => "na#1#1#1",
        "is.constant" => "1t",
        "prefetch" => "0a#3#3#3",
        "frameaddress" | "returnaddress" => "a#3",
        "vscale" => "n",
        "stepvector" => "I",
        "get.active.lane.mask" => "vII",
        "masked.load" | "masked.expandload" => "VamV",
        "masked.store" | "masked.compressstore" => "0Vam",
        "masked.gather" => "VpmV",
        "masked.scatter" => "0Vpm",
        _ => return None,
    })
}

/// The longest name that `table` knows, before the suffixes that spell types, and its pattern.
fn look_up(name: &str, table: impl Fn(&str) -> Option<&'static str>) -> Option<(&str, &'static str)> {
    let mut stem = name.strip_prefix("llvm.")?;
    loop {
        if let Some(pattern) = table(stem) {
            return Some((stem, pattern));
        }
        // A part with no digit is no type: it belongs to the name of some other intrinsic.
        stem = stem.rsplit_once('.').filter(|(_, suffix)| suffix.contains(|c: char| c.is_ascii_digit()))?.0;
    }
}

pub(super) fn is_arithmetic(name: &str) -> bool {
    look_up(name, arithmetic).is_some()
}

/// What is wrong with a call to the intrinsic `name`, whose arguments fit the call's own signature.
pub(super) fn problem(module: &Module, name: &str, call: &Call) -> Option<String> {
    let (stem, pattern) = look_up(name, |stem| arithmetic(stem).or_else(|| other(stem)))?;
    let (types, signature) = (&module.types, module.types.signature(call.signature)?);
    let letters = || pattern.bytes().filter(|&letter| letter != b'#');
    let slots = || letters().zip([signature.result].into_iter().chain(signature.parameters.iter().copied()));
    let the_type = slots().find(|(letter, _)| letter.is_ascii_uppercase()).map_or(TypeId::VOID, |(_, ty)| ty);
    let is_mask = |ty| types.int_width(ty) == Some(1) && types.vector_length(ty) == types.vector_length(the_type);
    let fits = |(letter, ty): (u8, TypeId)| {
        (!letter.is_ascii_uppercase() || ty == the_type)
            && match letter.to_ascii_lowercase() {
                b'i' => types.int_width(ty).is_some(),
                b'f' => types.float_format(ty).is_some(),
                b'p' => types.address_space(ty).is_some(),
                b'v' => types.vector_length(ty).is_some(),
                b'n' => matches!(types[ty], Type::Int(_)),
                b'a' => matches!(types[ty], Type::Pointer(_)),
                b'e' => ty != the_type && ty == types.scalar(the_type),
                b'm' => is_mask(ty),
                b'o' => matches!(&types[ty], Type::Struct { fields, .. }
                    if matches!(**fields, [value, overflow] if value == the_type && is_mask(overflow))),
                b'0' => ty == TypeId::VOID,
                b'1' => ty == TypeId::I1,
                b'8' => ty == TypeId::I8,
                b'3' => ty == TypeId::I32,
                b'6' => ty == TypeId::I64,
                _ => true,
            }
    };
    let keeps_lanes =
        !matches!(pattern, "iII" | "iF") || types.vector_length(signature.result) == types.vector_length(the_type);
    let swaps_bytes = stem != "bswap" || types.int_width(the_type).is_some_and(|width| width.is_multiple_of(16));
    if signature.variadic
        || letters().count() != signature.parameters.len() + 1
        || !slots().all(fits)
        || !keeps_lanes
        || !swaps_bytes
    {
        return Some(format!(
            "`llvm.{stem}` cannot have the type `{}`",
            crate::syntax::print_type(module, call.signature)
        ));
    }
    let immediates = pattern.match_indices('#').enumerate().map(|(earlier, (offset, _))| offset - earlier - 1);
    let is_literal = |position: usize| {
        matches!(call.arguments[position].operand.as_constant(), Some(Constant::Int(_) | Constant::Float(_)))
    };
    let position = { immediates }.find(|&position| !is_literal(position))?;
    Some(format!("argument {} of `llvm.{stem}` must be a literal", position + 1))
}
