; The second callee may use the slot that the first one kept.
; check: compare --max-inputs 300 => inconclusive
declare void @g(ptr)
declare void @h()

define void @src() {
  %p = alloca i8
  call void @g(ptr %p)
  call void @h()
  ret void
}

define void @tgt() {
  %p = alloca i8
  call void @g(ptr %p)
  tail call void @h()
  ret void
}
