; The sum of the two infinities is a NaN, which `ninf` on the result allows. On the operands it does not.
; RUN: opt -S -passes=instcombine %s
define half @f(half noundef %x, half noundef %y) {
  %minus = fneg nsz half %x
  %sum = fadd half %y, %minus
  %r = fneg ninf nsz half %sum
  ret half %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/negated-sum.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
