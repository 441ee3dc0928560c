; All that the callee can write is dead.
; check: compare --max-inputs 300 => tested
declare void @g(ptr captures(none)) memory(argmem: write) willreturn nounwind

define void @src() {
  %p = alloca i8
  call void @g(ptr %p)
  ret void
}

define void @tgt() {
  ret void
}
