; The store before the load may break the promise.
; check: compare --max-inputs 300 => inconclusive
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  %r = load i8, ptr %p, !invariant.load !{}
  ret i8 %r
}

define i8 @tgt() {
  ret i8 2
}
