; The callee may have kept the object whose life starts again.
; check: compare --max-inputs 300 => tested
declare void @g(ptr)

define void @src() {
  %p = alloca i8
  call void @llvm.lifetime.start(ptr %p)
  call void @g(ptr %p)
  call void @llvm.lifetime.end(ptr %p)
  call void @llvm.lifetime.start(ptr %p)
  call void @g(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca i8
  call void @g(ptr %p)
  call void @g(ptr %p)
  ret void
}
