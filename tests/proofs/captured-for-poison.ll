; Poison allows any pointer, but storing this one breaks a promise that BEFORE keeps.
; check: compare --max-inputs 1 => no-proof
define void @src(ptr captures(none) %p, ptr %q) {
  store ptr poison, ptr %q
  ret void
}

define void @tgt(ptr captures(none) %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}
