; The stored byte lasts if the callee unwinds before it writes, though LLVM drops such a store.
; check: compare --max-inputs 300 => inconclusive
declare void @fill_or_throw(ptr dead_on_unwind initializes((0, 1))) memory(argmem: readwrite)

define void @src(ptr %p) {
  store i8 1, ptr %p
  call void @fill_or_throw(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @fill_or_throw(ptr %p)
  ret void
}
