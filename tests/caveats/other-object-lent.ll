; The callee writes the destination in place of a temporary.
; check: compare --max-inputs 300 --no-poison-input => inconclusive
declare void @g(ptr captures(none)) nounwind memory(argmem: write)

define void @src(ptr noalias writable dereferenceable(1) %p) {
  %t = alloca i8
  call void @g(ptr %t)
  call void @llvm.memcpy(ptr %p, ptr %t, i64 1, i1 false)
  ret void
}

define void @tgt(ptr noalias writable dereferenceable(1) %p) {
  call void @g(ptr %p)
  ret void
}
