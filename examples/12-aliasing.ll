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
; ...

; "Elsewhere" may be the same place. `noalias` does not stop a caller from passing the
; same pointer twice. It makes that execution UB, and UB allows any result.
;
; Every attribute works like this: it buys an optimization by giving up on the inputs
; that would have shown it.
;
; Rules: noalias, inputs.
