; The result may point to the local object.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare ptr @g(ptr) memory(none)

define ptr @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = alloca i8
  %r = call ptr @g(ptr %p)
  ret ptr %r
}

define ptr @tgt() {
  %p = alloca i8
  %r = call ptr @g(ptr %p)
  ret ptr %r
}
