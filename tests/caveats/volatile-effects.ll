; The fill may leave another byte than the one that it was given.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr %p) {
  call void @llvm.memset(ptr %p, i8 1, i64 1, i1 true)
  %plain = load i8, ptr %p
  ret i8 %plain
}

define i8 @tgt(ptr %p) {
  call void @llvm.memset(ptr %p, i8 1, i64 1, i1 true)
  ret i8 1
}
