; check: compare --src-fn src --tgt-fn tgt => refines
; This multiplier is too short: it is first wrong at 2^30 + 5.
; check: compare --src-fn src --tgt-fn short => counterexample
define i32 @src(i32 noundef %x) {
  %r = udiv i32 %x, 10
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  %wide = zext i32 %x to i128
  %product = mul i128 %wide, 1844674407370955162
  %high = lshr i128 %product, 64
  %r = trunc i128 %high to i32
  ret i32 %r
}

define i32 @short(i32 noundef %x) {
  %wide = zext i32 %x to i64
  %product = mul i64 %wide, 429496730
  %high = lshr i64 %product, 32
  %r = trunc i64 %high to i32
  ret i32 %r
}
