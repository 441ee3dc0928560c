; Each byte may alias every other.
; check: compare --max-inputs 300 => tested
define void @src(ptr %p, ptr %q) {
  call void @llvm.memset(ptr %p, i8 0, i64 300, i1 false)
  call void @llvm.memset(ptr %q, i8 0, i64 300, i1 false)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memset(ptr %q, i8 0, i64 300, i1 false)
  call void @llvm.memset(ptr %p, i8 0, i64 300, i1 false)
  ret void
}
