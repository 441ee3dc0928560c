; A later load of an `i1` has to find one stored.
; check: compare --max-inputs 300 => tested
define void @src(ptr %p) {
  store i1 true, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  store i8 1, ptr %p
  ret void
}
