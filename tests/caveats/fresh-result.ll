; The callee promises an object that nothing else points to, and hands on its argument.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define noalias ptr @inner(ptr %p) {
  ret ptr %p
}

define ptr @src(ptr %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %r = call ptr @inner(ptr %p)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %r = call ptr @inner(ptr %p)
  ret ptr %r
}
