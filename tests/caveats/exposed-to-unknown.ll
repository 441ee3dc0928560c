; The callee could make a pointer of the integer.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare void @g(i64)

define void @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = alloca i8
  %i = ptrtoint ptr %p to i64
  call void @g(i64 %i)
  ret void
}

define void @tgt() {
  %p = alloca i8
  %i = ptrtoint ptr %p to i64
  call void @g(i64 %i)
  ret void
}
