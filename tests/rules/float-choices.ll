; why: the results that LangRef leaves open, and the neighbours that it fixes. As i16, 15360 is 1.0.

; check: outcomes --function snan --arg 0xH7C01 --arg 1.0 --set snan=ub => ub(signaling-nan)
; check: outcomes --function snan --arg 0xH7E00 --arg 1.0 --set snan=ub => i16 32256 | i16 -512
; check: outcomes --function snan --arg poison --arg 1.0 --set snan=ub => ub(signaling-nan)
; check: outcomes --function snan --arg poison --arg 1.0 => i16 poison
define i16 @snan(half %a, half %b) {
  %result = fadd half %a, %b
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function fabs --arg 0xHFC01 => i16 31745
; check: outcomes --function fabs --arg 0xHFC01 --set snan=ub => i16 31745
define i16 @fabs(half %a) {
  %result = call half @llvm.fabs.f16(half %a)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function minnum --arg 0.0 --arg -0.0 => i16 -32768
; check: outcomes --function minnum --arg 0xH7E00 --arg 1.0 => i16 15360
; check: outcomes --function minnum --arg 0xH7C01 --arg 1.0 => i16 15360 | i16 32256 | i16 -512 | i16 32257 | i16 -511 | i16 31745 | i16 -1023
; check: outcomes --function minnum --arg 0xH7C01 --arg 1.0 --set snan=quiet => i16 32256 | i16 -512 | i16 32257 | i16 -511
define i16 @minnum(half %a, half %b) {
  %result = call half @llvm.minnum.f16(half %a, half %b)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function minimumnum --arg 0xH7C01 --arg 1.0 => i16 15360
define i16 @minimumnum(half %a, half %b) {
  %result = call half @llvm.minimumnum.f16(half %a, half %b)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function canonicalize --arg 0xH7C01 => i16 32256 | i16 -512 | i16 32257 | i16 -511
; check: outcomes --function canonicalize --arg -0.0 => i16 -32768
define i16 @canonicalize(half %a) {
  %result = call half @llvm.canonicalize.f16(half %a)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function fmuladd --arg 0xH3C01 --arg 0xH3C01 --arg 0xHBC02 => i16 0 | i16 16
; check: outcomes --function fmuladd --arg 1.0 --arg 1.0 --arg 0.0 => i16 15360
define i16 @fmuladd(half %a, half %b, half %c) {
  %result = call half @llvm.fmuladd.f16(half %a, half %b, half %c)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function pow --arg 0xH7E00 --arg 0.0 => i16 15360
; check: outcomes --function pow --arg -0.0 --arg -1.0 => i16 -1024
; check: outcomes --function pow --arg -1.0 --arg 0.5 => i16 32256 | i16 -512
define i16 @pow(half %a, half %b) {
  %result = call half @llvm.pow.f16(half %a, half %b)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function lround --arg 0.5 => i2 1
; check: outcomes --function lround --arg 1.5 => i2 0 | i2 1 | i2 -1 | i2 -2
define i2 @lround(float %a) {
  %r = call i2 @llvm.lround.i2.f32(float %a)
  ret i2 %r
}

; check: outcomes --function flushed_operand --arg 0xH8200 => i16 -32768
; check: outcomes --function flushed_operand --arg 0xH0400 => i16 2048
define i16 @flushed_operand(half %a) "denormal-fp-math"="ieee,preserve-sign" {
  %result = fmul half %a, 2.0
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function flushed_result --arg 0xH8400 => i16 0 | i16 -32256
; check: outcomes --function flushed_result --arg 0xH0800 => i16 1024
define i16 @flushed_result(half %a) "denormal-fp-math"="positive-zero,ieee" {
  %result = fmul half %a, 0.5
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function upward --arg 1.0 --arg 0xH0001 => i16 15361
; check: outcomes --function upward --arg 0xH7C01 --arg 1.0 => i16 32256 | i16 -512 | i16 32257 | i16 -511
define i16 @upward(half %a, half %b) strictfp {
  %result = call half @llvm.experimental.constrained.fadd.f16(half %a, half %b, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function ignoring --arg 0xH7C01 => i16 32256 | i16 -512 | i16 32257 | i16 -511 | i16 31745 | i16 -1023
define i16 @ignoring(half %a) strictfp {
  %result = call half @llvm.experimental.constrained.fadd.f16(half %a, half -0.0, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function toward_zero --arg 65536.0 => i16 31743
define i16 @toward_zero(float %a) {
  %result = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.towardzero")
  %r = bitcast half %result to i16
  ret i16 %r
}
