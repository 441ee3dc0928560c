; No law of the solver covers this form of a division by 10, so a proof has to try every input.
define i32 @src(i32 noundef %x) {
  %r = udiv i32 %x, 10
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %y = lshr i32 %x, 1
  %w = zext i32 %y to i64
  %m = mul nuw i64 %w, 1717986919
  %h = lshr i64 %m, 33
  %r = trunc i64 %h to i32
  ret i32 %r
}
