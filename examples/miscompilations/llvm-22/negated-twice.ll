; Two uses of one negation cancel whichever zero nsz gave, and only one of them is kept.
; RUN: opt -S -passes=instcombine %s
define half @f(half noundef %x) {
  %minus = fneg nsz half %x
  %square = fmul half %minus, %x
  %cube = fmul half %square, %minus
  %r = fadd half %x, %cube
  ret half %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/negated-twice.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
