; The conversion moves above the `select`, whose arms may then be two different NaNs.
; RUN: opt -S -passes=instcombine %s
define half @f(double %x, i1 %c) {
  %wide = select i1 %c, double 0x7FF8000000000000, double %x
  %r = fptrunc double %wide to half
  ret half %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/select-of-nans.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
