; The callee only reads, and cannot tell the copy from the original.
; check: compare --max-inputs 300 => tested
declare void @g(ptr readonly captures(none))

define void @src() {
  %a = alloca i16
  store i16 1, ptr %a
  %t = alloca i8
  call void @llvm.memcpy(ptr %t, ptr %a, i64 1, i1 false)
  call void @g(ptr %t)
  ret void
}

define void @tgt() {
  %a = alloca i16
  store i16 1, ptr %a
  call void @g(ptr %a)
  ret void
}
