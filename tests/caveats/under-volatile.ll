; The load may give what the first store has put there, or the device may not look at memory.
; check: compare --max-inputs 300 => inconclusive
define i8 @src(ptr %p) {
  store i8 1, ptr %p
  %seen = load volatile i8, ptr %p
  store i8 2, ptr %p
  ret i8 %seen
}

define i8 @tgt(ptr %p) {
  %seen = load volatile i8, ptr %p
  store i8 2, ptr %p
  ret i8 %seen
}
