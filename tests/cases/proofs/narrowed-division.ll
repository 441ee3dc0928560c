; check: compare --src-fn src --tgt-fn tgt => refines
; The least i32 over -1 fits only in the wide type.
; check: compare --src-fn signed_src --tgt-fn signed_tgt => counterexample
define i64 @src(i64 noundef range(i64 0, 4294967296) %x, i64 noundef range(i64 0, 4294967296) %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}

define i64 @tgt(i64 noundef %x, i64 noundef %y) {
  %a = trunc i64 %x to i32
  %b = trunc i64 %y to i32
  %q = udiv i32 %a, %b
  %r = zext i32 %q to i64
  ret i64 %r
}

define i64 @signed_src(i32 noundef %a, i32 noundef %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = sdiv i64 %x, %y
  ret i64 %r
}

define i64 @signed_tgt(i32 noundef %a, i32 noundef %b) {
  %q = sdiv i32 %a, %b
  %r = sext i32 %q to i64
  ret i64 %r
}
