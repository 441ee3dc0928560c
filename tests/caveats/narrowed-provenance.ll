; The optimizer folds a round trip through an integer.
; check: compare --max-inputs 300 => inconclusive
define ptr @src(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  %r = inttoptr i64 %i to ptr
  ret ptr %r
}

define ptr @tgt(ptr noundef %p) {
  ret ptr %p
}
