; No object is known whose bounds could be checked.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define ptr @src(i64 %x) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %p = inttoptr i64 %x to ptr
  %r = getelementptr inbounds i8, ptr %p, i64 1
  ret ptr %r
}

define ptr @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = getelementptr inbounds i8, ptr %p, i64 1
  ret ptr %r
}
