; The callee may reach any exposed object through it.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare void @g(ptr)

define void @src(i64 %x) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = inttoptr i64 %x to ptr
  call void @g(ptr %p)
  ret void
}

define void @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr
  call void @g(ptr %p)
  ret void
}
