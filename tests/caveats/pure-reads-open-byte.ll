; The byte is a choice, so the answer of the callee cannot be looked up.
; check: compare --max-inputs 300 => inconclusive
declare i8 @g(ptr) memory(argmem: read)

define i8 @src(ptr %p) {
  %v = freeze i8 poison
  store i8 %v, ptr %p
  %r = call i8 @g(ptr %p)
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  store i8 1, ptr %p
  %r = call i8 @g(ptr %p)
  ret i8 %r
}
