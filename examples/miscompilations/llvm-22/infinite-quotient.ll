; The sum's ninf is copied to the division, whose operands may be infinite.
; RUN: opt -S -passes=instcombine %s
define float @f(float noundef %x) {
  %minus = fneg float %x
  %quotient = fdiv float %minus, %x
  %r = fadd ninf float %quotient, 0.0
  ret float %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/infinite-quotient.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
