; The offset always fits, which the table alone does not say.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define ptr @src(ptr %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %r = call ptr @llvm.load.relative.i32(ptr %p, i32 0)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %r = call ptr @llvm.load.relative.i32(ptr %p, i32 0)
  ret ptr %r
}
