; Under nsz a maximum of zero may have either sign, and the copysign that settled it is dropped.
; RUN: opt -S -passes=instcombine %s
define float @f(i8 noundef %x) {
  %real = sitofp i8 %x to float
  %larger = call nsz float @llvm.maximum.f32(float %real, float 0.0)
  %r = call float @llvm.copysign.f32(float %larger, float 0.0)
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/sign-of-maximum.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
