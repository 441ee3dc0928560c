; Each of these needs an argument that is undef, and gets one among the few inputs of a campaign.
; check: compare --function src_twice --no-prove --max-inputs 200 => counterexample
; check: compare --function src_later --no-prove --max-inputs 200 => counterexample
; check: compare --function src_thawed --no-prove --max-inputs 200 --no-poison-input => counterexample
; check: compare --function src_promised --no-prove --max-inputs 200 --no-poison-input => counterexample
define i8 @src_twice(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

define i8 @tgt_twice(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

define i8 @src_later(i8 %x) {
  %y = xor i8 %x, 5
  %r = shl i8 %y, 1
  ret i8 %r
}

define i8 @tgt_later(i8 %x) {
  %y = xor i8 %x, 5
  %r = add i8 %y, %y
  ret i8 %r
}

define i8 @src_thawed(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt_thawed(i8 %x) {
  ret i8 %x
}

define i8 @src_promised(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define noundef i8 @tgt_promised(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
