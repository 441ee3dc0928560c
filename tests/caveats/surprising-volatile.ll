; The optimizer forwards what the volatile load gave.
; check: compare --max-inputs 300 => inconclusive
define i8 @src(ptr %p) {
  %v = load volatile i8, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %v = load volatile i8, ptr %p
  ret i8 %v
}
