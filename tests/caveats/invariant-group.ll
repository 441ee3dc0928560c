; The group says that the callee leaves the byte as it is.
; check: compare --max-inputs 300 => inconclusive
declare void @g(ptr)

define i8 @src(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  call void @g(ptr %p)
  %r = load i8, ptr %p, !invariant.group !{}
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  call void @g(ptr %p)
  ret i8 1
}
