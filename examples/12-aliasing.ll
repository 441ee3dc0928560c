; Lesson 12. May a load be replaced by the value that was just stored?
;
; Both pairs store 1, store 2 elsewhere, and load the first place again.

define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; Predict: which input breaks the first pair, and what becomes of it in the second?

; $ mayhap compare examples/12-aliasing.ll
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %p = ptr to object 1
;   %q = ptr to object 1
;   object 1: 1 byte at 0x1140, all zero
;
; BEFORE can do exactly this:
;   return i8 2
;
; AFTER can do this, which BEFORE does not allow:
;   return i8 1
;
; Where it begins in AFTER:
;   examples/12-aliasing.ll:15 in @tgt: ret i8 1
;     gives the result
;
; To repeat it:
;   mayhap compare ...
;
; @src_noalias -> @tgt_noalias: refines: proved for every input
;
; 2 comparisons: 1 refines, 1 counterexample
; checked 2 of 2 changed blocks (100%)

; "Elsewhere" may be the same place. `noalias` does not stop a caller from passing the
; same pointer twice. It makes that execution UB, and UB allows any result.
;
; Every attribute works like this: it buys an optimization by giving up on the inputs
; that would have shown it.
;
; Rules: noalias, inputs.
