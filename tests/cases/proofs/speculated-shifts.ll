; With undef inputs, BEFORE has to match each of many uses with the same use in AFTER.
; check: compare => refines
define i32 @src(i32 %word, i32 %count) {
entry:
  %rest = sub i32 31, %count
  %high = ashr i32 %word, %rest
  %negative = icmp slt i32 %word, 0
  br i1 %negative, label %adjust, label %done
adjust:
  %bit = shl nuw i32 1, %count
  %mask = sub nsw i32 %bit, 1
  %adjusted = xor i32 %mask, %high
  br label %done
done:
  %r = phi i32 [ %adjusted, %adjust ], [ %high, %entry ]
  ret i32 %r
}

define i32 @tgt(i32 %word, i32 %count) {
  %bit = shl nuw i32 1, %count
  %mask = sub nsw i32 %bit, 1
  %rest = sub i32 31, %count
  %high = ashr i32 %word, %rest
  %adjusted = xor i32 %mask, %high
  %negative = icmp slt i32 %word, 0
  %r = select i1 %negative, i32 %adjusted, i32 %high
  ret i32 %r
}
