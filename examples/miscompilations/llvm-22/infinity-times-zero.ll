; An infinity times zero is a NaN of either sign, and the fabs that settled it is dropped.
; RUN: opt -S -passes=early-cse %s
define float @f(float noundef nofpclass(nan) %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %product = fmul float %size, 0.0
  %r = call float @llvm.fabs.f32(float %product)
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/infinity-times-zero.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
