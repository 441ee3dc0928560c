; A signaling NaN can make `maxnum` a NaN of either sign, and the fabs that settled it is dropped.
; RUN: opt -S -passes=early-cse %s
define float @f(float noundef %x) {
  %most = call float @llvm.maxnum.f32(float %x, float 1.0)
  %r = call float @llvm.fabs.f32(float %most)
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/signaling-maximum.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
