; Under nsz the root of zero may have either sign, and the fabs that settled it is dropped.
; RUN: opt -S -passes=early-cse %s
define float @f(float noundef %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/sign-of-root.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
