; What the callee returns may be based on the argument.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare ptr @g(ptr)

define ptr @src(ptr noalias %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %r = call ptr @g(ptr %p)
  ret ptr %r
}

define ptr @tgt(ptr noalias %p) {
  %r = call ptr @g(ptr %p)
  ret ptr %r
}
