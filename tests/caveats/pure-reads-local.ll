; The result depends on bytes that the world does not hold.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare i8 @g(ptr) memory(argmem: read)

define i8 @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = alloca i8
  store i8 1, ptr %p
  %r = call i8 @g(ptr %p)
  ret i8 %r
}

define i8 @tgt() {
  %p = alloca i8
  store i8 1, ptr %p
  %r = call i8 @g(ptr %p)
  ret i8 %r
}
