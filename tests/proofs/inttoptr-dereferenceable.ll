; AFTER promises that any integer is a dereferenceable address.
; check: compare --max-inputs 1 => no-proof

define ptr @src(i64 noundef %x) {
  %p = inttoptr i64 %x to ptr
  ret ptr %p
}
define ptr @tgt(i64 noundef %x) {
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  ret ptr %p
}
!0 = !{i64 8}
