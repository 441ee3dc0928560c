; So many bytes are not checked one by one.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define void @inner(ptr initializes((0, 100000000)) %p) {
  ret void
}

define void @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = alloca [100000000 x i8]
  call void @inner(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca [100000000 x i8]
  call void @inner(ptr %p)
  ret void
}
