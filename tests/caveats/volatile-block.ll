; The copy may be made as one access of four bytes.
; check: compare --max-inputs 300 => inconclusive
define void @src(ptr %p, ptr %q) {
  call void @llvm.memcpy(ptr %p, ptr %q, i64 4, i1 true)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  %v = load volatile i32, ptr %q, align 1
  store volatile i32 %v, ptr %p, align 1
  ret void
}
