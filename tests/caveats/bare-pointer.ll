; A pointer with no object comes back from memory as one from an integer.
; check: compare --max-inputs 300 --no-prove => inconclusive
declare void @g(ptr)

define void @src(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  call void @g(ptr %q)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr %p)
  ret void
}
