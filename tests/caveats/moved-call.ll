; The two callees share no memory, so their order may not matter.
; check: compare --max-inputs 300 => inconclusive
declare void @g(ptr) memory(argmem: readwrite) willreturn nounwind
declare void @h() memory(inaccessiblemem: readwrite) willreturn nounwind

define void @src(ptr %p) {
  call void @g(ptr %p)
  call void @h()
  ret void
}

define void @tgt(ptr %p) {
  call void @h()
  call void @g(ptr %p)
  ret void
}
