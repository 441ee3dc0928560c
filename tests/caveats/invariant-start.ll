; The callee may not write the byte, and nothing holds it to that.
; check: compare --max-inputs 300 => inconclusive
declare void @h()

define i8 @src(ptr %p) {
  %v = load i8, ptr %p
  call ptr @llvm.invariant.start(i64 1, ptr %p)
  call void @h()
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %v = load i8, ptr %p
  call ptr @llvm.invariant.start(i64 1, ptr %p)
  call void @h()
  ret i8 %v
}
