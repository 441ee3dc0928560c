//! The names of x86's operations, from SSE2 to AVX2, and of their forms in AVX-512. Each stands for all that start so.

use super::TargetOperation::{self, Across, Lanewise, Permutation};
use super::across::Across::*;
use super::across::Flag::*;
use super::lanewise::Count::*;
use super::lanewise::Direction::*;
use super::lanewise::Lanewise::*;
use super::permute::Permutation::*;
use crate::rules::integer::Sign::{Signed, Unsigned};

pub const OPERATIONS: &[(&str, TargetOperation)] = &[
    (
        "sse2.psll.w sse2.psll.d sse2.psll.q avx2.psll.w avx2.psll.d avx2.psll.q avx512.psll",
        Lanewise(Shift(Left, LowHalf)),
    ),
    (
        "sse2.pslli.w sse2.pslli.d sse2.pslli.q avx2.pslli.w avx2.pslli.d avx2.pslli.q avx512.pslli",
        Lanewise(Shift(Left, Scalar)),
    ),
    ("avx2.psllv.d avx2.psllv.q avx512.psllv", Lanewise(Shift(Left, EachLane))),
    (
        "sse2.psrl.w sse2.psrl.d sse2.psrl.q avx2.psrl.w avx2.psrl.d avx2.psrl.q avx512.psrl",
        Lanewise(Shift(Right(Unsigned), LowHalf)),
    ),
    (
        "sse2.psrli.w sse2.psrli.d sse2.psrli.q avx2.psrli.w avx2.psrli.d avx2.psrli.q avx512.psrli",
        Lanewise(Shift(Right(Unsigned), Scalar)),
    ),
    ("avx2.psrlv.d avx2.psrlv.q avx512.psrlv", Lanewise(Shift(Right(Unsigned), EachLane))),
    ("sse2.psra.w sse2.psra.d avx2.psra.w avx2.psra.d avx512.psra", Lanewise(Shift(Right(Signed), LowHalf))),
    ("sse2.psrai.w sse2.psrai.d avx2.psrai.w avx2.psrai.d avx512.psrai", Lanewise(Shift(Right(Signed), Scalar))),
    ("avx2.psrav.d avx512.psrav", Lanewise(Shift(Right(Signed), EachLane))),
    ("sse2.pavg avx2.pavg avx512.pavg", Lanewise(Average { sign: Unsigned, rounds: true })),
    ("sse2.pmulh.w avx2.pmulh.w avx512.pmulh.w", Lanewise(MultiplyHigh(Signed))),
    ("sse2.pmulhu.w avx2.pmulhu.w avx512.pmulhu.w", Lanewise(MultiplyHigh(Unsigned))),
    (
        "ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw",
        Lanewise(DoublingMultiplyHigh { rounds: true, saturates: false }),
    ),
    ("ssse3.psign.b.128 ssse3.psign.w.128 ssse3.psign.d.128 avx2.psign", Lanewise(ApplySign)),
    ("sse41.pblendvb sse41.blendvps sse41.blendvpd avx.blendv avx2.pblendvb", Lanewise(Blend)),
    ("bmi.bextr tbm.bextri", Lanewise(ExtractField)),
    ("bmi.bzhi", Lanewise(ZeroHighBits)),
    ("bmi.pdep", Lanewise(DepositBits)),
    ("bmi.pext", Lanewise(GatherBits)),
    ("sse42.crc32", Lanewise(Crc)),
    ("ssse3.phadd.w.128 ssse3.phadd.d.128 avx2.phadd.w avx2.phadd.d", Across(Pairs(Add))),
    ("ssse3.phsub.w.128 ssse3.phsub.d.128 avx2.phsub.w avx2.phsub.d", Across(Pairs(Sub))),
    ("ssse3.phadd.sw.128 avx2.phadd.sw", Across(Pairs(SaturatingAdd(Signed)))),
    ("ssse3.phsub.sw.128 avx2.phsub.sw", Across(Pairs(SaturatingSub(Signed)))),
    ("sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d", Across(Dot { signs: [Signed; 2], saturates: false })),
    (
        "ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w",
        Across(Dot { signs: [Unsigned, Signed], saturates: true }),
    ),
    ("sse2.psad.bw avx2.psad.bw avx512.psad.bw", Across(SumOfDifferences)),
    ("sse41.mpsadbw avx2.mpsadbw", Across(SlidingDifferences)),
    ("sse41.phminposuw", Across(MinPosition)),
    ("sse2.packsswb sse2.packssdw avx2.packsswb avx2.packssdw avx512.packsswb avx512.packssdw", Across(Pack(Signed))),
    (
        "sse2.packuswb sse41.packusdw avx2.packuswb avx2.packusdw avx512.packuswb avx512.packusdw",
        Across(Pack(Unsigned)),
    ),
    ("sse.movmsk.ps sse2.movmsk.pd sse2.pmovmskb avx.movmsk avx2.pmovmskb", Across(SignMask)),
    ("sse41.ptestz avx.ptestz", Across(Test { flag: Zero, only_signs: false })),
    ("avx.vtestz", Across(Test { flag: Zero, only_signs: true })),
    ("sse41.ptestc avx.ptestc", Across(Test { flag: Carry, only_signs: false })),
    ("avx.vtestc", Across(Test { flag: Carry, only_signs: true })),
    ("sse41.ptestnzc avx.ptestnzc", Across(Test { flag: Neither, only_signs: false })),
    ("avx.vtestnzc", Across(Test { flag: Neither, only_signs: true })),
    ("pclmulqdq", Across(CarrylessMultiply)),
    ("ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b", Permutation(Bytes)),
    ("avx.vpermilvar avx512.vpermilvar", Permutation(WithinBlocks)),
    ("avx2.permd avx2.permps avx512.permvar", Permutation(Whole)),
    ("sse41.insertps", Permutation(Insert)),
];
