; The rounding moves into one arm, so a result that was one fixed zero has an undefined sign.
; RUN: opt -S -passes=instcombine %s
define float @f(float noundef %x, i1 %c) {
  %either = select i1 %c, float %x, float 0.0
  %r = call nsz float @llvm.trunc.f32(float %either)
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/select-of-zeros.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
