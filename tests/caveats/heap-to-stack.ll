; The callee neither keeps nor frees the object.
; check: compare --max-inputs 300 => tested
declare void @g(ptr nofree captures(none)) nounwind
declare ptr @malloc(i64)
declare void @free(ptr)

define void @src() {
  %p = call ptr @malloc(i64 1)
  call void @g(ptr nonnull noundef %p)
  call void @free(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca i8, align 16
  call void @g(ptr %p)
  ret void
}
