; What becomes of the stored pointer is not followed.
; check: compare --max-inputs 300 => tested
define void @src(ptr %p, ptr %q) {
  store ptr %p, ptr %q, !captures !{!"address"}
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  %unused = add i8 0, 0
  store ptr %p, ptr %q, !captures !{!"address"}
  ret void
}
