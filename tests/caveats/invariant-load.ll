; The promise covers all the life of the object, and one call sees a part of that.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define i8 @src(ptr %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %r = load i8, ptr %p, !invariant.load !{}
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %r = load i8, ptr %p, !invariant.load !{}
  ret i8 %r
}
