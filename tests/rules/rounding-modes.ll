; why: a program follows the rounding mode that it sets, and may name no other.

; check: outcomes --function third_in --arg 2 => float 0x3FD5555560000000
; check: outcomes --function third_in --arg 3 => float 0x3FD5555540000000
; check: outcomes --function names_upward --arg 2 => float 0x3FD5555560000000
; check: outcomes --function names_upward --arg 3 => ub(rounding-mode)
define float @third_in(i32 %mode) strictfp {
  call void @llvm.set.rounding(i32 %mode) strictfp
  %r = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @names_upward(i32 %mode) strictfp {
  call void @llvm.set.rounding(i32 %mode) strictfp
  %r = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
