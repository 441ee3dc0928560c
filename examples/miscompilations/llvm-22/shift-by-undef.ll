; The two shifts may see different amounts, so the second is not exact.
; RUN: opt -S -passes=instcombine %s
define i8 @f(i8 %x, i8 %n) {
  %amount = and i8 %n, 1
  %up = shl i8 %x, %amount
  %r = ashr i8 %up, %amount
  ret i8 %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/shift-by-undef.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
