; Which bytes the callee wrote is not known, and those are dead.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare void @g(ptr)

define void @src(ptr dead_on_return %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr dead_on_return %p) {
  call void @g(ptr %p)
  ret void
}
