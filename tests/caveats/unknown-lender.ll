; The argument may be based on any exposed object.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define void @inner(ptr readonly %p) memory(argmem: read) {
  ret void
}

define void @src(i64 %x) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = inttoptr i64 %x to ptr
  call void @inner(ptr %p)
  ret void
}

define void @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr
  call void @inner(ptr %p)
  ret void
}
