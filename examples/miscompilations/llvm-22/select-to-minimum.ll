; The select passes over a signaling NaN, which `minnum` need not.
; RUN: opt -S -passes=instcombine %s
define double @f(double noundef %x, double noundef %y) {
  %is_larger = fcmp ugt double %y, %x
  %r = select nnan nsz i1 %is_larger, double %x, double %y
  ret double %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/select-to-minimum.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
