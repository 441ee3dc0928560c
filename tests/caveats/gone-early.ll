; The last callee reads no memory, so it cannot see that the object is gone.
; check: compare --max-inputs 300 => tested
declare void @h() memory(inaccessiblemem: readwrite) willreturn nounwind
declare void @free(ptr)

define void @src(ptr %p) {
  call void @h()
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr %p)
  call void @h()
  ret void
}
