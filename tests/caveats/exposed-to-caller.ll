; The caller could make a pointer of the integer.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
declare ptr @malloc(i64)

define i64 @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = call ptr @malloc(i64 1)
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i64 @tgt() {
  %p = call ptr @malloc(i64 1)
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
